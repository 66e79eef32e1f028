"""When an error or Ctrl-C ends a measurement, what was finished goes with the exception."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def keeping_finished(so_far: Callable[[], tuple[Any, str]]) -> Iterator[None]:
    """`so_far` gives the result, or None, and the same in words.

    An exception leaves the block as it came, with the result as `finished` and the words as a note.
    """
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:
        vars(error)["finished"], words = so_far()
        if words:
            error.add_note(words)
        raise
