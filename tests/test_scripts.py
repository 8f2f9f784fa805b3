"""What scripts/play.py does before the game starts, and the requirements that it installs."""

import ast
import importlib
import shutil
import subprocess
import sys
import tomllib
import venv
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from tests.support.window import ROOT

LINUX = {"system": "Linux", "machine": "x86_64", "build": "linux-x86_64"}
WINDOWS = {"system": "Windows", "machine": "AMD64", "build": "win-amd64"}
MAC = {"system": "Darwin", "machine": "arm64", "build": "macosx-11.0-universal2"}
INTEL_MAC = MAC | {"machine": "x86_64"}


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    return importlib.import_module


@pytest.fixture
def verdict(script, monkeypatch):
    """What a made-up computer is told, or None if it may go on."""
    supported = script("supported")

    def judge(system, machine, build, python=(3, 12), bits=64, **more):
        fakes = {
            "sys": SimpleNamespace(version_info=(*python, 0), exit=sys.exit),
            "struct": SimpleNamespace(calcsize=lambda _: bits // 8),
            "sysconfig": SimpleNamespace(get_platform=lambda: build, get_config_var=more.get),
            "platform": SimpleNamespace(
                system=lambda: system,
                machine=lambda: machine,
                mac_ver=lambda: (more.get("macos", "14.2.1"), (), machine),
                libc_ver=lambda: more.get("libc", ("glibc", "2.36")),
                python_implementation=lambda: more.get("implementation", "CPython"),
            ),
        }
        for name, fake in fakes.items():
            monkeypatch.setattr(supported, name, fake)
        try:
            return supported.exit_if_unsupported()
        except SystemExit as refusal:
            return refusal.code

    return judge


@pytest.mark.parametrize(
    ("computer", "cause", "remedy"),
    [
        (LINUX | {"python": (2, 7), "libc": ("glibc", "2.2.5")}, "Python 2.7", "3.11 to 3.14"),
        (MAC | {"python": (3, 10)}, "Python 3.10", "3.11 to 3.14"),
        (WINDOWS | {"python": (3, 15)}, "Python 3.15", "3.11 to 3.14"),
        (INTEL_MAC | {"python": (3, 14)}, "3.14 for Intel Macs", "3.11 to 3.13"),
        (WINDOWS | {"machine": "ARM64", "build": "win-arm64"}, "Windows on Arm", "x64"),
        (WINDOWS | {"build": "win32", "bits": 32}, "32-bit", "x64"),
        (WINDOWS | {"build": "mingw_x86_64_ucrt_gnu"}, "MSYS2", "x64"),
        (WINDOWS | {"system": "CYGWIN_NT-10.0", "build": "cygwin"}, "Cygwin", "x64"),
        (LINUX | {"machine": "aarch64", "bits": 32}, "32-bit", "64-bit"),
        (LINUX | {"python": (3, 14), "Py_GIL_DISABLED": 1}, "free-threaded", "standard"),
        (LINUX | {"implementation": "PyPy"}, "PyPy", "standard"),
        (LINUX | {"machine": "armv7l", "bits": 32}, "armv7l", "64-bit Linux"),
        (LINUX | {"machine": "riscv64"}, "riscv64", "x86-64 or arm64"),
        (LINUX | {"libc": ("", "")}, "C library", "glibc 2.27"),
        (LINUX | {"libc": ("musl", "1.2.5")}, "C library", "glibc 2.27"),
        (LINUX | {"libc": ("glibc", "2.17")}, "C library", "glibc 2.27"),
        (MAC | {"macos": "11.7.10"}, "macOS 11.7", "macOS 12"),
        (INTEL_MAC | {"macos": "10.14.6"}, "macOS 10.14", "macOS 10.15"),
        (LINUX | {"system": "FreeBSD"}, "FreeBSD", "Linux"),
    ],
)
def test_a_computer_with_no_wheels_is_told_in_one_sentence_what_to_install(
    verdict, computer, cause, remedy
):
    sentence = verdict(**computer)
    why, what = sentence.split(": install ")
    assert cause in why and remedy in what and ". " not in sentence and "\n" not in sentence


@pytest.mark.parametrize(
    "computer",
    [
        LINUX | {"python": (3, 11), "libc": ("glibc", "2.27")},
        LINUX | {"python": (3, 14), "machine": "aarch64"},
        WINDOWS | {"python": (3, 14)},
        WINDOWS | {"machine": "ARM64"},  # the x64 build, emulated
        MAC | {"python": (3, 14), "macos": "12.0"},
        MAC | {"macos": "10.16"},
        INTEL_MAC | {"python": (3, 13), "macos": "10.15.7"},
    ],
)
def test_a_computer_with_wheels_may_go_on(verdict, computer):
    assert verdict(**computer) is None


def test_requires_python_allows_the_same_versions(verdict):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    for minor in range(8, 20):
        allowed = f"3.{minor}.1" in SpecifierSet(project["requires-python"])
        assert allowed == (verdict(**LINUX, python=(3, minor)) is None)


@pytest.mark.parametrize("name", ["play.py", "check.py", "supported.py"])
def test_the_refusal_needs_no_syntax_that_python_2_lacks(name):
    nodes = ast.walk(
        ast.parse((ROOT / "scripts" / name).read_text("ascii"), feature_version=(3, 4))
    )
    for node in nodes:
        assert not isinstance(node, ast.JoinedStr | ast.Starred | ast.Nonlocal | ast.YieldFrom)
        assert not any(
            getattr(node, each, None) for each in ("annotation", "returns", "kwonlyargs")
        )


@pytest.mark.parametrize("name", ["play.py", "check.py"])
def test_a_python_that_is_too_new_is_refused_before_anything_is_installed(tmp_path, name):
    scripts = shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    code = f"import runpy, sys; sys.version_info = (3, 99, 0); runpy.run_path({name!r}, run_name='__main__')"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=scripts, capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 1 and done.stderr.startswith("Smidgen cannot run on Python 3.99")
    assert done.stderr.count("\n") == 1 and not (tmp_path / ".venv").exists()


@pytest.mark.parametrize(
    ("python", "system", "machine", "ursina", "numba"),
    [
        ("3.11", "linux", "x86_64", "7.0.0", "0.68.1"),
        ("3.12", "win32", "AMD64", "8.3.0", "0.68.1"),
        ("3.14", "darwin", "arm64", "8.3.0", "0.68.1"),
        ("3.13", "darwin", "x86_64", "8.3.0", "0.62.1"),
    ],
)
def test_each_computer_is_asked_for_one_ursina_and_one_numba_that_exist_for_it(
    python, system, machine, ursina, numba
):
    computer = {"python_version": python, "sys_platform": system, "platform_machine": machine}
    lines = (ROOT / "requirements.txt").read_text("ascii").splitlines()
    listed = [Requirement(text) for line in lines if (text := line.partition("#")[0])]
    wanted = [each for each in listed if not each.marker or each.marker.evaluate(computer)]
    for name, version in (("ursina", ursina), ("numba", numba)):
        assert [version in each.specifier for each in wanted if each.name == name] == [True]


@pytest.fixture
def checkout(script, tmp_path, monkeypatch):
    """scripts/environment.py in a folder that no code page can spell. Only pip is left out."""
    root, module = tmp_path / "Łukasz 한글" / "smidgen", script("environment")
    shutil.copytree(ROOT / "scripts", root / "scripts")
    (root / "requirements.txt").touch()
    for name in ("VENV", "PROGRAMS", "PYTHON", "ROOT"):
        monkeypatch.setattr(module, name, root / getattr(module, name).relative_to(ROOT))
    create, run = venv.create, module._run
    monkeypatch.setattr(venv, "create", lambda *a, **k: create(*a, **k | {"with_pip": False}))
    monkeypatch.setattr(module, "_run", lambda *a, **k: 0 if "pip" in a else run(*a, **k))
    return module


def test_the_checkout_is_importable_whatever_its_folder_is_called(checkout):
    (checkout.ROOT / "marker.py").touch()
    checkout.prepare("requirements.txt")
    (pth,) = {path.resolve() for path in checkout.VENV.rglob("smidgen.pth")}
    assert pth.read_bytes().isascii(), "Windows writes and reads it in the system's code page"
    subprocess.run([checkout.PYTHON, "-I", "-c", "import marker"], check=True, timeout=60)


@pytest.mark.parametrize("supported", [True, False])
def test_a_venv_is_made_again_only_if_its_python_cannot_run_the_game(checkout, supported):
    checkout.prepare("requirements.txt")
    (kept := checkout.VENV / "kept").touch()
    if not supported:
        packages = next(checkout.VENV.rglob("site-packages"))
        (packages / "newer.pth").write_text("import sys; sys.version_info = (3, 99, 0)")
    (checkout.ROOT / "requirements.txt").write_text("# changed")
    checkout.prepare("requirements.txt")
    assert kept.exists() == supported
