"""Train sb3-contrib's MaskablePPO against `random`, save it, and score it.

python examples/maskable_ppo.py [--subprocesses]
stud eval examples.maskable_ppo:saved random
"""

from pathlib import Path

import numpy as np
import torch
import tyro
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

import stud_agents
from stud_env import Policy, Rules

MODEL = Path("runs/maskable_ppo.zip")


def build(seed: int = 0, subprocesses: bool = False) -> MaskablePPO:
    # MaskablePPO finds the environment's action_masks() by itself.
    envs = make_vec_env(
        "stud_env:SevenCardStud-v0",
        n_envs=4,
        env_kwargs={"opponent": "random"},
        vec_env_cls=SubprocVecEnv if subprocesses else DummyVecEnv,
    )
    return MaskablePPO(
        "MultiInputPolicy", envs, n_steps=256, batch_size=256, n_epochs=4, gamma=1.0, seed=seed
    )


def train(model: MaskablePPO, decisions: int = 12_288) -> None:
    model.learn(decisions)
    model.get_env().close()


def as_policy(model: MaskablePPO) -> Policy:
    @torch.no_grad()
    def policy(observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        batch, _ = model.policy.obs_to_tensor({"observation": observations, "action_mask": masks})
        return model.policy.get_distribution(batch, masks).distribution.probs.cpu().numpy()

    return policy


def saved(rules: Rules) -> Policy:
    """What `stud eval` and `stud exploit` call when given `examples.maskable_ppo:saved`."""
    if rules != Rules():
        raise ValueError("this model was trained for the default rules")
    return as_policy(MaskablePPO.load(MODEL, device="cpu"))


def report(label: str, policy: Policy) -> None:
    result = stud_agents.evaluate([policy, "random"], hands=20_000, seed=0).results[0]
    print(f"{label}: {result.msb_per_hand:+.0f} ± {result.ci95:.0f} msb/hand against random")


def main(seed: int = 0, subprocesses: bool = False) -> None:
    torch.set_num_threads(1)  # a network this small gains nothing from more
    model = build(seed, subprocesses)
    report("untrained", as_policy(model))
    train(model)
    MODEL.parent.mkdir(exist_ok=True)
    model.save(MODEL)
    report("trained", as_policy(model))


if __name__ == "__main__":
    tyro.cli(main)
