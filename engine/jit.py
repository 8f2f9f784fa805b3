"""The `kernel` decorator, its disk cache, and the CPU instructions that kernels share."""

import hashlib
import os
import tempfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.types.misc import unliteral
from numba.extending import intrinsic

# numba tests every signed index for a negative value. `array[at(i)]` spares a hot loop that test.
at: Any = np.uint64
# Widens a value read from a narrow or unsigned array, so that arithmetic on it stays in int64.
signed: Any = np.int64

_KERNEL_SOURCES = (
    "voxels/*.py",
    "terrain/*.py",
    "meshing/*.py",
    "editing/pyramid.py",
    "editing/change.py",
    "light.py",
    "physics/probes.py",
    "streaming/judge.py",
)


def _hash_kernel_sources() -> str:
    """A digest of every module that holds kernels or the constants they read."""
    digest = hashlib.sha256(Path(__file__).read_bytes())
    for pattern in _KERNEL_SOURCES:
        for path in sorted(Path(__file__).parent.glob(pattern)):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _cache_folder() -> Path:
    """numba misses a change to a callee in another file, so each version gets its own folder."""
    parent = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("smidgen", False)
    installation = zlib.crc32(os.fsencode(Path(__file__).resolve()))
    folder = Path(parent, f"kernels-{KERNEL_VERSION}-{installation:08x}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return Path(tempfile.mkdtemp(prefix="smidgen-kernels-"))
    return folder


KERNEL_VERSION = _hash_kernel_sources()
CACHE_FOLDER = _cache_folder()


_KERNELS_AT_LAUNCH = 25


def share_compiled() -> float:
    """How much of what a launch needs is in the cache, whichever process put it there."""
    return min(len(list(CACHE_FOLDER.glob("*/*.nbi"))) / _KERNELS_AT_LAUNCH, 1.0)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls. It releases the GIL and may not allocate arrays.

    Without numba's allocator there is no reference counting, which would dominate small helpers.
    `fastmath` stays off because generated terrain must be the same on every machine.
    """
    callers_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(CACHE_FOLDER)
    try:
        compiled = numba.njit(cache=True, nogil=True, error_model="numpy", _nrt=False)(function)
    finally:
        numba.config.CACHE_DIR = callers_folder
    save = compiled._cache.save_overload

    def save_if_possible(*overload: Any) -> None:
        with suppress(OSError):  # a full disk must not stop the game: the kernel works regardless
            save(*overload)

    compiled._cache.save_overload = save_if_possible
    return compiled


def helper(function: Callable[..., Any], forceinline: bool = False) -> Callable[..., Any]:
    """Compile a function that only kernels call. Having no Python wrapper, it compiles faster."""
    compiled = numba.njit(
        error_model="numpy",
        _nrt=False,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        forceinline=forceinline,
    )(function)
    # numba would compile it again for each constant that it is given: a quarter of a first launch.
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda given, named: resolve(tuple(map(unliteral, given)), named)
    return compiled


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """A `helper` for an inner loop, where a call would cost more than the work."""
    return helper(function, forceinline=True)


@intrinsic
def lowest_bit(_context: Any, _bits: Any = None) -> Any:
    """`lowest_bit(bits)`: the position of the lowest set bit, or 64."""

    def generate(_target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.int64), generate


def _load_32(target: Any, builder: Any, array_type: Any, array: Any, start: Any) -> Any:
    data = target.make_array(array_type)(target, builder, array).data
    vector = ir.VectorType(ir.IntType(16), 32)
    pointer = builder.bitcast(builder.gep(data, [start]), vector.as_pointer())
    return builder.load(pointer, typ=vector, align=2)


@intrinsic
def equal_32(_context: Any, values: Any = None, _a: Any = None, _b: Any = None) -> Any:
    """`equal_32(values, a, b)`: bit n tells whether values[a + n] == values[b + n].

    One vector comparison of a flat uint16 array, in LLVM's portable form, replaces a loop of 32.
    """

    def generate(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, *starts = arguments
        a, b = (_load_32(target, builder, signature.args[0], array, start) for start in starts)
        bits = builder.bitcast(builder.icmp_unsigned("==", a, b), ir.IntType(32))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(values, types.int64, types.int64), generate
