"""What happened in a hand: the dealer's announcements, and hand histories in PHH."""

from stud_env.history.errors import HistoryError
from stud_env.history.phh import dumps, write_hands
from stud_env.history.reading import Decision, History, Replay, loads, read_decisions, read_hands
from stud_env.history.review import Tally, animate, check_files, text_frames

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
