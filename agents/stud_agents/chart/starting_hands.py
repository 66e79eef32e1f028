"""Third-street hands, in the classes that players sort them into."""

from collections.abc import Callable, Sequence

from stud_env import Rules
from stud_env.cards import RANKS

EIGHT, TEN, JACK, KING, ACE = 8, 10, 11, 13, 14


class Start:
    """Three cards, the door card last."""

    def __init__(self, cards: Sequence[str]) -> None:
        ranks = [RANKS.index(card[0]) + 2 for card in cards]
        self.ranks, self.door = sorted(ranks), ranks[-1]
        self.pair = self.ranks[1] if len(set(ranks)) < 3 else 0
        self.buried = ranks[0] == ranks[1]
        self.rolled_up = len(set(ranks)) == 1
        self.suited = len({card[1] for card in cards}) == 1
        self.connected = not self.pair and self.ranks[2] - self.ranks[0] == 2
        self.high_cards = sum(rank >= TEN for rank in ranks)
        self.ace_low = sorted({1 if rank == ACE else rank for rank in ranks})
        self.low_cards = sum(rank <= EIGHT for rank in self.ace_low)


# A hand belongs to the first class that it fits.
Classes = dict[str, Callable[[Start], object]]

HIGH: Classes = {
    "Rolled up": lambda s: s.rolled_up,
    "Split pair, J to A": lambda s: s.pair >= JACK and not s.buried,
    "Split pair, 7 to 10": lambda s: s.pair >= 7 and not s.buried,
    "Split pair, 2 to 6": lambda s: s.pair and not s.buried,
    "Buried pair, J to A": lambda s: s.pair >= JACK,
    "Buried pair, 7 to 10": lambda s: s.pair >= 7,
    "Buried pair, 2 to 6": lambda s: s.pair,
    "Three-flush, K or A high": lambda s: s.suited and s.ranks[2] >= KING,
    "Three-flush, lower": lambda s: s.suited,
    "Three-straight, 10 to A high": lambda s: s.connected and s.ranks[2] >= TEN,
    "Three-straight, lower": lambda s: s.connected,
    "Three high cards (10 to A)": lambda s: s.high_cards == 3,
    "Two high cards": lambda s: s.high_cards == 2,
    "Ace and rags": lambda s: ACE in s.ranks,
    "One high card": lambda s: s.high_cards,
    "Junk": lambda s: True,
}
RAZZ: Classes = {
    "Three to a five": lambda s: not s.pair and s.ace_low[2] <= 5,
    "Three to a six": lambda s: not s.pair and s.ace_low[2] == 6,
    "Three to a seven": lambda s: not s.pair and s.ace_low[2] == 7,
    "Three to an eight": lambda s: not s.pair and s.ace_low[2] == 8,
    "Three to a nine": lambda s: not s.pair and s.ace_low[2] == 9,
    "Two low (A to 8), brick buried": lambda s: s.low_cards == 2 and not (s.pair or _brick_up(s)),
    "Two low, brick showing": lambda s: s.low_cards == 2 and not s.pair,
    "Two low, paired": lambda s: s.low_cards == 2,
    "One low, showing": lambda s: s.low_cards and not _brick_up(s),
    "One low, buried": lambda s: s.low_cards,
    "Junk": lambda s: True,
}
HILO: Classes = {
    "Rolled up": lambda s: s.rolled_up,
    "Pair of aces": lambda s: s.pair == ACE,
    "Three low (A to 8), suited": lambda s: s.low_cards == 3 and s.suited,
    "Three low, straight draw": lambda s: s.low_cards == 3 and s.ace_low[2] - s.ace_low[0] <= 4,
    "Three low with an ace": lambda s: s.low_cards == 3 and ACE in s.ranks,
    "Three low, rough": lambda s: s.low_cards == 3,
    "Pair, 9 to K": lambda s: s.pair > EIGHT,
    "Low pair, low kicker": lambda s: s.pair and s.low_cards == 2,
    "Low pair, high kicker": lambda s: s.pair,
    "Three-flush": lambda s: s.suited,
    "Two low with an ace": lambda s: s.low_cards == 2 and ACE in s.ranks,
    "Two low": lambda s: s.low_cards == 2,
    "Three high cards (10 to A)": lambda s: s.high_cards == 3,
    "Junk": lambda s: True,
}
CLASSES = {"high": HIGH, "razz": RAZZ, "hilo": HILO}


def _brick_up(start: Start) -> bool:
    return EIGHT < start.door < ACE


def classes_of(rules: Rules) -> list[str]:
    if not rules.hole_cards:
        return list(rules.ranks[::-1])
    if rules.solvable:  # few enough to list, with the hole card in brackets
        return [f"({hole}) {door}" for hole in rules.ranks[::-1] for door in rules.ranks[::-1]]
    return list(CLASSES[rules.variant])


def classify(cards: Sequence[str], rules: Rules) -> str:
    """
    >>> classify(["9h", "9c", "As"], Rules())
    'Buried pair, 7 to 10'
    """
    if rules.solvable:
        return " ".join([*(f"({card[0]})" for card in cards[:-1]), cards[-1][0]])
    start = Start(cards)
    return next(name for name, fits in CLASSES[rules.variant].items() if fits(start))
