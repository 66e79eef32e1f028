"""External-sampling Monte Carlo CFR (Lanctot and others, 2009), compiled, with linear weights.

Each deal is walked once for each seat, the traverser. All its actions are tried, and one of each
opponent's is sampled. The cards are exact in the small games, and bucketed in the full one: see
`stud_agents.tabular`.
"""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Protocol

import numpy as np

from stud_agents.algorithms import Algorithm
from stud_agents.settings import Between, Hands, Rows
from stud_agents.table_mix import TableSettings, deal_mixed
from stud_agents.tabular.buckets import Abstraction
from stud_agents.tabular.situations import both_rivals, mark, situate, situation
from stud_agents.tabular.table_policy import TablePolicy, check_abstraction
from stud_env import Action, Array, Rules, Tables
from stud_env.engine import play
from stud_env.engine.betting import to_call
from stud_env.engine.chance import FOR_ACTION, scramble, uniform
from stud_env.engine.state import (
    LOG_OFFSET,
    NOBODY,
    NUM_ACTIONS,
    Table,
    payoff,
    pot,
    seat_after,
)
from stud_env.native.kernel import compiled, kernel
from stud_env.native.records import Number, record_type
from stud_env.native.sets import count, first, has, only
from stud_env.observation.fields import BETTING_ACTIONS
from stud_env.policies.choices import worthwhile
from stud_env.policies.protocol import choose
from stud_env.rules import MAX_CHIPS

MAX_DEPTH = 64  # of a heads-up hand, in actions
SEATS = 3  # at most, and so many only in the micro game
# The log is last in the record and only ever grows, so what precedes it is the whole state.
STATE_WORDS = LOG_OFFSET // 8

PerAction = Annotated[Array, (np.float64, NUM_ACTIONS)]


class Entry(Protocol):
    """A situation's place in an open-addressed hash table."""

    key: Number
    regret: PerAction
    average: PerAction


class Frame(Protocol):
    """A decision of the traverser's whose actions are still being tried."""

    untried: Number
    trying: Number
    lines: Annotated[Array, (np.int64, SEATS)]
    entry: Number
    choices: Number
    strategy: PerAction
    values: PerAction
    state: Annotated[Array, (np.int64, STATE_WORDS)]


ENTRY, FRAME = record_type(Entry), record_type(Frame)


@compiled
def find(entries: Array, key: int) -> int:
    index = int(np.int64(scramble(np.uint64(key)) % np.uint64(len(entries))))
    for _ in range(1000):
        if entries[index].key == key or entries[index].key == 0:
            entries[index].key = key
            return index
        index = (index + 1) % len(entries)
    raise ValueError("the table of situations is full: raise `capacity`")


@compiled
def match_regrets(entry: Entry, choices: int, strategy: Array) -> None:
    total = 0.0
    for action in range(NUM_ACTIONS):
        strategy[action] = max(entry.regret[action], 0.0) * has(choices, action)
        total += strategy[action]
    for action in range(NUM_ACTIONS):
        strategy[action] = (
            strategy[action] / total if total else has(choices, action) / count(choices)
        )


@compiled
def look_up(table: Table, lines: Array, sees_stacks: bool, frame: Frame, *known: Array) -> None:
    """Find the actor's situation, and its strategy there."""
    buckets, futile, entries = known
    seat, street, price = table.actor, table.street, to_call(table, table.actor)
    rival = seat_after(table, seat, 1)
    theirs = both_rivals(lines[rival], lines[seat_after(table, rival, 1)] * (table.seats > 2))
    left = min(table.chips[seat].stack - price, table.chips[rival].stack)
    chips = pot(table), price, left if sees_stacks else MAX_CHIPS
    key = situation(table, street, buckets[seat, street - 3], (lines[seat], theirs), chips)
    frame.entry = find(entries, key)
    frame.choices = worthwhile(table.legal, price, futile[seat, street - 3])
    match_regrets(entries[frame.entry], frame.choices, frame.strategy)


@compiled
def sample_opponent(table: Table, frame: Frame, entry: Entry, weight: float) -> int:
    for action in range(NUM_ACTIONS):
        entry.average[action] += weight * frame.strategy[action]
    # One roll for each step of the hand: the branches share luck, and so vary less.
    return choose(frame.strategy, uniform(table.seed, FOR_ACTION, table.decisions))


@compiled
def learn_regrets(frame: Frame, entry: Entry, weight: float) -> float:
    """Returns the decision's value."""
    value = 0.0
    for action in range(NUM_ACTIONS):
        value += frame.strategy[action] * frame.values[action]
    for action in range(NUM_ACTIONS):
        if has(frame.choices, action):
            entry.regret[action] += weight * (frame.values[action] - value)
    return value


@compiled
def copy(source: Array, destination: Array, size: int) -> None:
    for index in range(size):
        destination[index] = source[index]


@compiled
def take(table: Table, action: int, lines: Array) -> None:
    lines[table.actor] += mark(table.street, table.full_wagers, action)
    play.act(table, action)


@compiled
def traverse(
    table: Table, words: Array, traverser: int, weight: float, sees_stacks: bool, *memory: Array
) -> int:
    """Walk one deal, trying all the traverser's actions and sampling the opponent's.

    The stack is explicit because Numba cannot cache a recursive function safely.
    """
    buckets, futile, entries, stack, lines = memory
    lines[0] = lines[1] = lines[2] = depth = visited = 0
    while True:
        while table.actor != NOBODY:  # down to the end of a hand
            frame, visited = stack[depth], visited + 1
            look_up(table, lines, sees_stacks, frame, buckets, futile, entries)
            if table.actor == traverser:
                copy(words, frame.state, STATE_WORDS)
                copy(lines, frame.lines, SEATS)
                action = frame.trying = first(frame.choices)
                frame.untried = frame.choices ^ only(action)
                depth += 1
            else:
                action = sample_opponent(table, frame, entries[frame.entry], weight)
            take(table, action, lines)

        value = float(payoff(table, traverser))
        while True:  # up to a decision with an action left to try
            if depth == 0:
                return visited
            frame = stack[depth - 1]
            frame.values[frame.trying] = value
            if frame.untried:
                break
            value = learn_regrets(frame, entries[frame.entry], weight)
            depth -= 1
        copy(frame.state, words, STATE_WORDS)
        copy(frame.lines, lines, SEATS)
        frame.trying = first(frame.untried)
        frame.untried ^= only(frame.trying)
        take(table, frame.trying, lines)


@kernel
def _walk(tables: Array, words: Array, weight: float, sees_stacks: bool, *memory: Array) -> int:
    buckets, futile, entries, stack, lines = memory
    visited = 0
    for deal, table in enumerate(tables):
        for traverser in range(table.seats):
            play.clear_table(table)
            play.start_hand(table, table.seed)
            walked = buckets[deal], futile[deal], entries, stack, lines
            visited += traverse(table, words[deal], traverser, weight, sees_stacks, *walked)
    return visited


def buckets_of(rules: Rules, seeds: Array, abstraction: Abstraction) -> Array:
    """[2, deals, seats, streets]: card buckets, and futile replies. The betting changes neither."""
    tables = Tables(replace(rules, stacks=MAX_CHIPS), len(seeds), "compact")
    seats = rules.num_players
    found = np.zeros((2, len(seeds), seats, rules.last_street - 2), np.int64)
    tables.deal(seeds)
    for street in range(rules.last_street - 2):  # as each hand is checked down
        for seat in range(seats):
            seen = tables.observe(tables.every, np.full(len(seeds), seat))
            found[:, :, seat, street] = situate(*seen, rules, abstraction)[:2]
        for turn in range(seats):
            action = Action.CHECK_CALL if street or turn else Action.BRING_IN
            tables.act(tables.every, np.full(len(seeds), action))
    found[1] *= seats == 2  # with more, a fold can make a hopeless hand the best
    return found


class MCCFR(Algorithm):
    uses_model = True

    @dataclass(frozen=True)
    class Settings(TableSettings):
        decisions: Annotated[int, Between(1, 10**15)] = 1_000_000_000
        """How long to train, in nodes of the tree visited."""
        deals: Hands = 4096
        """In each iteration. Each is walked once for each seat."""
        capacity: Rows = 4_000_000
        """Places in the table of situations, at 120 bytes each."""
        abstraction: Abstraction = 3
        """The buckets' version. 2 cannot see the stacks, and learns deep play faster."""

    def __init__(self, settings: Settings, rules: Rules) -> None:
        if (rules.num_players > 2 and not rules.solvable) or rules.untidy:
            raise ValueError("mccfr trains heads-up or in a small game, without irregularities")
        super().__init__(settings, rules)
        self.tables = Tables(rules, settings.deals)
        self.entries = np.zeros(settings.capacity, ENTRY)

    def iterate(self, rng: np.random.Generator, progress: float) -> tuple[int, dict[str, float]]:
        settings, tables = self.settings, self.tables.records
        seeds = deal_mixed(self.tables, settings.short_stacks, rng)
        deals = buckets_of(self.rules, seeds, settings.abstraction)
        scratch = np.zeros(MAX_DEPTH, FRAME), np.zeros(SEATS, np.int64)
        words, weight = tables.view(np.int64).reshape(len(tables), -1), progress + 1e-6
        visited = _walk(
            tables, words, weight, settings.abstraction > 2, *deals, self.entries, *scratch
        )
        return visited, {"nodes_per_deal": visited / len(tables)}

    def policy(self) -> TablePolicy:
        known = np.flatnonzero(self.entries["average"].any(axis=1))
        known = known[self.entries["key"][known].argsort()]
        average = self.entries["average"][known, :BETTING_ACTIONS]
        weights = np.rint(255 * average / average.max(axis=1, keepdims=True)).astype(np.uint8)
        return TablePolicy(
            self.rules, self.settings.abstraction, self.entries["key"][known], weights
        )

    def state(self) -> dict[str, Any]:
        used = np.flatnonzero(self.entries["key"])
        columns = {name: self.entries[name][used] for name in ENTRY.names or ()}
        return {"abstraction": self.settings.abstraction, "used": used} | columns

    def restore(self, state: dict[str, Any]) -> None:
        check_abstraction(state, (self.settings.abstraction,))
        for name in ENTRY.names or ():
            self.entries[name][state["used"]] = state[name]
