"""A plug-in's agent. Its policy may be any object, so it is stored as the learner that makes it."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from stud_agents import storage
from stud_agents.algorithms import Algorithm
from stud_agents.algorithms.finding import code_digest, find_algorithm
from stud_agents.algorithms.states import unpacked
from stud_agents.settings import Settings
from stud_env import (
    NUM_ACTIONS,
    Action,
    Array,
    Policy,
    Rules,
    Tables,
    ask,
    compact_policy,
    load_policy,
    sample,
)
from stud_env.files import printable
from stud_env.policies import Adapter, check_game
from stud_env.rules import refuse_unknown

SAMPLE_HANDS = 64
TOLERANCE = 0.02  # on a probability: it may have been trained on a GPU, in bfloat16


class Rebuilt(Adapter):
    """Holds any policy to the game that it was trained for."""

    kind = "algorithm"

    def for_rules(self, rules: Rules) -> "Rebuilt":
        check_game(self.__name__, self.rules.differences(rules))
        rebuilt = Rebuilt(load_policy(self.policy, rules), rules)
        rebuilt.__name__ = self.__name__
        return rebuilt


def sample_of_play(policy: Policy, rules: Rules, hands: int = SAMPLE_HANDS) -> Array:
    """The policy's probabilities at each decision of the same few hands, whatever it answers."""
    tables, answers = Tables(rules, hands, "compact"), [np.empty((0, NUM_ACTIONS))]
    tables.deal(0)
    seated = compact_policy(policy, rules)
    while len(waiting := tables.waiting()):
        observations, masks = tables.observe(waiting)
        answers.append(ask(seated, observations, masks))
        odds = masks * np.where(np.arange(NUM_ACTIONS) == Action.FOLD, 0.1, 1)  # so most go far
        tables.act(waiting, sample(odds / odds.sum(axis=1, keepdims=True), tables.roll(waiting)))
    return np.concatenate(answers).astype(np.float16)


def content_of(
    name: str, settings: Settings, rules: Rules, learner: Algorithm, state: Any
) -> dict[str, Any]:
    """What `rebuild` needs. `state` is the learner's, already packed."""
    known_by = {
        "code_digest": code_digest(type(learner)),
        "play": sample_of_play(learner.policy(), rules),
    }
    return {"algorithm": name, "settings": asdict(settings), "state": state} | known_by


def rebuild(content: dict[str, Any], run: Path) -> Rebuilt:
    """The agent that `run` stored. Edited code is refused unless it plays as the agent did."""
    name, rules = content["algorithm"], Rules.of(**content["rules"])
    algorithm = find_algorithm(name, run)
    known = algorithm.Settings.__dataclass_fields__
    settings, _ = storage.split_retired(content["settings"], known)
    refuse_unknown(f"{name} setting", settings, known)
    settings["device"] = "cpu"
    learner = algorithm(algorithm.Settings(**settings), rules)
    learner.restore(unpacked(content["state"]))
    policy = learner.policy()
    if content["code_digest"] not in ("", code_digest(algorithm)):
        edited = f"{name} has been edited since {run} was trained"
        if not np.allclose(sample_of_play(policy, rules), content["play"], 0, TOLERANCE):
            raise ValueError(f"{edited}, and now plays otherwise: restore its code, or train again")
        print(printable(f"{edited}; it plays {SAMPLE_HANDS} hands as it did."), file=sys.stderr)
    return Rebuilt(policy, rules)
