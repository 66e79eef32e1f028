"""A hint to the processor, for which Numba has no function."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable

from stud_env.native.kernel import inlined
from stud_env.native.records import Array

CACHE_LINE = 64
FOR_WRITING, INTO_SECOND_LEVEL, DATA = 1, 2, 1


def _prefetch(address: int) -> None:
    """It cannot fault, whatever the address."""


@type_callable(_prefetch)  # type: ignore[untyped-decorator]
def _type_prefetch(context: Any) -> Any:
    return lambda address: types.none


@lower_builtin(_prefetch, types.Integer)  # type: ignore[untyped-decorator]
def _lower_prefetch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    operands = [builder.inttoptr(args[0], ir.IntType(8).as_pointer())]
    operands += map(ir.IntType(32), (FOR_WRITING, INTO_SECOND_LEVEL, DATA))
    shape = ir.FunctionType(ir.VoidType(), [operand.type for operand in operands])
    builder.call(builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=shape), operands)
    return context.get_dummy_value()


@inlined
def prefetch(rows: Array, row: int, offset: int, lines: int) -> None:
    """Start fetching part of a row that will soon be written. The row need not exist."""
    address = int(np.int64(rows.ctypes.data)) + row * rows.strides[0] + offset
    for line in range(lines):
        _prefetch(address + line * CACHE_LINE)
