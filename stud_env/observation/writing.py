"""What the environments' kernels call: a seat's observation in any form, and its mask."""

from typing import Annotated, Any, Protocol

import numpy as np
from numba import types

from stud_env.engine.state import CHECK_CALL, NOBODY, NUM_ACTIONS, Table
from stud_env.native.kernel import by_types, compiled, inlined
from stud_env.native.memory import on_stack
from stud_env.native.records import Array, record_type
from stud_env.native.sets import has, only
from stud_env.observation.compact import write_compact
from stud_env.observation.counts import count_up
from stud_env.observation.fields import Fields, Offsets, compact_fields
from stud_env.observation.one_hot import expand
from stud_env.rules import MAX_CHIPS, MAX_RAISES, MAX_SEATS, Rules

LARGEST_GAME = Rules(MAX_SEATS, ante=MAX_CHIPS, big_bet=MAX_CHIPS, max_raises=MAX_RAISES)


class Longest(Protocol):
    """Room for the compact observation of any game."""

    compact: Annotated[Array, (np.uint8, Fields(compact_fields(LARGEST_GAME)).size)]


LONGEST = record_type(Longest)


def write_one_hot(compact: Array, at: Offsets, as_counts: None, out: Array) -> None:
    for index in range(at.one_hot.end):
        out[index] = 0
    expand(compact, at, out)


def write_counts(compact: Array, at: Offsets, as_counts: bool, out: Array) -> None:
    for index in range(at.counts.end):
        out[index] = 0
    count_up(compact, at, out)


@by_types
def write_vector(compact: Any, at: Any, as_counts: Any, out: Any) -> Any:
    """`as_counts` is True or None, whose types differ, so that only the form in use is compiled."""
    return write_one_hot if as_counts in (None, types.none) else write_counts


def _write_bytes(
    table: Table, viewer: int, sees_all: bool, at: Offsets, _: Any, out: Array
) -> None:
    write_compact(table, viewer, sees_all, at, out)


def _write_floats(
    table: Table, viewer: int, sees_all: bool, at: Offsets, as_counts: Any, out: Array
) -> None:
    compact = on_stack(LONGEST).compact
    write_compact(table, viewer, sees_all, at, compact)
    write_vector(compact, at, as_counts, out)


@by_types
def write_observation(
    table: Any, viewer: Any, sees_all: Any, at: Any, as_counts: Any, out: Any
) -> Any:
    """Bytes get the compact form, and floats a vector that is made from it."""
    return _write_bytes if out.dtype in (np.uint8, types.uint8) else _write_floats


@compiled
def mask_for(table: Table, viewer: int) -> int:
    """Samplers fail on an empty mask, so a finished hand allows CHECK_CALL."""
    if table.actor == NOBODY:
        return only(CHECK_CALL)
    return table.legal if viewer == table.actor else 0


@inlined
def write_mask(actions: int, out: Array) -> None:
    for action in range(NUM_ACTIONS):
        out[action] = has(actions, action)
