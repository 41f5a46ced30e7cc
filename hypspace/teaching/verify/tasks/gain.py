"""The information gain of one feature."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from statistics import mean
from typing import Any, ClassVar

from hypspace.teaching.verify.tables import PLAY_TENNIS, TrialTable
from hypspace.teaching.verify.task import Task
from hypspace.teaching.verify.tasks.entropy import NumberTask, bits
from hypspace.textbook.id3 import entropy, gain, split


def _gain(table: TrialTable) -> float:
    return max(0.0, gain(table.named_examples, table.names[table.asked]))


def _parts(table: TrialTable) -> Mapping[Any, Any]:
    return split(table.named_examples, table.names[table.asked])


def _ratio(table: TrialTable) -> float:
    return _gain(table) / (entropy([({}, x[table.asked]) for x, _ in table.examples]) or 1)


class GainTask(NumberTask):
    name = "gain"
    takes = "the examples and the feature"
    textbook_table = PLAY_TENNIS
    starter = ("rows", "feature index")
    inputs = (
        *({*data, feature} for data in Task.inputs[:3] for feature in ("feature", "feature index")),
        {"column", "y"},
        {"y", "subsets"},
        {"y", "left", "right"},
        {"rows", "column"},
        {"rows", "column list"},
    )
    extras = (*NumberTask.extras, "entropy", "names", "values by name")
    mistakes: ClassVar = {
        "it returns the remainder, not the gain": lambda t: bits(t) - _gain(t),
        "it returns 1 minus the remainder": lambda t: 1 - bits(t) + _gain(t),
        "it takes the plain mean of the branches' entropies": lambda t: (
            bits(t) - mean(map(entropy, _parts(t).values()))
        ),
        "it adds up the branches' entropies without weights": lambda t: (
            bits(t) - sum(map(entropy, _parts(t).values()))
        ),
        "it adds the remainder": lambda t: 2 * bits(t) - _gain(t),
        "it has the sign the wrong way round": lambda t: -_gain(t),
        "it takes natural logarithms, not those to base 2": lambda t: _gain(t) * math.log(2),
        "it takes logarithms to base 10, not 2": lambda t: _gain(t) * math.log10(2),
        "it starts from the entropy of the whole PlayTennis table": lambda t: (
            bits(PLAY_TENNIS) - bits(t) + _gain(t)
        ),
        "it computes the gain ratio": _ratio,
    }

    def cases(self, table: TrialTable) -> Iterable[TrialTable]:
        """One case for each feature. A table of two skips its first, which the one-feature tables cover."""
        features = table.width
        return [replace(table, asked=index) for index in range(features == 2, features)]

    def expected(self, table: TrialTable) -> float:
        return round(_gain(table), 6)

    def steps(self, table: TrialTable) -> list[list[str]]:
        name, total = table.names[table.asked], len(table.examples)
        rows = [["rows", "weight", "entropy"], ["all", "", f"{bits(table):.3f}"]]
        for value, part in _parts(table).items():
            rows.append([f"{name}={value}", f"{len(part)}/{total}", f"{entropy(part) + 0:.3f}"])
        working = f"{bits(table):.3f} - {bits(table) - _gain(table):.3f} = {_gain(table):.3f}"
        return [*rows, ["gain", "", working]]


TASK = GainTask()
