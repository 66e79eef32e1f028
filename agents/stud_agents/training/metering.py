"""Charging a run for all that was played for it, wherever and whenever that was."""

import gc
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from stud_agents.algorithms.finding import ALGORITHMS, find_algorithm, work_of_importing
from stud_agents.algorithms.user_code import user_files
from stud_agents.training.recipes import Recipe
from stud_env.meter import METER, Work

# The most that making a learner has taken in this process, for each experiment. A plug-in may keep
# the results of that work, so that every later seed would get them for nothing.
_MAKING: dict[tuple[object, str], Work] = {}


class Metered:
    """A learner, watched as it is made and as it iterates."""

    def __init__(self, recipe: Recipe) -> None:
        self.charges, algorithm = recipe.settings.metered, find_algorithm(recipe.algorithm)
        if self.charges and recipe.algorithm not in ALGORITHMS:
            _clear_caches(recipe.algorithm.partition(":")[0])
        before = METER.reading()
        self.learner = recipe.learner()
        any_seed = replace(recipe, settings=replace(recipe.settings, seed=0, device="auto"))
        experiment, making = (algorithm, any_seed.toml()), METER.since(before)
        making = _MAKING[experiment] = Work(*map(max, making, _MAKING.get(experiment, making)))
        importing = work_of_importing(algorithm)
        self.uses_model: bool = self.learner.uses_model or making.trees + importing.trees > 0
        self._before_the_run = making.decisions + importing.decisions

    def iterate(self, rng: np.random.Generator, progress: float) -> Any:
        before = METER.reading()
        outcome = self.learner.iterate(rng, progress)
        work = METER.since(before)
        self.uses_model |= work.trees > 0
        if not (self.charges and isinstance(outcome, tuple) and len(outcome) == 2):
            return outcome
        # Only its own count has what other processes played for it, or its work on a tree.
        played = max(work.decisions, outcome[0])
        first = progress == 0 and not self.uses_model
        return played + self._before_the_run * first, outcome[1]


def _clear_caches(module: str) -> None:
    """Empty a plug-in's `functools` caches, so that each run does its own work."""
    modules, cached = {module, *user_files([module])}, type(cache(len))
    for function in gc.get_objects():
        if type(function) is cached and getattr(function, "__module__", None) in modules:
            function.cache_clear()
