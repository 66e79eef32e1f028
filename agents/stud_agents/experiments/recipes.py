"""Recipes: an algorithm, its settings and the rules, as TOML."""

import os
import tomllib
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Self

import tomli_w

from stud_agents import storage
from stud_agents.algorithms import ALGORITHMS, Algorithm, find_algorithm
from stud_agents.settings import Settings
from stud_env import Rules
from stud_env.files import read_text
from stud_env.rules import refuse_unknown, whole_number

MAX_BYTES = 2**20

_HERE = Path(__file__).parents[1]
RECIPES = _HERE / "configs" if (_HERE / "configs").is_dir() else _HERE.parents[1] / "configs"

Source = str | os.PathLike[str]


def _fold_case(value: Any) -> Any:
    """Keys and words read alike in either case, and keys with - as with _."""
    if isinstance(value, dict):
        folded = {key.lower().replace("-", "_"): _fold_case(item) for key, item in value.items()}
        if len(folded) < len(value):
            raise ValueError(f"a key is given twice, spelled two ways, among {', '.join(value)}")
        return folded
    if isinstance(value, list):
        return [_fold_case(item) for item in value]
    return value.lower() if isinstance(value, str) else value


def read_config(source: Source) -> dict[str, Any]:
    """A TOML file, or the name of a recipe that comes with the package. A path is never a name."""
    path = Path(source)
    if isinstance(source, str) and not path.is_file():
        recipes = {recipe.stem: recipe for recipe in RECIPES.glob("*.toml")}
        if source not in recipes:
            raise ValueError(
                f"{source}: no such file; the recipes are {', '.join(sorted(recipes))}"
            )
        path = recipes[source]
    return parse_config(read_text(path, MAX_BYTES), path)


def parse_config(text: str, source: object) -> dict[str, Any]:
    try:
        config: dict[str, Any] = _fold_case(tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{source}: {error}") from None
    storage.CONFIG.upgraded({}, config.get("format", 1), source)  # is it one that we read?
    if not isinstance(config.get("rules", {}), dict):
        raise ValueError(f"{source}: rules must be a table, headed [rules]")
    return config


@dataclass(frozen=True)
class Recipe:
    algorithm: str
    settings: Settings
    rules: Rules

    def __post_init__(self) -> None:
        rules = self.rules
        if sum(stack > rules.ante for stack in rules.starting_stacks) < 2:
            raise ValueError("the antes take these stacks, so nobody has a decision to learn from")
        whole_number("report_hands", self.settings.report_hands, 2 * rules.num_players, 10**8)

    @classmethod
    def of(cls, config: dict[str, Any]) -> Self:
        values = dict(config)
        version = values.pop("format", storage.CONFIG.version)
        values = storage.CONFIG.upgraded(values, version, "the config")
        algorithm, rules = values.pop("algorithm", None), values.pop("rules", {})
        if not isinstance(algorithm, str):
            raise ValueError(f"name an algorithm: {', '.join(ALGORITHMS)}")
        settings = find_algorithm(algorithm).Settings
        refuse_unknown(f"{algorithm} setting", values, (field.name for field in fields(settings)))
        rules = Rules.named(**rules) if isinstance(rules, dict) else Rules.of(rules)
        return cls(algorithm, settings(**values), rules)

    def toml(self) -> str:
        """Everything, with the defaults written out."""
        head = {"format": storage.CONFIG.version, "algorithm": self.algorithm}
        return tomli_w.dumps(head | asdict(self.settings) | {"rules": asdict(self.rules)})

    def learner(self) -> Algorithm:
        try:
            return find_algorithm(self.algorithm)(self.settings, self.rules)
        except MemoryError as error:
            raise ValueError(f"these settings need more memory than there is: {error}") from None


def config_for(algorithm: str | None, source: Source | None) -> dict[str, Any]:
    """The file's contents, if there is one, for the algorithm that is named, if one is."""
    config = {} if source is None else read_config(source)
    if algorithm is not None and config.setdefault("algorithm", algorithm) != algorithm:
        raise ValueError(f"{source} is a recipe for {config['algorithm']}, not {algorithm}")
    return config
