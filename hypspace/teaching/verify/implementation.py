"""Somebody's code: what it consists of, making a call of it, and the lines of Python that do the same."""

import copy
import csv
import functools
import inspect
import linecache
import pickle
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from types import CodeType, FrameType, FunctionType
from typing import Any, NoReturn

import numpy as np

from hypspace.errors import InputError
from hypspace.teaching.verify.calls import PASSES, PREDICT, ROLES, WAYS_TO_ASK, Argument, Call, StyledTable
from hypspace.teaching.verify.guard import Crash, Guard, is_library
from hypspace.teaching.verify.tables import TrialTable
from hypspace.teaching.verify.task import FittedModel, Task

_FIT, _PREDICT = ("fit", "train", "learn"), ("predict", "classify", "__call__")
_CSV = "verify_table.csv"
# The line that each use of a library needs.
_IMPORTS = {
    "csv.writer(": "import csv",
    "random.seed(": "import random",
    "np.": "import numpy as np",
    "pd.": "import pandas as pd",
    "plain(": f"from {__name__} import plain",
}
# The global variables that are put back after a call: their types, and their largest size.
_PLAIN, _MOST_BYTES = (list, dict, set, tuple, str, int, float, bool, type(None)), 100_000


class Implementation:
    """A function, or a class or an object with a method that learns: `fit`, unless another is named."""

    def __init__(self, code: Any, task: Task, guard: Guard, name: str = "", fit: str | None = None) -> None:
        self.code, self.task, self.guard = code, task, guard
        self.name = name or getattr(code, "__name__", type(code).__name__)
        self.fit = fit or next((each for each in _FIT if inspect.isroutine(getattr(code, each, None))), None)
        if self.fit is None and not callable(code):
            raise InputError(f"{self.name} is no function, and has no method fit; give the function itself")
        functions = _own_functions(code)
        self.files = {each.__code__.co_filename for each in functions}
        self.strings = list(dict.fromkeys(_strings(functions)))
        self.words = {*self.strings, *(name for each in functions for name in _names(each))}
        self.state = SavedState(functions)
        # Of the last call: the open arguments that it used, and whether it got as far as `predict`.
        self._used: list[Argument] = []
        self._predictor, self._is_predicting = "", False

    def parameters(self) -> Iterator[tuple[Argument, Any]]:
        """Each parameter as an open argument, with its default."""
        own, of_constructor = _parameters(self.code if self.fit is None else getattr(self.code, self.fit)), []
        if self.fit is not None and inspect.isclass(self.code):
            of_constructor = _parameters(self.code)
            has_self = inspect.isfunction(inspect.getattr_static(self.code, self.fit))
            own = own[1:] if has_self else own
        for number, each in enumerate([*of_constructor, *own]):
            by_position = each.default is each.empty and each.kind != each.KEYWORD_ONLY
            yield Argument(each.name, "", number < len(of_constructor), by_position), each.default

    def run(self, call: Call, table: TrialTable, passes: int = PASSES) -> Any:
        """What a call gives: its result as plain data, a `Crash`, or the open `Argument` that it used."""
        self._used, self._is_predicting = [], False
        result = self.guard.run(lambda: self._result(call, StyledTable(table, call, passes)), (call, table))
        self.state.restore()
        if self._used:
            return self._used[0]
        return replace(result, is_in_predict=self._is_predicting) if isinstance(result, Crash) else result

    def _result(self, call: Call, styled: StyledTable) -> Any:
        values: dict[Argument, Any] = {}
        for each in call.arguments:
            values[each] = ROLES[each.role].value(styled) if each.role else _Open(each, self._used)
            if each.role == "file":
                with (self.guard.folder / _CSV).open("w", encoding="utf-8", newline="") as file:
                    csv.writer(file).writerows(values[each])
                values[each] = file.name

        def invoke(function: Callable[..., Any], of_constructor: bool = False) -> Any:
            own = [each for each in values if each.of_constructor == of_constructor]
            named = {each.name: values[each] for each in own if not each.by_position}
            return function(*(values[each] for each in own if each.by_position), **named)

        if self.fit is None:
            model, returned = invoke(self.code), None
            if not _is_students_object(model) and not inspect.isfunction(model):
                return plain(model)
        else:
            model = invoke(self.code, True) if inspect.isclass(self.code) else copy.deepcopy(self.code)
            returned = invoke(getattr(model, self.fit))
        parts = {} if returned is None or returned is model else {"result": returned}
        fitted = FittedModel(plain(parts | getattr(model, "__dict__", {})))
        if not self.task.judges_predictions or not (method := _predictor(model)):
            return fitted
        if not call.asks:
            return PREDICT
        self._predictor, self._is_predicting = method, True
        said = list(map(getattr(model, method), WAYS_TO_ASK[call.asks](styled)))
        return replace(fitted, predictions=np.array(plain(said), object).ravel().tolist())

    def lines_reached(self, call: Call, table: TrialTable) -> int:
        """How many different lines of the code a call gets to."""
        reached, tracer = set(), sys.gettrace()

        def note(frame: FrameType, *_: Any) -> Any:
            if frame.f_code.co_filename not in self.files:
                return None
            reached.add((frame.f_code.co_filename, frame.f_lineno))
            return note

        sys.settrace(note)
        try:
            self.run(call, table)
        finally:
            sys.settrace(tracer)
        return len(reached)

    def lines(self, call: Call, table: TrialTable, result: Any) -> list[str]:
        """Python that makes a call, with the same random numbers, and prints what was judged."""
        styled = StyledTable(table, call)
        name = self.name if self.name.replace(".", "_").isidentifier() else "function"
        source = (line for file in self.files for line in linecache.getlines(file))
        is_random = "random" in self.words or any("random" in line for line in source)
        lines = ["random.seed(0)", "np.random.seed(0)"] if is_random else []
        given: dict[bool, list[str]] = {True: [], False: []}
        for each in call.arguments:
            variable = f"{each.name}_" if each.name in (name, "model") else each.name
            value = _source(ROLES[each.role].value(styled))
            if each.role == "file":
                lines.append(f"with open({_CSV!r}, 'w', newline='') as f: csv.writer(f).writerows({value})")
                value = repr(_CSV)
            lines.append(f"{variable} = {value}")
            given[each.of_constructor].append(variable if each.by_position else f"{each.name}={variable}")
        first, second = (", ".join(given[of_constructor]) for of_constructor in (True, False))
        if self.fit is not None:
            made = f"{name}({first})" if inspect.isclass(self.code) else name
            lines += [f"model = {made}", f"print(plain([model.{self.fit}({second}), model]))"]
        elif call.asks or isinstance(result, FittedModel) or inspect.isgeneratorfunction(self.code):
            lines += [f"model = {name}({second})", "print(plain(model))"]
        else:
            lines.append(f"print({name}({second}))")
        if call.asks:
            instances = _source(WAYS_TO_ASK[call.asks](styled))
            lines.append(f"print([model.{self._predictor}(x) for x in {instances}])")
        return [line for sign, line in _IMPORTS.items() if sign in " ".join(lines)] + lines


class _Open:
    """Stands for an open argument. Whatever the code does with it is noted, and ends the call."""

    def __init__(self, argument: Argument, used: list[Argument]) -> None:
        self.note = lambda: used.append(argument)

    def use(self, *_: Any, **__: Any) -> NoReturn:
        object.__getattribute__(self, "note")()
        raise TypeError("this argument has no value yet")

    __getattribute__ = use


_OPERATORS = "add sub mul truediv floordiv mod pow matmul and or".split()  # noqa: SIM905
_PROTOCOLS = "bool len iter contains getitem setitem call hash index int float neg str format fspath"
for _name in (*f"{_PROTOCOLS} eq ne lt le gt ge".split(), *_OPERATORS, *(f"r{each}" for each in _OPERATORS)):
    setattr(_Open, f"__{_name}__", _Open.use)


def _parameters(function: Any) -> list[inspect.Parameter]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        raise InputError(f"the parameters of {function!r} are hidden; wrap it in a function") from None
    return [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]


def _predictor(model: Any) -> str | None:
    """The method that predicts. One that needs more than the instances is left alone."""
    name = next((name for name in _PREDICT if callable(getattr(model, name, None))), None)
    if name is None:
        return None
    parameters = _parameters(model if name == "__call__" else getattr(model, name))
    return name if sum(each.default is each.empty for each in parameters) == 1 else None


def _is_students_object(item: Any) -> bool:
    module = type(item).__module__
    if module in sys.builtin_module_names or is_library(getattr(sys.modules.get(module), "__file__", "")):
        return False
    return hasattr(item, "__dict__") and not isinstance(item, dict | list | tuple)


def plain(item: Any, within: tuple[int, ...] = ()) -> Any:
    """A result with Python's own numbers, with dicts for objects, and with lists for other collections."""
    if type(item) in (str, int, float, bool):
        return item
    # A node may know its parent.
    if type(item) is _Open or id(item) in within:
        return None
    within = (*within, id(item))
    if _is_students_object(item):
        item = vars(item)
    if isinstance(item, Mapping):
        keys = (key.item() if isinstance(key, np.generic) else key for key in item)
        return {key: plain(value, within) for key, value in zip(keys, item.values(), strict=True)}
    if hasattr(item, "tolist") and not inspect.isclass(item):
        return plain(item.tolist(), within)
    if isinstance(item, set | frozenset):
        return sorted((plain(each, within) for each in item), key=repr)
    if isinstance(item, list | tuple | filter | map | zip) or inspect.isgenerator(item):
        return [plain(each, within) for each in item]
    return item


def _source(value: Any) -> str:
    """Python that makes an argument."""
    if hasattr(value, "columns"):
        kind = ", dtype=object" if all(dtype == np.dtype(object) for dtype in value.dtypes) else ""
        return f"pd.DataFrame({value.to_numpy(object).tolist()}, columns={list(value.columns)}{kind})"
    if hasattr(value, "tolist"):
        kind = ", dtype=object" if value.dtype == object else ""
        if isinstance(value, np.ndarray):
            return f"np.array({value.tolist()}{kind})"
        return f"pd.Series({value.tolist()}, name={value.name!r}{kind})"
    if isinstance(value, list):
        return f"[{', '.join(map(_source, value))}]"
    if isinstance(value, tuple) and len(value) > 1:
        return f"({', '.join(map(_source, value))})"
    return repr(value)


def _own_functions(code: Any) -> list[FunctionType]:
    """The student's functions and methods that some code can reach."""
    found: list[FunctionType] = []
    seen, waiting = set(), [code if callable(code) else type(code)]
    while waiting:
        item = waiting.pop()
        if id(item) in seen:
            continue
        seen.add(id(item))
        if isinstance(item, functools.partial):
            waiting.append(item.func)
        elif inspect.ismethod(item) or isinstance(item, staticmethod | classmethod):
            waiting += [item.__func__, type(getattr(item, "__self__", None))]
        elif inspect.isclass(item):
            waiting += vars(item).values()
        elif inspect.isfunction(item) and not is_library(item.__code__.co_filename):
            found.append(item)
            for value in _referred(item).values():
                # Of a module, such as a file of helpers, only what the function names.
                waiting += map(vars(value).get, _names(item)) if inspect.ismodule(value) else [value]
            with suppress(ValueError):
                waiting += [cell.cell_contents for cell in item.__closure__ or ()]
    return found


def code_blocks(code: CodeType) -> Iterator[CodeType]:
    """Some compiled code, and that of the functions and classes in it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_blocks(constant)


def _names(function: FunctionType) -> list[str]:
    """The variables and attributes that a function names."""
    blocks = code_blocks(function.__code__)
    return [name for block in blocks for name in (*block.co_varnames, *block.co_cellvars, *block.co_names)]


def _referred(function: FunctionType) -> dict[str, Any]:
    names = (name for block in code_blocks(function.__code__) for name in block.co_names)
    return {name: function.__globals__[name] for name in names if name in function.__globals__}


def _strings(functions: list[FunctionType]) -> list[str]:
    """The strings in some functions, in their defaults, and in the global variables that they use."""
    items: list[Any] = []
    for function in functions:
        items += [*(function.__defaults__ or ()), *_referred(function).values()]
        items += [constant for block in code_blocks(function.__code__) for constant in block.co_consts]
    items += [each for item in items if isinstance(item, tuple | frozenset) for each in sorted(item, key=str)]
    return [item for item in items if isinstance(item, str)]


class SavedState:
    """The global variables and default arguments of some functions, so that each call is like the first."""

    def __init__(self, functions: list[FunctionType]) -> None:
        self.changed: set[str] = set()
        self._saved: list[tuple[FunctionType, str, bytes]] = []
        for function in functions:
            variables = {name: value for name, value in _referred(function).items() if type(value) in _PLAIN}
            if any(isinstance(default, list | dict | set) for default in function.__defaults__ or ()):
                variables["__defaults__"] = function.__defaults__
            for name, value in variables.items():
                if 0 < len(pickled := _pickled(value)) < _MOST_BYTES:
                    self._saved.append((function, name, pickled))

    def restore(self) -> None:
        """Put back whatever a call has changed."""
        for function, name, pickled in self._saved:
            is_default = name == "__defaults__"
            now = function.__defaults__ if is_default else function.__globals__.get(name)
            if _pickled(now) != pickled and repr(now) != repr(before := pickle.loads(pickled)):
                self.changed.add(f"a default argument of {function.__name__}" if is_default else name)
                if is_default:
                    function.__defaults__ = before
                else:
                    function.__globals__[name] = before


def _pickled(value: Any) -> bytes:
    with suppress(Exception):
        return pickle.dumps(value)
    return b""
