"""`stud review`"""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

import tyro
from rich.console import Console

from stud_agents.advice.reviewing import SAMPLES, Cost, Review, review
from stud_agents.commands.options import STYLE
from stud_agents.storage import as_json
from stud_env.announcements import STREETS
from stud_env.files import printable
from stud_env.history.errors import counted
from stud_env.rules import whole_number

MISTAKES = "Mistakes, which the agent seldom makes and its own play beats:"
MISSED_EXPLOITS = "Missed exploits, which may be sound plays, but win less from this agent:"


@dataclass(frozen=True)
class Options:
    """Go through one player's decisions, and list those that cost the most."""

    files: Annotated[tuple[Path, ...], tyro.conf.Positional, tyro.conf.arg(metavar="FILE ...")]
    """PHH files, PokerStars' text, or folders of them."""
    player: str | None = None
    """Unless given, the owner of the file."""
    agent: str | None = None
    """Unless given, the strongest shipped agent for each hand's game."""
    top: int = 10
    """How many to list."""
    samples: int = SAMPLES
    """Deals to play out for each decision whose values are not exact."""
    seed: int = 0
    rake: bool = False
    """Allow for a rake that the history does not give."""
    json: bool = False


def main(arguments: list[str]) -> int:
    options = tyro.cli(Options, prog="stud review", args=arguments, config=STYLE)
    if not options.files:
        raise ValueError("name a .phh, .phhs or PokerStars file")
    top = whole_number("top", options.top, 0, 10**9)
    console, shown = Console(stderr=True, markup=False, emoji=False, highlight=False), list[Cost]()

    def show(so_far: Review) -> None:
        status.update(f"reviewed {so_far.hands:,} hands")
        for each in so_far.mistakes[len(shown) :]:
            shown.append(each)
            console.print(printable(f"Found: {_decision(each)[0].strip()}"), soft_wrap=True)

    with console.status("reviewing") as status:
        found = review(
            options.files,
            options.player,
            options.agent,
            samples=options.samples,
            seed=options.seed,
            rake=options.rake,
            on_hand=show,
        )
    print(as_json(asdict(found)) if options.json else "\n".join(_in_words(found, top)))
    return int(bool(found.errors))


def _in_words(found: Review, top: int) -> list[str]:
    games = (f"Game: {game}. Agent: {agent}" for game, agent in found.agent_by_game.items())
    lines, players = [*found.errors, *games], ", ".join(found.players)
    if found.hands:
        agents = found.agents[0] if len(found.agents) == 1 else "each game's agent"
        lines += [
            f"{player} gave up {own.total:.1f} ± {own.ci95:.1f} small bets "
            f"in {counted(own.decisions, 'decision')} over {counted(own.hands, 'hand')}, "
            f"if the others play as {agents} does."
            for player, own in found.by_player.items()
        ]
        lines += _listed(found.mistakes, "mistake", MISTAKES, top)
        lines += ["No decision is clearly a mistake."] * (not found.mistakes)
        lines += _listed(found.missed_exploits, "missed exploit", MISSED_EXPLOITS, top)
    skipped = f"Skipped {counted(found.skipped_decisions, 'decision')}"
    if found.unknown_hands:
        lines += [
            f"{skipped}: the cards of {players} are known in {found.hands:,} of "
            f"{counted(found.hands + found.unknown_hands, 'hand')}.",
            "Hands that were shown are not a fair sample of anyone's play.",
        ]
    elif found.skipped_decisions:
        lines.append(f"{skipped} made with an unknown card, or after more raises than the cap.")
    if found.guessed_bring_ins:
        lines.append(f"The bring-in is a guess in {counted(found.guessed_bring_ins, 'hand')}.")
    passed_over = [
        (found.without_player, "hand", "without the player"),
        (found.other_games, "hand", "of other games"),
        (found.cancelled, "hand", "that the site cancelled"),
        (found.repeated, "repeat", "of hands that count once"),
        (found.other_files, ".txt file", "that PokerStars did not write"),
    ]
    if parts := [f"{counted(number, noun)} {why}" for number, noun, why in passed_over if number]:
        lines.append(f"Passed over {', '.join(parts)}.")
    return list(map(printable, lines))


def _listed(costs: list[Cost], kind: str, heading: str, top: int) -> list[str]:
    lines = [line for each in costs[:top] for line in _decision(each)]
    more = f"Listed {top:,} of {counted(len(costs), kind)}: see --top."
    return [heading] * bool(lines) + lines + [more] * (len(costs) > top)


def _decision(each: Cost) -> list[str]:
    made, better = each.action_in_words, each.better_in_words
    cost = f"{each.cost:6.2f}" + (f" ± {each.ci95:.2f}" if each.ci95 else "  exact")
    spot = f"{STREETS[each.street]} street with {' '.join(each.cards)}, pot {each.pot}"
    boards = "against " + " | ".join(map(" ".join, each.boards))
    boards += f"; folded, {' '.join(each.dead)}" * bool(each.dead)
    odds = f"{boards}; the agent plays so {each.probability:.0%} of the time"
    notes = odds, *each.betting, f"{each.player}, {each.place}"
    return [f"{cost}  {spot}: {made}; better, {better}", *(f"{'':15}{note}" for note in notes)]
