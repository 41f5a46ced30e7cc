"""The one way in: every source becomes a table of text, and every table is read by the same rules."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from hypspace.data import Dataset
from hypspace.errors import HypspaceError, InputError, unknown
from hypspace.sources.delimited import read_delimited
from hypspace.sources.examples import read_examples
from hypspace.sources.files import check_bytes, decode, read_file, read_standard_input
from hypspace.sources.flags import Flags, Options
from hypspace.sources.layout import find_table
from hypspace.sources.puzzles import parse_puzzle, puzzle_flags, puzzle_names, puzzle_text


def load(source: Any, **options: Unpack[Options]) -> Dataset:
    """The examples in a file or a built-in puzzle."""
    flags = Flags.of(options)
    name = os.fspath(source)
    path = None
    if name == "-":
        name = "standard input"
        with naming(name):
            data = _read(decode(read_standard_input()), flags)
    elif not os.path.isfile(name) and name in puzzle_names():  # noqa: PTH113
        with naming(name):
            data = read_puzzle(parse_puzzle(puzzle_text(name)), flags)
    elif os.path.exists(name):  # noqa: PTH110
        path = Path(name).resolve()
        with naming(name):
            text = decode(read_file(path))
            data = read_puzzle(parse_puzzle(text), flags) if name.endswith(".toml") else _read(text, flags)
        name = Path(name).name
    else:
        raise InputError(f"no file {name!r}, and {unknown('puzzle', name, puzzle_names())}")
    return replace(data, reading=replace(data.reading, source=name, path=path))


def read_text(text: str, *, name: str = "pasted text", **options: Unpack[Options]) -> Dataset:
    """The examples in a text, which is never taken as a path or a puzzle's name."""
    with naming(name):
        check_bytes(len(text))
        data = _read(text, Flags.of(options))
    return replace(data, reading=replace(data.reading, source=name))


def read_puzzle(puzzle: Mapping[str, Any], flags: Flags) -> Dataset:
    """The examples of a parsed puzzle."""
    flags = flags.over(puzzle_flags(puzzle))
    if "table" in puzzle:
        return _read(puzzle["table"], flags)
    from hypspace.sources.formulas import read_formula

    return read_formula(puzzle["formula"], puzzle.get("features"), flags)


def _read(text: str, flags: Flags) -> Dataset:
    grid = read_delimited(text.replace("\r\n", "\n").replace("\r", "\n"), flags.delimiter)
    return read_examples(find_table(grid, lambda _: flags.header), flags)


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Put the name of the source before any message."""
    try:
        yield
    except HypspaceError as error:
        raise type(error)(f"{source}: {error}") from None
