"""Random numbers (SplitMix64). Every one derives from a seed that the caller holds."""

from typing import Any

import numpy as np

from stud_env.native.kernel import compiled, inlined
from stud_env.native.sets import has

Seed = np.uint64

STRIDE = np.uint64(0x9E3779B97F4A7C15)
# Table t's k-th hand has the seed `seed + t * NEXT_TABLE + k * NEXT_HAND`, modulo 2**64.
NEXT_TABLE = np.uint64(0xD1342543DE82EF95)
NEXT_HAND = np.uint64(0xA0761D6478BD642F)

# What a number is drawn for, so that no two uses of a hand's seed share one.
FOR_EXPOSURE, FOR_OFF_TABLE, FOR_ABSENCE, FOR_ACTION, FOR_SEATING, FOR_OTHER_DEALS = range(1, 7)
FOR_MEMBER = 7


@compiled
def next_hand(seed: Any) -> Any:
    """The seed of the hand after this one. It takes an array of seeds too."""
    return np.add(seed, NEXT_HAND)


@compiled
def scramble(bits: Seed) -> Seed:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@compiled
def uniform(seed: Seed, purpose: int, index: int) -> float:
    """A number in [0, 1) that is the same whatever else has been drawn from the seed."""
    bits = scramble(scramble(seed + STRIDE) ^ scramble(np.uint64(purpose << 32 | index)))
    return float(bits >> np.uint64(11)) / 2.0**53


@inlined
def pick(shuffle: Seed, cards: int) -> tuple[Seed, int]:
    """The shuffle's next state, and the place of one of a set of cards, which must not be empty."""
    while True:
        shuffle += STRIDE
        bits = int(np.int64(scramble(shuffle)))
        place = bits >> 18 & 63
        for shift in range(12, -1, -6):  # a few tries at once spare the processor a wrong guess
            place = bits >> shift & 63 if has(cards, bits >> shift & 63) else place
        if has(cards, place):
            return shuffle, place


@inlined
def card_at(place: int) -> int:
    return 4 * (place & 15) + (place >> 4)


@inlined
def draw(shuffle: Seed, cards: int) -> tuple[Seed, int]:
    shuffle, place = pick(shuffle, cards)
    return shuffle, card_at(place)
