"""Version 3 of the features, whose equities are counted. No earlier version imports this file."""

from typing import Annotated, Any, Protocol

from stud_agents.features.cards import longest_suit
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
from stud_agents.features.equities import (
    OUTLOOKS,
    Outlooks,
    describe_equities,
    describe_rivals,
    foresee_table,
)
from stud_agents.features.table import (
    card_in,
    describe_chips,
    describe_field,
    describe_seat,
    main_rival,
    wagers_this_street,
)
from stud_agents.features.writer import FeatureWriter, write
from stud_env.engine.ranking import ONE_OF_EACH_SUIT, rank_counts, ranks_of_suit
from stud_env.engine.state import DOOR_SLOT, HILO, Table
from stud_env.native.kernel import compiled, kernel
from stud_env.native.memory import on_stack
from stud_env.native.records import record_type
from stud_env.native.sets import count
from stud_env.observation.info_state import InfoState
from stud_env.policies.equity import estimate_equity

SPREAD_FEATURES, LOW_FEATURES = 31, 13  # that `describe_spread` writes, and adds in hi-lo


class Scratch3(Scratch, Protocol):
    outlooks: Annotated[Outlooks, OUTLOOKS]


SCRATCH = record_type(Scratch3)


@compiled
def describe_upcards(out: FeatureWriter, game: Table, info: InfoState, seat: int) -> None:
    """How suited a board was on the earlier streets, and how live its first and last ranks are."""
    early = card_in(info, game, seat, DOOR_SLOT)
    for slot in DOOR_SLOT + 1, DOOR_SLOT + 2:
        early |= card_in(info, game, seat, slot) if slot < info.street else 0
        write(out, (count(ranks_of_suit(early, longest_suit(early))) - 1) / (slot - DOOR_SLOT))
    for slot in DOOR_SLOT, min(info.street, 6) - 1:
        rank = rank_counts(card_in(info, game, seat, slot))[0]
        write(out, count(info.unseen & rank * ONE_OF_EACH_SUIT) / 3)


@compiled
def describe_stakes(out: FeatureWriter, game: Table, info: InfoState) -> None:
    """Larger antes, big bets and caps than `describe_chips` tells apart."""
    write(out, game.chips[0].ante / game.small_bet)
    write(out, game.big_bet / game.small_bet - 2)
    write(out, (game.max_raises - 3) / 3)
    write(out, (wagers_this_street(game, info) - 4) / 3)


@compiled
def describe(scratch: Scratch3, game: Table, info: InfoState) -> None:
    out, rival, late, share = scratch.out, main_rival(game, info), is_late(game, info), 0.0
    describe_own_cards(out, game, info, info.unseen)
    describe_seat(out, game, info, rival, info.unseen)
    if late:
        share = describe_spread(scratch, scratch.theirs, game, info, rival)
    else:
        for _ in range(SPREAD_FEATURES + LOW_FEATURES * (game.variant == HILO)):
            write(out, 0.0)
    equity = foresee_table(scratch.outlooks, game, info, rival)
    describe_equity(out, info, share if late and count(info.live) == 2 else equity)
    describe_chips(out, game, info, rival)
    if game.last_street == 7:
        describe_field(out, game, info, rival)
    describe_equities(out, scratch.outlooks, game)
    describe_stakes(out, game, info)
    for seat in 0, rival:
        describe_upcards(out, game, info, seat)


@compiled
def describe_hidden(scratch: Scratch3, game: Table, info: InfoState) -> float:
    """What a critic sees besides: the cards that the player cannot. Returns seat 0's equity."""
    rival, equity = describe_rivals(scratch.out, scratch.outlooks, game, info)
    if info.street == game.last_street:
        equity = estimate_equity(game, info, 1)
    describe_truth(scratch.out, game, info, rival, best_rival(game, info)[1], equity)
    return equity


@kernel
def features_3(*given: Any) -> bool:
    return describe_rows(describe, on_stack(SCRATCH), given[:-1], given[-1])


@kernel
def hidden_3(*given: Any) -> bool:
    return describe_rows(describe_hidden, on_stack(SCRATCH), given, None)
