"""Public states, and weights over the down cards that a seat may hold in them."""

from stud_env.ranges.hand_classes import hand_classes
from stud_env.ranges.holdings import (
    as_sets,
    ask_about,
    holdings_of,
    names_of,
    numbers_of,
    observations_with,
    with_a_river,
)
from stud_env.ranges.public_state import PublicState
from stud_env.ranges.public_tables import PublicTables, dealt_from
from stud_env.ranges.range import Range, deal_holdings, weight_of_meeting
from stud_env.ranges.showdown import meetings, showdowns, strengths

__all__ = [
    "PublicState",
    "PublicTables",
    "Range",
    "as_sets",
    "ask_about",
    "deal_holdings",
    "dealt_from",
    "hand_classes",
    "holdings_of",
    "meetings",
    "names_of",
    "numbers_of",
    "observations_with",
    "showdowns",
    "strengths",
    "weight_of_meeting",
    "with_a_river",
]
