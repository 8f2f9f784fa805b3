"""Compiled kernels on disk. Whatever cannot be read is compiled again, and saved if possible.

It stands in for numba's own cache, which stops the program at a truncated file, runs damaged
machine code, and numbers its files through an index that two processes can overwrite at once.
Here each signature of a kernel has one file, with a checksum, and there is no index.

Beside a kernel's machine code is its LLVM bitcode, which is needed only to compile a caller. numba
parses all of it while loading, which for the whole game takes 75 MB. Here that waits for a caller.
"""

import hashlib
import os
import pickle
import stat
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import llvmlite
import numba
import platformdirs
from llvmlite import binding as llvm
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from engine.core.envelope import seal, unseal
from engine.core.errors import DamagedRecord
from engine.core.files import write_whole


class CacheFolders:
    """The user's cache folder, and a temporary one for when that is read-only or full."""

    def __init__(self, sources_hash: str) -> None:
        compiler = f"{sys.implementation.cache_tag}-{numba.__version__}-{llvmlite.__version__}"
        self._name = f"kernels-{sources_hash}-{compiler}"
        self._usual = Path(
            os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("smidgen", False)
        )

    def each(self, create: bool = False) -> Iterator[Path]:
        """The folders to try, in order. They may not exist."""
        yield self._usual / self._name
        if temporary := _private_temporary_folder(create):
            yield temporary / self._name

    def kernels(self) -> set[str]:
        """The full name of each kernel that has been compiled."""
        files = (file for folder in self.each() for file in folder.glob("*.kernel"))
        with suppress(OSError):
            return {file.name.partition("-")[0] for file in files}
        return set()

    def mark(self, name: str) -> None:
        """Note that a group of kernels has been compiled."""
        self.write(f"{name}.done", b"")

    def has_mark(self, name: str) -> bool:
        return any(os.path.exists(each / f"{name}.done") for each in self.each())  # noqa: PTH110

    def write(self, name: str, data: bytes) -> None:
        for folder in self.each(create=True):
            with suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
                write_whole(folder / name, data)
                return


def _private_temporary_folder(create: bool) -> Path | None:
    """None if another user could have written to it, since what it holds will be run."""
    user = None if sys.platform == "win32" else os.getuid()  # Windows's TEMP is the user's own
    try:
        folder = Path(tempfile.gettempdir(), f"smidgen-kernels-{user or 0}")
        if create:
            folder.mkdir(mode=0o700, exist_ok=True)
        found = folder.lstat()
    except OSError:
        return None
    private = user is None or (found.st_uid == user and not found.st_mode & 0o022)
    return folder if private and stat.S_ISDIR(found.st_mode) else None


class KernelCache(NullCache):
    """The cache of one kernel. numba's dispatcher calls it before and after compiling."""

    def __init__(self, function: Callable[..., Any], folders: CacheFolders) -> None:
        self._kernel, self._folders = f"{function.__module__}.{function.__qualname__}", folders

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba's own cache first prepares the compiler and the allocator, which takes most of a
        # second. A kernel that is already compiled needs neither.
        name = self._file_name(signature, context.codegen())
        for folder in self._folders.each():
            with suppress(OSError, DamagedRecord):
                saved_signature, parts, bitcode = pickle.loads(
                    unseal([name], (folder / name).read_bytes())
                )
                if saved_signature == signature:
                    loaded = CompileResult._rebuild(context, *parts)
                    parse = cache(partial(llvm.parse_bitcode, bitcode))
                    loaded.library._get_module_for_linking = parse
                    return loaded
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses that only this process can use
            return
        library, *rest = compiled._replace(type_annotation="")._reduce()
        title, kind, (machine_code, bitcode) = library
        outline = _names_only(compiled.library._get_module_for_linking())
        parts = (title, kind, (machine_code, outline)), *rest
        name = self._file_name(signature, compiled.codegen)
        self._folders.write(name, seal([name], dumps((signature, parts, bitcode))))

    def _file_name(self, signature: Any, codegen: Any) -> str:
        types_and_cpu = repr((signature, codegen.magic_tuple())).encode()
        return f"{self._kernel}-{hashlib.sha256(types_and_cpu).hexdigest()[:16]}.kernel"


def _names_only(module: Any) -> bytes:
    """Bitcode that defines the same names as a module, and holds no code. numba looks them up."""
    symbols = *module.functions, *module.global_variables
    names = (each.name for each in symbols if not each.is_declaration)
    return llvm.parse_assembly("\n".join(f'@"{name}" = global i8 0' for name in names)).as_bitcode()
