"""The PettingZoo environment: every seat is an agent, and an episode is one hand."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from stud_env.announcements import Announcement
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
    step_limit,
    vector_space,
)
from stud_env.envs.in_text import UNREADABLE, Dialogue, TextOrForm
from stud_env.hand import Hand, checked_action
from stud_env.native.records import Array
from stud_env.observation import Layout
from stud_env.observation.fields import Fields
from stud_env.policies.seating import ActionBatch
from stud_env.render import Renderer
from stud_env.rules import Action, Rules, whole_number


class RawStudEnv(AECEnv):  # type: ignore[misc]
    """The PettingZoo AEC environment, in which a masked-out action raises IllegalActionError.

    Every seat is an agent, and an episode is one hand. Rewards are net small bets.

    Args:
        rules: The game.
        observation: "one_hot", "counts", "compact" or "text".
        render_mode: "ansi", "rgb_array" or "human".
        render_seat: Draw what this seat sees, and not what a spectator does.
        render_hidden: Draw every dealt card.
        max_cycles: Truncate a hand after so many steps for each seat.
        **options: Fields of `Rules`, in place of `rules`.
    """

    metadata = metadata_of(Rules()) | {"is_parallelizable": False}
    _strict = True

    def __init__(
        self,
        rules: Rules | None = None,
        *,
        observation: TextOrForm = "one_hot",
        render_mode: str | None = None,
        render_seat: int | None = None,
        render_hidden: bool = False,
        max_cycles: int | None = None,
        **options: Any,
    ) -> None:
        super().__init__()
        self.rules = rules = Rules.of(rules, **options)
        self._form, text = form_of(observation), observation == "text"
        self._dialogue = Dialogue(rules) if text else None
        self.metadata = metadata_of(rules) | {"is_parallelizable": False}
        self.max_cycles, self.np_random = max_cycles, np.random.default_rng()
        self._most_steps = step_limit("max_cycles", max_cycles) * rules.num_players
        if render_seat is not None:
            render_seat = whole_number("render_seat", render_seat, 0, rules.num_players - 1)
        self.render_mode, self.render_seat = render_mode, render_seat
        self.layout = self._layout()
        self.possible_agents = [f"player_{seat}" for seat in range(rules.num_players)]
        self.observation_spaces: dict[str, spaces.Dict] = {
            agent: observation_space(self.layout, text) for agent in self.possible_agents
        }
        self.action_spaces = {agent: action_space(text) for agent in self.possible_agents}
        self.state_space = vector_space(Layout.of(rules, self._form))
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._dealer, self._renderer = Dealer(rules), Renderer(render_mode, render_hidden)
        self._forfeits = ForfeitWarning()
        self._hand: Hand | None = None
        self.events: list[Event] | None = None
        self._over, self._steps = False, 0

    def _layout(self) -> Fields:
        return Layout.of(self.rules, self._form)

    def observation_space(self, agent: str) -> spaces.Dict:
        """A dict of the "observation" and the "action_mask"."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        """`Discrete(7)`, or text."""
        return self.action_spaces[agent]

    @property
    def hand(self) -> Hand:
        """The hand in play, hidden cards and all."""
        if self._hand is None:
            raise RuntimeError("call reset() first")
        return self._hand

    @property
    def announcements(self) -> tuple[Announcement, ...]:
        """All that the dealer has said in this hand."""
        return self.hand.announcements

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal a hand. `options` may fix its stacks, cards, common_card and irregularities."""
        self._hand = self._dealer.deal(self.np_random, seed, options)
        self._take_seats(seed)
        if self.events is not None:
            self.events.append(Dealt.of(self._hand, self.rules))
        # A hand with no decision in it gives seat 0 one step, which delivers the rewards.
        self.agent_selection = self.agents[self._hand.actor or 0]
        if self.render_mode == "human":
            self.render()

    def _take_seats(self, seed: int | None) -> None:
        if seed is not None:
            self.np_random = np.random.default_rng(seed)
            self._dealer.start_run(self.np_random)
        self._over, self._steps = False, 0
        self.agents = agents = self.possible_agents[:]
        self.rewards = dict.fromkeys(agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(agents, 0.0)
        self.terminations = dict.fromkeys(agents, False)
        self.truncations = dict.fromkeys(agents, False)
        self.infos = {agent: {"illegal_action": 0} for agent in agents}
        self._skip_agent_selection = None
        if self._dialogue:
            self._dialogue = Dialogue(self.rules)
            self.infos = {agent: info | {UNREADABLE: 0} for agent, info in self.infos.items()}

    def step(self, action: Any) -> None:
        """Take the selected agent's action, which is None once the hand is over."""
        hand = self.hand
        if self._over:
            if not self.agents:
                raise RuntimeError("the hand is over: call reset()")
            self._was_dead_step(action)
            return
        if self._dialogue and (action := self._read(self._dialogue, action)) is None:
            return
        action = checked_action(action)
        if hand.actor is not None:
            self._play(action)
            if self.events is not None:
                self.events.append(ActionBatch.certain(action))
        if (actor := hand.actor) is not None:
            self.agent_selection = self.possible_agents[actor]
            self._steps += 1
            if self._steps >= self._most_steps:
                self._over, self.truncations = True, dict.fromkeys(self.agents, True)
        else:
            self._pay(hand.payoffs or ())
        if self.render_mode == "human":
            self.render()

    def _read(self, dialogue: Dialogue, reply: Any) -> Any:
        agent, action = self.agent_selection, dialogue.action_in(reply, self.hand, self._strict)
        self.infos[agent] = self.infos[agent] | {
            UNREADABLE: dialogue.unreadable[self._seats[agent]]
        }
        return action

    def _play(self, action: int) -> None:
        self.hand.act(action)

    def _pay(self, payoffs: tuple[int, ...]) -> None:
        self._over = True
        for agent, chips in zip(self.agents, payoffs, strict=True):
            self.rewards[agent] = self._cumulative_rewards[agent] = chips / self.rules.small_bet
            self.terminations[agent] = True

    def observe(self, agent: str) -> dict[str, Array]:
        """What that agent knows, and its action mask."""
        observation = self.hand.observe(self._seats[agent], self._form)
        if not self._over and agent != self.agent_selection:
            observation["action_mask"][:] = 0
        elif self._steps >= self._most_steps:  # truncated, and samplers fail on an empty mask
            observation["action_mask"][:] = np.arange(len(Action)) == Action.CHECK_CALL
        if self._dialogue:
            return self._dialogue.observation(observation, self._seats[agent])
        return observation

    def state(self) -> Array:
        """Seat 0's observation with every dealt card filled in, for centralised critics."""
        return self.hand.state(self._form)

    def render(self) -> str | Array | None:
        """Text, a picture or a window, by the `render_mode`."""
        return self._renderer.render(self.hand, self.render_seat)

    def close(self) -> None:
        """Close any window."""
        self._renderer.close()


class StudAECEnv(RawStudEnv):
    """The PettingZoo AEC environment, which takes `raw_env`'s arguments.

    A masked-out action forfeits the hand, warns once, and sets `info["illegal_action"]`.
    """

    _strict = False

    def _play(self, action: int) -> None:
        if act_or_forfeit(self.hand, action, self._forfeits):
            self.infos[self.agent_selection] = self.infos[self.agent_selection] | {
                "illegal_action": 1
            }


raw_env = RawStudEnv
env = StudAECEnv
