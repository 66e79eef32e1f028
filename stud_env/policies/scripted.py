"""Opponents that need no training."""

from collections.abc import Callable

import numpy as np

from stud_env.native.records import Array
from stud_env.observation.layout import Layout
from stud_env.policies.equity import equity
from stud_env.policies.protocol import Policy, check_game
from stud_env.rules import Action, Rules

PASSIVE = (Action.CHECK_CALL, Action.BRING_IN)
AGGRESSIVE = (Action.BIG_BET, Action.SMALL_BET, Action.COMPLETE, *PASSIVE)


def first_legal(masks: Array, preferences: tuple[Action, ...]) -> Array:
    """Certainty of the first legal action among the preferences."""
    order = np.array(preferences)
    chosen = order[masks[:, order].argmax(axis=1)]
    return np.asarray(np.eye(len(Action), dtype=np.float32).take(chosen, axis=0))


def play_at_random(observations: Array, masks: Array) -> Array:
    return np.asarray(masks / masks.sum(axis=1, keepdims=True), np.float32)


def always_call(observations: Array, masks: Array) -> Array:
    return first_legal(masks, PASSIVE)


def always_raise(observations: Array, masks: Array) -> Array:
    return first_legal(masks, AGGRESSIVE)


class Heuristic:
    """Bets when it is the favourite, calls when the pot lays the odds, and never bluffs."""

    ignores_order = ignores_suits = True
    BET_MARGIN = 0.08  # above an even share, heads-up
    RESPECT = 0.3  # for each opposing wager on this street
    OLD_RESPECT = 0.1  # and on earlier ones

    def __init__(self, rules: Rules) -> None:
        self.rules, self.__name__ = rules, "heuristic"

    def for_rules(self, rules: Rules) -> "Heuristic":
        check_game(self.__name__, self.rules.differences(rules, stakes=False))
        return Heuristic(rules)

    def __call__(self, observations: Array, masks: Array) -> Array:
        share = equity(observations, self.rules)
        field = Layout.of(self.rules).split(observations)
        live = field["status"][..., 0]
        # Equity is against random cards, but those who bet hold better than that.
        wagers = np.einsum(
            "nswpa,np->ns", field["betting"][..., 1:, Action.COMPLETE :], live[:, 1:]
        )
        respect = np.where(field["street"], self.RESPECT, self.OLD_RESPECT)
        share **= 1 + (wagers * respect).sum(axis=1)

        to_call = field["to_call"][:, 0]
        price = to_call / np.maximum(field["pot"][:, 0] * self.rules.num_players + to_call, 1e-30)
        bets = share > (1 + 2 * self.BET_MARGIN) / np.maximum(live.sum(axis=1), 1)
        answer = first_legal(masks, PASSIVE)
        answer[share < price] = first_legal(masks[share < price], (Action.FOLD, *PASSIVE))
        answer[bets] = first_legal(masks[bets], AGGRESSIVE)
        return answer


SCRIPTED: dict[str, Callable[[Rules], Policy]] = {
    "random": lambda rules: play_at_random,
    "call": lambda rules: always_call,
    "raise": lambda rules: always_raise,
    "heuristic": Heuristic,
}
