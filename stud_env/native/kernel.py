"""The decorators that compile the engine, and a disk cache that cannot go stale."""

import ast
import hashlib
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

from stud_env.native.cache import KernelCache
from stud_env.native.callees import OPTIONS, register

F = TypeVar("F", bound=Callable[..., Any])

_PACKAGES = ("stud_env", "stud_agents")


def compiled(function: F) -> F:
    """A function for kernels to call. From Python it runs as plain Python."""
    register(function, lambda *types: function, inline=False)
    return function


def inlined(function: F) -> F:
    """`compiled`, and copied into its callers. For hot loops only: each copy slows compiling."""
    register(function, lambda *types: function, inline=True)
    return function


def by_types(choose: Callable[..., Any]) -> Callable[..., Any]:
    """An `inlined` function whose body `choose` picks, from the types of the arguments."""

    def function(*arguments: Any) -> Any:
        return choose(*arguments)(*arguments)

    register(function, choose, inline=True)
    return function


def kernel(function: F, nogil: bool = True) -> F:
    """An entry point from Python: compiled on first use, then loaded from disk."""
    if numba.config.DISABLE_JIT:
        return np.errstate(over="ignore")(function)  # seeds wrap round
    dispatcher = numba.njit(nogil=nogil, no_cfunc_wrapper=True, **OPTIONS)(function)
    dispatcher._cache = KernelCache(function, _digest(function.__module__))
    return cast(F, dispatcher)


@cache
def _digest(module: str) -> str:
    """A hash of the module's source and of all the project's source that it imports."""
    sources, unread = {}, [module]
    while unread:
        name = unread.pop()
        if name not in sources:
            sources[name], imports = _read(name)
            unread += imports
    return hashlib.sha256(b"".join(sources[name] for name in sorted(sources))).hexdigest()


@cache
def _read(module: str) -> tuple[bytes, list[str]]:
    source = Path(str(sys.modules[module].__file__)).read_bytes()
    names = _imports(ast.parse(source))
    return source, [name for name in names if name.startswith(_PACKAGES) and name in sys.modules]


def _imports(tree: ast.Module) -> Iterator[str]:
    for node in tree.body:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield str(node.module)
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
