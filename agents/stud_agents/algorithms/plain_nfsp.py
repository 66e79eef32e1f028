"""Neural fictitious self-play (Heinrich and Silver, 2016).

Each seat is a learner of its own. It learns a best response by DQN, from a replay buffer and with a
target network, and it imitates a reservoir of that response's past actions. For each hand it plays
one or the other. The imitation is the agent.

docs/training.md lists where it departs from the paper.
"""

from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np
import torch
from torch import Tensor

from stud_agents.algorithms import Algorithm
from stud_agents.features.plain import PlainInputs, Vector
from stud_agents.neural.by_seat import BySeat
from stud_agents.neural.network_policy import NetworkPolicy
from stud_agents.neural.networks import MASKED, Network, PerceptronSettings, Trainer
from stud_agents.neural.replay import ReplayBuffer
from stud_agents.neural.reservoir import Reservoir, imitation_loss
from stud_agents.neural.rollouts import LAST, Turn, roll_out
from stud_agents.settings import Batches, Between, Hands, Rate, Rows, Share
from stud_env import Array, Rules, Tables
from stud_env.policies.scripted import CERTAIN

FEWEST_ROWS = 1000  # in a memory, before it is learned from
WITH_SGD = "response", "target", "average", "replay", "reservoir"
WITH_ADAM = "responder", "target", "imitator", "replay", "reservoir"


class PlainNFSP(Algorithm):
    track = "plain"

    @dataclass(frozen=True)
    class Settings(PerceptronSettings):
        observation: Vector = "counts"
        """The form that the networks are given."""
        optimiser: Literal["adam", "sgd"] = "adam"
        """The paper has SGD, at fixed rates. Adam's rates fall over the run."""
        batch_size: Annotated[int, Between(1, 2**20)] = 1024
        learning_rate: Rate = 2e-3
        """Of the best response."""
        average_rate: Rate = 1e-3
        """The learning rate of its imitation."""
        hands: Hands = 1024
        """Hands played in each iteration."""
        response_share: Share = 0.25
        """Of the hands in which a seat plays its best response: the anticipatory parameter."""
        exploration: Share = 0.06
        """The ε of that response, at the start."""
        final_exploration: Share = 0.0
        learn_every: Batches = 1024
        """A seat's steps for each update of its networks. The end of a hand is a step too."""
        target_every: Batches = 30
        """Updates for each copy to the target network."""
        replay: Rows = 200_000
        """The most transitions that a seat keeps."""
        reservoir: Rows = 100_000
        """The most actions of its response that a seat keeps."""
        recency: Share = 0.25
        """The least chance that a new action enters a full reservoir, so that old ones fade."""

    def __init__(self, settings: Settings, rules: Rules) -> None:
        super().__init__(settings, rules)
        self.tables = Tables(rules, settings.hands, "compact")
        self.inputs = PlainInputs(rules, settings.observation)
        self.seats = [Seat(settings, self.inputs.size, n) for n in range(rules.num_players)]

    def iterate(self, rng: np.random.Generator, progress: float) -> tuple[int, dict[str, float]]:
        settings = self.settings
        responding = rng.random((settings.hands, len(self.seats))) < settings.response_share
        epsilon = np.interp(progress, (0, 1), (settings.exploration, settings.final_exploration))
        networks = [(seat.response.snapshot(), seat.average.snapshot()) for seat in self.seats]

        def behave(turn: Turn) -> tuple[Array, Array, dict[str, Array]]:
            inputs, masks = self.inputs(turn.observations, turn.masks)
            policy, responds = np.empty(masks.shape), responding[turn.tables, turn.seats]
            for seat, (response, average) in enumerate(networks):
                greedy, usual = ((turn.seats == seat) & mode for mode in (responds, ~responds))
                policy[usual] = average.probabilities(inputs[usual], masks[usual])
                values = np.where(masks[greedy], response.outputs(inputs[greedy])[0], MASKED)
                even = masks[greedy] / masks[greedy].sum(axis=1, keepdims=True)
                policy[greedy] = epsilon * even + (1 - epsilon) * CERTAIN[values.argmax(axis=1)]
            return policy, np.zeros(len(masks)), {"inputs": inputs, "masks": masks}

        self.tables.deal(rng)
        played = roll_out(self.tables, behave, rng)
        (inputs, masks), after = played.kept.values(), played.following
        rewards, choices = played.rewards * (after == LAST), masks[after] & (after != LAST)[:, None]
        for number, seat in enumerate(self.seats):
            own = played.seats == number
            transitions = inputs, played.actions, rewards, inputs[after], choices
            seat.replay.add(*(column[own] for column in transitions))
            copied = own & responding[played.tables, number]
            seat.reservoir.add(
                rng, inputs[copied], masks[copied], CERTAIN[played.actions[copied]], 1
            )
            losses = seat.learn(int(own.sum()) + settings.hands, rng, progress)
        return len(played), losses

    def policy(self) -> BySeat:
        return BySeat([NetworkPolicy(self.inputs, seat.average).snapshot() for seat in self.seats])

    def state(self) -> dict[str, Any]:
        parts = [{name: getattr(seat, name).state() for name in seat.stored} for seat in self.seats]
        return {"seats": parts, "steps": [seat.steps for seat in self.seats]}

    def restore(self, state: dict[str, Any]) -> None:
        for seat, parts, steps in zip(self.seats, state["seats"], state["steps"], strict=True):
            seat.steps = steps
            for name in seat.stored:
                getattr(seat, name).restore(parts[name])


class Seat:
    """One seat's networks and memories."""

    def __init__(self, settings: PlainNFSP.Settings, inputs: int, number: int) -> None:
        self.settings, self.steps = settings, 0
        self.stored = WITH_ADAM if settings.optimiser == "adam" else WITH_SGD
        self.response, self.average = (
            Network.of(inputs, settings, 2 * number + n, torch_defaults=True) for n in (0, 1)
        )
        self.target = deepcopy(self.response)
        self.replay = ReplayBuffer(settings.replay, inputs)
        self.reservoir = Reservoir(settings.reservoir, inputs, settings.recency)
        self.responder = Trainer(self.response, settings)
        self.imitator = Trainer(
            self.average, replace(settings, learning_rate=settings.average_rate)
        )

    def learn(self, steps: int, rng: np.random.Generator, progress: float) -> dict[str, float]:
        settings, losses, size = self.settings, {}, self.settings.batch_size
        done, self.steps = self.steps // settings.learn_every, self.steps + steps
        for update in range(done + 1, self.steps // settings.learn_every + 1):
            if len(self.replay) >= FEWEST_ROWS:
                losses["response_loss"] = self.td_loss(*self.replay.batch(rng, self.response, size))
                self.descend(self.responder, losses["response_loss"], progress)
            enough = int(len(self.reservoir) >= FEWEST_ROWS)
            for batch in self.reservoir.batches(rng, self.average, enough, size):
                losses["average_loss"] = imitation_loss(self.average, *batch)
                self.descend(self.imitator, losses["average_loss"], progress)
            if update % settings.target_every == 0:
                self.target.follow(self.response, 1)
        return {name: loss.item() for name, loss in losses.items()}

    def td_loss(self, *transitions: Tensor) -> Tensor:
        inputs, actions, rewards, following, choices = transitions
        with torch.no_grad():
            best = self.target(following)[0].masked_fill(~choices, MASKED).amax(dim=1)
        values: Tensor = self.response(inputs)[0].gather(1, actions[:, None])[:, 0]
        return torch.nn.functional.mse_loss(values, rewards + best * choices.any(dim=1))

    def descend(self, trainer: Trainer[Network], loss: Tensor, progress: float) -> None:
        if self.settings.optimiser == "adam":
            trainer.anneal(progress)
            trainer.descend(loss)
            return
        weights = list[Tensor](trainer.network.parameters())
        gradients = torch.autograd.grad(loss, weights)
        with torch.no_grad():
            torch._foreach_add_(weights, gradients, alpha=-trainer.settings.learning_rate)
