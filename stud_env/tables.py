"""An array of tables that can be dealt, observed and played a few at a time."""

from collections.abc import Sequence
from copy import copy
from typing import Any, Self

import numpy as np

from stud_env.buffers import aligned_bytes
from stud_env.engine import play
from stud_env.engine.chance import FOR_ACTION, NEXT_HAND, NEXT_TABLE, uniform
from stud_env.engine.kernel import kernel
from stud_env.engine.observation import mask_for, write_mask, write_observation
from stud_env.engine.state import NOBODY, NUM_ACTIONS, TABLE, Array
from stud_env.hand import Hand
from stud_env.observation import Layout
from stud_env.policies.protocol import Policy, ask, sample
from stud_env.rules import IllegalActionError, Rules, whole_number
from stud_env.staging import empty_table

MAX_TABLES = 2**22
BY_CALLER = -1  # in a seating, a seat that no policy plays


def first_seeds(seed: int, tables: int) -> Array:
    """The seed of each table's first hand. Table 0's is `seed` itself."""
    return np.uint64(seed) + np.arange(tables, dtype=np.uint64) * NEXT_TABLE


def one_per_table(actions: Any, tables: int) -> Array:
    """The integers that were given as actions, in the form that kernels take."""
    array = np.asarray(actions)
    if array.shape != (tables,):
        raise ValueError(f"actions must have shape ({tables},), one per table, not {array.shape}")
    if array.dtype.kind not in "iu":
        raise IllegalActionError(f"actions must be integers, not {array.dtype}")
    return np.ascontiguousarray(array, np.int64)


def checked_actions(actions: Any, tables: int) -> Array:
    """One action per table, whether or not they are legal now."""
    array = np.asarray(actions)
    numbers = one_per_table(array, tables)
    if array.min() < 0 or array.max() >= NUM_ACTIONS:
        index = np.flatnonzero((array < 0) | (array >= NUM_ACTIONS))[0]
        raise IllegalActionError(f"table {index}: an action is from 0 to 6, not {array[index]}")
    return numbers


@kernel
def _deal(tables: Array, indices: Array, seeds: Array) -> None:
    for row, index in enumerate(indices):
        play.clear_table(tables[index])
        play.start_hand(tables[index], seeds[row])


@kernel
def _act(tables: Array, indices: Array, actions: Array) -> None:
    for row, index in enumerate(indices):
        if tables[index].actor != NOBODY:
            play.act(tables[index], actions[row])


@kernel
def _observe(
    tables: Array, indices: Array, seats: Array, sees_all: bool, at: Array, *out: Array
) -> None:
    observations, masks = out
    for row, index in enumerate(indices):
        write_observation(tables[index], seats[row], sees_all, at[0], observations[row])
        write_mask(mask_for(tables[index], seats[row]), masks[row])


@kernel
def _roll(tables: Array, indices: Array, purpose: int, draw: Array, out: Array) -> None:
    for row, index in enumerate(indices):
        out[row] = uniform(tables[index].seed, purpose, draw[row])


class Tables:
    """The machinery under `BatchEnv`, the Gymnasium environments and evaluation.

    It trusts its callers' indices, seats and actions.
    """

    def __init__(self, rules: Rules, size: int) -> None:
        size = whole_number("the number of tables", size, 1, MAX_TABLES)
        self.rules = Rules.of(rules)
        self.layout = Layout.of(self.rules)
        self.records = aligned_bytes(size * TABLE.itemsize).view(TABLE)
        self._bytes[:] = np.frombuffer(empty_table(self.rules), np.uint8)
        self.every = np.arange(size)

    def __len__(self) -> int:
        return len(self.records)

    @property
    def _bytes(self) -> Array:
        """[tables, bytes], because NumPy copies records slowly, a field at a time."""
        return self.records.view(np.uint8).reshape(len(self), TABLE.itemsize)

    def hand(self, index: int) -> Hand:
        index = whole_number("the table", index, 0, len(self) - 1)
        return Hand.from_record(self.rules, self._bytes[index].tobytes())

    def copy(self, indices: Array) -> Self:
        """Copies of some of the tables, which may repeat."""
        copies = copy(self)
        copies.records = self._bytes.take(indices, axis=0).ravel().view(TABLE)
        copies.every = np.arange(len(indices))
        return copies

    def place(self, index: int, hand: Hand) -> None:
        self._bytes[index] = np.frombuffer(hand.__getstate__()[1], np.uint8)

    def deal(self, seeds: Array, indices: Array | None = None) -> None:
        _deal(self.records, self.every if indices is None else indices, seeds)

    def deal_next(self, indices: Array | None = None) -> None:
        indices = self.every if indices is None else indices
        self.deal(self.records["seed"][indices] + NEXT_HAND, indices)

    def act(self, indices: Array, actions: Array) -> None:
        """An illegal action forfeits the hand; a finished hand ignores its action."""
        _act(self.records, indices, actions)

    def observe(self, indices: Array, seats: Array, sees_all: bool = False) -> tuple[Array, Array]:
        observations = np.empty((len(indices), self.layout.size), np.float32)
        masks = np.empty((len(indices), NUM_ACTIONS), np.int8)
        seats = np.asarray(seats, np.int64)  # any other type would compile the kernel again
        _observe(self.records, indices, seats, sees_all, self.layout.offsets, observations, masks)
        return observations, masks

    def state(self) -> Array:
        return self.observe(self.every, np.zeros(len(self), np.int64), sees_all=True)[0]

    def rewards(self) -> Array:
        """[tables, seats]: net small bets, which are final where the hand is over."""
        chips = self.records["chips"][:, : self.rules.num_players]
        return np.asarray((chips["stack"] - chips["starting_stack"]) / self.rules.small_bet)

    def roll(self, indices: Array, purpose: int, draw: Array) -> Array:
        """A uniform number per table that depends only on its hand's seed and on `draw`."""
        numbers = np.empty(len(indices))
        _roll(self.records, indices, purpose, np.asarray(draw, np.int64), numbers)
        return numbers

    def choose(self, indices: Array, probabilities: Array) -> Array:
        """Sample actions, with a roll that depends only on the hand's seed and how far it is."""
        rolls = self.roll(indices, FOR_ACTION, self.records["decisions"][indices])
        return sample(probabilities, rolls)

    def play(self, policies: Sequence[Policy], seating: Array) -> None:
        """Let the policies act until every hand is over or waits for the caller.

        `seating[table, seat]` is an index into `policies`, or BY_CALLER.
        """
        actors, waiting = self.records["actor"], self.every
        while True:
            waiting = waiting[actors[waiting] != NOBODY]
            waiting = waiting[seating[waiting, actors[waiting]] != BY_CALLER]
            if not len(waiting):
                return
            players = seating[waiting, actors[waiting]]
            for player in np.flatnonzero(np.bincount(players)).tolist():
                indices = waiting[players == player]
                probabilities = ask(policies[player], *self.observe(indices, actors[indices]))
                self.act(indices, self.choose(indices, probabilities))
