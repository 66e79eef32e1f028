"""Charging a run for what the engine really played, whatever its algorithm reports."""

from typing import Any

import numpy as np

from stud_agents.training.recipes import Recipe
from stud_env.meter import METER


class Metered:
    """A learner, watched as it is made and as it iterates."""

    def __init__(self, recipe: Recipe) -> None:
        self.charges = recipe.settings.metered
        decisions, trees = METER.decisions, METER.trees
        self.learner = recipe.learner()
        self.uses_model: bool = self.learner.uses_model or METER.trees > trees
        self._before_the_run = METER.decisions - decisions

    def iterate(self, rng: np.random.Generator, progress: float) -> Any:
        decisions, trees = METER.decisions, METER.trees
        outcome = self.learner.iterate(rng, progress)
        played = METER.decisions - decisions
        self.uses_model |= METER.trees > trees
        if not (self.charges and isinstance(outcome, tuple) and len(outcome) == 2):
            return outcome
        if self.uses_model:  # its work is not in hands, so its own count sets its pace
            return max(played, outcome[0]), outcome[1]
        if not played:
            raise ValueError(
                "the engine played nothing in a whole iteration: play hands in this process, "
                "or set uses_model = True on the algorithm"
            )
        return played + self._before_the_run * (progress == 0), outcome[1]
