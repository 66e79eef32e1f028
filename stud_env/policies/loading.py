"""Finds a policy by name."""

import inspect
import os
import pkgutil
import re
from importlib.metadata import entry_points

from stud_env.policies.protocol import Policy
from stud_env.policies.scripted import SCRIPTED
from stud_env.rules import Rules

Agent = str | os.PathLike[str] | Policy

# Each entry point is `load(name, rules) -> Policy | None`, and answers None for others' names.
ENTRY_POINTS = "stud_env.policies"


def load_policy(agent: Agent, rules: Rules | None = None) -> Policy:
    """A scripted or shipped agent, a run's folder, or `module:attribute`; a Policy passes through.

    The attribute is a Policy, or a class or function that takes the rules and makes one.
    """
    rules = Rules.of(rules)
    if callable(agent):
        return agent
    if not isinstance(agent, str | os.PathLike):
        raise TypeError(f"an agent is a name, a folder or a Policy, not {agent!r}")
    name = os.fspath(agent)
    if name in SCRIPTED:
        return SCRIPTED[name](rules)
    if re.fullmatch(r"[\w.]+:[\w.]+", name) and not os.path.exists(name):
        return _from_module(name, rules)
    for entry in entry_points(group=ENTRY_POINTS):
        policy: Policy | None = entry.load()(name, rules)
        if policy is not None:
            return policy
    raise ValueError(
        f"unknown agent {name!r}: give {', '.join(SCRIPTED)}, a shipped agent such as ppo, "
        f"a run's folder, or module:attribute"
    )


def _from_module(name: str, rules: Rules) -> Policy:
    try:
        found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError) as error:
        raise ValueError(f"cannot load the agent {name!r}: {error}") from error
    if inspect.isclass(found) or (callable(found) and not _takes_two(found)):
        found = found(rules)
    if not callable(found):
        raise ValueError(f"{name!r} is neither a policy nor a function of the rules that makes one")
    policy: Policy = found
    return policy


def _takes_two(function: Policy) -> bool:
    try:
        inspect.signature(function).bind("observations", "masks")
    except TypeError:
        return False
    return True
