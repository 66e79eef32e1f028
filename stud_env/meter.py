"""A count of the decisions that the engine has played in this process, for benchmarks."""


class Meter:
    __slots__ = ("decisions", "trees")

    def __init__(self) -> None:
        self.decisions = 0
        """At every seat, through any interface."""
        self.trees = 0
        """How often a game's tree has been read, which takes a model of the game."""


METER = Meter()
