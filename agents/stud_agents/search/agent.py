"""An agent that plays a blueprint through fifth street, and then solves the rest of the hand."""

from collections import OrderedDict
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from stud_agents.search.safety import Safety, strategies
from stud_agents.search.sampling import live_seats
from stud_agents.search.scope import can_be_solved, search_street, two_began_search_street
from stud_agents.search.strategy import Strategy, alike_in_public, subgame_key
from stud_agents.search.subgame import Subgame, range_or_any
from stud_env import (
    Agent,
    Array,
    CompactPolicy,
    Layout,
    PublicState,
    Rules,
    ask,
    compact_policy,
    decode,
)
from stud_env.observation import in_standard_suits
from stud_env.policies import check_game, name_of, rules_of_policy, worth_choosing
from stud_env.rules import refuse_unknown
from stud_env.staging import Room

CACHE_SIZE = 1024  # subgames, of about 100 kB each


class Solver(CompactPolicy):
    """Plays as `blueprint` does until every upcard is dealt, and then solves two-handed pots.

    A subgame is solved once, over classes of holdings, and the answer depends on nothing else.
    `solved` counts the subgames so far.

    Args:
        blueprint: The agent that plays the early streets, and whose ranges are assumed.
        rules: The game.
        safety: How far to trust that the opponent has played as the blueprint does.
    """

    def __init__(
        self, blueprint: Agent, rules: Rules | None = None, *, safety: Safety = "estimated"
    ) -> None:
        if safety == "guaranteed":  # type: ignore[comparison-overlap]
            raise ValueError('the safety "guaranteed" is now called "blueprint"')
        refuse_unknown("safety", [safety], get_args(Safety))
        self.rules = Rules.of(
            rules or (rules_of_policy(blueprint) if callable(blueprint) else None)
        )
        self._blueprint, self.safety = compact_policy(blueprint, self.rules).blueprint, safety
        self.ignores_order = self._blueprint.ignores_order
        self.ignores_suits = self._blueprint.ignores_suits
        self.memoryless = self._blueprint.memoryless  # no answer depends on its cache
        self.__name__ = f"solver+{name_of(blueprint)}"
        self.solved = 0
        self._cache: OrderedDict[bytes, Strategy | None] = OrderedDict()

    @property
    def blueprint(self) -> CompactPolicy:
        """The policy that it plays by before it searches."""
        return self._blueprint

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_cache": OrderedDict()}

    def for_rules(self, rules: Rules) -> "Solver":
        """The same agent at another table, or a ValueError if its blueprint does not fit."""
        seated = replace(self.rules, num_players=rules.num_players, stacks=rules.stacks)
        check_game(self.__name__, seated.differences(rules, stakes=False))
        if seated == rules and rules.num_players == self.rules.num_players:
            return self  # the stacks are in the observation
        solver = Solver(self.blueprint, rules, safety=self.safety)
        solver.__name__ = self.__name__
        return solver

    def play(self, compact: Array, masks: Array) -> Array:
        """[n, 7] action probabilities, for compact observations and their masks."""
        (late,) = two_began_search_street(compact, self.rules).nonzero()
        answers, solved = np.zeros(masks.shape), np.zeros(len(masks), np.bool_)
        for run in alike_in_public(compact[late], self.rules):
            renamed = in_standard_suits(compact[late[run]], self.rules)
            strategy = self._strategy(renamed[0])  # after an irregularity there may be none
            if strategy is not None and (found := strategy.play(renamed)) is not None:
                answers[late[run]], solved[late[run]] = found, True
        if solved.any():
            choices = worth_choosing(compact[solved], masks[solved], self.rules)
            sound = (answers[solved] + 1e-12) * choices
            answers[solved] = sound / sound.sum(axis=1, keepdims=True)
        if not solved.all():
            answers[~solved] = ask(self.blueprint.play, compact[~solved], masks[~solved])
        return answers

    def _strategy(self, row: Array) -> Strategy | None:
        key = subgame_key(row, self.rules)
        if key not in self._cache:
            self._cache[key] = self._solve(row)
            if len(self._cache) > CACHE_SIZE:
                self._cache.popitem(last=False)
        self._cache.move_to_end(key)
        return self._cache[key]

    def _solve(self, row: Array) -> Strategy | None:
        """From where the last upcard was dealt."""
        view, street = decode(row, self.rules), search_street(self.rules)
        upcards = [board[: street - 2] for board in view.upcards]
        actions = [action for when, _, action in view.history if when < street]
        opener = Layout.of(self.rules, "compact").split(row)["opener"][0]
        empty = [seat for seat, stack in enumerate(view.starting_stacks) if not stack]
        room = Room(openers={3: int(opener) - 1}, empty_seats=empty)  # the real suits chose it
        try:
            rules = replace(self.rules, stacks=[stack or 1 for stack in view.starting_stacks])
            state = PublicState(rules, upcards, actions, room=room)
        except ValueError:
            return None
        if state.hand.street != street or not can_be_solved(state.hand):
            return None
        self.solved += 1
        subgame = Subgame(
            state, [range_or_any(state, s, self.blueprint) for s in live_seats(state)]
        )
        found = strategies(subgame, self.blueprint, self.safety)
        halved = [[street.astype(np.float16) for street in own] for own in found]
        return Strategy(subgame, halved, [own.of_holdings for own in subgame.classes])
