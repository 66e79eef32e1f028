"""Small sets held as the bits of an integer: seats, actions, ranks and cards."""

from typing import Any

from numba import types
from numba.extending import lower_builtin, type_callable

from stud_env.native.kernel import compiled


def count(members: int) -> int:
    return int(members).bit_count()


@type_callable(count)  # type: ignore[untyped-decorator]
def _type_count(context: Any) -> Any:
    return lambda members: types.int64


@lower_builtin(count, types.Integer)  # type: ignore[untyped-decorator]
def _lower_count(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Numba has no `int.bit_count`, and the processor has an instruction for it."""
    return builder.ctpop(context.cast(builder, args[0], signature.args[0], types.int64))


@compiled
def only(member: int) -> int:
    return 1 << member


@compiled
def has(members: int, member: int) -> bool:
    return (members >> member) & 1 == 1


@compiled
def first(members: int) -> int:
    return count((members & -members) - 1)


@compiled
def highest(members: int, keep: int) -> int:
    spare = count(members) - keep
    while spare > 0 and members:  # a counted loop would be unrolled, to its cost
        members, spare = members & (members - 1), spare - 1
    return members


@compiled
def lowest(members: int, keep: int) -> int:
    return members ^ highest(members, count(members) - keep)
