"""Many hands: stacks, seats and levels. There is no input or output here."""

from stud_env.match.match import Match
from stud_env.match.matches import LineUp, Matches
from stud_env.match.terms import Terms

__all__ = ["LineUp", "Match", "Matches", "Terms"]
