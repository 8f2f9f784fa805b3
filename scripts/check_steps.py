"""The steps of check.py, which imports this only on a Python that can parse it."""

import os
import shutil
import subprocess
import sys

from environment import PROGRAMS, ROOT, prepare

# What the window and shader tests need on Linux. They always use a display of their own.
PACKAGES = (
    *("xvfb", "xdotool", "openbox", "x11-xkb-utils", "libgl1", "libegl1", "libgl1-mesa-dri"),
    "glslang-tools",
)


def _is_installed(package: str) -> bool:
    query = subprocess.run(["dpkg-query", "-W", "-f=${Status}", package], capture_output=True)
    return query.stdout.endswith(b" ok installed")


def prepare_display() -> None:
    if sys.platform != "linux":
        return
    if shutil.which("dpkg-query"):
        missing = [package for package in PACKAGES if not _is_installed(package)]
    else:
        missing = [] if all(map(shutil.which, ("Xvfb", "xdotool", "openbox"))) else list(PACKAGES)
    install = ["apt-get", "install", "-y", "-qq", "--no-install-recommends", *missing]
    if missing and os.geteuid() == 0 and shutil.which("apt-get"):
        quiet = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        subprocess.call(["apt-get", "update", "-qq"])
        subprocess.call(install, env=quiet, stdout=subprocess.DEVNULL)
    elif missing:
        print(
            f"Tests that draw will be skipped, and listed. To run them:\n  sudo {' '.join(install)}"
        )


def main() -> int:
    prepare("requirements-dev.txt")
    prepare_display()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the tests start hundreds of processes
    steps = (
        ["ruff", "check", "."],
        ["ruff", "format", "--check", "."],
        ["mypy"],
        ["lint-imports"],
        ["pytest", "--numprocesses=2", "--dist=worksteal", *sys.argv[1:]],
    )
    failed = []
    for program, *arguments in steps:
        print(f"\n== {program} {' '.join(arguments)}", flush=True)
        if subprocess.call([PROGRAMS / program, *arguments], cwd=ROOT):
            failed.append(program)
    if failed:
        print(f"\nFailed: {', '.join(failed)}")
    return bool(failed)
