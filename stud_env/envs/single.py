"""The Gymnasium environment: one learner against any policies, one hand an episode."""

from typing import Any

import gymnasium
import numpy as np

from stud_env.envs.common import (
    Dealer,
    Dealt,
    Event,
    ForfeitWarning,
    act_or_forfeit,
    action_space,
    form_of,
    metadata_of,
    observation_space,
)
from stud_env.envs.in_text import UNREADABLE, Dialogue, TextOrForm
from stud_env.envs.opponents import Opponent, Seating
from stud_env.hand import Hand, checked_action
from stud_env.native.records import Array
from stud_env.observation import Layout
from stud_env.observation.fields import Fields
from stud_env.policies.loading import compact_policy
from stud_env.policies.seating import ActionBatch, action_of
from stud_env.render import Renderer
from stud_env.rules import Rules

Observation = dict[str, Array]

_ONLY_TABLE = np.zeros(1, np.int64)


class LearnerEnv(gymnasium.Env[Observation, Any]):
    """One learner among opponents: the spaces, seeding, seating and rendering, for any episode."""

    def __init__(
        self,
        rules: Rules,
        layout: Fields,
        seating: Seating,
        render_mode: str | None,
        render_hidden: bool,
        text: bool = False,
    ) -> None:
        self.rules, self.layout, self.render_mode = rules, layout, render_mode
        self.observation_space = observation_space(layout, text)
        self.action_space = action_space(text)
        self._dialogue = Dialogue(rules) if text else None
        self._dealer, self._renderer = Dealer(rules), Renderer(render_mode, render_hidden)
        self._seating, self._forfeits = seating, ForfeitWarning()
        self._playing, self._players = False, list[int]()
        self.seat = 0
        """The learner's, in this episode."""

    @property
    def hand(self) -> Hand:
        """A copy of the hand in play, hidden cards and all."""
        raise NotImplementedError

    def _take_seats(self, hand: Hand, seed: int | None) -> None:
        """Start an episode, whose first hand has been dealt from `seed`."""
        if seed is not None:
            super().reset(seed=int(seed))
            self._dealer.start_run(self.np_random)
        self._seating.draw(hand.records, _ONLY_TABLE)
        self.seat, self._players = self._seating.seats.item(), self._seating.players.tolist()[0]

    def _show(self, seen: Observation, forfeited: bool) -> tuple[Observation, dict[str, Any]]:
        """The learner's observation with its info. A window is redrawn too."""
        if self.render_mode == "human":
            self.render()
        info = {"illegal_action": int(forfeited), "seat": self.seat}
        if dialogue := self._dialogue:
            info[UNREADABLE] = dialogue.unreadable[self.seat]
            return dialogue.observation(seen, self.seat), info
        return seen, info

    def render(self) -> Any:
        return self._renderer.render(self.hand, self.seat)

    def close(self) -> None:
        self._renderer.close()


class StudEnv(LearnerEnv):
    """The Gymnasium environment: one learner against any opponents, and one hand an episode.

    The reward is the learner's net small bets. A masked-out action forfeits the hand.

    Args:
        rules: The game.
        observation: "one_hot", "counts", "compact" or "text".
        opponent: An agent for all the other seats, a list with one for each, or a `Pool`.
        seat: The learner's. By default it is drawn for each hand.
        render_mode: "ansi", "rgb_array" or "human".
        render_hidden: Draw every dealt card.
        **options: Fields of `Rules`, in place of `rules`.
    """

    metadata = metadata_of(Rules())

    def __init__(
        self,
        rules: Rules | None = None,
        *,
        observation: TextOrForm = "one_hot",
        opponent: Opponent = "heuristic",
        seat: int | None = None,
        render_mode: str | None = None,
        render_hidden: bool = False,
        **options: Any,
    ) -> None:
        rules = Rules.of(rules, **options)
        seating = Seating(rules, 1, opponent, seat)
        self.metadata, self._form = metadata_of(rules), form_of(observation)
        layout, text = Layout.of(rules, self._form), observation == "text"
        super().__init__(rules, layout, seating, render_mode, render_hidden, text)
        self._policies = [compact_policy(agent, rules) for agent in seating.agents]
        self._hand: Hand | None = None
        self.events: list[Event] | None = None

    @property
    def hand(self) -> Hand:
        """A copy of the hand in play, hidden cards and all."""
        if self._hand is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self._hand.clone()

    def action_masks(self) -> Array:
        """The learner's legal actions, as 7 booleans, for maskable trainers."""
        return (
            (self._hand or self.hand).observe(self.seat, "compact")["action_mask"].astype(np.bool_)
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Deal a hand. `options` may fix its stacks, cards, common_card and irregularities."""
        hand = self._hand = self._dealer.deal(self.np_random, seed, options)
        self._take_seats(hand, seed)
        if self.events is not None:
            self.events.append(Dealt.of(hand, self.rules))
        self._dialogue = self._dialogue and Dialogue(self.rules)
        return self._next_turn(hand, forfeited=False)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Take the learner's action, and let the others play until its next turn."""
        if (hand := self._hand) is None or not self._playing:
            raise gymnasium.error.ResetNeeded("no hand is in play: call reset()")
        again = self._dialogue and (action := self._dialogue.action_in(action, hand)) is None
        moves = None if again or hand.done else self.events
        forfeited = not again and act_or_forfeit(hand, checked_action(action), self._forfeits)
        if moves is not None:
            moves.append(ActionBatch.certain(action))
        observation, info = self._next_turn(hand, forfeited)
        payoffs = hand.payoffs
        self._playing = payoffs is None
        reward = payoffs[self.seat] / self.rules.small_bet if payoffs else 0.0
        return observation, reward, not self._playing, False, info

    def _next_turn(self, hand: Hand, forfeited: bool) -> tuple[Observation, dict[str, Any]]:
        self._playing = False  # an error, such as a card staged twice, ends the episode
        while (actor := hand.actor) is not None and actor != self.seat:
            hand.act(action_of(self._policies[self._players[actor]], hand, self.events))
        self._playing = True
        return self._show(hand.observe(self.seat, self._form), forfeited)
