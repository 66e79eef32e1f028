"""Many tables, stepped together."""

from typing import Any, NamedTuple

import numpy as np

from stud_env.engine import play
from stud_env.engine.chance import next_hand
from stud_env.engine.state import LOG_OFFSET, NOBODY, NUM_ACTIONS, TABLE, Table, payoff
from stud_env.hand import Hand, illegal_action
from stud_env.meter import METER
from stud_env.native.buffers import Recycler
from stud_env.native.kernel import compiled, inlined, kernel
from stud_env.native.prefetch import CACHE_LINE, prefetch
from stud_env.native.records import Array, offset_of
from stud_env.native.sets import has
from stud_env.native.threads import in_parallel
from stud_env.observation import Form, Layout
from stud_env.observation.writing import mask_for, write_mask, write_observation
from stud_env.rules import IllegalActionError, Rules, whole_number
from stud_env.staging import checked_seed
from stud_env.tables import Tables, checked_actions, one_per_table

ANY_ACTION = (1 << NUM_ACTIONS) - 1
HEAD_START = 256  # about as many tables as play while a thread wakes and reports back
CHIPS_OFFSET, BETTING_OFFSET = offset_of(TABLE, "chips"), offset_of(TABLE, "betting")
CHIPS_SIZE = TABLE["chips"].base.itemsize
USUAL = Layout.of(Rules()).offsets  # the default game's, which the compiler folds as constants


class Step(NamedTuple):
    """What a `BatchEnv` shows after a step, with a row for each table."""

    observation: Array
    """[tables, values], for the seat to act at each table."""
    action_mask: Array
    """[tables, 7]"""
    actor: Array
    """[tables]"""
    rewards: Array
    """[tables, seats], in small bets, of the hand that just ended."""
    done: Array
    """[tables]. Where set, the first three fields belong to the next hand."""


@inlined
def _fetch(tables: Array, observations: Array, index: int, lines: int) -> None:
    """A batch outgrows the cache, so ask early for the lines that a step will most likely use.

    A vector's late betting is mostly blank, and zeros need no fetching.
    """
    prefetch(tables, index, 0, lines)
    prefetch(tables, index, BETTING_OFFSET, lines // 2)
    prefetch(tables, index, LOG_OFFSET, 2)
    if observations.itemsize > 1:
        size = observations.strides[0]
        for offset in range(0, size * 3 // 5, 24 * CACHE_LINE):
            prefetch(observations, index, offset, 24)
        prefetch(observations, index, size - 3 * CACHE_LINE, 3)


@compiled
def _pay_and_deal(table: Table, rewards: Array) -> None:
    for seat in range(table.seats):
        rewards[seat] = payoff(table, seat) / table.small_bet
    play.clear_table(table)
    play.start_hand(table, next_hand(table.seed))


@kernel
def _step(
    start: int, stop: int, tables: Array, actions: Array, allowed: Array, at: Array, *rest: Any
) -> None:
    """Apply the actions, if there are any, and observe."""
    usual, as_counts, observations, masks, actors, rewards, done = rest
    lines = (CHIPS_OFFSET + tables[0].seats * CHIPS_SIZE - 1) // CACHE_LINE + 1
    for index in range(start, stop):
        _fetch(tables, observations, index + 2, lines)
        row = np.uint64(index)  # or Numba tests it for a minus sign at every use
        table = tables[row]
        if len(actions):
            if table.actor != NOBODY:
                play.act(table, actions[row])
            if table.actor == NOBODY:
                done[row] = True
                _pay_and_deal(table, rewards[row])
        # A hand with no decision in it is shown to seat 0, and any action collects its rewards.
        actor, legal = max(table.actor, 0), table.legal
        write_mask(mask_for(table, actor), masks[row])
        actors[row], allowed[row] = actor, legal or ANY_ACTION
        if usual:
            write_observation(table, actor, False, USUAL[0], as_counts, observations[row])
        else:
            write_observation(table, actor, False, at[0], as_counts, observations[row])


@kernel
def _first_illegal(actions: Array, allowed: Array) -> int:
    for index in range(len(actions)):
        if not (0 <= actions[index] < NUM_ACTIONS and has(allowed[index], actions[index])):
            return index
    return NOBODY


class BatchEnv:
    """Self-play at many tables. A finished table deals its next hand in the same step.

    Args:
        rules: The game.
        num_tables: How many to play side by side.
        seed: Decides every hand. By default it comes from the operating system.
        threads: How many to share the tables among. Results do not depend on it.
        observation: "one_hot"; "counts", from which a network learns far more; or "compact", which
            is far smaller and faster.

    >>> batch = BatchEnv(Rules(), num_tables=4, seed=0)
    >>> step = batch.step(batch.reset().action_mask.argmax(axis=1))
    >>> step.observation.shape, step.rewards.shape
    ((4, 624), (4, 2))
    """

    def __init__(
        self,
        rules: Rules,
        num_tables: int,
        seed: int | None = None,
        *,
        threads: int = 1,
        observation: Form = "one_hot",
    ) -> None:
        self.tables = Tables(rules, num_tables, observation)
        self.layout = self.tables.layout
        self.rules, self.num_tables = self.tables.rules, len(self.tables)
        self.threads = whole_number("threads", threads, 1, 1024)
        self._first_seed = checked_seed(seed)
        self._observations = Recycler((self.num_tables, self.layout.size), self.layout.dtype)
        self._usual = self.layout.offsets.tobytes() == USUAL.tobytes()
        self._allowed: Array | None = None

    def reset(self, seed: int | None = None) -> Step:
        """Deal every table a new hand: the seed's first, or without one the next in line."""
        if seed is None and self._allowed is not None:
            self.tables.deal_next()
        else:
            self.tables.deal(self._first_seed if seed is None else checked_seed(seed))
        self._allowed = np.empty(self.num_tables, np.int8)
        return self._advance(np.empty(0, np.int64))

    def step(self, actions: Array) -> Step:
        """Take an action for the seat to act at each table.

        Args:
            actions: [tables] integers.

        Raises:
            IllegalActionError: One is masked out. No table has then changed.
        """
        allowed = self._dealt()
        numbers = one_per_table(actions, self.num_tables)
        index = _first_illegal(numbers, allowed)
        if index != NOBODY:
            checked_actions(actions, self.num_tables)  # it may be no action at all
            table = self.tables.records[index]
            reason = illegal_action(numbers[index], table.actor, table.legal)
            raise IllegalActionError(f"table {index}: {reason}")
        METER.decisions += self.num_tables
        return self._advance(numbers)

    def state(self) -> Array:
        """[tables, values]: `Hand.state` for every table."""
        self._dealt()
        return self.tables.state()

    def hand(self, index: int) -> Hand:
        """A copy of the hand at one table."""
        self._dealt()
        return self.tables.hand(index)

    def _dealt(self) -> Array:
        if self._allowed is None:
            raise RuntimeError("call reset() first")
        return self._allowed

    def _advance(self, actions: Array) -> Step:
        size, layout = self.num_tables, self.layout
        step = Step(
            observation=self._observations.empty(),
            action_mask=np.empty((size, NUM_ACTIONS), np.int8),
            actor=np.empty(size, np.int64),
            rewards=np.zeros((size, self.rules.num_players), np.float32),
            done=np.zeros(size, np.bool_),
        )
        form = layout.offsets, self._usual, layout.as_counts
        arguments = self.tables.records, actions, self._allowed, *form, *step
        in_parallel(_step, size, *arguments, threads=self.threads, head_start=HEAD_START)
        return step
