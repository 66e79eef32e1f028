"""NumPy records, declared as Protocols so that compiled code reads them by name and is typed."""

from typing import Annotated, Any, get_type_hints

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Number = Annotated[int, np.int64]
Small = Annotated[int, np.int16]
Tiny = Annotated[int, np.int8]
Flag = Annotated[bool, np.bool_]
Rate = Annotated[float, np.float64]


def record_type(protocol: type) -> np.dtype[Any]:
    """The NumPy record that a Protocol's annotations describe."""
    hints = get_type_hints(protocol, include_extras=True)
    members = [(name, np.dtype(hint.__metadata__[0])) for name, hint in hints.items()]
    if numba.config.DISABLE_JIT:  # Numba widens small integers as it reads them, and NumPy does not
        members = [
            (n, np.dtype((np.int64, t.shape)) if t.base.kind == "i" else t) for n, t in members
        ]
    return np.dtype((np.record, np.dtype(members, align=True)))


def offset_of(record: np.dtype[Any], field: str) -> int:
    """In bytes."""
    return int(dict(record.fields or {})[field][1])
