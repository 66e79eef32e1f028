"""What agents win from each other, when each takes every seat in turn."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil, hypot, inf
from numbers import Real
from typing import Any, Literal, get_args

from stud_agents.catalog import YARDSTICK, plays, rules_for
from stud_agents.measure.duplicate import Seatings, may_repeat_deals, seed_of_match
from stud_agents.measure.figures import Figure
from stud_agents.measure.matches import RotatingMatch
from stud_agents.measure.spots import searching_adds
from stud_agents.measure.stopping import keeping_finished
from stud_env import Agent, Array, CompactPolicy, Rules, Tables, compact_policy
from stud_env.history import write_hands
from stud_env.policies import SCRIPTED, name_of
from stud_env.rules import refuse_unknown, whole_number
from stud_env.staging import checked_seed

Estimator = Literal["auto", "duplicate", "aivat"]

DEFAULT_HANDS = 100_000
DEFAULT_SLOW_HANDS = 1000  # with a player of text, or a search that has to be played out
MAX_HANDS = 10**8
# Taking the luck out costs a millisecond a hand. Past so many hands, more of them do more in that
# time: for cheap players, and probably for those whose speed is not known.
FEW_HANDS, FEW_OF_A_GUEST = 2000, 20_000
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
    estimator: Literal["duplicate", "aivat", "raw"] = "duplicate"
    """`aivat` takes out the luck of cards and choices. `duplicate` only pairs the deals, and `raw`
    is what is left of that where the deals are fresh."""
    raw: Sequence[Figure] = ()
    """The results as the chips fell, with the luck left in."""
    among: str | None = None
    """The field among which each agent sat, if they did not meet each other."""
    difference: Figure | None = None
    """Among a field, the first agent's result less the second's."""
    replies: Sequence[dict[str, int] | None] = ()
    """For each player of text: the replies `given`, those `unreadable`, and its `forfeits`."""
    fresh_deals: bool = False
    """Whether no deal was played twice, because a player is not known to be `memoryless`."""

    def __str__(self) -> str:
        won = ", ".join(f"{figure.agent} {figure}" for figure in self.results)
        return f"{won} msb/hand, over {self.hands:,} hands"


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
    """Play a match, in which the agents take every seat in turn, and say what each wins.

    If all are `memoryless`, each deal is played once from each seat. If a player raises, so does
    this, and the exception's `finished` is the result so far, or None.

    Args:
        agents: Two to eight, seated in order. The last fills any spare seats.
        rules: The game. By default it is the first that an agent brings.
        hands: How many, rounded up to whole rotations. With `precision`, the most to play. It is
            100,000 by default, or 1,000 with a player of text or a guest of a searching agent.
        precision: Play until the 95% intervals are within so many msb/hand either way.
        among: Seat each of two agents alone among copies of this one.
        estimator: `auto` takes the luck out of short matches and slow players' hands, unless that
            widens an interval.
        seed: Decides the cards, and the draws from the policies' probabilities.
        save: A new .phhs file for the hands.
        plain: Play out a searching agent's hands. Otherwise it is scored through its blueprint and
            some spots, unless the hands are few or are to be saved, or a rival is not `cheap`.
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
    policies, names = [compact_policy(each, rules) for each in seated], [*map(name_of, seated)]
    searching = [each for each in policies if each.blueprint is not each]
    # Scoring by spots asks every player about hands that it never held.
    guests = [each for each in policies if not (each.cheap or each in searching)]
    slow = any(each.replies is not None for each in policies) or bool(searching and guests)
    usual = MAX_HANDS if precision else DEFAULT_SLOW_HANDS if slow else DEFAULT_HANDS
    most = whole_number("hands", usual if hands is None else hands, 2 * seats, MAX_HANDS)
    by_spots = not (rules.untidy or rules.solvable) and most > HANDS_A_SPOT
    by_spots &= bool(searching) and not (guests or plain or save)
    playing = [each.blueprint for each in policies] if by_spots else policies
    aivat = estimator == "aivat" or (
        estimator == "auto" and _worth_taking_luck_out(playing, most, bool(precision))
    )
    match = RotatingMatch(playing, seatings, rules, checked_seed(seed), aivat)
    scoring = _Scoring(match, policies if by_spots else (), seatings, estimator == "auto")
    before = [dict(policy.replies or {}) for policy in policies]

    def outcome() -> Evaluation:
        replies = [
            {kind: count - earlier[kind] for kind, count in (policy.replies or {}).items()} or None
            for policy, earlier in zip(policies[: len(agents)], before, strict=False)
        ]
        field = None if among is None else names[-1]
        return replace(scoring.evaluation(names[: len(agents)], field), replies=replies)

    def so_far() -> tuple[Evaluation | None, str]:
        if match.raw.deals < 2 or (by_spots and not scoring.spots):
            return None, ""
        return outcome(), f"Before that: {outcome()}."

    def played() -> Iterator[tuple[Tables, Array]]:
        with keeping_finished(so_far):
            yield from scoring.play(ceil(most / seats), precision)

    if save is None:
        deque(played(), maxlen=0)
    else:
        write_hands(save, _histories(played(), names))
    widest = max(figure.ci95 for figure in scoring.figures())
    if precision and hands is None and widest > precision:
        raise ValueError(f"± {precision:g} would take more than {MAX_HANDS:,} hands")
    return outcome()


def _worth_taking_luck_out(players: Sequence[CompactPolicy], most: int, to_a_width: bool) -> bool:
    """It goes by the players' traits, and never by the clock, so a seed always gives one figure."""
    if all(each.cheap for each in players):
        return most <= FEW_HANDS
    slow = any(each.replies is not None or each.blueprint is not each for each in players)
    return slow or to_a_width or most <= FEW_OF_A_GUEST


class _Scoring:
    """A match, with what any `searching` policies add in spots to their blueprints' play of it.

    If `only_if_narrower`, the luck is left in where taking it out would widen an interval.
    """

    def __init__(
        self,
        match: RotatingMatch,
        searching: Sequence[CompactPolicy],
        seatings: Seatings,
        only_if_narrower: bool,
    ) -> None:
        self.match, self.searching, self.seatings = match, searching, seatings
        self.only_if_narrower = only_if_narrower
        self.spots, self.added = 0, [Figure()] * seatings.weights.shape[-1]

    def play(self, most: int, precision: float | None) -> Iterator[tuple[Tables, Array]]:
        """Up to `most` deals. Stopping by the width, and not the result, keeps an interval true."""
        deals = min(FIRST_DEALS, most) if precision else most
        while True:
            yield from self.match.play_to(deals)
            self._score_spots(deals * self.match.rules.num_players // HANDS_A_SPOT)
            widest = max(figure.ci95 for figure in self.figures())
            if not precision or widest <= precision or deals == most:
                return
            needed = deals * (widest / precision) ** 2
            if needed > MOST_GROWTH * most and most * self.match.rules.num_players >= MAX_HANDS:
                return  # no match may be long enough
            deals = min(ceil(1.03 * needed), MOST_GROWTH * deals, most)

    def _score_spots(self, wanted: int) -> None:
        if self.searching and (more := max(wanted, FEWEST_SPOTS) - self.spots) > 0:
            match, share = self.match, more / (self.spots + more)
            seed = [match.seed, 1 + self.spots]
            new = searching_adds(self.searching, self.seatings, match.rules, more, seed)
            both = zip(self.added, new, strict=True)
            self.added = [old * (1 - share) + fresh * share for old, fresh in both]
            self.spots += more

    @property
    def without_luck(self) -> bool:
        match, numbers = self.match, range(len(self.added))
        if not (match.aivat and self.only_if_narrower):
            return match.aivat
        return all(match.without_luck.winnings(n)[1] <= match.raw.winnings(n)[1] for n in numbers)

    def figures(self, raw: bool = False) -> list[Figure]:
        tally = self.match.without_luck if self.without_luck and not raw else self.match.raw
        return [Figure(*tally.winnings(number)) + late for number, late in enumerate(self.added)]

    def evaluation(self, names: Sequence[str], among: str | None) -> Evaluation:
        match, figures = self.match, self.figures()
        unpaired = hypot(match.raw.unpaired_ci95(0), self.added[0].ci95)  # spots are not paired
        fresh, aivat = not may_repeat_deals(match.policies), self.without_luck
        kept = (figures[0].ci95 / unpaired) ** 2 if unpaired and (aivat or not fresh) else 1
        unnamed = Evaluation(
            hands=match.raw.deals * match.rules.num_players,
            results=figures[: len(names)],
            variance_removed=max(1 - kept, 0.0),
            rules=match.rules,
            spots=self.spots,
            estimator="aivat" if aivat else "raw" if fresh else "duplicate",
            raw=self.figures(raw=True)[: len(names)],
            among=among,
            difference=None if among is None else replace(figures[-1], agent=" less ".join(names)),
            fresh_deals=fresh,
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


def report_card(
    agent: Agent, rules: Rules | None = None, *, seed: int = 0, **options: Any
) -> dict[str, Evaluation]:
    """The agent's match against each standard opponent, by the opponent's name.

    They are `yardstick`, if it plays this game, and the scripted agents. The `options` are those of
    `evaluate`.
    """
    rules = Rules.of(rules or rules_for([agent]))
    policy, opponents = compact_policy(agent, rules), [YARDSTICK] * plays(YARDSTICK, rules)
    card: dict[str, Evaluation] = {}
    for number, name in enumerate((*opponents, *SCRIPTED)):
        with keeping_finished(lambda: (card or None, in_words(card.values()))):
            own = seed_of_match(seed, number, [policy])
            match = evaluate([policy, name], rules, seed=own, **options)
        card[name] = named(match, [name_of(agent), name])
    return card


def in_words(finished: Iterable[Evaluation]) -> str:
    return "\n".join(f"An earlier match: {match}." for match in finished)
