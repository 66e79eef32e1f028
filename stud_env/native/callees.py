"""How the functions that kernels call are compiled: once each, and optimised only with the kernel.

Numba's `register_jitable` compiles a function again for each width of integer and each kind of
caller, and makes machine code of each, which is more than twice the work.
"""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
from numba import types
from numba.core import compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, fold_arguments, infer_global
from numba.extending import lower_builtin

# Compiled code never allocates, so it can do without reference counting.
OPTIONS = {"_nrt": False, "error_model": "numpy"}


class _Unoptimised(JITCodeLibrary):  # type: ignore[misc]
    """LLVM's code for a function, which is only ever linked into a kernel's."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def register(function: Callable[..., Any], choose: Callable[..., Any], inline: bool) -> None:
    """Have compiled calls of `function` run the body that `choose` gives for their types."""

    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = staticmethod(function)

        def generic(self, given: Any, keywords: Any) -> Any:
            declared = inspect.signature(body := choose(*given))
            arguments = fold_arguments(declared, given, keywords, _widened, _of_default, _of_rest)
            return _compile(body, arguments, inline).signature.replace(pysig=declared)

    infer_global(function, types.Function(Typing))

    @lower_builtin(function, types.VarArg(types.Any))  # type: ignore[untyped-decorator]
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        callee = _compile(choose(*signature.args), signature.args, inline)
        context.add_linking_libs([callee.library])
        return context.call_internal(builder, callee.fndesc, signature, values)


def _widened(index: int, parameter: inspect.Parameter, given: Any) -> Any:
    """A number is passed as its annotation says, unless that would change its value."""
    given = types.unliteral(given)
    if isinstance(given, types.Integer | types.Boolean) and given != types.uint64:
        return {int: types.int64, float: types.float64}.get(parameter.annotation, given)
    return given


def _of_default(index: int, parameter: inspect.Parameter, default: Any) -> Any:
    return numba.typeof(default)


def _of_rest(index: int, parameter: inspect.Parameter, given: Any) -> Any:
    return types.StarArgTuple(given)


@cache
def _compile(body: Callable[..., Any], arguments: Any, inline: bool) -> Any:
    flags, target = compiler.Flags(), cpu_target.target_context
    wrappers = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    cpu_target.options.parse_as_flags(flags, OPTIONS | wrappers | {"forceinline": inline})
    flags.no_compile = True
    library = _Unoptimised(target.codegen(), body.__qualname__)
    contexts = cpu_target.typing_context, target
    return compiler.compile_extra(*contexts, body, arguments, None, flags, {}, library)
