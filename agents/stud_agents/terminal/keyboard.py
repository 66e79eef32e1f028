"""Key presses from a terminal, or words from a pipe."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# An arrow key sends several characters and ends in A to D, which must not pass for a call or a bet.
_KEY = re.compile(r"\x1b[\[O][\d;]*.|.", re.DOTALL)
_CTRL_C, _CTRL_D = "\x03", "\x04"


@contextmanager
def keyboard() -> Iterator[Iterator[str]]:
    """The keys on standard input, until it ends. A terminal needs no Enter, and is put back."""
    if not sys.stdin.isatty():
        yield (word for line in sys.stdin for word in line.split())
    elif sys.platform == "win32":
        import msvcrt

        yield _console_keys(msvcrt.getwch)
    else:
        import termios
        import tty

        terminal = sys.stdin.fileno()
        settings = termios.tcgetattr(terminal)
        try:
            tty.setcbreak(terminal)
            yield _presses(terminal)
        finally:
            termios.tcsetattr(terminal, termios.TCSAFLUSH, settings)


def read_key(keys: Iterator[str]) -> str:
    """The next, in lower case. "q" raises an EOFError, as the end of the input does."""
    key = next(keys, "q").lower()
    if key == "q":
        raise EOFError
    return key


def _console_keys(read: Callable[[], str]) -> Iterator[str]:
    """On Windows, an arrow or a function key is a prefix and then a letter."""
    while (key := read()) not in (_CTRL_C, _CTRL_D):
        yield key + read() if key in "\x00\xe0" else key


def _presses(terminal: int) -> Iterator[str]:
    while typed := os.read(terminal, 1024):
        for key in _KEY.findall(typed.decode(errors="replace")):
            if key == _CTRL_D:
                return
            yield key
