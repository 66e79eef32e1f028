"""A response trained against one agent, by PPO, starting from that agent's own play."""

from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from stud_agents.algorithms.ppo import PPO
from stud_agents.experiments.late_gains import LateGains
from stud_agents.neural.features import Described, Features
from stud_agents.neural.networks import MASKED, NetworkPolicy
from stud_agents.neural.rollouts import Rollout, roll_out
from stud_agents.solver.arrivals import late_street
from stud_env import BY_CALLER, NUM_ACTIONS, Array, Layout, Policy, Rules, Tables, ask, play_out

FLOOR = 0.05  # added to the agent's probabilities, so that what it never does is still tried
ITERATIONS = 400  # a larger budget goes into larger batches


def response_settings(decisions: int, **options: Any) -> PPO.Settings:
    hands = min(max(decisions // (2 * ITERATIONS), 256), 32_768)
    return PPO.Settings(
        decisions=decisions,
        hands=hands,
        batch_size=max(hands // 4, 128),
        width=128,
        depth=2,
        learning_rate=2e-3,
        trace=0.5,
        entropy=0.1,
        final_entropy=0.005,
        barrier=0.03,
        pot_power=0.0,
        magnet=0.0,
        magnet_share=min(max(25_000 / decisions, 0.05), 1),
        checkpoint_seconds=30,
        **options,
    )


class Guided(Features):
    """The features, and then the agent's own probabilities."""

    def __init__(self, rules: Rules, agent: Policy) -> None:
        super().__init__(rules)
        self.agent, self.size = agent, self.size + NUM_ACTIONS

    def __call__(self, observations: Array, masks: Array) -> Described:
        features, choices = described = super().__call__(observations, masks)
        if isinstance(self.agent, NetworkPolicy) and self.agent.features.version == self.version:
            play = self.agent.network.probabilities(features[:, :-NUM_ACTIONS], choices)
        else:
            play = ask(self.agent, observations, masks)
        features[:, -NUM_ACTIONS:] = np.rint(255 * play)
        return described


class Response(PPO):
    """Given `late` gains, it plays only the early streets, and is paid what exact play adds."""

    def __init__(
        self, settings: PPO.Settings, rules: Rules, agent: Policy, late: LateGains | None
    ) -> None:
        self.agent, self.late = agent, late
        self.sparring = agent
        if isinstance(agent, NetworkPolicy):  # a copy that runs as fast as the response does
            self.sparring = deepcopy(agent)
            self.sparring.network.run_as(settings)
        super().__init__(settings, rules, Guided(rules, self.sparring))

    def prior(self, features: Tensor) -> Tensor:
        return (features[:, -NUM_ACTIONS:] / 255 + FLOOR).log()

    def play(self, rng: np.random.Generator, progress: float) -> list[Rollout]:
        tables = Tables(self.rules, self.settings.hands)
        seats = rng.integers(self.rules.num_players, size=len(tables))
        seating = np.where(seats[:, None] == np.arange(self.rules.num_players), BY_CALLER, 0)
        tables.deal(rng)
        behave = partial(self.behave, tables, self.features)
        until = late_street(self.rules) if self.late else None
        rollout = roll_out(tables, behave, rng, seating, [self.sparring], until)
        if self.late is None:
            return [rollout]
        gains, arrived = np.zeros(len(tables)), tables.waiting()
        gains[arrived] = self.late.expected(tables.observe(arrived, seats[arrived])[0], self.rules)
        play_out(tables, [self.sparring], np.zeros_like(seating))
        rewards = tables.rewards()[tables.every, seats] + gains
        return [replace(rollout, rewards=rewards[rollout.tables].astype(np.float32))]

    def answer(self) -> Policy:
        return Answer(self)


class Answer:
    """The response's best action on the streets that it was trained for, and the agent's after."""

    def __init__(self, response: Response) -> None:
        self.response, self.rules, self.agent = response, response.rules, response.agent
        self.until = late_street(self.rules) if response.late else self.rules.last_street + 1
        self.ignores_order = getattr(self.agent, "ignores_order", False)
        self.ignores_suits = getattr(self.agent, "ignores_suits", False)

    @torch.no_grad()
    def __call__(self, observations: Array, masks: Array) -> Array:
        late = Layout.of(self.rules).split(observations)["street"][:, self.until - 3 :].any(axis=1)
        answers, network = np.empty(masks.shape), self.response.magnet
        if late.any():
            answers[late] = ask(self.agent, observations[late], masks[late])
        if not late.all():
            described = self.response.features(observations[~late], masks[~late])
            features, choices = map(network.tensor, described)
            scores = (network(features)[0] + self.response.prior(features)).masked_fill(
                ~choices, MASKED
            )
            answers[~late] = np.eye(NUM_ACTIONS)[scores.argmax(dim=1).cpu().numpy()]
        return answers
