"""The inputs of the plain baselines: the environment's own observation, and nothing more."""

from typing import Any, Literal

import numpy as np

from stud_agents.features.features import Described, Features, Version
from stud_env import Array, Layout, Rules, to_compact
from stud_env.native.kernel import kernel
from stud_env.native.threads import in_parallel
from stud_env.observation.checking import ALTERED, is_compact
from stud_env.observation.writing import write_vector

Vector = Literal["counts", "one_hot"]
PlainVersion = Literal[0, "counts"]  # as an agent's file names them, in place of its features
AnyVersion = PlainVersion | Version


@kernel
def _as_bytes(start: int, stop: int, compact: Array, game: Array, at: Array, *rest: Any) -> bool:
    as_counts, vector, inputs = rest
    for row in range(start, stop):
        if not is_compact(compact[row], game[0], at[0]):
            return False
        write_vector(compact[row], at[0], as_counts, vector)
        scaled = inputs[row]
        for index in range(len(vector)):
            scaled[index] = min(np.int32(vector[index] * np.float32(255)), np.int32(255))
    return True


class PlainInputs:
    """An observation's vector as bytes, where 255 stands for 1, and the mask as it is."""

    def __init__(self, rules: Rules, observation: Vector) -> None:
        self.rules, self.layout = rules, Layout.of(rules, observation)
        self.size = self.layout.size
        self.version: PlainVersion = "counts" if observation == "counts" else 0

    def __call__(self, observations: Array, masks: Array) -> Described:
        compact, layout = to_compact(observations, self.rules), self.layout
        inputs = np.empty((len(compact), self.size), np.uint8)

        def write(start: int, stop: int) -> bool:
            form = layout.game, layout.offsets, layout.as_counts
            return _as_bytes(start, stop, compact, *form, np.empty(self.size, np.float32), inputs)

        if not all(in_parallel(write, len(compact), worth_a_thread=1024)):
            raise ValueError(ALTERED)
        return Described(inputs, masks.astype(np.bool_))


def inputs_of(rules: Rules, version: AnyVersion) -> Features | PlainInputs:
    if version == "counts" or version == 0:
        return PlainInputs(rules, version or "one_hot")
    return Features(rules, version)
