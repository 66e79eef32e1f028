"""Agents that learn stud, and the tools that measure them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stud_agents.experiments.exploitation import exploit
    from stud_agents.experiments.sweeping import sweep
    from stud_agents.experiments.training import resume, train
    from stud_agents.measure.evaluation import evaluate, round_robin

__all__ = ["evaluate", "exploit", "resume", "round_robin", "sweep", "train"]

_HOMES = {
    "evaluate": "measure.evaluation",
    "exploit": "experiments.exploitation",
    "resume": "experiments.training",
    "round_robin": "measure.evaluation",
    "sweep": "experiments.sweeping",
    "train": "experiments.training",
}


def __getattr__(name: str) -> Any:
    """Imports on demand, so that `stud --help` does not wait for torch."""
    if name not in _HOMES:
        raise AttributeError(f"module 'stud_agents' has no attribute {name!r}")
    return getattr(import_module(f"stud_agents.{_HOMES[name]}"), name)
