"""The compiled forward pass gives what torch does."""

import numpy as np
import pytest
import torch

from stud_agents import Network


@pytest.mark.parametrize("sizes", [[374, 160, 160, 160], [5, 1], [40, 33, 70]])
def test_it_agrees_with_torch_in_any_batch(sizes):
    rng, network = np.random.default_rng(0), Network(sizes)
    for weights in network.parameters():
        weights.data += 0.1 * torch.from_numpy(rng.normal(size=weights.shape)).float()
    features = rng.integers(-255, 256, (150, sizes[0])).clip(min=0).astype(np.uint8)
    masks = (rng.random((150, 7)) < 0.5) | (np.arange(7) == 1)
    expected = network.probabilities(features, masks)
    frozen = network.freeze()
    found = frozen.probabilities(features, masks)
    assert found == pytest.approx(expected, abs=1e-4)
    assert np.array_equal(frozen.probabilities(features[77:78], masks[77:78]), found[77:78])
    values = [each.probabilities_and_values(features, masks)[1] for each in (frozen, network)]
    assert values[0] == pytest.approx(values[1], abs=1e-3)
    thawed = Network(frozen.sizes)
    thawed.restore(frozen.state())
    assert np.array_equal(thawed.probabilities(features, masks), expected)
