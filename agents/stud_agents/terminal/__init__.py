"""Playing against agents at the keyboard."""

from stud_agents.terminal.quizzing import take_quiz
from stud_agents.terminal.sitting import play

__all__ = ["play", "take_quiz"]
