"""Recipes: an algorithm, its settings and the rules, as TOML."""

import os
import tomllib
from dataclasses import asdict, dataclass, fields
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, Self

import tomli_w

from stud_agents.settings import Learner, Settings
from stud_env import Rules
from stud_env.files import read_text
from stud_env.rules import refuse_unknown

ALGORITHMS = ("ppo", "nfsp", "deep-cfr", "mccfr")
FORMAT_VERSION = 1
MAX_BYTES = 2**20

_HERE = Path(__file__).parent
RECIPES = _HERE / "configs" if (_HERE / "configs").is_dir() else _HERE.parents[1] / "configs"

Source = str | os.PathLike[str]


def algorithm_module(name: str) -> ModuleType:
    refuse_unknown("algorithm", [name], ALGORITHMS)
    return import_module(f"stud_agents.algorithms.{name.replace('-', '_')}")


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
    """A TOML file, or the name of a recipe that comes with the package."""
    path = Path(source)
    if not path.is_file():
        recipes = {recipe.stem: recipe for recipe in RECIPES.glob("*.toml")}
        if os.fspath(source) not in recipes:
            raise ValueError(
                f"{source}: no such file; the recipes are {', '.join(sorted(recipes))}"
            )
        path = recipes[os.fspath(source)]
    text = read_text(path, MAX_BYTES)
    try:
        config: dict[str, Any] = _fold_case(tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path}: {error}") from None
    if (version := config.pop("format", FORMAT_VERSION)) != FORMAT_VERSION:
        raise ValueError(
            f"{path} has format version {version}, and this release reads {FORMAT_VERSION}"
        )
    if not isinstance(config.get("rules", {}), dict):
        raise ValueError(f"{path}: rules must be a table, headed [rules]")
    return config


def rules_from(options: dict[str, Any]) -> Rules:
    return Rules.mini(**options) if options.get("mini_game") else Rules.of(**options)


@dataclass(frozen=True)
class Recipe:
    algorithm: str
    settings: Settings
    rules: Rules

    @classmethod
    def of(cls, config: dict[str, Any]) -> Self:
        values = dict(config)
        algorithm, rules = values.pop("algorithm", None), values.pop("rules", {})
        if algorithm is None:
            raise ValueError(f"name an algorithm: {', '.join(ALGORITHMS)}")
        settings = algorithm_module(algorithm).Settings
        refuse_unknown(f"{algorithm} setting", values, (field.name for field in fields(settings)))
        return cls(
            algorithm, settings(**values), rules if isinstance(rules, Rules) else rules_from(rules)
        )

    def toml(self) -> str:
        """Everything, with the defaults written out."""
        head = {"format": FORMAT_VERSION, "algorithm": self.algorithm}
        return tomli_w.dumps(head | asdict(self.settings) | {"rules": asdict(self.rules)})

    def learner(self) -> Learner:
        learner: Learner = algorithm_module(self.algorithm).Learner(self.settings, self.rules)
        return learner


def config_for(algorithm: str | None, source: Source | None) -> dict[str, Any]:
    """The file's contents, if there is one, for the algorithm that is named, if one is."""
    config = {} if source is None else read_config(source)
    if algorithm is not None and config.setdefault("algorithm", algorithm) != algorithm:
        raise ValueError(f"{source} is a recipe for {config['algorithm']}, not {algorithm}")
    return config
