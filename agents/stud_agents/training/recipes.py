"""Recipes: an algorithm, its settings and the rules, as TOML."""

import os
import tomllib
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

import tomli_w

from stud_agents import storage
from stud_agents.algorithms import Algorithm
from stud_agents.algorithms.finding import (
    ALGORITHMS,
    code_digest,
    find_algorithm,
    name_of_algorithm,
)
from stud_agents.catalog import rules_for
from stud_agents.settings import Settings
from stud_agents.training.fixed_agents import FixedAgents
from stud_env import Policy, Rules, compact_policy, load_policy
from stud_env.files import read_text
from stud_env.rules import refuse_unknown, whole_number

MAX_BYTES = 2**20
DEFAULT_ALGORITHM = "deep-dcfr"
AGENT_KEYS = "opponent", "start_from"

_HERE = Path(__file__).parents[1]
RECIPES = _HERE / "configs" if (_HERE / "configs").is_dir() else _HERE.parents[1] / "configs"

Source = str | os.PathLike[str]


def folded(key: str) -> str:
    """Keys read alike in either case, and with - as with _. A class's name is kept as it is."""
    return key if ":" in key else key.lower().replace("-", "_")


def folded_algorithm(name: str) -> str:
    return name if ":" in name else name.lower()


def _fold_case(value: Any, key: str = "") -> Any:
    """Our own words read alike in either case too. Any other text stays as it was typed."""
    if isinstance(value, dict):
        table = {folded(key): _fold_case(item, folded(key)) for key, item in value.items()}
        if len(table) < len(value):
            raise ValueError(f"a key is given twice, spelled two ways, among {', '.join(value)}")
        return table
    if isinstance(value, list):
        return [_fold_case(item, key) for item in value]
    if isinstance(value, str) and key in ("algorithm", "algorithms"):
        return folded_algorithm(value)
    return value.lower() if isinstance(value, str) and key in ("device", "variant") else value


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
    """All that decides what a run learns."""

    algorithm: str
    settings: Settings
    rules: Rules
    code_digest: str = ""
    """Of a plug-in's source, where that is known."""
    retired: dict[str, Any] = field(default_factory=dict, hash=False)
    """Settings that a stored run was trained with, and that we no longer have."""
    opponent: FixedAgents | None = None
    """Who it trains against, in place of itself."""
    start_from: FixedAgents | None = None
    """The network that it begins as."""

    def __post_init__(self) -> None:
        rules = self.rules
        if sum(stack > rules.ante for stack in rules.starting_stacks) < 2:
            raise ValueError("the antes take these stacks, so nobody has a decision to learn from")
        for setting in fields(self.settings):
            if getattr(self.settings, setting.name) is None and setting.default is not None:
                raise ValueError(f"{setting.name} can be None only by default, as TOML has no None")
        whole_number("report_hands", self.settings.report_hands, 2 * rules.num_players, 10**8)

    @classmethod
    def of(cls, config: dict[str, Any], run: Path | None = None) -> Self:
        """`run` is the folder in which the config was stored, if it was."""
        values = dict(config)
        version = values.pop("format", storage.CONFIG.version)
        values = storage.CONFIG.upgraded(values, version, "the config")
        algorithm, rules = values.pop("algorithm", None), values.pop("rules", {})
        if not isinstance(algorithm, str):
            raise ValueError(f"name an algorithm: {', '.join(ALGORITHMS)}, or module:Class")
        found = find_algorithm(algorithm, run)
        if name_of_algorithm(found) in ALGORITHMS:
            algorithm = name_of_algorithm(found)
        settings = found.Settings
        names = {folded(field.name): field.name for field in fields(settings)}
        values = {names.get(key, key): value for key, value in values.items()}
        stored_digest = str(values.pop("code_digest", ""))
        taken = {key: _take_agents(key, values) for key in AGENT_KEYS if key not in names}
        agents = {key: named for key, named in taken.items() if named}
        values, retired = storage.split_retired(values, names.values())
        for name in () if run else retired:
            always = storage.RETIRED[name]
            raise ValueError(
                f"{algorithm} no longer has {name}, which is always {always}: remove it"
            )
        refuse_unknown(f"{algorithm} setting", values, names.values())
        if run:
            return cls(
                algorithm, settings(**values), _rules(rules), stored_digest, retired, **agents
            )
        rules = _rules(rules, *agents.values())
        values = _settings_for(found, algorithm, agents, rules, values)
        agents = {key: replace(own, digest=own.digest_now(rules)) for key, own in agents.items()}
        return cls(algorithm, settings(**values), rules, code_digest(found), retired, **agents)

    def values(self) -> dict[str, Any]:
        """Everything but the rules, by its key in a config."""
        values = {"algorithm": self.algorithm, "code_digest": self.code_digest or None}
        for key in AGENT_KEYS:
            values |= named.values(key) if (named := getattr(self, key)) else {}
        values |= asdict(self.settings) | self.retired
        return {name: value for name, value in values.items() if value is not None}

    def toml(self) -> str:
        """Everything, with the defaults written out."""
        head = {"format": storage.CONFIG.version}
        return tomli_w.dumps(head | self.values() | {"rules": asdict(self.rules)})

    def learner(self) -> Algorithm:
        """A new learner, made by the code that the recipe is for."""
        algorithm = find_algorithm(self.algorithm)
        if self.code_digest not in ("", code_digest(algorithm)):
            raise ValueError(
                f"the code of {self.algorithm} is not that which this run began with: restore it, "
                f"or delete code_digest from the run's config.toml to go on with the new code"
            )
        opponent = self.opponent
        if opponent and opponent.digest not in ("", opponent.digest_now(self.rules)):
            raise ValueError(
                f"the opponent {opponent.pool} has changed since this run began: restore it, or "
                f"delete opponent_digest from the run's config.toml to go on against the new one"
            )
        try:
            learner = algorithm(self.settings, self.rules)
        except MemoryError as error:
            raise ValueError(f"these settings need more memory than there is: {error}") from None
        if opponent:
            learner.opponent = compact_policy(opponent.pool, self.rules)
        return learner

    def first_agent(self) -> Policy | None:
        """What a new learner is to `start_from`."""
        return load_policy(self.start_from.pool, self.rules) if self.start_from else None


def _take_agents(key: str, values: dict[str, Any]) -> FixedAgents | None:
    given, weights, digest = (values.pop(key + end, None) for end in ("", "_weights", "_digest"))
    try:
        return (
            None if given is None else replace(FixedAgents.of(given, weights), digest=digest or "")
        )
    except TypeError as error:
        raise ValueError(f"{key}: {error}") from None


def _rules(given: Any, *named: FixedAgents) -> Rules:
    """A run or a policy among the agents brings its own game."""
    if not isinstance(given, dict):
        return Rules.of(given)
    return rules_for([agent for each in named for agent in each.pool.agents], **given)


def _settings_for(
    algorithm: type[Algorithm],
    name: str,
    agents: dict[str, FixedAgents],
    rules: Rules,
    given: dict[str, Any],
) -> dict[str, Any]:
    """The given ones, over the defaults for a run with an opponent or a start."""
    defaults: dict[str, Any] = {}
    if start := agents.get("start_from"):
        if algorithm.fine_tuning is None:
            raise ValueError(f"{name} cannot start from an agent: ppo, plain-ppo and mmd can")
        agent = load_policy(start.pool, rules)
        try:
            shape = algorithm.shape_of(agent)
            for key, needed in shape.items():
                if str(given.get(key, needed)).lower() != str(needed):
                    raise ValueError(f"its {key} is {needed}, not {given[key]}")
        except ValueError as error:
            raise ValueError(f"{name} cannot start from {start.pool}: {error}") from None
        defaults |= {**algorithm.fine_tuning, **shape}
    if "opponent" in agents:
        if algorithm.against_an_opponent is None:
            raise ValueError(f"{name} cannot train against an opponent: ppo, plain-ppo and mmd can")
        defaults = {**algorithm.against_an_opponent, **defaults}
    return defaults | given


def config_for(algorithm: str | None, source: Source | None) -> dict[str, Any]:
    """The file's contents, if there is one, for the algorithm that is named, if one is."""
    config = {} if source is None else read_config(source)
    if algorithm is not None and config.setdefault("algorithm", algorithm) != algorithm:
        raise ValueError(f"{source} is a recipe for {config['algorithm']}, not {algorithm}")
    return {"algorithm": DEFAULT_ALGORITHM} | config


def overridden(config: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """The config with these values. Another opponent does not take the old one's weights."""
    stale = [f"{key}_weights" for key in AGENT_KEYS if key in given]
    return {key: value for key, value in config.items() if key not in stale} | given
