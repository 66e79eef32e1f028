"""The inputs of the plain baselines: the environment's own observation, and nothing more."""

from typing import Literal

import numpy as np

from stud_agents.features.features import Described, Features, Version
from stud_env import Array, Layout, Rules, to_one_hot

PLAIN: Literal[0] = 0  # as a version of the features
AnyVersion = Literal[0] | Version


class PlainInputs:
    """The one-hot observation as bytes, where 255 stands for 1, and the mask as it is."""

    version = PLAIN

    def __init__(self, rules: Rules) -> None:
        self.rules, self.size = rules, Layout.of(rules).size

    def __call__(self, observations: Array, masks: Array) -> Described:
        scaled = to_one_hot(observations, self.rules) * np.float32(255)
        return Described(
            np.minimum(scaled, 255, out=scaled).astype(np.uint8), masks.astype(np.bool_)
        )


def inputs_of(rules: Rules, version: AnyVersion) -> Features | PlainInputs:
    return Features(rules, version) if version else PlainInputs(rules)
