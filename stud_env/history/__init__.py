"""Hand histories: reading, checking, watching and writing them."""

from stud_env.history.checking import Tally, check_files
from stud_env.history.errors import HistoryError
from stud_env.history.formats.phh_writing import dumps, write_hands
from stud_env.history.reading import Decision, History, Replay, loads, read_decisions, read_hands
from stud_env.history.watching import animate, text_frames

__all__ = [
    "Decision",
    "History",
    "HistoryError",
    "Replay",
    "Tally",
    "animate",
    "check_files",
    "dumps",
    "loads",
    "read_decisions",
    "read_hands",
    "text_frames",
    "write_hands",
]
