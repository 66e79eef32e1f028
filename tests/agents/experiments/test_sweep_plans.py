"""A sweep's config can give an algorithm other settings in each game, and a list of tries."""

import pytest

from stud_agents.experiments.sweep_plans import plan
from stud_agents.training.recipes import parse_config

HEAD = """
algorithms = ["plain-ppo"]
[games]
mini = { epochs = 5, clip = 0.3 }
full = { epochs = 5 }
[plain-ppo]
entropy = 0.1
trace = 0.5
"""


def settings_of(text):
    return {name: row[0].settings for name, row in plan(parse_config(text, "it")).items()}


def test_a_games_own_table_comes_over_all_the_others():
    rows = settings_of(HEAD + "[plain-ppo.Full]\nentropy = 0.01\nepochs = 1")
    assert {name: (s.entropy, s.epochs, s.trace, s.clip) for name, s in rows.items()} == {
        "mini: plain-ppo": (0.1, 5, 0.5, 0.3),
        "full: plain-ppo": (0.01, 1, 0.5, 0.2),
    }


def test_each_try_is_one_row_and_lists_still_multiply_them():
    tries = "tries = [{ entropy = 0.2, epochs = 1 }, { trace = 0.9 }]\nhands = [8, 16]"
    rows = settings_of(f"{HEAD}[plain-ppo.mini]\n{tries}")
    assert {name: (s.entropy, s.epochs, s.trace, s.hands) for name, s in rows.items()} == {
        "mini: plain-ppo entropy=0.2 epochs=1 hands=8": (0.2, 1, 0.5, 8),
        "mini: plain-ppo entropy=0.2 epochs=1 hands=16": (0.2, 1, 0.5, 16),
        "mini: plain-ppo trace=0.9 hands=8": (0.1, 5, 0.9, 8),
        "mini: plain-ppo trace=0.9 hands=16": (0.1, 5, 0.9, 16),
        "full: plain-ppo": (0.1, 5, 0.5, rows["full: plain-ppo"].hands),
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEAD + "[plain-ppo.ful]\nentropy = 0", "did you mean 'full'"),
        (HEAD + "[plain-ppo.midi]\nentropy = 0", "midi"),
        (HEAD + "[plain-ppo.full]\nseed = 1", "without algorithm"),
        (HEAD + "tries = [{ seed = 1 }]", "without algorithm"),
        (HEAD + "tries = [{ entropi = 1 }]", "did you mean 'entropy'"),
        ('algorithms = ["mmd"]\n[mmd.full]\nentropy = 0', "there are no .games."),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(ValueError, match=cause):
        settings_of(text)
