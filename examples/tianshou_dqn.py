"""Train Tianshou's DQN against `heuristic`, and score it.

python examples/tianshou_dqn.py
"""

from typing import Any

import gymnasium
import numpy as np
import torch
import tyro
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

import stud_agents
from stud_env import Action, Policy

TABLES = 32


def make_env() -> gymnasium.Env:
    env = gymnasium.make("stud_env:SevenCardStud-v0", opponent="heuristic", observation="counts")
    return gymnasium.wrappers.TransformObservation(
        env, renamed, gymnasium.spaces.Dict(renamed(env.observation_space))
    )


def renamed(seen: Any) -> dict[str, Any]:
    """Tianshou's DQN keeps to the legal actions if it finds them under these keys."""
    return {"obs": seen["observation"], "mask": seen["action_mask"]}


def build(seed: int = 0) -> DQN:
    torch.manual_seed(seed)
    np.random.seed(seed)  # Tianshou explores with NumPy's global generator
    env = make_env()
    network = Net(
        state_shape=env.observation_space["obs"].shape,
        action_shape=len(Action),
        hidden_sizes=[64, 64],
    )
    return DQN(
        policy=DiscreteQLearningPolicy(
            model=network, action_space=env.action_space, eps_training=0.3
        ),
        optim=AdamOptimizerFactory(lr=1e-3),
        gamma=1.0,
        target_update_freq=50,
    )


def train(dqn: DQN, seed: int, decisions: int) -> None:
    envs = DummyVectorEnv([make_env] * TABLES)
    envs.seed(seed * TABLES)
    buffer = VectorReplayBuffer(decisions, TABLES)
    dqn.run_training(
        OffPolicyTrainerParams(
            training_collector=Collector(dqn, envs, buffer, exploration_noise=True),
            max_epochs=1,
            epoch_num_steps=decisions,
            collection_step_num_env_steps=640,
            batch_size=256,
            update_step_num_gradient_steps_per_sample=0.02,
            show_progress=False,
            verbose=False,
        )
    )


def as_policy(dqn: DQN) -> Policy:
    return stud_agents.as_policy(lambda seen: dqn.policy.model(seen["obs"]), make_env(), "values")


def report(label: str, policy: Policy) -> None:
    result = stud_agents.evaluate([policy, "yardstick"], hands=20_000).results[0]
    print(f"{label}: {result} msb/hand against yardstick")


def main(seed: int = 0, decisions: int = 32_000) -> None:
    torch.set_num_threads(1)  # a network this small gains nothing from more
    dqn = build(seed)
    report("untrained", as_policy(dqn))
    train(dqn, seed, decisions)
    report("trained", as_policy(dqn))


if __name__ == "__main__":
    tyro.cli(main)
