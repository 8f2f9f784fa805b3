"""A Windows to test on: a Wine prefix with Windows's own Python, and a copy of the checkout."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import PureWindowsPath

from tests.drill.platforms.tools import (
    MESA,
    PYTHON_VERSION,
    cached,
    make_python,
    need_display,
    need_packages,
    need_x86_64,
    requirements_for,
    set_up_with,
    version_of,
    wheels_for,
)
from tests.support.window import ROOT, virtual_display

# Wine's code page is 1252, which has no Ł.
CHECKOUT = PureWindowsPath(r"C:\Łukasz\smidgen")
VENV_PYTHON = CHECKOUT / ".venv" / "Scripts" / "python.exe"
VARIABLES = {
    "LC_ALL": "C.UTF-8",
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": ";".join(
        [
            "mscoree,mshtml=",  # no offers to download Mono and Gecko
            "winedbg.exe,winemenubuilder.exe=d",  # no crash dialog, and no menu entries
            "winealsa.drv,winepulse.drv=d",  # a PC with no sound card, whatever this one has
            "ucrtbase=n,b",  # Microsoft's own C library, which comes with Python
        ]
    ),
}


def _make_python(folder):
    make_python(folder, "win-64", "pip")
    for twin in ("lib", "bin"):  # micromamba's own, which Wine would take for Lib and Scripts
        shutil.rmtree(folder / twin, ignore_errors=True)
    # Python can do without these two, which need functions that Wine 8 lacks.
    (folder / "DLLs" / "_wmi.pyd").unlink()
    (folder / "Lib" / "sitecustomize.py").write_text("import _winapi\n\ndel _winapi.CopyFile2\n")


def _make_prefix(folder):
    variables = VARIABLES | {"WINEPREFIX": str(folder), "DISPLAY": ""}
    set_up_with("wine", "wineboot", "--init", **variables)
    set_up_with("wine", "winecfg", "-v", "win10", **variables)
    set_up_with("wineserver", "--wait", **variables)


def on_drive_z(path):
    """Windows's name for a path of this machine."""
    return PureWindowsPath("Z:", path)


class Wine:
    def __init__(self, display):
        self._python = cached("windows-python", PYTHON_VERSION, _make_python)
        wanted = [*requirements_for("win32", "AMD64"), "colorama"]  # which pytest needs on Windows
        wheels = wheels_for("windows", ["win_amd64"], wanted)
        self.prefix = cached("windows-prefix", (version_of("wine"), PYTHON_VERSION), _make_prefix)
        self.display, self.checkout = display, self.host_path(CHECKOUT)
        self.variables = VARIABLES | {
            "DISPLAY": display,
            "WINEPREFIX": str(self.prefix),
            "WINEPATH": f"{on_drive_z(self._python)};{on_drive_z(self._python / 'Library/bin')}",
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": on_drive_z(wheels).as_uri(),
            # This machine's paths mean nothing there.
            **dict.fromkeys(("PYTHONPATH", "NUMBA_CACHE_DIR", "PIP_CERT"), ""),
        }

    def host_path(self, path):
        return self.prefix.joinpath("drive_c", *path.parts[1:])

    def share(self, folder, server, name):
        """Make a folder of this machine reachable as a network share."""
        link = self.prefix / "dosdevices" / "unc" / server / name
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(folder)

    def run(self, *command, timeout_s=600):
        """Run a Windows program in the checkout, passing its output on. It must succeed."""
        with (
            subprocess.Popen(["cat"], stdin=subprocess.PIPE) as relay,  # Python there needs a pipe
            relay.stdin as output,
        ):
            try:
                subprocess.run(
                    ["wine", *map(str, command)],
                    cwd=self.checkout,
                    env=os.environ | self.variables,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    timeout=timeout_s,
                    check=True,
                )
                self.wait_for_all_to_end()
            finally:
                self.stop()

    def wait_for_all_to_end(self):
        """Fails if any Windows program, such as a worker, is still running after a minute."""
        subprocess.run(
            ["wineserver", "--wait"], env=os.environ | self.variables, check=True, timeout=60
        )

    def stop(self):
        subprocess.run(["wineserver", "--kill"], env=os.environ | self.variables)

    def install(self):
        """Copy the checkout over the last copy, and set it up as a player would."""
        self.checkout.mkdir(parents=True, exist_ok=True)
        for old in self.checkout.iterdir():
            if old.name != ".venv":
                shutil.rmtree(old) if old.is_dir() else old.unlink()
        listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
            if (ROOT / name).is_file():
                (self.checkout / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(ROOT / name, self.checkout / name)
        self.run(on_drive_z(self._python / "python.exe"), r"scripts\play.py", "worlds")
        # Isolated from the current folder, only the .pth file can lead it to the engine.
        self.run(VENV_PYTHON, "-I", "-c", "import engine, sys; print('Python', sys.version)")


@contextmanager
def windows():
    need_x86_64()
    need_packages("wine", "wine64", *MESA)
    need_display()
    with virtual_display() as display:
        wine = Wine(display)
        try:
            print(f"Wine {version_of('wine')}", flush=True)
            wine.install()
            yield wine
        finally:
            wine.stop()
