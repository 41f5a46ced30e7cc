"""The one way in: files, Python objects, puzzles and formulas as examples."""

import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from importlib import resources
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from hypspace.data import BooleanFeature, Dataset, Domain, Reading, require_domain
from hypspace.data.features import split_list
from hypspace.errors import AmbiguousError, Doubt, HypspaceError, InputError, option, unknown
from hypspace.logic import RuleLike, read_rule
from hypspace.logic.evaluation import evaluate, infer_domain
from hypspace.logic.stored import as_stored
from hypspace.report import plural, shortened
from hypspace.sources.cells import check_size
from hypspace.sources.columns import declared_feature, make_target
from hypspace.sources.examples import HeldOutReader, read_examples
from hypspace.sources.files import check_bytes, decode, encoding_of, read_file, read_standard_input
from hypspace.sources.formats import read_table
from hypspace.sources.formats.declared import data_file
from hypspace.sources.formats.objects import is_workbook
from hypspace.sources.options import FORMAT_1, Options, with_hint

# The newest format of puzzle files, and the types that it allows for the keys that make the table.
FORMAT = 1
_KINDS = {
    str: "text in quotes",
    int: "a whole number",
    bool: "true or false",
    list: "a list",
    dict: "a table",
}
_OPTIONS: dict[str, tuple[type, ...]] = {
    "label": (str, int),
    "positive": (str, int, bool),
    **dict.fromkeys(("categorical", "ignore", "keep", "text"), (list, str)),
    "header": (bool,),
    "missing": (str,),
    **dict.fromkeys(("values", "hierarchies"), (dict,)),
}
TABLE_KEYS = {"format": (int,), "table": (str,), "formula": (str,), "features": (int, list), **_OPTIONS}
# A domain, the number of features x1, x2…, or their names.
Features: TypeAlias = Domain | int | str | Iterable[str]
_WITH_NO_TABLE = {"values", "hierarchies", "categorical", "positive", "missing_numbers", "as_is"}


def load(source: Any, *, like: Dataset | None = None, **keywords: Any) -> Dataset:
    """The examples in a file, a built-in puzzle, a data frame, an array, or a list of rows or of dicts.

    The keywords are the command line's reading flags. With `like`, the source is read as those training
    examples were, and gets their features and classes. `data.reading` tells what was decided.
    A table with several sensible readings raises an `AmbiguousError`, whose `choices` are keywords.

    >>> load("playtennis", label="Wind", positive="Strong", ignore="Play")
    <playtennis: 14 examples, 3 categorical features; label Wind, positive Strong; Play ignored>
    """
    options = Options.of(keywords)
    name, path, content = _fetch(source)
    with naming(os.fspath(source) if path else name):
        path = path and data_file(path)
        data = _read(read_file(path) if path else content, options, like, path)
    return _from(name, path, data)


def read_text(content: str, *, name: str = "pasted text", **keywords: Any) -> Dataset:
    """The examples in a text of any format. It is never taken for a path or a puzzle's name."""
    options = Options.of(keywords)
    with naming(name):
        return _from(name, None, _read(content, options))


def read_puzzle(
    puzzle: Mapping[str, Any], options: Options | None = None, like: Dataset | None = None
) -> Dataset:
    """The examples of a parsed puzzle."""
    given, own, features = options or Options(), _puzzle_options(puzzle), puzzle.get("features")
    options = given if like is not None else given.over(own)
    if "table" in puzzle:
        # The format says which class of the puzzle's own label is positive, and of no other column.
        conventions = replace(FORMAT_1, obvious_positive_only=given.label is not None)
        data = _examples(puzzle["table"], replace(options, conventions=conventions), like)
    else:
        declaring = options if like is None else own
        declared = None if features is None else declared_domain(None, features, declaring)
        data = truth_table(as_stored(puzzle["formula"], declared), features, **declaring.given())
        data = data if like is None else _examples(data, options, like)
    space = puzzle.get("space")
    space = tuple(map(str, space)) if isinstance(space, list) else space and str(space)
    return replace(data, reading=replace(data.reading, space=space or None))


def puzzle_doubts(puzzle: Mapping[str, Any]) -> tuple[Doubt, ...]:
    """The questions that a parsed puzzle's table would raise, if its format did not settle them."""
    if "table" in puzzle:
        try:
            asking = replace(_puzzle_options(puzzle), conventions=replace(FORMAT_1, asks=True))
            _examples(puzzle["table"], asking, None)
        except AmbiguousError as error:
            return error.doubts
    return ()


def decode_puzzle(content: bytes) -> str:
    """The text of a puzzle file."""
    return decode(content, encoding_of(content, is_puzzle=True))


def _fetch(source: Any) -> tuple[str, Path | None, Any]:
    """The name of a source, and its path or else its content."""
    if hasattr(source, "read"):
        try:
            return Path(str(getattr(source, "name", "stream"))).name, None, source.read()
        except (OSError, ValueError) as error:
            raise InputError(f"cannot read the open file ({error}); give its path instead") from None
    if not isinstance(source, str | os.PathLike):
        return "data", None, source
    if os.fsdecode(source) == "-":
        with naming("standard input"):
            return "standard input", None, read_standard_input()
    name, path = locate(source)
    return name, path, None if path else puzzle_text(name)


def locate(source: str | os.PathLike[str]) -> tuple[str, Path | None]:
    """The short name of a file and its path, or else the name of a built-in puzzle and None."""
    name = os.fsdecode(source)
    # Unlike those of Path, these functions never raise.
    if name in puzzle_names() and not os.path.isfile(name):  # noqa: PTH113
        return name, None
    if os.path.exists(expanded := os.path.expanduser(name)):  # noqa: PTH110, PTH111
        return Path(expanded).name, Path(expanded).absolute()
    if "\n" in name:
        raise InputError("the source is a text, not a file name; read it with load(io.StringIO(text))")
    if "://" in name:
        raise InputError(f"{name} is a URL, and nothing is fetched; download the file first")
    if re.search(r"[./\\]", name):
        raise InputError(f"no file {name!r}; check its name, and the folder that you are in")
    raise InputError(f"no file and {unknown('puzzle', name, puzzle_names(), most=40)}")


def _read(content: Any, options: Options, like: Dataset | None = None, path: Path | None = None) -> Dataset:
    if isinstance(content, str | bytes):
        check_bytes(len(content))
    is_puzzle = path is not None and path.name.lower().endswith(".toml")
    notes = []
    if isinstance(content, bytes) and not is_workbook(content):
        named = options.encoding if like is None else HeldOutReader(like, options).options.encoding
        encoding = named or encoding_of(content, is_puzzle)
        content = decode(content, encoding)
        # A few letters may not tell one code page from another.
        if not named and not encoding.lower().startswith("utf") and not content.isascii():
            notes = [with_hint(f"text in {encoding}", "{} names another", encoding=...)]
    if isinstance(content, str) and (is_puzzle or re.match(r"(?:\s*+#.*+)*+\s*format\s*=", content)):
        return read_puzzle(parse_puzzle(content), options, like)
    data = _examples(content, options, like, path)
    return replace(data, reading=replace(data.reading, notes=(*data.reading.notes, *notes)))


def _examples(content: Any, options: Options, like: Dataset | None, path: Path | None = None) -> Dataset:
    if like is None:
        return read_examples(read_table(content, options, lambda _: options.header, path), options)
    reader = HeldOutReader(like, options)
    return reader.read(read_table(content, options, reader.is_header, path))


def _from(name: str, path: Path | None, data: Dataset) -> Dataset:
    original = _from(name, path, data.reading.original) if data.reading.makers else None
    return replace(data, reading=replace(data.reading, source=name, path=path, original=original))


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Put the name of the source before any message."""
    try:
        yield
    except HypspaceError as error:
        raise error.at(source) from None


def puzzle_names() -> list[str]:
    """The names of the built-in puzzles."""
    files = resources.files("hypspace.puzzles").iterdir()
    return sorted(file.name.removesuffix(".toml") for file in files if file.name.endswith(".toml"))


def puzzle_text(name: str) -> str:
    """The file of a built-in puzzle."""
    return resources.files("hypspace.puzzles").joinpath(f"{name}.toml").read_text(encoding="utf-8")


def parse_puzzle(text: str) -> dict[str, Any]:
    """A puzzle's keys, with those that make its table checked."""
    try:
        puzzle = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid TOML: {error}") from None
    version = puzzle.get("format", 0)
    _expect("format", version, (int,))
    if version > FORMAT:
        raise InputError(f"format is {version}, but this hypspace reads format {FORMAT}; upgrade it")
    if version < FORMAT:
        raise InputError(f"format is missing or wrong; start the file with format = {FORMAT}")
    for key in TABLE_KEYS.keys() & puzzle.keys():
        _expect(key, puzzle[key], TABLE_KEYS[key])
    for name, values in puzzle.get("values", {}).items():
        _expect(f"values.{name}", values, (list, str))
    for name, groups in puzzle.get("hierarchies", {}).items():
        _expect(f"hierarchies.{name}", groups, (dict,))
        for group, values in groups.items():
            _expect(f"hierarchies.{name}.{group}", values, (list,))
    if ("table" in puzzle) == ("formula" in puzzle):
        raise InputError("a puzzle has either a table or a formula; give one of the two, above any [section]")
    if "table" in puzzle and "features" in puzzle:
        raise InputError("features goes with a formula; a table names its features in its first row")
    return puzzle


def _puzzle_options(puzzle: Mapping[str, Any]) -> Options:
    """How a puzzle says that its table is to be read."""
    return Options.of({key: puzzle[key] for key in _OPTIONS if key in puzzle})


def _expect(key: str, value: object, kinds: tuple[type, ...]) -> None:
    if type(value) not in kinds:
        wanted = " or ".join(_KINDS[kind] for kind in kinds)
        raise InputError(f"{key} must be {wanted}, not {repr(value)[:40]}")
    if isinstance(value, list) and any(isinstance(item, list | dict) for item in value):
        raise InputError(f"{key} must list single names or numbers, not lists or tables")


def truth_table(formula: RuleLike, features: Features | None = None, **keywords: Any) -> Dataset:
    """Every instance, labelled by a formula. The `features` default to its own, in natural order.

    Of the keywords of `load`, it takes `values`, `hierarchies`, `categorical` and `positive`.

    >>> truth_table("a xor b").positive.tolist(), len(truth_table("x1", features=3))
    ([False, True, True, False], 8)
    """
    options = Options.of(keywords)
    domain = declared_domain(formula, features, options)
    parsed = read_rule(formula, domain, dont_cares=True)
    codes = domain.all_codes()
    truths = evaluate(parsed.rule, domain, codes)
    name = "y"
    while name in domain.names:
        name += "_"
    # Classes stand in order of first appearance, as in any other table.
    target = make_target(name, ("true", "false") if truths[0] else ("false", "true"), options.positive)
    source = f"truth table of {shortened(str(parsed.rule), 60)}"
    labels, numbers = (truths != truths[0]).astype(np.int32), np.arange(1, len(codes) + 1, dtype=np.int32)
    data = Dataset(domain, target, codes, labels, numbers, reading=Reading(source))
    if parsed.dont_cares is None:
        return data
    dont_cares = evaluate(parsed.dont_cares, domain, codes)
    left_open = data.take(dont_cares)
    notes = (plural(len(left_open), "don't-care"),)
    reading = Reading(source, notes, unlabelled=tuple(left_open.numbers.tolist()))
    unlabelled = tuple(row.instance for row in left_open)
    return replace(data.take(~dont_cares), unlabelled=unlabelled, reading=reading)


def declared_domain(
    formula: RuleLike | None, features: Features | None, options: Options | None = None
) -> Domain:
    """The domain that some features, declared values and a formula's own variables make, with no table."""
    options = options or Options()
    if extra := sorted(options.given().keys() - _WITH_NO_TABLE):
        raise InputError(f"{option(extra[0])} says how to read a table, and here is none; leave it out")
    # A data frame would pass for a list of names, its label among them.
    if isinstance(features, Domain | Dataset) or hasattr(features, "columns"):
        return require_domain(features)
    declared = {}
    for name, values in options.values.items():
        categorical = name in options.categorical or "all" in options.categorical
        declared[name] = declared_feature(name, values, categorical, options.hierarchies.get(name))
    if features is not None:
        domain = Domain(declared.get(name) or BooleanFeature(name) for name in _names(features))
    elif formula is not None:
        domain = infer_domain(read_rule(formula, dont_cares=True).parts, declared.values())
    else:
        domain = Domain(declared.values())
    for name in (*declared, *options.hierarchies, *options.categorical):
        if name not in (*domain.names, "all"):
            raise unknown("feature", name, domain.names)
    if bare := options.hierarchies.keys() - declared.keys():
        raise InputError(f"{min(bare)} has a hierarchy but no values; declare them too")
    return domain


def _names(features: int | str | Iterable[str]) -> Iterable[str]:
    if isinstance(features, str):
        if not re.fullmatch(r"\s*-?[0-9]{1,100}\s*", features):
            return split_list(features) if "," in features else features.split()
        features = int(features)
    if isinstance(features, int | np.integer):
        check_size(0, features)
        return Domain.boolean(features).names
    return features
