"""Many tables, stepped together."""

from typing import NamedTuple

import numpy as np

from stud_env.engine import play
from stud_env.engine.chance import NEXT_HAND
from stud_env.engine.kernel import compiled, kernel
from stud_env.engine.memory import prefetch_half
from stud_env.engine.observation import mask_for, write_mask, write_observation
from stud_env.engine.sets import has
from stud_env.engine.state import NOBODY, NUM_ACTIONS, Array, Table
from stud_env.hand import Hand, illegal_action
from stud_env.rules import IllegalActionError, Rules, whole_number
from stud_env.staging import checked_seed
from stud_env.tables import Tables, checked_actions, first_seeds
from stud_env.threads import in_parallel

ANY_ACTION = (1 << NUM_ACTIONS) - 1


class Step(NamedTuple):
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


@compiled
def _step_table(table: Table, action: int, rewards: Array) -> bool:
    if table.actor != NOBODY:
        play.act(table, action)
    done = table.actor == NOBODY
    for seat in range(table.seats):
        won = table.stack[seat] - table.starting_stack[seat]
        rewards[seat] = won / table.small_bet if done else 0.0
    if done:
        play.clear_table(table)
        play.start_hand(table, table.seed + NEXT_HAND)
    return done


@kernel
def _step(
    start: int, stop: int, tables: Array, actions: Array, allowed: Array, at: Array, *out: Array
) -> None:
    """Apply the actions, if there are any, and observe."""
    observations, masks, actors, rewards, done = out
    for index in range(start, stop):
        # A batch's observations outgrow the cache, so fetch each row while earlier tables play.
        table, coming = tables[index], observations[min(index + 2, stop - 1)]
        prefetch_half(coming, 0)
        if len(actions):
            done[index] = _step_table(table, actions[index], rewards[index])
        # A hand with no decision in it is shown to seat 0, and any action collects its rewards.
        actors[index] = actor = max(table.actor, 0)
        allowed[index] = table.legal or ANY_ACTION
        prefetch_half(coming, 1)
        write_observation(table, actor, False, at[0], observations[index])
        write_mask(mask_for(table, actor), masks[index])


@kernel
def _first_illegal(actions: Array, allowed: Array) -> int:
    for index in range(len(actions)):
        if not has(allowed[index], actions[index]):
            return index
    return NOBODY


class BatchEnv:
    """Self-play at many tables. A finished table deals its next hand in the same step.

    >>> batch = BatchEnv(Rules(), num_tables=4, seed=0)
    >>> step = batch.step(batch.reset().action_mask.argmax(axis=1))
    >>> step.observation.shape, step.rewards.shape
    ((4, 624), (4, 2))

    Results do not depend on `threads`.
    """

    def __init__(
        self, rules: Rules, num_tables: int, seed: int | None = None, *, threads: int = 1
    ) -> None:
        self.tables = Tables(rules, num_tables)
        self.rules, self.num_tables = self.tables.rules, len(self.tables)
        self.threads = whole_number("threads", threads, 1, 1024)
        self._first_seed = checked_seed(seed)
        self._allowed: Array | None = None

    def reset(self, seed: int | None = None) -> Step:
        """Deal every table a new hand: the seed's first, or without one the next in line."""
        if seed is None and self._allowed is not None:
            self.tables.deal_next()
        else:
            first = self._first_seed if seed is None else checked_seed(seed)
            self.tables.deal(first_seeds(first, self.num_tables))
        self._allowed = np.empty(self.num_tables, np.int8)
        return self._advance(np.empty(0, np.int64))

    def step(self, actions: Array) -> Step:
        """One action at each table. If any is illegal, no table changes."""
        allowed = self._dealt()
        actions = checked_actions(actions, self.num_tables)
        index = _first_illegal(actions, allowed)
        if index != NOBODY:
            table = self.tables.records[index]
            reason = illegal_action(actions[index], table.actor, table.legal)
            raise IllegalActionError(f"table {index}: {reason}")
        return self._advance(actions)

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
        size, layout = self.num_tables, self.tables.layout
        step = Step(
            observation=np.empty((size, layout.size), np.float32),
            action_mask=np.empty((size, NUM_ACTIONS), np.int8),
            actor=np.empty(size, np.int64),
            rewards=np.zeros((size, self.rules.num_players), np.float32),
            done=np.zeros(size, np.bool_),
        )
        arguments = self.tables.records, actions, self._allowed, layout.offsets, *step
        in_parallel(_step, size, *arguments, threads=self.threads)
        return step
