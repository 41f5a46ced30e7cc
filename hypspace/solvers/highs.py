"""Setting up and running HiGHS."""

from typing import Any

import highspy
import numpy as np
from numpy.typing import ArrayLike, NDArray

from hypspace.limits import check_time, time_left


def new_model(costs: NDArray[Any], lower: ArrayLike, upper: ArrayLike) -> highspy.Highs:
    """A silent model that minimises the cost of bounded variables, with no rows yet."""
    model, count = highspy.Highs(), len(costs)
    model.setOptionValue("output_flag", False)
    model.setOptionValue("threads", 1)
    # Presolve would throw away the basis between runs, and the ray that shows infeasibility.
    model.setOptionValue("presolve", "off")
    model.addVars(count, np.full(count, lower, float), np.full(count, upper, float))
    model.changeColsCost(count, np.arange(count, dtype=np.int32), costs.astype(float))
    return model


def add_rows(model: highspy.Highs, matrix: NDArray[Any], lower: ArrayLike, upper: ArrayLike) -> None:
    """Demand that `lower <= matrix @ variables <= upper`."""
    count = len(matrix)
    rows, columns = np.nonzero(matrix)
    starts = np.searchsorted(rows, np.arange(count)).astype(np.int32)
    bounds = np.full(count, lower, float), np.full(count, upper, float)
    model.addRows(
        count, *bounds, len(rows), starts, columns.astype(np.int32), matrix[rows, columns].astype(float)
    )


def run(model: highspy.Highs, share: float = 1.0) -> NDArray[np.float64]:
    """The values that HiGHS reaches in a share of the time left. Nothing says that they are feasible."""
    check_time()
    model.setOptionValue("time_limit", model.getRunTime() + time_left() * share + 0.01)
    model.run()
    return finite(model.getSolution().col_value, model.getNumCol())


def run_whole(model: highspy.Highs, whole: int, branches: int, share: float) -> list[int]:
    """The same, for the first variables, which have to be whole numbers."""
    model.changeColsIntegrality(whole, np.arange(whole, dtype=np.int32), np.ones(whole, np.uint8))
    model.setOptionValue("presolve", "on")
    model.setOptionValue("mip_max_nodes", branches)
    return [round(value) for value in run(model, share)[:whole].tolist()]


def finite(values: ArrayLike, count: int) -> NDArray[np.float64]:
    """`count` finite numbers, whatever a failed run has left behind."""
    array = np.asarray(values, float)
    return array if len(array) == count and np.isfinite(array).all() else np.zeros(count)
