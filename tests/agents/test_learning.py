"""Each algorithm learns, repeats itself for a seed, and resumes exactly."""

import numpy as np
import pytest

from stud_agents import evaluate, resume, storage, train
from stud_agents.mini_tree import exact_winnings
from stud_agents.recipes import ALGORITHMS, Recipe
from stud_agents.settings import iteration_rng
from stud_env import Rules

NETWORK = {"width": 64, "batch_size": 256, "learning_rate": 3e-3, "device": "cpu"}
SMALL = {
    "ppo": NETWORK | {"hands": 512, "magnet_share": 0.3},
    "nfsp": NETWORK | {"hands": 512, "reservoir": 5000, "response_share": 0.5},
    "deep-cfr": NETWORK | {"traversals": 256, "reservoir": 5000},
    "mccfr": {"deals": 256, "capacity": 600_000},
}
QUIET = {"reports": 0, "report_hands": 20, "threads": 1}


def learn(algorithm, rules, decisions):
    learner = Recipe.of({"algorithm": algorithm, "rules": rules, **SMALL[algorithm]}).learner()
    done = iteration = 0
    while done < decisions:
        done += learner.iterate(iteration_rng(0, iteration), done / decisions)[0]
        iteration += 1
    return learner.policy()


@pytest.mark.parametrize(
    ("algorithm", "decisions", "bound"),
    [
        ("ppo", 150_000, 350),
        ("nfsp", 150_000, 350),
        ("deep-cfr", 150_000, 350),
        ("mccfr", 3_000_000, 100),
    ],
)
def test_it_becomes_hard_to_exploit_in_the_mini_game(algorithm, decisions, bound):
    # Untrained, it is over 700; always calling is 514.
    assert exact_winnings(learn(algorithm, Rules.mini(), decisions), Rules.mini()) < bound


@pytest.mark.parametrize(
    "rules", [Rules(variant="razz"), Rules(variant="hilo"), Rules(num_players=6)]
)
def test_ppo_learns_other_games(rules):
    won = evaluate([learn("ppo", rules, 120_000), "call"], rules, hands=6000).results[0]
    assert won.msb_per_hand > won.ci95


@pytest.mark.parametrize("algorithm", ["ppo", "nfsp", "deep-cfr"])
def test_it_trains_on_the_largest_untidy_table(algorithm):
    rules = Rules(num_players=8, max_raises=6, stacks=30, exposed_card_rate=0.2, absence_rate=0.2)
    policy = learn(algorithm, rules, 1)
    assert evaluate([policy, "call"], rules, hands=400).results[0].ci95 > 0


def weights(run):
    content = storage.load(run.agent_file)["weights"]
    return (
        np.concatenate([a.ravel() for a in content.values()])
        if isinstance(content, dict)
        else content
    )


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_run_that_crashes_and_resumes_equals_one_that_did_not(algorithm, tmp_path):
    decisions = 700_000 if algorithm == "mccfr" else 50_000 if algorithm == "deep-cfr" else 20_000
    settings = SMALL[algorithm] | QUIET | {"decisions": decisions, "checkpoint_seconds": 0}

    def crash(run, progress):
        if progress.iteration == 2:
            raise RuntimeError("power cut")

    whole = train(algorithm, out=tmp_path / "whole", **settings | {"checkpoint_seconds": 1e6})
    with pytest.raises(RuntimeError, match="power cut"):
        train(algorithm, out=tmp_path / "broken", watch=crash, **settings)
    seen = []
    resumed = resume(tmp_path / "broken", lambda run, progress: seen.append(progress.iteration))
    assert seen[0] == 3
    assert np.array_equal(weights(resumed), weights(whole))
    other = train(
        algorithm, out=tmp_path / "other", **settings | {"seed": 1, "checkpoint_seconds": 1e6}
    )
    assert not np.array_equal(weights(other), weights(whole))


def test_mccfr_is_heads_up_only_and_leaves_no_folder(tmp_path):
    with pytest.raises(ValueError, match="heads-up"):
        train("mccfr", rules=Rules(num_players=3), out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_mccfr_says_when_its_table_is_full(tmp_path):
    with pytest.raises(ValueError, match="capacity"):
        train("mccfr", capacity=100, deals=64, out=tmp_path / "run")
