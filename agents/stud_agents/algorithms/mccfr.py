"""External-sampling Monte Carlo CFR (Lanctot and others, 2009), compiled, with linear weights.

It is exact in the mini game and bucketed in the full one: see `stud_agents.tabular.buckets`.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Protocol

import numpy as np

from stud_agents import settings as base
from stud_agents.algorithms import Algorithm
from stud_agents.settings import Hands, Range, Rows
from stud_agents.tabular.buckets import (
    ABSTRACTION,
    TablePolicy,
    check_abstraction,
    mark,
    situate,
    situation,
)
from stud_agents.tabular.walking import MAX_DEPTH, STATE_WORDS, as_words, copy_state
from stud_env import Array, Rules, Tables
from stud_env.engine import play
from stud_env.engine.betting import faces_wager
from stud_env.engine.chance import FOR_ACTION, scramble, uniform
from stud_env.engine.state import BRING_IN, CHECK_CALL, FOLD, NOBODY, NUM_ACTIONS, Table, payoff
from stud_env.native.kernel import compiled, kernel
from stud_env.native.records import Number, record_type
from stud_env.native.sets import count, first, has, only
from stud_env.observation.fields import BETTING_ACTIONS
from stud_env.policies.protocol import choose
from stud_env.tables import fresh_seeds

PerAction = Annotated[Array, (np.float64, NUM_ACTIONS)]


class Entry(Protocol):
    """A situation's place in an open-addressed hash table."""

    key: Number
    regret: PerAction
    average: PerAction


class Frame(Protocol):
    """A decision of the traverser's whose actions are still being tried."""

    entry: Number
    choices: Number
    untried: Number
    trying: Number
    lines: Annotated[Array, (np.int64, 2)]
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
def take(table: Table, action: int, lines: Array) -> None:
    lines[table.actor] += mark(table.street, table.full_wagers, action)
    play.act(table, action)


@compiled
def traverse(
    table: Table, words: Array, buckets: Array, traverser: int, weight: float, *memory: Array
) -> int:
    """Walk one deal, trying all the traverser's actions and sampling the opponent's.

    The stack is explicit because Numba cannot cache a recursive function safely.
    """
    entries, stack, lines = memory
    lines[0] = lines[1] = depth = visited = 0
    while True:
        while table.actor != NOBODY:  # down to the end of a hand
            seat, frame = table.actor, stack[depth]
            key = situation(
                table, table.street, buckets[seat, table.street - 3], lines[seat], lines[1 - seat]
            )
            frame.entry = find(entries, key)
            frame.choices = table.legal if faces_wager(table, seat) else table.legal & ~only(FOLD)
            match_regrets(entries[frame.entry], frame.choices, frame.strategy)
            visited += 1
            if seat == traverser:
                copy_state(words, frame.state)
                frame.lines[0], frame.lines[1] = lines[0], lines[1]
                action = frame.trying = first(frame.choices)
                frame.untried = frame.choices ^ only(action)
                depth += 1
            else:
                for action in range(NUM_ACTIONS):
                    entries[frame.entry].average[action] += weight * frame.strategy[action]
                # One roll for each step of the hand: the branches share luck, and so vary less.
                action = choose(frame.strategy, uniform(table.seed, FOR_ACTION, table.decisions))
            take(table, action, lines)

        value = float(payoff(table, traverser))
        while True:  # up to a decision with an action left to try
            if depth == 0:
                return visited
            frame = stack[depth - 1]
            frame.values[frame.trying] = value
            if frame.untried:
                break
            value = 0.0
            for action in range(NUM_ACTIONS):
                value += frame.strategy[action] * frame.values[action]
            for action in range(NUM_ACTIONS):
                regret = (frame.values[action] - value) * has(frame.choices, action)
                entries[frame.entry].regret[action] += weight * regret
            depth -= 1
        copy_state(frame.state, words)
        lines[0], lines[1] = frame.lines[0], frame.lines[1]
        frame.trying = first(frame.untried)
        frame.untried ^= only(frame.trying)
        take(table, frame.trying, lines)


@kernel
def _walk(
    tables: Array, words: Array, seeds: Array, buckets: Array, weight: float, *memory: Array
) -> int:
    visited = 0
    for deal in range(len(seeds)):
        for traverser in range(2):
            play.clear_table(tables[0])
            play.start_hand(tables[0], seeds[deal])
            visited += traverse(tables[0], words, buckets[deal], traverser, weight, *memory)
    return visited


class MCCFR(Algorithm):
    @dataclass(frozen=True)
    class Settings(base.Settings):
        decisions: Annotated[int, Range(1, 10**15)] = 1_000_000_000
        """How long to train, in nodes of the tree visited."""
        deals: Hands = 4096
        """In each iteration. Each is walked once for each seat."""
        capacity: Rows = 4_000_000
        """Places in the table of situations, at 120 bytes each."""

    def __init__(self, settings: Settings, rules: Rules) -> None:
        if rules.num_players != 2 or rules.untidy:
            raise ValueError("mccfr trains heads-up, without irregularities")
        self.rules = rules
        self.tables = Tables(rules, settings.deals)
        self.entries = np.zeros(settings.capacity, ENTRY)

    def bucket_deals(self, seeds: Array) -> Array:
        """[deals, seats, streets], from what each seat observes as the hand is checked down."""
        tables, records = self.tables, self.tables.records
        buckets = np.zeros((len(tables), 2, self.rules.last_street - 2), np.int64)
        tables.deal(seeds)
        for street in range(3, self.rules.last_street + 1):
            for seat in range(2):
                observations, _ = tables.observe(tables.every, np.full(len(tables), seat))
                buckets[:, seat, street - 3] = situate(observations, self.rules)[0]
            for _ in range(2):
                tables.act(tables.every, np.where(records["bring_in_due"], BRING_IN, CHECK_CALL))
        return buckets

    def iterate(self, rng: np.random.Generator, progress: float) -> tuple[int, dict[str, float]]:
        seeds = fresh_seeds(rng, len(self.tables))
        buckets, table = self.bucket_deals(seeds), self.tables.records[:1]
        memory = self.entries, np.zeros(MAX_DEPTH, FRAME), np.zeros(2, np.int64)
        visited = _walk(table, as_words(table)[0], seeds, buckets, progress + 1e-6, *memory)
        return visited, {"nodes_per_deal": visited / len(seeds)}

    def policy(self) -> TablePolicy:
        known = np.flatnonzero(self.entries["average"].any(axis=1))
        known = known[self.entries["key"][known].argsort()]
        average = self.entries["average"][known, :BETTING_ACTIONS]
        weights = np.rint(255 * average / average.max(axis=1, keepdims=True)).astype(np.uint8)
        return TablePolicy(self.rules, self.entries["key"][known], weights)

    def state(self) -> dict[str, Any]:
        used = np.flatnonzero(self.entries["key"])
        columns = {name: self.entries[name][used] for name in ENTRY.names or ()}
        return {"abstraction": ABSTRACTION, "used": used} | columns

    def restore(self, state: dict[str, Any]) -> None:
        check_abstraction(state)
        for name in ENTRY.names or ():
            self.entries[name][state["used"]] = state[name]
