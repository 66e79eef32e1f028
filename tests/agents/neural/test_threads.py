"""A large batch is played on several threads, which changes nothing that is learned."""

import numpy as np

from stud_agents.training.recipes import Recipe
from stud_env import THREADS, Rules
from stud_env.meter import METER


def test_threads_change_no_weight_and_lose_no_count():
    settings = {"hands": 13_000, "width": 8, "epochs": 1, "batch_size": 16_384, "device": "cpu"}
    recipe, outcomes = Recipe.of({"algorithm": "mmd", "rules": Rules.mini(), **settings}), []
    for threads in 1, 3:
        learner, before, token = recipe.learner(), METER.decisions, THREADS.set(threads)
        try:
            decisions, _ = learner.iterate(np.random.default_rng(0), 0.5)
        finally:
            THREADS.reset(token)
        assert METER.decisions - before == decisions
        outcomes.append(learner.state()["network"])
    assert outcomes[0]["head.weight"].any()
    np.testing.assert_equal(*outcomes)
