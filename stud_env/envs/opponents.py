"""Tables where one learner sits among opponents: the core of both Gymnasium environments."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from stud_env.engine.chance import FOR_SEATING
from stud_env.engine.state import NOBODY
from stud_env.native.records import Array
from stud_env.policies.loading import Agent, load_policy
from stud_env.policies.seating import BY_CALLER, play_out
from stud_env.rules import Rules, whole_number
from stud_env.tables import Tables, checked_actions


class Pool:
    """Opponents to draw from, afresh for each seat in each hand."""

    def __init__(self, agents: Iterable[Agent], weights: Sequence[float] | None = None) -> None:
        self.agents: list[Agent] = [agents] if isinstance(agents, str) else list(agents)
        shares = np.ones(len(self.agents)) if weights is None else np.asarray(weights, float)
        if (
            shares.shape != (len(self.agents),)
            or (shares < 0).any()
            or not 0 < shares.sum() < np.inf
        ):
            raise ValueError("a Pool needs agents, and for each a weight that is not negative")
        self.weights = shares / shares.sum()


Opponent = Agent | Sequence[Agent] | Pool


class LearnerTables:
    """`opponent` is one agent, one for each other seat clockwise from the learner, or a Pool."""

    def __init__(self, rules: Rules, size: int, opponent: Opponent, seat: int | None) -> None:
        self.tables = Tables(rules, size)
        others = rules.num_players - 1
        self.fixed_seat = None if seat is None else whole_number("seat", seat, 0, others)
        self._weights: Array | None = None
        if isinstance(opponent, Sequence) and not isinstance(opponent, str):
            if len(opponent) != others:
                raise ValueError(
                    f"opponent lists {len(opponent)} agents for {others} other seats; "
                    f"to draw among them, pass stud_env.Pool(agents)"
                )
            agents: list[Agent] = list(opponent)
        else:
            pool = opponent if isinstance(opponent, Pool) else Pool([opponent])
            agents, self._weights = pool.agents, pool.weights
        self.policies = [load_policy(agent, rules) for agent in agents]
        self.seats = np.zeros(size, np.int64)
        self.seating = np.full((size, rules.num_players), BY_CALLER)

    def take_seats(self, indices: Array) -> None:
        """Seat everyone at freshly dealt tables. The hand's seed decides where."""
        seats = self.tables.rules.num_players

        def roll(draw: int) -> Array:
            return self.tables.roll(indices, FOR_SEATING, np.full(len(indices), draw))

        learner = self.seats[indices] = (
            (roll(0) * seats).astype(np.int64) if self.fixed_seat is None else self.fixed_seat
        )
        self.seating[indices, learner] = BY_CALLER
        for place in range(1, seats):
            player: Any = place - 1
            if self._weights is not None:
                player = np.searchsorted(self._weights.cumsum()[:-1], roll(place), side="right")
            self.seating[indices, (learner + place) % seats] = player

    def act(self, actions: Any) -> Array:
        """The learners' actions. Returns which were masked out, and so forfeited the hand."""
        actions = checked_actions(actions, len(self.tables))
        legal = self.tables.records["legal"]
        forfeited = (legal != 0) & (legal >> actions & 1 == 0)
        self.tables.act(self.tables.every, actions)
        return np.asarray(forfeited)

    def let_opponents_play(self) -> None:
        play_out(self.tables, self.policies, self.seating)

    def observe(self) -> dict[str, Array]:
        observations, masks = self.tables.observe(self.tables.every, self.seats)
        return {"observation": observations, "action_mask": masks}

    def outcome(self) -> tuple[Array, Array]:
        """Each learner's reward, and whether its hand is over."""
        over = self.tables.records["actor"] == NOBODY
        return np.where(over, self.tables.rewards()[self.tables.every, self.seats], 0.0), over
