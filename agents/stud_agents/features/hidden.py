"""What a critic sees besides the features: the cards that the player cannot."""

from typing import Any

from stud_agents.features.cards import describe_cards, describe_share
from stud_agents.features.equities import OUTLOOKS, Outlooks, describe_halves, foresee_own
from stud_agents.features.outlook import foresee, join, share_against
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
from stud_env.native.kernel import compiled, kernel
from stud_env.native.memory import on_stack
from stud_env.native.sets import count, has
from stud_env.observation.info_state import INFO_STATE, InfoState, read
from stud_env.policies.equity import estimate_equity

HANDS_DEALT = 40  # for equity's samples before version 3, shared among the live hands


@compiled
def describe_rivals(
    out: FeatureWriter, of: Outlooks, game: Table, info: InfoState
) -> tuple[int, float]:
    """How the rivals rate their hands. Returns the most hopeful, and seat 0's equity among all."""
    foresee_own(of, game, info)
    best, first, second, third, against_best = 1, 0.0, 0.0, 0.0, 1.0
    for seat in range(1, game.seats):
        if has(info.live, seat):
            foresee(of.other, of.draws, game, info.known[seat] | info.common, info.unseen)
            join(of.field, of.other, game)
            hopes = min(share_against(of.other, of.own_board, game), 1.0)
            if hopes >= first:
                best, against_best = seat, share_against(of.own, of.other, game)
            third, second = max(third, min(second, hopes)), max(second, min(first, hopes))
            first = max(first, hopes)
    describe_halves(out, of.own, of.field, game)
    write_ramps(out, against_best, 4)
    describe_share(out, first, 10)
    write_ramps(out, second, 3)
    write_ramps(out, third, 3)
    return best, share_against(of.own, of.field, game)


@compiled
def describe(out: FeatureWriter, of: Outlooks, game: Table, info: InfoState, version: int) -> float:
    """How the hand really stands, and its best rival. Returns its equity."""
    out.length, best, most, equity = 0, 1, -1, 0.0
    for seat in range(1, game.seats):
        worth = rank_hand(game.variant, info.known[seat] | info.common)
        if has(info.live, seat) and worth > most:
            best, most = seat, worth
    if version > 2:
        best, equity = describe_rivals(out, of, game, info)
    if info.street == game.last_street:
        equity = estimate_equity(game, info, 1)
    elif version < 3:
        equity = estimate_equity(game, info, HANDS_DEALT // max(count(info.live), 2))
    write_ramps(out, equity, 8)
    write(out, equity * info.pot / game.big_bet / 8)
    write(out, rank_hand(game.variant, info.known[0] | info.common) > most)
    describe_cards(out, info.known[best] | info.common, info.unseen)
    write_ranks(out, info.known[best] & ~info.board[best])
    return equity


@kernel
def write_hidden(start: int, stop: int, states: Array, game: Array, at: Array, *rest: Any) -> bool:
    """A reader for `read_rows`, of observations with every dealt card filled in."""
    version, features, length = rest
    info, outlooks, out = on_stack(INFO_STATE), on_stack(OUTLOOKS), on_stack(FEATURE_WRITER)
    out.ranks = at[0].ranks
    for row in range(start, stop):
        if not read(states[row], game[0], at[0], info):
            return False
        describe(out, outlooks, game[0], info, version)
        copy_out(out, features[row])
    length[0] = out.length
    return True
