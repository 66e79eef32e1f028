"""A cash game or a tournament between a person at the keyboard and agents."""

import os
import shlex
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from itertools import count, cycle, islice
from pathlib import Path

from rich.console import Console

from stud_agents.advice.advising import advise
from stud_agents.catalog import rules_for, strongest_agent
from stud_agents.measure.luck.aivat import luck_of_the_cards
from stud_agents.terminal import screen
from stud_agents.terminal.keyboard import keyboard, read_key
from stud_env import BY_CALLER, Action, Agent, Hand, Match, Rules, Terms
from stud_env.files import printable
from stud_env.history import write_hands
from stud_env.policies import name_of
from stud_env.policies.seating import action_of
from stud_env.render.scene import name_game, scene_of
from stud_env.rules import whole_number

HERO = 0  # the person's seat
LONGEST = 10**5  # hands


def play(
    agents: Sequence[Agent] = (),
    rules: Rules | None = None,
    *,
    hands: int | None = None,
    tournament: bool = False,
    seed: int | None = None,
    coach: Agent | None = None,
    out: str | os.PathLike[str] = "hands",
) -> int:
    """Play until the person leaves or `hands` are over, and return the chips that they won.

    The agents fill the other seats in turn. Finished hands go to a new file in the folder `out`.
    """
    rules = Rules.of(rules or rules_for(agents, len(agents) + 1))
    most = whole_number("hands", LONGEST if hands is None else hands, 1, 10**9)
    terms = Terms(rules, "tournament") if tournament else Terms(rules, hands=min(most, LONGEST))
    game = Sitting(Match(terms, seed), agents or [strongest_agent(rules)], coach)
    match = game.match
    with _new_file(Path(out)) as path, keyboard() as keys, suppress(EOFError, KeyboardInterrupt):
        while True:
            game.play_hand(keys, path)
            if match.over_for(HERO) or game.played == most:
                break
            if sys.stdin.isatty():
                game.console.print(screen.menu({"any key": "next hand", "q": "quit"}))
                read_key(keys)
            game.deal()
    if place := match.places[HERO]:
        game.say(f"\nYou finish in place {place}, for {match.rewards[HERO]:.0%} of the prizes.")
    saved = f" Saved to {printable(str(path))}" if path.exists() else ""
    played = f"{game.played} hand{'s' * (game.played != 1)}"
    game.say(f"\nYou leave {game.score[HERO]:+,} chips after {played}.{saved}")
    if saved:
        luck = luck_of_the_cards(game.plays)[HERO]
        game.say(
            f"Without the luck of the cards, that would be {round(game.score[HERO] - luck):+,}."
        )
        game.say(
            printable(f"To see what your decisions cost: stud review {shlex.quote(str(path))}")
        )
    return game.score[HERO]


class Sitting:
    """A match, as the person sees it."""

    def __init__(self, match: Match, agents: Sequence[Agent], coach: Agent | None) -> None:
        seats = match.terms.rules.num_players
        if len(agents) >= seats:
            raise ValueError(f"you and {len(agents)} agents do not fit in {seats} seats")
        self.match, self.coach = match, coach or agents[0]
        self.line_up = match.matches.line_up([*agents, self.coach])
        self.players = [BY_CALLER, *islice(cycle(range(len(agents))), seats - 1)]
        others = enumerate(self.players[1:], 1)
        self.names = ["Hero", *(_short(agents[p]) + f" {s}" * (seats > 2) for s, p in others)]
        self.score, self.played = [0] * seats, 0
        self.plays: list[tuple[Hand, list[int]]] = []  # each hand as it was dealt, and its actions
        self.console = Console(markup=False, emoji=False, highlight=False)
        self._told = 0

    def say(self, text: str, style: str = "") -> None:
        self.console.print(text, style=style, soft_wrap=True)

    def deal(self) -> None:
        before = self.match.hand
        self.match.deal()
        hand = self.match.hand
        for seat, buy_in in enumerate(hand.rules.starting_stacks):
            if before.seated[seat] and not before.stacks[seat]:
                fate = f"buys in again for {buy_in:,}" if hand.seated[seat] else "is out"
                self.say(f"{self.names[seat]} is broke, and {fate}.")

    def play_hand(self, keys: Iterator[str], path: Path) -> None:
        match, self._told = self.match, 0
        self.console.rule(f"Hand {self.played + 1}, {name_game(match.hand.rules)}")
        dealt, actions = match.hand, list[int]()
        while (actor := match.actor) is not None:
            if actor == HERO:
                actions.append(self._ask_hero(match.hand, keys))
            else:
                actions.append(
                    action_of(self.line_up[match.stage][self.players[actor]], match.hand)
                )
            match.act(actions[-1])
        # Ctrl-C interrupts only the main thread, so it cannot leave half a hand in the file.
        with ThreadPoolExecutor() as aside:
            aside.submit(self._record, match.hand, path, (dealt, actions)).result()
        self._show(match.hand)
        scores = (f"{name} {chips:+,}" for name, chips in zip(self.names, self.score, strict=True))
        self.say(f"Score: {', '.join(scores)}", "bold")

    def _record(self, hand: Hand, path: Path, play: tuple[Hand, list[int]]) -> None:
        write_hands(path, [hand], players=self.names, append=True)
        self.played += 1
        self.plays.append(play)
        self.score = [sum(chips) for chips in zip(self.score, hand.payoffs or (), strict=True)]

    def _hint(self, hand: Hand) -> None:
        try:
            advice = advise(hand, self.line_up[self.match.stage][-1])
        except ValueError as error:
            self.say(f"There is no hint: {error}.", "yellow")
        else:
            advice = replace(advice, agent=_short(self.coach))
            lines = screen.advice_in_words(hand, advice, self.names, brief=len(self.names) > 3)
            self.say("\n".join(lines), "italic")

    def _show(self, hand: Hand) -> None:
        scene = scene_of(hand, HERO, names=self.names)
        self.say("\n".join(scene.said[self._told :]))
        self._told = len(scene.said)
        self.console.print(screen.table(scene, plain_suits=self.console.options.ascii_only))

    def _ask_hero(self, hand: Hand, keys: Iterator[str]) -> Action:
        self._show(hand)
        choices = screen.choices(hand)
        labels = {key: choice.label for key, choice in choices.items()}
        while True:
            self.console.print(screen.menu(labels | {"h": "hint", "q": "quit"}))
            key = read_key(keys)
            if key in choices:
                self.say("")
                return choices[key].action
            if key == "h":
                self._hint(hand)
            else:
                self.say(f"{key!a} is not one of the keys.", "yellow")


def _short(agent: Agent) -> str:
    return printable(Path(name_of(agent)).name or name_of(agent))


@contextmanager
def _new_file(folder: Path) -> Iterator[Path]:
    """Claimed before the first deal, so that a bad folder costs no hand. Removed if left empty."""
    folder.mkdir(parents=True, exist_ok=True)
    stamp = f"{datetime.now():%Y-%m-%d-%H%M%S}"
    for copy in count(1):
        path = folder / f"{stamp}{f'-{copy}' * (copy > 1)}.phhs"
        with suppress(FileExistsError):
            path.touch(exist_ok=False)
            break
    try:
        yield path
    finally:
        if path.exists() and not path.stat().st_size:
            path.unlink()
