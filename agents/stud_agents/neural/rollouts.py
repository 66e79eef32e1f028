"""Plays a batch of hands to the end and keeps the learner's decisions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from stud_agents.neural.features import Features, worth_choosing
from stud_env import Array, Policy, Tables, play_out, sample

LAST = -1

# (features, masks, tables, seats) -> the probabilities to act by, and the values of the states
Behaviour = Callable[[Array, Array, Array, Array], tuple[Array, Array]]


@dataclass(frozen=True)
class Rollout:
    """One row for each decision, in the order played."""

    features: Array
    masks: Array
    tables: Array
    seats: Array
    probabilities: Array
    values: Array
    actions: Array
    rewards: Array
    """What the seat won in the whole hand, even if it folded long before the end."""
    following: Array
    """The row of the same seat's next decision in the hand, or LAST."""
    steps: list[slice]

    def __len__(self) -> int:
        return len(self.actions)

    def returns(self, trace: Array | float) -> Array:
        """Each seat's own λ-returns. Other seats' turns in between are part of its environment."""
        returns, trace = self.rewards.copy(), np.broadcast_to(trace, len(self))
        for step in reversed(self.steps):
            after = self.following[step]
            onward = self.values[after] + trace[after] * (returns[after] - self.values[after])
            returns[step] = np.where(after == LAST, self.rewards[step], onward)
        return returns


def roll_out(
    tables: Tables,
    features: Features,
    behave: Behaviour,
    rng: np.random.Generator,
    seating: Array,
    opponents: Sequence[Policy] = (),
) -> Rollout:
    """One hand at each table. The learner has the seats that are BY_CALLER in `seating`."""
    tables.deal(rng)
    columns = list[tuple[Array, ...]]()
    while True:
        play_out(tables, opponents, seating)
        waiting = tables.waiting()
        if columns and not len(waiting):
            break
        seats = tables.actors[waiting]
        observations, masks = tables.observe(waiting, seats)
        inputs = features(observations, masks)
        masks = worth_choosing(observations, masks, tables.rules)
        probabilities, values = behave(inputs, masks, waiting, seats)
        actions = sample(probabilities, rng.random(len(waiting)))
        tables.act(waiting, actions)
        columns.append((inputs, masks, waiting, seats, probabilities, values, actions))

    steps = [slice(*span) for span in pairwise(np.cumsum([0] + [len(c[0]) for c in columns]))]
    inputs, masks, at, seats, probabilities, values, actions = map(
        np.concatenate, zip(*columns, strict=True)
    )
    following, upcoming = np.empty(len(at), np.int64), np.full(seating.shape, LAST)
    for step in reversed(steps):
        following[step] = upcoming[at[step], seats[step]]
        upcoming[at[step], seats[step]] = np.arange(step.start, step.stop)
    rewards = tables.rewards()[at, seats].astype(np.float32)
    return Rollout(
        inputs, masks, at, seats, probabilities, values, actions, rewards, following, steps
    )
