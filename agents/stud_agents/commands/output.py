"""Results on standard output."""

import shutil
from collections.abc import Mapping, Sequence
from typing import Any

from rich.cells import cell_len, set_cell_size

from stud_agents.storage import as_json
from stud_agents.training.runs import about
from stud_env import Rules
from stud_env.files import printable

GAP = 2  # between a table's columns


def print_table(
    title: str, rules: Rules, headings: Sequence[str], rows: Sequence[Sequence[str]]
) -> None:
    print(printable(title), f"Game: {rules}", sep="\n")
    print_columns(headings, rows)


def print_columns(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Nothing is ever split: a long name gets a line, and spare columns a table, of their own."""
    lines = [list(map(printable, line)) for line in (headings, *rows)]
    names, *widths = (max(map(cell_len, column)) for column in zip(*lines, strict=True))
    room = shutil.get_terminal_size().columns
    names = min(names, max(room - sum(GAP + width for width in widths), 0))
    blocks: list[list[int]] = [[]]
    for column in range(len(widths)):
        if blocks[-1] and sum(GAP + widths[each] for each in (*blocks[-1], column)) > room:
            blocks.append([])
        blocks[-1].append(column)
    for block in blocks:
        for name, *cells in lines:
            if cell_len(name) > names:
                print(name)
            figures = (" " * (GAP + widths[c] - cell_len(cells[c])) + cells[c] for c in block)
            print(set_cell_size(name if cell_len(name) <= names else "", names), *figures, sep="")


def print_replies(agent: str, replies: Mapping[str, int] | None, forfeited: str) -> None:
    if replies:
        print(
            f"Of {replies['given']:,} replies by {printable(agent)}, {replies['unreadable']:,} "
            f"could not be read, and it forfeited {replies['forfeits']:,} {forfeited}."
        )


def print_json(content: dict[str, Any], rules: Rules) -> None:
    print(as_json(content | about(rules)))
