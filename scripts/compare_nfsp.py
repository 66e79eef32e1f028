"""`plain-nfsp` beside OpenSpiel's NFSP in the micro game: scripts/compare_nfsp.py [DECISIONS]

Both get the same decisions and settings. They are OpenSpiel's, with SGD and one-hot
observations, but with a constant ε, and with learning rates at which the curve falls within so
short a run. OpenSpiel's needs `pip install open-spiel dm-tree`.
"""

import sys
import tempfile
from collections.abc import Iterator

import numpy as np
import torch
from open_spiel.python import rl_environment
from open_spiel.python.pytorch import dqn, nfsp

import stud_env.openspiel  # noqa: F401  (registers the games)
from stud_agents import exploit, train
from stud_agents.algorithms.plain_nfsp import FEWEST_ROWS, PlainNFSP
from stud_agents.measure.intervals import ci95, plus_minus
from stud_agents.training.loop import using_threads
from stud_env import NUM_ACTIONS, Array, Layout, Rules

RULES, POINTS = Rules.micro(), 3
SHARED = {"observation": "one_hot", "optimiser": "sgd", "learning_rate": 0.1, "average_rate": 0.1}
SHARED |= {"depth": 1, "batch_size": 128, "bfloat16": False, "learn_every": 64, "target_every": 300}
SHARED |= {"response_share": 0.1, "reservoir": 2_000_000, "recency": 0.0}
SETTINGS = PlainNFSP.Settings(**SHARED)
EPSILON = SETTINGS.exploration


def ours(seed: int, decisions: int) -> list[float]:
    settings = {"final_exploration": EPSILON, "reports": POINTS, "report_hands": 4, **SHARED}
    with tempfile.TemporaryDirectory() as out:
        run = train("plain-nfsp", rules=RULES, out=out, seed=seed, decisions=decisions, **settings)
        return [point["exploitability"] for point in run.report["curve"]]


def theirs(seed: int, decisions: int) -> Iterator[float]:
    env = rl_environment.Environment("micro_stud")
    env.seed(seed)
    layout, layers = Layout.of(RULES), [SETTINGS.width] * SETTINGS.depth
    # Its target network counts only the steps in which the best response plays.
    steps_a_copy = SETTINGS.target_every * SETTINGS.learn_every * SETTINGS.response_share
    agents = [
        nfsp.NFSP(
            *(seat, layout.size, NUM_ACTIONS, layers, SETTINGS.reservoir, SETTINGS.response_share),
            batch_size=SETTINGS.batch_size,
            rl_learning_rate=SETTINGS.learning_rate,
            sl_learning_rate=SETTINGS.average_rate,
            min_buffer_size_to_learn=FEWEST_ROWS,
            learn_every=SETTINGS.learn_every,
            replay_buffer_capacity=SETTINGS.replay,
            update_target_network_every=round(steps_a_copy),
            epsilon_start=EPSILON,
            epsilon_end=EPSILON,
            seed=10 * seed + 5 * seat,
        )
        for seat in range(2)
    ]
    # Its seed does not reach its best responses, which would start alike in every seat and run.
    for seat, agent in enumerate(agents):
        first = dqn.MLP(layout.size, layers, NUM_ACTIONS, seed=10 * seed + 5 * seat + 3)
        for network in agent._rl_agent._q_network, agent._rl_agent._target_q_network:
            network.load_state_dict(first.state_dict())

    @torch.no_grad()
    def average(observations: Array, masks: Array) -> Array:
        first, second = (agent._avg_network(torch.tensor(observations)) for agent in agents)
        is_first = torch.tensor(layout.split(observations)["position"][:, :1] > 0)
        scores = torch.where(is_first, first, second)
        return scores.masked_fill(torch.tensor(masks == 0), -1e9).softmax(dim=1).numpy()

    played = 0
    for point in range(1, POINTS + 1):
        while played < decisions * point / POINTS:
            step = env.reset()
            while not step.last():
                step = env.step([agents[step.observations["current_player"]].step(step).action])
                played += 1
            for agent in agents:
                agent.step(step)
        yield exploit(average, RULES).msb_per_hand


if __name__ == "__main__":
    decisions = int(sys.argv[1]) if sys.argv[1:] else 300_000
    for name, learner, seeds in ("plain-nfsp", ours, 15), ("OpenSpiel's NFSP", theirs, 5):
        with using_threads(1):
            curves = np.array([[*learner(seed, decisions)] for seed in range(seeds)])
        cells = (plus_minus(point.mean(), ci95(point), sign="") for point in curves.T)
        print(f"| {name} | {seeds} |", *map("{} |".format, cells), flush=True)
