"""An agent plays or refuses any row. `.ci/run` runs this with bounds checks too."""

import random
from contextlib import suppress

import numpy as np
import pytest
from helpers import VARIANTS, altered_rows

from stud_agents import Features
from stud_agents.features.open_hands import describe_open_hands
from stud_agents.tabular.table_policy import TablePolicy
from stud_env import load_policy

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("variant", [*VARIANTS, "micro", "midi"])
def test_any_row_is_read_or_refused(variant):
    masks, read = np.ones((1, 7), np.int8), 0
    table = load_policy("mccfr").deep
    for row, rules in altered_rows(variant, random.Random(1), 500):
        readers = [load_policy("heuristic", rules)]
        for features in (Features(rules, version) for version in (1, 2, 3)):
            readers += [features, features.hidden]
        readers.append(lambda rows, masks, r=rules: describe_open_hands(rows, masks[:, 0] > 0, r))
        if rules.num_players == 2:
            readers.append(TablePolicy(rules, table.abstraction, table.keys, table.weights))
        for reader in readers:
            with suppress(ValueError):
                reader(row[None], masks)
                read += reader is readers[0]
    assert 100 < read < 400
