"""Going over the rows again and again: in which order, how often, and why it ended."""

from collections.abc import Iterator, Sequence
from enum import Enum

import numpy as np

from hypspace.learning.settings import Settings
from hypspace.limits import check_time
from hypspace.limits.learners import FEWEST_PASSES, MOST_PASSES, ROW_VISITS


class Ending(Enum):
    """Why a learner stopped."""

    CONVERGED = "converged"
    CYCLES = "cycles"
    DIVERGED = "diverged"
    OUT_OF_PASSES = "out of passes"


def passes_over(rows: int, settings: Settings, most: int = MOST_PASSES) -> Iterator[Sequence[int]]:
    """For each pass, the places of the rows in the order that they are taken."""
    passes = settings.passes or min(max(ROW_VISITS // rows, FEWEST_PASSES), most)
    random = np.random.default_rng(settings.seed)
    for number in range(1, passes + 1):
        check_time(f"pass {number:,}")
        yield random.permutation(rows).tolist() if settings.shuffle else range(rows)
