"""Policies at tables."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from stud_env.engine.chance import FOR_ACTION, uniform
from stud_env.engine.state import NOBODY, NUM_ACTIONS
from stud_env.hand import Hand
from stud_env.native.direct import Direct
from stud_env.native.records import Array
from stud_env.policies.protocol import Policy, checked, choose, normalise, sample
from stud_env.policies.traits import CompactPolicy, adapted
from stud_env.tables import Tables

BY_CALLER = -1  # in a seating, a seat that no policy plays


class ActionBatch(NamedTuple):
    """One decision at each of some tables."""

    indices: Array
    """[n]: the tables."""
    probabilities: Array
    """[n, 7]: what the actions were drawn from."""
    actions: Array
    """[n]"""

    @classmethod
    def certain(cls, actions: Array | int) -> Self:
        """One at each table, by players whose probabilities are not known."""
        actions = np.array(actions, ndmin=1)
        return cls(np.arange(len(actions)), np.eye(NUM_ACTIONS)[actions], actions)


def play_out(
    tables: Tables,
    policies: Sequence[Policy],
    seating: Array,
    until: int | None = None,
    among: Array | None = None,
    moves: list[Any] | None = None,
) -> None:
    """Let the policies act until every hand is over, waits for the caller, or is on street `until`.

    Args:
        tables: Dealt tables, which are played on.
        policies: The players.
        seating: [tables, seats]: an index into `policies`, or BY_CALLER for a seat that waits.
        until: A street, from 4 to 7, at whose start to stop.
        among: The indices of the tables to play at, if not all.
        moves: A list to which everything that is played is added.
    """
    seated = [adapted(policy, tables.rules) for policy in policies]
    actors, waiting = tables.records["actor"], tables.every if among is None else among
    while True:
        if until is not None:
            waiting = waiting[tables.records["street"][waiting] < until]
        due = actors[waiting]
        players = np.where(due == NOBODY, BY_CALLER, seating[waiting, due])
        waiting, players = waiting[players != BY_CALLER], players[players != BY_CALLER]
        if not len(waiting):
            return
        for player in np.flatnonzero(np.bincount(players)).tolist():
            indices = waiting[players == player]
            probabilities = seated[player].choose(*tables.observe(indices, observation="compact"))
            tables.act(indices, actions := sample(probabilities, tables.roll(indices)))
            if moves is not None:
                moves.append(ActionBatch(indices, probabilities, actions))


@Direct
def _draw(tables: Array, answer: Array, mask: Array) -> int:
    """The action, or NOBODY if the answer is faulty."""
    roll = uniform(tables[0].seed, FOR_ACTION, tables[0].decisions)
    return choose(answer[0], roll) if normalise(answer[0], mask, answer[0]) else NOBODY


def action_of(policy: CompactPolicy, hand: Hand, moves: list[Any] | None = None) -> int:
    """What the policy does for the seat to act, exactly as it would in `play_out`."""
    compact, mask = hand.observe(hand.actor or 0, "compact").values()
    answer = policy.play(compact[None], mask.copy()[None])
    copy = np.array(answer, np.float64, order="C")
    if copy.shape != (1, len(mask)) or (action := _draw.call(hand.records, copy, mask)) == NOBODY:
        checked(answer, mask[None])  # which raises, and says why
    if moves is not None:
        moves.append(ActionBatch(np.zeros(1, int), copy, np.array([action])))
    return int(action)
