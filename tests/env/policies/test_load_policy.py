from types import SimpleNamespace

import pytest

from stud_env import Rules, load_policy
from stud_env.policies import loading

RULES = Rules(num_players=3)
MODULE = """
def policy(observations, masks):
    return "a plain policy"

def factory(rules):
    return lambda observations, masks: f"made for {rules.num_players}"

class Player:
    def __init__(self, rules):
        self.rules = rules

    def __call__(self, observations, masks):
        return f"built for {self.rules.num_players}"

number = 3
"""


@pytest.fixture
def _users_module(tmp_path, monkeypatch):
    (tmp_path / "my_stud_players.py").write_text(MODULE)
    monkeypatch.syspath_prepend(tmp_path)


@pytest.mark.usefixtures("_users_module")
@pytest.mark.parametrize(
    ("attribute", "answer"),
    [("policy", "a plain policy"), ("factory", "made for 3"), ("Player", "built for 3")],
)
def test_a_users_attribute_is_a_policy_or_makes_one(attribute, answer):
    assert load_policy(f"my_stud_players:{attribute}", RULES)(None, None) == answer


@pytest.mark.usefixtures("_users_module")
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("my_stud_players:number", "neither a policy nor"),
        ("my_stud_players:nobody", "cannot load the agent"),
        ("no_such_module:policy", "cannot load the agent"),
    ],
)
def test_a_bad_attribute_names_its_cause(name, cause):
    with pytest.raises(ValueError, match=cause):
        load_policy(name, RULES)


def test_a_policy_passes_through_and_other_objects_are_refused():
    heuristic = load_policy("heuristic", RULES)
    assert heuristic.rules == RULES
    assert load_policy(heuristic, RULES) is heuristic
    with pytest.raises(TypeError, match="an agent is a name, a folder, a Policy or a Pool"):
        load_policy(3, RULES)


def test_other_names_go_to_the_entry_points(monkeypatch):
    def load(name, rules):
        return (lambda observations, masks: rules) if name == "mine" else None

    monkeypatch.setattr(loading, "entry_points", lambda group: [SimpleNamespace(load=lambda: load)])
    assert load_policy("mine", RULES)(None, None) is RULES
    with pytest.raises(ValueError, match="unknown agent 'yours': give random, call"):
        load_policy("yours", RULES)
