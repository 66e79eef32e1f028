"""What every run is told. Each setting's range is declared beside it, and checked at once."""

import math
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints


@dataclass(frozen=True)
class Range:
    low: float
    high: float


Share = Annotated[float, Range(0, 1)]
Weight = Annotated[float, Range(0, 100)]
Hands = Annotated[int, Range(1, 2**18)]
Batches = Annotated[int, Range(1, 10_000)]
Rows = Annotated[int, Range(1, 10**8)]


@dataclass(frozen=True)
class Settings:
    decisions: Annotated[int, Range(1, 10**15)] = 4_000_000
    """How long to train, in the learner's decisions."""
    seed: Annotated[int, Range(0, 2**64 - 1)] = 0
    device: str = "auto"
    """Where the networks run: auto (a GPU if there is one), cpu, cuda, cuda:1, mps and so on."""
    threads: Annotated[int, Range(0, 256)] = 0
    """Processor threads; 0 is one for each core."""
    checkpoint_seconds: Annotated[float, Range(0, 10**9)] = 60.0
    reports: Annotated[int, Range(0, 10_000)] = 10
    """How often in the run to measure the agent, for its learning curve."""
    report_hands: Annotated[int, Range(4, 10**8)] = 20_000
    """Hands for each measurement against an opponent."""

    def __post_init__(self) -> None:
        hints = get_type_hints(type(self), include_extras=True)
        for field in fields(self):
            value = _checked(field.name, getattr(self, field.name), hints[field.name])
            object.__setattr__(self, field.name, value)


def _checked(name: str, value: Any, hint: Any) -> Any:
    kind, *marks = get_args(hint) if get_origin(hint) is Annotated else (hint,)
    if kind in (int, float):
        span = next((mark for mark in marks if isinstance(mark, Range)), None)
        real = isinstance(value, Real) and not isinstance(value, bool)
        number = real and (isinstance(value, Integral) or math.isfinite(value))
        fits = number and (span is None or span.low <= value <= span.high)
        if not fits or (kind is int and value % 1):
            wanted = "a whole number" if kind is int else "a number"
            within = f" from {span.low:,} to {span.high:,}" if span else ""
            raise ValueError(f"{name} must be {wanted}{within}, not {value!r}")
        return kind(value)
    if get_origin(kind) is Literal and value not in get_args(kind):
        choices = ", ".join(map(str, get_args(kind)))
        raise ValueError(f"{name} must be one of {choices}, not {value!r}")
    if kind in (bool, str) and not isinstance(value, kind):
        raise ValueError(f"{name} must be a {kind.__name__}, not {value!r}")
    return value
