"""The one place where a name becomes an agent and a game.

A scripted or shipped agent's name always means that agent: a folder of that name is `./ppo`.
`solver+AGENT` searches on top of any other.
"""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, cast

from stud_agents import storage
from stud_agents.algorithms import Algorithm
from stud_agents.algorithms.finding import ALGORITHMS
from stud_agents.algorithms.rebuilding import Rebuilt, content_of, rebuild
from stud_agents.search.agent import Solver
from stud_agents.settings import Settings
from stud_agents.table_mix import Coverage, misfits
from stud_env import Agent, Policy, Rules
from stud_env.policies import SCRIPTED, check_game, name_of, pool_in, rules_of_policy
from stud_env.rules import MAX_SEATS

SOLVER, BLUEPRINT = "solver", "blueprint"
YARDSTICK = "yardstick"  # the opponent that scores are given against: it never changes
AGENT_FILE = "agent.safetensors"
WEIGHTS = Path(__file__).parent / "weights"

# Each shipped name, and its files. `blueprint` is the first that plays the game.
SHIPPED = {
    "deep-dcfr": (
        *("deep-dcfr", "deep-dcfr-razz", "deep-dcfr-hilo"),
        *("deep-dcfr-full", "deep-dcfr-full-razz", "deep-dcfr-full-hilo"),
    ),
    "ppo": ("ppo", "ppo-razz", "ppo-hilo"),
    YARDSTICK: ("yardstick", "yardstick-razz", "yardstick-hilo"),
    "mccfr": ("mccfr", "mccfr-short"),
    "deep-cfr": ("deep-cfr",),
    "nfsp": ("nfsp",),
}
# What joins an agent's two files for a variant, which it is given in the order above.
# Classes go by name, so that only the one that is needed is imported.
JOINED_BY = {
    "deep-dcfr": "stud_agents.neural.by_table_size:ByTableSize",
    "mccfr": "stud_agents.tabular.by_depth:ByDepth",
}
KINDS = {
    "network": "stud_agents.neural.network_policy:NetworkPolicy",
    "seats": "stud_agents.neural.by_seat:BySeat",
    "table": "stud_agents.tabular.table_policy:TablePolicy",
}


def save_agent(
    path: Path, name: str, settings: Settings, rules: Rules, learner: Algorithm, state: Any
) -> None:
    """Our own agents keep only what they need to play: one of KINDS makes it again."""
    if name in ALGORITHMS:
        policy: Any = learner.policy()
        content = {"kind": policy.kind, **policy.content()}
    else:
        content = {"kind": Rebuilt.kind, **content_of(name, settings, rules, learner, state)}
    storage.save(path, storage.AGENT, content | {"rules": asdict(rules)})


def load_agent(name: str, rules: Rules) -> Policy | None:
    """The entry point behind `stud_env.load_policy`."""
    if name == SOLVER or _blueprint_in(name):
        solver = Solver(_blueprint_in(name) or _shipped_blueprint(name, rules), rules)
        solver.__name__ = name
        return solver
    if name == BLUEPRINT:
        blueprint: Any = load_agent(_shipped_blueprint(name, rules), rules)
        blueprint.__name__ = name
        return cast(Policy, blueprint)
    files = _shipped_files(name) or _stored_files(name)
    if not files:
        return None
    differences, path = _nearest(files, rules)
    check_game(name, differences)
    if name in JOINED_BY:
        pair = [file for file in files if _trained_on(file).variant == rules.variant]
        policy = resolve_name(JOINED_BY[name])(*(_read(file, rules) for file in pair))
    else:
        policy = _read(path, rules)
    policy.__name__ = name
    return cast(Policy, policy)


def _read(path: Path, rules: Rules) -> Any:
    content = storage.load(path, storage.AGENT)
    if content["kind"] == Rebuilt.kind:
        return rebuild(content, path.parent if path.name == AGENT_FILE else path)
    return resolve_name(KINDS[content["kind"]]).from_content(rules, content)


def strongest_agent(rules: Rules) -> str:
    """The name of the agent, of those that come with the package, that is hardest to exploit."""
    return SOLVER if _best_trained(rules) else f"{SOLVER}+heuristic"


def plays(shipped: str, rules: Rules) -> bool:
    """Whether the shipped agent of that name was trained for this game."""
    return not _nearest(_shipped_files(shipped), rules)[0]


def _best_trained(rules: Rules) -> str | None:
    return next((name for name in SHIPPED if plays(name, rules)), None)


def _shipped_blueprint(name: str, rules: Rules) -> str:
    """What `blueprint` plays as, and so what `solver` does before it searches."""
    if trained := _best_trained(rules):
        return trained
    reasons, _ = _nearest(_shipped_files(next(iter(SHIPPED))), rules)
    advice = f": name one, as in {SOLVER}+heuristic" * (name == SOLVER)
    raise ValueError(f"{name} has no trained agent for this game ({'; '.join(reasons)}){advice}")


def rules_for(agents: Sequence[Agent], seats: int = 2, **given: Any) -> Rules:
    """The game to play: the fields given, over the game of the first agent that brings one.

    A run or a loaded policy brings all its rules, and their amounts follow a new small bet. If no
    agent brings any, the game is the default one, with as near to `seats` seats as can be.
    """
    for agent in agents:
        if own := _own_rules(agent):
            size = Rules(small_bet=given.get("small_bet", own.small_bet)).small_bet
            return replace(own, **_in_proportion(own, size) | Rules.checked_fields(given))
    return Rules.named(**{"num_players": min(max(seats, 2), MAX_SEATS)} | given)


def name_from_anywhere(name: str) -> str:
    """The same agent's name, with any folder's path made absolute."""
    if blueprint := _blueprint_in(name):
        return f"{SOLVER}+{name_from_anywhere(blueprint)}"
    return name if _is_built_in(name) or not Path(name).exists() else str(Path(name).absolute())


def _is_built_in(name: str) -> bool:
    return name in (SOLVER, BLUEPRINT, *SCRIPTED, *SHIPPED)


def _blueprint_in(agent: Agent) -> str:
    searches = isinstance(agent, str) and agent.startswith(f"{SOLVER}+")
    return str(agent).partition("+")[2] if searches else ""


def _own_rules(agent: Agent) -> Rules | None:
    if pool := pool_in(agent):
        return next(filter(None, map(_own_rules, pool.agents)), None)
    if blueprint := _blueprint_in(agent):
        return _own_rules(blueprint)
    if callable(agent):
        return rules_of_policy(agent)
    files = _stored_files(name_of(agent))
    return _trained_on(files[0]) if files else None


def _in_proportion(rules: Rules, small_bet: int) -> dict[str, Any]:
    def scaled(chips: Any) -> int:
        return max(int(chips) * small_bet // rules.small_bet, min(int(chips), 1))

    stacks = rules.stacks
    amounts = {name: scaled(chips) for name, chips in rules.stakes._asdict().items()}
    return amounts | {
        "stacks": scaled(stacks) if isinstance(stacks, int) else [*map(scaled, stacks)]
    }


def _nearest(files: list[Path], rules: Rules) -> tuple[list[str], Path]:
    """The file that comes nearest to playing this game, after the reasons that it cannot."""
    choices = []
    for path in files:
        trained, covered = _trained_on(path), storage.peek(path, "coverage", storage.AGENT)
        choices.append((misfits(trained, rules, covered and Coverage(*covered)), path))
    return min(choices, key=lambda c: (any(why.startswith("variant") for why in c[0]), len(c[0])))


def _shipped_files(name: str) -> list[Path]:
    return [WEIGHTS / f"{file}.safetensors" for file in SHIPPED.get(name, ())]


def _stored_files(name: str) -> list[Path]:
    path = Path(name)
    if _is_built_in(name) or not path.exists():
        return []
    if path.is_dir() and not (path / AGENT_FILE).exists():
        raise ValueError(f"{name} is not a run's folder: it has no {AGENT_FILE}")
    return [path / AGENT_FILE if path.is_dir() else path]


def _trained_on(path: Path) -> Rules:
    if storage.peek(path, "kind") not in (*KINDS, Rebuilt.kind):
        raise ValueError(f"{path} does not hold an agent")
    return Rules.of(**storage.peek(path, "rules"))
