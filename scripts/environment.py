"""Makes the checkout's .venv, using nothing but the standard library."""

import hashlib
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if sys.platform == "win32" else "bin")
PYTHON = PROGRAMS / ("python.exe" if sys.platform == "win32" else "python")


def prepare(requirements: str) -> None:
    """Install a requirements file and the checkout itself, unless that was done as they now are."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Smidgen needs Python 3.11 or newer, and this is {sys.version.split()[0]}")
    wanted = b"".join(path.read_bytes() for path in sorted(ROOT.glob("requirements*.txt")))
    digest = hashlib.sha256(wanted + bytes(ROOT)).hexdigest()
    receipt = VENV / f"{requirements}.installed"
    if PYTHON.exists() and receipt.exists() and receipt.read_text() == digest:
        return
    print(f"Installing {requirements} into {VENV}. This takes a minute, once.", file=sys.stderr)
    try:
        if not PYTHON.exists() or _run("-m", "pip", "--version", quiet=True):
            venv.create(VENV, with_pip=True, clear=True, symlinks=sys.platform != "win32")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Cannot make {VENV}: {error}\nOn Debian and Ubuntu: apt install python3-venv")
    install = ("-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    if _run(*install, "-r", str(ROOT / requirements)):
        sys.exit("Installing the requirements failed; pip's message is above")
    # So that a script run with this Python can `import engine` from anywhere.
    for packages in (*VENV.glob("lib/*/site-packages"), *VENV.glob("Lib/site-packages")):
        (packages / "smidgen.pth").write_text(str(ROOT))
    for done in {receipt, VENV / "requirements.txt.installed"}:  # every list includes that one
        done.write_text(digest)


def _run(*arguments: str, quiet: bool = False) -> int:
    output = subprocess.DEVNULL if quiet else sys.stderr
    return subprocess.call([PYTHON, *arguments], stdout=output, stderr=output)
