"""Keeps the finished steps of a long measurement, so that stopping it loses little."""

import time
from collections.abc import Callable
from pathlib import Path
from types import TracebackType
from typing import Any, Self, TypeVar, cast

from stud_agents import storage

T = TypeVar("T")

SAVE_SECONDS = 30


class Notebook:
    """It is saved now and then, and when the work is stopped. Once that is done, it is removed."""

    def __init__(self, path: Path | None) -> None:
        self.path, self._saved_at = path, time.monotonic()
        self.pages = storage.load(path, storage.NOTEBOOK) if path and path.exists() else {}

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, *_: BaseException | TracebackType | None
    ) -> None:
        if kind is None and self.path:
            self.path.unlink(missing_ok=True)
        elif kind and issubclass(kind, KeyboardInterrupt | SystemExit):
            self.save()

    def step(self, name: str, work: Callable[[], T]) -> T:
        """The result, which must be arrays and plain values, from now or from an earlier time."""
        if name not in self.pages:
            self.pages[name] = work()
            if time.monotonic() - self._saved_at > SAVE_SECONDS:
                self.save()
        return cast(T, self.pages[name])

    def save(self, **pages: Any) -> None:
        self.pages |= pages
        if self.path and self.pages:
            storage.save(self.path, storage.NOTEBOOK, self.pages)
        self._saved_at = time.monotonic()
