"""What the networks see: an observation, restated in a poker player's terms."""

from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple, Protocol

import numpy as np

from stud_agents.features.cards import (
    OUTCOMES,
    describe_cards,
    describe_share,
    describe_standing,
    prospects,
)
from stud_agents.features.equities import (
    OUTLOOKS,
    Outlooks,
    describe_equities,
    foresee_table,
)
from stud_agents.features.hidden import write_hidden
from stud_agents.features.table import (
    describe_chips,
    describe_field,
    describe_pot,
    describe_seat,
    describe_stakes,
    describe_upcards,
    main_rival,
)
from stud_agents.features.writer import (
    FEATURE_WRITER,
    FeatureWriter,
    copy_out,
    write,
    write_ramps,
    write_ranks,
)
from stud_env import Array, Hand, Rules
from stud_env.engine.state import HILO, Table
from stud_env.native.kernel import compiled, kernel
from stud_env.native.memory import on_stack
from stud_env.native.records import record_type
from stud_env.native.sets import count
from stud_env.observation.info_state import INFO_STATE, InfoState, read, read_rows
from stud_env.policies.choices import as_choices, futile_reply, narrow
from stud_env.policies.equity import estimate_equity
from stud_env.policies.protocol import check_masks
from stud_env.policies.standing import SPREAD, Spread, fill

Version = Literal[1, 2, 3]
EQUITY_KNOTS = 16
SPREAD_FEATURES, LOW_FEATURES = 31, 13  # that `describe_spread` writes, and adds in hi-lo
SAMPLES_1 = 48  # of equity, in version 1
HANDS_DEALT = 160  # for equity's samples, shared among the live hands


class Scratch(Protocol):
    """One thread's working memory. The spreads are kept, since rows often share their boards."""

    theirs: Annotated[Spread, SPREAD]
    mine: Annotated[Spread, SPREAD]
    spare: Annotated[Spread, SPREAD]
    outlooks: Annotated[Outlooks, OUTLOOKS]
    outcomes: Annotated[Array, (np.float64, len(OUTCOMES))]
    out: Annotated[FeatureWriter, FEATURE_WRITER]


SCRATCH = record_type(Scratch)


@compiled
def describe_own_cards(out: FeatureWriter, game: Table, info: InfoState, unseen: int) -> None:
    describe_pot(out, game, info)
    describe_cards(out, info.known[0] | info.common, unseen)
    write_ranks(out, info.known[0] & ~info.board[0])
    describe_seat(out, game, info, 0, unseen)


@compiled
def describe_spread(
    scratch: Scratch, spread: Spread, game: Table, info: InfoState, seat: int
) -> float:
    """The share of the pot against the hands that a seat's board allows: now, and by the river."""
    out, own, hole = scratch.out, info.known[0] | info.common, info.known[0] & ~info.board[0]
    river_next = info.street == game.river_slot < game.last_street
    # In a whole deck its own cards block little, and leaving them in lets rows share the work.
    pool = info.unseen if seat and game.last_street < 7 else info.unseen | hole
    down = info.held[seat] - count(info.board[seat]) + river_next
    fill(spread, game.variant, info.board[seat] | info.common, pool, min(down, 3))
    share = describe_standing(out, spread, game, own)
    if river_next:
        share = prospects(spread, game, own, info.unseen, scratch.outcomes)
    for mark in range(len(OUTCOMES)):
        write(out, scratch.outcomes[mark] if river_next else 0.0)
    describe_share(out, share if river_next else 0.0, 6)
    return share


@compiled
def describe_strength(
    scratch: Scratch, game: Table, info: InfoState, rival: int, version: int
) -> None:
    """Against the hands that the rival's board allows, and among those that its own does."""
    out, late, share = scratch.out, info.street >= min(game.river_slot, game.last_street), 0.0
    if version < 3:  # which outlooks have since made cheaper
        describe_spread(scratch, scratch.mine, game, info, 0)
    if version < 3 or late:
        share = describe_spread(scratch, scratch.theirs, game, info, rival)
    else:
        for _ in range(SPREAD_FEATURES + LOW_FEATURES * (game.variant == HILO)):
            write(out, 0.0)
    counted = count(info.live) == 2 and late
    if version > 2:
        equity = foresee_table(scratch.outlooks, game, info, rival)
        share = share if counted else equity
    elif not counted and game.last_street == 7:  # a small game is better learned without the noise
        share = estimate_equity(game, info, HANDS_DEALT // max(count(info.live), 2))
    write_ramps(out, share, EQUITY_KNOTS)
    write_ramps(out, share * count(info.live) / 3, 6)


@compiled
def describe(scratch: Scratch, game: Table, info: InfoState, version: int) -> None:
    out, unseen = scratch.out, info.unseen
    out.length = 0
    if version == 1 and game.last_street == 7:
        write_ramps(out, estimate_equity(game, info, SAMPLES_1), EQUITY_KNOTS)
    describe_own_cards(out, game, info, unseen)
    rival = main_rival(game, info)
    for seat in range(1, game.seats):
        if seat == rival or version == 1:
            describe_seat(out, game, info, seat, unseen)
    if version > 1:
        describe_strength(scratch, game, info, rival, version)
        describe_chips(out, game, info, rival)
        if game.last_street == 7:
            describe_field(out, game, info, rival)
    if version > 2:
        describe_equities(out, scratch.outlooks, game)
        describe_stakes(out, game, info)
        for seat in 0, rival:
            describe_upcards(out, game, info, seat)


@kernel
def _describe(start: int, stop: int, compact: Array, game: Array, at: Array, *rest: Any) -> bool:
    version, features, length, choices = rest
    info, scratch = on_stack(INFO_STATE), on_stack(SCRATCH)
    scratch.out.ranks = at[0].ranks
    for row in range(start, stop):
        if not read(compact[row], game[0], at[0], info):
            return False
        describe(scratch, game[0], info, version)
        futile = futile_reply(info, game[0], scratch.spare) if info.to_call else 0
        narrow(choices[row], info.to_call, futile)
        copy_out(scratch.out, features[row])
    length[0] = scratch.out.length
    return True


class Described(NamedTuple):
    features: Array
    """[rows, size], as bytes: 255 stands for 1."""
    choices: Array
    """The masks, narrowed as by `worth_choosing`."""


class Features:
    """Turns observations, in any form, into network inputs.

    They are the same at any number of seats. Calling it with [n, values] observations and [n, 7]
    masks gives [n, size] bytes, where 255 stands for 1, and the masks without the plays that can
    only lose.

    Args:
        rules: The game.
        version: The one that the network was trained on. In 3 the equities are counted, and in 2
            sampled. Version 1 has a block for each seat, and no chips.
    """

    def __init__(self, rules: Rules, version: Version = 2) -> None:
        self.rules, self.version = rules, version
        self._first = [part[None] for part in Hand(rules, 0).observe(0, "compact").values()]
        self.size = self._read(_describe, self._first[0], 0, as_choices(*self._first))[1]

    @cached_property
    def hidden_size(self) -> int:
        """The length of a row of `hidden`."""
        return self._read(write_hidden, self._first[0], 0)[1]

    def __call__(self, observations: Array, masks: Array) -> Described:
        choices = as_choices(observations, masks)
        return Described(self._read(_describe, observations, self.size, choices)[0], choices)

    def hidden(self, states: Array, masks: Array) -> Array:
        """For a critic: what observations with every dealt card filled in add to the features."""
        check_masks(states, masks)
        return self._read(write_hidden, states, self.hidden_size)[0]

    def _read(
        self, reader: Callable[..., bool], observations: Array, size: int, *more: Array
    ) -> tuple[Array, int]:
        """The first `size` features of each row, and how many there are."""
        features, length = np.empty((len(observations), size), np.uint8), np.zeros(1, np.int64)
        read_rows(reader, observations, self.rules, self.version, features, length, *more)
        return features, int(length[0])
