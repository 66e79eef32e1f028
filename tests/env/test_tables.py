import numpy as np
import pytest

from stud_env import Hand, Rules, Tables


@pytest.mark.parametrize(
    "misuse",
    [
        lambda tables: tables.act([4], [1]),
        lambda tables: tables.act([0, -1], [2, 2]),
        lambda tables: tables.act([0, 1], [2]),
        lambda tables: tables.act([0, 1], [2, 7]),
        lambda tables: tables.act([0.5], [2]),
        lambda tables: tables.act(np.ones(4, bool), [2] * 4),
        lambda tables: tables.observe([0], [2]),
        lambda tables: tables.observe([9], [0]),
        lambda tables: tables.observe([0], []),
        lambda tables: tables.deal(np.arange(3)),
        lambda tables: tables.deal(0, [4]),
        lambda tables: tables.place(0, Hand(Rules(3))),
    ],
)
def test_misuse_is_refused_and_changes_nothing(misuse):
    tables = Tables(Rules(), 4)
    tables.deal(0)
    before = tables.records.tobytes()
    with pytest.raises(ValueError, match=r"give indices|list of integers|does not fit"):
        misuse(tables)
    assert tables.records.tobytes() == before


def test_no_hand_is_in_play_before_the_deal():
    tables = Tables(Rules(), 3)
    tables.deal(0, [1])
    assert tables.waiting().tolist() == [1]
    assert tables.hand(1).announcements == Hand(seed=0).announcements
