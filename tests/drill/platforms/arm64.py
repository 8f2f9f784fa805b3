"""The terrain's golden hashes on arm64, under qemu-user.

A world regenerates what was never edited, so a Mac must make the same cells as a PC.
"""

import os
import subprocess

from tests.drill.platforms.tools import (
    CACHE,
    PYTHON_VERSION,
    cached,
    make_python,
    need_packages,
    pip_for,
    requirements_for,
    version_of,
    wheels_for,
)
from tests.support.window import ROOT

GLIBC = "2.34"
WHEELS = ("manylinux_2_28_aarch64", "manylinux2014_aarch64")
TESTS = ("tests/engine/test_terrain.py", "-k", "golden_hashes")


def python_command():
    packages = (f"sysroot_linux-aarch64={GLIBC}", "libstdcxx")
    python = cached(
        "arm64-python",
        (PYTHON_VERSION, packages),
        lambda folder: make_python(folder, "linux-aarch64", *packages, CONDA_OVERRIDE_GLIBC=GLIBC),
    )
    wheels = sorted(wheels_for("arm64", WHEELS, requirements_for("linux", "aarch64")).iterdir())
    # Unlike `pip download`, `pip install` holds a wheel to the version of the Python that runs it.
    unpack = ("install", "--no-deps", "--no-compile", "--ignore-requires-python", *wheels)
    installed = cached(
        "arm64-packages", wheels, lambda folder: pip_for(WHEELS, *unpack, "--target", folder)
    )
    return [
        *("qemu-aarch64", "-cpu", "neoverse-n1"),
        *("-L", python / "aarch64-conda-linux-gnu" / "sysroot"),
        *("-E", f"LD_LIBRARY_PATH={python / 'lib'}", "-E", f"PYTHONPATH={installed}"),
        python / "bin" / f"python{PYTHON_VERSION}",
    ]


def golden_hashes(scratch):
    need_packages("qemu-user")
    python = python_command()
    environment = os.environ | {"NUMBA_CACHE_DIR": str(CACHE / "arm64-kernels")}
    ask = "import platform; print(platform.machine(), platform.python_version())"
    machine, version = subprocess.check_output([*python, "-c", ask], text=True).split()
    assert machine == "aarch64"
    print(f"Python {version} on {machine}, under qemu {version_of('qemu-user')}", flush=True)
    pytest = ["-m", "pytest", "-q", "-p", "no:cacheprovider", f"--basetemp={scratch}/t", *TESTS]
    subprocess.run([*python, *pytest], cwd=ROOT, env=environment, check=True, timeout=3600)
