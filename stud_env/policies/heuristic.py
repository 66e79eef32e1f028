"""The default opponent."""

from typing import Annotated, Protocol

import numpy as np

from stud_env.engine.chance import scramble
from stud_env.engine.state import (
    BIG_BET,
    BRING_IN,
    CHECK_CALL,
    COMPLETE,
    FOLD,
    Table,
)
from stud_env.native.kernel import compiled, kernel
from stud_env.native.memory import on_stack
from stud_env.native.records import Array, record_type
from stud_env.native.sets import count, has
from stud_env.observation.info_state import INFO_STATE, InfoState, read, read_rows
from stud_env.policies.equity import equity_beside, estimate_equity
from stud_env.policies.traits import CompactPolicy, check_game
from stud_env.rules import Rules

SAMPLES = 200
BET_MARGIN = 0.08  # above an even share, heads-up
RESPECT = 0.3  # for each opposing wager on this street
OLD_RESPECT = 0.1  # and on earlier ones


class Memo(Protocol):
    """Equities by a hash of the cards. A search asks about the same cards after many lines."""

    keys: Annotated[Array, (np.uint64, 128)]
    equities: Annotated[Array, (np.float64, 128)]


MEMO = record_type(Memo)


@compiled
def equity_among(game: Table, info: InfoState, to_call: float, to_bet: float, memo: Memo) -> float:
    """Cards that are new get only the samples that place them beside these two equities."""
    seats = (info.live << 8 | info.dealt_in) << 8 | info.has_river
    key = np.uint64((seats << 8 | info.position) << 8 | info.street) + scramble(
        np.uint64(info.common)
    )
    for seat in range(game.seats):
        key = scramble(key + np.uint64(info.known[seat]))
        key = scramble(key + np.uint64(info.slots[seat] << 8 | info.face_up[seat]))
    place = key % np.uint64(len(memo.keys))
    if memo.keys[place] != key:
        memo.keys[place], memo.equities[place] = key, np.nan
        return equity_beside(game, info, SAMPLES, to_call, to_bet)
    if np.isnan(memo.equities[place]):
        memo.equities[place] = estimate_equity(game, info, SAMPLES)
    return float(memo.equities[place])


@compiled
def decide(game: Table, info: InfoState, mask: Array, memo: Memo) -> int:
    # Equity is against random cards, but those who bet hold better than that.
    power = 1.0
    for seat in range(1, game.seats):
        for street in range(3, info.street + 1 if has(info.live, seat) else 3):
            power += info.wagers[seat, street] * (RESPECT if street == info.street else OLD_RESPECT)
    passive = wager = BRING_IN if mask[BRING_IN] else CHECK_CALL
    for action in range(COMPLETE, BIG_BET + 1):
        wager = action if mask[action] else wager
    price = info.to_call / max(info.pot + info.to_call, 1)
    to_call = price ** (1 / power) if mask[FOLD] else -1.0
    edge = float(np.float32(1 + 2 * BET_MARGIN) / np.float32(max(count(info.live), 1)))
    to_bet = edge ** (1 / power)
    share = equity_among(game, info, to_call, to_bet, memo)
    return wager if share > to_bet else FOLD if share < to_call else passive


@kernel
def _decide(start: int, stop: int, compact: Array, game: Array, at: Array, *rest: Array) -> bool:
    (masks, probabilities), info, memo = rest, on_stack(INFO_STATE), on_stack(MEMO)
    for row in range(start, stop):
        if not read(compact[row], game[0], at[0], info):
            return False
        probabilities[row, decide(game[0], info, masks[row], memo)] = 1
    return True


class Heuristic(CompactPolicy):
    """Bets when it is the favourite, calls when the pot lays the odds, and never bluffs."""

    ignores_order = ignores_suits = memoryless = cheap = True

    def __init__(self, rules: Rules) -> None:
        self.rules, self.__name__ = rules, "heuristic"

    def for_rules(self, rules: Rules) -> "Heuristic":
        check_game(self.__name__, self.rules.differences(rules, stakes=False))
        return Heuristic(rules)

    def play(self, compact: Array, masks: Array) -> Array:
        masks, probabilities = (
            np.ascontiguousarray(masks, np.int8),
            np.zeros(masks.shape, np.float32),
        )
        read_rows(_decide, compact, self.rules, masks, probabilities)
        return probabilities
