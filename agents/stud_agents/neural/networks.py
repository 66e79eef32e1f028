"""The network that every torch learner uses, and its optimiser."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any, Generic, Self, TypeVar, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from stud_agents.features.features import Version
from stud_agents.neural.devices import choose_device, has_bfloat16
from stud_agents.neural.frozen import VALUE_SCALE, FrozenNetwork
from stud_agents.neural.shampoo import Shampoo
from stud_agents.settings import Between, Rate, Settings
from stud_agents.table_mix import TableSettings
from stud_env import NUM_ACTIONS, Array

MASKED = -1e9
CRITIC_WIDTH = 64
LARGE = 400_000  # weights


@dataclass(frozen=True)
class PerceptronSettings(Settings):
    """The settings of a `Network` and its `Trainer`."""

    width: Annotated[int, Between(1, 4096)] = 128
    """Of each hidden layer."""
    depth: Annotated[int, Between(1, 16)] = 2
    """Hidden layers."""
    learning_rate: Rate = 1e-3
    """At the start of the run."""
    batch_size: Annotated[int, Between(1, 2**20)] = 2048
    """Rows in each step of the optimiser."""
    bfloat16: bool = True
    """Train in bfloat16 if the device has it, which is several times faster."""


@dataclass(frozen=True)
class NetworkSettings(PerceptronSettings, TableSettings):
    """The settings of an algorithm that trains our networks on our features."""

    features: Version = 2
    """The inputs' version. 3 is steadier, but slower to learn from with Adam. 1 is for old runs."""


class Network(nn.Module):
    """A multi-layer perceptron, from features to a score for each action and a value.

    Args:
        sizes: Of the input, and of each hidden layer.
        seed: For the first weights.
        torch_defaults: Start as torch's layers do, and not with He's weights and outputs of 0.
    """

    def __init__(self, sizes: list[int], seed: int = 0, torch_defaults: bool = False) -> None:
        super().__init__()
        self.sizes, self.autocast = sizes, False
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self.hidden = nn.ModuleList(nn.Linear(*shape) for shape in pairwise(sizes))
            self.head = nn.Linear(sizes[-1], NUM_ACTIONS + 1)
            if torch_defaults:
                return
            for weight in (p for p in self.hidden.parameters() if p.ndim == 2):
                nn.init.kaiming_normal_(weight, nonlinearity="relu")
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    @classmethod
    def of(
        cls,
        inputs: int,
        settings: PerceptronSettings,
        number: int = 0,
        torch_defaults: bool = False,
    ) -> Self:
        """A learner's network of that `number`, on its device."""
        sizes = [inputs, *[settings.width] * settings.depth]
        return cls(sizes, (settings.seed * 8 + number) % 2**63, torch_defaults).run_as(settings)

    def run_as(self, settings: PerceptronSettings) -> Self:
        """Move to the settings' device, and compute in their precision."""
        device = choose_device(settings.device)
        self.autocast = settings.bfloat16 and has_bfloat16(device)
        return self.to(device)

    def freeze(self) -> FrozenNetwork:
        """A copy that cannot be trained, whose `probabilities` and `outputs` run without torch."""
        return FrozenNetwork(list(self.state().values()))

    @torch.no_grad()
    def at_temperature(self, temperature: float) -> Self:
        """A copy whose scores are divided by it."""
        network = deepcopy(self)
        for weights in network.head.parameters():
            weights[:NUM_ACTIONS] /= temperature
        return network

    def snapshot(self) -> "Snapshot":
        """What to play an iteration's hands by, a few rows at a time, without torch's overheads.

        Only a large network is worth waiting for a GPU at each step of a hand.
        """
        large = sum(map(torch.numel, self.parameters())) > LARGE
        on_gpu = large and self.head.weight.device.type != "cpu"
        return self if on_gpu else self.freeze()

    @property
    def dtype(self) -> torch.dtype:
        """What the hidden layers compute in."""
        return torch.bfloat16 if self.autocast else torch.float32

    def tensor(self, array: Array | Tensor) -> Tensor:
        """An array, on the network's device."""
        return torch.as_tensor(array).to(self.head.weight.device)

    def summary(self, features: Tensor, before: Tensor | None = None) -> Tensor:
        """The last hidden layer, for bytes of features that follow any activations `before`."""
        dtype, (first, *rest) = self.dtype, cast(Iterable[nn.Linear], self.hidden)
        if before is None:  # a batch has more features to scale than the layer has weights
            signal, weight = features.to(dtype), first.weight / 255
        else:
            signal = torch.cat([before.to(dtype), (features / 255).to(dtype)], dim=1)
            weight = first.weight
        signal = linear(signal, weight.to(dtype), first.bias.to(dtype)).relu_()
        for layer in rest:
            signal = linear(signal, layer.weight.to(dtype), layer.bias.to(dtype)).relu_()
        return signal

    def read_out(self, summary: Tensor) -> tuple[Tensor, Tensor]:
        """From the last hidden layer: [n, 7] scores, and [n] values in small bets."""
        output = self.head(summary.float())
        return output[:, :NUM_ACTIONS], output[:, NUM_ACTIONS] * VALUE_SCALE

    @torch.no_grad()
    def outputs(self, features: Array) -> tuple[Array, Array]:
        """Each action's score, and the last hidden layer."""
        summary = self.summary(self.tensor(features)).float()
        return self.read_out(summary)[0].cpu().numpy(), summary.cpu().numpy()

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """From [n, inputs] bytes of features: [n, 7] scores, and [n] values in small bets."""
        return self.read_out(self.summary(features))

    def log_policy(self, features: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """Log-probabilities of the actions, and the value."""
        scores, value = self(features)
        return scores.masked_fill(~masks, MASKED).log_softmax(dim=1), value

    @torch.no_grad()
    def probabilities(self, features: Array, masks: Array) -> Array:
        """[rows, actions]: the softmax of the scores, over the actions in the masks."""
        return self.probabilities_and_values(features, masks)[0]

    @torch.no_grad()
    def probabilities_and_values(
        self, features: Array | Tensor, masks: Array
    ) -> tuple[Array, Array]:
        """The same, and [rows] values in small bets."""
        log_policy, values = self.log_policy(self.tensor(features), self.tensor(masks))
        return log_policy.exp().cpu().numpy(), values.cpu().numpy()

    @torch.no_grad()
    def follow(self, leader: Self, share: float) -> None:
        """Move the weights some of the way towards another network's."""
        for slow, fast in zip(self.parameters(), leader.parameters(), strict=True):
            slow.lerp_(fast, share)

    def state(self) -> dict[str, Array]:
        """A copy of the weights, as arrays by name."""
        return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}

    def restore(self, arrays: dict[str, Array]) -> None:
        """Take up the weights that `state` gave."""
        self.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})


N = TypeVar("N", bound=Network)
Snapshot = FrozenNetwork | Network


class Critic(Network):
    """Values each action, from another network's last hidden layer and the hidden cards."""

    @classmethod
    def over(cls, hidden_size: int, settings: NetworkSettings) -> Self:
        sizes = [settings.width + hidden_size, CRITIC_WIDTH]
        return cls(sizes, settings.seed % 2**63).run_as(settings)

    def values(self, summary: Tensor, hidden: Tensor) -> Tensor:
        advantages, value = self.read_out(self.summary(hidden, summary))
        return VALUE_SCALE * advantages + value[:, None]


class Trainer(Generic[N]):
    """A network with its optimiser: Adam, or with `shampoo` one that whitens the inputs."""

    def __init__(self, network: N, settings: PerceptronSettings, shampoo: bool = False) -> None:
        self.network, self.settings, self.shampoo = network, settings, shampoo
        self.optimiser: torch.optim.Optimizer = (
            Shampoo(network.parameters(), network.dtype)
            if shampoo
            else torch.optim.Adam(network.parameters(), fused=True)
        )

    def anneal(self, progress: float) -> None:
        """Let the learning rate fall to a fiftieth over the run."""
        self.set_rate(1 - 0.98 * progress)

    def set_rate(self, share: float) -> None:
        """As a share of the settings' learning rate."""
        self.optimiser.param_groups[0]["lr"] = self.settings.learning_rate * share

    def minibatches(
        self, rng: np.random.Generator, *columns: Array | Tensor, epochs: int = 1
    ) -> Iterator[list[Tensor]]:
        """Shuffled passes over the rows, which go to the network's device once."""
        tensors, size = list(map(self.network.tensor, columns)), self.settings.batch_size
        # Only the last batch is of another size, since torch prepares each new shape afresh.
        starts = [size * n for n in range(1, round(len(columns[0]) / size))]
        for _ in range(epochs):
            order = self.network.tensor(rng.permutation(len(columns[0])))
            for rows in filter(len, order.tensor_split(starts)):
                yield [tensor.index_select(0, rows) for tensor in tensors]

    def descend(self, loss: Tensor, *others: "Trainer[Any]") -> None:
        """One step down the loss, for any other networks that it depends on too."""
        torch.autograd.backward(loss)
        for trainer in self, *others:
            if not trainer.shampoo:  # whose steps are all one size
                nn.utils.clip_grad_norm_(trainer.network.parameters(), 1.0)
            trainer.optimiser.step()
            trainer.optimiser.zero_grad()

    def state(self) -> dict[str, Any]:
        """The weights and the optimiser's moments, as arrays."""
        moments = self.optimiser.state_dict()["state"].values()
        return {
            "network": self.network.state(),
            "optimiser": [{key: value.cpu().numpy() for key, value in m.items()} for m in moments],
        }

    def restore(self, state: dict[str, Any]) -> None:
        """Take up what `state` gave."""
        self.network.restore(state["network"])
        moments = [
            {key: torch.tensor(value) for key, value in m.items()} for m in state["optimiser"]
        ]
        self.optimiser.load_state_dict(
            self.optimiser.state_dict() | {"state": dict(enumerate(moments))}
        )
