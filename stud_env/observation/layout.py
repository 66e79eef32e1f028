"""Observations, for Python: by field, or as the history that one stands for."""

from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from stud_env.native.records import Array
from stud_env.observation.fields import fields_of, offsets_of, scale_of
from stud_env.observation.sight import sights_of
from stud_env.observation.view import SeatView, view_of
from stud_env.rules import Rules


class Layout:
    """The fields of a game's observations.

    >>> layout = Layout.of(Rules())
    >>> layout.size, layout.split(np.zeros((10, layout.size)))["cards"].shape
    (624, (10, 2, 7, 19))
    """

    def __init__(self, rules: Rules) -> None:
        self.rules, self.fields, self.scale = rules, fields_of(rules), scale_of(rules)
        self.offsets = offsets_of(rules)
        self.size: int = self.offsets["length"].item()
        starts = {field: self.offsets[field.name].item() for field in self.fields}
        self.slices = {f.name: slice(start, start + prod(f.shape)) for f, start in starts.items()}

    @staticmethod
    @lru_cache(maxsize=256)
    def of(rules: Rules) -> "Layout":
        return Layout(rules)

    def __reduce__(self) -> tuple[Any, ...]:
        return Layout.of, (self.rules,)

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
