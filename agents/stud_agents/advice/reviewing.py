"""What one player's decisions cost, by the values that `advise` gives."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from math import hypot

import numpy as np

from stud_agents.advice.advising import Position, interval
from stud_agents.catalog import strongest_agent
from stud_env import Action, Agent, Hand, Policy, Rules, load_policy
from stud_env.history import History, HistoryError, Replay, check_files
from stud_env.policies import name_of
from stud_env.rules import whole_number

SAMPLES = 1000

File = str | os.PathLike[str]


@dataclass(frozen=True)
class Cost:
    place: str
    street: int
    cards: tuple[str, ...]
    action: str
    better: str
    cost: float
    """In small bets."""
    ci95: float


@dataclass
class Review:
    players: list[str] = field(default_factory=list)
    agents: list[str] = field(default_factory=list)
    games: list[str] = field(default_factory=list)
    hands: int = 0
    decisions: int = 0
    total: float = 0.0
    """In small bets, over all the decisions, and not only the mistakes."""
    ci95: float = 0.0
    mistakes: list[Cost] = field(default_factory=list)
    """The decisions whose cost is clear of its interval, the dearest first."""
    without_player: int = 0
    other_games: int = 0
    errors: list[str] = field(default_factory=list)


def review(
    files: File | Iterable[File],
    player: str | None = None,
    agent: Agent | None = None,
    *,
    samples: int = SAMPLES,
    seed: int = 0,
    rake: bool = False,
    on_hand: Callable[[Review], None] = lambda so_far: None,
) -> Review:
    """Go through a player's decisions; by default, those of each history's owner."""
    found, rng, policies = Review(), np.random.default_rng(seed), dict[Rules, Policy]()
    samples, others = whole_number("samples", samples, 100, 10**5), dict[str, None]()

    def adviser(rules: Rules) -> Policy:
        game = replace(rules, stacks=50 * rules.small_bet)
        chosen = strongest_agent(game) if agent is None else agent
        if game not in policies:
            policies[game] = load_policy(chosen, game)
        _include(found.agents, name_of(chosen))
        _include(found.games, str(game).replace(f", stacks {game.stacks}", ""))
        return policies[game]

    def go_through(history: History, replay: Replay) -> None:
        name = history.owner if player is None else player
        if name not in replay.players:
            found.without_player += 1
            others.update(dict.fromkeys(replay.players[: 16 - min(len(others), 16)]))
            return
        try:
            policy, spots = adviser(replay.hand.rules), replay.spots(replay.players.index(name))
            costs = [_cost(history.place, *spot, policy, samples, rng) for spot in spots]
        except ValueError as error:
            found.errors.append(f"{history.place}: {error}")
            return
        _include(found.players, name)
        found.hands, found.decisions = found.hands + 1, found.decisions + len(costs)
        found.total += sum(each.cost for each in costs)
        found.ci95 = hypot(found.ci95, *(each.ci95 for each in costs))
        found.mistakes += [each for each in costs if each.cost > each.ci95 + 1e-3]
        on_hand(found)

    def note(error: HistoryError) -> None:
        found.errors.append(str(error))

    paths = [files] if isinstance(files, str | os.PathLike) else files
    tally = check_files(paths, rake=rake, on_error=note, on_replay=go_through)
    if others and not found.hands and not found.errors:
        who = (
            "these hands have no owner" if player is None else f"{player} is in none of these hands"
        )
        raise ValueError(f"{who}: name the player, such as {', '.join(others)}")
    found.other_games = tally.skipped.total()
    found.mistakes.sort(key=lambda each: -each.cost)
    return found


def _cost(
    place: str, hand: Hand, action: Action, policy: Policy, samples: int, rng: np.random.Generator
) -> Cost:
    """Some samples choose the best action and the others score it, so luck is not charged."""
    position, legal = Position(hand, policy), hand.legal_actions()
    values = position.values(samples, rng)
    choosing, scoring = (values, values) if position.exact else np.array_split(values, 2, axis=1)
    best = int(choosing.mean(axis=1).argmax())
    lost = scoring[best] - scoring[legal.index(action)]
    about = place, hand.street, position.cards, action.name, legal[best].name
    return Cost(*about, float(lost.mean()), interval(lost))


def _include(names: list[str], name: str) -> None:
    if name not in names:
        names.append(name)
