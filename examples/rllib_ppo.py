"""Train RLlib's PPO, with action masking, against `heuristic`, and score it.

python examples/rllib_ppo.py
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

# Ray reads this on import. Otherwise it trades 127.0.0.1 for the machine's network address.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"

import gymnasium
import numpy as np
import ray
import torch
import tyro
from ray.rllib.algorithms.ppo import PPO, PPOConfig
from ray.rllib.core import Columns
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.tune import register_env
from torch import nn

import stud_agents
from stud_env import Action, Policy


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    """An actor that gives masked-out actions no probability, and a critic."""

    def setup(self) -> None:
        (size,) = self.observation_space["observation"].shape
        self.actor = nn.Sequential(nn.Linear(size, 64), nn.Tanh(), nn.Linear(64, len(Action)))
        self.critic = nn.Sequential(nn.Linear(size, 64), nn.Tanh(), nn.Linear(64, 1))

    def _forward(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, torch.Tensor]:
        seen = batch[Columns.OBS]
        # Finite, because PPO's KL term would turn -inf into NaN.
        logits = self.actor(seen["observation"]).masked_fill(seen["action_mask"] == 0, -1e9)
        return {Columns.ACTION_DIST_INPUTS: logits}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> torch.Tensor:
        return self.critic(batch[Columns.OBS]["observation"]).squeeze(-1)


@contextmanager
def private_ray() -> Iterator[None]:
    """A Ray that talks to no other machine. RLlib needs one even without workers."""
    with TemporaryDirectory() as home:
        # Even with usage reporting off, Ray asks the cloud metadata services where it is running,
        # unless it finds this file.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        with patch.dict(os.environ, HOME=home, RAY_USAGE_STATS_ENABLED="0"):
            ray.init("local", num_cpus=0, include_dashboard=False, _node_ip_address="127.0.0.1")
        try:
            yield
        finally:
            ray.shutdown()


def make_env(config: Any = None) -> gymnasium.Env:
    return gymnasium.make("stud_env:SevenCardStud-v0", opponent="heuristic", observation="counts")


def build(seed: int = 0) -> PPO:
    register_env("stud", make_env)
    return (
        PPOConfig()
        .environment("stud")
        .env_runners(
            num_env_runners=0,
            num_envs_per_env_runner=32,
        )
        .rl_module(rl_module_spec=RLModuleSpec(MaskedModule))
        .training(
            gamma=1.0,
            lr=2e-3,
            train_batch_size_per_learner=1024,
            minibatch_size=256,
            num_epochs=4,
            vf_clip_param=float("inf"),  # the default, 10, would ignore every big pot
        )
        .debugging(seed=seed)
        .build_algo()
    )


def as_policy(ppo: PPO) -> Policy:
    actor = ppo.get_module().actor

    def logits(seen: dict[str, np.ndarray]) -> torch.Tensor:
        return actor(torch.from_numpy(seen["observation"]))

    return stud_agents.as_policy(logits, make_env())


def report(label: str, policy: Policy) -> None:
    result = stud_agents.evaluate([policy, "yardstick"], hands=20_000).results[0]
    print(f"{label}: {result} msb/hand against yardstick")


def main(seed: int = 0, iterations: int = 20) -> None:
    torch.set_num_threads(1)  # a network this small gains nothing from more
    with private_ray():
        ppo = build(seed)
        report("untrained", as_policy(ppo))
        for _ in range(iterations):
            ppo.train()
        report("trained", as_policy(ppo))
        ppo.stop()


if __name__ == "__main__":
    tyro.cli(main)
