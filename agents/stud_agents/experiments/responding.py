"""Making a response to an agent and scoring it, in small steps that a notebook keeps.

Its score is a sum. Many cheap hands give what it wins while it plays the late streets as the agent
does. A few spots give what exact play of those streets adds, with the luck of the down cards gone.
"""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from stud_agents.experiments.late_gains import LateGains, gains_by_class
from stud_agents.experiments.loop import Progress, learn
from stud_agents.experiments.notebook import Notebook
from stud_agents.measure.evaluation import evaluate
from stud_agents.measure.figures import Figure
from stud_agents.measure.spots import blueprint_of, gains, is_slow
from stud_agents.solver.arrivals import arrive, has_late_streets
from stud_agents.solver.lines import Leak, Ledger
from stud_env import Array, Policy, PublicState, Rules
from stud_env.ranges import weight_of_meeting

HANDS_A_SPOT = 1500
SLOWER = 6  # a slow agent's spots take so many times as long, and it gets fewer
DECISIONS_A_PILOT_SPOT = 100_000
CHOOSING_SHARE = 0.1  # of the scoring's hands and spots, drawn afresh
HANDS_A_STEP, SPOTS_A_STEP = 25_000, 10
HANDS_FOR_SPOTS = 3000  # in each step, to find its spots and how often hands reach one
# For the progress bar, in a hand's worth of time.
DECISION_COST, SPOT_COST = 0.4, 4000


class Score(NamedTuple):
    total: Figure
    parts: dict[str, Figure]
    leaks: list[Leak]
    hands: int
    spots: int


def _steps(total: int, most: int) -> list[int]:
    count = -(-total // most)
    return [-(-total // count)] * count


class Responding:
    def __init__(
        self,
        agent: Policy,
        rules: Rules,
        decisions: int,
        hands: int,
        seed: int,
        notes: Notebook,
        on_progress: Callable[[float], None],
    ) -> None:
        self.agent, self.fast, self.rules = agent, blueprint_of(agent), rules
        self.decisions, self.hands, self.seed, self.notes = decisions, hands, seed, notes
        self.trained, self._done, self._on_progress = 0, 0.0, on_progress
        self._spot_size = 1 / 40 if rules.solvable else SLOWER if is_slow(agent) else 1
        self._pilot = self._spots(min(max(decisions // DECISIONS_A_PILOT_SPOT, 2), 500))
        scoring = hands * (bool(decisions) + has_late_streets(rules) * SPOT_COST / HANDS_A_SPOT)
        training = decisions * (DECISION_COST + SPOT_COST / DECISIONS_A_PILOT_SPOT)
        self._work = training + scoring * (not rules.solvable) * (
            1 + CHOOSING_SHARE * bool(decisions)
        )

    def train(self, **options: Any) -> Policy:
        from stud_agents.experiments.response import Response, response_settings  # torch is slow

        settings = response_settings(self.decisions, seed=self.seed, **options)
        late = LateGains.fit([]) if has_late_streets(self.rules) else None
        learner = Response(settings, self.rules, self.fast, late)
        if late is not None:
            steps = self._over_spots("pilot", [[self.fast] * 2], self._pilot, self._by_class)
            learner.late = LateGains.fit([rows for _, spots in steps for rows in spots])
        saved = self.notes.pages.get("training", {"progress": {}})
        progress, before = Progress(**saved["progress"]), self._done
        if progress.decisions:
            learner.restore(saved["learner"])

        def checkpoint() -> None:
            self.notes.save(training={"progress": asdict(progress), "learner": learner.state()})

        def watch() -> None:
            self._advance(before + DECISION_COST * progress.decisions - self._done)

        learn(learner, settings, progress, checkpoint=checkpoint, watch=watch)
        self.trained = progress.decisions
        return learner.answer()

    def beats_a_copy(self, response: Policy) -> bool:
        score = self.score(response, "choosing", max(round(CHOOSING_SHARE * self.hands), 4))
        return score.parts["before_sixth"].msb_per_hand > 0

    def winnings(self, response: Policy | None, purpose: str, hands: int) -> tuple[Figure, int]:
        """What the response wins from the blueprint, and in how many hands. A copy wins nothing."""

        def match(hands: int, rng: np.random.Generator) -> list[float]:
            seed = int(rng.integers(2**63))
            played = evaluate(
                [response or self.fast, self.fast], self.rules, hands=hands, seed=seed
            )
            return [played.results[0].msb_per_hand, played.results[0].ci95, played.hands]

        total, played, steps = Figure(), 0, _steps(hands, HANDS_A_STEP) if response else []
        for number, some in enumerate(steps):
            won, interval, count = self._step(f"{purpose} hands {number}", partial(match, some))
            total, played = total + Figure(won, interval) * (1 / len(steps)), played + int(count)
            self._advance(some)
        return total, played

    def score(self, response: Policy | None, purpose: str, hands: int) -> Score:
        early, played = self.winnings(response, purpose, hands)
        fast, wanted = self.fast, self._spots(hands // HANDS_A_SPOT)
        seatings = [[fast, fast]] + ([[response, fast], [fast, response]] if response else [])
        steps = list(self._over_spots(purpose, seatings, wanted, partial(self._at_spot, response)))
        spots = [spot for _, some in steps for spot in some]
        dealt, reached = len(steps) * HANDS_FOR_SPOTS, np.mean([each for each, _ in steps], axis=0)
        river, copied, trained, copy_met, met = np.reshape([spot[0] for spot in spots], (-1, 5)).T
        as_copy = reached[0], dealt // len(seatings)
        river_part, from_sixth = (
            Figure.of_spots(sums, copy_met, *as_copy) for sums in (river, copied)
        )
        total, before = from_sixth, Figure()
        if response:
            total = early + Figure.of_spots(trained, met, reached[1:].mean(), dealt - as_copy[1])
            before = total + from_sixth * -1
        ledger = Ledger()
        for _, lines in spots:
            ledger.include(lines)
        leaks = ledger.leaks(1000 * reached[0] / copy_met.sum()) if copy_met.any() else []
        parts = {"river": river_part, "from_sixth": from_sixth, "before_sixth": before}
        return Score(total, parts, leaks, played + dealt, len(spots))

    def _spots(self, ordinary: int) -> int:
        """As many as take the time of so many ordinary ones."""
        return max(round(ordinary / self._spot_size), 4)

    def _by_class(self, state: PublicState, rng: np.random.Generator) -> Array:
        return gains_by_class(state, self.agent, rng)

    def _at_spot(
        self, response: Policy | None, state: PublicState, rng: np.random.Generator
    ) -> list[Array]:
        """What a copy gains on the river and in all, and what the response gains; the weights of
        the spot for each; and the copy's lines.

        Spots come from the agent's play and the response's, mixed. A weight is how much likelier
        one sort of play makes this spot than the mixture does.
        """
        ranges = [state.range(seat, self.fast, in_order=True) for seat in (0, 1)]
        copy_met = met = 2 * float(weight_of_meeting(ranges[0], ranges[1]))
        others = None
        if response:
            others = [
                state.range(seat, response, in_order=True).weights[:, None] for seat in (0, 1)
            ]
            met = sum(weight_of_meeting(ranges[s], ranges[1 - s], others[s])[0] for s in (0, 1))
        gained, ledger = gains(state, self.agent, ranges, others, rng)
        sums = ledger.lost[:, -1, 0].sum(), ledger.lost[..., 0].sum(), gained[:, -1].sum()
        mixture = (copy_met + 2 * met) / 3
        return [np.array([*sums, copy_met, met]) / mixture, ledger.rows(1 / mixture)]

    def _over_spots(
        self,
        purpose: str,
        seatings: list[list[Policy]],
        wanted: int,
        work: Callable[[PublicState, np.random.Generator], Any],
    ) -> Iterator[tuple[Array, list[Any]]]:
        """For each step: how often each seating reaches a spot, and the work done at some."""

        def some_spots(count: int, rng: np.random.Generator) -> list[Any]:
            states, _, share = arrive(self.rules, seatings, HANDS_FOR_SPOTS, count, rng)
            return [share, [work(state, rng) for state in states]]

        for number, count in enumerate(_steps(wanted, self._spots(SPOTS_A_STEP))):
            share, spots = self._step(f"{purpose} spots {number}", partial(some_spots, count))
            self._advance(count * SPOT_COST * self._spot_size)
            yield share, spots

    def _step(self, name: str, work: Callable[[np.random.Generator], list[Any]]) -> list[Any]:
        rng = np.random.default_rng([self.seed, zlib.crc32(name.encode()), 1])
        return self.notes.step(name, partial(work, rng))

    def _advance(self, work: float) -> None:
        self._done += work
        self._on_progress(min(self._done / self._work, 1))
