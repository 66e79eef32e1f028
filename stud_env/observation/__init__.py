"""What a seat knows, as a vector: its fields, the one writer, and the one reader."""

from stud_env.observation.layout import Layout, decode
from stud_env.observation.view import SeatView

__all__ = ["Layout", "SeatView", "decode"]
