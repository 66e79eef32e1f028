"""Train sb3-contrib's MaskablePPO until it beats `heuristic`, save it, and score it.

python examples/maskable_ppo.py [--subprocesses] [--observation one_hot]
stud eval examples.maskable_ppo:saved
"""

from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import torch
import tyro
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

import stud_agents
import stud_env
from stud_env import Policy, Rules

MODEL = Path("runs/maskable_ppo.zip")


def make_env(observation: str) -> gymnasium.Env:
    env = gymnasium.make("stud_env:SevenCardStud-v0", opponent="heuristic", observation=observation)
    return stud_env.with_box(env)


def build(observation: str, seed: int, subprocesses: bool, tables: int) -> MaskablePPO:
    # MaskablePPO finds the environment's action_masks() by itself.
    kind = SubprocVecEnv if subprocesses else DummyVecEnv
    return MaskablePPO(
        "MlpPolicy",
        make_vec_env(partial(make_env, observation), tables, vec_env_cls=kind),
        learning_rate=lambda left: 2e-3 * left,
        n_steps=4096 // tables,
        batch_size=512,
        n_epochs=4,
        gamma=1.0,
        gae_lambda=0.8,
        ent_coef=0.03,
        vf_coef=0.05,
        policy_kwargs={"activation_fn": torch.nn.ReLU},
        seed=seed,
    )


def as_policy(model: MaskablePPO, observation: str = "counts") -> Policy:
    def logits(observations: np.ndarray) -> torch.Tensor:
        return model.policy.get_distribution(torch.from_numpy(observations)).distribution.logits

    return stud_agents.as_policy(logits, make_env(observation))


def saved(rules: Rules) -> Policy:
    """What `stud eval` and `stud exploit` call when given `examples.maskable_ppo:saved`."""
    return as_policy(MaskablePPO.load(MODEL, device="cpu"))


def report(label: str, policy: Policy, opponent: str = "yardstick") -> None:
    result = stud_agents.evaluate([policy, opponent], hands=20_000).results[0]
    print(f"{label}: {result} msb/hand against {opponent}")


def main(
    seed: int = 0, decisions: int = 300_000, subprocesses: bool = False, observation: str = "counts"
) -> None:
    torch.set_num_threads(1)  # a network this small gains nothing from more
    model = build(observation, seed, subprocesses, tables=4 if subprocesses else 64)
    report("untrained", as_policy(model, observation))
    model.learn(decisions)
    model.get_env().close()
    if observation == "counts":  # which is what `saved` shows it
        MODEL.parent.mkdir(exist_ok=True)
        model.save(MODEL)
    for opponent in "yardstick", "heuristic":
        report("trained", as_policy(model, observation), opponent)


if __name__ == "__main__":
    tyro.cli(main)
