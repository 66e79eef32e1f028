"""What an agent would do in a spot, and why."""

import os
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from stud_agents.advice.typed_spot import seats_in, typed_spot
from stud_agents.advice.values import can_be_exact, exact_values, sampled_values
from stud_agents.catalog import rules_for, strongest_agent
from stud_agents.measure.intervals import ci95
from stud_env import Action, Agent, Array, Hand, PublicState, Range, Rules, ask, compact_policy
from stud_env.cards import parse_cards
from stud_env.history import read_hands
from stud_env.policies import name_of
from stud_env.ranges import hand_classes
from stud_env.rules import whole_number

SAMPLES = 2000
SUFFIXES = ".phh", ".phhs", ".txt"
EQUITY_SAMPLES = 40_000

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
    """0 where the value is exact."""


@dataclass(frozen=True)
class Opponent:
    """What a live opponent probably holds."""

    seat: int
    upcards: tuple[str, ...]
    classes: dict[str, float]
    """The chance of each class of hand, the likeliest first."""
    surprising: bool
    """The agent never plays as this seat has, so any holding is taken to be as likely."""


@dataclass(frozen=True)
class Advice:
    """What `advise` found for one decision."""

    agent: str
    seat: int
    street: int
    cards: tuple[str, ...]
    actions: list[Choice]
    exact: bool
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


class Position:
    """All that the seat to act knows: the public state, its own cards, and the ranges it faces."""

    def __init__(self, hand: Hand, agent: Agent) -> None:
        if hand.actor is None:
            raise ValueError("the hand is over, so there is nothing to decide")
        self.seat, self.cards = hand.actor, hand.cards(hand.actor)
        self.agent = compact_policy(agent, hand.rules)
        rivals = [seat for seat, live in enumerate(hand.live) if live and seat != self.seat]
        if "??" in self.cards or any("??" in hand.upcards(seat) for seat in rivals):
            raise ValueError(f"seat {self.seat} is to act, and a card that it sees is not given")
        self.state = state = PublicState.of(hand)
        down = [card for card in self.cards if card not in hand.upcards(self.seat)]
        holding = np.array([parse_cards(down)], np.int8)
        self.own = Range(state.hand, self.seat, holding, np.ones(1), state.unseen)
        found = [state.range(s, self.agent, in_order=True).without(down) for s in rivals]
        self.surprising = [not each.weights.any() for each in found]
        self.rivals = [
            state.range(each.seat, "random", in_order=True).without(down) if surprising else each
            for each, surprising in zip(found, self.surprising, strict=True)
        ]
        seen = (part[None] for part in hand.observe(self.seat, "compact").values())
        (self.plays,) = ask(self.agent, *seen)
        """The agent's probability for each action."""
        self.exact = can_be_exact(state.hand)
        self.plays_on = self.agent if self.exact else self.agent.blueprint

    def values(self, samples: int, rng: np.random.Generator) -> Array:
        """[legal actions, samples]. If they are exact there is one column."""
        if self.exact:
            return exact_values(self.state, self.own, self.rivals[0], self.plays_on)[:, None]
        return sampled_values(self.state, [self.own, *self.rivals], self.plays_on, samples, rng)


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
    samples: int = SAMPLES,
    seed: int = 0,
) -> Advice:
    """Say how often an agent takes each action in a spot, and what each is worth in small bets.

    Args:
        spot: A `Hand`, an unfinished history's file, or a typed spot. The advice is for the seat to
            act.
        agent: Whose play to assume. By default it is the strongest for the game.
        rules: The game of a typed spot.
        samples: Deals to play out, where the values cannot be exact.
        seed: For those deals.
    """
    hand = hand_of(spot, rules, agent)
    agent = strongest_agent(hand.rules) if agent is None else agent
    position, rng = Position(hand, agent), np.random.default_rng(seed)
    plays = position.plays
    values = position.values(whole_number("samples", samples, 100, 10**5), rng)
    choices = [
        Choice(action.name, float(plays[action]), float(own.mean()), interval(own))
        for action, own in zip(hand.legal_actions(), values, strict=True)
    ]
    opponents = [
        Opponent(each.seat, hand.upcards(each.seat), hand_classes(each), surprising)
        for each, surprising in zip(position.rivals, position.surprising, strict=True)
    ]
    equity, ci95 = position.own.equity_and_ci95(*position.rivals, samples=EQUITY_SAMPLES, seed=seed)
    played_by = name_of(agent if position.plays_on is position.agent else position.plays_on)
    order = np.argsort(-values.mean(axis=1), kind="stable")
    close = tuple(choices[n].action for n in order if not is_clear(values[order[0]] - values[n]))
    habit = choices[plays[hand.legal_actions()].argmax()].action
    return Advice(
        agent=name_of(agent),
        seat=position.seat,
        street=hand.street,
        cards=position.cards,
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
