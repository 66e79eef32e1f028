"""Hands in words."""

from stud_env.cards import RANKS
from stud_env.engine import ranking
from stud_env.native.sets import has

_WORDS = "two three four five six seven eight nine ten jack queen king ace".split()  # noqa: SIM905
WORD = dict(zip(RANKS, _WORDS, strict=True))
ACE_LOW_RANKS = "A23456789TJQK"


def plural(rank: str) -> str:
    return "sixes" if rank == "6" else f"{WORD[rank]}s"


def _descending(ranks: int, order: str) -> list[str]:
    return [order[rank] for rank in reversed(range(13)) if has(ranks, rank)]


def name_high(worth: int) -> str:
    """
    >>> name_high(ranking.value(ranking.FULL_HOUSE, 1 << 12, 1 << 4))
    'aces full of sixes'
    """
    category, ranks, kickers = ranking.read_value(worth)
    top, second, *_ = _descending(ranks, RANKS) + _descending(kickers, RANKS) + ["2"]
    return {
        ranking.HIGH_CARD: f"{WORD[top]} high",
        ranking.PAIR: f"a pair of {plural(top)}",
        ranking.TWO_PAIR: f"two pair, {plural(top)} and {plural(second)}",
        ranking.TRIPS: f"three {plural(top)}",
        ranking.STRAIGHT: f"a straight, {WORD[top]} high",
        ranking.FLUSH: f"a flush, {WORD[top]} high",
        ranking.FULL_HOUSE: f"{plural(top)} full of {plural(second)}",
        ranking.QUADS: f"four {plural(top)}",
        ranking.STRAIGHT_FLUSH: f"a straight flush, {WORD[top]} high",
    }[category]


def name_low(worth: int) -> str:
    """
    >>> name_low(ranking.LOW_BASE - ranking.value(ranking.HIGH_CARD, 0b1001111, 0))
    '7-4-3-2-A low'
    """
    category, ranks, kickers = ranking.read_value(ranking.LOW_BASE - worth)
    copies = {ranking.HIGH_CARD: 1, ranking.TRIPS: 3, ranking.FULL_HOUSE: 3, ranking.QUADS: 4}
    made = [
        rank for rank in _descending(ranks, ACE_LOW_RANKS) for _ in range(copies.get(category, 2))
    ]
    rest = _descending(kickers, ACE_LOW_RANKS) * (2 if category == ranking.FULL_HOUSE else 1)
    return f"{'-'.join(made + rest)} low"
