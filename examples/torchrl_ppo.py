"""Train TorchRL's PPO by self-play, through its PettingZoo wrapper, and score it.

python examples/torchrl_ppo.py
"""

import numpy as np
import torch
import tyro
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import stud_agents
import stud_env
from stud_env import Action, Policy, Rules

SIZE = stud_agents.Features(Rules()).size
OBSERVATION = ("observation", "observation")


def make_env(seed: int) -> PettingZooWrapper:
    env = stud_agents.with_features(stud_env.env())
    # One group stacks the seats' tensors, so that one network plays them all.
    return PettingZooWrapper(
        env, use_mask=True, group_map={"seats": env.possible_agents}, seed=seed
    )


def build(seed: int = 0) -> ProbabilisticActor:
    torch.manual_seed(seed)
    network = MLP(SIZE, len(Action), num_cells=[64, 64])
    return ProbabilisticActor(
        TensorDictModule(network, in_keys=[OBSERVATION], out_keys=["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )


def train(actor: ProbabilisticActor, seed: int, decisions: int) -> None:
    critic = ValueOperator(MLP(SIZE, 1, num_cells=[64, 64]), in_keys=[OBSERVATION])
    advantage = GAE(gamma=1.0, lmbda=0.95, value_network=critic, time_dim=0)
    loss = ClipPPOLoss(actor, critic, normalize_advantage=True)
    optimizer = torch.optim.Adam(loss.parameters(), lr=2e-3)

    def play(step: TensorDict) -> TensorDict:
        actor(step["seats"])
        return step

    for steps in Collector(make_env(seed), play, frames_per_batch=500, total_frames=decisions):
        seats = steps["seats"].set("next", steps["next", "seats"])  # [time, seat]
        with torch.no_grad():
            advantage(seats)
        # Every seat is observed at every step, but only the actor's action is played.
        played = seats[seats["mask"]]
        for _ in range(4):
            for rows in torch.randperm(len(played)).split(125):
                terms = loss(played[rows])
                optimizer.zero_grad()
                (terms["loss_objective"] + terms["loss_critic"] + terms["loss_entropy"]).backward()
                optimizer.step()


def as_policy(actor: ProbabilisticActor) -> Policy:
    def probabilities(seen: dict[str, np.ndarray]) -> torch.Tensor:
        batch = {OBSERVATION: seen["observation"], "action_mask": seen["action_mask"] != 0}
        return actor.get_dist(TensorDict(batch, len(seen["action_mask"]))).probs

    env = stud_agents.with_features(stud_env.env())
    return stud_agents.as_policy(probabilities, env, "probabilities")


def report(label: str, policy: Policy) -> None:
    result = stud_agents.evaluate([policy, "yardstick"], hands=20_000).results[0]
    print(f"{label}: {result} msb/hand against yardstick")


def main(seed: int = 0, decisions: int = 5_000) -> None:
    torch.set_num_threads(1)  # a network this small gains nothing from more
    actor = build(seed)
    report("untrained", as_policy(actor))
    train(actor, seed, decisions)
    report("trained", as_policy(actor))


if __name__ == "__main__":
    tyro.cli(main)
