"""What the learners with a critic share: an iteration's tables, and its hands with their values."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

import numpy as np
import torch

from stud_agents.features.features import Features
from stud_agents.neural.networks import Critic, NetworkSettings, Snapshot
from stud_agents.neural.rollouts import Rollout, Turn, roll_out
from stud_agents.settings import Between, Hands, WorkerSettings
from stud_agents.table_mix import Coverage, deal_mixed
from stud_env import Array, Policy, Rules, Tables
from stud_env.rules import MAX_SEATS

Seats = Annotated[int, Between(2, MAX_SEATS)]
SPARRING = ("random", "call", "raise")  # not the heuristic, which is kept for testing
ROWS_AT_A_TIME = 2048  # for the critic: they stay in the cache, and torch meets few shapes


@dataclass(frozen=True)
class SelfPlaySettings(WorkerSettings, NetworkSettings):
    hands: Hands = 2048
    """Hands played in each iteration."""
    any_table: bool = False
    """Train at many sizes of table and all sorts of stakes, for an agent that plays them all."""
    fewest_seats: Seats = 2
    """With any_table, the smallest."""
    most_seats: Seats = MAX_SEATS
    """With any_table, the largest."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.fewest_seats > self.most_seats:
            raise ValueError(f"fewest_seats is more than most_seats, which is {self.most_seats}")
        if not self.any_table and (self.fewest_seats, self.most_seats) != (2, MAX_SEATS):
            raise ValueError("fewest_seats and most_seats need any_table")


def coverage_of(settings: SelfPlaySettings, rules: Rules) -> Coverage | None:
    """The tables that a run trains for; None, if that is only the rules' own."""
    if not settings.any_table:
        return None
    narrow = (0.5, 2, 4) if settings.features < 3 else ()  # the stakes that those can tell apart
    coverage = Coverage(settings.fewest_seats, settings.most_seats, *narrow)
    unusual = coverage._replace(fewest_seats=2, most_seats=MAX_SEATS).lacks(rules)
    if unusual or rules.solvable or settings.features < 2:
        raise ValueError("any_table needs the full game, at usual stakes, and features past 1")
    return coverage


def deal_tables(
    settings: SelfPlaySettings, rules: Rules, rng: np.random.Generator
) -> Iterator[Tables]:
    """An iteration's `hands`, dealt. With `any_table`, a hand counts for more at more seats."""
    coverage = coverage_of(settings, rules)
    for game, share in coverage.games(rules, rng) if coverage else [(rules, 1.0)]:
        hands = settings.hands * share * (4 / (game.num_players + 2) if coverage else 1)
        tables = Tables(game, max(round(hands), 1), "compact")
        deal_mixed(tables, settings.short_stacks, rng)
        yield tables


def pot_scales(pots: Array, power: float) -> Array:
    """How the noise of a result grows with the pot, which is in small bets."""
    return np.asarray(((pots + 1) / 4) ** power)


class Seen(NamedTuple):
    """A row for each decision of a rollout."""

    features: Array
    hidden: Array
    """What the critic sees besides."""
    masks: Array
    scores: Array
    """The network's, for each action."""
    worth: Array
    """The critic's, likewise."""
    pots: Array
    """In small bets."""
    so_far: Array
    """What the seat has won by then, in small bets: minus what it has put in."""


def play_for_critic(
    tables: Tables,
    features: Features,
    actor: Snapshot,
    critic: Critic,
    choose: Callable[[Turn, Array, Array, Array], Array],
    rng: np.random.Generator,
    seating: Array | None = None,
    opponents: Sequence[Policy] = (),
) -> tuple[Rollout, Seen]:
    """As `roll_out`, where `choose(turn, features, masks, scores)` gives the probabilities.

    The critic waits until the hands are over, so the rollout's `values` are left for the caller.
    """

    def behave(turn: Turn) -> tuple[Array, Array, dict[str, Array]]:
        inputs, masks = features(turn.observations, turn.masks)
        scores, summary = actor.outputs(inputs)
        kept = {"features": inputs, "masks": masks, "scores": scores, "summary": summary}
        kept["states"] = tables.observe(turn.tables, sees_all=True)[0]
        kept["so_far"] = tables.rewards(turn.tables)[np.arange(len(masks)), turn.seats]
        return choose(turn, inputs, masks, scores), np.zeros(len(masks), np.float32), kept

    rollout = roll_out(tables, behave, rng, seating, opponents)
    inputs, masks, scores, summary, states, so_far = rollout.kept.values()
    rollout.kept.clear()
    hidden = features.hidden(states, masks)
    with torch.no_grad():
        parts = (torch.split(critic.tensor(column), ROWS_AT_A_TIME) for column in (summary, hidden))
        worth = torch.cat(list(map(critic.values, *parts))).cpu().numpy()
    chips = tables.layout.pots(states), so_far.astype(np.float32)
    return rollout, Seen(inputs, hidden, masks, scores, worth, *chips)


class Corrected(NamedTuple):
    """A row for each decision, in small bets."""

    advantages: Array
    """[rows, actions]"""
    returns: Array
    """Of the action taken, which the critic is fitted to."""
    td_errors: Array
    """Those returns, less what the critic expected."""


def correct_critic(
    rollout: Rollout,
    policy: Array,
    worth: Array,
    trace: Array | float,
    rarest: float,
    zero_sum: bool = False,
    so_far: Array | float = 0.0,
) -> Corrected:
    """Correct the critic by how each action that was taken turned out, or its errors would add up.

    Args:
        rollout: The hands, which may have been played with some exploring.
        policy: [rows, actions]: the play to be valued.
        worth: [rows, actions]: the critic's values, which leave out what was won `so_far`.
        trace: The λ of the returns.
        rarest: A correction is weighted as if its action were at least this likely.
        zero_sum: As for `Rollout.returns`.
    """
    valued = replace(rollout, values=np.vecdot(policy, worth) + so_far)
    expected, worth = rollout.taken(worth), worth.copy()
    returns = valued.returns(trace, expected + so_far, zero_sum) - so_far
    td_errors, chances = returns - expected, rollout.taken(rollout.probabilities).clip(min=rarest)
    worth[np.arange(len(rollout)), rollout.actions] += td_errors / chances
    return Corrected(worth - np.vecdot(policy, worth)[:, None], returns, td_errors)


def explained_variance(returns: Array, td_errors: Array) -> float:
    return float(1 - td_errors.var() / (returns.var() + 1e-12))
