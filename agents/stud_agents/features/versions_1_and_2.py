"""Versions 1 and 2 of the features. They are frozen: `yardstick` reads version 2."""

from typing import Annotated, Any, Protocol

from stud_agents.features.common import (
    Scratch,
    best_rival,
    describe_equity,
    describe_own_cards,
    describe_rows,
    describe_spread,
    describe_truth,
    is_late,
)
from stud_agents.features.table import describe_chips, describe_field, describe_seat, main_rival
from stud_agents.features.writer import write_ramps
from stud_env.engine.state import Table
from stud_env.native.kernel import compiled, kernel
from stud_env.native.memory import on_stack
from stud_env.native.records import record_type
from stud_env.native.sets import count
from stud_env.observation.info_state import InfoState
from stud_env.policies.equity import estimate_equity
from stud_env.policies.standing import SPREAD, Spread

SAMPLES_1 = 48  # of equity, in version 1
# For equity's samples, shared among the live hands.
HANDS_DEALT, HIDDEN_HANDS_DEALT = 160, 40


class Scratch2(Scratch, Protocol):
    mine: Annotated[Spread, SPREAD]


SCRATCH = record_type(Scratch2)


@compiled
def describe_1(scratch: Scratch, game: Table, info: InfoState) -> None:
    if game.last_street == 7:
        write_ramps(scratch.out, estimate_equity(game, info, SAMPLES_1), 16)
    describe_own_cards(scratch.out, game, info, info.unseen)
    for seat in range(1, game.seats):
        describe_seat(scratch.out, game, info, seat, info.unseen)


@compiled
def describe_2(scratch: Scratch2, game: Table, info: InfoState) -> None:
    out, rival, full = scratch.out, main_rival(game, info), game.last_street == 7
    describe_own_cards(out, game, info, info.unseen)
    describe_seat(out, game, info, rival, info.unseen)
    describe_spread(scratch, scratch.mine, game, info, 0)
    share = describe_spread(scratch, scratch.theirs, game, info, rival)
    # A small game is better learned without the noise of sampling.
    if full and not (count(info.live) == 2 and is_late(game, info)):
        share = estimate_equity(game, info, HANDS_DEALT // max(count(info.live), 2))
    describe_equity(out, info, share)
    describe_chips(out, game, info, rival)
    if full:
        describe_field(out, game, info, rival)


@compiled
def describe_hidden(scratch: Scratch, game: Table, info: InfoState) -> None:
    samples = HIDDEN_HANDS_DEALT // max(count(info.live), 2)
    equity = estimate_equity(game, info, 1 if info.street == game.last_street else samples)
    rival, to_beat = best_rival(game, info)
    describe_truth(scratch.out, game, info, rival, to_beat, equity)


@kernel
def features_1(*given: Any) -> bool:
    return describe_rows(describe_1, on_stack(SCRATCH), given[:-1], given[-1])


@kernel
def features_2(*given: Any) -> bool:
    return describe_rows(describe_2, on_stack(SCRATCH), given[:-1], given[-1])


@kernel
def hidden_1_and_2(*given: Any) -> bool:
    return describe_rows(describe_hidden, on_stack(SCRATCH), given, None)
