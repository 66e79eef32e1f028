"""A plug-in's agent. Its policy may be any object, so it is stored as the learner that makes it."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from stud_agents.algorithms import Algorithm
from stud_agents.algorithms.finding import find_algorithm
from stud_agents.algorithms.states import packed, unpacked
from stud_agents.settings import Settings
from stud_env import Array, Policy, Rules
from stud_env.rules import refuse_unknown


class Rebuilt:
    """Holds any policy to the game that it was trained for."""

    kind = "algorithm"

    def __init__(self, policy: Policy, rules: Rules) -> None:
        self.policy, self.rules = policy, rules
        self.ignores_order = getattr(policy, "ignores_order", False)
        self.ignores_suits = getattr(policy, "ignores_suits", False)

    def __call__(self, observations: Array, masks: Array) -> Array:
        return self.policy(observations, masks)


def content_of(name: str, settings: Settings, learner: Algorithm) -> dict[str, Any]:
    return {"algorithm": name, "settings": asdict(settings), "state": packed(learner.state())}


def rebuild(content: dict[str, Any], run: Path) -> Rebuilt:
    name, rules = content["algorithm"], Rules.of(**content["rules"])
    algorithm = find_algorithm(name, run)
    refuse_unknown(f"{name} setting", content["settings"], algorithm.Settings.__dataclass_fields__)
    learner = algorithm(algorithm.Settings(**content["settings"] | {"device": "cpu"}), rules)
    learner.restore(unpacked(content["state"]))
    return Rebuilt(learner.policy(), rules)
