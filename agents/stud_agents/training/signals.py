"""Ctrl-C and SIGTERM, as exceptions or put off until work is saved."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager


class Terminated(SystemExit):
    """SIGTERM, as KeyboardInterrupt is Ctrl-C."""

    def __init__(self, code: int = 128 + signal.SIGTERM) -> None:
        super().__init__(code)


STOPS = {signal.SIGINT: KeyboardInterrupt, signal.SIGTERM: Terminated}

_HANDLING: list[None] = []  # an entry for each `on_stop_signals` that is in force


@contextmanager
def on_stop_signals(handle: Callable[[int], None]) -> Iterator[None]:
    """Within the block, Ctrl-C and SIGTERM call `handle` with the signal's number."""
    with ExitStack() as undo:
        if threading.current_thread() is threading.main_thread():
            _HANDLING.append(None)
            undo.callback(_HANDLING.pop)
            for number in STOPS:
                before = signal.signal(number, lambda number, frame: handle(number))
                undo.callback(signal.signal, number, before or signal.SIG_DFL)
        yield


def stop(number: int) -> None:
    """Raise the exception that stands for a signal."""
    raise STOPS[signal.Signals(number)]


@contextmanager
def deferred_stop() -> Iterator[list[int]]:
    """Ctrl-C and SIGTERM wait for the end of the block. A second Ctrl-C does not."""
    stops: list[int] = []

    def defer(number: int) -> None:
        if signal.SIGINT in stops and number == signal.SIGINT:
            raise KeyboardInterrupt
        stops.append(number)

    with on_stop_signals(defer):
        yield stops
    if stops:
        stop(stops[0])


def _hold_sigterm(how: int) -> None:
    if _HANDLING:
        signal.pthread_sigmask(how, [signal.SIGTERM])


def _in_forked_child() -> None:
    """A plug-in's `multiprocessing.Pool` ends its processes by SIGTERM, and waits for them."""
    if _HANDLING:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _hold_sigterm(signal.SIG_UNBLOCK)


if hasattr(os, "register_at_fork"):  # the signal is held meanwhile, or an early one would be lost
    os.register_at_fork(
        before=lambda: _hold_sigterm(signal.SIG_BLOCK),
        after_in_parent=lambda: _hold_sigterm(signal.SIG_UNBLOCK),
        after_in_child=_in_forked_child,
    )
