"""Confidence intervals."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from stud_env import Array

UNSEEN = math.log(2)  # what is expected so often in a sample is missed by half of all samples


def ci95(samples: Array | Sequence[float], swing: float = 0.0) -> float:
    """Half the width of a 95% interval for the mean: Student's, with room for rare swings.

    A sample that has missed the rare huge pots looks steadier than it is. So the variance is taken
    as if the sample also held UNSEEN results as far from the mean as `swing`, such as the largest
    that any seat has had. That matters little in a large sample.
    """
    count = len(samples)
    return ci95_of(float(np.var(samples, ddof=1)), count, swing) if count > 1 else math.inf


def ci95_of(variance: float, count: int, swing: float) -> float:
    """The same, from the variance of `count` samples."""
    allowed = variance + UNSEEN * swing**2 / count
    return float(stdtrit(count - 1, 0.975) * np.sqrt(allowed / count))


def plus_minus(mean: float, interval: float | None, sign: str = "+") -> str:
    """
    >>> plus_minus(1234.5, 61.2), plus_minus(4.31, 0.6, sign="")
    ('+1,234 ± 61', '4.3 ± 0.6')
    """
    places = int(0 < (interval or abs(mean) / 100) < 1)
    return f"{mean:{sign},.{places}f}" + ("" if interval is None else f" ± {interval:,.{places}f}")
