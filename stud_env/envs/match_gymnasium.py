"""The Gymnasium environments in which an episode is a whole match."""

from typing import Any

import gymnasium
import numpy as np

from stud_env.envs.common import (
    Dealer,
    ForfeitWarning,
    act_or_forfeit,
    metadata_of,
    observation_space,
)
from stud_env.envs.opponents import LearnerMatches, Opponent, Seating
from stud_env.envs.single import Observation
from stud_env.envs.vector import StudVectorEnv
from stud_env.hand import Hand
from stud_env.match import Match, Matches, Terms
from stud_env.match.observation import MatchLayout
from stud_env.native.records import Array
from stud_env.render import Renderer
from stud_env.rules import Action, Rules


class MatchVectorEnv(StudVectorEnv):
    """Takes `MatchEnv`'s arguments. Table 0 plays the matches that a `MatchEnv` would."""

    _SUFFIX = "_match"

    def _make_tables(self, rules: Any, options: dict[str, Any], *seating: Any) -> LearnerMatches:
        self.terms = Terms.of(rules, **options)
        tables = LearnerMatches(self.terms, *seating)
        self.layout = tables.matches.layout
        return tables


class MatchEnv(gymnasium.Env[Observation, Any]):
    """One learner among opponents. Takes a `Rules` or its fields, and those of `Terms`."""

    metadata = metadata_of(Rules(), "_match")

    def __init__(
        self,
        rules: Rules | Terms | None = None,
        *,
        opponent: Opponent = "heuristic",
        seat: int | None = None,
        render_mode: str | None = None,
        render_hidden: bool = False,
        **options: Any,
    ) -> None:
        self.terms = Terms.of(rules, **options)
        self.rules, self.layout = self.terms.rules, MatchLayout(self.terms.rules)
        self.metadata, self.render_mode = metadata_of(self.rules, "_match"), render_mode
        self.observation_space = observation_space(self.layout)
        self.action_space = gymnasium.spaces.Discrete(len(Action))
        self._seating = Seating(self.rules, 1, opponent, seat)
        self._line_up = Matches(self.terms, 1).line_up(self._seating.agents)
        self._dealer, self._renderer = Dealer(self.rules), Renderer(render_mode, render_hidden)
        self._forfeits = ForfeitWarning()
        self._match: Match | None = None
        self._playing = False
        self.seat = 0
        """The learner's, in this match."""

    @property
    def match(self) -> Match:
        """The match in play, hidden cards and all."""
        if self._match is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self._match

    @property
    def hand(self) -> Hand:
        return self.match.hand

    def action_masks(self) -> Array:
        return self.hand.observe(self.seat)["action_mask"].astype(np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        if options:
            raise ValueError(f"a match has no reset options, not {list(options)}")
        self._match = Match(self.terms, self._dealer.seed_for(self.np_random, seed))
        if seed is not None:
            super().reset(seed=int(seed))
            self._dealer.start_run(self.np_random)
        self._seating.draw(self.hand.records, np.zeros(1, np.int64))
        self.seat, self._playing = self._seating.seats.item(), True
        self._let_opponents_play()
        return self._look(forfeited=False)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not self._playing:
            raise gymnasium.error.ResetNeeded("no match is in play: call reset()")
        match = self.match
        forfeited = act_or_forfeit(match, action, self._forfeits)
        self._let_opponents_play()
        reward, (terminated, truncated) = match.rewards[self.seat], match.ending(self.seat)
        self._playing = not (terminated or truncated)
        if self._playing and match.actor is None:
            match.deal()
            self._let_opponents_play()
        observation, info = self._look(forfeited)
        return observation, reward, terminated, truncated, info

    def _let_opponents_play(self) -> None:
        self._dealer.follow(self.hand.seed)
        self.match.play_out(self._line_up, self._seating.players[0])

    def _look(self, forfeited: bool) -> tuple[Observation, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        return self.match.observe(self.seat), {"illegal_action": int(forfeited), "seat": self.seat}

    def render(self) -> Any:
        return self._renderer.render(self.hand, self.seat)

    def close(self) -> None:
        self._renderer.close()
