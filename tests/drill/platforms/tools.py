"""Gets what the other platforms need: Debian's packages, conda-forge's Pythons, and wheels."""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs
from packaging.requirements import Requirement

from tests.support.window import ROOT

CACHE = Path(os.environ.get("SMIDGEN_DRILL_CACHE") or platformdirs.user_cache_dir("smidgen-drill"))
PYTHON_VERSION = "3.12"  # of the Pythons for other platforms
MESA = ("libgl1", "libegl1", "libgl1-mesa-dri")


class Missing(Exception):
    """Something that a part needs is not here, and could not be installed."""


def set_up_with(*command, **variables):
    """Run a step of the setup, quietly unless it fails."""
    words = list(map(str, command))
    done = subprocess.run(
        words,
        env=os.environ | variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        timeout=1800,
    )
    if done.returncode:
        raise Missing(f"`{' '.join(words)}` failed:\n{done.stdout[-2000:]}")
    return done.stdout


def version_of(package):
    """Of an installed Debian package, or None."""
    query = ["dpkg-query", "-W", "-f=${db:Status-Status} ${Version}\n", package]
    words = subprocess.run(query, capture_output=True, text=True).stdout.split()
    return words[1] if words[:1] == ["installed"] else None


def need_packages(*packages):
    if not shutil.which("dpkg-query"):
        raise Missing(f"it needs Debian or Ubuntu, for the packages {' '.join(packages)}")
    if missing := [package for package in packages if not version_of(package)]:
        install = ["apt-get", "install", "-y", "--no-install-recommends", *missing]
        if os.geteuid() != 0:
            raise Missing(f"packages are missing. Run: sudo {' '.join(install)}")
        print(f"Installing {' '.join(missing)}", flush=True)
        set_up_with("apt-get", "update")
        set_up_with(*install, DEBIAN_FRONTEND="noninteractive")


def need_display():
    """What `virtual_display` runs, and a driver to draw with."""
    if not all(map(shutil.which, ("Xvfb", "xdotool", "openbox"))):
        need_packages("xvfb", "xdotool", "openbox", "x11-xkb-utils", *MESA)


def need_x86_64():
    if platform.machine() != "x86_64":
        raise Missing(f"it needs an x86-64 machine, and this is {platform.machine()}")


def cached(name, recipe, make):
    """A folder of the cache, which `make` fills unless it has done so for the same recipe."""
    folder, receipt = CACHE / name, CACHE / f"{name}.made"
    digest = hashlib.sha256(repr(recipe).encode()).hexdigest()
    if not (folder.exists() and receipt.exists() and receipt.read_text() == digest):
        print(f"Setting up {folder}", flush=True)
        CACHE.mkdir(parents=True, exist_ok=True)
        receipt.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        make(folder)
        receipt.write_text(digest)
    return folder


def make_python(folder, conda_platform, *packages, **variables):
    if not shutil.which("micromamba"):
        raise Missing(f"it needs micromamba on the PATH, to fetch a Python for {conda_platform}")
    set_up_with(
        *("micromamba", "create", "-y", "-p", folder, "--platform", conda_platform),
        *("--override-channels", "-c", "conda-forge", f"python={PYTHON_VERSION}", *packages),
        MAMBA_ROOT_PREFIX=str(CACHE / "micromamba"),
        **variables,
    )


def requirements_for(sys_platform, platform_machine):
    """The game's and the tests'. pip would judge their markers by this machine, not that one."""
    target = {
        "sys_platform": sys_platform,
        "platform_machine": platform_machine,
        "python_version": PYTHON_VERSION,
    }
    lines = (
        line.partition("#")[0] for line in (ROOT / "requirements.txt").read_text().splitlines()
    )
    listed = [Requirement(line) for line in lines if line.strip()]
    wanted = [each for each in listed if not each.marker or each.marker.evaluate(target)]
    return [f"{each.name}{each.specifier}" for each in wanted] + ["pytest", "hypothesis"]


def pip_for(platforms, *arguments):
    """Run this machine's pip on the wheels of another."""
    set_up_with(
        *(sys.executable, "-m", "pip", *arguments),
        *("--only-binary", ":all:", "--python-version", PYTHON_VERSION),
        *(f"--platform={each}" for each in platforms),
    )


def wheels_for(name, platforms, wanted):
    """A folder with the wheels of some requirements, and of all that they need."""
    return cached(
        f"{name}-wheels",
        (PYTHON_VERSION, wanted),
        lambda folder: pip_for(platforms, "download", "--dest", folder, *wanted),
    )
