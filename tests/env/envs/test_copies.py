"""Every face can be copied or sent to another process in the middle of a hand."""

import copy
import multiprocessing
import pickle

import gymnasium
import numpy as np
import pytest
from helpers import pick, same

import stud_env
from stud_env import BatchEnv, Hand, Pool, Rules
from stud_env.batch import HEAD_START

RULES = Rules.card_room(num_players=3)
OPPONENT = Pool(["heuristic", "random"])
FACES = {
    "hand": lambda: Hand(RULES, 1),
    "batch": lambda: BatchEnv(RULES, 8, 1),
    "threaded batch": lambda: BatchEnv(RULES, HEAD_START + 8, 1, threads=3),
    "aec": lambda: stud_env.env(RULES, render_mode="ansi"),
    "raw aec": lambda: stud_env.raw_env(RULES),
    "gymnasium": lambda: gymnasium.make("SevenCardStud-v0", rules=RULES, opponent=OPPONENT),
    "vector": lambda: gymnasium.make_vec("SevenCardStud-v0", 8, rules=RULES, opponent=OPPONENT),
}


def choose(hand):
    return pick(*hand.observe(hand.actor or 0).values())


def play_on(face, steps=12):
    trace = []
    for _ in range(steps):
        if isinstance(face, Hand):
            if not face.done:
                face.act(choose(face))
            trace.append(face.state())
        elif isinstance(face, BatchEnv | gymnasium.vector.VectorEnv):
            tables = range(face.num_tables if isinstance(face, BatchEnv) else face.num_envs)
            trace.append(face.step(np.array([choose(face.hand(table)) for table in tables])))
        elif isinstance(face, gymnasium.Env):
            trace.append(face.step(choose(face.unwrapped.hand)))
            if trace[-1][2]:
                trace.append(face.reset())
        else:
            face.step(choose(face.hand))
            trace.append(face.last())
            if trace[-1][2]:
                face.reset()
    return trace


def in_mid_hand(name):
    face = FACES[name]()
    if not isinstance(face, Hand):
        face.reset(seed=1)
    play_on(face, steps=1)
    return face


def report(faces, pipe):
    pipe.send([play_on(face) for face in faces])


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
@pytest.mark.parametrize("name", FACES)
def test_a_copy_goes_on_as_the_original_does(name, duplicate):
    face = in_mid_hand(name)
    trace = play_on(duplicate(face))
    assert same(trace, play_on(face))
    assert not same(trace[0], trace[-1])


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_child_process_goes_on_as_its_parent_does(method):
    if method not in multiprocessing.get_all_start_methods():
        pytest.skip(f"this system cannot {method}")
    context = multiprocessing.get_context(method)
    faces = [in_mid_hand(name) for name in FACES]  # the thread pool is running by now
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=report, args=(faces, sender), daemon=True)
    child.start()
    sender.close()
    assert receiver.poll(300), "the child hangs"
    assert same(receiver.recv(), [play_on(face) for face in faces])
    child.join(300)
    assert child.exitcode == 0
