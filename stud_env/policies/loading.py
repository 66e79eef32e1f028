"""The ways to name an agent, and how each becomes a policy."""

import inspect
import os
import pkgutil
import re
from collections.abc import Iterable, Sequence
from importlib.metadata import entry_points
from pathlib import PurePath

import numpy as np

from stud_env.policies.mixture import Mixture
from stud_env.policies.protocol import Policy
from stud_env.policies.scripted import SCRIPTED
from stud_env.policies.traits import CompactPolicy, adapted, fitted, name_of_policy, rules_of_policy
from stud_env.rules import Rules


class Pool:
    """Agents to draw from, afresh for each seat in each hand, or in each episode of a match.

    It is an agent itself. As a name it is written `call,raise`, or with weights `call=3,raise=1`.

    Args:
        agents: Names, runs' folders or policies.
        weights: How likely each is, in proportion. By default all are as likely.

    >>> print(Pool(["call", "raise"], [3, 1]))
    call=0.75,raise=0.25
    """

    def __init__(self, agents: Iterable["Agent"], weights: Sequence[float] | None = None) -> None:
        self.agents: list[Agent] = [agents] if isinstance(agents, str) else list(agents)
        shares = np.ones(len(self.agents)) if weights is None else np.asarray(weights, float)
        if (
            shares.shape != (len(self.agents),)
            or (shares < 0).any()
            or not 0 < shares.sum() < np.inf
        ):
            raise ValueError("a Pool needs agents, and for each a weight that is not negative")
        self.weights = shares / shares.sum()

    def __str__(self) -> str:
        even, members = not np.ptp(self.weights), zip(self.agents, self.weights, strict=True)
        return ",".join(name_of(agent) + f"={weight:.3g}" * (not even) for agent, weight in members)


Agent = str | os.PathLike[str] | Policy | Pool
"""Whatever `load_policy` takes: a name, a run's folder, a Policy or a Pool."""

# Each entry point is `load(name, rules) -> Policy | None`, and answers None for others' names.
ENTRY_POINTS = "stud_env.policies"


def name_of(agent: Agent) -> str:
    """An agent in words. A path is never spelled as a bare name, which could mean another agent.

    >>> name_of("ppo"), name_of(PurePath("ppo")), name_of(PurePath("runs/ppo"))
    ('ppo', './ppo', 'runs/ppo')
    """
    if isinstance(agent, str | Pool):
        return str(agent)
    if isinstance(agent, os.PathLike):
        path = PurePath(agent)
        return f"./{path}" if len(path.parts) == 1 and not path.anchor else str(path)
    if not callable(agent):
        raise TypeError(f"an agent is a name, a folder, a Policy or a Pool, not {agent!r}")
    return name_of_policy(agent)


def load_policy(agent: Agent, rules: Rules | None = None) -> Policy:
    """Find an agent, and fit it to a game.

    Args:
        agent: A scripted or shipped agent's name, a run's folder, a Policy, a Pool, or
            `module:attribute`, which is a Policy, or a class or function that makes one from rules.
        rules: The game. By default it is the policy's own, or else `Rules()`.

    Raises:
        ValueError: There is no such agent, or it was made for another game.
    """
    if callable(agent):
        return fitted(agent, Rules.of(rules or rules_of_policy(agent)))
    if pool := pool_in(agent):
        return _mixture(pool, rules, name_of(agent))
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


def pool_in(agent: Agent) -> Pool | None:
    """The Pool that an agent is, or that its name lists. A path that exists lists none."""
    if not isinstance(agent, str):
        return agent if isinstance(agent, Pool) else None
    if "," not in agent or any(map(os.path.exists, (agent, agent.partition("+")[2]))):  # solver+
        return None
    names, weights = [], []
    for member in map(str.strip, agent.split(",")):
        weighted = re.fullmatch(r"(.+?) *= *(-?\d*\.?\d+(?:e-?\d+)?)", member)
        name, weight = weighted.groups() if weighted and not os.path.exists(member) else (member, 1)
        names.append(name)
        weights.append(float(weight))
    if not all(names):
        raise ValueError(f"{agent!r} lacks a name: write a pool as call,raise or call=3,raise=1")
    return Pool(names, weights)


def _mixture(pool: Pool, rules: Rules | None, name: str) -> Policy:
    brought = (rules_of_policy(agent) for agent in pool.agents if callable(agent))
    rules = Rules.of(rules or next(filter(None, brought), None))
    members, (drawn,) = [load_policy(agent, rules) for agent in pool.agents], pool.weights.nonzero()
    if len(drawn) == 1:
        return members[int(drawn[0])]
    return Mixture([members[n] for n in drawn], pool.weights[drawn], rules, name)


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
