"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[..., None]]:
    """Yields `show(share_done, note="")`."""
    console = Console(stderr=True, markup=False, highlight=False)
    columns = TextColumn(label), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    note_column = TextColumn("{task.description}", markup=False)
    bar = Progress(*columns, note_column, console=console, transient=True)
    task, tenths = bar.add_task("", total=1), 0

    def show(done: float, note: str = "") -> None:
        nonlocal tenths
        bar.update(task, completed=done, description=note)
        if not console.is_terminal and int(done * 10) > tenths:
            tenths = int(done * 10)
            console.print(f"{label} {min(done, 1):4.0%}  {note}", soft_wrap=True)

    with bar if console.is_terminal else nullcontext():
        yield show
