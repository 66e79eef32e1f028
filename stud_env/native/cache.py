"""Compiled kernels on disk, in the folders that Numba would choose.

Numba's own cache ignores a folder that it cannot write to, and raises at a damaged file or a full
disk. Its index can also be spoiled by two processes that compile at once, so this one has none.
"""

import hashlib
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import numba
from numba.core import caching, serialize
from numba.core.compiler import CompileResult


def folders_for(function: Callable[..., Any]) -> list[Path]:
    """Where its compiled forms are looked for. A new one goes in the first that will take it."""
    usual = [caching.InTreeCacheLocator, caching.UserWideCacheLocator]
    places = [caching.UserProvidedCacheLocator] if numba.config.CACHE_DIR else usual
    source = function.__code__.co_filename
    return [Path(place(function, source).get_cache_path()) for place in places]


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """A file for each set of argument types. `digest` stands for all the source that it needs."""

    def __init__(self, function: Callable[..., Any], digest: str) -> None:
        self.function, self.digest = function, digest

    def _files(self, signature: Any, codegen: Any) -> list[Path]:
        made_by = numba.__version__, sys.implementation.cache_tag, numba.config.BOUNDSCHECK
        key = repr(
            (self.function.__module__, self.digest, signature, codegen.magic_tuple(), made_by)
        )
        name = f"{self.function.__name__}-{hashlib.sha256(key.encode()).hexdigest()[:20]}.nbc"
        return [folder / name for folder in folders_for(self.function)]

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        for file in self._files(signature, context.codegen()):
            with suppress(Exception):  # unpickling a damaged file can raise anything
                return CompileResult._rebuild(context, *pickle.loads(file.read_bytes()))
        _say_once()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses, which hold in this process alone
            return
        for file in self._files(signature, compiled.codegen):
            draft = file.with_suffix(f".{uuid4().hex}")  # another process may be writing it too
            with suppress(OSError):
                try:
                    file.parent.mkdir(parents=True, exist_ok=True)
                    draft.write_bytes(serialize.dumps(compiled._reduce()))
                    draft.replace(file)
                    return
                finally:
                    draft.unlink(missing_ok=True)


@cache
def _say_once() -> None:
    """Once for each installation: a mark beside the cached kernels remembers it."""
    for folder in folders_for(folders_for):
        with suppress(OSError):
            if (mark := folder / f"announced-{Path(__file__).stat().st_mtime_ns}").exists():
                return
            folder.mkdir(parents=True, exist_ok=True)
            mark.touch()
            break
    print("stud-env: compiling each part on its first use, and only then.", file=sys.stderr)
