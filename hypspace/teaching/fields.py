"""The kinds of value that a puzzle's keys take, and how a mistake in one is reported."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, PlainValidator, ValidationError, ValidationInfo

from hypspace.data import Dataset, Instance
from hypspace.errors import InputError, LimitError, unknown
from hypspace.learning.settings import exact_number
from hypspace.logic import as_rule
from hypspace.logic.rules import ClassLeaf, Rule
from hypspace.logic.stored import as_stored
from hypspace.report import Text
from hypspace.sources.options import declared_values
from hypspace.spaces import named_space, space
from hypspace.teaching.answers.instances import among_known, read_instance
from hypspace.trees.criteria import Criterion, criterion_named
from hypspace.versions import Space

_WANTED = {
    "string_type": "text in quotes",
    "int_type": "a whole number",
    "float_type": "a number",
    "bool_type": "true or false",
    "tuple_type": "a list",
    "dict_type": "keys between braces",
}


class Section(BaseModel):
    """Some keys of a puzzle file, checked against the puzzle's `table`."""

    model_config = ConfigDict(frozen=True, strict=True, arbitrary_types_allowed=True, defer_build=True)

    table: Dataset = Field(repr=False)

    @classmethod
    def keys(cls) -> list[str]:
        """The keys that a file may give."""
        return [name for name in cls.model_fields if name != "table"]

    @classmethod
    def read(cls, given: Mapping[str, Any], table: Dataset, others: Iterable[str] = ()) -> Self:
        """The section, or an `InputError` with the key and the reason. `others` are keys read elsewhere."""
        mine = cls.keys()
        known = [*others, *mine]
        if strange := [key for key in given if key not in known]:
            raise unknown("key", strange[0], known)
        own = {key: tuple(each) if type(each) is list else each for key, each in given.items() if key in mine}
        try:
            section = cls(table=table, **own)
        except ValidationError as error:
            raise InputError("; ".join(map(_explained, error.errors()))) from None
        section.check_keys()
        return section

    def check_keys(self) -> None:
        """Raise `InputError` if the keys, each of the right type, make no sense together."""

    def given(self) -> dict[str, Any]:
        """The keys and the table, without what was computed from them."""
        return {key: vars(self)[key] for key in type(self).model_fields}

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "__dict__": self.given()}


def _explained(error: Mapping[str, Any]) -> str:
    key = " ".join(f"(item {part + 1})" if isinstance(part, int) else part for part in error["loc"])
    if error["type"] == "missing":
        return f"{key} is missing; add it"
    if error["type"] == "value_error":
        return f"{key}: {error['ctx']['error']}" if key else str(error["ctx"]["error"])
    wanted = f"must be {kind}" if (kind := _WANTED.get(error["type"])) else error["msg"].partition(" ")[2]
    return f"{key} {wanted}, not {repr(error['input'])[:40]}"


def _reading(
    read: Callable[[Any, Dataset], Any], *kinds: type, wanted: str = "text in quotes"
) -> PlainValidator:
    """Read a key's value with the table at hand."""

    def validate(value: Any, info: ValidationInfo) -> Any:
        # A goal is handed the space of its question, which has been read already.
        if isinstance(value, Space):
            return value
        if type(value) not in (kinds or (str,)):
            raise InputError(f"give {wanted}, not {repr(value)[:40]}")
        try:
            return read(value, info.data["table"])
        except LimitError as error:
            raise InputError(str(error)) from None

    return PlainValidator(validate)


def _space(given: str | tuple[str, ...], table: Dataset) -> Space:
    chosen = named_space(given) if isinstance(given, str) else space([_rule(text, table) for text in given])
    return chosen.over(table.domain).space


def _rule(text: str, table: Dataset) -> Rule:
    rule = as_rule(as_stored(text, table.domain), table.domain)
    if any(isinstance(part, ClassLeaf) for part in rule.walk()):
        raise InputError("a rule here says true or false; write those in place of its class leaves")
    return rule


def _instance(given: str | tuple[object, ...] | list[object], table: Dataset) -> Instance:
    try:
        return among_known(table.domain.instance(given), table.domain)
    except InputError:
        if not isinstance(given, str):
            raise
        return read_instance(given, table)


def _rows(given: str | tuple[object, ...], table: Dataset) -> tuple[int, ...]:
    words = declared_values(given)
    if not all(word.isdecimal() and len(word) < 10 for word in words) or len(set(words)) < len(words):
        raise InputError('give each row\'s number once, as in [1, 2, 4] or "1..3"')
    return tuple(table.rows(map(int, words)).numbers.tolist())


def marked_up(text: str, markdown: bool) -> Text:
    """An author's text, in which Markdown and $maths$ count only if the file says so."""
    if not markdown:
        return Text(text)
    from hypspace.report.markup import markdown_text

    return markdown_text(text)


def _words(given: object, info: ValidationInfo) -> Text:
    if not isinstance(given, str):
        raise InputError(f"give text in quotes, not {repr(given)[:40]}")
    return marked_up(given, info.data.get("markdown", False))


SpaceKey = Annotated[Space, _reading(_space, str, tuple, wanted="a space's name, or a list of rules")]
AnySpaceKey = Annotated[Space, _reading(lambda name, _: named_space(name))]
RuleKey = Annotated[Rule, _reading(_rule)]
FeatureKey = Annotated[str, _reading(lambda name, table: table.domain[name].name)]
CriterionKey = Annotated[Criterion, _reading(lambda name, _: criterion_named(name))]
InstanceKey = Annotated[
    Instance, _reading(_instance, str, tuple, list, wanted="values in quotes or in a list")
]
RowsKey = Annotated[
    tuple[int, ...], _reading(_rows, str, tuple, wanted='a list of rows, or a range as "1..3"')
]
NumberKey = Annotated[
    Fraction, _reading(lambda given, _: exact_number("it", given), int, float, str, wanted="a number")
]
WordsKey = Annotated[Text, PlainValidator(_words)]
IdKey = Annotated[str, _reading(lambda name, _: str(name).strip(), str, int)]
Natural = Annotated[int, Field(ge=0)]
Positive = Annotated[int, Field(ge=1)]
