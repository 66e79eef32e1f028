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
from stud_env.rules import whole_number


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
    with Console(stderr=True).status("reviewing") as status:
        found = review(
            options.files,
            options.player,
            options.agent,
            samples=options.samples,
            seed=options.seed,
            rake=options.rake,
            on_hand=lambda so_far: status.update(f"reviewed {so_far.hands:,} hands"),
        )
    print(as_json(asdict(found)) if options.json else "\n".join(_in_words(found, top)))
    return int(bool(found.errors))


def _in_words(found: Review, top: int) -> list[str]:
    lines = [*found.errors, *(f"Game: {game}" for game in found.games)]
    if found.hands:
        lines.append(
            f"{', '.join(found.players)} gave up {found.total:.1f} ± {found.ci95:.1f} small bets "
            f"in {found.decisions:,} decisions over {found.hands:,} hands, "
            f"if the others play as {' or '.join(found.agents)} does."
        )
        lines += [line for each in found.mistakes[:top] for line in _mistake(each)]
        lines += ["No decision is clearly a mistake."] * (not found.mistakes)
    if found.without_player or found.other_games or not found.hands:
        lines.append(
            f"Passed over {found.without_player:,} hands without the player, "
            f"and {found.other_games:,} of other games."
        )
    return list(map(printable, lines))


def _mistake(each: Cost) -> list[str]:
    made, better = (
        name.lower().replace("check_", "check or ").replace("_", " ")
        for name in (each.action, each.better)
    )
    cost = f"{each.cost:6.2f}" + (f" ± {each.ci95:.2f}" if each.ci95 else "  exact")
    spot = f"{STREETS[each.street]} street with {' '.join(each.cards)}"
    return [f"{cost}  {spot}: {made}; better, {better}", f"{'':15}{each.place}"]
