"""A hand's outlook: the chance of each class of hand that it may end as, given the live cards.

It is counted and not sampled, so one dead card moves it, even among eight hands. Different hands
are taken to be independent, and hands of one class to tie.
"""

from math import comb
from typing import Annotated, Any, Protocol

import numpy as np

from stud_env import Array
from stud_env.engine.ranking import ONE_OF_EACH_SUIT, rank_counts, ranks_of_suit
from stud_env.engine.state import HILO, RAZZ, Table
from stud_env.native.kernel import compiled, inlined
from stud_env.native.records import Rate, record_type
from stud_env.native.sets import count

# The first class of each category of high hand. Below a straight, each top rank is a class.
PAIR, TWO_PAIR, TRIPS, STRAIGHT, FLUSH, FULL_HOUSE = 13, 26, 39, 52, 53, 54
CLASSES = 56
HIGH, LOW = 0, 1
ACE = 12
MOST = 7  # cards to come are fewer
CHOOSE = np.array([[comb(cards, drawn) for drawn in range(8)] for cards in range(53)], np.float32)

ByClass = Annotated[Array, (np.float32, (2, CLASSES))]  # HIGH and LOW, each from the worst class


class Outlook(Protocol):
    """Of one hand, or of the best of several."""

    chance: ByClass
    beaten_by: ByClass  # the chance that a hand of each class beats it, with ties counted half
    no_low: Rate  # the chance that it makes no eight or better


class Draws(Protocol):
    """A hand and the cards that it may get. Each count of ways is listed by the cards drawn."""

    held: Annotated[Array, (np.int64, 14)]  # of each rank, with the ace at both ends
    live: Annotated[Array, (np.int64, 14)]
    unpaired: Annotated[Array, (np.float32, MOST)]  # ways to pair none of the ranks so far
    no_trips: Annotated[Array, (np.float32, MOST)]
    # Ways to finish the hand, after so many cards, and pair no rank above each.
    finishing: Annotated[Array, (np.float32, (13, MOST + 3))]
    distinct: Annotated[Array, (np.float64, 4)]  # ways to draw one each of so many new ranks
    spare: Annotated[Array, (np.float64, 4)]  # times the `spare_cards` of those ranks


OUTLOOK, DRAWS = record_type(Outlook), record_type(Draws)


@inlined
def low_class(fifth: int, fourth: int) -> int:
    """By its two highest ranks, where the ace is 0. Class 0 is a low with a pair in it."""
    return 1 + (12 - fifth) * (7 + fifth) // 2 + fifth - 1 - fourth


EIGHT_OR_BETTER = low_class(7, 6)


@inlined
def ways(cards: int, drawn: int) -> Any:
    """The binomial coefficient, as a float32."""
    return CHOOSE[np.uint64(cards), np.uint64(max(drawn, 0))] * np.float32(drawn >= 0)


@inlined
def ways_to_finish(cards: float, drawn: int) -> float:
    """The same for the two cards at most that follow five ranks. `cards` need not be whole."""
    return max((drawn == 0) + cards * (drawn == 1) + cards * (cards - 1) / 2 * (drawn == 2), 0.0)


@inlined
def spare_cards(live: int) -> float:
    """Drawing at least one of a rank is nearly: one of its `live` cards, and any of so many."""
    return (live - 1) / 2


@compiled
def count_pairs(chance: Array, draws: Draws, cards: int, to_come: int, deals: float) -> None:
    """High cards, pairs, two pairs and trips, each by its top rank.

    The ways to draw from several ranks multiply as polynomials do, where a power counts cards.
    """
    finishing, unpaired, no_trips = draws.finishing, draws.unpaired, draws.no_trips
    for drawn in range(MOST):
        finishing[ACE, drawn] = (drawn == to_come) / deals
        unpaired[drawn] = no_trips[drawn] = drawn == 0
    for rank in range(ACE, 0, -1):
        held, live = draws.held[rank + 1], draws.live[rank + 1]
        none, one = np.float32(held <= 1), np.float32(live * (held == 0))
        for drawn in range(MOST):
            after = none * finishing[rank, drawn] + one * finishing[rank, drawn + 1]
            finishing[rank - 1, drawn] = after
    lower, ranks = np.float32(0), rank_counts(cards)[0]
    for rank in range(13):
        held, live = draws.held[rank + 1], draws.live[rank + 1]
        pair = paired = trips = at_most = np.float32(0)
        for drawn in range(MOST):
            rest = finishing[rank, drawn + max(2 - held, 0)]
            pair, paired = pair + unpaired[drawn] * rest, paired + no_trips[drawn] * rest
            trips += unpaired[drawn] * finishing[rank, drawn + max(3 - held, 0)]
        chance[PAIR + rank] = pair * ways(live, 2 - held)
        chance[TWO_PAIR + rank] = (paired - pair) * ways(live, 2 - held)
        chance[TRIPS + rank] = trips * ways(live, 3 - held)
        extend(unpaired, live, 1 - held)
        extend(no_trips, live, 2 - held)
        at_most = unpaired[np.uint64(to_come)] * np.float32((ranks >> rank <= 1) / deals)
        chance[rank], lower = at_most - lower, at_most


@inlined
def extend(counts: Array, live: int, room: int) -> None:
    """Count in one more rank, from which up to `room` cards may be drawn: two at most."""
    none, one = np.float32(room >= 0), np.float32(live * (room >= 1))
    two, one_fewer, two_fewer = ways(live, 2) * np.float32(room >= 2), np.float32(0), np.float32(0)
    for drawn in range(MOST):
        before = counts[drawn]
        counts[drawn] = none * before + one * one_fewer + two * two_fewer
        one_fewer, two_fewer = before, one_fewer


@compiled
def count_straights(draws: Draws, unseen: int, to_come: int) -> float:
    """Each is counted once, as five ranks in a row without the next."""
    straights = 0.0
    for bottom in range(10):
        missing, cards, filling = 0, 0, 1
        for rank in range(5):
            lacks, live = draws.held[bottom + rank] == 0, draws.live[bottom + rank]
            missing, cards = missing + lacks, cards + live * lacks
            filling *= live if lacks else 1
        free = count(unseen) - cards + (cards - missing) / 2  # with their `spare_cards`
        if bottom < 9:
            free, filling = free - draws.live[bottom + 5], filling * (draws.held[bottom + 5] == 0)
        straights += filling * ways_to_finish(free, to_come - missing)
    return straights


@compiled
def count_flushes(cards: int, unseen: int, to_come: int) -> float:
    flushes = 0.0
    for suit in range(4):
        live = count(ranks_of_suit(unseen, suit))
        for suited in range(max(5 - count(ranks_of_suit(cards, suit)), 0), to_come + 1):
            flushes += ways(live, suited) * ways(count(unseen) - live, to_come - suited)
    return flushes


@compiled
def foresee_high(chance: Array, draws: Draws, cards: int, unseen: int, to_come: int) -> None:
    deals = ways(count(unseen), to_come)
    count_pairs(chance, draws, cards, to_come, deals)
    flush = count_flushes(cards, unseen, to_come) / deals
    straight = count_straights(draws, unseen, to_come) / deals * (1 - flush)
    chance[STRAIGHT], chance[FLUSH] = straight, flush
    # Those two take five ranks, so they come out of the hands that were counted as weakest.
    owed, left = straight + flush, 1.0
    for first, stop in (0, TWO_PAIR), (TWO_PAIR, STRAIGHT):
        total = 1e-12
        for each in range(first, stop):
            total += chance[each]
        kept, owed, left = max(1 - owed / total, 0.0), max(owed - total, 0.0), left - total
        for each in range(first, stop):
            chance[each] *= kept
    chance[FULL_HOUSE] = max(left, 0.0)


@compiled
def foresee_low(chance: Array, draws: Draws, unseen: int, to_come: int) -> None:
    """A class has three distinct ranks below its fourth, and none between that and its fifth."""
    distinct, spare, deals = draws.distinct, draws.spare, ways(count(unseen), to_come)
    chance[:], distinct[:], spare[:] = 0, 0, 0
    distinct[0], needed, free, paired = 1, 3, float(count(unseen)), 1.0
    for fourth in range(ACE):
        held, live = draws.held[fourth], draws.live[fourth]
        if needed >= 0 and distinct[needed]:
            left = to_come - needed - (not held)
            lows = distinct[needed] * (1 if held else live) / deals
            others = free + spare[needed] / distinct[needed]
            others += 0 if held else spare_cards(live) - live
            for fifth in range(fourth + 1, 13 if left >= 0 else 0):
                top, index = draws.live[fifth], low_class(fifth, fourth)
                if draws.held[fifth]:
                    chance[index] = lows * ways_to_finish(others, left)
                    paired -= chance[index]
                    break
                others -= top
                chance[index] = lows * top * ways_to_finish(others + spare_cards(top), left - 1)
                paired -= chance[index]
        needed, free = needed - (held > 0), free - live * (held == 0)
        for some in range(0 if held else 3, 0, -1):
            spare[some] += live * (spare[some - 1] + distinct[some - 1] * spare_cards(live))
            distinct[some] += live * distinct[some - 1]
    chance[0] = max(paired, 0.0)


@inlined
def halves(game: Table) -> range:
    """HIGH, LOW or both: the ways in which a hand can win."""
    return range(int(game.variant == RAZZ), 1 + (game.variant == RAZZ or game.variant == HILO))


@compiled
def foresee(outlook: Outlook, draws: Draws, game: Table, cards: int, unseen: int) -> None:
    """Fill in the outlook of some cards, if the rest of their hand comes from the `unseen`."""
    wanted = game.last_street - game.first_slot - count(cards)
    to_come = max(min(wanted, count(unseen), MOST - 1), 0)
    for rank in range(13):
        draws.held[rank + 1] = count(cards & ONE_OF_EACH_SUIT << rank)
        draws.live[rank + 1] = count(unseen & ONE_OF_EACH_SUIT << rank)
    draws.held[0], draws.live[0] = draws.held[13], draws.live[13]
    for half in halves(game):
        chance, worse = outlook.chance[half], np.float32(0)
        if half == HIGH:
            foresee_high(chance, draws, cards, unseen, to_come)
        else:
            foresee_low(chance, draws, unseen, to_come)
        for each in range(CLASSES):
            outlook.beaten_by[half, each] = worse + chance[each] * np.float32(0.5)
            worse += chance[each]
    outlook.no_low = 1 - chance_of(outlook, LOW, EIGHT_OR_BETTER)


@inlined
def chance_of(outlook: Outlook, half: int, least: int) -> float:
    """Of ending in the class `least`, or a better."""
    return float(1 - outlook.beaten_by[half, least] + outlook.chance[half, least] / 2)


@compiled
def empty_field(field: Outlook) -> None:
    field.beaten_by[:], field.no_low = 1, 1


@compiled
def join(field: Outlook, rival: Outlook, game: Table) -> None:
    """Make a field the best of itself and one more hand."""
    field.no_low *= rival.no_low
    for half in halves(game):
        for each in range(CLASSES):
            field.beaten_by[half, each] *= rival.beaten_by[half, each]


@compiled
def chance_to_win(own: Outlook, field: Outlook, game: Table, half: int) -> float:
    least, chance = EIGHT_OR_BETTER if half == LOW and game.variant == HILO else 0, own.chance[half]
    even = odd = np.float32(0)  # two sums need not wait for each other
    for each in range(np.uint64(least), np.uint64(CLASSES), np.uint64(2)):
        even += chance[each] * field.beaten_by[half, each]
        odd += chance[each | np.uint64(1)] * field.beaten_by[half, each | np.uint64(1)]
    return float(even + odd)


@compiled
def share_against(own: Outlook, field: Outlook, game: Table) -> float:
    """The share of the pot that a hand expects at a showdown: its equity."""
    if game.variant != HILO:
        return chance_to_win(own, field, game, LOW if game.variant == RAZZ else HIGH)
    high, low = chance_to_win(own, field, game, HIGH), chance_to_win(own, field, game, LOW)
    return (high * (1 + own.no_low * field.no_low) + low) / 2
