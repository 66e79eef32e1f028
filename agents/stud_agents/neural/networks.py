"""The network that every torch learner uses, and the policy that it makes."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from stud_agents.neural.devices import choose_device, has_bfloat16
from stud_agents.neural.features import Features, ReadsFeatures, worth_choosing
from stud_agents.settings import Range, Settings
from stud_env import NUM_ACTIONS, Array, Rules

MASKED = -1e9
VALUE_SCALE = 4.0  # small bets; near the spread of a hand's result
GUIDE_FLOOR = 0.05  # so that what the guide never does is still tried


@dataclass(frozen=True)
class NetworkSettings(Settings):
    width: Annotated[int, Range(1, 4096)] = 128
    depth: Annotated[int, Range(1, 16)] = 2
    """Hidden layers."""
    learning_rate: Annotated[float, Range(1e-9, 1)] = 1e-3
    batch_size: Annotated[int, Range(1, 2**20)] = 2048
    bfloat16: bool = True
    """Train in bfloat16 if the device has it, which is several times faster."""


class Network(nn.Module):
    """Features to a score for each action, and a value in small bets."""

    def __init__(self, sizes: list[int], seed: int = 0, guided: bool = False) -> None:
        super().__init__()
        self.sizes, self.guided, self.autocast = sizes, guided, False
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self.hidden = nn.ModuleList(nn.Linear(*shape) for shape in pairwise(sizes))
            self.head = nn.Linear(sizes[-1], NUM_ACTIONS + 1)
            for weight in (p for p in self.hidden.parameters() if p.ndim == 2):
                nn.init.kaiming_normal_(weight, nonlinearity="relu")
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    @classmethod
    def of(cls, features: Features, settings: NetworkSettings, number: int = 0) -> Self:
        """One of a learner's networks, on its device."""
        sizes = [features.size, *[settings.width] * settings.depth]
        network = cls(sizes, (settings.seed * 8 + number) % 2**63, features.guide is not None)
        return network.run_as(settings)

    def run_as(self, settings: NetworkSettings) -> Self:
        device = choose_device(settings.device)
        self.autocast = settings.bfloat16 and has_bfloat16(device)
        return self.to(device)

    def tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self.head.weight.device)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        device = features.device.type
        with torch.autocast(device, torch.bfloat16) if self.autocast else nullcontext():
            signal = features.to(torch.bfloat16 if self.autocast else torch.float32).div_(255)
            for layer in self.hidden:
                signal = layer(signal).relu_()
        output = self.head(signal.float())
        scores = output[:, :NUM_ACTIONS]
        if self.guided:
            scores = scores + (features[:, -NUM_ACTIONS:] / 255 + GUIDE_FLOOR).log()
        return scores, output[:, NUM_ACTIONS] * VALUE_SCALE

    def log_policy(self, features: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """Log-probabilities of the actions, and the value."""
        scores, value = self(features)
        return scores.masked_fill(~masks, MASKED).log_softmax(dim=1), value

    @torch.no_grad()
    def probabilities(self, features: Array, masks: Array) -> Array:
        log_policy, _ = self.log_policy(self.tensor(features), self.tensor(masks))
        return log_policy.exp().cpu().numpy()

    @torch.no_grad()
    def follow(self, leader: Self, share: float) -> None:
        """Move the weights some of the way towards another network's."""
        for slow, fast in zip(self.parameters(), leader.parameters(), strict=True):
            slow.lerp_(fast, share)

    def state(self) -> dict[str, Array]:
        return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}

    def restore(self, arrays: dict[str, Array]) -> None:
        self.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})


class Trainer:
    """A network with its optimiser."""

    def __init__(self, features: Features, settings: NetworkSettings, number: int = 0) -> None:
        self.network, self.settings = Network.of(features, settings, number), settings
        self.optimiser = torch.optim.Adam(self.network.parameters(), fused=True)

    def anneal(self, progress: float) -> None:
        """Let the learning rate fall to a fiftieth over the run."""
        self.optimiser.param_groups[0]["lr"] = self.settings.learning_rate * (1 - 0.98 * progress)

    def minibatches(self, rng: np.random.Generator, *columns: Array) -> Iterator[list[Tensor]]:
        """One shuffled pass over the rows."""
        tensors = [self.network.tensor(column) for column in columns]
        order = self.network.tensor(rng.permutation(len(columns[0])))
        for rows in order.tensor_split(max(1, round(len(order) / self.settings.batch_size))):
            if len(rows):
                yield [tensor.index_select(0, rows) for tensor in tensors]

    def descend(self, loss: Tensor) -> None:
        self.optimiser.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        self.optimiser.step()

    def state(self) -> dict[str, Any]:
        moments = self.optimiser.state_dict()["state"].values()
        return {
            "network": self.network.state(),
            "optimiser": [{key: value.cpu().numpy() for key, value in m.items()} for m in moments],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.network.restore(state["network"])
        moments = [
            {key: torch.tensor(value) for key, value in m.items()} for m in state["optimiser"]
        ]
        self.optimiser.load_state_dict(
            self.optimiser.state_dict() | {"state": dict(enumerate(moments))}
        )


class NetworkPolicy(ReadsFeatures):
    """Plays by a network's scores: their softmax, or if `greedy` always the best."""

    kind, ignores_order = "network", True

    def __init__(self, features: Features, network: Network, greedy: bool = False) -> None:
        self.rules, self.features, self.network, self.greedy = (
            features.rules,
            features,
            network,
            greedy,
        )

    def answer(self, features: Array, observations: Array, masks: Array) -> Array:
        choices = worth_choosing(observations, masks, self.rules)
        probabilities = self.network.probabilities(features, choices)
        if self.greedy:
            return np.asarray(np.eye(NUM_ACTIONS)[probabilities.argmax(axis=1)], np.float32)
        return probabilities

    def content(self) -> dict[str, Any]:
        return {"sizes": self.network.sizes, "weights": self.network.state()}

    @classmethod
    def from_content(cls, rules: Rules, content: dict[str, Any]) -> Self:
        network = Network(content["sizes"])
        network.restore(content["weights"])
        return cls(Features(rules), network)
