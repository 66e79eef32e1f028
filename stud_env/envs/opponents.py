"""Tables where one learner sits among opponents: the core of both Gymnasium environments."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from stud_env.engine.chance import FOR_SEATING, next_hand, uniform
from stud_env.engine.state import NOBODY, seat_after
from stud_env.envs.common import Dealt, Event
from stud_env.hand import Hand
from stud_env.match import Matches, Terms
from stud_env.match.matches import Seeds
from stud_env.native.kernel import kernel
from stud_env.native.records import Array
from stud_env.observation import Form
from stud_env.observation.fields import Fields
from stud_env.policies.loading import Agent, Pool, compact_policy, pool_in
from stud_env.policies.seating import BY_CALLER, ActionBatch, play_out
from stud_env.rules import Rules, whole_number
from stud_env.tables import Tables, checked_actions

Opponent = Agent | Sequence[Agent]


@kernel
def _take_seats(
    tables: Array, indices: Array, fixed_seat: int, ladder: Array, seats: Array, seating: Array
) -> None:
    for index in indices:
        table = tables[index]
        drawn = int(uniform(table.seed, FOR_SEATING, 0) * table.seats)
        learner = seats[index] = drawn if fixed_seat == NOBODY else fixed_seat
        seating[index, learner] = BY_CALLER
        for place in range(1, table.seats):
            player, roll = 0 if len(ladder) else place - 1, uniform(table.seed, FOR_SEATING, place)
            while player < len(ladder) - 1 and ladder[player] <= roll:
                player += 1
            seating[index, seat_after(table, learner, place)] = player


class Seating:
    """`opponent` is one agent, one for each other seat clockwise from the learner, or a Pool."""

    def __init__(self, rules: Rules, size: int, opponent: Opponent, seat: int | None) -> None:
        others = rules.num_players - 1
        self._fixed_seat = NOBODY if seat is None else whole_number("seat", seat, 0, others)
        self._ladder = np.empty(0)
        if isinstance(opponent, Sequence) and not isinstance(opponent, str):
            if len(opponent) != others:
                raise ValueError(
                    f"opponent lists {len(opponent)} agents for {others} other seats; "
                    f"to draw among them, pass stud_env.Pool(agents)"
                )
            self.agents: list[Agent] = list(opponent)
        else:
            pool = pool_in(opponent) or Pool([opponent])
            self.agents, self._ladder = pool.agents, pool.weights.cumsum()
        self.seats = np.zeros(size, np.int64)
        """The learner's, at each table."""
        self.players = np.full((size, rules.num_players), BY_CALLER)

    def draw(self, records: Array, indices: Array) -> None:
        """Seat everyone at freshly dealt tables. The hand's seed decides where."""
        _take_seats(records, indices, self._fixed_seat, self._ladder, self.seats, self.players)


class LearnerTables:
    """An episode at each table is one hand."""

    events: list[Event] | None = None

    def __init__(
        self, rules: Rules, form: Form, size: int, opponent: Opponent, seat: int | None
    ) -> None:
        self.tables = Tables(rules, size, form)
        self.layout: Fields = self.tables.layout
        self.seating = Seating(rules, size, opponent, seat)
        self.policies = [compact_policy(agent, rules) for agent in self.seating.agents]

    def begin(self, indices: Array, seeds: Seeds | None = None) -> None:
        """Deal and seat new episodes: from `seeds`, or else with each table's next hand."""
        following = next_hand(self.tables.records["seed"][indices])
        self._deal(following if seeds is None else seeds, indices)
        self.seating.draw(self.tables.records, indices)

    def _deal(self, seeds: Seeds, indices: Array) -> None:
        self.tables.deal(seeds, indices)
        if self.events is not None and len(indices):
            self.events.append(Dealt(indices, self.tables.copy(indices)))

    def act(self, actions: Any) -> Array:
        """The learners' actions. Returns which were masked out, and so forfeited the hand."""
        actions = checked_actions(actions, len(self.tables))
        legal = self.tables.records["legal"]
        forfeited = (legal != 0) & (legal >> actions & 1 == 0)
        if self.events is not None:
            self.events.append(
                ActionBatch(*(part[legal != 0] for part in ActionBatch.certain(actions)))
            )
        self.tables.act(self.tables.every, actions)
        return np.asarray(forfeited)

    def let_opponents_play(self) -> None:
        play_out(self.tables, self.policies, self.seating.players, moves=self.events)

    def observe(self) -> dict[str, Array]:
        observations, masks = self.tables.observe(self.tables.every, self.seating.seats)
        return {"observation": observations, "action_mask": masks}

    def hand(self, index: int) -> Hand:
        return self.tables.hand(index)

    def outcome(self, fresh: Array) -> tuple[Array, Array]:
        """Rewards and terminations. A `fresh` hand gets a step, even if it is over."""
        over = self._ended(fresh)
        rewards = self.tables.rewards()[self.tables.every, self.seating.seats]
        return np.where(over, rewards, 0.0), over

    def _ended(self, fresh: Array) -> Array:
        over = np.asarray(self.tables.records["actor"] == NOBODY)
        over[fresh] = False
        return over


class LearnerMatches(LearnerTables):
    """An episode is a match, and the opponents keep their seats throughout."""

    def __init__(self, terms: Terms, size: int, opponent: Opponent, seat: int | None) -> None:
        self.matches = Matches(terms, size)
        self.tables, self.layout = self.matches.tables, self.matches.layout
        self.seating = Seating(terms.rules, size, opponent, seat)
        self._line_up = self.matches.line_up(self.seating.agents)
        self._rewards = np.zeros(size)

    def _deal(self, seeds: Seeds, indices: Array) -> None:
        self.matches.start(seeds, indices)

    def let_opponents_play(self) -> None:
        self.matches.play_out(self._line_up, self.seating.players)
        over = self.tables.records["actor"] == NOBODY
        ended = np.flatnonzero(over & ~self.matches.states["settled"])
        rewards = self.matches.settle(ended)
        self._rewards[ended] = rewards[np.arange(len(ended)), self.seating.seats[ended]]

    def observe(self) -> dict[str, Array]:
        observations, masks = self.matches.observe(self.tables.every, self.seating.seats)
        return {"observation": observations, "action_mask": masks}

    def hand(self, index: int) -> Hand:
        return self.matches.hand(index)

    def outcome(self, fresh: Array) -> tuple[Array, Array]:
        ended = self._ended(fresh)
        rewards = np.where(ended, self._rewards, 0.0)
        over = ended & self.matches.over_for(self.tables.every, self.seating.seats)
        self.matches.deal(np.flatnonzero(ended & ~over))
        self.let_opponents_play()
        return rewards, over
