"""The features that version 3 takes from outlooks: steady equities, and how each hand may end."""

from typing import Annotated, Protocol

from stud_agents.features.cards import describe_share
from stud_agents.features.outlook import (
    DRAWS,
    FLUSH,
    HIGH,
    LOW,
    OUTLOOK,
    PAIR,
    STRAIGHT,
    TRIPS,
    TWO_PAIR,
    Draws,
    Outlook,
    chance_of,
    chance_to_win,
    empty_field,
    foresee,
    halves,
    join,
    low_class,
    share_against,
)
from stud_agents.features.writer import FeatureWriter, write, write_ramps
from stud_env.engine.state import HILO, Table
from stud_env.native.kernel import compiled
from stud_env.native.records import record_type
from stud_env.native.sets import has
from stud_env.observation.info_state import InfoState

# For each half, the classes whose chances are features. The lows are a jack, 9, 8, 7 and 6.
MARKS = (
    (PAIR, TWO_PAIR, TRIPS, STRAIGHT, FLUSH),
    tuple(low_class(top - 1, top - 2) for top in (11, 9, 8, 7, 6)),
)


class Outlooks(Protocol):
    own: Annotated[Outlook, OUTLOOK]
    own_board: Annotated[Outlook, OUTLOOK]  # as the rivals see it
    rival: Annotated[Outlook, OUTLOOK]
    other: Annotated[Outlook, OUTLOOK]
    field: Annotated[Outlook, OUTLOOK]  # every live rival
    entered: Annotated[Outlook, OUTLOOK]  # the main rival, and any who have chosen to play
    draws: Annotated[Draws, DRAWS]


OUTLOOKS = record_type(Outlooks)


@compiled
def foresee_own(of: Outlooks, game: Table, info: InfoState) -> None:
    """Fill in seat 0's two outlooks, and start a field."""
    foresee(of.own, of.draws, game, info.known[0] | info.common, info.unseen)
    public = info.unseen | info.known[0] & ~info.board[0]
    foresee(of.own_board, of.draws, game, info.board[0] | info.common, public)
    empty_field(of.field)


@compiled
def foresee_table(of: Outlooks, game: Table, info: InfoState, rival: int) -> float:
    """Fill in the outlooks as seat 0 sees them. Returns its equity among the live hands."""
    foresee_own(of, game, info)
    empty_field(of.entered)
    for seat in range(1, game.seats):
        if has(info.live, seat) or seat == rival:
            outlook = of.rival if seat == rival else of.other
            foresee(outlook, of.draws, game, info.known[seat] | info.common, info.unseen)
            join(of.field, outlook, game)
            played = info.checks[seat, 3] + info.calls[seat, 3] + info.wagers[seat, 3]
            if played or seat == rival:
                join(of.entered, outlook, game)
    return share_against(of.own, of.field, game)


@compiled
def describe_ending(out: FeatureWriter, outlook: Outlook, game: Table) -> None:
    for half in halves(game):
        for least in MARKS[half]:
            write(out, chance_of(outlook, half, least))


@compiled
def describe_halves(out: FeatureWriter, own: Outlook, field: Outlook, game: Table) -> None:
    if game.variant == HILO:
        write_ramps(out, chance_to_win(own, field, game, HIGH), 4)
        write_ramps(out, chance_to_win(own, field, game, LOW), 4)


@compiled
def describe_equities(out: FeatureWriter, of: Outlooks, game: Table) -> None:
    """After `foresee_table`."""
    describe_ending(out, of.own, game)
    describe_ending(out, of.own_board, game)
    describe_ending(out, of.rival, game)
    describe_halves(out, of.own, of.entered, game)
    write_ramps(out, share_against(of.own, of.entered, game), 4)
    describe_share(out, min(share_against(of.own, of.own_board, game), 1.0), 12)
    write_ramps(out, share_against(of.own_board, of.rival, game), 6)
    # A rival who bets has more than a random hand: say, the best of two, or of four.
    for _ in range(3):
        write_ramps(out, share_against(of.own, of.rival, game), 6)
        join(of.rival, of.rival, game)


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
