"""The `kernel` decorator, and the CPU instructions that kernels share."""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.types.misc import unliteral
from numba.extending import intrinsic

from engine.core.helper_compiler import HelperCompiler
from engine.core.kernel_cache import CacheFolders, KernelCache

# numba tests every signed index for a negative value. `array[at(i)]` spares a hot loop that test.
at: Any = np.uint64
# Widens a value read from a narrow or unsigned array, so that arithmetic on it stays in int64.
signed: Any = np.int64

_ROOT = Path(__file__).parents[2]
_DECORATORS = [f"\n@{name}\n" for name in ("kernel", "brief_kernel", "helper", "inline")]
_IMPORT = re.compile(r"\nfrom (engine[\w.]*) import (\w+(?:, \w+)*)?")


def kernel_sources(root: Path = _ROOT) -> list[Path]:
    """Every module that defines a kernel, and all that those import, directly or not."""
    paths, sources = {}, {}  # by the module's name
    for path in (root / "engine").rglob("*.py"):
        name = ".".join(path.parts[len(root.parts) :]).removesuffix(".py")
        paths[name], sources[name] = path, "\n" + path.read_text("utf-8")
    found = [name for name, source in sources.items() if any(map(source.__contains__, _DECORATORS))]
    for name in found:  # which grows
        for module, names in _IMPORT.findall(sources[name]):
            imported = module, *(f"{module}.{each}" for each in names.split(", "))
            found += [each for each in imported if each in sources and each not in found]
    return [paths[name] for name in sorted(found)]


def _hash_kernel_sources() -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in kernel_sources())).hexdigest()[:16]


# A kernel holds the code of its callees, so a change to any source starts a new cache folder.
CACHE_FOLDERS = CacheFolders(_hash_kernel_sources())
_KERNELS_AT_LAUNCH = 32


def share_compiled() -> float:
    """How much of what a launch needs is in the cache, whichever process put it there."""
    kernels = [name for name in CACHE_FOLDERS.kernels() if not name.startswith("engine.physics.")]
    return min(len(kernels) / _KERNELS_AT_LAUNCH, 1.0)


def kernel(function: Callable[..., Any], nogil: bool = True) -> Callable[..., Any]:
    """Compile a function that Python calls. It releases the GIL and may not allocate arrays.

    Without numba's allocator there is no reference counting, which would dominate small helpers.
    `fastmath` stays off because generated terrain must be the same on every machine.
    """
    compiled = numba.njit(nogil=nogil, error_model="numpy", _nrt=False, no_cfunc_wrapper=True)(
        function
    )
    compiled._cache = KernelCache(function, CACHE_FOLDERS)
    return compiled


def brief_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A `kernel` that keeps the GIL, for frames. Getting it back from a busy thread takes 1 ms."""
    return kernel(function, nogil=False)


def helper(function: Callable[..., Any], forceinline: bool = False) -> Callable[..., Any]:
    """Compile a function that only kernels call. It cannot be called from Python."""
    compiled = numba.njit(
        error_model="numpy",
        _nrt=False,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        forceinline=forceinline,
        pipeline_class=HelperCompiler,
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


@intrinsic
def count_bits(_context: Any, _bits: Any = None) -> Any:
    """`count_bits(bits)`: how many are set."""

    def generate(_target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate


def _load_32(target: Any, builder: Any, array_type: Any, array: Any, start: Any) -> Any:
    data = target.make_array(array_type)(target, builder, array).data
    vector = ir.VectorType(ir.IntType(array_type.dtype.bitwidth), 32)
    pointer = builder.bitcast(builder.gep(data, [start]), vector.as_pointer())
    return builder.load(pointer, typ=vector, align=2)


@intrinsic
def equal_32(_context: Any, values: Any = None, _a: Any = None, _b: Any = None) -> Any:
    """`equal_32(values, a, b)`: bit n tells whether values[a + n] == values[b + n].

    It indexes any contiguous array of integers as if it were flat. One vector comparison, in
    LLVM's portable form, replaces a loop of 32.
    """

    def generate(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, *starts = arguments
        a, b = (_load_32(target, builder, signature.args[0], array, start) for start in starts)
        bits = builder.bitcast(builder.icmp_unsigned("==", a, b), ir.IntType(32))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(values, types.int64, types.int64), generate


@intrinsic
def within_32(
    _context: Any,
    values: Any = None,
    _start: Any = None,
    _keep: Any = None,
    _low: Any = None,
    _count: Any = None,
) -> Any:
    """`within_32(values, start, keep, low, count)`: one vector comparison, like `equal_32`.

    Bit n tells whether `values[start + n] & keep` is among the `count` numbers from `low` on.
    """

    def generate(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, start, *numbers = arguments
        loaded = _load_32(target, builder, signature.args[0], array, start)
        keep, low, count = (_repeated(builder, number, loaded.type) for number in numbers)
        above = builder.sub(builder.and_(loaded, keep), low)
        bits = builder.bitcast(builder.icmp_unsigned("<", above, count), ir.IntType(32))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(values, *[types.int64] * 4), generate


def _repeated(builder: Any, number: Any, vector: Any) -> Any:
    lane, empty = ir.IntType(32), ir.Constant(vector, None)
    one = builder.insert_element(empty, builder.trunc(number, vector.element), lane(0))
    return builder.shuffle_vector(one, empty, ir.Constant(ir.VectorType(lane, vector.count), None))


@inline
def byte_of(word: int, index: int) -> int:
    return (word >> (8 * index)) & 0xFF


@inline
def steps_32(values: Any, start: int, back: int) -> int:
    """Bit n tells whether values[start + n] differs from the value `back` before it, if any."""
    if start == 0:
        return (~equal_32(values, back, 0) << back) & 0xFFFFFFFF
    return ~equal_32(values, start, start - back) & 0xFFFFFFFF
