"""The tables that an agent trains at, and so those that it may play."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from stud_agents.settings import Settings, Share
from stud_env import Array, Rules, Tables
from stud_env.rules import MAX_CHIPS, MAX_RAISES
from stud_env.tables import fresh_seeds

SHORTEST, DEEPEST = 0.5, 30  # of a short stack, in small bets
FEWEST_RAISES = 3
# The seats of an iteration's games, each with an even share of its decisions. Heads-up play is
# the hardest to make safe, so it comes most often.
SEATS = 2, 2, 2, 2, 2, 3, 4, 5, 6, 7, 8


@dataclass(frozen=True)
class TableSettings(Settings):
    short_stacks: Share = 0.15
    """In the full game, the hands that are dealt with short stacks in place of the rules' own."""


class Coverage(NamedTuple):
    """The tables of one variant that an agent was trained for. Amounts are in small bets."""

    fewest_seats: int
    most_seats: int
    most_ante: float = 1
    most_big_bet: int = 3
    most_raises: int = MAX_RAISES

    def games(self, rules: Rules, rng: np.random.Generator) -> Iterator[tuple[Rules, float]]:
        """One iteration's games, each with its share of the decisions."""
        each = [seats for seats in SEATS if self.fewest_seats <= seats <= self.most_seats]
        for number, seats in enumerate(each):
            usual = number % 2 == 0 if seats == 2 else rng.random() < 0.25
            yield self.game(rules, seats, usual, rng), 1 / len(each)

    def game(self, rules: Rules, seats: int, usual: bool, rng: np.random.Generator) -> Rules:
        """At the rules' own stakes if `usual`, and otherwise at any, with any house rules."""
        if usual:
            return replace(rules, num_players=seats, stacks=50 * rules.small_bet)

        def mostly(common: tuple[int, int], rare: tuple[int, int]) -> int:
            return int(rng.integers(*(common if rng.random() < 0.6 else rare), endpoint=True))

        bet = 20
        return replace(
            rules,
            num_players=seats,
            ante=mostly((1, bet // 3), (0, int(self.most_ante * bet))),
            bring_in=mostly((bet // 5, bet // 2), (1, bet - 1)),
            small_bet=bet,
            big_bet=mostly((2 * bet, 2 * bet), (2 * bet, self.most_big_bet * bet)),
            stacks=50 * bet,
            max_raises=mostly((FEWEST_RAISES,) * 2, (FEWEST_RAISES, self.most_raises)),
            open_pair_big_bet=bool(rng.random() < 0.8),
        )

    def lacks(self, rules: Rules) -> list[str]:
        """What lies outside it, in words."""
        spans: dict[str, tuple[int, int | Fraction, float]] = {
            "num_players": (self.fewest_seats, rules.num_players, self.most_seats),
            "ante / small_bet": (0, Fraction(rules.ante, rules.small_bet), self.most_ante),
            "big_bet / small_bet": (2, Fraction(rules.big_bet, rules.small_bet), self.most_big_bet),
            "max_raises": (FEWEST_RAISES, rules.max_raises, self.most_raises),
        }
        return [
            f"{name} {f'is from {low} to' if low < high else '='} {Fraction(high)}, not {value}"
            for name, (low, value, high) in spans.items()
            if not low <= value <= high
        ]


def misfits(trained: Rules, wanted: Rules, coverage: Coverage | None) -> list[str]:
    """Why an agent cannot play at a table; nothing, if it can."""
    if coverage is None:
        return trained.differences(wanted)
    if (trained.variant, trained.solvable) == (wanted.variant, wanted.solvable):
        return coverage.lacks(wanted)
    alike = replace(trained, num_players=wanted.num_players, stacks=1)
    return alike.differences(wanted, stakes=False)


def deal_mixed(tables: Tables, short_share: float, rng: np.random.Generator) -> Array:
    """Deal every table, some with short stacks, and return the hands' seeds."""
    rules = tables.rules
    if short_share and not rules.solvable:
        shape = len(tables), rules.num_players
        short = (rng.random((len(tables), 1)) < short_share) & (rng.random(shape) < 0.75)
        depths = np.exp(rng.uniform(np.log(SHORTEST), np.log(DEEPEST), shape))
        stacks = rules.ante + np.ceil(depths * rules.small_bet).astype(np.int64)
        tables.set_stacks(np.where(short, stacks.clip(max=MAX_CHIPS), rules.starting_stacks))
    seeds = fresh_seeds(rng, len(tables))
    tables.deal(seeds)
    return seeds
