"""Options that several commands share."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Annotated, Any

import tyro

from stud_agents.catalog import rules_for
from stud_agents.experiments.sweep_plans import plan
from stud_agents.training.recipes import Recipe, read_config
from stud_env import Rules
from stud_env.rules import Variant, refuse_unknown

STYLE = (tyro.conf.OmitArgPrefixes, tyro.conf.FlagCreatePairsOff)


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
    micro: bool = False
    """The smallest solvable game, with 3,780 information sets."""
    mini: bool = False
    """A solvable game with 255,456."""
    midi: bool = False
    """The largest solvable game, with 23.6 million."""
    card_room: bool = False
    """Irregularities at a card room's rates, and the fold without a bet."""

    def options(self) -> dict[str, Any]:
        """The fields of Rules that these flags set."""
        given = {name: value for name, value in asdict(self).items() if value is not None}
        given |= {f"{size}_game": True for size in ("micro", "mini", "midi") if given.pop(size)}
        if given.pop("card_room"):
            clean = asdict(Rules())
            given |= {k: v for k, v in asdict(Rules.card_room()).items() if v != clean[k]}
        return given

    def of_the_test_set(self) -> dict[str, Any]:
        """The part of the quiz's test set that these flags choose."""
        if self.options().keys() - {"variant", "num_players"}:
            raise ValueError("the test set's games are fixed: choose by --variant and --players")
        return {"variant": self.variant, "players": self.num_players}

    def rules(self, agents: Sequence[str], seats: int, config: str | None = None) -> Rules:
        """The flags, over the config's rules, over the game that the agents bring."""
        return rules_for(agents, seats, **_rules_in(config) | self.options())


def _rules_in(source: str | None) -> dict[str, Any]:
    """A recipe or a sweep will do, if all of it is sound."""
    config = {} if source is None else read_config(source)
    if "algorithms" in config:
        plan(config)
    elif "algorithm" in config:
        Recipe.of(config)
    else:
        refuse_unknown("config key", config, ("rules", "format"))
    return Rules.checked_fields(config.get("rules", {}))


def refuse(options: Any, names: str, beside: str) -> None:
    """Raise a ValueError if any of the named options was given."""
    for name in names.split():
        if getattr(options, name) != getattr(type(options), name):
            raise ValueError(f"--{name.replace('_', '-')} does not go with {beside}")
