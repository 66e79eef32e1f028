"""A hand's share of the pot if everyone stays in and the unseen cards fall at random."""

from typing import Any

import numpy as np

from stud_env.engine.chance import Seed, pick, scramble
from stud_env.engine.dealing import NOT_ENOUGH, rivers_from_stub
from stud_env.engine.ranking import rank_eight_or_better, rank_hand
from stud_env.engine.state import HILO, RIVER_SLOT, Table, seat_after
from stud_env.native.kernel import compiled, inlined, kernel
from stud_env.native.memory import on_stack
from stud_env.native.records import Array
from stud_env.native.sets import count, has, only
from stud_env.observation.info_state import INFO_STATE, InfoState, read, read_rows
from stud_env.rules import Rules, whole_number


@compiled
def has_every_card(info: InfoState, game: Table, seat: int) -> bool:
    """A hand that is a card short is dead at the showdown (7.7)."""
    return bool(info.held[seat] + count(info.common) == info.street - game.first_slot)


@compiled
def foresee_river(game: Table, info: InfoState) -> tuple[bool, int]:
    """Whether there is a common card, and the seats whose river may be a discard."""
    dealt_to = info.has_river if info.street == 7 else info.dealt_in
    discards = 0
    for seat in range(game.seats):
        discards += 0 if has(dealt_to, seat) else info.held[seat]
    dealt = RIVER_SLOT * count(dealt_to) + discards
    from_stub = rivers_from_stub(count(dealt_to), dealt, discards, game.reshuffle_muck)
    if info.common or (from_stub == NOT_ENOUGH and info.street < 7):
        return True, 0
    reshuffled = 0
    for order in range(game.seats if game.reshuffle_muck else 0):
        seat = seat_after(game, game.seats - info.position, order) % game.seats
        if has(dealt_to, seat):
            reshuffled |= only(seat) * (from_stub <= 0)
            from_stub -= 1
    return False, reshuffled


@inlined
def deal_from(shuffle: Seed, deck: int, cards: int) -> tuple[Seed, int]:
    left = deck
    while cards > 0 and left:
        shuffle, place = pick(shuffle, left)
        left, cards = left ^ only(place), cards - 1
    return shuffle, deck ^ left


@inlined
def share_of_pot(game: Table, contenders: int, hands: Array, common: int) -> float:
    """Seat 0's."""
    hilo = game.variant == HILO
    high = rank_hand(game.variant, hands[0] | common)
    low = rank_eight_or_better(hands[0] | common) if hilo else 0
    best_high, best_low, highs, lows = high, low, 1, 1
    for seat in range(1, game.seats):
        if has(contenders, seat):
            rival = rank_hand(game.variant, hands[seat] | common)
            highs, best_high = highs + (rival == high), max(best_high, rival)
            rival = rank_eight_or_better(hands[seat] | common) if hilo else 0
            lows, best_low = lows + (rival == low), max(best_low, rival)
    share = (high == best_high) / highs
    return (share + (low == best_low) / lows) / 2 if best_low else share


@compiled
def estimate_equity(game: Table, info: InfoState, samples: int) -> float:
    return equity_beside(game, info, samples, np.nan, np.nan)


@compiled
def equity_beside(game: Table, info: InfoState, samples: int, line: float, other: float) -> float:
    """It stops early once the samples to come cannot carry it across either of two lines.

    The cards in sight seed the samples, so they always get the same answer, in any suits.
    """
    hands, wanted = info.scratch[0], info.scratch[1]
    common_river, reshuffled = foresee_river(game, info)
    shuffle, unseen, muck, contenders = np.uint64(0), info.unseen, 0, 0
    for seat in range(game.seats):
        shuffle = scramble(shuffle + np.uint64(info.known[seat]))
        if not has(info.has_river | info.dealt_in, seat):
            muck |= info.known[seat]
        if has_every_card(info, game, seat):
            contenders |= only(seat) & info.live
        river_seen = count(info.known[seat]) == info.held[seat] or count(info.board[seat]) == 5
        if info.street == 7 and river_seen:
            reshuffled &= ~only(seat)
        own_cards = game.last_street - game.first_slot - common_river - has(reshuffled, seat)
        wanted[seat] = own_cards - count(info.known[seat])
    if not has(contenders, 0):
        return 0.0
    in_hand = info.has_river | info.dealt_in
    for seat in range(game.seats):
        muck &= ~info.known[seat] if has(in_hand, seat) else -1
    # A dead hand's unseen cards matter only in being kept out of a reshuffle with the muck.
    dealt_to = in_hand if reshuffled and muck else contenders
    total, line, other = 0.0, line * samples, other * samples
    for left in range(samples, 0, -1):
        if (total > line or total + left < line) and (total > other or total + left < other):
            return (total + left / 2) / samples
        deck, common = unseen, info.common
        for seat in range(game.seats):
            if has(dealt_to, seat):
                shuffle, dealt = deal_from(shuffle, deck, wanted[seat])
                hands[seat], deck = info.known[seat] | dealt, deck ^ dealt
        if common_river and not common:
            shuffle, common = deal_from(shuffle, deck, 1)
        deck |= muck
        for seat in range(game.seats if reshuffled else 0):
            if has(contenders & reshuffled, seat):
                shuffle, dealt = deal_from(shuffle, deck, 1)
                hands[seat], deck = hands[seat] | dealt, deck ^ dealt
        total += share_of_pot(game, contenders, hands, common)
    return total / samples


@kernel
def _equities(start: int, stop: int, compact: Array, game: Array, at: Array, *rest: Any) -> bool:
    (samples, equities), info = rest, on_stack(INFO_STATE)
    for row in range(start, stop):
        if not read(compact[row], game[0], at[0], info):
            return False
        equities[row] = estimate_equity(game[0], info, samples)
    return True


def equity(observations: Array, rules: Rules, samples: int = 200) -> Array:
    """Estimate each observer's share of the pot if nobody folds, side pots aside.

    Every exposed and folded card counts, and so does a reshuffle or common card on the river.

    Args:
        observations: [n, values], in any form.
        rules: The game.
        samples: How many times to deal the unseen cards.

    Returns:
        [n] shares, from 0 to 1.
    """
    samples, equities = whole_number("samples", samples, 1, 10**9), np.empty(len(observations))
    read_rows(_equities, observations, rules, samples, equities)
    return equities
