"""Numba's disk cache, made so that a damaged or full disk costs only the time to compile."""

from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache


class TolerantCache(FunctionCache):  # type: ignore[misc]
    """Forgets a kernel's entries when one cannot be read or written, where Numba's would raise."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            self._forget()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception:  # it reads the index first, and may leave it naming an older file
            self._forget()

    def _forget(self) -> None:
        with suppress(OSError):
            self.flush()
