"""Matches side by side, on an array of tables."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from stud_env.engine.state import NUM_ACTIONS
from stud_env.hand import Hand
from stud_env.match.observation import MatchLayout, observe
from stud_env.match.state import MATCH_STATE, schedule_of, set_tables, settle_hands
from stud_env.match.terms import Terms
from stud_env.native.buffers import Recycler
from stud_env.native.records import Array
from stud_env.observation import Layout
from stud_env.policies.loading import Agent, load_policy
from stud_env.policies.mixture import with_members_drawn
from stud_env.policies.seating import play_out
from stud_env.policies.traits import CompactPolicy, adapted
from stud_env.tables import Tables

LineUp = list[list[CompactPolicy]]  # by stage, and then by player
Seeds = Array | int | np.random.Generator


class Matches:
    """A hand is played at `tables`, then entered by `settle`, and `deal` starts the next.

    Args:
        terms: Of every match.
        size: How many to play side by side.
    """

    def __init__(self, terms: Terms, size: int) -> None:
        self.terms, self.layout = terms, MatchLayout(terms.rules)
        self.tables = Tables(terms.rules, size)
        self.states = np.zeros(len(self.tables), MATCH_STATE)
        self._schedule = schedule_of(terms)
        levels = terms.stages[:: len(terms.variants)]
        self._offsets = np.concatenate([Layout.of(rules).offsets for rules in levels])
        self._observations = Recycler((len(self.tables), self.layout.size), self.layout.dtype)

    def start(self, seeds: Seeds, indices: Array | None = None) -> None:
        """New matches. `seeds` are their first hands', as `Tables.deal` takes them."""
        indices = self._checked(indices)
        self.states.view(np.uint8).reshape(len(self.states), -1)[indices] = 0
        set_tables(self.tables.records, self.states, indices, self._schedule)
        self.tables.deal(seeds, indices)

    def settle(self, indices: Array) -> Array:
        """Enter finished hands. Returns [hands, seats]: small bets won, or prizes decided."""
        indices = self._checked(indices)
        if self.states["settled"][indices].any() or self.tables.records["legal"][indices].any():
            raise ValueError("a hand is settled once, when it is over")
        rewards = np.zeros((len(indices), self.terms.rules.num_players))
        settle_hands(self.tables.records, self.states, indices, self._schedule, rewards)
        return rewards

    def deal(self, indices: Array) -> None:
        """Deal the next hand at these tables, whose last has been settled."""
        indices = self._checked(indices)
        if self.states["over"][indices].any():
            raise ValueError("the match is over")
        if not self.states["settled"][indices].all():
            raise ValueError("the hand in play is not over")
        set_tables(self.tables.records, self.states, indices, self._schedule)
        self.tables.deal_next(indices)

    def over_for(self, indices: Array, seats: Array) -> Array:
        """Whether the seat at each table has played its last hand: it is out, or the match over."""
        broke = self.states["stacks"][indices, seats] == 0
        return np.asarray(self.states["over"][indices] | (broke & (not self.terms.rebuy)))

    def observe(self, indices: Array, seats: Array) -> tuple[Array, Array]:
        """[n, values] observations and [n, 7] masks, for one seat at each of these tables."""
        indices, seats = self._checked(indices), np.ascontiguousarray(seats, np.int64)
        if seats.shape != indices.shape or not np.isin(seats, range(self._seats)).all():
            raise ValueError(f"give a seat from 0 to {self._seats - 1} for each table")
        shape = len(indices), self.layout.size
        every = len(indices) == len(self.states)
        observations = self._observations.empty() if every else np.empty(shape, np.float32)
        out = self._offsets, observations, np.empty((len(indices), NUM_ACTIONS), np.int8)
        observe(self.tables.records, self.states, indices, seats, self._schedule, *out)
        return out[1:]

    def hand(self, index: int) -> Hand:
        """A copy. Its rules have this hand's stakes, variant and stacks; 1 for an empty seat."""
        record = self.tables.hand(index).records
        stacks = record["chips"]["starting_stack"][0, : self._seats].clip(min=1).tolist()
        rules = replace(self.terms.stages[self.states["stage"][index]], stacks=stacks)
        return Hand.from_record(rules, record.tobytes())

    def line_up(self, agents: Sequence[Agent]) -> LineUp:
        """The agents' policies, or an error now if one cannot play at some stage of the match."""
        stages, variants = self.terms.stages, len(self.terms.variants)
        first = [[load_policy(agent, rules) for agent in agents] for rules in stages[:variants]]
        return [
            [adapted(policy, rules) for policy in first[stage % variants]]
            for stage, rules in enumerate(stages)
        ]

    def play_out(self, line_up: LineUp, seating: Array, indices: Array | None = None) -> None:
        """As `stud_env.play_out` does, with each hand at its own stakes and variant."""
        indices = self._checked(indices)
        stages = self.states["stage"][indices]
        for stage in np.flatnonzero(np.bincount(stages)).tolist():
            tables = copy(self.tables)  # the same records
            tables.rules = self.terms.stages[stage]
            seated = with_members_drawn(tables, line_up[stage], seating)
            play_out(tables, *seated, among=indices[stages == stage])

    @property
    def _seats(self) -> int:
        return self.terms.rules.num_players

    def _checked(self, indices: Array | None) -> Array:
        return self.tables.every if indices is None else self.tables.every[indices].ravel()
