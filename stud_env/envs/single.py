"""The Gymnasium environment: one learner against any policies, one hand an episode."""

from typing import Any

import gymnasium
import numpy as np

from stud_env.envs.common import Dealer, ForfeitWarning, metadata_of, observation_space
from stud_env.envs.opponents import LearnerTables, Opponent
from stud_env.hand import Hand, checked_action
from stud_env.native.records import Array
from stud_env.render import Renderer
from stud_env.rules import Action, Rules
from stud_env.staging import SHORT_DECK_SEATS, check_deal

Observation = dict[str, Array]


class StudEnv(gymnasium.Env[Observation, Any]):
    """Takes a `Rules`, or its fields. The learner's seat is random each hand unless given."""

    metadata = metadata_of(Rules())

    def __init__(
        self,
        rules: Rules | None = None,
        *,
        opponent: Opponent = "heuristic",
        seat: int | None = None,
        render_mode: str | None = None,
        render_hidden: bool = False,
        **options: Any,
    ) -> None:
        self.rules = self._hand_rules = rules = Rules.of(rules, **options)
        self.metadata, self.render_mode = metadata_of(rules), render_mode
        self.observation_space = observation_space(rules)
        self.action_space = gymnasium.spaces.Discrete(len(Action))
        self._table = LearnerTables(rules, 1, opponent, seat)
        self._dealer, self._renderer = Dealer(rules), Renderer(render_mode, render_hidden)
        self._forfeits = ForfeitWarning()
        self._mask: Array | None = None
        self._playing = self._staged = False

    @property
    def seat(self) -> int:
        """The learner's, in this hand."""
        return int(self._table.seats[0])

    @property
    def hand(self) -> Hand:
        """A copy of the hand in play, hidden cards and all."""
        self.action_masks()
        return Hand.from_record(self._hand_rules, self._table.tables.records[:1].tobytes())

    def action_masks(self) -> Array:
        if self._mask is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self._mask.copy()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Deal a hand. `options` may fix its stacks, cards, common_card and irregularities."""
        hand = self._dealer.deal(self.np_random, seed, options)
        if seed is not None:
            super().reset(seed=int(seed))
            self._dealer.start_run(self.np_random)
        self._hand_rules = hand.rules  # with this hand's stacks
        self._table.tables.place(0, hand)
        self._table.take_seats(self._table.tables.every)
        self._playing = True
        self._staged = "cards" in (options or {}) and self.rules.num_players >= SHORT_DECK_SEATS
        return self._next_turn(forfeited=False)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not self._playing:
            raise gymnasium.error.ResetNeeded("no hand is in play: call reset()")
        forfeited = bool(self._table.act([checked_action(action)])[0])
        if forfeited:
            self._forfeits.give()
        observation, info = self._next_turn(forfeited)
        rewards, over = self._table.outcome()
        self._playing = not over[0]
        return observation, float(rewards[0]), bool(over[0]), False, info

    def _next_turn(self, forfeited: bool) -> tuple[Observation, dict[str, Any]]:
        self._table.let_opponents_play()
        if self._staged:
            self._playing = False  # a card dealt twice ends the episode with its error
            check_deal(self._table.tables.hand(0).table)
            self._playing = True
        observation = {key: values[0] for key, values in self._table.observe().items()}
        self._mask = observation["action_mask"].astype(np.bool_)
        if self.render_mode == "human":
            self.render()
        return observation, {"illegal_action": int(forfeited), "seat": self.seat}

    def render(self) -> Any:
        return self._renderer.render(self.hand, self.seat)

    def close(self) -> None:
        self._renderer.close()
