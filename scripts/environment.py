"""Makes the checkout's .venv and runs the game in it, using nothing but the standard library."""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

from supported import exit_if_unsupported

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if sys.platform == "win32" else "bin")
PYTHON = PROGRAMS / ("python.exe" if sys.platform == "win32" else "python")


def prepare(requirements: str) -> None:
    """Install a requirements file and the checkout itself, unless that was done as they now are."""
    exit_if_unsupported()
    wanted = b"".join(path.read_bytes() for path in sorted(ROOT.glob("requirements*.txt")))
    # An upgrade of the system's Python can leave the .venv without its packages.
    version = bytes(sys.version_info[:2])
    digest = hashlib.sha256(wanted + bytes(ROOT) + version).hexdigest()
    receipt = VENV / f"{requirements}.installed"
    if PYTHON.exists() and receipt.exists() and receipt.read_text() == digest:
        return
    print(f"Installing {requirements} into {VENV}. This takes a minute, once.", file=sys.stderr)
    try:
        if not _venv_is_usable():
            venv.create(VENV, with_pip=True, clear=True, symlinks=sys.platform != "win32")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Cannot make {VENV}: {error}\nOn Debian and Ubuntu: apt install python3-venv")
    install = ("-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    if _run(*install, "-r", str(ROOT / requirements)):
        sys.exit("Installing the requirements failed; pip's message is above")
    # So that a script run with this Python can `import engine` from anywhere. The path is relative
    # because Python reads the file in the system's code page, which lacks most letters.
    for packages in (*VENV.glob("lib/*/site-packages"), *VENV.glob("Lib/site-packages")):
        (packages / "smidgen.pth").write_text(os.path.relpath(ROOT, packages), "ascii")
    for done in {receipt, VENV / "requirements.txt.installed"}:  # every list includes that one
        done.write_text(digest)


def hand_over_to_game(arguments: "list[str]") -> None:
    """Run main.py in the .venv, and exit with its status."""
    command = [str(PYTHON), str(ROOT / "main.py"), *arguments]
    if sys.platform == "win32":  # which cannot replace a process
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


def _venv_is_usable() -> bool:
    """It is not if it is half made, or was made by a Python that cannot run the game."""
    checks = ([str(ROOT / "scripts" / "supported.py")], ["-m", "pip", "--version"])
    return PYTHON.exists() and not any(_run(*check, quiet=True) for check in checks)


def _run(*arguments: str, quiet: bool = False) -> int:
    output = subprocess.DEVNULL if quiet else sys.stderr
    return subprocess.call([PYTHON, *arguments], stdout=output, stderr=output)
