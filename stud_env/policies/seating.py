"""Policies at tables."""

from collections.abc import Sequence

import numpy as np

from stud_env.engine.state import NOBODY
from stud_env.native.records import Array
from stud_env.policies.protocol import Policy, ask, fitted, sample
from stud_env.tables import Tables

BY_CALLER = -1  # in a seating, a seat that no policy plays


def play_out(
    tables: Tables, policies: Sequence[Policy], seating: Array, until: int | None = None
) -> None:
    """Let the policies act until every hand is over, waits for the caller, or is on street `until`.

    `seating[table, seat]` is an index into `policies`, or BY_CALLER.
    """
    policies = [fitted(policy, tables.rules) for policy in policies]
    actors, waiting = tables.records["actor"], tables.every
    while True:
        waiting = waiting[actors[waiting] != NOBODY]
        if until is not None:
            waiting = waiting[tables.records["street"][waiting] < until]
        waiting = waiting[seating[waiting, actors[waiting]] != BY_CALLER]
        if not len(waiting):
            return
        players = seating[waiting, actors[waiting]]
        for player in np.flatnonzero(np.bincount(players)).tolist():
            indices = waiting[players == player]
            probabilities = ask(policies[player], *tables.observe(indices))
            tables.act(indices, sample(probabilities, tables.roll(indices)))
