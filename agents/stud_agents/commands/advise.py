"""`stud advise`"""

import re
from dataclasses import asdict, dataclass, field
from typing import Annotated, Any

import tyro

from stud_agents.advice.advising import SAMPLES, advise, hand_of, is_file
from stud_agents.advice.typed_spot import seats_in
from stud_agents.commands.options import STYLE, Game
from stud_agents.commands.output import print_json
from stud_agents.search.values import rivals_of
from stud_agents.terminal.screen import advice_in_words
from stud_env import Hand
from stud_env.render.scene import scene_of
from stud_env.render.text import table_text


@dataclass(frozen=True)
class GameWithStacks(Game):
    """The game of a typed spot."""

    stacks: str | None = None  # type: ignore[assignment]
    """Chips before the ante: one number for all, or one for each seat, as in 200,12."""

    def options(self) -> dict[str, Any]:
        if self.stacks is None:
            return super().options()
        if not re.fullmatch(r"\d+(?:(?:[,/] ?| )\d+)*", self.stacks):
            raise ValueError(f"write --stacks as in 200 or 200,12, not {self.stacks!r}")
        stacks = [int(chips) for chips in re.findall(r"\d+", self.stacks)]
        return super().options() | {"stacks": stacks if len(stacks) > 1 else stacks[0]}


@dataclass(frozen=True)
class Options:
    """Ask an agent what to do, and why. Type a spot in quotes, like this:

    "[As Kd] 7c 7h vs Qd 9s: bring-in, complete, call / bet, raise"

    First come each seat's cards in dealing order, with vs between seats. Your down cards are in
    brackets, and so is your river. A seat's stack before the ante may follow, as in Qd 9s (12).
    After the colon comes every action so far, in order: bring-in, limp, complete, fold, check,
    call, bet, raise, all-in, or big-bet on an open pair. A / may mark each new street, and an
    amount may follow an action.
    """

    spot: tyro.conf.Positional[str]
    """A typed spot, or a file that holds one unfinished hand."""
    agent: str | None = None
    """Unless given, the strongest shipped agent for the game."""
    range: Annotated[
        tyro.conf.UseAppendAction[list[str]], tyro.conf.arg(metavar="[SEAT=]AGENT")
    ] = field(default_factory=list)
    """Assume that a seat, or else every opponent, has played so far as this agent does."""
    samples: int = SAMPLES
    """Deals to play out, where values are sampled."""
    seed: int = 0
    json: bool = False
    game: GameWithStacks = field(default_factory=GameWithStacks)


def main(arguments: list[str]) -> int:
    options = tyro.cli(Options, prog="stud advise", args=arguments, config=STYLE)
    rules = None
    if options.game.options() or not is_file(options.spot):
        seats = seats_in(options.spot)
        rules = options.game.rules([options.agent] if options.agent else [], seats)
    hand = hand_of(options.spot, rules)
    ranges = _ranges(options.range, hand)
    advice = advise(hand, options.agent, ranges=ranges, samples=options.samples, seed=options.seed)
    if options.json:
        print_json(asdict(advice), hand.rules)
    else:
        table = table_text(scene_of(hand, advice.seat))
        print(f"Game: {hand.rules}", table, "", *advice_in_words(hand, advice), sep="\n")
    return 0


def _ranges(given: list[str], hand: Hand) -> dict[int, str]:
    rivals = rivals_of(hand, hand.actor)
    by_seat: dict[int, str] = {}
    for words in given:
        if numbered := re.fullmatch(r"(\d+)=(.+)", words):
            by_seat[int(numbered[1])] = numbered[2]
        else:
            by_seat = dict.fromkeys(rivals, words) | by_seat
    return by_seat
