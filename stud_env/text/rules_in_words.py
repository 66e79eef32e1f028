"""The rules of a game, in as few words as a player needs."""

from functools import lru_cache

from stud_env.announcements import STREETS
from stud_env.rules import Rules
from stud_env.text.replies import HOW_TO_REPLY

_NAMES = {"high": "stud high", "razz": "stud low (razz)", "hilo": "stud hi-lo, eight or better"}
_HIGH = "the best five-card poker hand"
_LOW = "the lowest five cards (aces are low, pairs are bad, and straights and flushes do not count)"
_WINNERS = {
    "high": f"the pot goes to {_HIGH}",
    "razz": f"the pot goes to {_LOW}",
    "hilo": f"half the pot goes to {_HIGH}, and half to {_LOW}, if they are all different and "
    "eight or lower. If nobody has such a low, the high hand takes it all",
}


@lru_cache(maxsize=64)
def game_in_words(rules: Rules) -> str:
    """The variant and the stakes."""
    name = f"{rules.deal.size} stud" if rules.solvable else f"seven card {_NAMES[rules.variant]}"
    return (
        f"Game: {name}, fixed limit, {rules.num_players} seats.\n"
        f"Stakes: ante {rules.ante}, bring-in {rules.bring_in}, small bet {rules.small_bet}, "
        f"big bet {rules.big_bet}, up to {rules.max_raises} raises a street."
    )


def system_prompt(rules: Rules) -> str:
    """The game's rules in a few sentences, and how to reply, for a model that may not know stud."""
    razz, last, river = rules.variant == "razz", rules.last_street, rules.deal.river
    up, down = [s for s in range(4, last + 1) if s != river], [river] * (river <= last)
    later = [f"one {way} on {_streets(s)}" for way, s in (("up", up), ("down", down)) if s]
    sentences = [
        "You are playing poker, and aim to win the most chips on average.",
        game_in_words(rules),
        f"The deck has the ranks {rules.ranks} (T is ten) in the suits {', '.join(rules.suits)}.",
        "A card that is dealt up is seen by all, and one that is dealt down only by its player.",
        f"Everyone pays the ante. On third street each gets {rules.hole_cards} down and one up, "
        f"and then {', and '.join(later)}. Each street has a round of betting.",
        f"On third street the {'highest' if razz else 'lowest'} card showing must bring it in, or "
        "complete to the small bet, as anyone after may. On later streets the "
        f"{'lowest' if razz else 'best'} cards showing act first.",
        "Bets and raises are the small bet on third and fourth street, and the big bet after.",
        *["A pair showing on fourth street allows the big bet there."]
        * rules.game.open_pair_big_bet,
        f"If all but one fold, that player wins. Otherwise {_WINNERS[rules.variant]}.",
        f"You may think first. Then choose one of the actions that are offered. {HOW_TO_REPLY}",
    ]
    return "\n".join(sentences)


def _streets(streets: list[int]) -> str:
    *others, last = (STREETS[street].lower() for street in streets)
    return f"each of {', '.join(others)} and {last} street" if others else f"{last} street"
