"""The PettingZoo environment in which an episode is a whole match."""

from typing import Any

import numpy as np

from stud_env.envs.aec import RawStudEnv
from stud_env.envs.common import CHECKER_OPTION, act_or_forfeit, metadata_of
from stud_env.envs.opponents import Opponent, Seating
from stud_env.hand import Hand, checked_action
from stud_env.match import Match, Matches, Terms
from stud_env.match.observation import MatchLayout
from stud_env.native.records import Array
from stud_env.rules import Action, Rules


class MatchAECEnv(RawStudEnv):
    """Takes a `Rules` or its fields, and those of `Terms`. A masked-out action forfeits the hand.

    Every seat is an agent. Given an `opponent`, only `seat` is, and policies play the others.
    All agents terminate together, once the match is over for the last of them.
    """

    def __init__(
        self,
        rules: Rules | Terms | None = None,
        *,
        opponent: Opponent | None = None,
        seat: int = 0,
        render_mode: str | None = None,
        render_seat: int | None = None,
        render_hidden: bool = False,
        max_cycles: int | None = None,
        **options: Any,
    ) -> None:
        self.terms = Terms.of(rules, **options)
        super().__init__(
            self.terms.rules,
            render_mode=render_mode,
            render_seat=render_seat,
            render_hidden=render_hidden,
            max_cycles=max_cycles,
        )
        self.metadata |= metadata_of(self.rules, "_match")
        self._seating = None if opponent is None else Seating(self.rules, 1, opponent, seat)
        if self._seating:
            self._line_up = Matches(self.terms, 1).line_up(self._seating.agents)
            self.possible_agents = [self.possible_agents[seat]]
        self._match: Match | None = None
        self._yet_to_look: list[str] = []

    def _layout(self) -> MatchLayout:
        return MatchLayout(self.rules)

    @property
    def match(self) -> Match:
        """The match in play, hidden cards and all."""
        if self._match is None:
            raise RuntimeError("call reset() first")
        return self._match

    @property
    def hand(self) -> Hand:
        """A copy of the hand in play."""
        return self.match.hand

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a match. It has no `options`."""
        if unknown := set(options or ()) - {CHECKER_OPTION}:
            raise ValueError(f"a match has no reset options, not {sorted(unknown)}")
        self._match = Match(self.terms, self._dealer.seed_for(self.np_random, seed))
        self._take_seats(seed)
        if self._seating:
            self._seating.draw(self.hand.records, np.zeros(1, np.int64))
        self._begin_hand()
        self._show()

    def step(self, action: Any) -> None:
        """Take the selected agent's action. A hand's rewards come as it ends."""
        match, agent = self.match, self.agent_selection
        if not self.agents:
            raise RuntimeError("the match is over: call reset()")
        if self._over:
            self._was_dead_step(action)
            return
        forfeited = act_or_forfeit(match, checked_action(action), self._forfeits)
        self.infos[agent] = {"illegal_action": int(forfeited)}
        self._clear_rewards()
        self._cumulative_rewards[agent] = 0.0
        self._yet_to_look = [other for other in self._yet_to_look if other != agent]
        if not self._pass_the_turn():
            self._end_hand()
        self._steps += 1
        if self._steps >= self._most_steps:
            self._over, self.truncations = True, dict.fromkeys(self.agents, True)
        self._accumulate_rewards()
        self._show()

    def _begin_hand(self) -> None:
        hand = self.hand
        self._dealer.follow(hand.seed)
        self._yet_to_look = [agent for agent in self.agents if hand.seated[self._seats[agent]]]
        self._pass_the_turn()

    def _pass_the_turn(self) -> bool:
        """To the seat to act; or once the hand is over, to one that has had no step in it."""
        if self._seating:
            self.match.play_out(self._line_up, self._seating.players[0])
        actor = self.match.actor
        waiting = self._yet_to_look if actor is None else [f"player_{actor}"]
        if waiting:
            self.agent_selection = waiting[0]
        return bool(waiting)

    def _end_hand(self) -> None:
        match = self.match
        self.rewards = {agent: match.rewards[self._seats[agent]] for agent in self.agents}
        # Tianshou and TorchRL cannot go on once an agent has terminated, so those who are out wait.
        if all(match.over_for(self._seats[agent]) for agent in self.agents):
            self._over, self.terminations = True, dict.fromkeys(self.agents, True)
        else:
            match.deal()
            self._begin_hand()

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Array]:
        """What that agent knows of this hand and of the match so far, and its action mask."""
        seen = self.match.observe(self._seats[agent])
        if self._over:  # samplers fail on an empty mask
            seen["action_mask"][:] = np.arange(len(Action)) == Action.CHECK_CALL
        elif agent != self.agent_selection:
            seen["action_mask"][:] = 0
        return seen


match_env = MatchAECEnv
