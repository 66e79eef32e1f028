"""A network's forward pass, compiled.

Most of its inputs and activations are 0, and skipping those beats a dense matrix product. A row
also gets the same answer in any batch, and a single row does not wait for torch.
"""

from collections.abc import Sequence
from itertools import product
from typing import Self

import numpy as np

from stud_env import NUM_ACTIONS, Array
from stud_env.native.buffers import aligned_bytes
from stud_env.native.kernel import compiled, kernel
from stud_env.native.lanes import LANES, sum_rows
from stud_env.native.threads import in_parallel

VALUE_SCALE = 4.0  # small bets; near the spread of a hand's result
TILE = 16  # rows that use each block of weights while it is in the nearest cache


@compiled
def list_active(signal: Array, size: int, units: Array, values: Array) -> int:
    """List the positive units, which is the ReLU, and then a 1 for the bias. Returns how many."""
    active = np.uint64(0)
    for unit in range(size):
        value = signal[unit]
        units[active], values[active] = unit, value
        active += np.uint64(value > 0)
    units[active], values[active] = size, 1
    return int(np.int64(active)) + 1


@compiled
def softmax(scores: Array, mask: Array, out: Array) -> None:
    highest, total = -np.inf, 0.0
    for action in range(NUM_ACTIONS):
        highest = max(highest, scores[action] if mask[action] else -np.inf)
    for action in range(NUM_ACTIONS):
        out[action] = np.exp(scores[action] - highest) if mask[action] else 0
        total += out[action]
    for action in range(NUM_ACTIONS):
        out[action] /= total


@kernel
def _forward(start: int, stop: int, weights: Array, sizes: Array, *rest: Array) -> None:
    """Given masks, it writes probabilities. Otherwise, scores and the last hidden layer."""
    features, masks, answers, summaries, signals, values, units, active = rest
    for first in range(start, stop, TILE):
        rows, block = min(TILE, stop - first), 0
        for row in range(rows):
            active[row] = list_active(features[first + row], sizes[0], units[row], values[row])
        for layer in range(len(sizes) - 1):
            for unit in range(0, sizes[layer + 1], LANES):
                for row in range(rows):
                    inputs = units[row, : active[row]]
                    sum_rows(weights[block:], inputs, values[row], signals[row, unit:])
                block += sizes[layer] + 1
            for row in range(rows):
                active[row] = list_active(signals[row], sizes[layer + 1], units[row], values[row])
                for unit in range(summaries.shape[1] if layer == len(sizes) - 3 else 0):
                    summaries[first + row, unit] = max(signals[row, unit], np.float32(0))
        for row in range(rows):
            for output in range(answers.shape[1]):
                answers[first + row, output] = signals[row, output]
            if len(masks):
                softmax(signals[row], masks[first + row], answers[first + row])


class FrozenNetwork:
    def __init__(self, parameters: Sequence[Array]) -> None:
        """Each layer's [outputs, inputs] weights and then its bias. The first takes bytes."""
        weights, blocks = [parameters[0] / 255, *parameters[2::2]], []
        for weight, bias in zip(weights, parameters[1::2], strict=True):
            layer = np.pad(np.column_stack([weight, bias]), [(0, -len(bias) % LANES), (0, 0)])
            blocks += [block.T for block in np.split(layer, len(layer) // LANES)]
        memory = aligned_bytes(4 * LANES * sum(map(len, blocks)))
        self.weights = memory.view(np.float32).reshape(-1, LANES)
        """For each LANES outputs of each layer: a row for each input, and one for the bias."""
        np.concatenate(blocks, out=self.weights)
        self.sizes = [weight.shape[1] for weight in weights]
        """Of the input, and of each hidden layer."""
        self._parameters, self._layers = parameters, np.array([*self.sizes, len(weights[-1])])
        self._width = int(self._layers.max()) + LANES

    def freeze(self) -> Self:
        return self

    def state(self) -> dict[str, Array]:
        """The weights, as `Network.restore` takes them."""
        layers = [*(f"hidden.{n}" for n in range(len(self.sizes) - 1)), "head"]
        names = map(".".join, product(layers, ("weight", "bias")))
        return dict(zip(names, self._parameters, strict=True))

    def probabilities(self, features: Array, masks: Array) -> Array:
        """[rows, actions]: the softmax of the scores, over the actions in the masks."""
        return self._run(features, masks, NUM_ACTIONS, 0)[0]

    def probabilities_and_values(self, features: Array, masks: Array) -> tuple[Array, Array]:
        """The same, and [rows] values in small bets."""
        answers = self._run(features, masks, NUM_ACTIONS + 1, 0)[0]
        return answers[:, :NUM_ACTIONS].copy(), answers[:, NUM_ACTIONS] * VALUE_SCALE

    def outputs(self, features: Array) -> tuple[Array, Array]:
        """Each action's score, and the last hidden layer."""
        return self._run(features, None, NUM_ACTIONS, self.sizes[-1])

    def _run(
        self, features: Array, masks: Array | None, outputs: int, summary: int
    ) -> tuple[Array, Array]:
        rows = len(features)
        if masks is None:
            masks = np.empty((0, NUM_ACTIONS), np.bool_)
        elif masks.shape != (rows, NUM_ACTIONS):
            raise ValueError(f"give {self.sizes[0]} features and a mask for each row")
        if features.shape != (rows, self.sizes[0]):
            raise ValueError(f"give {self.sizes[0]} features for each row")
        out = np.empty((rows, outputs), np.float32), np.empty((rows, summary), np.float32)

        def forward(start: int, stop: int) -> None:
            shape = min(TILE, rows), self._width
            lists = np.empty(shape, np.float32), np.empty(shape, np.int32), np.empty(TILE, np.intp)
            arrays = features, masks, *out, np.empty(shape, np.float32), *lists
            _forward(start, stop, self.weights, self._layers, *arrays)

        in_parallel(forward, rows)
        return out
