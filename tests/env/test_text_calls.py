"""`text.as_policy` with every kind of function, and with a transcript."""

import asyncio
import json
import random
import subprocess
import sys

import numpy as np
import pytest

from stud_env import Rules, Tables, play_out, text


def reply_to(prompt):
    if "could not be read" not in prompt and len(prompt) % 5 == 0:
        return None
    return "bring in" if "bring in 2;" in prompt else "check or call"


def results(player, hands=12):
    tables = Tables(Rules(), hands)
    tables.deal(0)
    play_out(tables, [player], np.zeros((hands, 2), int))
    return tables.rewards().tolist(), dict(player.replies)


def test_an_async_function_is_called_many_at_once_on_one_loop_even_from_within_another():
    loops, running, most = set(), [], []

    async def model(prompt):
        loops.add(asyncio.get_running_loop())
        running.append(prompt)
        await asyncio.sleep(0.01)
        most.append(len(running))
        running.pop()
        return reply_to(prompt)

    async def notebook():
        return results(text.as_policy(model))

    assert asyncio.run(notebook()) == results(text.as_policy(reply_to))
    assert len(loops) == 1
    assert max(most) > 1
    most.clear()
    assert results(text.as_policy(lambda prompt: model(prompt)), 2)[1]["forfeits"] == 0
    assert max(most) == 1


def test_a_function_of_a_list_gets_batches():
    sizes = []

    def model(prompts):
        sizes.append(len(prompts))
        return list(map(reply_to, prompts))

    async def later(prompts):
        return model(prompts)

    expected = results(text.as_policy(reply_to))
    assert expected[1]["unreadable"] > 0
    assert results(text.as_policy(model, batch_size=5)) == expected
    assert (min(sizes) > 0, max(sizes), sum(sizes)) == (True, 5, expected[1]["given"])
    assert results(text.as_policy(later, batch_size=5)) == expected


@pytest.mark.parametrize(
    ("model", "size", "cause"),
    [
        (lambda prompts: ["call"], None, "give a batch_size"),
        (lambda prompts: ["call"], 4, "a reply to each"),
        (lambda prompts: "call", 4, "a reply to each"),
        (lambda prompts: [1] * len(prompts), 4, "must return a str, not int$"),
    ],
)
def test_a_wrong_kind_of_answer_is_refused(model, size, cause):
    with pytest.raises(TypeError, match=cause):
        results(text.as_policy(model, batch_size=size))


class Fickle:
    """Answers at random, and fails after so many calls."""

    def __init__(self, calls=10**9):
        self.left, self.asked, self.rng = calls, [], random.Random(calls)

    def __call__(self, prompt):
        if len(self.asked) >= self.left:
            raise TimeoutError
        self.asked.append(prompt)
        return self.rng.choice(["raise", "é\u2028\n" + str(reply_to(prompt))])


@pytest.mark.parametrize("threads", [1, 4])
def test_after_a_failure_only_what_is_missing_is_asked(tmp_path, threads):
    path, first, second = tmp_path / "new" / "calls.jsonl", Fickle(40), Fickle()
    with pytest.raises(TimeoutError):
        results(text.as_policy(first, transcript=path, threads=threads))
    outcome = results(text.as_policy(second, transcript=path, threads=threads))
    assert second.asked
    assert not set(first.asked) & set(second.asked)
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    assert sorted(row["prompt"] for row in rows) == sorted(first.asked + second.asked)
    assert results(text.as_policy(Fickle(0), transcript=path)) == outcome


def test_the_same_policy_carries_on_too(tmp_path):
    player = text.as_policy(model := Fickle(40), transcript=tmp_path / "calls.jsonl")
    with pytest.raises(TimeoutError):
        results(player)
    model.left = 10**9
    results(player)
    assert len(set(model.asked)) == len(model.asked) > 40


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: data + b'{"format": 1, "mod',
        lambda data: data + b'{"fo',
        lambda data: data.rstrip(),
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n\r\n"),
    ],
    ids=["cut off", "cut off early", "no last line end", "from an editor"],
)
def test_a_transcript_is_read_and_added_to_as_it_may_be_left(tmp_path, saved):
    path = tmp_path / "calls.jsonl"
    outcome = results(text.as_policy(Fickle(), transcript=path), 3)
    path.write_bytes(saved(path.read_bytes()))
    assert results(text.as_policy(Fickle(0), transcript=path), 3) == outcome
    longer = results(text.as_policy(Fickle(), transcript=path), 6)
    assert results(text.as_policy(Fickle(0), transcript=path), 6) == longer


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("My notes", "line 1: not a line of a transcript"),
        ('\n{"format": 2, "model": "Fickle", "prompt": "", "reply": ""}', "line 2: .* format 1"),
        ('{"format": 1, "model": "other", "prompt": "", "reply": ""}\n{"fo', "a reply by other"),
        ('{"format": 1, "model": "Fickle", "prompt": [], "reply": ""}', "must be text"),
    ],
)
def test_another_file_is_refused_and_left_alone(tmp_path, content, cause):
    (path := tmp_path / "calls.jsonl").write_text(content)
    with pytest.raises(ValueError, match=cause):
        text.as_policy(Fickle(), transcript=path)
    assert path.read_text() == content


MATCH = """
import os, signal, sys, zlib, stud_agents
from stud_env import text
calls = 0
def model(prompt):
    global calls
    if (calls := calls + 1) == int(sys.argv[2]):
        os.kill(os.getpid(), signal.SIGKILL)
    print(zlib.crc32(prompt.encode()), file=sys.stderr, flush=True)
    return ["check or call", "raise", "bring in", "fold"][len(prompt) % 4]
player = text.as_policy(model, transcript=sys.argv[1])
print(stud_agents.evaluate([player, "heuristic"], hands=60))
"""


@pytest.mark.slow
def test_a_match_that_is_killed_halfway_makes_no_call_twice_and_ends_on_the_same_figure(tmp_path):
    def run(name, fatal_call):
        command = [sys.executable, "-c", MATCH, tmp_path / name, str(fatal_call)]
        done = subprocess.run(command, capture_output=True, text=True)
        return done.stdout, [line for line in done.stderr.splitlines() if line.isdigit()]

    figure, calls = run("whole", 0)
    (nothing, before), (again, after) = run("killed", len(calls) // 2), run("killed", 0)
    assert (nothing, again) == ("", figure)
    assert "msb/hand" in figure
    assert before + after == calls
    assert min(len(before), len(after)) > 30
