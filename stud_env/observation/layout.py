"""Observations, for Python: by field, or as the history that one stands for."""

from functools import lru_cache
from itertools import accumulate, pairwise
from math import prod
from typing import Any

import numpy as np

from stud_env.native.records import Array
from stud_env.observation.fields import Field, fields_of, offsets_of, scale_of
from stud_env.observation.sight import sights_of
from stud_env.observation.view import SeatView, view_of
from stud_env.rules import Rules


class Fields:
    """Fields that lie end to end in a vector."""

    def __init__(self, fields: tuple[Field, ...]) -> None:
        ends = list(accumulate(prod(field.shape) for field in fields))
        self.fields, self.size = fields, ends[-1]
        spans = zip(fields, pairwise([0, *ends]), strict=True)
        self.slices = {field.name: slice(*span) for field, span in spans}

    @property
    def high(self) -> Array:
        """Each value's upper bound. The lower bound is 0."""
        return np.concatenate([np.full(prod(f.shape), f.high, np.float32) for f in self.fields])

    def split(self, observations: Array) -> dict[str, Array]:
        """Views of one observation, or of a batch, by field."""
        if observations.shape[-1:] != (self.size,):
            raise ValueError(
                f"an observation of this game has {self.size} values, not {observations.shape}"
            )
        batch = observations.shape[:-1]
        return {
            field.name: observations[..., self.slices[field.name]].reshape(batch + field.shape)
            for field in self.fields
        }


class Layout(Fields):
    """The fields of a game's observations.

    >>> layout = Layout.of(Rules())
    >>> layout.size, layout.split(np.zeros((10, layout.size)))["cards"].shape
    (624, (10, 2, 7, 19))
    """

    def __init__(self, rules: Rules) -> None:
        super().__init__(fields_of(rules))
        self.rules, self.scale, self.offsets = rules, scale_of(rules), offsets_of(rules)

    @staticmethod
    @lru_cache(maxsize=256)
    def of(rules: Rules) -> "Layout":
        return Layout(rules)

    def __reduce__(self) -> tuple[Any, ...]:
        return Layout.of, (self.rules,)

    def pots(self, observations: Array) -> Array:
        """In small bets."""
        unit = np.float32(self.rules.num_players * self.scale / self.rules.small_bet)
        return np.asarray(observations[..., self.slices["pot"].start] * unit)

    def decode(self, observation: Array) -> SeatView:
        observation = np.asarray(observation)
        field = self.split(observation)
        return view_of(sights_of(observation[None], self.rules)[0], field, self.scale)


def decode(observation: Array, rules: Rules) -> SeatView:
    """What the observer knows, as cards, actions and chips."""
    return Layout.of(rules).decode(observation)
