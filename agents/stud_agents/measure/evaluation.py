"""What agents win from each other, on deals that are played once from each seat."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil, hypot, inf
from numbers import Real
from typing import Any, Literal, get_args

from stud_agents.catalog import YARDSTICK, plays, rules_for
from stud_agents.measure.duplicate import Seatings
from stud_agents.measure.figures import Figure
from stud_agents.measure.matches import DuplicateMatch
from stud_agents.measure.spots import searching_adds
from stud_agents.search.sampling import has_late_streets
from stud_env import Agent, Array, CompactPolicy, Rules, Tables, compact_policy
from stud_env.history import write_hands
from stud_env.policies import SCRIPTED, name_of
from stud_env.rules import refuse_unknown, whole_number
from stud_env.staging import checked_seed

Estimator = Literal["auto", "duplicate", "aivat"]

DEFAULT_HANDS = 100_000
MAX_HANDS = 10**8
FEW_HANDS = 2000  # whose luck is taken out in seconds, however fast they were played
FIRST_DEALS, MOST_GROWTH = 200, 8  # of a match that is played to a precision
HANDS_A_SPOT, FEWEST_SPOTS = 500, 20


@dataclass(frozen=True)
class Evaluation:
    """The outcome of `evaluate`. Its figures are in msb/hand, with 95% intervals."""

    hands: int
    """That each agent played."""
    results: list[Figure]
    """What each agent wins in one seat, in the order that they were named."""
    variance_removed: float
    """The share of the first result's squared interval that independent hands would have added."""
    rules: Rules
    spots: int = 0
    """Where a searching agent's late play was scored, over ranges, and added to its blueprint's."""
    estimator: Estimator = "duplicate"
    """`duplicate` only pairs the deals. `aivat` also takes out the luck of cards and choices."""
    raw: Sequence[Figure] = ()
    """The results as the chips fell, with the luck left in."""
    among: str | None = None
    """The field among which each agent sat, if they did not meet each other."""
    difference: Figure | None = None
    """Among a field, the first agent's result less the second's."""
    replies: Sequence[dict[str, int] | None] = ()
    """For each player of text: the replies `given`, those `unreadable`, and its `forfeits`."""


def evaluate(
    agents: Sequence[Agent],
    rules: Rules | None = None,
    *,
    hands: int | None = None,
    precision: float | None = None,
    among: Agent | None = None,
    estimator: Estimator = "auto",
    seed: int = 0,
    save: str | os.PathLike[str] | None = None,
    plain: bool = False,
) -> Evaluation:
    """Play a match, with every deal played once from each seat, and say what each agent wins.

    Args:
        agents: Two to eight, seated in order. The last fills any spare seats.
        rules: The game. By default it is the first that an agent brings.
        hands: How many, rounded up to whole rotations: 100,000 by default. With `precision`, the
            most to play.
        precision: Play until the 95% intervals are within so many msb/hand either way.
        among: Seat each of two agents alone among copies of this one, with the same cards.
        estimator: `auto` takes the luck out of up to 2,000 hands, and out of slow players' hands.
        seed: Decides the cards, and the draws from the policies' probabilities.
        save: A new .phhs file for the hands.
        plain: Play out a searching agent's hands. Otherwise it is scored through its blueprint and
            some spots, unless the hands are few or are to be saved.
    """
    seated = [*agents] if among is None else [*agents, among]
    rules = Rules.of(rules or rules_for(seated, len(agents)))
    seats, arrange = (
        rules.num_players,
        Seatings.at_one_table if among is None else Seatings.among_a_field,
    )
    seatings = arrange(agents, seats)
    refuse_unknown("estimator", [estimator], get_args(Estimator))
    if precision is not None and not (isinstance(precision, Real) and 0 < precision < inf):
        raise ValueError(f"precision is a positive number of msb/hand, not {precision!r}")
    most = (MAX_HANDS if precision else DEFAULT_HANDS) if hands is None else hands
    most = whole_number("hands", most, 2 * seats, MAX_HANDS)
    policies, names = [compact_policy(each, rules) for each in seated], [*map(name_of, seated)]
    by_spots = has_late_streets(rules) and not rules.solvable and most > HANDS_A_SPOT
    by_spots &= any(each.blueprint is not each for each in policies) and not (plain or save)
    aivat = estimator == "aivat" if estimator != "auto" else (most <= FEW_HANDS or None)
    playing = [each.blueprint for each in policies] if by_spots else policies
    match = DuplicateMatch(playing, seatings, rules, checked_seed(seed), aivat)
    scoring = _Scoring(match, policies if by_spots else (), seatings)
    before = [dict(policy.replies or {}) for policy in policies]
    played = scoring.play(ceil(most / seats), precision, may_fall_short=hands is not None)
    if save is None:
        deque(played, maxlen=0)
    else:
        write_hands(save, _histories(played, names))
    replies = [
        {kind: count - earlier[kind] for kind, count in (policy.replies or {}).items()} or None
        for policy, earlier in zip(policies[: len(agents)], before, strict=False)
    ]
    outcome = scoring.evaluation(names[: len(agents)], None if among is None else names[-1])
    return replace(outcome, replies=replies)


class _Scoring:
    """A match, with what any `searching` policies add in spots to their blueprints' play of it."""

    def __init__(
        self, match: DuplicateMatch, searching: Sequence[CompactPolicy], seatings: Seatings
    ) -> None:
        self.match, self.searching, self.seatings = match, searching, seatings
        self.spots, self.added = 0, [Figure()] * seatings.weights.shape[-1]

    def play(
        self, most: int, precision: float | None, may_fall_short: bool
    ) -> Iterator[tuple[Tables, Array]]:
        """Up to `most` deals. Stopping by the width, and not the result, keeps an interval true."""
        deals = min(FIRST_DEALS, most) if precision else most
        while True:
            yield from self.match.play_to(deals)
            self._score_spots(deals * self.match.rules.num_players // HANDS_A_SPOT)
            widest = max(figure.ci95 for figure in self.figures())
            if not precision or widest <= precision or deals == most:
                return
            needed = deals * (widest / precision) ** 2
            if needed > MOST_GROWTH * most and not may_fall_short:
                raise ValueError(f"± {precision:g} would take more than {MAX_HANDS:,} hands")
            deals = min(ceil(1.03 * needed), MOST_GROWTH * deals, most)

    def _score_spots(self, wanted: int) -> None:
        if self.searching and (more := max(wanted, FEWEST_SPOTS) - self.spots) > 0:
            match, share = self.match, more / (self.spots + more)
            seed = [match.seed, 1 + self.spots]
            new = searching_adds(self.searching, self.seatings, match.rules, more, seed)
            both = zip(self.added, new, strict=True)
            self.added = [old * (1 - share) + fresh * share for old, fresh in both]
            self.spots += more

    def figures(self, raw: bool = False) -> list[Figure]:
        tally = self.match.raw if raw else self.match.tally
        return [Figure(*tally.winnings(number)) + late for number, late in enumerate(self.added)]

    def evaluation(self, names: Sequence[str], among: str | None) -> Evaluation:
        match, figures = self.match, self.figures()
        unpaired = hypot(match.raw.unpaired_ci95(0), self.added[0].ci95)  # spots are not paired
        unnamed = Evaluation(
            hands=match.raw.deals * match.rules.num_players,
            results=figures[: len(names)],
            variance_removed=max(1 - (figures[0].ci95 / unpaired) ** 2, 0.0) if unpaired else 0.0,
            rules=match.rules,
            spots=self.spots,
            estimator="aivat" if match.aivat else "duplicate",
            raw=self.figures(raw=True)[: len(names)],
            among=among,
            difference=None if among is None else replace(figures[-1], agent=" less ".join(names)),
        )
        return named(unnamed, names)


def _histories(played: Iterator[tuple[Tables, Array]], names: Sequence[str]) -> Iterator[Any]:
    for tables, line_up in played:
        for index in range(len(tables)):
            yield tables.hand(index), [names[agent] for agent in line_up]


def named(match: Evaluation, names: Sequence[str]) -> Evaluation:
    def each(figures: Sequence[Figure]) -> list[Figure]:
        return [replace(f, agent=name) for f, name in zip(figures, names, strict=True)]

    return replace(match, results=each(match.results), raw=each(match.raw))


def report_card(agent: Agent, rules: Rules | None = None, **options: Any) -> dict[str, Evaluation]:
    """The agent's match against each standard opponent, by the opponent's name.

    They are `yardstick`, if it plays this game, and the scripted agents. The `options` are those of
    `evaluate`.
    """
    rules = Rules.of(rules or rules_for([agent]))
    policy, opponents = compact_policy(agent, rules), [YARDSTICK] * plays(YARDSTICK, rules)
    return {
        name: named(evaluate([policy, name], rules, **options), [name_of(agent), name])
        for name in (*opponents, *SCRIPTED)
    }
