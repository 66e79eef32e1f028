"""What an agent would do in a spot, and why."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from stud_agents.advice.typed_spot import seats_in, typed_spot
from stud_agents.catalog import rules_for, strongest_agent
from stud_agents.measure.intervals import ci95
from stud_agents.search.agent import Solver
from stud_agents.search.solution import Solution
from stud_agents.search.subgame import TOLERANCE, Subgame, range_or_any
from stud_agents.search.values import Position, action_values, rivals_of
from stud_env import Action, Agent, Array, Hand, Rules, compact_policy
from stud_env.history import read_hands
from stud_env.policies import name_of
from stud_env.ranges import hand_classes, numbers_of
from stud_env.rules import whole_number

SAMPLES = 2000
SUFFIXES = ".phh", ".phhs", ".txt"
EQUITY_SAMPLES = 40_000
ANY_HOLDING = 1e-7
RIVER_TOLERANCE = TOLERANCE / 10  # that tree is small, and a rare holding is slow to settle

Spot = Hand | str | os.PathLike[str]


@dataclass(frozen=True)
class Choice:
    """One legal action, with how often the agent takes it and what it is worth."""

    action: str
    """As `Action` names it."""
    probability: float
    value: float
    """In small bets, from here on: folding is worth 0."""
    ci95: float
    """0 where the value is summed over the assumed range."""


@dataclass(frozen=True)
class Opponent:
    """What a live opponent probably holds."""

    seat: int
    upcards: tuple[str, ...]
    classes: dict[str, float]
    """The chance of each class of hand, the likeliest first."""
    surprising: bool
    """The agent never plays as this seat has, so any holding is taken to be as likely."""
    range_of: str = ""
    """The agent whose range it is assumed to have."""


@dataclass(frozen=True)
class Advice:
    """What `advise` found for one decision."""

    agent: str
    seat: int
    street: int
    cards: tuple[str, ...]
    actions: list[Choice]
    exact: bool
    """Whether the values are summed over the assumed range, and not sampled from it."""
    played_by: str
    """Who plays on in the values: the agent, or where they are sampled, any blueprint of its."""
    equity: float
    """The share of the pot against the opponents' ranges, if nobody folds."""
    equity_ci95: float
    """0 where the equity is exact."""
    price: float
    """The equity that a call needs; 0 where there is nothing to call."""
    opponents: list[Opponent]
    rules: Rules
    best: str = ""
    """The action whose value is clearly above every other's. It is empty if that is too close."""
    habit: str = ""
    """The agent's likeliest action, if its value is clearly lower than the highest."""
    close: tuple[str, ...] = ()
    """The action of the highest value, and then any that are not clearly below it."""
    solved: bool = False
    """Whether the play and the values are those of one solution, found for this spot's ranges."""


def position_of(
    hand: Hand, agent: Agent, ranges: Mapping[int, Agent] | None = None
) -> tuple[Position, bool]:
    """That of the seat to act, and whether it was solved afresh, as it is for an agent that solves.

    Such an agent's own solution takes precautions against other ranges, so against the assumed one
    its mixed actions would differ in value. In the fresh one they are worth the same.
    """
    policy, rules = compact_policy(agent, hand.rules), hand.rules
    rivals = rivals_of(hand, hand.actor)
    if strangers := sorted(set(ranges or ()) - set(rivals), key=str):
        raise ValueError(f"a range is for a live opponent: seats {rivals}, not {strangers[0]!r}")
    assumed = {seat: compact_policy(each, rules) for seat, each in (ranges or {}).items()}
    position = Position.of(hand, policy, assumed)
    if not (position.exact and isinstance(policy, Solver)):
        return position, False
    state, (rival,) = position.state, position.rivals
    own = range_or_any(state, position.own.seat, policy)
    merged = np.bincount(numbers_of(rival.holdings, state.unseen), rival.weights)
    # A little of every holding, so that the seat's real one is solved for, and the ranges can meet.
    both = own.weighted(own.probabilities + ANY_HOLDING), state.range(rival.seat).weighted(merged)
    tolerance = RIVER_TOLERANCE if hand.street == rules.last_street else TOLERANCE
    return replace(position, agent=Solution(Subgame(state, both), tolerance)), True


def interval(samples: Array) -> float:
    return ci95(samples, np.ptp(samples) / 2) if len(samples) > 1 else 0.0


def is_clear(differences: Array) -> bool:
    """Whether one value is above another by more than their interval, and than rounding."""
    return bool(differences.mean() > interval(differences) + 0.005)


def advise(
    spot: Spot,
    agent: Agent | None = None,
    rules: Rules | None = None,
    *,
    ranges: Mapping[int, Agent] | None = None,
    samples: int = SAMPLES,
    seed: int = 0,
) -> Advice:
    """Say how often an agent takes each action in a spot, and what each is worth in small bets.

    Args:
        spot: A `Hand`, an unfinished history's file, or a typed spot. The advice is for the seat to
            act.
        agent: Whose play to assume. By default it is the strongest for the game.
        rules: The game of a typed spot.
        ranges: For any opponent's seat, another agent whose range it is assumed to have.
        samples: Deals to play out, where the values are sampled.
        seed: For those deals.
    """
    hand = hand_of(spot, rules, agent)
    agent = strongest_agent(hand.rules) if agent is None else agent
    samples, rng = whole_number("samples", samples, 100, 10**5), np.random.default_rng(seed)
    position, solved = position_of(hand, agent, ranges)
    plays, values = position.plays(position.agent), action_values(position, samples, rng)
    choices = [
        Choice(action.name, float(probability), float(own.mean()), interval(own))
        for action, probability, own in zip(position.actions, plays, values, strict=True)
    ]
    rivals = position.rivals_as_seen
    opponents = [
        Opponent(
            each.seat,
            hand.upcards(each.seat),
            hand_classes(each),
            surprising=each.seat in position.surprising,
            range_of=name_of((ranges or {}).get(each.seat, agent)),
        )
        for each in rivals
    ]
    equity, ci95 = position.own.equity_and_ci95(*rivals, samples=EQUITY_SAMPLES, seed=seed)
    blueprint = position.agent.blueprint
    played_by = name_of(agent if position.exact or blueprint is position.agent else blueprint)
    order = np.argsort(-values.mean(axis=1), kind="stable")
    close = tuple(choices[n].action for n in order if not is_clear(values[order[0]] - values[n]))
    habit = choices[plays.argmax()].action
    return Advice(
        agent=name_of(agent),
        seat=position.own.seat,
        street=hand.street,
        cards=hand.cards(position.own.seat),
        actions=choices,
        exact=position.exact,
        played_by=played_by,
        equity=equity,
        equity_ci95=ci95,
        price=price_of(hand),
        opponents=opponents,
        rules=hand.rules,
        best=close[0] * (len(close) == 1),
        habit=habit * (habit not in close),
        close=close,
        solved=solved,
    )


def price_of(hand: Hand) -> float:
    """A short stack plays for only so much of each opponent's chips as it can match."""
    seat, call = hand.actor or 0, hand.to_call
    if Action.CHECK_CALL not in hand.legal_actions() or not call:
        return 0.0
    put_in = np.subtract(hand.rules.starting_stacks, hand.stacks) * hand.seated
    beyond = (put_in - put_in[seat] - call).clip(min=0).sum() * (call == hand.stacks[seat])
    return float(call / (hand.pot - beyond + call))


def is_file(spot: Spot) -> bool:
    typed = isinstance(spot, str) and not os.path.exists(spot)
    return not isinstance(spot, Hand) and (not typed or str(spot).lower().endswith(SUFFIXES))


def hand_of(spot: Spot, rules: Rules | None, agent: Agent | None = None) -> Hand:
    if not (isinstance(spot, Hand) or is_file(spot)):
        seats = seats_in(str(spot))
        usual = rules or rules_for([] if agent is None else [agent], seats)
        return typed_spot(str(spot), usual)
    if rules is not None:
        raise ValueError("this hand brings its own game, so give none")
    if isinstance(spot, Hand):
        return spot
    histories = list(islice(read_hands(Path(spot)), 2))
    if len(histories) != 1:
        raise ValueError(f"{spot}: a spot is one unfinished hand; for many, use stud review")
    return histories[0].replay(unfinished=True).hand
