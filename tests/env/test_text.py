"""Observations as text, replies as actions, and the environments and policy that use them."""

import random
import re

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import SMALL_GAMES, VARIANTS, deal, play, random_hands

import stud_env
from stud_env import Action, Hand, IllegalActionError, Rules, Tables, load_policy, play_out
from stud_env.text import as_policy, describe, parse, system_prompt
from stud_env.text.action_words import label_of

GAMES = [(variant, untidy) for variant in VARIANTS for untidy in (False, True)]
every_game = pytest.mark.parametrize(
    ("variant", "untidy"), GAMES + [(g, False) for g in SMALL_GAMES]
)


def told(hand, seat):
    return describe(hand.observe(seat), hand.rules)


def offered(prompt):
    return prompt.split("End your reply with one of: ")[1].split(".")[0].split("; ")


@every_game
def test_it_leaks_nothing(variant, untidy):
    rng = random.Random(0)
    for hand, turns in random_hands(variant, untidy, 28):
        for _ in turns:
            seat = rng.randrange(hand.rules.num_players)
            words, seats = told(hand, seat), range(hand.rules.num_players)
            assert words == told(hand.resample(seat, rng.getrandbits(64)), seat)
            seen = {card for other in seats for card in hand.cards_seen(other, seat)}
            assert set(re.findall(r"\b[2-9TJQKA][cdhs]\b", words)) <= seen | {hand.common_card}


@every_game
def test_it_forgets_nothing_and_prices_every_legal_action(variant, untidy):
    for hand, turns in random_hands(variant, untidy, 42):
        for _ in turns:
            seat = hand.actor or 0
            words, seats = told(hand, seat), range(hand.rules.num_players)
            assert words == describe(hand.observe(seat, "compact")["observation"], hand.rules)
            lines = re.findall(
                r"^Seat \d.*?: (.*?)\. Began with (\d+) chips, and has (.*?)\.", words, re.M
            )
            for other, (cards, began, has) in zip(seats, lines, strict=True):
                listed = re.findall(r"[2-9TJQKA?][cdhs?]", cards.replace("no cards", ""))
                assert tuple(listed) == hand.cards_seen(other, seat)
                assert tuple(re.findall(r"(?<!\[)\b[2-9TJQKA][cdhs]", cards)) == hand.upcards(other)
                assert int(began) == hand.rules.starting_stacks[other]
                assert has == str(hand.stacks[other]) or (hand.done and "at least" in has)
            if not any("bring-in" in str(a) for a in hand.announcements):  # none was taken back
                plays = [str(a)[:-1].lower() for a in hand.announcements if hasattr(a, "verb")]
                assert re.findall(r"(?:: |; )(seat \d [^;.]*)", words) == plays
            if not hand.done:
                legal, mask = hand.legal_actions(), hand.observe(seat)["action_mask"]
                assert offered(words) == [label_of(hand, action) for action in legal]
                for known in hand, None:
                    assert [parse(label, mask, known) for label in offered(words)] == legal


@pytest.mark.parametrize("variant", ["micro", "mini"])
def test_different_observations_are_different_texts(variant):
    rules, rng, texts = getattr(Rules, variant)(), random.Random(0), {}
    for seed in range(400):
        hand = Hand(rules, seed)
        while not hand.done:
            for seat in 0, 1:
                key = hand.information_state(seat)
                assert texts.setdefault(told(hand, seat), key) == key
            hand.act(rng.choice(hand.legal_actions()))
    assert len(texts) > 1000


def test_dead_cards_are_named():
    hand = play(deal("AsKd2c", "7h7d9s", "3c4cQh"), "bring fold")
    assert "Dead cards, shown by hands that are out: 9s." in told(hand, 2)


def reader(*preferences):
    def reply(prompt):
        choices = offered(prompt)
        return next(c for word in preferences for c in choices if c.startswith(word))

    return reply


@pytest.mark.parametrize(
    "rules", [Rules(stacks=30), Rules.card_room(num_players=8), Rules.mini()], ids=str
)
@pytest.mark.parametrize("name", ["call", "raise"])
def test_a_reader_of_the_text_gets_exactly_a_scripted_agents_results(name, rules):
    wagers = ("big", "bet", "raise", "complete") * (name == "raise")
    player, results = as_policy(reader(*wagers, "call", "check", "bring", "play on")), []
    for policy in player, load_policy(name):
        tables = Tables(rules, 60)
        tables.deal(0)
        play_out(
            tables,
            [policy, load_policy("random")],
            np.tile(np.arange(rules.num_players) % 2, (60, 1)),
        )
        results.append(tables.rewards())
    assert np.array_equal(*results)
    assert player.replies["given"] > 50
    assert not player.replies["unreadable"]


@pytest.mark.parametrize("threads", [1, 3])
def test_a_policy_asks_again_once_and_then_forfeits(threads):
    def second_time(prompt):
        return reader("call", "check", "bring")(prompt) if "could not be read" in prompt else "Hmm."

    slow, mute = as_policy(second_time, threads=threads), as_policy(lambda prompt: None)
    tables = Tables(Rules(), 20)
    tables.deal(0)
    play_out(tables, [slow, mute], np.tile([0, 1], (20, 1)))
    assert (tables.rewards()[:, 1] < 0).all()
    assert mute.replies == {"given": 40, "unreadable": 40, "forfeits": 20}
    assert (slow.replies["given"], slow.replies["forfeits"]) == (2 * slow.replies["unreadable"], 0)
    seen = [part[None] for part in Hand(seed=0).observe(Hand(seed=0).actor).values()]
    assert mute(*seen).argmax() == Action.BRING_IN


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_environments_ask_again_once_and_then_forfeit():
    env = gymnasium.make("stud_env:SevenCardStud-v0", observation="text", opponent="call")
    first, _ = env.reset(seed=0)
    again, reward, over, _, info = env.step("Hmm.")
    assert again["observation"].startswith(first["observation"] + "\nThat could not be read")
    assert (reward, over, info["unreadable_replies"], info["illegal_action"]) == (0, False, 1, 0)
    _, reward, over, _, info = env.step(None)
    assert (reward < 0, over, info["unreadable_replies"], info["illegal_action"]) == (1, 1, 2, 1)
    assert env.reset(seed=0)[0]["observation"] == first["observation"]

    table = stud_env.env(observation="text")
    table.reset(seed=0)
    agent = table.agent_selection
    for reply in "Hmm.", "complete", "Hmm.", "call":
        table.step(reply)
    assert table.hand.street == 4
    assert table.infos[agent] == {"illegal_action": 0, "unreadable_replies": 1}
    raw = stud_env.raw_env(observation="text")
    raw.reset(seed=0)
    with pytest.raises(IllegalActionError, match="bring in, complete"):
        raw.step("Hmm.")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_text_is_played_by_the_usual_loops():
    check_env(gymnasium.make("Razz-v0", observation="text").unwrapped, skip_render_check=True)
    env = stud_env.env(num_players=3, observation="text")  # PettingZoo's checker takes only arrays
    env.reset(seed=0)
    for agent in env.agent_iter():
        seen, _, over, _, info = env.last()
        assert seen in env.observation_space(agent)
        assert not any(info.values())
        env.step(None if over else env.action_space(agent).sample(seen["action_mask"]))
    assert env.hand.done


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("copy", [True, False])
def test_async_environments_give_the_prompts_that_sync_ones_do(copy):
    def prompts(mode):
        options = {"observation": "text", "opponent": "call", "vector_kwargs": {"copy": copy}}
        envs = gymnasium.make_vec("stud_env:SevenCardStud-v0", 2, mode, **options)
        first = tuple(envs.reset(seed=0)[0]["observation"])
        second = tuple(envs.step(("Hmm.", f"Action: {offered(first[1])[-1]}"))[0]["observation"])
        envs.close()
        return first, second

    first, second = prompts("sync")
    assert prompts("async") == (first, second)
    assert first[0].endswith('last line of "Action: ...".')
    assert first[1] != second[1]


@pytest.mark.parametrize(
    "rules", [Rules(), Rules(variant="razz"), Rules(variant="hilo"), Rules.micro()], ids=str
)
def test_the_system_prompt_is_short_and_of_its_game(rules):
    prompt = system_prompt(rules)
    assert len(prompt.split()) < 250
    assert ("lowest five" in prompt) == (rules.variant != "high")
    assert ("seventh" in prompt) != rules.solvable
