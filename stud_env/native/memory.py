"""What compiled code needs of memory, and Numba has no function for."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from stud_env.native.records import Array


def on_stack(record: np.dtype[Any]) -> Any:
    """A zeroed record, which lasts until the calling function returns."""
    return np.zeros(1, record)[0]


@type_callable(on_stack)  # type: ignore[untyped-decorator]
def _type_on_stack(context: Any) -> Any:
    return lambda record: record.dtype


@lower_builtin(on_stack, types.DType)  # type: ignore[untyped-decorator]
def _lower_on_stack(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    # Numba's `alloca_once` stores a zero for each byte, which LLVM takes half a minute to merge.
    with builder.goto_entry_block():
        memory = builder.alloca(context.get_data_type(signature.return_type))
    memory.align = 16
    cgutils.memset(builder, memory, ir.IntType(64)(signature.return_type.size), 0)
    return memory


def get_word(row: Array, start: int) -> int:
    """The eight bytes from `start` as a number, the lowest first, in one instruction."""
    return int.from_bytes(row[start : start + 8].astype(np.uint8).tobytes(), "little")


def put_word(row: Array, start: int, number: int) -> None:
    """Write a number over the eight bytes from `start`, likewise."""
    row[start:].view(np.uint8)[:8] = list(int(number).to_bytes(8, "little"))


@type_callable(get_word)  # type: ignore[untyped-decorator]
def _type_get_word(context: Any) -> Any:
    return lambda row, start: types.int64(row, types.int64)


@type_callable(put_word)  # type: ignore[untyped-decorator]
def _type_put_word(context: Any) -> Any:
    return lambda row, start, number: types.none(row, types.int64, types.int64)


@lower_builtin(get_word, types.Array, types.int64)  # type: ignore[untyped-decorator]
@lower_builtin(put_word, types.Array, types.int64, types.int64)  # type: ignore[untyped-decorator]
def _lower_word(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    row, start, *number = args
    first = builder.gep(context.make_array(signature.args[0])(context, builder, row).data, [start])
    word = builder.bitcast(first, start.type.as_pointer())
    if not number:
        return builder.load(word, align=1)
    builder.store(number[0], word, align=1)
    return context.get_dummy_value()
