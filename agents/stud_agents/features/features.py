"""What the networks see: an observation, restated in a poker player's terms."""

from collections.abc import Callable
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from stud_agents.features.version_3 import features_3, hidden_3
from stud_agents.features.versions_1_and_2 import features_1, features_2, hidden_1_and_2
from stud_env import Array, Hand, Rules
from stud_env.observation.info_state import read_rows
from stud_env.policies.choices import as_choices
from stud_env.policies.protocol import check_masks
from stud_env.rules import whole_number

Version = Literal[1, 2, 3]
FEATURES = {1: features_1, 2: features_2, 3: features_3}
HIDDEN = {1: hidden_1_and_2, 2: hidden_1_and_2, 3: hidden_3}


class Described(NamedTuple):
    features: Array
    """[rows, size], as bytes: 255 stands for 1."""
    choices: Array
    """The masks, narrowed as by `worth_choosing`."""


class Features:
    """Turns observations, in any form, into network inputs.

    They are the same at any number of seats. Calling it with [n, values] observations and [n, 7]
    masks gives [n, size] bytes, where 255 stands for 1, and the masks without the plays that can
    only lose.

    Args:
        rules: The game.
        version: The one that the network was trained on. In 3 the equities are counted, and in 2
            sampled. Version 1 has a block for each seat, and no chips.
    """

    def __init__(self, rules: Rules, version: Version = 2) -> None:
        whole_number("version", version, 1, len(FEATURES))
        self.rules, self.version = rules, version
        self._first = [part[None] for part in Hand(rules, 0).observe(0, "compact").values()]
        self.size = self._read(FEATURES[version], self._first[0], 0, as_choices(*self._first))[1]

    @cached_property
    def hidden_size(self) -> int:
        """The length of a row of `hidden`."""
        return self._read(HIDDEN[self.version], self._first[0], 0)[1]

    def __call__(self, observations: Array, masks: Array) -> Described:
        choices = as_choices(observations, masks)
        features, _ = self._read(FEATURES[self.version], observations, self.size, choices)
        return Described(features, choices)

    def hidden(self, states: Array, masks: Array) -> Array:
        """For a critic: what observations with every dealt card filled in add to the features."""
        check_masks(states, masks)
        return self._read(HIDDEN[self.version], states, self.hidden_size)[0]

    def _read(
        self, reader: Callable[..., bool], observations: Array, size: int, *more: Array
    ) -> tuple[Array, int]:
        """The first `size` features of each row, and how many there are."""
        features, length = np.empty((len(observations), size), np.uint8), np.zeros(1, np.int64)
        read_rows(reader, observations, self.rules, features, length, *more)
        return features, int(length[0])
