"""The smallest of plug-ins: it likes calling a little more after each iteration."""

from dataclasses import dataclass

import stud_agents


class Tally(stud_agents.Algorithm):
    @dataclass(frozen=True)
    class Settings(stud_agents.Settings):
        stride: int = 100
        holdings: int = 3
        """Its own, which no migration of mccfr's may touch."""

    liking = 1.0

    def iterate(self, rng, progress):
        self.liking += rng.random()
        return self.settings.stride, {}

    def policy(self):
        def play(observations, masks):
            weights = masks * [1, self.liking, self.liking, 1, 1, 1, 1]
            return weights / weights.sum(axis=1, keepdims=True)

        return play

    def state(self):
        return {"liking": (self.liking,)}

    def restore(self, state):
        (self.liking,) = state["liking"]
