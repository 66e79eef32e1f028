"""Counted outlooks agree with dealing the cards."""

import numpy as np
import pytest
from helpers import call_down

from stud_agents.features.equities import OUTLOOKS, foresee_table
from stud_env import Hand, Rules, equity
from stud_env.native.kernel import kernel
from stud_env.native.memory import on_stack
from stud_env.observation.info_state import INFO_STATE, read, read_rows


@kernel
def _counted(start, stop, compact, game, at, out):
    info, outlooks = on_stack(INFO_STATE), on_stack(OUTLOOKS)
    for row in range(start, stop):
        read(compact[row], game[0], at[0], info)
        out[row] = foresee_table(outlooks, game[0], info, 1)
    return True


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["high", "razz", "hilo"])
@pytest.mark.parametrize(("seats", "street"), [(2, 3), (2, 4), (2, 5), (4, 5), (3, 6), (8, 3)])
def test_counted_equity_is_near_the_dealt(variant, seats, street):
    rules = Rules(seats, variant)
    hands = [call_down(Hand(rules, seed), street) for seed in range(100)]
    seen = np.stack([hand.observe(0, "compact")["observation"] for hand in hands])
    counted, dealt = np.empty(len(seen)), equity(seen, rules, 10_000)
    read_rows(_counted, seen, rules, counted)
    assert np.abs(counted - dealt).mean() < 0.015
    assert np.abs(counted - dealt).max() < 0.12


@pytest.mark.slow
@pytest.mark.parametrize(("hand", "outs"), [("ThAsTc", "Td Ts"), ("9h4hJh", "2h 5h 7h")])
def test_each_dead_card_lowers_it_at_a_full_table(hand, outs):
    rules, equities = Rules(8), []
    for dead in range(len(outs.split()) + 1):
        others = ["3c", "3d", "6c", "6d", "8c", "8d", "Kc"]
        doors = outs.split()[:dead] + others[dead:]
        seen = Hand(rules, 0, cards=[hand, *(f"????{door}" for door in doors)]).observe(
            0, "compact"
        )
        read_rows(_counted, seen["observation"][None], rules, counted := np.empty(1))
        equities.append(counted[0])
    assert (np.diff(equities) < -0.01).all()
