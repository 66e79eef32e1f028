"""An array of tables that can be dealt, observed and played a few at a time."""

from copy import copy
from typing import Any, Self

import numpy as np

from stud_env.engine import play
from stud_env.engine.chance import FOR_ACTION, FOR_OTHER_DEALS, NEXT_TABLE, next_hand, uniform
from stud_env.engine.dealing import shift_cards_to_come, undealt_cards
from stud_env.engine.state import NOBODY, NUM_ACTIONS, TABLE, card_set
from stud_env.hand import Hand
from stud_env.meter import METER
from stud_env.native.buffers import aligned_bytes
from stud_env.native.kernel import compiled, kernel
from stud_env.native.records import Array
from stud_env.native.sets import count
from stud_env.observation import Form, Layout
from stud_env.observation.writing import mask_for, write_mask, write_observation
from stud_env.rules import MAX_CHIPS, IllegalActionError, Rules, whole_number
from stud_env.staging import checked_seed, empty_table

MAX_TABLES = 2**22


def first_seeds(seed: Any, tables: int, start: int = 0) -> Array:
    """The seed of each table's first hand, from table `start` on. Table 0's is `seed` itself."""
    numbers = np.arange(start, start + tables, dtype=np.uint64)
    return np.uint64(checked_seed(seed)) + numbers * NEXT_TABLE


def fresh_seeds(rng: np.random.Generator, hands: int) -> Array:
    return rng.integers(2**64, size=hands, dtype=np.uint64)


def one_per_table(actions: Any, tables: int) -> Array:
    """The integers that were given as actions, in the form that kernels take."""
    array = np.asarray(actions)
    if array.shape != (tables,):
        raise ValueError(f"actions must have shape ({tables},), one per table, not {array.shape}")
    if array.dtype.kind not in "iu":
        raise IllegalActionError(f"actions must be integers, not {array.dtype}")
    return np.ascontiguousarray(array, np.int64)


def checked_actions(actions: Any, tables: int) -> Array:
    """One action per table, whether or not they are legal now."""
    array = np.asarray(actions)
    numbers = one_per_table(array, tables)
    if array.min() < 0 or array.max() >= NUM_ACTIONS:
        index = np.flatnonzero((array < 0) | (array >= NUM_ACTIONS))[0]
        raise IllegalActionError(f"table {index}: an action is from 0 to 6, not {array[index]}")
    return numbers


def _integers(values: Any) -> Array:
    array = np.asarray(values)
    if array.ndim != 1 or (array.dtype.kind not in "iu" and len(array)):
        raise ValueError(f"expected a list of integers, not {array.dtype} of shape {array.shape}")
    return np.ascontiguousarray(array, np.int64)  # any other type would compile kernels again


@compiled
def all_below(numbers: Array, limit: int) -> bool:
    outside = 0
    for number in numbers:
        outside |= not 0 <= number < limit
    return not outside


@compiled
def one_each(tables: Array, indices: Array, values: Array) -> bool:
    return len(values) == len(indices) and all_below(indices, len(tables))


@kernel
def _deal(tables: Array, indices: Array, seeds: Array) -> bool:
    if not one_each(tables, indices, seeds):
        return False
    for row, index in enumerate(indices):
        play.clear_table(tables[index])
        play.start_hand(tables[index], seeds[row])
    return True


@kernel
def _act(tables: Array, indices: Array, actions: Array) -> int:
    """Returns how many were played, or -1 for bad arguments."""
    if not (one_each(tables, indices, actions) and all_below(actions, NUM_ACTIONS)):
        return -1
    played = 0
    for row, index in enumerate(indices):
        if tables[index].actor != NOBODY:
            play.act(tables[index], actions[row])
            played += 1
    return played


@kernel
def _observe(
    tables: Array, indices: Array, seats: Array, sees_all: bool, at: Array, *rest: Any
) -> bool:
    as_counts, observations, masks = rest
    if len(seats) and not (one_each(tables, indices, seats) and all_below(seats, tables[0].seats)):
        return False
    for row, index in enumerate(indices):
        write_observation(tables[index], seats[row], sees_all, at[0], as_counts, observations[row])
        write_mask(mask_for(tables[index], seats[row]), masks[row])
    return True


@kernel
def _roll(tables: Array, indices: Array, purpose: int, draws: Array, out: Array) -> bool:
    if not one_each(tables, indices, draws):
        return False
    for row, index in enumerate(indices):
        out[row] = uniform(tables[index].seed, purpose, draws[row])
    return True


@kernel
def _count_undealt(tables: Array, counts: Array) -> None:
    for index in range(len(tables)):
        counts[index] = max(count(undealt_cards(tables[index])), 1)


@kernel
def _vary(copies: Array, counts: Array, ring: Array, places: Array) -> None:
    """Each run of `counts` copies shares one shuffled ring of its undealt cards."""
    first = 0
    for size in counts:
        undealt, seed, filled = undealt_cards(copies[first]), copies[first].seed, 0
        for card in range(len(places)):
            if undealt & card_set(card):
                place = int(uniform(seed, FOR_OTHER_DEALS, 64 * size + card) * (filled + 1))
                ring[filled], ring[place], filled = ring[place], card, filled + 1
        for place in range(filled):
            places[ring[place]] = place
        for steps in range(size):
            shift_cards_to_come(copies[first + steps], ring[:filled], places, steps)
        first += size


class Tables:
    """Tables that are dealt, observed and played by index. None deals again until it is told to.

    Args:
        rules: The game.
        size: How many tables.
        observation: "one_hot", "counts" or "compact".

    >>> tables = Tables(Rules(), 100)
    >>> tables.deal(seeds=0)
    >>> while len(waiting := tables.waiting()):
    ...     observations, masks = tables.observe(waiting)
    ...     tables.act(waiting, masks.argmax(axis=1))
    >>> tables.rewards().shape
    (100, 2)
    """

    def __init__(self, rules: Rules, size: int, observation: Form = "one_hot") -> None:
        size = whole_number("the number of tables", size, 1, MAX_TABLES)
        self.rules = Rules.of(rules)
        self.layout = Layout.of(self.rules, observation)
        self.records = aligned_bytes(size * TABLE.itemsize).view(TABLE)
        self._bytes[:] = np.frombuffer(empty_table(self.rules), np.uint8)
        self.every = np.arange(size)

    def __len__(self) -> int:
        return len(self.records)

    @property
    def _bytes(self) -> Array:
        """[tables, bytes], because NumPy copies records slowly, a field at a time."""
        return self.records.view(np.uint8).reshape(len(self), TABLE.itemsize)

    @property
    def actors(self) -> Array:
        """The seat to act at each table, or -1 where no hand is in play."""
        return self.records["actor"].astype(np.int64)

    @property
    def streets(self) -> Array:
        """The last street dealt at each table, from 3."""
        return self.records["street"].astype(np.int64)

    @property
    def live(self) -> Array:
        """[tables, seats]: whether the seat's hand is still in play."""
        seats = np.arange(self.rules.num_players)
        return np.asarray(self.records["live"][:, None] >> seats & 1, np.bool_)

    def waiting(self) -> Array:
        """The indices of the tables at which a seat is to act."""
        return np.flatnonzero(self.records["actor"] != NOBODY)

    def hand(self, index: int) -> Hand:
        """A copy of the hand at one table."""
        index = whole_number("the table", index, 0, len(self) - 1)
        return Hand.from_record(self.rules, self._bytes[index].tobytes())

    def copy(self, indices: Array) -> Self:
        """Copies of some of the tables, which may repeat."""
        copies = copy(self)
        copies.records = self._bytes.take(indices, axis=0).ravel().view(TABLE)
        copies.every = np.arange(len(indices))
        return copies

    def with_other_cards_to_come(self) -> tuple[Self, Array]:
        """Copies of each table that differ in the cards not yet dealt, and the table of each copy.

        A table gets a copy for each undealt card, of which the first is the table as it is. Among
        them every seat is to get each of those cards once, so a mean over them is very steady.
        """
        counts = np.empty(len(self), np.int64)
        _count_undealt(self.records, counts)
        copies = self.copy(sources := self.every.repeat(counts))
        _vary(copies.records, counts, *np.zeros((2, 52), np.int64))
        return copies, sources

    def assign(self, indices: Array, others: "Tables") -> None:
        """Put copies of other tables, of the same rules, in some of these places."""
        if others.rules != self.rules:
            raise ValueError(f"tables of {others.rules} do not fit tables of {self.rules}")
        self._bytes[indices] = others._bytes

    def place(self, index: int, hand: Hand) -> None:
        """Put a copy of a hand at one table. Its stacks may be its own."""
        if (hand.rules.game, hand.rules.stakes) != (self.rules.game, self.rules.stakes):
            raise ValueError(f"a hand of {hand.rules} does not fit tables of {self.rules}")
        self._bytes[index] = np.frombuffer(hand.__getstate__()[1], np.uint8)

    def deal(self, seeds: Array | int | np.random.Generator, indices: Array | None = None) -> None:
        """New hands: from a seed for each, from one seed for them all, or from a generator."""
        indices = self.every if indices is None else _integers(indices)
        if isinstance(seeds, np.random.Generator):
            seeds = fresh_seeds(seeds, len(indices))
        elif not np.ndim(seeds):
            seeds = first_seeds(seeds, len(indices))
        self._check(_deal(self.records, indices, np.asarray(seeds, np.uint64).ravel()), "a seed")

    def set_stacks(self, stacks: Array) -> None:
        """[tables, seats]: what each seat has at the start of every hand from the next deal on."""
        stacks = np.asarray(stacks)
        if stacks.dtype.kind not in "iu" or ((stacks < 1) | (stacks > MAX_CHIPS)).any():
            raise ValueError(f"stacks must be whole numbers from 1 to {MAX_CHIPS:,}")
        self.records["chips"]["starting_stack"][:, : self.rules.num_players] = stacks

    def deal_next(self, indices: Array | None = None) -> None:
        """Deal the hand that follows in each table's run of seeds: at these tables, or at all."""
        indices = self.every if indices is None else indices
        self.deal(next_hand(self.records["seed"][indices]), indices)

    def act(self, indices: Array, actions: Array) -> None:
        """Take an action at each of these tables, for the seat to act.

        A masked-out action forfeits the hand, and a finished hand ignores its action.
        """
        played = _act(self.records, _integers(indices), _integers(actions))
        self._check(played >= 0, "an action from 0 to 6")
        METER.decisions += played

    def observe(
        self,
        indices: Array,
        seats: Array | None = None,
        sees_all: bool = False,
        observation: Form | None = None,
    ) -> tuple[Array, Array]:
        """Observations and masks, of the seats to act unless others are given.

        `sees_all` fills in every dealt card, for a critic. `observation` asks for another form.
        """
        layout = Layout.of(self.rules, observation or self.layout.observation)
        indices = _integers(indices)
        seats = _integers(self.records["actor"][indices] if seats is None else seats)
        observations = np.empty((len(indices), layout.size), layout.dtype)
        masks = np.empty((len(indices), NUM_ACTIONS), np.int8)
        arguments = indices, seats, sees_all, layout.offsets, layout.as_counts, observations, masks
        sound = len(seats) == len(indices) and _observe(self.records, *arguments)
        self._check(sound, f"a seat from 0 to {self.rules.num_players - 1}")
        return observations, masks

    def state(self) -> Array:
        """[tables, values]: seat 0's observations, with every dealt card filled in."""
        return self.observe(self.every, np.zeros(len(self), np.int64), sees_all=True)[0]

    def rewards(self, indices: Array | slice = slice(None)) -> Array:
        """[tables, seats]: net small bets, which are final where the hand is over."""
        chips = self.records["chips"][:, : self.rules.num_players]
        won = chips["stack"][indices] - chips["starting_stack"][indices]
        return np.asarray(won / self.rules.small_bet)

    def roll(self, indices: Array, purpose: int = FOR_ACTION, draws: Array | None = None) -> Array:
        """A uniform number per table that depends only on its hand's seed and on how far it is."""
        indices, numbers = _integers(indices), np.empty(len(indices))
        draws = _integers(self.records["decisions"][indices] if draws is None else draws)
        self._check(_roll(self.records, indices, purpose, draws, numbers), "a draw")
        return numbers

    def _check(self, sound: bool, each: str) -> None:
        if not sound:
            raise ValueError(f"give indices from 0 to {len(self) - 1}, and {each} for each")
