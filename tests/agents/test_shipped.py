"""The shipped agents."""

import hashlib

import numpy as np
import pytest
from helpers import sample_of_play

from stud_agents import evaluate, storage
from stud_agents.advice.typed_spot import typed_spot
from stud_agents.catalog import SHIPPED, WEIGHTS, YARDSTICK, rules_for, strongest_agent
from stud_agents.experiments.sweep_plans import plan
from stud_agents.training.recipes import Recipe, read_config
from stud_env import Action, Layout, Rules, load_policy

pytestmark = pytest.mark.slow

TRAINED = [name for name in SHIPPED if name != YARDSTICK]
AGENTS = [(name, recipe) for name in TRAINED for recipe in SHIPPED[name]]


# Digests of each recipe, with its defaults, and of the file that it made. They change together.
MADE_BY = {
    "deep-dcfr": "daee7f45 293bb109",
    "deep-dcfr-razz": "dd0667d6 07e9ee5a",
    "deep-dcfr-hilo": "61d7ec87 9e24474b",
    "deep-dcfr-full": "2cdcbaa7 a9a82d41",
    "deep-dcfr-full-razz": "7155a0e3 fe62b5c3",
    "deep-dcfr-full-hilo": "5765dc32 105af4f2",
    "ppo": "68f46d71 13bbd0f3",
    "ppo-razz": "703d0e3c 22a5ba8c",
    "ppo-hilo": "a8d6f5d0 6288965a",
    "mccfr": "3a8bd155 2e852a0b",
    "mccfr-short": "3b456f4b 5c9f833f",
    "deep-cfr": "c8c15bce 65eca5d2",
    "nfsp": "5966bf5f 101056b4",
}

# Each file's `sample_of_play`. While that holds, so do the long matches that a release plays.
PLAY = {
    "deep-dcfr": [-5.978, 7.17, 0.807, -1.188],
    "deep-dcfr-razz": [-6.35, 3.785, 4.728, -1.352],
    "deep-dcfr-hilo": [-20.608, 22.734, 3.551, -4.867],
    "deep-dcfr-full": [-33.167, 32.158, -1.041, 1.418],
    "deep-dcfr-full-razz": [-39.217, 27.645, 2.864, 8.076],
    "deep-dcfr-full-hilo": [6.087, -10.163, 3.788, -0.345],
    "ppo": [-1.041, 0.771, 0.174, 0.907],
    "ppo-razz": [-1.558, 6.932, -3.035, -1.528],
    "ppo-hilo": [-14.085, 13.567, 4.022, -2.693],
    "mccfr": [-11.678, 9.196, -0.117, 3.409],
    "mccfr-short": [-3.328, 6.029, 4.876, -6.766],
    "deep-cfr": [2.3, -8.095, 1.679, 4.928],
    "nfsp": [2.162, -3.985, 3.037, -0.404],
}


@pytest.mark.parametrize("recipe", MADE_BY)
def test_it_plays_as_it_did_when_it_was_measured(recipe):
    file = WEIGHTS / f"{recipe}.safetensors"
    assert sample_of_play(file, rules_for([file])) == pytest.approx(PLAY[recipe], abs=0.01)


def digests(recipe):
    values = Recipe.of(read_config(recipe)).toml().partition("\n")[2].encode()  # after the format
    file = (WEIGHTS / f"{recipe}.safetensors").read_bytes()
    return " ".join(hashlib.sha256(part).hexdigest()[:8] for part in (values, file))


@pytest.mark.parametrize(("name", "recipe"), AGENTS)
def test_it_comes_from_its_recipe(name, recipe):
    made_by, file = Recipe.of(read_config(recipe)), WEIGHTS / f"{recipe}.safetensors"
    assert (made_by.algorithm, made_by.rules) == (name, rules_for([file]))
    shipped, untrained = storage.load(file, storage.AGENT), made_by.learner().policy().content()
    for key in untrained.keys() - {"weights", "keys"}:
        assert np.array_equal(shipped[key], untrained[key]), key
    assert digests(recipe) == MADE_BY[recipe]


@pytest.mark.release
@pytest.mark.parametrize(("name", "recipe"), AGENTS)
def test_it_beats_the_simple_opponents(name, recipe):
    made_by = Recipe.of(read_config(recipe))
    for opponent, hands in ("random", 4800), ("call", 4800), ("raise", 24_000):  # in larger pots
        won = evaluate([name, opponent], made_by.rules, hands=hands).results[0]
        assert won.msb_per_hand > won.ci95, opponent


@pytest.mark.release
@pytest.mark.parametrize(("name", "recipe"), AGENTS)
def test_calling_down_and_raising_every_river_loses_to_it(name, recipe):
    rules = Recipe.of(read_config(recipe)).rules
    call, bet = load_policy("call", rules), load_policy("raise", rules)

    def bluffer(observations, masks):
        field = Layout.of(rules).split(observations)
        has_raised = field["betting"][:, -1, :, 0, Action.BIG_BET].any(axis=1)
        now = (field["street"][:, -1] == 1) & ~has_raised
        return np.where(now[:, None], bet(observations, masks), call(observations, masks))

    won = evaluate([name, bluffer], rules, hands=2400).results[0]
    assert won.msb_per_hand > won.ci95


@pytest.mark.parametrize("name", SHIPPED)
def test_it_plays_the_untidy_game_at_other_stakes_and_stacks(name):
    rules = Rules.card_room(ante=5, small_bet=20, stacks=130)
    won = evaluate([name, "call"], rules, hands=4000).results[0]
    assert won.msb_per_hand > won.ci95


@pytest.mark.release
@pytest.mark.parametrize("name", SHIPPED)
@pytest.mark.parametrize("stacks", [20, 40])
def test_always_raising_does_not_beat_it_at_short_stacks(name, stacks):
    won = evaluate([name, "raise"], Rules(stacks=stacks), hands=8000).results[0]
    assert won.msb_per_hand > 0


@pytest.mark.parametrize(
    ("name", "variant", "spot", "never"),
    [
        *(
            (name, "high", "[5h 6h] 3h 4h Td Jc [7h] vs Ks Kd Qc Qd", Action.FOLD)
            for name in SHIPPED
        ),
        *(
            (name, "high", "[2h 4d] 3c 8s Td Jh [6c] vs Ks Kd 9c 2d", Action.CHECK_CALL)
            for name in SHIPPED
        ),
        ("ppo", "razz", "[As 2d] Kc 3h 4s Qd [5c] vs 2c 3d 4h 6s", Action.FOLD),
        ("ppo", "hilo", "[9h 4d] 3c Qs Td Jh [4c] vs Ks Kd 9c 2d", Action.CHECK_CALL),
    ],
)
def test_it_never_folds_the_nuts_or_calls_in_vain(name, variant, spot, never):
    rules = Rules(variant=variant)
    hand = typed_spot(f"{spot}: bring-in call / bet call / bet call / bet call / bet", rules)
    seen = [part[None] for part in hand.observe(0).values()]
    assert load_policy(name, rules)(*seen)[0, never] == 0


@pytest.mark.parametrize(
    "rules",
    [Rules(3, "razz", 0, 10, 3), Rules(5, "hilo", 5, 20, 8), Rules(8, "high", 1, 10, 3)],
    ids=str,
)
def test_ppo_plays_every_table(rules):
    won = evaluate(["ppo", "call"], rules, hands=4000).results[0]
    assert won.msb_per_hand > won.ci95


@pytest.mark.parametrize(
    ("name", "rules", "reason"),
    [
        ("ppo", Rules(3, ante=3), "ante / small_bet is from 0 to 1/2, not 3/4"),
        ("ppo", Rules(variant="razz", big_bet=12), "big_bet / small_bet = 2, not 3"),
        ("ppo", Rules.mini(), "size = full, not mini"),
        ("deep-dcfr", Rules(5, "razz", ante=5), "ante / small_bet is from 0 to 1, not 5/4"),
        ("mccfr", Rules(3), "num_players = 2, not 3"),
    ],
)
def test_outside_its_range_it_is_refused_with_the_reason(name, rules, reason):
    with pytest.raises(ValueError, match=reason):
        load_policy(name, rules)


def test_the_strongest_agent_depends_on_the_table():
    tables = Rules(), Rules(variant="hilo"), Rules(num_players=6), Rules(num_players=3, ante=5)
    assert list(map(strongest_agent, tables)) == ["solver"] * 3 + ["solver+heuristic"]


@pytest.mark.parametrize("rules", [Rules(small_bet=20, big_bet=70), Rules(ante=5), Rules.mini()])
def test_solver_never_stands_on_the_heuristic_unless_it_says_so(rules):
    assert strongest_agent(rules) == "solver+heuristic"
    with pytest.raises(ValueError, match=r"no trained agent .*solver\+heuristic"):
        load_policy("solver", rules)
    with pytest.raises(ValueError, match="blueprint has no trained agent for this game"):
        load_policy("blueprint", rules)
    with pytest.raises(ValueError, match="other rules"):
        load_policy(load_policy("solver"), rules)


def test_they_are_small():
    assert 0 < sum(file.stat().st_size for file in WEIGHTS.iterdir()) < 40e6


def test_the_published_sweep_has_three_seeds_of_every_algorithm():
    assert {name: len(runs) for name, runs in plan(read_config("mini")).items()} == dict.fromkeys(
        TRAINED, 3
    )
