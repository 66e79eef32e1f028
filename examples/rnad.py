"""Regularised Nash dynamics (R-NaD; Perolat and others, 2022), as a plug-in for the benchmark.

    stud sweep benchmark --algorithms rnad:RNaD --games micro --seeds 0 1 --decisions 1000000

Each player pays for straying from an anchor policy, and is paid when a rival strays. That changed
game has one equilibrium, which the NeuRD update finds. The anchor then moves there, and so on.
docs/your-algorithm.md lists where it departs from the paper.
"""

from copy import deepcopy
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import torch
from torch import Tensor, nn

import stud_agents
from stud_agents import Between, Rollout, Turn, roll_out
from stud_env import NUM_ACTIONS, Array, Policy, Rules, Tables

WIDEST_LOGIT, LARGEST_GAIN = 4.0, 10.0  # NeuRD pushes no further, and no harder


def judge(network: nn.Module, observations: Any, masks: Any) -> tuple[Tensor, Tensor, Tensor]:
    """The logits, centred over the legal actions; their log-probabilities; and the value."""
    masks, output = torch.as_tensor(masks) > 0, network(torch.as_tensor(observations))
    logits = output[:, 1:] - (output[:, 1:] * masks).sum(1, True) / masks.sum(1, True)
    return logits, logits.masked_fill(~masks, -1e9).log_softmax(1), output[:, 0]


class RNaD(stud_agents.Algorithm):
    track = "plain"  # it sees only a seat's own observation, mask and reward

    @dataclass(frozen=True)
    class Settings(stud_agents.Settings):
        hands: Annotated[int, Between(1, 100_000)] = 512
        """Played for each step of the optimiser."""
        learning_rate: Annotated[float, Between(0, 1)] = 3e-3
        pull: Annotated[float, Between(0, 10)] = 0.3
        """The price of straying from the anchor, in small bets a nat."""
        anchors: Annotated[int, Between(1, 1000)] = 5
        """How many the run goes through."""
        trace: Annotated[float, Between(0, 1)] = 0.7

    def __init__(self, settings: Settings, rules: Rules) -> None:
        super().__init__(settings, rules)
        self.tables = Tables(rules, settings.hands, "counts")
        torch.manual_seed(settings.seed)
        hidden = nn.Linear(self.tables.layout.size, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU()
        self.network = nn.Sequential(*hidden, nn.Linear(128, 1 + NUM_ACTIONS))
        self.average, self.anchor = deepcopy(self.network), deepcopy(self.network)
        self.optimiser = torch.optim.Adam(self.network.parameters(), betas=(0.5, 0.999))
        self.moves = 0  # of the anchor

    def iterate(self, rng: np.random.Generator, progress: float) -> tuple[int, dict[str, float]]:
        @torch.no_grad()
        def behave(turn: Turn) -> tuple[Array, Array, dict[str, Array]]:
            _, log_policy, values = judge(self.network, turn.observations, turn.masks)
            kept = {"observations": turn.observations, "masks": turn.masks}
            return log_policy.exp().numpy(), values.numpy(), kept

        if progress * self.settings.anchors >= self.moves + 1:
            self.anchor, self.moves = deepcopy(self.average), self.moves + 1
        self.tables.deal(rng)
        played = roll_out(self.tables, behave, rng)
        logits, log_policy, values = judge(self.network, *played.kept.values())
        with torch.no_grad():
            policy, masks = log_policy.exp(), torch.from_numpy(played.kept["masks"])
            prices = log_policy - judge(self.anchor, *played.kept.values())[1]
            prices *= self.settings.pull * masks
            usual_price = (policy * prices).sum(1)
            targets = torch.from_numpy(self.returns(played, usual_price.numpy()))
            taken = torch.eye(NUM_ACTIONS)[played.actions] / policy.clamp(min=1e-3)
            gains = taken * (targets - values)[:, None] - prices
            gains = (gains - (policy * gains).sum(1, True)).clamp(-LARGEST_GAIN, LARGEST_GAIN)
            gains *= masks * (logits * gains.sign() < WIDEST_LOGIT)
        value_loss = (values - targets).square().mean()
        self.optimiser.param_groups[0]["lr"] = self.settings.learning_rate * (1 - 0.95 * progress)
        self.optimiser.zero_grad()
        (value_loss - (logits * gains).sum(1).mean()).backward()
        self.optimiser.step()
        for slow, fast in zip(self.average.parameters(), self.network.parameters(), strict=True):
            slow.data.lerp_(fast.data, 0.05)
        return len(played), {"value_loss": value_loss.item()}

    def returns(self, played: Rollout, prices: Array) -> Array:
        """Each seat's λ-returns in the changed game, worked out from the ends of the hands."""
        onward, returns = self.tables.rewards(), np.empty_like(played.values)
        for step in reversed(played.steps):
            tables, seats, paid = played.tables[step], played.seats[step], prices[step]
            returns[step] = onward[tables, seats] - paid
            onward[tables] += paid[:, None] / (self.rules.num_players - 1)
            error = returns[step] - played.values[step]
            onward[tables, seats] = played.values[step] + self.settings.trace * error
        return returns

    def policy(self) -> Policy:
        network = deepcopy(self.average).requires_grad_(False)

        def play(observations: Array, masks: Array) -> Array:
            return judge(network, observations, masks)[1].exp().numpy()

        play.observation = "counts"
        play.memoryless = True  # so it may be scored on duplicate deals
        return play

    def state(self) -> dict[str, Any]:
        parts = "network", "average", "anchor", "optimiser"
        return {name: getattr(self, name).state_dict() for name in parts} | {"moves": self.moves}

    def restore(self, state: dict[str, Any]) -> None:
        self.moves = state.pop("moves")
        for name, saved in state.items():
            getattr(self, name).load_state_dict(saved)
