"""Observations, for Python: by field, and from either form to the other."""

from functools import lru_cache
from typing import Any, get_args

import numpy as np

from stud_env.engine.state import TABLE
from stud_env.native.kernel import kernel
from stud_env.native.records import Array
from stud_env.observation.checking import ALTERED, is_compact
from stud_env.observation.fields import (
    Fields,
    Form,
    compact_fields,
    offsets_of,
    one_hot_fields,
    scale_of,
)
from stud_env.observation.one_hot import compress, expand, is_one_hot
from stud_env.rules import Rules, refuse_unknown
from stud_env.staging import empty_table


class Layout(Fields):
    """The fields of a game's observations, in the "one_hot" form or the "compact" one.

    >>> layout = Layout.of(Rules())
    >>> layout.size, layout.split(np.zeros((10, layout.size)))["cards"].shape
    (624, (10, 2, 7, 19))
    >>> Layout.of(Rules(), "compact").size
    108
    """

    def __init__(self, rules: Rules, observation: Form = "one_hot") -> None:
        refuse_unknown("observation", [observation], get_args(Form))
        if observation == "compact":
            super().__init__(compact_fields(rules), np.uint8)
        else:
            super().__init__(one_hot_fields(rules))
        self.rules, self.observation, self.scale = rules, observation, scale_of(rules)
        self.offsets = offsets_of(rules)
        self.game = np.frombuffer(bytearray(empty_table(rules)), TABLE)
        """One empty table, from which kernels read the rules."""

    @staticmethod
    @lru_cache(maxsize=512)
    def of(rules: Rules, observation: Form = "one_hot") -> "Layout":
        """The layout of a game and a form, made once and then shared."""
        return Layout(rules, observation)

    def __reduce__(self) -> tuple[Any, ...]:
        return Layout.of, (self.rules, self.observation)

    def pots(self, observations: Array) -> Array:
        """The pot in each observation, in small bets."""
        pots = observations[..., self.slices["pot"]]
        if self.observation == "compact":
            return np.asarray(in_chips(pots) / self.rules.small_bet, np.float32)
        unit = np.float32(self.rules.num_players * self.scale / self.rules.small_bet)
        return np.asarray(pots[..., 0] * unit)


def in_chips(digits: Array) -> Array:
    """The amounts in a compact observation's field, whose last axis has their digits."""
    return np.asarray(digits @ 256 ** np.arange(digits.shape[-1]))


@kernel
def _expand(compact: Array, game: Array, at: Array, vectors: Array) -> bool:
    for row in range(len(compact)):
        if not is_compact(compact[row], game[0], at[0]):
            return False
        vectors[row] = 0
        expand(compact[row], at[0], vectors[row])
    return True


@kernel
def _compress(vectors: Array, game: Array, at: Array, expanded: Array, compact: Array) -> bool:
    for row in range(len(vectors)):
        expanded[:] = 0
        compress(vectors[row], at[0], compact[row])
        if not is_compact(compact[row], game[0], at[0]):
            return False
        expand(compact[row], at[0], expanded)
        if not is_one_hot(vectors[row], expanded, at[0]):
            return False
    return True


def to_compact(observations: Array, rules: Rules) -> Array:
    """Convert one observation or a batch, in either form, to uint8 compact ones."""
    given, layout = np.asarray(observations), Layout.of(rules, "compact")
    if given.shape[-1:] == (layout.size,):
        if given.dtype != layout.dtype and not np.isin(given, range(256)).all():
            raise ValueError(ALTERED)
        return np.ascontiguousarray(given, layout.dtype)
    if given.shape[-1:] != (size := Layout.of(rules).size,):
        raise ValueError(
            f"an observation of this game has {size} values, or {layout.size} if it is compact, "
            f"and these have shape {given.shape}"
        )
    vectors = np.ascontiguousarray(given, np.float32).reshape(-1, size)
    compact = np.zeros((len(vectors), layout.size), np.uint8)
    if not _compress(vectors, layout.game, layout.offsets, np.empty(size, np.float32), compact):
        raise ValueError(ALTERED)
    return compact.reshape(*given.shape[:-1], layout.size)


def to_one_hot(observations: Array, rules: Rules) -> Array:
    """Convert one observation or a batch, in either form, to float32 one-hot vectors."""
    layout = Layout.of(rules)
    if np.shape(observations)[-1:] == (layout.size,):
        return np.asarray(observations, np.float32)
    compact = to_compact(observations, rules)
    vectors = np.empty((*compact.shape[:-1], layout.size), np.float32)
    rows = compact.reshape(-1, compact.shape[-1])
    if not _expand(rows, layout.game, layout.offsets, vectors.reshape(-1, layout.size)):
        raise ValueError(ALTERED)
    return vectors
