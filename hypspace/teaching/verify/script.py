"""A student's file: taking a function out of it without running its program, and a file to begin from."""

import ast
import copy
import dis
import inspect
import json
import linecache
import re
import sys
import tokenize
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from hypspace.errors import Advice, InputError, listing, unknown
from hypspace.limits import time_left
from hypspace.teaching.verify.calls import ROLES, Argument, Call, StyledTable
from hypspace.teaching.verify.guard import Guard
from hypspace.teaching.verify.implementation import Implementation, code_blocks
from hypspace.teaching.verify.task import Task

STARTER = Advice("{} prints a file to begin from, whose call needs no guess", starter=True)
# How much longer than a call a statement may take.
_LOADING_FACTOR = 2.5
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_MAIN_GUARD = re.compile(r"__name__ (==|in) .*__main__.*|'__main__' == __name__")
# IPython's commands, which files that were exported from a notebook keep.
_MAGIC = re.compile(r"(\s*)(\w+\s*=\s*)?([%!]|\?|pip |cd ).*|(\s*)[\w.]+\?+\s*")


class Statement:
    """A top-level statement, with the global names that it `reads`, `binds`, and `alters` in place."""

    def __init__(self, node: ast.stmt, filename: str, futures: list[ast.stmt]) -> None:
        self.node, self.place = node, f"{Path(filename).name}, line {node.lineno}"
        self.code = compile(ast.Module([*futures, node], []), filename, "exec", dont_inherit=True)
        blocks = code_blocks(self.code)
        self.reads = {name for block in blocks for name in _names(block, "LOAD_GLOBAL", "LOAD_NAME")}
        self.binds = _names(self.code, "STORE_GLOBAL", "STORE_NAME")
        self.is_definition = isinstance(node, (*_DEFINITIONS, *_IMPORTS))
        self.alters = set() if self.is_definition else set(_altered(node))
        self.calls = not self.is_definition and any(isinstance(each, ast.Call) for each in ast.walk(node))
        self.is_main_block = isinstance(node, ast.If) and bool(_MAIN_GUARD.fullmatch(ast.unparse(node.test)))
        # Any code may need `from helpers import *` or `sys.path.append(…)`, though they bind no name.
        is_star = isinstance(node, ast.ImportFrom) and node.names[0].name == "*"
        self.is_setup = is_star or (isinstance(node, ast.Expr) and ast.unparse(node).startswith("sys.path."))


def _names(code: CodeType, *operations: str) -> set[str]:
    return {each.argval for each in dis.get_instructions(code) if each.opname in operations}


def _altered(statement: ast.stmt) -> Iterator[str]:
    """The names in the likes of `table[key] = 1` and `names.append("Sky")`."""
    for node in ast.walk(statement):
        target = node
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            target = node.value.func
        elif not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            continue
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
            if isinstance(target, ast.Name):
                yield target.id


class Script:
    """A Python file or a notebook. Only the statements that some function needs are ever run."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.statements: list[Statement] = []
        # Of each cell that is no Python, why not; and of each name that is left undefined, why.
        self.unreadable: list[str] = []
        self.undefined: dict[str, str] = {}
        futures: list[ast.stmt] = []
        for filename, source in _cells(path):
            try:
                for node in _parsed(source, filename):
                    self.statements.append(Statement(node, filename, futures))
                    if isinstance(node, ast.ImportFrom) and node.module == "__future__":
                        futures.append(node)
            except SyntaxError as error:
                line = linecache.getline(filename, error.lineno or 0).strip()
                place = f"{Path(filename).name}, line {error.lineno}: {line}"
                self.unreadable.append(f"{type(error).__name__}: {error.msg} ({place})")
        if self.unreadable and path.suffix.lower() != ".ipynb":
            raise InputError(f"{path.name} is not Python 3: {self.unreadable[0]}; mend that line")
        nodes = (each.node for each in self.statements)
        self.defined = list(dict.fromkeys(node.name for node in nodes if isinstance(node, _DEFINITIONS)))

    def only_function(self, task: Task, given: Path) -> str:
        """The function to verify when none is named: the starter's, or the only one in the file."""
        if _starter_name(task) in self.defined:
            return _starter_name(task)
        if not self.defined:
            raise InputError(f"{given} defines no function; write one that takes {task.takes}", STARTER)
        if len(self.defined) > 1:
            raise InputError(
                f"name the function to verify, as in {given}:NAME; it defines {listing(self.defined)}"
            )
        return self.defined[0]

    def lines_to_load(self, name: str) -> list[str]:
        """Python that defines a name: an `import`, if that finds the file and runs no work of its own."""
        works = any(each.calls and not each.is_main_block for each in self.statements)
        if not works and self.path.suffix == ".py" and self.path.stem.isidentifier():
            return [f"from {self.path.stem} import {name}"]
        return [f"from {__name__} import definition", f"{name} = definition({self.path.name!r}, {name!r})"]

    def needed_by(self, name: str) -> list[Statement]:
        """The imports, definitions and constants that a name needs. What calls it is the file's own work."""
        definitions = [each for each in self.statements if each.is_definition]
        defined = {name for each in definitions for name in each.binds}
        callers = _reached({name}, [(each.reads, each.binds) for each in definitions])

        def gives(each: Statement) -> set[str]:
            if each.is_definition:
                return each.binds
            if each.is_main_block or (each.calls and each.reads & callers):
                return set()
            # After `entropy = entropy(y)`, the function is still what is meant. `plt.show()` defines nothing.
            return (each.binds - defined) | (each.alters - defined if each.calls else each.alters)

        for each in self.statements:
            why = "the main program" if each.is_main_block else f"work that calls {name}"
            reason = f"only {why} sets it ({each.place}), and that is not run"
            self.undefined |= dict.fromkeys(each.binds - gives(each), reason)
        start = {name}.union(*(each.reads for each in self.statements if each.is_setup))
        needed = _reached(start, [(gives(each), each.reads) for each in self.statements])
        return [each for each in self.statements if gives(each) & needed or each.is_setup]

    def load(self, name: str, guard: Guard) -> Any:
        """What a name stands for. A statement that fails leaves its names undefined."""
        if not any(name in each.binds for each in self.statements):
            if self.unreadable:
                raise InputError(f"{name} is in no cell that Python can read: {listing(self.unreadable, 3)}")
            raise unknown("function", name, self.defined, of=self.path.name)
        module = sys.modules["verified_file"] = ModuleType("verified_file")
        names = vars(module)
        names["__file__"] = str(self.path)
        guard.allow(_LOADING_FACTOR)
        for each in self.needed_by(name):
            if crash := guard.run(partial(exec, each.code, names), each.place):
                why = self.undefined.get(crash.undefined or "", f"{each.place} failed with {crash.message}")
                for lost in each.binds | (each.alters & names.keys()):
                    if not inspect.ismodule(names.get(lost)) and lost not in self.defined:
                        self.undefined[lost] = why
                        names.pop(lost, None)
        guard.allow(1)
        guard.terminal.was_written = False
        if name not in names:
            raise InputError(f"{name} could not be defined: {self.undefined.get(name, 'it is not run')}")
        return names[name]

    def implementation(self, dotted: str, task: Task, guard: Guard) -> Implementation:
        """What a dotted name stands for. For a method, that is its class."""
        name, *attributes = dotted.split(".")
        code = self.load(name, guard)
        for attribute in attributes:
            if not hasattr(code, attribute):
                raise InputError(f"{name} has no {attribute}; give the name of a function or a class")
            if inspect.isclass(code) and inspect.isfunction(inspect.getattr_static(code, attribute)):
                return Implementation(code, task, guard, name, fit=attribute)
            code, name = getattr(code, attribute), f"{name}.{attribute}"
        return Implementation(code, task, guard, name)


def _reached(names: set[str], links: list[tuple[set[str], set[str]]]) -> set[str]:
    """Some names, and those that they lead to. A link leads from any of its first names to all its second."""
    while added := {name for first, second in links if first & names for name in second} - names:
        names = names | added
    return names


def _cells(path: Path) -> Iterator[tuple[str, str]]:
    """The source of a file, or of each code cell of a notebook, with a name that finds its lines."""
    try:
        if path.suffix.lower() != ".ipynb":
            with tokenize.open(path) as file:
                yield str(path), file.read()
            return
        cells = [cell for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code"]
        sources = ["".join(cell["source"]) for cell in cells]
    except (ValueError, SyntaxError, LookupError, TypeError) as error:
        kind = "a notebook" if path.suffix.lower() == ".ipynb" else "Python in UTF-8"
        raise InputError(f"{path.name} cannot be read ({error}); save it again as {kind}") from None
    for number, source in enumerate(sources, 1):
        filename = f"{path}, code cell {number}"
        linecache.cache[filename] = len(source), None, source.splitlines(True), filename
        yield filename, source


def _parsed(source: str, filename: str) -> Iterator[ast.stmt]:
    """The statements of some source, without IPython's commands, and with each import apart."""
    lines = source.split("\n")
    while True:
        try:
            body = ast.parse("\n".join(lines), filename).body
            break
        except SyntaxError as error:
            index = min(error.lineno or 1, len(lines)) - 1
            if not (magic := _MAGIC.fullmatch(lines[index])):
                raise
            lines[index] = f"{magic[1] or magic[4] or ''}pass"
    for node in body:
        if isinstance(node, _IMPORTS):
            for alias in node.names:
                single = copy.copy(node)
                single.names = [alias]
                yield single
        else:
            yield node


def definition(file: str, name: str) -> Any:
    """A function or a class from a file or a notebook, as `verify` takes it: without the file's own work."""
    with Guard(time_left()) as guard:
        return Script(Path(file)).load(name, guard)


# For each role of a starter's parameter: its name, its type, and what it holds.
_PARAMETERS = {
    "rows": ("labelled_rows", "list[list[str]]", "a list for each example: its values, and then {} or {}"),
    "names": ("feature_names", "list[str]", "the name of each feature, in the order of the values"),
    "feature index": ("feature_number", "int", "the feature to split on, counted from 0"),
    "X": ("instance_rows", "list[list[float]]", "a list of numbers for each example"),
    "y": ("row_labels", "list", "{} or {} for each example"),
    "tree": ("nested_tree", "dict | str", "{{feature: {{value: subtree}}}}, where each leaf is {} or {}"),
}


def _signature(task: Task) -> str:
    parameters = ", ".join("{}: {}".format(*_PARAMETERS[role]) for role in task.starter)
    return f"{_starter_name(task)}({parameters})"


def _starter_name(task: Task) -> str:
    return re.sub(r"\W", "_", task.name)


def _starter_call(task: Task) -> Call:
    arguments = tuple(Argument(_PARAMETERS[role][0], role, by_position=True) for role in task.starter)
    return Call(arguments, labels=(1, -1) if task.is_numeric else ("Yes", "No"))


def call_of_starter(code: Any, task: Task) -> Call | None:
    """The call that a task's starter describes, if some code has kept its signature."""
    if not inspect.isfunction(code):
        return None
    parameters = str(inspect.signature(code)).partition(" -> ")[0].replace("'", "")
    return _starter_call(task) if code.__name__ + parameters == _signature(task) else None


def starter_file(task: Task, known_as: str) -> str:
    """A file to begin from: a signature, a docstring and one example."""
    call, name = _starter_call(task), _starter_name(task)
    tables = map(call.as_given, (*task.telling_tables(), task.textbook_table))
    table = next(case for each in tables for case in task.cases(each))
    given = ", ".join(repr(ROLES[role].value(StyledTable(table, call))) for role in task.starter)
    labels = [f"{call.labels[0]!r} (positive)", repr(call.labels[1])]
    described = [f"{_PARAMETERS[role][0]}: {_PARAMETERS[role][2].format(*labels)}." for role in task.starter]
    command = f"hypspace verify FILE.py --as {known_as}"
    docstring = [f"Return {task.returns}.", "", *described, "", "For example,", f"    {name}({given})"]
    docstring += ["may return", f"    {task.expected(table)!r}"]
    body = "\n".join(f"    {line}".rstrip() for line in docstring).lstrip()
    return (
        f"# Keep the line that starts with def as it is, and check your work with: {command}\n\n\n"
        f'def {_signature(task)}:\n    """{body}\n    """\n    raise NotImplementedError\n'
    )
