"""The default opponent."""

from typing import Any

import numpy as np

from stud_env.engine.state import (
    BIG_BET,
    BRING_IN,
    CHECK_CALL,
    COMPLETE,
    FOLD,
    NUM_ACTIONS,
    Table,
)
from stud_env.native.kernel import compiled, kernel
from stud_env.native.records import Array
from stud_env.native.sets import count, has
from stud_env.observation.fields import offsets_of
from stud_env.observation.sight import SIGHT, Sight, follow_betting, game_of, look, look_through
from stud_env.policies.equity import equity_beside
from stud_env.policies.protocol import check_game, check_masks
from stud_env.rules import Rules

CERTAIN = np.eye(NUM_ACTIONS, dtype=np.float32)
SAMPLES = 200
BET_MARGIN = 0.08  # above an even share, heads-up
RESPECT = 0.3  # for each opposing wager on this street
OLD_RESPECT = 0.1  # and on earlier ones


@compiled
def decide(game: Table, sight: Sight, mask: Array) -> int:
    # Equity is against random cards, but those who bet hold better than that.
    power = 1.0
    for seat in range(1, game.seats):
        for street in range(3, sight.street + 1 if has(sight.live, seat) else 3):
            power += sight.wagers[seat, street] * (
                RESPECT if street == sight.street else OLD_RESPECT
            )
    passive = wager = BRING_IN if mask[BRING_IN] else CHECK_CALL
    for action in range(COMPLETE, BIG_BET + 1):
        wager = action if mask[action] else wager
    price = float(np.float32(sight.to_call) / np.float32(max(sight.pot + sight.to_call, 1e-30)))
    to_call = price ** (1 / power) if mask[FOLD] else -1.0
    edge = float(np.float32(1 + 2 * BET_MARGIN) / np.float32(max(count(sight.live), 1)))
    to_bet = edge ** (1 / power)
    share = equity_beside(game, sight, SAMPLES, to_call, to_bet)
    return wager if share > to_bet else FOLD if share < to_call else passive


@kernel
def _decide(
    start: int, stop: int, observations: Array, game: Array, at: Array, sights: Array, *out: Any
) -> None:
    masks, actions = out
    for row in range(start, stop):
        if not look(observations[row], game[0], at[0], sights[0]):
            return
        follow_betting(observations[row], game[0], at[0], sights[0])
        actions[row] = decide(game[0], sights[0], masks[row])


class Heuristic:
    """Bets when it is the favourite, calls when the pot lays the odds, and never bluffs."""

    ignores_order = ignores_suits = True

    def __init__(self, rules: Rules) -> None:
        self.rules, self.__name__ = rules, "heuristic"
        self._game = game_of(rules), offsets_of(rules)
        self.size: int = offsets_of(rules)["length"].item()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.rules,)

    def for_rules(self, rules: Rules) -> "Heuristic":
        check_game(self.__name__, self.rules.differences(rules, stakes=False))
        return Heuristic(rules)

    def __call__(self, observations: Array, masks: Array) -> Array:
        check_masks(observations, masks)
        masks, actions = np.ascontiguousarray(masks, np.int8), np.empty(len(masks), np.int64)
        look_through(_decide, observations, self.rules, masks, actions)
        return CERTAIN.take(actions, axis=0)

    def _action(self, seen: dict[str, Array]) -> int:
        """For one observation that comes straight from the engine, and so needs no checks."""
        out = np.zeros(1, SIGHT), seen["action_mask"][None], np.empty(1, np.int64)
        _decide(0, 1, seen["observation"][None], *self._game, *out)
        return int(out[2].item())
