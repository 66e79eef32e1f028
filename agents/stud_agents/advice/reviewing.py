"""What one player's decisions cost, by the values that `advise` gives."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from math import hypot
from typing import Literal

import numpy as np

from stud_agents.advice.advising import interval, is_clear, position_of
from stud_agents.catalog import strongest_agent
from stud_agents.search.values import action_values
from stud_env import Action, Agent, Hand, Policy, Rules, load_policy
from stud_env.announcements import STREETS, Play
from stud_env.history import History, HistoryError, Replay, check_files
from stud_env.history.errors import counted
from stud_env.policies import name_of
from stud_env.rules import whole_number
from stud_env.text.action_words import label_of

SAMPLES = 1000
SELDOM = 0.2

File = str | os.PathLike[str]


@dataclass(frozen=True)
class Cost:
    """What one decision gave up, against the best action."""

    place: str
    street: int
    cards: tuple[str, ...]
    action: str
    better: str
    cost: float
    """In small bets."""
    ci95: float
    boards: tuple[tuple[str, ...], ...] = ()
    """The upcards of each live opponent."""
    dead: tuple[str, ...] = ()
    """Those of the seats that have folded."""
    probability: float = 0.0
    """That the agent makes the same play."""
    kind: Literal["mistake", "missed exploit", "none"] = "none"
    """A mistake is a play that the agent seldom makes, and that its own play clearly beats.

    A missed exploit is clearly beaten only by a play that takes advantage of this agent.
    """
    player: str = ""
    pot: int = 0
    """In chips, before the decision."""
    betting: tuple[str, ...] = ()
    """Each street's so far, in words."""
    action_in_words: str = ""
    """With its price, as in "call 4"."""
    better_in_words: str = ""


@dataclass
class Total:
    """What one player gave up, in small bets, over all its decisions and not only the mistakes."""

    hands: int = 0
    decisions: int = 0
    total: float = 0.0
    ci95: float = 0.0

    def add(self, hand: list[Cost]) -> None:
        """Count in one hand, given the cost of each of its decisions."""
        self.hands, self.decisions = self.hands + 1, self.decisions + len(hand)
        self.total += sum(each.cost for each in hand)
        self.ci95 = hypot(self.ci95, *(each.ci95 for each in hand))


@dataclass
class Review(Total):
    """A player's decisions over many hands, and what could not be reviewed.

    `hands` are those in which the player's cards are known. Histories may have different owners,
    and then the totals here are of them all: `by_player` has each one's.
    """

    by_player: dict[str, Total] = field(default_factory=dict)
    players: list[str] = field(default_factory=list)
    agents: list[str] = field(default_factory=list)
    games: list[str] = field(default_factory=list)
    agent_by_game: dict[str, str] = field(default_factory=dict)
    mistakes: list[Cost] = field(default_factory=list)
    """The dearest first."""
    missed_exploits: list[Cost] = field(default_factory=list)
    """Likewise. See `Cost.kind`."""
    unknown_hands: int = 0
    """Hands that the player was in, with cards that the history does not give in order."""
    skipped_decisions: int = 0
    """The player's decisions in those hands, and any that no observation can hold."""
    guessed_bring_ins: int = 0
    """Hands reviewed whose bring-in the history does not give."""
    without_player: int = 0
    other_games: int = 0
    cancelled: int = 0
    repeated: int = 0
    """Further copies of hands, which count once."""
    other_files: int = 0
    """The .txt files of a folder that are not PokerStars' text."""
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
    """Find what each of a player's decisions cost, in small bets.

    Args:
        files: Hand histories, or folders of them.
        player: A name in them. By default it is each history's owner.
        agent: How the others are taken to play. By default it is the strongest for each game.
        samples: Deals to play out for each decision whose values are sampled.
        seed: For those deals.
        rake: Accept hands whose winners were paid less than the pot.
        on_hand: Called after each hand, with the review so far.
    """
    found, rng = Review(), np.random.default_rng(seed)
    samples, others = whole_number("samples", samples, 100, 10**5), dict[str, None]()
    advisers: dict[Rules, tuple[str, Policy] | ValueError] = {}
    refused = defaultdict[Rules, list[str]](list)  # the places of hands that the agent cannot play
    # Two players' files may hold one hand, each with other cards, so these go by `_public_view`.
    reviewed, unknown = set[object](), dict[object, int]()

    def go_through(history: History, replay: Replay) -> None:
        name = history.owner if player is None else player
        seats = [seat for seat, each in enumerate(replay.players) if each == name]
        if name is None or not seats:
            found.without_player += 1
            others.update(dict.fromkeys(replay.players[: 16 - min(len(others), 16)]))
            return
        _include(found.players, name)
        hand, view = replay.hand, (name, _public_view(history, replay))
        made = sum(move.seat in seats and not move.forced for move in hand.history)
        spots = [spot for seat in seats for spot in replay.spots(seat)]
        found.repeated += view in reviewed or view in unknown
        if view in reviewed:
            return
        if not spots and (made or "??" in hand.cards(seats[0])):
            unknown[view] = made
            return
        unknown.pop(view, None)
        reviewed.add(view)
        game = replace(hand.rules, stacks=50 * hand.rules.small_bet)
        if game not in advisers:
            advisers[game] = _adviser(agent, game)
        if isinstance(adviser := advisers[game], ValueError):
            refused[game].append(history.place)
            return
        try:
            costs = [_cost(history.place, name, *spot, adviser[1], samples, rng) for spot in spots]
        except ValueError as error:
            found.errors.append(f"{history.place}: {error}")
            return
        found.agent_by_game[_in_words(game)] = adviser[0]
        _include(found.games, _in_words(game))
        _include(found.agents, adviser[0])
        for total in found, found.by_player.setdefault(name, Total()):
            total.add(costs)
        found.skipped_decisions += made - len(costs)
        found.guessed_bring_ins += history.bring_in_is_a_guess
        found.mistakes += [each for each in costs if each.kind == "mistake"]
        found.missed_exploits += [each for each in costs if each.kind == "missed exploit"]
        on_hand(found)

    def note(error: HistoryError) -> None:
        found.errors.append(str(error))

    paths = [files] if isinstance(files, str | os.PathLike) else files
    tally = check_files(paths, rake=rake, on_error=note, on_replay=go_through)
    if others and not found.players and not found.errors:
        who = (
            "these hands have no owner" if player is None else f"{player} is in none of these hands"
        )
        raise ValueError(f"{who}: name the player, such as {', '.join(others)}")
    for game, places in refused.items():
        hands = f"{counted(len(places), 'hand')} of {_in_words(game)}"
        found.errors.append(f"{places[0]}: cannot review {hands}: {advisers[game]}")
    found.unknown_hands = len(unknown)
    found.skipped_decisions += sum(unknown.values())
    found.repeated += tally.repeated
    found.other_games, found.cancelled = tally.skipped.total(), tally.cancelled
    found.other_files = tally.other_files
    for listed in found.mistakes, found.missed_exploits:
        listed.sort(key=lambda each: -each.cost)
    return found


def _adviser(agent: Agent | None, game: Rules) -> tuple[str, Policy] | ValueError:
    """The agent's name and its policy for this game, or why it cannot play it."""
    chosen = strongest_agent(game) if agent is None else agent
    try:
        return name_of(chosen), load_policy(chosen, game)
    except ValueError as error:
        return error


def _public_view(history: History, replay: Replay) -> object:
    """Equal for any two players' records of one numbered hand, and for nothing else."""
    if not history.occasion:
        return object()
    upcards = tuple(map(replay.hand.upcards, range(len(replay.players))))
    return history.occasion, replay.players, replay.actions, upcards


def _in_words(game: Rules) -> str:
    return str(game).replace(f", stacks {game.stacks}", "")


def _cost(
    place: str,
    player: str,
    hand: Hand,
    action: Action,
    policy: Policy,
    samples: int,
    rng: np.random.Generator,
) -> Cost:
    """Some samples choose the best action and the others score it, so luck is not charged."""
    (position, _), legal = position_of(hand, policy), hand.legal_actions()
    plays, values = position.plays(position.agent), action_values(position, samples, rng)
    choosing, scoring = (values, values) if position.exact else np.array_split(values, 2, axis=1)
    best = int(choosing.mean(axis=1).argmax())
    made = scoring[legal.index(action)]
    lost, probability = scoring[best] - made, float(plays[legal.index(action)])
    about = place, hand.street, hand.cards(position.own.seat), action.name, legal[best].name
    others = [seat for seat in range(len(hand.live)) if seat != hand.actor]
    boards = tuple(hand.upcards(seat) for seat in others if hand.live[seat])
    dead = tuple(card for seat in others if not hand.live[seat] for card in hand.upcards(seat))
    cost = Cost(*about, float(lost.mean()), interval(lost), boards, dead, probability)
    cost = replace(
        cost,
        player=player,
        pot=hand.pot,
        betting=_betting(hand, player),
        action_in_words=label_of(hand, action),
        better_in_words=label_of(hand, legal[best]),
    )
    if not is_clear(lost):
        return cost
    unsound = probability < SELDOM and is_clear(plays @ scoring - made)
    return replace(cost, kind="mistake" if unsound else "missed exploit")


def _betting(hand: Hand, player: str) -> tuple[str, ...]:
    """The others go by their door cards, which a review shows, and not by their seats."""
    streets = defaultdict[int, list[str]](list)
    for play in hand.announcements:
        if isinstance(play, Play) and play.seat is not None:
            who = player if play.seat == hand.actor else "".join(hand.upcards(play.seat)[:1])
            streets[play.street].append(play.sentence(who or f"seat {play.seat}")[:-1])
    return tuple(f"{STREETS[street]}: {', '.join(said)}" for street, said in streets.items())


def _include(names: list[str], name: str) -> None:
    if name not in names:
        names.append(name)
