"""Agents that learn stud, the parts that they are made of, and the tools that measure them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stud_agents.advice.advising import advise
    from stud_agents.advice.reviewing import review
    from stud_agents.algorithms import Algorithm
    from stud_agents.experiments.exploitation import exploit
    from stud_agents.experiments.plots import plot
    from stud_agents.experiments.sweeping import sweep
    from stud_agents.experiments.training import resume, train
    from stud_agents.measure.evaluation import evaluate, round_robin
    from stud_agents.measure.tournaments import evaluate_tournaments
    from stud_agents.neural.features import Features
    from stud_agents.neural.networks import Network, NetworkPolicy, NetworkSettings, Trainer
    from stud_agents.neural.reservoir import Reservoir
    from stud_agents.neural.rollouts import Rollout, Turn, roll_out
    from stud_agents.neural.wrappers import with_features
    from stud_agents.settings import Between, Settings
    from stud_agents.solver.agent import Solver
    from stud_agents.solver.solution import solve
    from stud_agents.tabular.game_tree import GameTree

__all__ = [
    "Algorithm",
    "Between",
    "Features",
    "GameTree",
    "Network",
    "NetworkPolicy",
    "NetworkSettings",
    "Reservoir",
    "Rollout",
    "Settings",
    "Solver",
    "Trainer",
    "Turn",
    "advise",
    "evaluate",
    "evaluate_tournaments",
    "exploit",
    "plot",
    "resume",
    "review",
    "roll_out",
    "round_robin",
    "solve",
    "sweep",
    "train",
    "with_features",
]

_HOMES = {
    "advice.advising": ["advise"],
    "advice.reviewing": ["review"],
    "algorithms": ["Algorithm"],
    "experiments.exploitation": ["exploit"],
    "experiments.plots": ["plot"],
    "experiments.sweeping": ["sweep"],
    "experiments.training": ["resume", "train"],
    "measure.evaluation": ["evaluate", "round_robin"],
    "measure.tournaments": ["evaluate_tournaments"],
    "neural.features": ["Features"],
    "neural.networks": ["Network", "NetworkPolicy", "NetworkSettings", "Trainer"],
    "neural.reservoir": ["Reservoir"],
    "neural.rollouts": ["Rollout", "Turn", "roll_out"],
    "neural.wrappers": ["with_features"],
    "settings": ["Between", "Settings"],
    "solver.agent": ["Solver"],
    "solver.solution": ["solve"],
    "tabular.game_tree": ["GameTree"],
}


def __getattr__(name: str) -> Any:
    """Imports on demand, so that `stud --help` does not wait for torch."""
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"stud_agents.{home}"), name)
    raise AttributeError(f"module 'stud_agents' has no attribute {name!r}")
