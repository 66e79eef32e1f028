"""The Gymnasium environments in which an episode is a whole match."""

from typing import Any

import gymnasium
import numpy as np

from stud_env.envs.common import act_or_forfeit, metadata_of
from stud_env.envs.opponents import LearnerMatches, Opponent, Seating
from stud_env.envs.single import LearnerEnv, Observation
from stud_env.envs.vector import StudVectorEnv
from stud_env.hand import Hand, checked_action
from stud_env.match import Match, Matches, Terms
from stud_env.match.observation import MatchLayout
from stud_env.native.records import Array
from stud_env.observation import Form
from stud_env.rules import Rules, refuse_unknown


class MatchVectorEnv(StudVectorEnv):
    """Takes `MatchEnv`'s arguments. Table 0 plays the matches that a `MatchEnv` would."""

    _SUFFIX = "_match"

    def _make_tables(
        self, rules: Any, options: dict[str, Any], form: Form, *seating: Any
    ) -> LearnerMatches:
        refuse_unknown("observation of a match", [form], ["one_hot"])
        self.terms = Terms.of(rules, **options)
        return LearnerMatches(self.terms, *seating)


class MatchEnv(LearnerEnv):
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
        rules = self.terms.rules
        seating = Seating(rules, 1, opponent, seat)
        super().__init__(rules, MatchLayout(rules), seating, render_mode, render_hidden)
        self.metadata = metadata_of(rules, "_match")
        self._line_up = Matches(self.terms, 1).line_up(seating.agents)
        self._match: Match | None = None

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
        self._take_seats(self.hand, seed)
        self._playing = True
        self._let_opponents_play()
        return self._show(self._match.observe(self.seat), forfeited=False)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not self._playing:
            raise gymnasium.error.ResetNeeded("no match is in play: call reset()")
        match = self.match
        forfeited = act_or_forfeit(match, checked_action(action), self._forfeits)
        self._let_opponents_play()
        reward, self._playing = match.rewards[self.seat], not match.over_for(self.seat)
        if self._playing and match.actor is None:
            match.deal()
            self._let_opponents_play()
        observation, info = self._show(match.observe(self.seat), forfeited)
        return observation, reward, not self._playing, False, info

    def _let_opponents_play(self) -> None:
        self._dealer.follow(self.hand.seed)
        self.match.play_out(self._line_up, self._players)
