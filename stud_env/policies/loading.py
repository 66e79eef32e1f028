"""Finds a policy by name."""

import inspect
import os
import pkgutil
import re
from importlib.metadata import entry_points
from pathlib import PurePath

from stud_env.policies.protocol import Policy
from stud_env.policies.scripted import SCRIPTED
from stud_env.policies.traits import CompactPolicy, adapted, fitted, name_of_policy, rules_of_policy
from stud_env.rules import Rules

Agent = str | os.PathLike[str] | Policy
"""Whatever `load_policy` takes: a name, a run's folder or a Policy."""

# Each entry point is `load(name, rules) -> Policy | None`, and answers None for others' names.
ENTRY_POINTS = "stud_env.policies"


def name_of(agent: Agent) -> str:
    """An agent in words. A path is never spelled as a bare name, which could mean another agent.

    >>> name_of("ppo"), name_of(PurePath("ppo")), name_of(PurePath("runs/ppo"))
    ('ppo', './ppo', 'runs/ppo')
    """
    if isinstance(agent, str):
        return agent
    if isinstance(agent, os.PathLike):
        path = PurePath(agent)
        return f"./{path}" if len(path.parts) == 1 and not path.anchor else str(path)
    if not callable(agent):
        raise TypeError(f"an agent is a name, a folder or a Policy, not {agent!r}")
    return name_of_policy(agent)


def load_policy(agent: Agent, rules: Rules | None = None) -> Policy:
    """Find an agent, and fit it to a game.

    Args:
        agent: A scripted or shipped agent's name, a run's folder, a Policy, or `module:attribute`.
            The attribute is a Policy, or a class or function that takes the rules and makes one.
        rules: The game. By default it is the policy's own, or else `Rules()`.

    Raises:
        ValueError: There is no such agent, or it was made for another game.
    """
    if callable(agent):
        return fitted(agent, Rules.of(rules or rules_of_policy(agent)))
    name, rules = name_of(agent), Rules.of(rules)
    if name in SCRIPTED:
        return SCRIPTED[name](rules)
    if is_attribute(name):
        return fitted(_from_module(name, rules), rules)
    for entry in entry_points(group=ENTRY_POINTS):
        policy: Policy | None = entry.load()(name, rules)
        if policy is not None:
            return fitted(policy, rules)
    raise ValueError(
        f"unknown agent {name!r}: give {', '.join(SCRIPTED)}, a shipped agent such as ppo, "
        f"a run's folder, or module:attribute"
    )


def compact_policy(agent: Agent, rules: Rules) -> CompactPolicy:
    """As `load_policy`, but the result takes any form of observation, and has typed traits."""
    return adapted(load_policy(agent, rules), rules)


def is_attribute(name: str) -> bool:
    return bool(re.fullmatch(r"[\w.]+:[\w.]+", name)) and not os.path.exists(name)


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
