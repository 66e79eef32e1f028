"""Each algorithm learns, repeats itself for a seed, and resumes exactly."""

import numpy as np
import pytest
from helpers import for_a_release
from learners import QUIET, SMALL, learn, weights

from stud_agents import evaluate, exploit, resume, train
from stud_agents.algorithms.deep_dcfr import DeepDCFR
from stud_agents.algorithms.finding import ALGORITHMS
from stud_agents.algorithms.lessons import Lessons
from stud_agents.algorithms.ppo import PPO
from stud_agents.features.features import Features
from stud_agents.neural.networks import Network
from stud_agents.neural.regrets import match_regrets
from stud_env import BatchEnv, Rules
from stud_env.policies import worth_choosing

pytestmark = pytest.mark.slow

RAZZ, HILO, SIX = Rules(variant="razz"), Rules(variant="hilo"), Rules(num_players=6)
# Decisions, and the exploitability to get under. Untrained it is over 700; always calling is 514.
IN_THE_MINI_GAME = {
    "deep-dcfr": (800_000, 100),
    "ppo": (600_000, 225),
    "nfsp": (600_000, 240),
    "deep-cfr": (400_000, 225),
    "mccfr": (3_000_000, 100),
    "plain-ppo": (400_000, 400),
    "mmd": (400_000, 400),
    "plain-nfsp": (300_000, 700),
}
ALWAYS = "deep-dcfr", "mmd", "mccfr"


def learns_the_mini_game(algorithm, **changes):
    decisions, bound = IN_THE_MINI_GAME[algorithm]
    memory = {"reservoir": 200_000} if "reservoir" in SMALL[algorithm] else {}
    policy = learn(algorithm, Rules.mini(), decisions, **memory | changes)
    return exploit(policy).msb_per_hand < bound


@pytest.mark.parametrize("algorithm", [*ALWAYS, *for_a_release(*sorted({*ALGORITHMS} - {*ALWAYS}))])
def test_it_becomes_hard_to_exploit_in_the_mini_game(algorithm):
    assert learns_the_mini_game(algorithm)


@pytest.mark.release
@pytest.mark.parametrize(
    ("algorithm", "without"),
    [
        ("ppo", {"magnet": 0, "entropy": 0, "final_entropy": 0, "barrier": 0}),
        ("ppo", {"entropy": 0, "final_entropy": 0}),
        ("nfsp", {"reservoir": 300}),  # no average
        ("nfsp", {"exploring_share": 0}),
        ("deep-cfr", {"reservoir": 300}),  # no sum of regrets
    ],
    ids=str,
)
def test_it_does_not_without_an_essential_part(algorithm, without):
    assert not learns_the_mini_game(algorithm, **without)


@pytest.mark.release
def test_deep_dcfr_does_not_without_bootstrapping(monkeypatch):
    monkeypatch.setattr(DeepDCFR, "carried_over", lambda self, regrets: 0)
    assert not learns_the_mini_game("deep-dcfr")


@pytest.mark.release
def test_deep_dcfr_does_not_without_averaging(monkeypatch):
    def current_strategy(learner):
        def play(observations, masks):
            features, masks = learner.features(observations, masks)
            regrets = learner.regret.network.outputs(features)[0]
            return match_regrets(regrets, masks, learner.settings.slack)

        play.rules = learner.rules
        return play

    monkeypatch.setattr(DeepDCFR, "policy", current_strategy)
    assert not learns_the_mini_game("deep-dcfr")


def test_the_magnet_holds_ppo_near_where_it_started():
    def strays(magnet):
        settings = SMALL["ppo"] | {"magnet": magnet, "magnet_share": 0}
        learner = PPO(PPO.Settings(**settings), Rules.mini())
        return [learner.iterate(np.random.default_rng(i), 0)[1] for i in range(20)][-1]["magnet_kl"]

    assert strays(PPO.Settings.magnet * 10) < strays(1e-9) / 3


def test_the_barrier_keeps_ppos_rarest_actions_alive():
    step = BatchEnv(Rules.mini(), 500, seed=0)
    seen = step.step(step.reset().action_mask.argmax(axis=1))[:2]
    choices = worth_choosing(*seen, Rules.mini())
    rarest = [
        learn("ppo", Rules.mini(), 80_000, barrier=barrier)(*seen)[choices].min()
        for barrier in (0, PPO.Settings.barrier)
    ]
    assert rarest[0] < rarest[1] / 3


@pytest.mark.release
@pytest.mark.parametrize(
    ("algorithm", "decisions", "memory", "most_lost"),
    [
        ("deep-dcfr", 400_000, {}, 400),
        ("ppo", 300_000, {}, 400),
        ("nfsp", 400_000, {"reservoir": 200_000}, 400),
        ("deep-cfr", 1_000_000, {"reservoir": 200_000}, 400),
        ("mccfr", 20_000_000, {"capacity": 2_000_000}, 750),
    ],
)
def test_it_learns_the_full_game(algorithm, decisions, memory, most_lost):
    # `heuristic` wins about 900 or more from both `random` and `call`.
    policy = learn(algorithm, Rules(), decisions, **memory)
    won = [evaluate([policy, rival], hands=6000).results[0] for rival in ("call", "heuristic")]
    assert won[0].msb_per_hand > 250
    assert won[1].msb_per_hand > -most_lost


@pytest.mark.parametrize(
    ("algorithm", "rules"),
    [
        ("ppo", RAZZ),
        ("deep-dcfr", HILO),
        *for_a_release(("ppo", HILO), ("ppo", SIX), ("deep-dcfr", RAZZ), ("deep-dcfr", SIX)),
    ],
)
def test_it_learns_other_games(algorithm, rules):
    won = evaluate([learn(algorithm, rules, 120_000), "call"], rules, hands=6000).results[0]
    assert won.msb_per_hand > won.ci95


@pytest.mark.parametrize(
    ("rules", "spars"),
    [(Rules(), True), (Rules.micro(num_players=3), True), (Rules.mini(), False)],
    ids=str,
)
def test_deep_dcfr_gives_seats_to_sparring_partners_except_in_a_small_game_for_two(rules, spars):
    def own_decisions(share):
        learner = DeepDCFR(DeepDCFR.Settings(**SMALL["deep-dcfr"], sparring_share=share), rules)
        return learner.iterate(np.random.default_rng(0), 0)[0]

    assert (own_decisions(1) < 0.9 * own_decisions(0)) == spars


@pytest.mark.release
def test_deep_dcfr_learns_for_any_table():
    policy = learn("deep-dcfr", Rules(), 150_000, any_table=True)
    for rules in Rules(stacks=20), Rules(7, ante=8, small_bet=10, big_bet=25, max_raises=6):
        won = evaluate([policy, "call"], rules, hands=6000).results[0]
        assert won.msb_per_hand > won.ci95


@pytest.mark.parametrize("algorithm", ["deep-dcfr", *for_a_release("ppo", "nfsp", "deep-cfr")])
def test_it_trains_on_the_largest_untidy_table(algorithm):
    rules = Rules(num_players=8, max_raises=6, stacks=30, exposed_card_rate=0.2, absence_rate=0.2)
    agents = [learn(algorithm, rules, 200_000), "random"]  # which it starts out much like
    gained = evaluate(agents, rules, among="call", hands=24_000).difference
    assert gained.msb_per_hand > gained.ci95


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


def test_deep_dcfr_ends_by_learning_from_the_solver_and_resumes_within_that(tmp_path):
    rules, taught = Rules.mini(), {"taught_spots": 6, "taught_share": 0.7, "hands": 256}
    settings = SMALL["deep-dcfr"] | QUIET | taught | {"decisions": 60_000, "checkpoint_seconds": 0}

    def crash(run, progress):
        if progress.decisions > 50_000:
            raise RuntimeError("power cut")

    with pytest.raises(RuntimeError, match="power cut"):
        train(out=tmp_path / "broken", rules=rules, watch=crash, **settings)
    whole = train(out=tmp_path / "whole", rules=rules, **settings)
    assert np.array_equal(weights(resume(tmp_path / "broken")), weights(whole))
    untaught = learn("deep-dcfr", rules, 18_000, hands=256)  # what the teaching began from
    late = [exploit(agent).parts["river"].msb_per_hand for agent in (whole, untaught)]
    assert late[0] < 0.85 * late[1]


def test_a_lesson_charges_for_costs_unless_it_was_stored_without_them():
    rules, rng = Rules.mini(), np.random.default_rng(0)
    settings = DeepDCFR.Settings(bfloat16=False)
    network = Network.of(inputs := Features(rules, settings.features).size, settings)
    lessons, restored = (Lessons(1000, inputs, settings, rules) for _ in range(2))
    lessons.take(network, 2, rng)

    def charged(lessons):
        losses = [lessons.loss(network, 500, np.random.default_rng(1), w).item() for w in (0, 1)]
        return losses[1] - losses[0]

    restored.restore(state := lessons.state())
    assert charged(restored) == charged(lessons) > 0.02
    restored.restore(state | {"columns": state["columns"][:4]})
    assert (len(restored), charged(restored)) == (600, 0)


@pytest.mark.release
def test_mccfr_learns_the_three_handed_micro_game():
    policy = learn("mccfr", Rules.micro(num_players=3), 3_000_000, short_stacks=0)
    assert exploit(policy).msb_per_hand < 90  # from 819


def test_mccfr_is_otherwise_heads_up_only_and_leaves_no_folder(tmp_path):
    with pytest.raises(ValueError, match="heads-up"):
        train("mccfr", rules=Rules(num_players=3), out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_mccfr_says_when_its_table_is_full(tmp_path):
    with pytest.raises(ValueError, match="capacity"):
        train("mccfr", capacity=100, deals=64, out=tmp_path / "run")


@pytest.mark.release
def test_a_plain_learner_gets_more_from_counts_than_from_the_default_form():
    agents = [
        learn("plain-ppo", Rules(), 500_000, entropy=0.02, observation=form)
        for form in ("counts", "one_hot")
    ]
    won = evaluate(agents, hands=20_000).results[0]
    assert won.msb_per_hand > won.ci95
