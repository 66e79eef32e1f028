"""What every run is told, and what every algorithm offers in return."""

import math
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any, ClassVar, Protocol

import numpy as np

from stud_agents.loading import LearnedPolicy


@dataclass(frozen=True)
class Settings:
    MAY_BE_ZERO: ClassVar[tuple[str, ...]] = ("seed", "threads", "reports")

    decisions: int = 4_000_000
    """How long to train, in the learner's decisions."""
    seed: int = 0
    device: str = "auto"
    """Where the networks run: auto (a GPU if there is one), cpu, cuda, cuda:1 and so on."""
    threads: int = 0
    """Processor threads; 0 is one for each core."""
    checkpoint_seconds: float = 60.0
    reports: int = 10
    """How often in the run to measure the agent, for its learning curve."""
    report_hands: int = 20_000
    """Hands for each measurement against an opponent."""

    def __post_init__(self) -> None:
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            number = (
                isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
            )
            if field.type is int:
                low = 0 if name in self.MAY_BE_ZERO else 1
                if not (
                    number and (isinstance(value, Integral) or value % 1 == 0) and value >= low
                ):
                    raise ValueError(f"{name} must be a whole number from {low}, not {value!r}")
                object.__setattr__(self, name, int(value))
            elif field.type is float:
                high = 1 if name.endswith("_share") else math.inf
                if not (number and 0 <= value <= high):
                    raise ValueError(f"{name} must be a number from 0 to {high}, not {value!r}")
            elif isinstance(field.type, type) and not isinstance(value, field.type):
                raise ValueError(f"{name} must be a {field.type.__name__}, not {value!r}")


class Learner(Protocol):
    """An algorithm. Its module also has a `Settings`, and it is made from `(settings, rules)`."""

    def iterate(self, rng: np.random.Generator, progress: float) -> tuple[int, dict[str, float]]:
        """Learn a little, `progress` of the way through. Returns the decisions used, and metrics.

        All of its randomness comes from `rng`, which is what makes a resumed run exact.
        """

    def policy(self) -> LearnedPolicy:
        """The agent so far. Asking for it does not change what is learned."""

    def state(self) -> dict[str, Any]: ...

    def restore(self, state: dict[str, Any]) -> None: ...


def iteration_rng(seed: int, iteration: int) -> np.random.Generator:
    return np.random.default_rng([seed, iteration])


def fresh_seeds(rng: np.random.Generator, hands: int) -> "np.ndarray[Any, Any]":
    return rng.integers(2**64, size=hands, dtype=np.uint64)
