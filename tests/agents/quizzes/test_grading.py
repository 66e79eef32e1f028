import hashlib
import io
import json
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from stud_agents import evaluate_quiz, held_out_quiz, quiz_reward
from stud_agents.cli import main
from stud_agents.quizzes.held_out import FILE, held_out
from stud_agents.terminal import screen, take_quiz
from stud_env import text

DIGEST = "8783cf2f5148a7da"


def test_the_test_set_is_small_and_even_and_never_changes():
    rows = list(held_out_quiz())
    assert len(rows) == len({json.dumps(row["prompt"]) for row in rows}) == 2000
    assert FILE.stat().st_size < 10**6
    for some in rows, rows[:300]:
        games = Counter((row["variant"], row["players"]) for row in some)
        streets = Counter(row["street"] for row in some)
        assert (len(games), len(streets)) == (6, 5)
        assert all(max(each.values()) < 1.2 * min(each.values()) for each in (games, streets))
    # Other words in a prompt make it another test, which needs a new version.
    graded = [[row[name] for name in ("prompt", "answer", "values")] for row in rows]
    assert hashlib.sha256(json.dumps(graded).encode()).hexdigest()[:16] == DIGEST


def test_the_answers_were_chosen_on_other_deals_than_grade_them():
    outdone = [max(each.values) - each.values[each.best] for each in held_out().values()]
    assert 0.01 < np.mean(np.greater(outdone, 0)) < 0.2
    assert np.mean(outdone) < 0.01


@pytest.mark.slow
def test_it_puts_agents_in_the_order_of_their_strength():
    scores = [evaluate_quiz(agent) for agent in ("blueprint", "heuristic", "call", "random")]
    for better, worse in pairwise(scores):
        assert better.loss + better.ci95 < worse.loss - worse.ci95
        assert worse.less(better).loss == pytest.approx(worse.loss - better.loss)


def test_a_player_of_text_is_scored_as_its_replies_are_rewarded():
    rows = list(held_out_quiz(30))
    answers = {row["prompt"][1]["content"]: row["answer"] for row in rows}
    assert evaluate_quiz(text.as_policy(answers.get), 30).loss == 0
    score = evaluate_quiz(text.as_policy(lambda prompt: "Action: fold"), 30)
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    assert [-loss for loss in score.losses.values()] == quiz_reward(["fold"] * 30, **columns)
    silent = sum(row["choices"][0] != "fold" for row in rows)
    assert score.replies == {"given": 30 + silent, "unreadable": 2 * silent, "forfeits": silent}
    for parts in score.by_street, score.by_variant, score.by_players:
        assert sum(each.loss * each.questions for each in parts.values()) == pytest.approx(
            30 * score.loss
        )


def test_a_mix_is_scored_by_its_probabilities():
    expected = [q.values[q.best] - np.mean(q.values) for q in held_out(20).values()]
    assert evaluate_quiz("random", 20).loss == pytest.approx(np.mean(expected))


def test_a_player_that_fails_leaves_the_games_that_were_finished():
    def model(prompt):
        if "razz" in prompt:
            raise TimeoutError
        return "fold"

    with pytest.raises(TimeoutError) as raised:
        evaluate_quiz(text.as_policy(model), 30)
    assert (raised.value.finished.questions, [*raised.value.finished.by_variant]) == (5, ["high"])


def test_the_command_gives_json_and_says_which_games_were_skipped(capsys):
    assert main(["eval", "call", "--quiz", "--questions", "40", "--players", "6", "--json"]) == 0
    found, score = json.loads(capsys.readouterr().out), evaluate_quiz("call", 40, players=6)
    assert (found["loss"], found["ci95"], found["version"]) == (score.loss, score.ci95, 1)
    assert [*found["by_players"]] == ["6"]
    assert main(["eval", "nfsp", "call", "--quiz", "--questions", "30"]) == 0
    said = capsys.readouterr().out
    assert said.count("nfsp does not play") == 5
    assert "on 5 questions" in said


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("eval call --quiz --hands 10", "--hands does not go"),
        ("eval call --quiz --players 3", "two seats and six"),
        ("eval call --quiz --ante 2", "games are fixed"),
        ("eval call --quiz --questions 2001", "questions"),
        ("eval nobody --quiz", "unknown agent"),
        ("eval nfsp --quiz --variant razz", "made for other rules"),
        ("play call --quiz", "name no agent"),
    ],
)
def test_what_does_not_fit_the_test_set_is_refused(arguments, cause, capsys):
    assert main(arguments.split()) == 2
    assert cause in capsys.readouterr().err


def test_a_person_sees_the_values_after_each_answer_and_no_hidden_card(monkeypatch, capsys):
    every = list(held_out(players=2).values())
    asked = [every[n] for n in np.random.default_rng(1).permutation(len(every))[:2]]
    keys = [
        next(k for k, choice in screen.choices(q.hand).items() if choice.label == q.choices[-1])
        for q in asked
    ]
    monkeypatch.setattr("sys.stdin", io.StringIO(" z ".join(keys)))
    losses = take_quiz(players=2, seed=1)
    assert losses == pytest.approx([q.values[q.best] - q.values[-1] for q in asked])
    first, second, unanswered = capsys.readouterr().out.split("Question ")[1:]
    for question, said in zip(asked, (first, second), strict=True):
        assert f"{question.values[-1]:+.2f}  <- " in said
        for card in question.hand.cards(1 - question.hand.actor)[:2]:
            assert card not in said.split()
            assert card[0] + screen.PIPS[card[1]] not in said
    assert "is not one of the keys" in second
    assert "worth" not in unanswered
    assert "You gave up" in unanswered
