"""A count of the decisions that the engine has played in this process, for benchmarks."""

from typing import NamedTuple


class Work(NamedTuple):
    decisions: int = 0
    trees: int = 0


class Meter:
    __slots__ = ("decisions", "trees")

    def __init__(self) -> None:
        self.decisions = 0
        """At every seat, through any interface."""
        self.trees = 0
        """How often a game's tree has been read, which takes a model of the game."""

    def reading(self) -> Work:
        return Work(self.decisions, self.trees)

    def since(self, reading: Work) -> Work:
        return Work(self.decisions - reading.decisions, self.trees - reading.trees)

    def replayed(self, actions: int) -> None:
        """Take back actions that only rebuilt a position, which had been played to already."""
        self.decisions -= actions


METER = Meter()
