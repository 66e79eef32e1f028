"""The runs that a sweep's config asks for."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product
from math import prod
from operator import or_
from typing import Any

from stud_agents.algorithms.finding import ALGORITHMS
from stud_agents.training.recipes import Recipe, folded
from stud_agents.training.workers import with_workers
from stud_env.rules import SMALL_DEALS, refuse_unknown

MAX_RUNS = 10_000
KEYS = "format", "protocol", "algorithms", "seeds", "baselines"
RESERVED = {"algorithm", "format", "rules", "seed"}
TRIES = "tries"  # a list of tables, whose settings are swept together

Config = dict[str, Any]

GAMES: dict[str, Config] = {deal.size: {field: True} for field, deal in SMALL_DEALS.items()}
GAMES |= {"micro3": {"micro_game": True, "num_players": 3}, "full": {}}


def plan(
    config: Config,
    algorithms: Sequence[str] = (),
    games: Sequence[str] = (),
    seeds: Sequence[int] = (),
    decisions: int | None = None,
) -> dict[str, list[Recipe]]:
    """Each row's recipes, one for each seed. A setting that is a list is swept.

    `games` choose among the config's, and the other arguments take the place of its own.
    """
    with_tables = [*ALGORITHMS, *(key for key in config if ":" in key)]
    tables = ["settings", "rules", "games", *map(folded, with_tables)]
    refuse_unknown("sweep key", config, [*KEYS, *tables])
    named = list(map(str, _distinct("algorithms", list(algorithms) or config.get("algorithms"))))
    seeds = _distinct("seeds", list(seeds) or config.get("seeds", [0]))
    each_game = _table(config, "games")
    refuse_unknown("game", each_game, GAMES)
    if games and not each_game:
        raise ValueError("this sweep has no [games] to choose among")
    refuse_unknown("game", games, each_game)
    # The table of an algorithm that is left out for now is checked too.
    unnamed = [name for name in with_tables if folded(name) in config and name not in named]
    rows: dict[str, list[Recipe]] = {}
    for game, algorithm in product(games or each_game or [""], [*named, *unnamed]):
        shared = _table(config, "settings") | _table(each_game, game) if algorithm in named else {}
        settings = {"threads": 1}  # so that a run gives the same result on any machine
        settings |= shared | _own_settings(config, algorithm, game)
        settings |= {} if decisions is None else {"decisions": decisions}
        fixed = {"algorithm": algorithm, "rules": config.get("rules", {}) | GAMES.get(game, {})}
        fixed |= {"format": config["format"]} if "format" in config else {}
        unswept = {name: value for name, value in settings.items() if not isinstance(value, list)}
        for choice in _choices(settings, MAX_RUNS // len(seeds) - len(rows)):
            each = (Recipe.of(unswept | choice | fixed | {"seed": seed}) for seed in seeds)
            recipes = list(map(with_workers, each))
            words = [f"{game}:"] * bool(game) + [
                algorithm,
                *(f"{k}={v}" for k, v in choice.items()),
            ]
            rows |= {" ".join(words): recipes} if algorithm in named else {}
    return rows


def without_game(row: str) -> str:
    return row.partition(": ")[2] if row.startswith(tuple(f"{g}: " for g in GAMES)) else row


def _distinct(name: str, values: Any) -> list[Any]:
    if not isinstance(values, list) or not values or len(set(map(str, values))) < len(values):
        raise ValueError(f"a sweep needs {name} = [...], with at least one and no repeats")
    return values


def _table(config: Config, name: str) -> Config:
    table = config.get(name, {})
    if not isinstance(table, dict) or RESERVED & set(table):
        raise ValueError(f"[{name}] is a table of settings, without {', '.join(sorted(RESERVED))}")
    return table


def _own_settings(config: Config, algorithm: str, game: str) -> Config:
    """Those of the algorithm's table, and over them those of its table for this game."""
    table = _table(config, folded(algorithm))
    by_game = {key: value for key, value in table.items() if isinstance(value, dict)}
    if by_game and "games" not in config:
        raise ValueError(f"[{algorithm}.{min(by_game)}] is for a game, but there are no [games]")
    refuse_unknown(f"game in [{algorithm}]", by_game, config.get("games", ()))
    own = {key: value for key, value in table.items() if key not in by_game}
    return own | {name: _table(by_game, name) for name in by_game}.get(game, {})


def _choices(settings: Config, most: int) -> Iterator[Config]:
    swept = {name: values for name, values in settings.items() if isinstance(values, list)}
    if not 0 < prod(map(len, swept.values())) <= most:
        raise ValueError(f"a sweep has from 1 to {MAX_RUNS:,} runs, and no empty list")
    each = [[_choice(name, value) for value in values] for name, values in swept.items()]
    return (reduce(or_, parts, {}) for parts in product(*each))


def _choice(name: str, value: Any) -> Config:
    is_try = name == TRIES and isinstance(value, dict)
    return _table({name: value}, name) if is_try else {name: value}
