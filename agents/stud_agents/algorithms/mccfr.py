"""External-sampling Monte Carlo CFR (Lanctot and others, 2009), compiled, with linear weights.

Each deal fixes the upcards and gives both seats several holdings, which are walked together, as in
public chance sampling (Johanson and others, 2012). Every holding then meets all the opposing ones,
so its regrets have far less noise for the same work.

It is exact in the small games and bucketed in the full one: see `stud_agents.tabular`.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Protocol

import numpy as np

from stud_agents.algorithms import Algorithm
from stud_agents.settings import Between, Hands, Rows
from stud_agents.table_mix import TableSettings, deal_mixed
from stud_agents.tabular.buckets import Abstraction
from stud_agents.tabular.deals import deal_many
from stud_agents.tabular.situations import mark, situation
from stud_agents.tabular.table_policy import TablePolicy, check_abstraction
from stud_env import Array, Rules, Tables
from stud_env.engine import log, play
from stud_env.engine.betting import to_call
from stud_env.engine.chance import FOR_ACTION, scramble, uniform
from stud_env.engine.state import (
    FOLD,
    LOG_OFFSET,
    NOBODY,
    NUM_ACTIONS,
    Table,
    payoff,
    pot,
)
from stud_env.native.kernel import compiled, kernel
from stud_env.native.prefetch import prefetch
from stud_env.native.records import Number, record_type
from stud_env.native.sets import count, first, has, only
from stud_env.observation.fields import BETTING_ACTIONS
from stud_env.policies.protocol import choose
from stud_env.rules import MAX_CHIPS

MAX_HOLDINGS = 64
MAX_DEPTH = 64  # of a heads-up hand, in actions
# The log is last in the record and only ever grows, so what precedes it is the whole state.
STATE_WORDS = LOG_OFFSET // 8

PerAction = Annotated[Array, (np.float64, NUM_ACTIONS)]
PerHolding = Annotated[Array, (np.int64, MAX_HOLDINGS)]
PerBoth = Annotated[Array, (np.float64, (NUM_ACTIONS, MAX_HOLDINGS))]


class Entry(Protocol):
    """A situation's place in an open-addressed hash table."""

    key: Number
    regret: PerAction
    average: PerAction


class Frame(Protocol):
    """A decision of the traverser's whose actions are still being tried."""

    untried: Number
    trying: Number
    lines: Annotated[Array, (np.int64, 2)]
    entries: PerHolding
    choices: PerHolding
    strategy: PerBoth
    values: PerBoth
    reach: Annotated[Array, (np.float64, MAX_HOLDINGS)]  # of the opponent's holdings
    odds: PerAction
    state: Annotated[Array, (np.int64, STATE_WORDS)]


ENTRY, FRAME = record_type(Entry), record_type(Frame)


@compiled
def home(entries: Array, key: int) -> int:
    return int(np.int64(scramble(np.uint64(key)) % np.uint64(len(entries))))


@compiled
def find(entries: Array, key: int) -> int:
    index = home(entries, key)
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
def look_up(table: Table, lines: Array, sees_stacks: bool, frame: Frame, *known: Array) -> int:
    """Find the strategy for each of the actor's holdings. Returns the actions that any may take."""
    buckets, futile, entries = known
    seat, street, price, choices = table.actor, table.street, to_call(table, table.actor), 0
    left = min(table.chips[seat].stack - price, table.chips[1 - seat].stack)
    chips = pot(table), price, left if sees_stacks else MAX_CHIPS
    for holding, bucket in enumerate(buckets[seat, street - 3]):
        key = situation(table, street, bucket, (lines[seat], lines[1 - seat]), chips)
        frame.entries[holding] = key
        prefetch(entries, home(entries, key), 0, lines=2)
    for holding, ruled_out in enumerate(futile[seat, street - 3]):
        facing = price and has(table.legal, FOLD)
        frame.choices[holding] = table.legal & ~(ruled_out if facing else only(FOLD))
        entry = frame.entries[holding] = find(entries, frame.entries[holding])
        match_regrets(entries[entry], frame.choices[holding], frame.strategy[:, holding])
        choices |= frame.choices[holding]
    return choices


@compiled
def sample_opponent(table: Table, frame: Frame, entries: Array, reach: Array, weight: float) -> int:
    """One action for the whole range, drawn as often as the range takes it."""
    total = 0.0
    for action in range(NUM_ACTIONS):
        frame.odds[action] = 0
        for holding in range(len(reach) if has(table.legal, action) else 0):
            played = reach[holding] * frame.strategy[action, holding]
            entries[frame.entries[holding]].average[action] += weight * played
            frame.odds[action] += played
        total += frame.odds[action]
    # One roll for each step of the hand: the branches share luck, and so vary less.
    action = choose(frame.odds, total * uniform(table.seed, FOR_ACTION, table.decisions))
    for holding in range(len(reach)):
        reach[holding] *= frame.strategy[action, holding] * total / frame.odds[action]
    return action


@compiled
def settle(
    table: Table, seat: int, reach: Array, meets: Array, shares: Array, values: Array
) -> None:
    chips = log.paid_out(table) if count(table.live) > 1 else 0
    sure = -chips / 2 if chips else payoff(table, seat)
    values[:] = 0
    for other in range(len(reach)):
        met, lost = meets[1 - seat, other], shares[1 - seat, other]
        if reach[other]:
            for holding in range(len(reach)):
                values[holding] += reach[other] * (
                    (sure + chips) * met[holding] - chips * lost[holding]
                )


@compiled
def learn_regrets(frame: Frame, entries: Array, weight: float, values: Array) -> None:
    for holding in range(len(values)):
        entry, value = entries[frame.entries[holding]], 0.0
        for action in range(NUM_ACTIONS):
            value += frame.strategy[action, holding] * frame.values[action, holding]
        for action in range(NUM_ACTIONS):
            if has(frame.choices[holding], action):
                entry.regret[action] += weight * (frame.values[action, holding] - value)
        values[holding] = value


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
    buckets, futile, meets, shares, entries, stack, lines, reach, values = memory
    lines[0] = lines[1] = depth = visited = 0
    reach[:] = 1 / len(reach)
    while True:
        while table.actor != NOBODY:  # down to the end of a hand
            frame = stack[depth]
            choices = look_up(table, lines, sees_stacks, frame, buckets, futile, entries)
            visited += len(reach)
            if table.actor == traverser:
                copy(words, frame.state, STATE_WORDS)
                copy(lines, frame.lines, 2)
                copy(reach, frame.reach, len(reach))
                action = frame.trying = first(choices)
                frame.untried = choices ^ only(action)
                depth += 1
            else:
                action = sample_opponent(table, frame, entries, reach, weight)
            take(table, action, lines)

        settle(table, traverser, reach, meets, shares, values)
        while True:  # up to a decision with an action left to try
            if depth == 0:
                return visited
            frame = stack[depth - 1]
            copy(values, frame.values[frame.trying], len(values))
            if frame.untried:
                break
            learn_regrets(frame, entries, weight, values)
            depth -= 1
        copy(frame.state, words, STATE_WORDS)
        copy(frame.lines, lines, 2)
        copy(frame.reach, reach, len(reach))
        frame.trying = first(frame.untried)
        frame.untried ^= only(frame.trying)
        take(table, frame.trying, lines)


@kernel
def _walk(tables: Array, words: Array, weight: float, sees_stacks: bool, *memory: Array) -> int:
    buckets, futile, meets, shares, entries, stack, lines, reach, values = memory
    visited = 0
    for deal, table in enumerate(tables):
        dealt = buckets[deal], futile[deal], meets[deal], shares[deal]
        for traverser in range(2):
            play.clear_table(table)
            play.start_hand(table, table.seed)
            walked = *dealt, entries, stack, lines, reach, values
            visited += traverse(table, words[deal], traverser, weight, sees_stacks, *walked)
    return visited


class MCCFR(Algorithm):
    @dataclass(frozen=True)
    class Settings(TableSettings):
        decisions: Annotated[int, Between(1, 10**15)] = 1_000_000_000
        """How long to train, in nodes of the tree visited, counted once for each holding."""
        deals: Hands = 4096
        """In each iteration. Each is walked once for each seat."""
        holdings: Annotated[int, Between(1, MAX_HOLDINGS)] = 1
        """For each seat in each deal."""
        capacity: Rows = 4_000_000
        """Places in the table of situations, at 120 bytes each."""
        abstraction: Abstraction = 3
        """The buckets' version. 2 cannot see the stacks, and learns deep play faster."""

    def __init__(self, settings: Settings, rules: Rules) -> None:
        if rules.num_players != 2 or rules.untidy:
            raise ValueError("mccfr trains heads-up, without irregularities")
        super().__init__(settings, rules)
        self.tables = Tables(rules, settings.deals)
        self.entries = np.zeros(settings.capacity, ENTRY)

    def iterate(self, rng: np.random.Generator, progress: float) -> tuple[int, dict[str, float]]:
        settings, tables = self.settings, self.tables.records
        seeds = deal_mixed(self.tables, settings.short_stacks, rng)
        deals = deal_many(self.rules, seeds, settings.holdings, settings.abstraction, rng)
        scratch = (
            np.zeros(MAX_DEPTH, FRAME),
            np.zeros(2, np.int64),
            *np.zeros((2, settings.holdings)),
        )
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
