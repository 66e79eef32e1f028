"""The decorators that compile the engine, and a disk cache that cannot go stale."""

import ast
import hashlib
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import overload, register_jitable

from stud_env.native.cache import TolerantCache

F = TypeVar("F", bound=Callable[..., Any])

_PACKAGES = ("stud_env", "stud_agents")
# Compiled code never allocates, so it can do without reference counting.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}


def compiled(function: F) -> F:
    """A function for kernels to call. From Python it runs as plain Python."""
    return cast(F, register_jitable(**_OPTIONS)(function))


def inlined(function: F) -> F:
    """`compiled`, and copied into its callers. For hot loops only: each copy slows compiling."""
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


def by_types(choose: Callable[..., Any]) -> Callable[..., Any]:
    """An `inlined` function whose body `choose` picks, from the types of the arguments."""

    def function(*arguments: Any) -> Any:
        return choose(*arguments)(*arguments)

    overload(function, {"forceinline": True, **_OPTIONS}, strict=False)(choose)
    return function


def kernel(function: F, nogil: bool = True) -> F:
    """An entry point from Python: compiled on first use, then loaded from disk."""
    # Numba's cache notices edits to the kernel's own file only, and ignores NUMBA_BOUNDSCHECK.
    # It files kernels by name, so the name carries everything else that they depend on.
    digest = f"_{_digest(function.__module__)}"
    function.__qualname__ = function.__qualname__.removesuffix(digest) + digest
    if numba.config.DISABLE_JIT:
        return np.errstate(over="ignore")(function)  # seeds wrap round
    dispatcher = _dispatcher(function, nogil)
    load = dispatcher.compile

    def load_or_compile(signature: Any) -> Any:
        _say_once()
        return load(signature)

    dispatcher.compile = load_or_compile  # a listener would hear everyone else's compiling too
    return cast(F, dispatcher)


def _dispatcher(function: Callable[..., Any], nogil: bool = True) -> Any:
    dispatcher = numba.njit(nogil=nogil, no_cfunc_wrapper=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # with nowhere to write, each process compiles for itself
        dispatcher._cache = TolerantCache(function)
    return dispatcher


@cache
def _say_once() -> None:
    """Once for each installation: a mark beside the cached kernels remembers it."""
    if folder := _dispatcher(_imports).stats.cache_path:
        try:
            Path(folder, f"announced-{Path(__file__).stat().st_mtime_ns}").touch(exist_ok=False)
        except OSError:
            return
    print("stud-env: compiling each part on its first use, and only then.", file=sys.stderr)


@cache
def _digest(module: str) -> str:
    """A hash of the module's source and of all the project's source that it imports."""
    sources, unread = {}, [module]
    while unread:
        name = unread.pop()
        if name not in sources:
            sources[name], imports = _read(name)
            unread += imports
    flag = str(numba.config.BOUNDSCHECK).encode()
    return hashlib.sha256(flag + b"".join(sources[n] for n in sorted(sources))).hexdigest()[:12]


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
