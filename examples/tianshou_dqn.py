"""Train Tianshou's DQN against `random`, through its PettingZoo wrapper, and score it.

python examples/tianshou_dqn.py
"""

import logging

import numpy as np
import torch
import tyro
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.algorithm.random import MARLRandomDiscreteMaskedOffPolicyAlgorithm
from tianshou.data import Batch, Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

import stud_agents
import stud_env
from stud_env import Action, Policy

TABLES = 32
LONGEST_HAND = 30  # heads-up: five streets of at most six decisions


def make_env() -> PettingZooEnv:
    return PettingZooEnv(stud_env.env())


def build(seed: int = 0) -> DQN:
    torch.manual_seed(seed)
    np.random.seed(seed)  # Tianshou explores with NumPy's global generator
    env = make_env()
    network = Net(
        state_shape=env.observation_space["observation"].shape,
        action_shape=len(Action),
        hidden_sizes=[64, 64],
    )
    return DQN(
        policy=DiscreteQLearningPolicy(
            model=network, action_space=env.action_space, eps_training=0.3
        ),
        optim=AdamOptimizerFactory(lr=3e-4),
        gamma=1.0,
        # Tianshou bootstraps from the next observation, even when that is the opponent's.
        # Returns that reach the end of the hand never bootstrap.
        n_step_return_horizon=LONGEST_HAND,
    )


def train(dqn: DQN, seed: int = 0, decisions: int = 32_000) -> None:
    env = make_env()
    opponent = MARLRandomDiscreteMaskedOffPolicyAlgorithm(env.action_space)
    players = MultiAgentOffPolicyAlgorithm(algorithms=[dqn, opponent], env=env)
    envs = DummyVectorEnv([make_env] * TABLES)
    envs.seed(seed * TABLES)
    buffer = VectorReplayBuffer(decisions, TABLES)
    players.run_training(
        OffPolicyTrainerParams(
            training_collector=Collector(players, envs, buffer, exploration_noise=True),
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
    @torch.no_grad()
    def policy(observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        best = dqn.policy(Batch(obs=Batch(obs=observations, mask=masks), info={})).act
        return np.eye(len(Action))[best]

    return policy


def report(label: str, policy: Policy) -> None:
    result = stud_agents.evaluate([policy, "random"], hands=20_000, seed=0).results[0]
    print(f"{label}: {result.msb_per_hand:+.0f} ± {result.ci95:.0f} msb/hand against random")


def main(seed: int = 0) -> None:
    torch.set_num_threads(1)  # a network this small gains nothing from more
    # Tianshou warns, at every collection, that there is a return for each seat.
    logging.getLogger("tianshou.data.stats").setLevel(logging.ERROR)
    dqn = build(seed)
    report("untrained", as_policy(dqn))
    train(dqn, seed)
    report("trained", as_policy(dqn))


if __name__ == "__main__":
    tyro.cli(main)
