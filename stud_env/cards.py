"""Card notation. In the engine a card is `4 * rank + suit`, so cards order as the bring-in does."""

import re
from collections.abc import Iterable

from stud_env.native.kernel import compiled

RANKS = "23456789TJQKA"
SUITS = "cdhs"
UNKNOWN = 52  # a card that was dealt but that nobody recorded

NAMES = (*(rank + suit for rank in RANKS for suit in SUITS), "??")
_NUMBERS = {name.lower(): card for card, name in enumerate(NAMES)}
_SYMBOLS = str.maketrans("♣♦♥♠", SUITS)


@compiled
def rank_card(card: int, for_low: bool) -> int:
    """One card, suits breaking ties: the ace of spades is best, or for lows the ace of clubs."""
    return 51 - (card + 4) % 52 if for_low else card


def parse_cards(cards: str | Iterable[str]) -> list[int]:
    """Read cards as people write them.

    >>> [NAMES[card] for card in parse_cards("as 10H, 2♣??")]
    ['As', 'Th', '2c', '??']
    """
    text = cards if isinstance(cards, str) else " ".join(map(str, cards))
    numbers = []
    for word in re.findall(r"(?:10|[^\s,])[^\s,]?", text):
        name = word.lower().replace("10", "t").translate(_SYMBOLS)
        if name not in _NUMBERS:
            raise ValueError(f"{word!r} is not a card: write a rank and a suit, as in As or Th")
        numbers.append(_NUMBERS[name])
    return numbers
