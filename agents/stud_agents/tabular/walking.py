"""Branching the engine: saving a table's state, and going back to it."""

import numpy as np

from stud_env import Array
from stud_env.engine.state import LOG_OFFSET
from stud_env.native.kernel import compiled

MAX_DEPTH = 64  # of a heads-up hand, in actions
# The log is last in the record and only ever grows, so what precedes it is the whole state.
STATE_WORDS = LOG_OFFSET // 8


def as_words(records: Array) -> Array:
    """[tables, words]: the same memory as the records."""
    return records.view(np.int64).reshape(len(records), -1)


@compiled
def copy_state(source: Array, destination: Array) -> None:
    for word in range(STATE_WORDS):
        destination[word] = source[word]
