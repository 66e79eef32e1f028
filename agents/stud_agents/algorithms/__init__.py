"""One file for each algorithm, behind `Algorithm`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

import numpy as np

from stud_agents import settings as base
from stud_env import CompactPolicy, Policy, Rules

Track = Literal["plain", "open"]


class Algorithm(ABC):
    """A way to learn. The fields of its `Settings` become flags, config keys and sweep axes."""

    Settings: ClassVar[type[base.Settings]] = base.Settings
    """A frozen dataclass that extends `stud_agents.Settings`."""
    track: ClassVar[Track] = "open"
    """In the benchmark: "plain" if it uses only a seat's own observation, mask and reward."""
    uses_model: ClassVar[bool] = False
    """Whether it reads the game's tree. Using `GameTree` or the solver is noticed without this."""
    against_an_opponent: ClassVar[Mapping[str, Any] | None] = None
    """If it can train against a fixed `opponent`: the settings whose defaults then differ."""
    fine_tuning: ClassVar[Mapping[str, Any] | None] = None
    """Likewise, if it can `start_from` a stored network."""
    opponent: CompactPolicy | None = None
    """Who is to sit in every seat but one, if the run names anyone. It is set after `__init__`."""

    def __init__(self, settings: Any, rules: Rules) -> None:
        self.settings, self.rules = settings, rules

    @abstractmethod
    def iterate(self, rng: np.random.Generator, progress: float) -> tuple[int, dict[str, float]]:
        """Learn a little, `progress` of the way through. Returns the decisions used, and metrics.

        All of its randomness comes from `rng`, which is what makes a resumed run exact.
        """

    @abstractmethod
    def policy(self) -> Policy:
        """The agent so far. Asking for it does not change what is learned."""

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """All that has been learned, as arrays, tensors and plain values."""

    @abstractmethod
    def restore(self, state: dict[str, Any]) -> None:
        """Take up what `state` gave, in a learner that has just been made."""

    @classmethod
    def shape_of(cls, agent: Policy) -> dict[str, Any]:
        """The settings that `start_from` needs for this agent, or a ValueError if none will do."""
        return {}

    def start_from(self, agent: Policy) -> None:
        """With `fine_tuning`: take up the agent's weights, before the first iteration."""
        raise NotImplementedError

    def shared_networks(self) -> Sequence[Any]:
        """With `WorkerSettings`: the torch modules that workers average after each iteration."""
        return []
