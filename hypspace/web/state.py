"""A view of the live page. All of it is in the address, so the server remembers nothing."""

from dataclasses import dataclass, fields, replace
from typing import Any
from urllib.parse import parse_qsl, urlencode

from hypspace.errors import InputError, LimitError, unknown
from hypspace.limits.rendering import ADDRESS_LETTERS, BOARD_INSTANCES, FIELD_LETTERS

PANELS = ("ladder", "votes", "lattice", "separator", "tree")
# How the address spells a label that was set by a click.
LABELS: dict[str, bool | None] = {"yes": True, "no": False, "open": None}


@dataclass(frozen=True)
class State:
    """The examples are those of `table`, or else of `puzzle`, or else those that the server began with.

    `step` counts the rows seen so far, and `labels` holds each clicked instance, as in `0.1.1.0-yes`.

    >>> State.read("puzzle=xor&hide=tree_votes&step=2").hide
    ('tree', 'votes')
    """

    puzzle: str = ""
    label: str = ""
    positive: str = ""
    step: int | None = None
    labels: tuple[str, ...] = ()
    space: str = ""
    hide: tuple[str, ...] = ()
    rule: str = ""
    question: int | None = None
    answer: str = ""
    hints: int | None = None
    table: str = ""

    def __post_init__(self) -> None:
        for name in self.hide:
            if name not in PANELS:
                raise unknown("panel", name, PANELS)
        for entry in self.labels:
            if entry.partition("-")[2] not in LABELS:
                raise InputError(f"the address has the label {entry[:40]!r}; end it in -yes, -no or -open")
        if len(self.labels) > BOARD_INSTANCES:
            raise LimitError(f"more than {BOARD_INSTANCES} labels are changed; paste the table instead")

    @classmethod
    def read(cls, query: str) -> "State":
        """The state in a query string. Keys that are not its own are passed over."""
        if len(query) > ADDRESS_LETTERS:
            raise LimitError(
                f"the address is past the limit of {ADDRESS_LETTERS:,} letters; "
                "for a large table, start the page with: hypspace serve FILE"
            )
        given = dict(parse_qsl(query))
        return cls(
            **{each.name: _value(each, given[each.name]) for each in fields(cls) if each.name in given}
        )

    def query(self) -> str:
        """The query string that reads back as this state."""
        pairs = {
            key: "_".join(value) if isinstance(value, tuple) else value for key, value in vars(self).items()
        }
        return urlencode({key: value for key, value in pairs.items() if value not in ("", None)})

    @property
    def clicked(self) -> dict[str, bool | None]:
        """The label that each clicked instance now has, by its key."""
        return {key: LABELS[word] for key, _, word in (entry.partition("-") for entry in self.labels)}

    def labelled(self, key: str, label: bool | None) -> "State":
        """This state with one more click."""
        words = {value: word for word, value in LABELS.items()}
        clicked = self.clicked | {key: label}
        return replace(self, labels=tuple(f"{key}-{words[label]}" for key, label in clicked.items()))

    def toggled(self, panel: str) -> "State":
        """This state with a panel, or `all` of them, hidden or revealed."""
        if panel == "all":
            return replace(self, hide=() if self.hide else PANELS)
        return replace(self, hide=tuple(sorted({*self.hide} ^ {panel})))


def _value(field: Any, text: str) -> Any:
    if field.name not in ("table", "labels") and len(text) > FIELD_LETTERS:
        raise LimitError(f"the {field.name} is past the limit of {FIELD_LETTERS:,} letters; shorten it")
    if field.default is None:
        if not (text.isascii() and text.isdigit() and len(text) < 10):
            raise InputError(f"the {field.name} in the address is {text[:40]!r}; give a whole number")
        return int(text)
    return tuple(text.split("_")) if field.default == () else text
