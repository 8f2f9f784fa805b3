import errno
import os
import sys
import tempfile

import numba
import numpy as np
import pytest

from engine.core import jit, kernel_cache
from engine.core.files import write_whole
from engine.core.jit import kernel_sources
from engine.core.kernel_cache import CacheFolders


def test_the_kernel_cache_finds_its_sources_in_any_folder_and_all_that_they_import(tmp_path):
    files = {
        "new/deep/kernels.py": "from engine.new import limits\n\n@kernel\ndef f(): ...",
        "new/limits.py": "from engine.sizes import (\n    WIDTH,\n)",
        "sizes.py": "WIDTH = 1",
        "caller.py": "from engine.new.deep.kernels import f",
    }
    for name, source in files.items():
        (path := tmp_path / "engine" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source)
    assert [path.name for path in kernel_sources(tmp_path)] == [
        "kernels.py",
        "limits.py",
        "sizes.py",
    ]


def first(values):
    return values[0] + 1


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache folder, with a temporary folder beside it."""
    (tmp_path / "temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(jit, "CACHE_FOLDERS", CacheFolders("test"))
    return tmp_path / "cache"


def launch(dtype=np.int32):
    """Call a kernel as a new process would. Says where its code came from."""
    compiled = jit.kernel(first)
    assert compiled(np.array([41, 7], dtype)) == 42
    return "loaded" if compiled.stats.cache_hits else "compiled"


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def with_zeroed_machine_code(data):
    third = len(data) // 3
    return data[:200] + bytes(third) + data[200 + third :]


@pytest.mark.parametrize(
    "harm",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:-1],
        lambda data: bytes(len(data)),
        with_zeroed_machine_code,
    ],
    ids=["empty", "halved", "a byte short", "zeroed", "zeroed in part"],
)
def test_a_damaged_file_in_the_kernel_cache_is_compiled_again_once(cache, harm):
    assert launch() == "compiled"
    (file,) = files_in(cache)
    file.write_bytes(harm(file.read_bytes()))
    assert [launch(), launch()] == ["compiled", "loaded"]


def test_one_signatures_code_is_never_run_for_another(cache):
    assert [launch(np.int32), launch(np.float64), launch(np.int32)] == [*["compiled"] * 2, "loaded"]
    assert jit.share_compiled() == 1 / jit._KERNELS_AT_LAUNCH
    one, other = files_in(cache)
    one.write_bytes(other.read_bytes())
    assert sorted([launch(np.int32), launch(np.float64)]) == ["compiled", "loaded"]


def test_a_kernel_from_the_cache_can_be_compiled_into_a_new_one(cache):
    launch()
    loaded = jit.kernel(first)
    caller = numba.njit(lambda values: 2 * loaded(values))
    assert caller(np.array([41, 7], np.int32)) == 84 and loaded.stats.cache_hits


def refuse_writes(monkeypatch, folder, number):
    """Permissions would not stop root, so the refusal is put in by hand."""

    def write(path, data):
        if folder in path.parents:
            raise OSError(number, os.strerror(number))
        write_whole(path, data)

    monkeypatch.setattr(kernel_cache, "write_whole", write)


@pytest.mark.parametrize("number", [errno.EROFS, errno.ENOSPC], ids=["read-only", "full"])
def test_a_cache_that_cannot_be_written_is_still_read_and_nothing_is_compiled_twice(
    cache, monkeypatch, number
):
    launch(np.int32)
    refuse_writes(monkeypatch, cache, number)
    assert [launch(np.int32), launch(np.int64), launch(np.int64)] == [
        "loaded",
        "compiled",
        "loaded",
    ]


def test_a_cache_folder_that_cannot_be_made_costs_one_compilation(cache):
    cache.write_text("a file in its way")
    assert [launch(), launch()] == ["compiled", "loaded"] and jit.share_compiled() > 0


def test_kernels_run_with_nowhere_at_all_to_keep_them(cache, tmp_path, monkeypatch):
    refuse_writes(monkeypatch, tmp_path, errno.ENOSPC)
    assert [launch(), launch()] == ["compiled", "compiled"] and not files_in(tmp_path)


@pytest.mark.skipif(sys.platform == "win32", reason="users of Windows share no temporary folder")
def test_code_is_not_loaded_from_a_temporary_folder_that_others_can_write_to(cache, tmp_path):
    cache.write_text("a file in its way")
    launch()
    (ours,) = (tmp_path / "temp").iterdir()
    ours.chmod(0o777)
    assert launch() == "compiled"
