"""Public states, and weights over the down cards that a seat may hold in them."""

from stud_env.ranges.deals import deck_lasts, returning_cards
from stud_env.ranges.hand_classes import hand_classes
from stud_env.ranges.holdings import (
    as_sets,
    ask_about,
    holdings_of,
    names_of,
    numbers_of,
    observations_with,
)
from stud_env.ranges.public_state import PublicState, dealt_from
from stud_env.ranges.public_tables import PublicTables
from stud_env.ranges.range import Range, weight_of_meeting
from stud_env.ranges.river import River
from stud_env.ranges.showdown import Payoffs, meetings, strengths

__all__ = [
    "Payoffs",
    "PublicState",
    "PublicTables",
    "Range",
    "River",
    "as_sets",
    "ask_about",
    "dealt_from",
    "deck_lasts",
    "hand_classes",
    "holdings_of",
    "meetings",
    "names_of",
    "numbers_of",
    "observations_with",
    "returning_cards",
    "strengths",
    "weight_of_meeting",
]
