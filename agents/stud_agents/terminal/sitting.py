"""A cash game between a person at the keyboard and agents."""

import os
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from itertools import count, cycle, islice
from pathlib import Path

import numpy as np
from rich.console import Console

from stud_agents.catalog import rules_for, strongest_agent
from stud_agents.terminal import screen
from stud_agents.terminal.keyboard import keyboard
from stud_env import Action, Agent, Array, Hand, Policy, Rules, ask, load_policy, sample
from stud_env.files import printable
from stud_env.history import write_hands
from stud_env.policies import name_of
from stud_env.render.scene import name_game, scene_of
from stud_env.rules import whole_number
from stud_env.staging import checked_seed

HERO = 0  # the person's seat


def play(
    agents: Sequence[Agent] = (),
    rules: Rules | None = None,
    *,
    hands: int | None = None,
    seed: int | None = None,
    coach: Agent | None = None,
    out: str | os.PathLike[str] = "hands",
) -> int:
    """Play until the person leaves or `hands` are over, and return the chips that they won.

    The agents fill the other seats in turn. Finished hands go to a new file in the folder `out`.
    """
    rules = Rules.of(rules or rules_for(agents, max(len(agents) + 1, 2)))
    numbers = count(1) if hands is None else range(1, whole_number("hands", hands, 1, 10**9) + 1)
    game = CashGame(rules, agents or [strongest_agent(rules)], coach, seed)
    with _new_file(Path(out)) as path, keyboard() as keys, suppress(EOFError, KeyboardInterrupt):
        for number in numbers:
            if number > 1 and sys.stdin.isatty():
                game.console.print(screen.menu({"any key": "next hand", "q": "quit"}))
                _read(keys)
            game.console.rule(f"Hand {number}, {name_game(rules)}")
            game.play_hand(keys, path)
    saved = f" Saved to {printable(str(path))}" if path.exists() else ""
    played = f"{game.played} hand{'s' * (game.played != 1)}"
    game.say(f"\nYou leave {game.score[HERO]:+,} chips after {played}.{saved}")
    return game.score[HERO]


class CashGame:
    """Stacks carry from hand to hand, and a broke seat buys in again."""

    def __init__(
        self, rules: Rules, agents: Sequence[Agent], coach: Agent | None, seed: int | None
    ) -> None:
        if len(agents) >= rules.num_players:
            raise ValueError(
                f"you and {len(agents)} agents do not fit in {rules.num_players} seats"
            )
        self.rules, self.coach = rules, coach or agents[0]
        self.policies = {
            name: load_policy(name, rules) for name in dict.fromkeys([*agents, self.coach])
        }
        self.agents = dict(enumerate(islice(cycle(agents), rules.num_players - 1), HERO + 1))
        numbered = rules.num_players > 2
        self.names = ["Hero"]
        self.names += [_short(name) + f" {seat}" * numbered for seat, name in self.agents.items()]
        # Two streams, so that a seed deals the same cards however the hands are played.
        self.deals, self.rolls = np.random.default_rng(checked_seed(seed)).spawn(2)
        self.stacks, self.score = list(rules.starting_stacks), [0] * rules.num_players
        self.played = 0
        self.console = Console(markup=False, emoji=False, highlight=False)
        self._told = 0

    def say(self, text: str, style: str = "") -> None:
        self.console.print(text, style=style, soft_wrap=True)

    def play_hand(self, keys: Iterator[str], path: Path) -> None:
        for seat, buy_in in enumerate(self.rules.starting_stacks):
            if not self.stacks[seat]:
                self.stacks[seat] = buy_in
                self.say(f"{self.names[seat]} is broke, and buys in again for {buy_in:,}.")
        hand = Hand(replace(self.rules, stacks=self.stacks), int(self.deals.integers(2**63)))
        self._told = 0
        while hand.actor is not None:
            if hand.actor == HERO:
                hand.act(self._ask_hero(hand, keys))
            else:
                probabilities = _probabilities(self.policies[self.agents[hand.actor]], hand)
                hand.act(sample(probabilities, self.rolls.random(1))[0])
        # Ctrl-C interrupts only the main thread, so it cannot leave half a hand in the file.
        with ThreadPoolExecutor() as aside:
            aside.submit(self._record, hand, path).result()
        self._show(hand)
        scores = (f"{name} {chips:+,}" for name, chips in zip(self.names, self.score, strict=True))
        self.say(f"Score: {', '.join(scores)}", "bold")

    def _record(self, hand: Hand, path: Path) -> None:
        write_hands(path, [hand], players=self.names, append=True)
        self.stacks, self.played = list(hand.stacks), self.played + 1
        self.score = [sum(chips) for chips in zip(self.score, hand.payoffs or (), strict=True)]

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
            key = _read(keys)
            if key in choices:
                self.say("")
                return choices[key].action
            if key == "h":
                [advice] = _probabilities(self.policies[self.coach], hand)
                self.console.print(screen.hint(hand, _short(self.coach), advice))
            else:
                self.say(f"{key!a} is not one of the keys.", "yellow")


def _read(keys: Iterator[str]) -> str:
    key = next(keys, "q").lower()
    if key == "q":
        raise EOFError
    return key


def _probabilities(policy: Policy, hand: Hand) -> Array:
    assert hand.actor is not None
    seen = hand.observe(hand.actor)
    return ask(policy, seen["observation"][None], seen["action_mask"][None])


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
