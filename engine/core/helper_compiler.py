"""Compiles a function that only kernels call, as far as they need it and no further.

numba optimises every function and makes machine code of it. It then links the function's LLVM
module into each caller, and does both again there. For a helper the first round is wasted.
"""

from typing import Any

from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

_ENVIRONMENT = "_ZN08NumbaEnv"  # how the name of a function's environment pointer begins


class HelperCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), function.__name__)
        return super().compile_extra(function)


class _LinkOnlyLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """Left to the kernel that it is linked into."""

    def _finalize_final_module(self) -> None:
        """Keep the code for linking. The JIT gets only the pointers that numba will write to."""
        self._finalized = True
        variables = self._get_module_for_linking().global_variables
        names = [each.name for each in variables if each.name.startswith(_ENVIRONMENT)]
        self._final_module = llvm.parse_assembly(
            "\n".join(f'@"{name}" = common global i64 0' for name in names)
        )
        super()._finalize_final_module()
