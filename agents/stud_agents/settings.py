"""What every run is told. Each setting's range is declared beside it, and checked at once."""

import math
from dataclasses import dataclass, fields
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Literal, Union, get_args, get_origin, get_type_hints


@dataclass(frozen=True)
class Between:
    """A setting's range, as in `stride: Annotated[int, Between(1, 1000)] = 100`."""

    low: float
    high: float


Share = Annotated[float, Between(0, 1)]
Weight = Annotated[float, Between(0, 100)]
Rate = Annotated[float, Between(1e-9, 1)]
Hands = Annotated[int, Between(1, 2**18)]
Batches = Annotated[int, Between(1, 10_000)]
Rows = Annotated[int, Between(1, 10**8)]


@dataclass(frozen=True)
class Settings:
    """What every run is told. An algorithm's own settings extend these."""

    decisions: Annotated[int, Between(1, 10**15)] = 4_000_000
    """How long to train, in the learner's decisions."""
    seed: Annotated[int, Between(0, 2**64 - 1)] = 0
    """Decides all that is random in the run."""
    device: str = "auto"
    """Where the networks run: auto (a GPU if there is one), cpu, cuda, cuda:1, mps and so on."""
    threads: Annotated[int, Between(0, 256)] = 0
    """Processor threads; 0 is one for each core."""
    checkpoint_seconds: Annotated[float, Between(0, 10**9)] = 60.0
    """How often to save the run."""
    reports: Annotated[int, Between(0, 10_000)] = 10
    """How often in the run to measure the agent, for its learning curve."""
    report_hands: Annotated[int, Between(4, 10**8)] = 20_000
    """Hands for each measurement against an opponent."""
    metered: bool = False
    """Count every decision that the engine plays for the run, if that is more than it reports."""

    def __post_init__(self) -> None:
        hints = get_type_hints(type(self), include_extras=True)
        for field in fields(self):
            value = _checked(field.name, getattr(self, field.name), hints[field.name])
            object.__setattr__(self, field.name, value)


@dataclass(frozen=True)
class WorkerSettings(Settings):
    """For an algorithm whose run can be shared among processes."""

    divided: ClassVar[tuple[str, ...]] = ()
    """The settings of which each worker takes a share, so that the run learns much as with one."""

    workers: Annotated[int, Between(0, 1024)] = 0
    """Processes that train together; 0 is one for each core or thread, if the run can use them."""


def _checked(name: str, value: Any, hint: Any) -> Any:
    kind, *marks = get_args(hint) if get_origin(hint) is Annotated else (hint,)
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType) and parts[1:] == (NoneType,):
        return None if value is None else _checked(name, value, Annotated[parts[0], None, *marks])
    if origin in (tuple, list) and parts:
        if not isinstance(value, tuple | list):
            raise ValueError(f"{name} must be a list, not {value!r}")
        each = [parts[0]] * len(value) if origin is list or parts[-1] is ... else parts
        if len(each) != len(value):
            raise ValueError(f"{name} must have {len(each)} entries, not {len(value)}")
        return origin(_checked(f"each of {name}", *pair) for pair in zip(value, each, strict=True))
    if kind in (int, float):
        span = next((mark for mark in marks if isinstance(mark, Between)), None)
        real = isinstance(value, Real) and not isinstance(value, bool)
        number = real and (isinstance(value, Integral) or math.isfinite(value))
        fits = number and (span is None or span.low <= value <= span.high)
        if not fits or (kind is int and value % 1):
            wanted = "a whole number" if kind is int else "a number"
            within = f" from {span.low:,} to {span.high:,}" if span else ""
            raise ValueError(f"{name} must be {wanted}{within}, not {value!r}")
        return kind(value)
    if origin is Literal:
        for choice in sorted(parts, key=lambda choice: choice != value):
            if str(choice).lower() == str(value).lower():
                return choice
        raise ValueError(f"{name} must be one of {', '.join(map(str, parts))}, not {value!r}")
    if kind not in (bool, str):
        raise ValueError(
            f"the setting {name} is of a type that a config cannot hold: use a number, "
            f"bool, str or Literal, a tuple of those, or `X | None`"
        )
    if not isinstance(value, kind):
        raise ValueError(f"{name} must be a {kind.__name__}, not {value!r}")
    return value
