"""Linear and integer programs, solved in floating point by HiGHS. No other file touches highspy.

Callers verify every answer exactly, so a poor solution can cost time but cannot make a result wrong.
"""

import sys
import weakref
from threading import Event
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hypspace.errors import HypspaceError
from hypspace.limits import check_time, time_left
from hypspace.solvers.worker import interruptibly

Floats = NDArray[np.float64]

# A linear program with fewer coefficients is solved too quickly to be worth interrupting.
_QUICK = 20_000


class SparseRows(NamedTuple):
    """A matrix in compressed sparse row form: where each row starts among the `columns` and `values`."""

    starts: NDArray[Any]
    columns: NDArray[Any]
    values: NDArray[Any]

    @classmethod
    def of(cls, matrix: NDArray[Any]) -> "SparseRows":
        """The entries of a matrix that are not zero."""
        rows, columns = np.nonzero(matrix)
        return cls(np.searchsorted(rows, np.arange(len(matrix))), columns, matrix[rows, columns])


class LpSolution(NamedTuple):
    """A value for each variable, and a dual for each row. Those that the solver does not have are zero.

    If the program is infeasible, the duals are a ray of the dual program, which shows why.
    """

    optimal: bool
    values: Floats
    duals: Floats


class LinearProgram:
    """Minimise `costs @ x`, with `lower <= x <= upper`. Each solve starts from the one before.

    With `branches`, each variable that has a cost has to be whole. A solve then gives the best found in so
    many branches, which may be infeasible.
    """

    def __new__(cls, *_: Any, **__: Any) -> "LinearProgram":
        """In a browser, a program is solved by the WebAssembly build of HiGHS."""
        return super().__new__(WasmLinearProgram if sys.platform == "emscripten" else cls)

    def __init__(self, costs: NDArray[Any], lower: ArrayLike, upper: ArrayLike, branches: int = 0) -> None:
        import highspy

        self._model, self._variables = highspy.Highs(), np.arange(len(costs), dtype=np.int32)
        self._is_whole = branches > 0
        for name, value in {"threads": 1, **_options(branches)}.items():
            _check(self._model.setOptionValue(name, value))
        _check(self._model.addVars(len(costs), *bounds(len(costs), lower, upper)))
        _check(self._model.changeColsCost(len(costs), self._variables, costs.astype(float)))
        if branches:
            is_whole = np.array(costs != 0, np.uint8)
            _check(self._model.changeColsIntegrality(len(costs), self._variables, is_whole))

    def add_rows(self, rows: SparseRows, lower: ArrayLike, upper: ArrayLike) -> None:
        """Require `lower <= rows @ x <= upper`."""
        count, values = len(rows.starts), rows.values.astype(float)
        low, high = bounds(count, lower, upper)
        _check(self._model.addRows(count, low, high, len(values), rows.starts, rows.columns, values))

    def set_bounds(self, lower: ArrayLike, upper: ArrayLike) -> None:
        """Replace the bounds of all variables."""
        count = len(self._variables)
        _check(self._model.changeColsBounds(count, self._variables, *bounds(count, lower, upper)))

    def solve(self, share: float = 1) -> LpSolution:
        """Solve within a `share` of the time left."""
        check_time()
        model = self._model
        _check(model.setOptionValue("time_limit", model.getRunTime() + time_left() * share + 0.01))
        (_run_here if model.getNumNz() < _QUICK and not self._is_whole else _run_in_thread)(model)
        status, solution = model.getModelStatus().name, model.getSolution()
        if status in ("kNotset", "kLoadError", "kModelError"):
            raise HypspaceError(f"the solver HiGHS did not start ({status}); try reinstalling highspy")
        has_ray = status == "kInfeasible" and not self._is_whole
        duals = model.getDualRay()[2] if has_ray else solution.row_dual  # type: ignore[attr-defined]
        values = _finite(solution.col_value, len(self._variables))
        return LpSolution(status == "kOptimal", values, _finite(duals, model.getNumRow()))


def _options(branches: int) -> dict[str, Any]:
    # For a linear program, presolve would throw away the basis between runs, and the ray.
    search = {"mip_max_nodes": branches, "mip_rel_gap": 0.0} if branches else {"presolve": "off"}
    return {"output_flag": False, **search}


def _run_here(model: Any) -> None:
    # HiGHS keeps one pool of threads, and refuses any later model, ours or a user's, that wants another size.
    model.resetGlobalScheduler(True)
    model.run()
    model.resetGlobalScheduler(True)


def _run_in_thread(model: Any) -> None:
    """HiGHS can go for seconds without reading a clock, so it is told to stop, but not waited for."""
    abandoned = Event()
    for callback in (model.cbSimplexInterrupt, model.cbMipInterrupt):
        callback.clear()
        callback.subscribe(lambda event: event.interrupt(abandoned.is_set()))
    try:
        interruptibly(lambda: _run_here(model))
    finally:
        abandoned.set()


def _check(status: Any) -> None:
    if status.name == "kError":
        raise HypspaceError("the solver HiGHS refused a program; try reinstalling highspy")


def bounds(count: int, lower: ArrayLike, upper: ArrayLike) -> tuple[Floats, Floats]:
    """A lower and an upper bound for each of `count` variables or rows."""
    return np.full(count, lower, float), np.full(count, upper, float)


def _finite(values: ArrayLike, count: int) -> Floats:
    """`count` finite numbers, whatever a failed run has left behind."""
    array = np.asarray(values, float)
    return array if len(array) == count and np.isfinite(array).all() else np.zeros(count)


class WasmLinearProgram(LinearProgram):
    """Python's keyword arguments arrive in JavaScript as one object, and numpy's arrays as typed arrays."""

    def __init__(self, costs: NDArray[Any], lower: ArrayLike, upper: ArrayLike, branches: int = 0) -> None:
        from highs_js import highs  # The site's worker registers this module.

        self._statuses, self._is_whole = highs.constants.modelStatus, branches > 0
        self._js, self._columns, self._rows = highs.createModel(), len(costs), 0
        weakref.finalize(self, self._js.dispose)
        self._js.options.set(**_options(branches))
        self._js.addVars(*map(_to_js, bounds(len(costs), lower, upper)))
        self._js.changeColsCost(_first(len(costs)), _to_js(costs.astype(float)))
        if branches:
            self._js.changeColsIntegrality(_first(len(costs)), _to_js(np.array(costs != 0, np.int32)))

    def add_rows(self, rows: SparseRows, lower: ArrayLike, upper: ArrayLike) -> None:
        count = len(rows.starts)
        matrix = {
            "format": "csr",
            "numRows": count,
            "numCols": self._columns,
            "starts": np.append(rows.starts, len(rows.values)).astype(np.int32),
            "indices": rows.columns.astype(np.int32),
            "values": rows.values.astype(float),
        }
        low, high = map(_to_js, bounds(count, lower, upper))
        self._js.addRows(lower=low, upper=high, matrix=_to_js(matrix))
        self._rows += count

    def set_bounds(self, lower: ArrayLike, upper: ArrayLike) -> None:
        self._js.changeColsBounds(_first(self._columns), *map(_to_js, bounds(self._columns, lower, upper)))

    def solve(self, share: float = 1) -> LpSolution:
        check_time()
        self._js.options.set(time_limit=self._js.getRunTime() + time_left() * share + 0.01)
        status, solution = self._js.run().modelStatus, self._js.getSolution()
        ray = self._js.getDualRay() if status == self._statuses.infeasible and not self._is_whole else None
        duals = solution.rowDual if ray is None else ray.to_py()["values"]
        values = _finite(list(solution.colValue), self._columns)
        return LpSolution(status == self._statuses.optimal, values, _finite(list(duals), self._rows))


def _first(count: int) -> Any:
    return _to_js({"kind": "range", "from": 0, "to": count - 1})


def _to_js(value: object) -> Any:
    from pyodide.ffi import to_js

    return to_js(value)
