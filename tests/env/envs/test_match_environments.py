"""The environments in which an episode is a match."""

import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import pick
from pettingzoo.test import api_test, seed_test

from stud_env import Action, Pool, match_env

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
KINDS = {
    "cash": {"kind": "cash", "hands": 8, "stacks": 12},
    "leaving": {"kind": "cash", "hands": 8, "stacks": 12, "rebuy": False},
    "tournament": {
        "kind": "tournament",
        "stacks": 30,
        "level_hands": 2,
        "variants": ["razz", "hilo"],
    },
}
every_kind = pytest.mark.parametrize("options", KINDS.values(), ids=KINDS)


@every_kind
def test_the_checkers_pass(options):
    for more in {"num_players": 2}, {"num_players": 6}, {"num_players": 3, "opponent": "random"}:
        api_test(match_env(**options, **more), num_cycles=300)
    seed_test(lambda: match_env(num_players=4, **options), num_cycles=100)
    env = gymnasium.make("stud_env:StudMatch-v0", num_players=3, render_mode="ansi", **options)
    check_env(env.unwrapped)


@every_kind
def test_every_seat_has_a_step_in_every_hand_and_is_paid_all_it_wins(options):
    env = match_env(num_players=5, **options)
    for seed in range(8):
        env.reset(seed=seed)
        paid, looked, endings = np.zeros(5), set(), {}
        for agent in env.agent_iter():
            seen, reward, terminated, truncated, _ = env.last()
            seat = int(agent[-1])
            paid[seat] += reward
            if terminated or truncated:
                endings[seat] = terminated, truncated
                env.step(None)
            else:
                looked.add((seat, env.hand.seed))
                env.step(pick(*seen.values()))
        hands = env.match.hands
        assert looked == {(s, hand.seed) for hand in hands for s in range(5) if hand.seated[s]}
        if options["kind"] == "cash":
            assert paid == pytest.approx(np.sum([hand.payoffs for hand in hands], axis=0) / 4)
        else:
            assert sorted(paid)[-1] == pytest.approx(0.65)
            assert paid.sum() == pytest.approx(1)
        if options is not KINDS["leaving"]:
            assert set(endings.values()) == {(options["kind"] != "cash", options["kind"] == "cash")}


@every_kind
def test_the_vector_form_plays_the_single_ones_matches(options):
    options = options | {"num_players": 4, "opponent": Pool(["random", "heuristic", "call"])}
    single = gymnasium.make("stud_env:StudMatch-v0", **options)
    vector = gymnasium.make_vec("stud_env:StudMatch-v0", 5, **options)
    (one, _), (many, _), ended, episodes = single.reset(seed=4), vector.reset(seed=4), False, 0
    for step in range(200):
        if step == 30:
            single, vector = pickle.loads(pickle.dumps((single, vector)))
        assert np.array_equal(one["observation"], many["observation"][0])
        actions = np.array(list(map(pick, *many.values())))
        many, *outcomes, _ = vector.step(actions)
        one, *outcome, _ = (single.reset()[0], 0, 0, 0, {}) if ended else single.step(actions[0])
        assert outcome == [each[0] for each in outcomes]
        ended = any(outcome[1:])
        episodes += ended
    assert episodes > 2


def test_an_opponent_from_a_pool_stays_for_the_whole_match():
    env = gymnasium.make("stud_env:StudMatch-v0", hands=6, opponent=Pool(["call", "raise"]))
    habits = set()
    for seed in range(8):
        (seen, _), over = env.reset(seed=seed), False
        while not over:
            seen, _, _, over, info = env.step(1 + seen["action_mask"][1:].argmax())
        moves = (
            [m for m in hand.history if m.seat != info["seat"]]
            for hand in env.unwrapped.match.hands
        )
        habits.add(tuple({any(move.action > Action.BRING_IN for move in own) for own in moves}))
    assert habits == {(False,), (True,)}
