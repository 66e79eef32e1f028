"""Plays a batch of hands to the end and keeps the learner's decisions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from stud_env import BY_CALLER, Array, CompactPolicy, Policy, Tables, play_out, sample
from stud_env.native.threads import in_parallel
from stud_env.policies import with_members_drawn
from stud_env.rules import MAX_SEATS

T = TypeVar("T")

LAST = -1


class Turn(NamedTuple):
    """The learner's decisions that are due, a row for each."""

    observations: Array
    """[n, values], in the tables' form."""
    masks: Array
    """[n, 7]"""
    tables: Array
    """[n]: the index of each row's table."""
    seats: Array
    """[n]: the seat that is to act there."""


# Gives the probabilities to act by, the states' values, and anything else to keep, row by row.
Behaviour = Callable[[Turn], tuple[Array, Array, dict[str, Array]]]


@dataclass(frozen=True)
class Rollout:
    """One row for each decision, in the order played."""

    tables: Array
    """The index of the row's table."""
    seats: Array
    """The seat that acted."""
    probabilities: Array
    """[rows, 7]: what the action was drawn from."""
    values: Array
    """As `behave` gave them."""
    actions: Array
    """The action taken."""
    kept: dict[str, Array]
    """Whatever else `behave` gave, by name."""
    rewards: Array
    """What the seat won in the whole hand, even if it folded long before the end."""
    following: Array
    """The row of the same seat's next decision in the hand, or LAST."""
    steps: list[slice]
    """The rows of each call of `behave`, in which no table comes twice."""

    def __len__(self) -> int:
        return len(self.actions)

    def taken(self, per_action: Array) -> Array:
        """From [rows, 7], the entry of the action that each row took."""
        return np.asarray(per_action[np.arange(len(self)), self.actions])

    def returns(
        self, trace: Array | float, expected: Array | None = None, zero_sum: bool = False
    ) -> Array:
        """Each seat's own λ-returns. Other seats' turns in between are part of its environment.

        `expected` is the value of each action taken. Given that, the luck of the learner's own
        later choices cancels. In heads-up self-play, `zero_sum` backs values up through both
        seats' turns, so that the luck of the rival's choices cancels too.
        """
        returns, trace = self.rewards.copy(), np.broadcast_to(trace, len(self))
        expected = self.values if expected is None else expected
        following = _following(self.tables, self.steps) if zero_sum else self.following
        for step in reversed(self.steps):
            after = following[step]
            onward = self.values[after] + trace[after] * (returns[after] - expected[after])
            onward = np.where(self.seats[after] == self.seats[step], onward, -onward)
            returns[step] = np.where(after == LAST, self.rewards[step], onward)
        return returns

    def reaches(self, factors: Array) -> tuple[Array, Array]:
        """Products of a factor over the hand's earlier decisions: the seat's, and its rivals'."""
        own, rivals = np.ones((2, len(self)), np.float32)
        shape = self.tables.max() + 1, MAX_SEATS
        by_own, by_rivals = np.ones((2, *shape), np.float32)
        for step in self.steps:
            tables, seats, factor = self.tables[step], self.seats[step], factors[step]
            own[step], rivals[step] = by_own[tables, seats], by_rivals[tables, seats]
            by_own[tables, seats] *= factor
            by_rivals[tables] *= factor[:, None]
            by_rivals[tables, seats] = rivals[step]
        return own, rivals


def _following(keys: Array, steps: list[slice]) -> Array:
    """For each row, the next that has the same key, or LAST."""
    following, upcoming = np.empty(len(keys), np.int64), np.full(keys.max(initial=0) + 1, LAST)
    for step in reversed(steps):
        following[step] = upcoming[keys[step]]
        upcoming[keys[step]] = np.arange(step.start, step.stop)
    return following


def _on_threads(work: Callable[[Array, Array], T], indices: Array, values: Array) -> list[T]:
    """Many tables do not fit a core's cache, so one thread would mostly wait for memory."""

    def part(start: int, stop: int) -> T:
        return work(indices[start:stop], values[start:stop])

    return in_parallel(part, len(indices), worth_a_thread=4096)


def seat_against(
    opponent: CompactPolicy, tables: Tables, rng: np.random.Generator
) -> tuple[Array, Sequence[Policy]]:
    """`roll_out`'s seating and opponents, for a learner in one seat of each freshly dealt table.

    The opponent has the others, and a Pool's members are drawn for each.
    """
    seating = np.zeros((len(tables), tables.rules.num_players), np.int64)
    seating[tables.every, rng.integers(tables.rules.num_players, size=len(tables))] = BY_CALLER
    policies, seating = with_members_drawn(tables, [opponent], seating)
    return seating, policies


def roll_out(
    tables: Tables,
    behave: Behaviour,
    rng: np.random.Generator,
    seating: Array | None = None,
    opponents: Sequence[Policy] = (),
    until: int | None = None,
) -> Rollout:
    """Play hands that have been dealt, and keep the learner's decisions.

    Args:
        tables: Dealt tables, which are played on.
        behave: From a `Turn`: [n, 7] probabilities, [n] values, and a dict of arrays to keep.
        rng: For drawing the actions.
        seating: [tables, seats]: an index into `opponents`, or BY_CALLER for the learner. By
            default the learner has every seat.
        opponents: The policies in the other seats.
        until: A street at whose start to stop, if the hands are not to be finished.
    """
    columns, notes = list[tuple[Array, ...]](), []
    while True:
        if seating is not None:
            play_out(tables, opponents, seating, until)
        waiting = tables.waiting()
        if until is not None:
            waiting = waiting[tables.streets[waiting] < until]
        if columns and not len(waiting):
            break
        seats = tables.records["actor"][waiting].astype(np.int64)
        parts = _on_threads(tables.observe, waiting, seats)
        seen = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
        observations, masks = seen
        probabilities, values, kept = behave(Turn(observations, masks, waiting, seats))
        actions = sample(probabilities, rng.random(len(waiting)))
        _on_threads(tables.act, waiting, actions)
        columns.append((waiting, seats, probabilities, values, actions))
        notes.append(kept)

    steps = [slice(*span) for span in pairwise(np.cumsum([0] + [len(c[0]) for c in columns]))]
    at, seats, probabilities, values, actions = map(np.concatenate, zip(*columns, strict=True))
    kept = {name: np.concatenate([note[name] for note in notes]) for name in notes[0]}
    following = _following(at * MAX_SEATS + seats, steps)
    rewards = tables.rewards()[at, seats].astype(np.float32)
    return Rollout(at, seats, probabilities, values, actions, kept, rewards, following, steps)
