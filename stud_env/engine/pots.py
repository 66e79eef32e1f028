"""The showdown and the pots (6)."""

from stud_env.engine import log
from stud_env.engine.customs import (
    ODD_CHIPS_BY_FIVE,
    ODD_CHIPS_BY_SEAT,
    ODD_CHIPS_TO_FIRST,
    follows,
)
from stud_env.engine.ranking import best_card, rank_eight_or_better, rank_hand
from stud_env.engine.state import (
    HIGH,
    HILO,
    RAZZ,
    SLOTS,
    Table,
    cards_in,
    common_cards,
    covers,
    seat_after,
)
from stud_env.native.kernel import compiled
from stud_env.native.records import Array
from stud_env.native.sets import count, first, has, only

NO_LIMIT = 1 << 62


@compiled
def give_back(table: Table, seat: int, above: int) -> None:
    chips = table.chips[seat].committed - above
    if chips > 0:
        table.chips[seat].committed -= chips
        table.chips[seat].stack += chips
        log.note(table, log.UNCALLED, seat, 0, chips)


@compiled
def claim(table: Table, seat: int) -> int:
    """The most that a live hand can win from each opponent."""
    return table.chips[seat].committed if has(table.all_in, seat) else NO_LIMIT


@compiled
def return_unmatched_chips(table: Table) -> None:
    """6.1. A dead hand's chips stay in, as far as any live hand can win them."""
    for seat in range(table.seats):
        matched = 0
        for other in range(table.seats):
            if other != seat and has(table.live, seat):
                matched = max(matched, table.chips[other].committed)
            elif other != seat and has(table.live, other):
                matched = max(matched, claim(table, other))
        give_back(table, seat, matched)


@compiled
def best_of(table: Table, seats: int, worth: Array) -> int:
    """Those of the seats that are worth most."""
    winners, best = 0, -NO_LIMIT
    for seat in range(table.seats):
        if has(seats, seat) and worth[seat] >= best:
            winners = only(seat) | (winners if worth[seat] == best else 0)
            best = worth[seat]
    return winners


@compiled
def winners_among(table: Table, contenders: int) -> tuple[int, int]:
    """The seats that win the pot or its high half, and those that win its low half."""
    contenders = best_of(table, contenders, table.standing)  # the last hands are never killed (7.7)
    lows = best_of(table, contenders, table.low_strength)
    qualifies = table.low_strength[first(lows)] > 0
    return best_of(table, contenders, table.strength), lows if qualifies else 0


@compiled
def last_rivals(table: Table, seat: int) -> int:
    """Those who contest a hand's last pot, which is its best chance."""
    rivals = 0
    for other in range(table.seats):
        if has(table.live, other) and covers(table, other, seat):
            rivals |= only(other)
    return best_of(table, rivals, table.standing)


@compiled
def show_down(table: Table) -> None:
    """Rank the live hands, and show or muck each in turn (6.4)."""
    for seat in range(table.seats):
        if has(table.live, seat):
            cards = cards_in(table, seat, table.held[seat]) | common_cards(table)
            table.strength[seat] = rank_hand(table.variant, cards)
            table.low_strength[seat] = rank_eight_or_better(cards) if table.variant == HILO else 0
    for steps in range(table.seats):
        seat = seat_after(table, table.last_aggressor, steps)
        if has(table.live, seat):
            rivals = last_rivals(table, seat)
            highs, lows = winners_among(table, rivals & table.shown | only(seat))
            if has(rivals & (highs | lows | table.all_in), seat):
                table.shown |= only(seat)
            log.note(table, log.SHOWS if has(table.shown, seat) else log.MUCKS, seat)


@compiled
def slots_that_play(table: Table, seat: int, for_low: bool) -> int:
    """Those of any best five."""
    variant, common, playing = RAZZ if for_low else HIGH, common_cards(table), 0
    best = rank_hand(variant, cards_in(table, seat, table.held[seat]) | common)
    for slots in range(1 << SLOTS):
        five = cards_in(table, seat, slots)
        five |= common if count(slots) == 4 else 0
        if not slots & ~table.held[seat] and count(five) == 5 and rank_hand(variant, five) == best:
            playing |= slots
    return playing


@compiled
def claim_to_odd_chip(table: Table, seat: int, for_low: bool) -> int:
    slots = int(table.held[seat])
    if follows(table, ODD_CHIPS_BY_FIVE):
        slots = slots_that_play(table, seat, for_low)
    elif follows(table, ODD_CHIPS_BY_SEAT):
        slots = 0
    # The seat settles it between hands that nobody recorded.
    return best_card(table, seat, slots, for_low) * 8 - seat


@compiled
def split(table: Table, chips: int, winners: int, for_low: bool, detail: int) -> None:
    """Equal shares, with the odd chips going by best card (6.3)."""
    share, odd_chips = divmod(chips, count(winners))
    for seat in range(table.seats):
        if has(winners, seat):
            ahead = 0
            for other in range(table.seats if odd_chips else 0):
                if has(winners, other):
                    theirs = claim_to_odd_chip(table, other, for_low)
                    ahead += theirs > claim_to_odd_chip(table, seat, for_low)
            won = share + (ahead < odd_chips)
            if follows(table, ODD_CHIPS_TO_FIRST):
                won = share + odd_chips * (seat == first(winners))
            table.chips[seat].stack += won
            log.note(table, log.WINS, seat, detail, won)


@compiled
def award(table: Table, number: int, chips: int, contenders: int) -> None:
    if count(contenders) == 1:
        split(table, chips, contenders, False, number | log.UNCONTESTED)
        return
    highs, lows = winners_among(table, contenders)
    if lows == 0 or (lows == highs and not follows(table, ODD_CHIPS_TO_FIRST)):
        both = log.HIGH_HALF | log.LOW_HALF if lows else 0
        split(table, chips, highs, table.variant == RAZZ, number | both)
    else:
        split(table, chips - chips // 2, highs, False, number | log.HIGH_HALF)
        split(table, chips // 2, lows, True, number | log.LOW_HALF)


@compiled
def all_winners(table: Table) -> int:
    winners = 0
    for seat in range(table.seats):
        if has(table.live, seat):
            highs, lows = winners_among(table, last_rivals(table, seat))
            winners |= highs | lows
    return winners


@compiled
def settle(table: Table) -> None:
    return_unmatched_chips(table)
    if count(table.live) > 1:
        show_down(table)
    contenders, number, floor = table.live, 0, 0
    if follows(table, ODD_CHIPS_TO_FIRST) and count(table.live) > 1:
        contenders = all_winners(table)
    while contenders:  # each all-in level closes a pot
        level = NO_LIMIT
        for seat in range(table.seats):
            if has(contenders, seat):
                level = min(level, claim(table, seat))
        chips, table.dead_money = table.dead_money, 0
        for seat in range(table.seats):
            chips += max(min(table.chips[seat].committed, level) - floor, 0)
        if chips:
            award(table, number, chips, contenders)
            number += 1
        for seat in range(table.seats):
            if claim(table, seat) <= level:
                contenders &= ~only(seat)
        floor = level
    for seat in range(table.seats):
        table.chips[seat].committed = 0
