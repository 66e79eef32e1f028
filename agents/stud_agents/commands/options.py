"""Options and output that several commands share."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import tyro
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table

from stud_agents.evaluation import default_rules
from stud_agents.loading import rules_of
from stud_agents.recipes import read_config, rules_from
from stud_env import Rules
from stud_env.rules import Variant

STYLE = (tyro.conf.OmitArgPrefixes, tyro.conf.FlagCreatePairsOff)
GAP = 4  # between a table's columns


@dataclass(frozen=True)
class Game:
    """The game. Every other field of Rules can be set under [rules] in a config."""

    num_players: Annotated[int | None, tyro.conf.arg(name="players", aliases=["--num-players"])] = (
        None
    )
    variant: Variant | None = None
    ante: int | None = None
    bring_in: int | None = None
    small_bet: int | None = None
    big_bet: int | None = None
    stacks: int | None = None
    max_raises: int | None = None
    mini: bool = False
    """The mini game, which is small enough to solve."""
    card_room: bool = False
    """Irregularities at a card room's rates, and the fold without a bet."""

    def options(self) -> dict[str, Any]:
        """The fields of Rules that these flags set."""
        given = {name: value for name, value in asdict(self).items() if value is not None}
        if given.pop("mini"):
            given["mini_game"] = True
        if given.pop("card_room"):
            clean = asdict(Rules())
            given |= {k: v for k, v in asdict(Rules.card_room()).items() if v != clean[k]}
        return given

    def rules(self, agents: Sequence[str], seats: int, config: Path | None) -> Rules:
        """The flags, over the config's rules, or else over the game of the first run named."""
        if config is not None:
            return rules_from(
                {"num_players": seats} | read_config(config).get("rules", {}) | self.options()
            )
        base = default_rules(agents, seats)
        if base == Rules(num_players=base.num_players):  # then let the stakes follow the flags
            return rules_from({"num_players": base.num_players} | self.options())
        return rules_from(asdict(base) | self.options())


def table_for(agents: Sequence[str], players: int | None, variant: Variant | None) -> Rules:
    """The game that the agents were trained for, but for what the command line says."""
    rules = next(filter(None, map(rules_of, agents)), Rules())
    if players is None:
        players = len(agents) + 1 if len(agents) > 1 else rules.num_players
    return replace(rules, num_players=players, variant=variant or rules.variant)


def print_table(title: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Figures are never split: columns that do not fit go in another table below."""
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(title, style="bold", soft_wrap=True)
    widths = [max(map(cell_len, column)) for column in zip(headings, *rows, strict=True)]
    name_width = min(widths[0], console.width // 2)
    blocks: list[list[int]] = [[]]
    for column in range(1, len(headings)):
        needed = name_width + sum(GAP + widths[each] for each in (*blocks[-1], column))
        if blocks[-1] and needed > console.width:
            blocks.append([])
        blocks[-1].append(column)
    for block in blocks:
        table = Table(box=None, padding=(0, GAP // 2), pad_edge=False)
        table.add_column(headings[0], overflow="fold")
        for column in block:
            table.add_column(headings[column], justify="right", overflow="fold")
        for row in rows:
            table.add_row(row[0], *(row[column] for column in block))
        console.print(table)


def print_json(content: Any) -> None:
    print(json.dumps(content, indent=1))
