"""What a seat knows: the compact observation, and the forms that are made from it."""

from stud_env.observation.fields import Form
from stud_env.observation.info_state import in_standard_suits
from stud_env.observation.layout import Layout, in_chips, to_compact, to_counts, to_one_hot
from stud_env.observation.view import SeatView, decode

__all__ = [
    "Form",
    "Layout",
    "SeatView",
    "decode",
    "in_chips",
    "in_standard_suits",
    "to_compact",
    "to_counts",
    "to_one_hot",
]
