"""Confidence intervals."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from stud_env.engine.state import Array


def ci95(samples: Array | Sequence[float]) -> float:
    """Half the width of the 95% Student's t interval for the mean of two or more samples."""
    count = len(samples)
    return float(stdtrit(count - 1, 0.975) * np.std(samples, ddof=1) / np.sqrt(count))
