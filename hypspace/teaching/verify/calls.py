"""The ways to call somebody's code: what each parameter may stand for, and in which containers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hypspace.teaching.verify.tables import Labels, TrialTable
from hypspace.teaching.verify.task import Reading
from hypspace.textbook.id3 import entropy, split

# The passes that a learner is allowed.
PASSES = 20
# The containers that rows can come in. `arrays` are what `np.array(frame)` gives, or floats.
STYLES = ("lists", "arrays", "dicts", "frames", "tuples", "plain arrays")
_STYLE_WORDS = {"arrays": "numpy arrays", "plain arrays": "numpy arrays", "frames": "pandas objects"}


class StyledTable:
    """A table as a call hands it over. Every role gets new copies."""

    def __init__(self, table: TrialTable, call: "Call", passes: int = PASSES) -> None:
        if call.has_ones:
            examples = tuple(((1, *x), positive) for x, positive in table.examples)
            names, values = ("one", *table.names), ((1,), *table.values)
            table = replace(table, examples=examples, names=names, values=values)
        self.table, self.style, self.passes = table, call.style, passes
        self.header = (*table.names, table.label_name)
        self.X = [x for x, _ in table.examples]
        self.y = [table.label(positive) for _, positive in table.examples]
        self.counts = [self.y.count(label) for label in table.labels]
        self.proportions = [count / len(self.y) for count in self.counts]
        # The feature that is asked about, and its column.
        self.feature, self.asked = table.names[table.asked], [x[table.asked] for x in self.X]

    def matrix(self, rows: Sequence[Sequence[Any]], header: Sequence[str]) -> Any:
        """Some rows in this style."""
        is_text = [isinstance(value, str) for value in rows[0]]
        if self.style == "frames":
            import pandas as pd

            return pd.DataFrame(list(map(list, rows)), None, list(header), object if all(is_text) else None)
        if self.style.endswith("arrays"):
            return np.array(rows, None if self.style == "plain arrays" else object if any(is_text) else float)
        if self.style == "dicts":
            return [dict(zip(header, row, strict=True)) for row in rows]
        return list(map(self.column, rows))

    def column(self, items: Sequence[Any], name: str = "") -> Any:
        """One column in this style."""
        dtype = object if isinstance(items[0], str) and self.style != "plain arrays" else None
        if self.style == "frames":
            import pandas as pd

            return pd.Series(list(items), name=name, dtype=dtype)
        if self.style.endswith("arrays"):
            return np.array(items, dtype)
        return tuple(items) if self.style == "tuples" else list(items)

    def each_instance(self) -> list[Any]:
        """The rows without their labels, one by one. Those of a frame are dicts."""
        if self.style == "frames":
            return [x for x, _ in self.table.named_examples]
        return list(self.matrix(self.X, self.table.names))

    def label_first(self) -> Any:
        """The rows, each with its label moved to the front."""
        header, *rows = ([row[-1], *row[:-1]] for row in (self.header, *self.table.rows))
        return self.matrix(rows, header)

    def subsets(self) -> list[Any]:
        """The labels, split by the feature that is asked about."""
        parts = split(self.table.named_examples, self.feature).values()
        return [self.column([label for _, label in part]) for part in parts]


@dataclass(frozen=True)
class Role:
    """What a parameter may stand for. A role that hands over the examples is one form that code `takes`."""

    words: str
    value: Callable[[StyledTable], Any]
    takes: str = ""


ROLES = {
    "rows": Role("the rows with the label last", lambda p: p.matrix(p.table.rows, p.header), "rows"),
    "label first": Role("the rows with the label first", StyledTable.label_first, "rows"),
    "header and rows": Role(
        "the header and the rows", lambda p: p.matrix([p.header, *p.table.rows], p.header), "rows"
    ),
    "X": Role("the rows without labels", lambda p: p.matrix(p.X, p.table.names), "xy"),
    "y": Role("the labels", lambda p: p.column(p.y, p.table.label_name), "xy"),
    "y column": Role("the labels as a column", lambda p: p.matrix([[y] for y in p.y], ["y"]), "xy"),
    "pairs": Role("(x, label) pairs", lambda p: list(zip(p.each_instance(), p.y, strict=True)), "pairs"),
    "file": Role("the name of a CSV file", lambda p: [list(p.header), *p.table.rows], "file"),
    "tree": Role("the tree as a nested dict", lambda p: p.table.tree(), "tree"),
    "counts": Role("the count of each label", lambda p: p.column(p.counts), "counts"),
    "counts above 0": Role("the counts above 0", lambda p: p.column([n for n in p.counts if n]), "counts"),
    "positives": Role("the number of positive rows", lambda p: p.counts[0], "counts"),
    "negatives": Role("the number of negative rows", lambda p: p.counts[1], "counts"),
    "proportions": Role("the proportion of each label", lambda p: p.column(p.proportions), "proportions"),
    "proportions above 0": Role(
        "the proportions above 0", lambda p: p.column([n for n in p.proportions if n]), "proportions"
    ),
    "proportion": Role("the proportion of positive rows", lambda p: p.proportions[0], "proportions"),
    "negative proportion": Role("the proportion of negative rows", lambda p: p.proportions[1], "proportions"),
    "all rows": Role("the rows again", lambda p: p.matrix(p.table.rows, p.header)),
    "feature": Role("the feature's name", lambda p: p.feature),
    "feature index": Role("the feature's index", lambda p: p.table.asked),
    "column": Role("the feature's column", lambda p: p.column(p.asked, p.feature)),
    "column list": Role("the feature's column as a list", lambda p: list(p.asked)),
    "subsets": Role("the labels of each branch", StyledTable.subsets),
    "left": Role("the labels of one branch", lambda p: p.subsets()[0]),
    "right": Role("the labels of the other", lambda p: p.subsets()[1]),
    "names": Role("the features' names", lambda p: list(p.table.names)),
    "set of names": Role("a set of the features' names", lambda p: set(p.table.names)),
    "indices": Role("the features' indices", lambda p: [*range(p.table.width)]),
    "header": Role("the columns' names", lambda p: list(p.header)),
    "label name": Role("the label's name", lambda p: p.table.label_name),
    "label index": Role("the label's index", lambda p: p.table.width),
    "values": Role("each feature's values", lambda p: list(map(list, p.table.values))),
    "values by name": Role(
        "a dict of each feature's values",
        lambda p: dict(zip(p.table.names, map(list, p.table.values), strict=True)),
    ),
    "width": Role("the number of features", lambda p: p.table.width),
    "total": Role("the number of rows", lambda p: len(p.y)),
    "positive": Role("the positive label", lambda p: p.table.labels[0]),
    "negative": Role("the negative label", lambda p: p.table.labels[1]),
    "classes": Role("the two labels", lambda p: list(p.table.labels)),
    "entropy": Role("the entropy of the labels", lambda p: entropy(p.table.named_examples)),
    "weights": Role("zero weights", lambda p: p.column([0.0] * p.table.width)),
    "weights and bias": Role("zero weights and bias", lambda p: p.column([0.0] * len(p.header))),
    "passes": Role(str(PASSES), lambda p: p.passes),
    "rate": Role("1.0", lambda p: 1.0),
    "base": Role("2", lambda p: 2),
    "zero": Role("0", lambda p: 0),
    "empty list": Role("[]", lambda p: []),
    "none": Role("None", lambda p: None),
    "": Role("anything, as it is not used", lambda p: None),
}

# How a model's `predict` may take the instances: all at once, or one at a time.
WAYS_TO_ASK: dict[str, Callable[[StyledTable], list[Any]]] = {
    "all instances": lambda p: [p.matrix(p.X, p.table.names)],
    "one instance": StyledTable.each_instance,
    "one instance as a dict": lambda p: [x for x, _ in p.table.named_examples],
    "one instance as a column": lambda p: [p.column(x) for x in p.X],
}


@dataclass(frozen=True)
class Argument:
    """A parameter and its role. One with no role is open: the code has not used it so far."""

    name: str
    role: str = ""
    of_constructor: bool = False
    by_position: bool = False


# A call that uses an open argument gives that argument. One that has not said how to predict gives this.
PREDICT = Argument("predict")


@dataclass(frozen=True)
class Call:
    """The `arguments` in some `style`, the spelling of the table, and the `reading` of the result."""

    arguments: tuple[Argument, ...]
    style: str = "lists"
    labels: Labels = ("Yes", "No")
    is_coded: bool = False
    # For a perceptron that leaves the bias to its caller, each x starts with a 1.
    has_ones: bool = False
    label_name: str = "Class"
    asks: str = ""
    reading: Reading = Reading()  # noqa: RUF009 (it is frozen)

    @property
    def roles(self) -> set[str]:
        """What the code is given."""
        return {argument.role for argument in self.arguments if argument.role}

    @property
    def takes(self) -> str:
        """The form in which the code gets the examples."""
        forms = (ROLES[each.role].takes for each in self.arguments)
        return "frame" if self.style == "frames" else next(filter(None, forms), "rows")

    def caveats(self) -> list[str]:
        """What the code leaves to its caller."""
        if self.has_ones:
            return ["It has no bias of its own, so it is right only if its caller puts a 1 before each x."]
        if self.roles & {"counts above 0", "proportions above 0"}:
            return ["It fails on a 0, so it is right only if its caller leaves out absent labels."]
        return []

    def giving(self, argument: Argument, role: str) -> "Call":
        """This call, with a role for an open argument."""
        given = (replace(each, role=role) if each == argument else each for each in self.arguments)
        return replace(self, arguments=tuple(given))

    def suits(self, case: TrialTable) -> bool:
        """Code for two branches gets no other splits, and code for branches 0 and 1 no other trees."""
        if self.roles & {"left", "right"}:
            return len({x[case.asked] for x, _ in case.examples}) == 2
        return not (self.is_coded and "tree" in self.roles and max(map(len, case.values)) > 2)

    def as_given(self, table: TrialTable) -> TrialTable:
        """A table in this call's spelling."""
        spelled = table.coded() if self.is_coded else table
        return replace(spelled, labels=self.labels, label_name=self.label_name)

    def __str__(self) -> str:
        given = "; ".join(f"{each.name} = {ROLES[each.role].words}" for each in self.arguments)
        facts = [
            "" if self.takes in ("tree", "file") else f"as {_STYLE_WORDS.get(self.style, self.style)}",
            "the labels are {!r} and {!r}".format(*self.labels),
            "values are numbered from 0" if self.is_coded else "",
            "each x starts with a 1" if self.has_ones else "",
            f"it predicts for {self.asks}" if self.asks else "",
            str(self.reading),
        ]
        return f"{given} ({'; '.join(filter(None, facts))})"
