"""Magnetic mirror descent (Sokota and others, 2023), in the paper's deep form.

That is PPO with two penalties. One is the divergence from a magnet, which here is even play, so it
is an entropy bonus. The other is the reverse divergence from the last policy, which makes the step
one of mirror descent. Both weights fall as the root of the time.
"""

from dataclasses import dataclass

from torch import Tensor

from stud_agents.algorithms.plain_ppo import PlainPPO
from stud_agents.settings import Weight

EARLIEST = 0.01  # of the run: before it, the weights are as large as they get


class MMD(PlainPPO):
    @dataclass(frozen=True)
    class Settings(PlainPPO.Settings):
        entropy: Weight = 0.011
        """The magnet's weight at the end of the run. A small game needs more."""
        kl: Weight = 0.05
        """The weight of the divergence from the last policy, likewise."""

    def penalty(self, entropy: Tensor, kl: Tensor, progress: float) -> Tensor:
        both: Tensor = self.settings.kl * kl - self.settings.entropy * entropy
        return both / float(max(progress, EARLIEST) ** 0.5)
