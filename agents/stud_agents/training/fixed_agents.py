"""The agents that a recipe names, as its opponents or its start, and how a change is noticed."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from stud_agents.algorithms.rebuilding import sample_of_play
from stud_agents.algorithms.user_code import digest, user_files
from stud_agents.catalog import name_from_anywhere
from stud_env import Agent, CompactPolicy, Pool, Rules, compact_policy, sample
from stud_env.policies import is_attribute, name_of, pool_in

DIGEST_HANDS = 2000
GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly, and are the same on every machine


def digest_of_play(agent: CompactPolicy, rules: Rules, hands: int = DIGEST_HANDS) -> str:
    """Of the actions that the agent draws in the same few hands. Rounding does not change those."""
    answers = sample_of_play(agent.blueprint, rules.without_irregularities(), hands)
    actions = sample(answers.astype(np.float64), np.arange(1, len(answers) + 1) * GOLDEN % 1)
    return hashlib.sha256(actions.tobytes()).hexdigest()[:12]


@dataclass(frozen=True)
class FixedAgents:
    """They are equal if they play alike, so a config may follow a folder that has moved."""

    agents: tuple[Agent, ...] = field(compare=False)
    weights: tuple[float, ...]
    digest: str = ""

    @classmethod
    def of(cls, given: Agent | Sequence[Agent], weights: Sequence[float] | None = None) -> Self:
        """From one agent, a Pool, or a list. They are not loaded yet."""
        listed: Any = given if isinstance(given, list | tuple) else [given]
        members = list(_members(Pool(listed, weights), 1.0))
        # Rounded, so that they add up in the same way again when they are read back.
        return cls(tuple(m[0] for m in members), tuple(float(f"{m[1]:.9g}") for m in members))

    @property
    def names(self) -> list[str]:
        """A Policy that was given as an object has no name that could load it."""
        return [f"<{name_of(agent)}>" if callable(agent) else str(agent) for agent in self.agents]

    @property
    def can_be_loaded(self) -> bool:
        """By name, as another process would."""
        return not any(name.startswith(("<", "__main__:")) for name in self.names)

    @property
    def pool(self) -> Pool:
        for agent in self.agents:
            if isinstance(agent, str) and agent.startswith("<"):
                raise ValueError(
                    f"this run was given {agent} as an object, and cannot load it: "
                    f"pass its opponent again, as in resume(folder, opponent=...)"
                )
        return Pool(self.agents, self.weights)

    def digest_now(self, rules: Rules) -> str:
        """Of how each plays, and of the code of any that is the user's."""
        marks: list[Any] = []
        for agent in self.pool.agents:
            policy = compact_policy(agent, rules)
            plays = set() if policy.replies else {digest_of_play(policy, rules) for _ in range(2)}
            name = name_of(agent).rpartition("+")[2]
            code = digest(user_files([name.partition(":")[0]])) if is_attribute(name) else ""
            steady = plays if len(plays) == 1 else ()  # or else it has its own random numbers
            marks.append([*steady, code, policy.blueprint is policy])
        return hashlib.sha256(repr(marks).encode()).hexdigest()[:12]

    def values(self, key: str) -> dict[str, Any]:
        """As a config holds them."""
        several = {key: self.names, f"{key}_weights": list(self.weights)}
        named = several if self.agents[1:] else {key: self.names[0]}
        return named | {f"{key}_digest": self.digest or None}


def _members(agent: Agent, weight: float) -> Iterator[tuple[Agent, float]]:
    if pool := pool_in(agent):
        for member, share in zip(pool.agents, pool.weights.tolist(), strict=True):
            yield from _members(member, weight * share) if share else ()
    else:
        yield agent if callable(agent) else name_from_anywhere(name_of(agent)), weight
