"""Calling a kernel without Numba's look at the arguments' types, which is most of a short call."""

from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar, cast

import numba

P = ParamSpec("P")
R = TypeVar("R")


class Direct(Generic[P, R]):
    """Every `call` must have the types that the first had."""

    call: Callable[P, R]

    def __init__(self, kernel: Callable[P, R]) -> None:
        def first(*arguments: Any) -> R:
            compiled = getattr(kernel, "compile", None)  # there is none under NUMBA_DISABLE_JIT
            self.call = compiled(tuple(map(numba.typeof, arguments))) if compiled else kernel
            return self.call(*arguments)  # type: ignore[call-arg]

        self.call = cast(Callable[P, R], first)
