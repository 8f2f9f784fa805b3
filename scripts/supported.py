"""Tells a Python or a machine that cannot run the game what to install instead.

The limits are those of the wheels of Panda3D and numba, in the versions of requirements.txt.
Even Python 2.7 must be able to run this file, so it has no f-strings and no annotations.
"""

import platform
import struct
import sys
import sysconfig

OLDEST, NEWEST = (3, 11), (3, 14)  # `requires-python` in pyproject.toml says the same
NEWEST_ON_INTEL_MACS = (3, 13)
OLDEST_MACOS = {"x86_64": (10, 15), "arm64": (12,)}
OLDEST_GLIBC = (2, 27)


def _numbers(version):  # type: (str) -> tuple[int, ...]
    return tuple(int(part) for part in version.split(".")[:2] if part.isdigit())


def _dotted(numbers):  # type: (tuple[int, ...]) -> str
    return ".".join(map(str, numbers))


def _is_64_bit():  # type: () -> bool
    return struct.calcsize("P") == 8


def _machine_problem():  # type: () -> str | None
    """What no other Python on this machine would mend."""
    system, processor = platform.system(), platform.machine()
    if system == "Darwin":
        version, oldest = _numbers(platform.mac_ver()[0]), OLDEST_MACOS.get(processor, (12,))
        # A Python that was built before macOS 11 sees every later version as 10.16.
        if version and version != (10, 16) and version < oldest:
            return (
                "on macOS " + _dotted(version) + ": install macOS " + _dotted(oldest) + " or newer"
            )
    elif system == "Linux":
        if processor not in ("x86_64", "aarch64"):
            return "on Linux for " + processor + ": install a 64-bit Linux, for x86-64 or arm64"
        library, glibc = platform.libc_ver()
        # Before Python 3.8 this gives the oldest glibc that Python needs, not the one in use.
        if sys.version_info[:2] >= (3, 8) and (
            library != "glibc" or _numbers(glibc) < OLDEST_GLIBC
        ):
            wanted = "glibc " + _dotted(OLDEST_GLIBC) + " or newer"
            return "with this C library: install a Linux with " + wanted + ", such as Debian 12"
    elif system != "Windows" and not system.startswith(("CYGWIN", "MSYS", "MINGW")):
        return "on " + system + ": install it on Windows, macOS or Linux"
    return None


def _python_problem():  # type: () -> str | None
    system, version = platform.system(), tuple(sys.version_info[:2])
    intel_mac = system == "Darwin" and platform.machine() == "x86_64"
    newest = NEWEST_ON_INTEL_MACS if intel_mac else NEWEST
    windows, build = system not in ("Darwin", "Linux"), sysconfig.get_platform()
    if platform.python_implementation() != "CPython":
        this = platform.python_implementation()
    elif not OLDEST <= version <= newest:
        this = "Python " + _dotted(version) + (" for Intel Macs" if intel_mac else "")
    elif not _is_64_bit():
        this = "a 32-bit Python"
    elif sysconfig.get_config_var("Py_GIL_DISABLED"):
        this = "a free-threaded Python"
    elif windows and build != "win-amd64":  # which Windows on Arm also runs, by emulation
        this = "Python for Windows on Arm" if build == "win-arm64" else "Python for Cygwin or MSYS2"
    else:
        return None
    kind = "the standard x64 (AMD64) build" if windows else "the standard 64-bit build"
    versions = "Python " + _dotted(OLDEST) + " to " + _dotted(newest)
    return "on " + this + ": install " + kind + " of " + versions + ", and run this with that"


def exit_if_unsupported():  # type: () -> None
    problem = _machine_problem() or _python_problem()
    if problem:
        sys.exit("Smidgen cannot run " + problem + ".")


if __name__ == "__main__":
    exit_if_unsupported()
