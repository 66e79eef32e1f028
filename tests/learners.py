"""Learners small enough to train in a test."""

import numpy as np

from stud_agents import storage
from stud_agents.training import loop
from stud_agents.training.recipes import Recipe

NETWORK = {
    "width": 64,
    "batch_size": 256,
    "learning_rate": 3e-3,
    "device": "cpu",
    "bfloat16": False,
}
SMALL = {
    "deep-dcfr": NETWORK | {"hands": 1024, "learning_rate": 2e-3},
    "ppo": NETWORK | {"hands": 512, "magnet_share": 0.3},
    "nfsp": NETWORK | {"hands": 512, "reservoir": 5000, "response_share": 0.5},
    "deep-cfr": NETWORK | {"traversals": 256, "reservoir": 5000},
    "mccfr": {"deals": 256, "capacity": 600_000},
    "plain-ppo": NETWORK | {"hands": 512, "entropy": 0.2},
    "mmd": NETWORK | {"hands": 512, "entropy": 0.05},
    "plain-nfsp": NETWORK | {"hands": 512, "reservoir": 5000, "learn_every": 256},
}
QUIET = {"reports": 0, "report_hands": 20, "threads": 1}
TINY = {"decisions": 3000, "hands": 64, "width": 16, "reports": 2, "report_hands": 40, "threads": 1}


def learn(algorithm, rules, decisions, **changes):
    config = {"algorithm": algorithm, "rules": rules, "decisions": decisions}
    recipe = Recipe.of(config | SMALL[algorithm] | changes)
    learner = recipe.learner()
    loop.learn(learner, recipe.settings, loop.Progress())
    return learner.policy()


def flags(**settings):
    return [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]


def weights(run):
    content = storage.load(run.agent_file, storage.AGENT)
    content = content.get("seats", [content])[0]["weights"]
    return (
        np.concatenate([a.ravel() for a in content.values()])
        if isinstance(content, dict)
        else content
    )
