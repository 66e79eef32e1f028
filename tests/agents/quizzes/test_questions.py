import json
import re
from collections import Counter
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from stud_agents import held_out_quiz, quiz, quiz_reward
from stud_agents.cli import main
from stud_agents.quizzes import training_set
from stud_agents.quizzes.held_out import held_out
from stud_agents.quizzes.question import Question, hand_after
from stud_agents.quizzes.setting import decisions, values_within
from stud_agents.search.values import Position, action_values
from stud_env import THREADS, Action, Hand, Rules, compact_policy, text

QUICK = {"opponent": "heuristic", "precision": 2}


@pytest.fixture(scope="module")
def rows():
    return json.loads(json.dumps(list(quiz(Rules(), 10, 3, **QUICK))))


def columns_of(rows):
    return {name: [row[name] for row in rows] for name in rows[0]}


def test_a_row_deals_its_hand_again_and_shows_only_what_the_seat_sees(rows):
    for row in rows:
        rules = Rules(**row["rules"])
        hand = Hand(rules, row["seed"])
        for action in row["history"]:
            hand.act(action)
        prompt = row["prompt"][1]["content"]
        assert prompt == text.describe(hand.observe(hand.actor), rules)
        assert not set(re.findall(r"\w+", prompt)) & set(hand.cards(1 - hand.actor)[:2])
        assert f"one of: {'; '.join(row['choices'])}." in prompt
        assert row["values"][row["best"]] == max(row["values"])
        assert row["completion"] == [{"role": "assistant", "content": row["answer"]}]
        assert (row["choices"][0] == "fold") <= (row["values"][0] == 0)
    assert Counter(row["street"] for row in rows) == dict.fromkeys(range(3, 8), 2)
    assert len({row["seed"] for row in rows}) == 10


def test_the_questioned_seat_strays_into_lines_that_the_agent_never_takes():
    found = islice(
        decisions(Rules(), compact_policy("call", Rules()), np.random.default_rng(0)), 80
    )
    hands = [hand_after(Rules(), *decision) for decision in found]
    bets = [(m.seat, hand.actor) for hand in hands for m in hand.history if m.action > 2]
    assert len(bets) > 10
    assert all(bettor == questioned for bettor, questioned in bets)


def test_a_seed_gives_the_same_questions_whatever_the_count(rows):
    assert list(quiz(Rules(), 4, 3, **QUICK)) == rows[:4]
    assert next(quiz(Rules(), 1, 4, **QUICK))["seed"] != rows[0]["seed"]


@pytest.mark.slow
def test_the_number_of_cores_changes_nothing():
    alone, token = list(quiz(Rules.mini(), 110)), THREADS.set(2)
    try:
        assert list(quiz(Rules.mini(), 110)) == alone
    finally:
        THREADS.reset(token)


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules",
    [
        Rules.micro(num_players=3),
        Rules.midi(),
        Rules(8, "razz"),
        Rules(3, "hilo", stacks=[4, 9, 30]),
        Rules(stacks=4),
        Rules.card_room(exposed_card_rate=0.1, absence_rate=0.1, num_players=4),
    ],
    ids=str,
)
def test_any_game_has_questions(rules):
    found = list(quiz(rules, 15, precision=2))
    assert {len(row["values"]) > 1 for row in found} == {True}
    assert quiz_reward([row["answer"] for row in found], **columns_of(found)) == [0] * 15


def test_a_game_with_no_decisions_is_refused():
    with pytest.raises(ValueError, match="no decisions"):
        next(quiz(Rules(stacks=1), opponent="call"))


def test_a_question_that_looks_like_one_of_the_test_set_is_left_out(monkeypatch):
    tested = next(each for each in held_out().values() if each.hand.street == 3)
    hand, seat = tested.hand, tested.hand.actor
    twin = replace(tested, seed=0)
    vars(twin)["hand"] = hand.resample(seat, 1)
    assert twin.hand.cards(1 - seat) != hand.cards(1 - seat)
    fresh = replace(tested, seed=1, history=[], values=[0, 0], best=0)
    monkeypatch.setattr(training_set, "questions", lambda *_: iter([tested, twin, fresh]))
    assert [row["seed"] for row in quiz(tested.rules, 3, opponent="call")] == [1]


@pytest.mark.release
def test_the_values_are_as_precise_as_was_asked_and_agree_with_plain_play():
    agent, rng, errors = compact_policy("heuristic", Rules()), np.random.default_rng(0), []
    for decision in islice(decisions(Rules(), agent, rng), 30):
        position = Position.of(hand_after(Rules(), *decision), agent)
        plain = action_values(position, 30_000, rng, rivers=3000).mean(axis=1)
        playing = np.array(position.actions) != Action.FOLD
        errors += [*(values_within(0.5, position, rng) - plain)[playing]]
    assert 0.1 < np.sqrt(np.mean(np.square(errors))) < 0.5 / 1.96
    assert abs(np.mean(errors)) < 0.1


def test_the_reward_is_minus_what_a_reply_gives_up(rows):
    for row in rows:
        replies = [f"I think...\nAction: {choice}" for choice in row["choices"]]
        unreadable = ["", None, "Hmm.", "<think>Action: fold", "Action: call\nAction: raise", []]
        count = len(replies + unreadable)
        rewards = quiz_reward(replies + unreadable, **columns_of([row] * count), trainer_state=1)
        expected = np.array(row["values"]) - max(row["values"])
        assert rewards == pytest.approx([*expected, *[expected.min() - 1] * len(unreadable)])


@pytest.mark.parametrize(
    "form",
    [
        lambda reply: [{"role": "assistant", "content": reply}],
        lambda reply: {"role": "assistant", "content": reply, "reasoning_content": "Action: fold"},
        lambda reply: [{"role": "assistant", "content": [{"type": "text", "text": reply}]}],
        lambda reply: [
            {"role": "assistant", "content": "Action: all-in"},
            {"role": "assistant", "content": reply},
            {"role": "tool", "content": "Action: all-in"},
        ],
    ],
)
def test_the_reward_takes_messages(rows, form):
    assert quiz_reward([form(row["answer"]) for row in rows], **columns_of(rows)) == [0] * 10


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"values": [None]}, "lacks values"),
        ({"values": [[0] * 6]}, "values of another"),
        ({"format": [2]}, "format version 2"),
        ({"seed": [1, 2]}, "same length"),
        ({"seed": 1}, "same length"),
    ],
)
def test_the_reward_refuses_other_columns(rows, change, cause):
    with pytest.raises(ValueError, match=cause):
        quiz_reward(["call"], **columns_of(rows[:1]) | change)


def test_the_command_writes_the_same_rows_and_never_overwrites(rows, tmp_path, capsys):
    out = tmp_path / "new" / "rows.jsonl"
    options = ["quiz", "--out", str(out), "--seed", "3", "--opponent", "heuristic"]
    assert main([*options, "--count", "0"]) == main([*options, "--stacks", "1"]) == 2
    assert not out.exists()
    assert main([*options, "--count", "3", "--precision", "2"]) == 0
    assert main([*options, "--count", "1"]) == 2
    assert "File exists" in capsys.readouterr().err
    assert list(map(json.loads, out.read_text().splitlines())) == rows[:3]


def test_the_command_writes_the_test_set(tmp_path, capsys):
    options = ["quiz", "--out", str(out := tmp_path / "test.jsonl"), "--test-set", "--count", "7"]
    assert main([*options, "--seed", "1"]) == main([*options, "--mini"]) == 2
    assert main([*options, "--variant", "razz"]) == 0
    written = list(map(json.loads, out.read_text().splitlines()))
    assert written == list(held_out_quiz(7, variant="razz"))
    assert {Question.of(row).rules.variant for row in written} == {"razz"}
