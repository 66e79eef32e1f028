"""The test set's questions, put to a person at the keyboard."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from rich.console import Console

from stud_agents.quizzes.grading import Loss
from stud_agents.quizzes.held_out import SIZE, held_out
from stud_agents.quizzes.question import Question
from stud_agents.terminal import screen
from stud_agents.terminal.keyboard import keyboard, read_key
from stud_env import Action
from stud_env.render.scene import name_game, scene_of
from stud_env.rules import whole_number
from stud_env.staging import checked_seed


def take_quiz(
    questions: int | None = None,
    *,
    variant: str | None = None,
    players: int | None = None,
    seed: int | None = None,
) -> list[float]:
    """Ask until the person leaves or the `questions` are over, and return each answer's loss.

    They are the test set's, of any `variant` and number of `players`, in an order that the `seed`
    decides. After each, every action's value is shown.
    """
    every = list(held_out(None, variant, players).values())
    most = SIZE if questions is None else whole_number("questions", questions, 1, SIZE)
    order = np.random.default_rng(checked_seed(seed)).permutation(len(every))[:most]
    console, losses = Console(markup=False, emoji=False, highlight=False), list[float]()
    with keyboard() as keys, suppress(EOFError, KeyboardInterrupt):
        for question in (every[place] for place in order):
            console.rule(f"Question {len(losses) + 1}, {name_game(question.rules)}")
            action = _ask(question, console, keys)
            losses.append(float(question.losses[action]))
            console.print(_values(question, action), soft_wrap=True)
    if losses:
        mean = Loss.of(losses) if losses[1:] else f"{losses[0]:.3f}"
        console.print(f"\nYou gave up {mean} small bets a decision, in {len(losses):,}.")
    return losses


def _ask(question: Question, console: Console, keys: Iterator[str]) -> Action:
    hand = question.hand
    seats = range(question.rules.num_players)
    names = ["Hero" if seat == hand.actor else f"{question.opponent} {seat}" for seat in seats]
    scene, choices = scene_of(hand, hand.actor, names=names), screen.choices(hand)
    console.print("\n".join(scene.said), soft_wrap=True)
    console.print(screen.table(scene, plain_suits=console.options.ascii_only))
    while True:
        console.print(
            screen.menu({key: each.label for key, each in choices.items()} | {"q": "quit"})
        )
        if (key := read_key(keys)) in choices:
            return choices[key].action
        console.print(f"{key!a} is not one of the keys.", style="yellow")


def _values(question: Question, action: Action) -> str:
    chosen, width = question.hand.legal_actions().index(action), max(map(len, question.choices))
    lines = [f"\nEach is worth, in small bets, against {question.opponent}:"]
    for place, (label, value) in enumerate(zip(question.choices, question.values, strict=True)):
        marks = ["best"] * (place == question.best) + ["yours"] * (place == chosen)
        lines.append(f"  {label:{width}}  {value:+6.2f}" + f"  <- {', '.join(marks)}" * bool(marks))
    return "\n".join([*lines, ""])
