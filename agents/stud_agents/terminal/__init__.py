"""Playing against agents at the keyboard."""

from stud_agents.terminal.sitting import play

__all__ = ["play"]
