"""What every version of the features is built from, with `cards`, `table` and `writer`.

Stored agents read what these four files write, so that must never change.
"""

from collections.abc import Callable
from typing import Annotated, Any, Protocol

import numpy as np

from stud_agents.features.cards import (
    OUTCOMES,
    describe_cards,
    describe_share,
    describe_standing,
    prospects,
)
from stud_agents.features.table import describe_pot, describe_seat
from stud_agents.features.writer import (
    FEATURE_WRITER,
    FeatureWriter,
    copy_out,
    write,
    write_ramps,
    write_ranks,
)
from stud_env import Array
from stud_env.engine.ranking import rank_hand
from stud_env.engine.state import Table
from stud_env.native.kernel import compiled
from stud_env.native.memory import on_stack
from stud_env.native.sets import count, has
from stud_env.observation.info_state import INFO_STATE, InfoState, read
from stud_env.policies.choices import futile_reply, narrow
from stud_env.policies.standing import SPREAD, Spread, fill


class Scratch(Protocol):
    """One thread's working memory. The spreads are kept, since rows often share their boards."""

    theirs: Annotated[Spread, SPREAD]
    spare: Annotated[Spread, SPREAD]
    outcomes: Annotated[Array, (np.float64, len(OUTCOMES))]
    out: Annotated[FeatureWriter, FEATURE_WRITER]


@compiled
def describe_rows(
    describe: Callable[..., Any], scratch: Scratch, given: tuple[Any, ...], choices: Array | None
) -> bool:
    """The body of a reader for `read_rows`, which is `given` its arguments. Narrows any choices."""
    start, stop, compact, game, at, features, length = given
    info = on_stack(INFO_STATE)
    scratch.out.ranks = at[0].ranks
    for row in range(start, stop):
        if not read(compact[row], game[0], at[0], info):
            return False
        scratch.out.length = 0
        describe(scratch, game[0], info)
        copy_out(scratch.out, features[row])
        if choices is not None:
            futile = futile_reply(info, game[0], scratch.spare) if info.to_call else 0
            narrow(choices[row], info.to_call, futile)
    length[0] = scratch.out.length
    return True


@compiled
def describe_own_cards(out: FeatureWriter, game: Table, info: InfoState, unseen: int) -> None:
    describe_pot(out, game, info)
    describe_cards(out, info.known[0] | info.common, unseen)
    write_ranks(out, info.known[0] & ~info.board[0])
    describe_seat(out, game, info, 0, unseen)


@compiled
def describe_spread(
    scratch: Scratch, spread: Spread, game: Table, info: InfoState, seat: int
) -> float:
    """The share of the pot against the hands that a seat's board allows: now, and by the river."""
    out, own, hole = scratch.out, info.known[0] | info.common, info.known[0] & ~info.board[0]
    river_next = info.street == game.river_slot < game.last_street
    # In a whole deck its own cards block little, and leaving them in lets rows share the work.
    pool = info.unseen if seat and game.last_street < 7 else info.unseen | hole
    down = info.held[seat] - count(info.board[seat]) + river_next
    fill(spread, game.variant, info.board[seat] | info.common, pool, min(down, 3))
    share = describe_standing(out, spread, game, own)
    if river_next:
        share = prospects(spread, game, own, info.unseen, scratch.outcomes)
    for mark in range(len(OUTCOMES)):
        write(out, scratch.outcomes[mark] if river_next else 0.0)
    describe_share(out, share if river_next else 0.0, 6)
    return share


@compiled
def describe_equity(out: FeatureWriter, info: InfoState, equity: float) -> None:
    write_ramps(out, equity, 16)
    write_ramps(out, equity * count(info.live) / 3, 6)


@compiled
def is_late(game: Table, info: InfoState) -> bool:
    """Whether at most the river is still to come."""
    return info.street >= min(game.river_slot, game.last_street)


@compiled
def best_rival(game: Table, info: InfoState) -> tuple[int, int]:
    """With every dealt card filled in: the live rival whose hand is now the best, and its rank."""
    best, most = 1, -1
    for seat in range(1, game.seats):
        worth = rank_hand(game.variant, info.known[seat] | info.common)
        if has(info.live, seat) and worth > most:
            best, most = seat, worth
    return best, most


@compiled
def describe_truth(
    out: FeatureWriter, game: Table, info: InfoState, rival: int, to_beat: int, equity: float
) -> None:
    """For a critic: how the hand stands against the best rank `to_beat`, and one rival's cards."""
    write_ramps(out, equity, 8)
    write(out, equity * info.pot / game.big_bet / 8)
    write(out, rank_hand(game.variant, info.known[0] | info.common) > to_beat)
    describe_cards(out, info.known[rival] | info.common, info.unseen)
    write_ranks(out, info.known[rival] & ~info.board[rival])
