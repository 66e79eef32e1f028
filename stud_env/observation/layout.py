"""Observations, for Python: by field, and from one form to another."""

from functools import lru_cache
from typing import Any, get_args

import numpy as np

from stud_env.engine.log import SECOND_CALL
from stud_env.engine.state import CHECK_CALL, TABLE
from stud_env.native.kernel import kernel
from stud_env.native.records import Array
from stud_env.observation.checking import ALTERED, is_compact
from stud_env.observation.fields import (
    BETTING_ACTIONS,
    FIELDS,
    FULL_CELL,
    Fields,
    Form,
    offsets_of,
    scale_of,
)
from stud_env.observation.one_hot import compress, expand, is_one_hot
from stud_env.observation.writing import write_vector
from stud_env.rules import Rules, refuse_unknown
from stud_env.staging import empty_table


class Layout(Fields):
    """The fields of a game's observations, in the form "one_hot", "counts" or "compact".

    >>> layout = Layout.of(Rules())
    >>> layout.size, layout.split(np.zeros((10, layout.size)))["cards"].shape
    (624, (10, 2, 7, 19))
    >>> Layout.of(Rules(), "compact").size
    108
    """

    def __init__(self, rules: Rules, observation: Form = "one_hot") -> None:
        refuse_unknown("observation", [observation], get_args(Form))
        dtype = np.uint8 if observation == "compact" else np.float32
        super().__init__(FIELDS[observation](rules), dtype)
        self.as_counts = observation == "counts" or None
        """What kernels are told of the form, besides the type of its values."""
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

    def convert(self, observations: Array) -> Array:
        """One observation or a batch in this form, from any."""
        if self.observation == "compact":
            return to_compact(observations, self.rules)
        if np.shape(observations)[-1:] == (self.size,):
            return np.asarray(observations, np.float32)
        compact = to_compact(observations, self.rules)
        vectors = np.empty((*compact.shape[:-1], self.size), np.float32)
        rows, out = compact.reshape(-1, compact.shape[-1]), vectors.reshape(-1, self.size)
        if not _expand(rows, self.game, self.offsets, self.as_counts, out):
            raise ValueError(ALTERED)
        return vectors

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
def _expand(compact: Array, game: Array, at: Array, as_counts: Any, vectors: Array) -> bool:
    for row in range(len(compact)):
        if not is_compact(compact[row], game[0], at[0]):
            return False
        write_vector(compact[row], at[0], as_counts, vectors[row])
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
    """Convert one observation or a batch, in any form, to uint8 compact ones.

    Counts have no suits' names, so from them the suits get any that give the same bring-in.
    """
    given, layout = np.asarray(observations), Layout.of(rules, "compact")
    if given.shape[-1:] == (layout.size,):
        if given.dtype != layout.dtype and not np.isin(given, range(256)).all():
            raise ValueError(ALTERED)
        return np.ascontiguousarray(given, layout.dtype)
    if given.shape[-1:] != (size := Layout.of(rules).size,):
        if given.shape[-1:] == (counts := Layout.of(rules, "counts").size,):
            return _from_counts(given, rules)
        raise ValueError(
            f"an observation of this game has {size} values, {counts} as counts, "
            f"or {layout.size} if it is compact, and these have shape {given.shape}"
        )
    vectors = np.ascontiguousarray(given, np.float32).reshape(-1, size)
    compact = np.zeros((len(vectors), layout.size), np.uint8)
    if not _compress(vectors, layout.game, layout.offsets, np.empty(size, np.float32), compact):
        raise ValueError(ALTERED)
    return compact.reshape(*given.shape[:-1], layout.size)


def _from_counts(counts: Array, rules: Rules) -> Array:
    """Their exact record is written out as one-hot vectors, and the rest must agree with that."""
    source, target = Layout.of(rules, "counts"), Layout.of(rules)
    vectors = np.zeros((*counts.shape[:-1], target.size), np.float32)
    given, field = source.split(np.nan_to_num(counts).clip(0, 1)), target.split(vectors)
    ranks, suits = len(rules.ranks), len(rules.suits)
    door = (given["opener"][..., 0, :] * given["cards"][..., rules.hole_cards, 1]).sum(axis=-1)
    forcing = suits - 1 if rules.variant == "razz" else 0  # between door cards of one rank
    for name, turn in ("cards", door[..., None, None, None]), ("common_card", door[..., None]):
        rank, number = np.rint(given[name][..., :1] * ranks), given[name][..., 1:2]
        suit = np.where(number > 0, (np.rint(4 * (number - turn)) + forcing) % suits, -1)
        field[name][..., :ranks] = rank == np.arange(1, ranks + 1)
        field[name][..., ranks : ranks + suits] = suit == np.arange(suits)
    down = field["cards"][..., -2] = given["cards"][..., 2]
    field["cards"][..., -1] = given["cards"][..., 0] > down
    cells = np.rint(given["betting"] * (FULL_CELL + 1)).astype(np.uint8)
    field["betting"][:] = cells[..., None] >> np.arange(BETTING_ACTIONS, dtype=np.uint8) & 1
    field["betting"][..., CHECK_CALL] += cells >= SECOND_CALL
    vectors[..., target.slices["opener"].start :] = counts[..., source.slices["opener"].start :]
    compact = to_compact(vectors, rules)
    differs = source.convert(compact) != counts
    differs[..., source.slices["pot_size"]] = False  # chips may have been rounded
    if differs[..., : source.slices["stacks"].start].any():
        raise ValueError(ALTERED)
    return compact


def to_one_hot(observations: Array, rules: Rules) -> Array:
    """Convert one observation or a batch, in any form, to float32 one-hot vectors."""
    return Layout.of(rules).convert(observations)


def to_counts(observations: Array, rules: Rules) -> Array:
    """Convert one observation or a batch, in any form, to float32 vectors of counts.

    >>> from stud_env import Hand
    >>> seen = Hand(Rules(), cards=["7h7d9s"]).observe(0, "compact")["observation"]
    >>> hand = Layout.of(Rules(), "counts").split(to_counts(seen, Rules()))["hand"]
    >>> hand[:39].reshape(3, 13).sum(axis=0).astype(int)
    array([0, 0, 0, 0, 0, 2, 0, 1, 0, 0, 0, 0, 0])
    """
    return Layout.of(rules, "counts").convert(observations)
