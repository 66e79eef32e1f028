"""Finds, saves and loads learned agents."""

from dataclasses import asdict
from fractions import Fraction
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Protocol

from stud_agents import storage
from stud_env import Policy, Rules
from stud_env.policies.scripted import SCRIPTED

AGENT_FILE = "agent.safetensors"
WEIGHTS = Path(__file__).parent / "weights"

# Each shipped name, and its files: one for each game that it plays, the default game first.
# The hardest to exploit comes first, as docs/benchmarks.md measures it.
SHIPPED = {
    "mccfr": ("mccfr",),
    "ppo": ("ppo", "ppo-6", "ppo-razz", "ppo-hilo"),
    "deep-cfr": ("deep-cfr",),
    "nfsp": ("nfsp",),
}
KINDS = {
    "network": "stud_agents.networks:NetworkPolicy",
    "table": "stud_agents.buckets:TablePolicy",
}


class LearnedPolicy(Policy, Protocol):
    """Its class makes it again from `(rules, content)`."""

    kind: str
    rules: Rules

    def content(self) -> dict[str, Any]: ...


def game(rules: Rules) -> dict[str, Any]:
    """What an agent's play is tied to. Stacks, the size of a chip and irregularities may change."""
    names = ("num_players", "variant", "mini_game", "max_raises", "open_pair_big_bet")
    stakes = ("ante", "bring_in", "big_bet")
    return {name: getattr(rules, name) for name in names} | {
        f"{name} / small_bet": Fraction(getattr(rules, name), rules.small_bet) for name in stakes
    }


def save_agent(path: Path, policy: LearnedPolicy) -> None:
    storage.save(path, {"kind": policy.kind, "rules": asdict(policy.rules), **policy.content()})


def _files(name: str) -> list[Path]:
    if name in SCRIPTED:
        return []
    if name in SHIPPED:
        return [WEIGHTS / f"{file}.safetensors" for file in SHIPPED[name]]
    path = Path(name)
    if path.is_dir() and not (path / AGENT_FILE).exists():
        raise ValueError(f"{name} is not a run's folder: it has no {AGENT_FILE}")
    return [path / AGENT_FILE] if path.is_dir() else [path] if path.is_file() else []


def _read(path: Path) -> tuple[Rules, dict[str, Any]]:
    content = storage.load(path)
    if content.get("kind") not in KINDS:
        raise ValueError(f"{path} does not hold an agent")
    return Rules(**content["rules"]), content


def load_agent(name: str, rules: Rules) -> Policy | None:
    """The entry point behind `stud_env.load_policy`."""
    wanted, mismatches = game(rules), list[list[str]]()
    for path in _files(name):
        trained_on, content = _read(path)
        if game(trained_on) == wanted:
            policy: Policy = resolve_name(KINDS[content["kind"]]).from_content(rules, content)
            return policy
        differences = [(k, v) for k, v in game(trained_on).items() if v != wanted[k]]
        mismatches.append([f"{k} = {v}, not {wanted[k]}" for k, v in differences])
    if mismatches:
        nearest = min(mismatches, key=len)
        raise ValueError(f"the agent {name} was trained for other rules: {'; '.join(nearest)}")
    return None


def rules_of(name: str) -> Rules | None:
    """The rules that a learned agent was trained on; None for any other agent."""
    files = _files(name)
    return _read(files[0])[0] if files else None


def strongest_agent(rules: Rules) -> str:
    """The shipped agent that is hardest to exploit at this table."""
    for name in SHIPPED:
        if any(game(_read(path)[0]) == game(rules) for path in _files(name)):
            return name
    return "heuristic"
