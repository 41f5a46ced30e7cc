"""Give weights or prove that there are none, and add variables until there are some."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Literal, TypeAlias

import numpy as np

from hypspace.data import Dataset, NumericFeature
from hypspace.errors import InputError, LimitError, listing
from hypspace.exploration.check import check
from hypspace.linear.blow_up import FAMILIES, is_among
from hypspace.linear.columns import Encoding, extend
from hypspace.linear.evidence import Certificate, Separator, equation, find_evidence
from hypspace.linear.separability import Separation, separate
from hypspace.logic import Column, Definition, Indicator, Sum, Threshold, measure
from hypspace.logic.tokens import inside
from hypspace.report import Block, Columns, Formula, Inline, Table, Text, decimal, plural
from hypspace.solvers.integers import lowest_terms
from hypspace.teaching.answers.definitions import Definitions, read_definitions
from hypspace.teaching.answers.parsing import first_understood
from hypspace.teaching.answers.weights import (
    Inequality,
    Side,
    read_certificate,
    read_inequalities,
    read_separator,
    write_side,
)
from hypspace.teaching.kinds.shared import contradiction, joined, require_consistent, row_named
from hypspace.teaching.marks import Caveat, Key, KnownMistake, NoAnswer, Wrong
from hypspace.teaching.question import ExistenceQuestion, Question, coded, require_proof, rows_named

# Inequalities up to which a step of a proof is tried as a sum of the others.
_SUMMED = 12

# A verdict may stand before the evidence, or after it.
_NO = r"(?:not |in|non-?)(?:linearly )?separable|impossible|there are none|no(?:ne| weights exist)?"
_YES = r"(?:linearly )?separable|yes"
_VERDICT = rf"(?:(?:it is|it's|they are|the (?:data|examples) (?:is|are)) )?(?:(?P<no>{_NO})|{_YES})"
_BEFORE = re.compile(
    rf"(?i){_VERDICT}(?:\s*(?:[:,;.\n]|- |(?=\()|\b(?:because|since|as|with|by|proof)\b|$))+\s*"
)
_AFTER = re.compile(rf"(?i)(?:[,;.\s]*(?:\b(?:so|hence|thus|therefore)\b|=>|->|[⇒→,;(]))+\s*{_VERDICT}\)?$")
BIAS_SIGN = KnownMistake(
    "sign of the bias", "its threshold has the wrong sign: the bias is minus the threshold"
)


# Weights, two sums of rows that are equal, or inequalities that cannot all hold.
Evidence: TypeAlias = Threshold | tuple[Side, ...] | list[Inequality]


class WeightsOrProof(Question, name="separate"):
    """Is the table linearly separable? Either answer needs its evidence."""

    syntax = "a weighted sum and its threshold"
    answer_lines = 3

    def ask(self) -> str:
        return "Give weights and a threshold that fit the examples, or prove that there are none."

    def example(self) -> str:
        names = [str(each) for each in Encoding(self.data.domain).quantities]
        texts = (" - ".join([f"2*{names[0]}", *names[1:2]]) + f" >= {bound}" for bound in range(1, 4))
        return next((text for text in texts if not check(text, self.data)), "")

    @property
    def form(self) -> str:
        return (
            f"{super().form.removesuffix('.')}, or with a proof. A proof gives what some rows ask of the "
            "weights `w1`, `w2`, … and the threshold `θ`: inequalities between semicolons that cannot all "
            "hold. Or it gives equally many positive and negative rows with equal sums, as "
            "`row … + row … = row … + row …`."
        )

    @cached_property
    def separation(self) -> Separation:
        return separate(self.data)

    def solve(self) -> Inline:
        proof = self.separation.evidence
        if isinstance(proof, Separator):
            return proof.rule.formula()
        sides = (proof.positive, proof.negative)
        return self.write(tuple(tuple((Fraction(side[row]), row) for row in side) for side in sides))

    def parse(self, text: str) -> Evidence:
        says_separable = set()
        while verdict := _BEFORE.match(text) or _AFTER.search(text):
            says_separable.add(not verdict["no"])
            text = text[: verdict.start()] + text[verdict.end() :]
        text = inside(text, "(") if says_separable else text
        if not text:
            raise InputError("a verdict needs its evidence")
        readers: list[Callable[[], Evidence]] = [
            lambda: read_separator(text, self.data),
            lambda: read_certificate(text, self.data),
        ]
        if len(re.findall(r"[<>≤≥]|\\[lg]eq?\b", text)) > 1:
            readers.insert(1, lambda: list(read_inequalities(text, self.data)))
        is_equation = re.search(r"(?i)\b(rows?|examples?)\b|^[-+*=\d\s(),]*$", text)
        evidence = first_understood(*(readers[::-1] if is_equation else readers))
        if says_separable - {isinstance(evidence, Threshold)}:
            raise InputError("its verdict does not go with its evidence")
        return evidence

    def write(self, answer: Evidence) -> str:
        if isinstance(answer, Threshold):
            return str(answer)
        if isinstance(answer, list):
            return "; ".join(map(str, answer))
        return " = ".join(write_side(side, self.data) for side in answer)

    def judge(self, answer: Evidence) -> str:
        if isinstance(answer, Threshold):
            require_separator(answer, self.data)
            return "these weights fit"
        return self._judge_inequalities(answer) if isinstance(answer, list) else self._judge_sums(answer)

    def _judge_sums(self, sides: tuple[Side, ...]) -> str:
        """Either side may be the positive one. An instance with both labels can serve on either."""

        def fit(order: tuple[Side, ...]) -> int:
            return self._rows(order[0], True).positive.sum() - self._rows(order[1], False).positive.sum()

        encoding, sums = Encoding(self.data.domain), []
        for summands, is_positive in zip(max(sides, sides[::-1], key=fit), (True, False), strict=True):
            rows, times = self._rows(summands, is_positive), [multiplicity for multiplicity, _ in summands]
            if len(wrong := rows.numbers[rows.positive != is_positive]):
                side = "positive" if is_positive else "negative"
                raise Wrong(f"that proves nothing: row {wrong[0]} is not {side}")
            sums.append([sum(times), *(times @ encoding.matrix(rows.codes))])
        for name, first, second in zip(["the number of rows", *encoding.names], *sums, strict=True):
            if first != second:
                totals = f"{decimal(first)} for the positive rows, {decimal(second)} for the negative"
                raise Wrong(f"that proves nothing: the sums differ in {name}: {totals}")
        return "any weights score both sides alike, so none separate them"

    def _judge_inequalities(self, lines: Sequence[Inequality]) -> str:
        """Each is that of a row, or a sum of those. Books differ on which side is strict."""
        signs = np.where(self.data.positive, 1, -1)
        points = Encoding(self.data.domain).matrix(self.data.codes)
        asked = {
            lowest_terms([*(sign * point), -sign]): number
            for sign, point, number in zip(signs.tolist(), points, self.data.numbers.tolist(), strict=True)
        }
        rows: dict[int, bool] = {}
        steps = []
        for line in lines:
            # Weights that fit can be scaled to leave any gap, so a constant may make a row's demand stronger.
            if line.constant <= 0 and (number := asked.get(lowest_terms([*line.weights, line.threshold]))):
                rows[number] = rows.get(number, False) or line.comparison == ">" or line.constant < 0
            else:
                steps.append(line)
        found = separate(self.data.rows(rows))
        if found.certificate is None:
            if steps:
                raise Wrong(f"{steps[0]} is not the inequality of any row")
            raise Wrong(f"they can all hold, as the weights of {found.rule} show")
        if not any(rows.values()):
            raise Wrong("they all hold if the weights and θ are 0, so those of one label must be strict")
        clashing = found.certificate.both
        if not any(rows[number] for number in clashing):
            raise LimitError("a person has to check which of these inequalities are strict")
        for step in steps:
            if not _is_sum(step, [line for line in lines if line not in steps][:_SUMMED]):
                raise Wrong(f"{step} is neither the inequality of a row nor a sum of such")
        return f"each is what a row asks for, and those of {rows_named(sorted(clashing))} cannot all hold"

    def _rows(self, side: Side, positive: bool) -> Dataset:
        """The rows on one side."""
        numbers = []
        for _, cited in side:
            holding = [example for example in self.data if cited in (example.number, example.instance)]
            if not holding:
                raise Wrong(f"{write_side(((Fraction(1), cited),), self.data)} is not among the examples")
            numbers.append(max(holding, key=lambda example: example.positive == positive).number)
        return self.data.rows(numbers)

    def mistakes(self, answer: Evidence) -> Iterator[KnownMistake]:
        if not isinstance(answer, Threshold) or check(answer, self.data):
            return
        if check(replace(answer, bound=-answer.bound), self.data):
            yield BIAS_SIGN
        given = answer.comparison
        other = given[0] if "=" in given else f"{given}="
        if check(replace(answer, comparison=other), self.data):
            yield KnownMistake(f"{given} for {other}", f"it would fit with {other} in place of {given}")
        scores = measure(Sum(answer.terms), self.data.domain, self.data.codes) * (1 if ">" in given else -1)
        above, below = scores[self.data.positive], scores[~self.data.positive]
        if not answer.bound and len(above) and len(below) and above.min() > below.max():
            yield KnownMistake("no bias", "these weights would fit with a threshold other than 0")

    def argument(self) -> Iterator[Block]:
        if (found := self.separation.separator) and len(found.terms) == len(self.data.domain):
            vector = f"w = ({', '.join(map(decimal, found.terms.values()))})"
            yield Text("That is ", Formula(vector, vector), f" and θ = {decimal(found.threshold)}.")
        yield from evidence_blocks(self.separation)

    def working(self) -> Iterator[Block]:
        if not self.separation:
            yield coded(f"A shorter proof is `{self.key}`: any weights give both sides the same total.")

    def worked(self, *, brief: bool = False) -> list[Block]:
        line, *blocks = super().worked(brief=brief)
        return [line if self.separation else Key("there are no such weights").line(), *blocks]

    def doubts(self) -> Iterator[Caveat]:
        if self.data.positive.all() or not self.data.positive.any():
            yield Caveat("premise", "the examples are all of one class, so there is nothing to separate")


def _is_sum(step: Inequality, lines: Sequence[Inequality]) -> bool:
    """Whether the unknowns of an inequality are those of some others added up, as in w1 + w2 >= 2θ."""
    vectors = [np.array([*line.weights, line.threshold], object) for line in lines]
    sums = (
        np.sum(some, axis=0) for size in range(2, 5) for some in combinations_with_replacement(vectors, size)
    )
    return lowest_terms([*step.weights, step.threshold]) in map(lowest_terms, sums)


def evidence_blocks(found: Separation) -> Iterator[Block]:
    """The scores on both sides of a separator's threshold, or the two inequalities that clash."""
    data, proof = found.after, found.evidence
    if isinstance(proof, Separator):
        scores = np.array(proof.scores(data))
        if data.positive.any():
            yield Text(
                f"On each positive row the weighted sum is at least {decimal(scores[data.positive].min())}."
            )
        if not data.positive.all():
            yield Text(f"On each negative row it is at most {decimal(scores[~data.positive].max())}.")
        return
    encoding = Encoding(data.domain)
    weights = listing(f"w{index} for {name}" for index, name in enumerate(encoding.names, 1))
    yield Text(f"Suppose that some weights fit ({weights}), with the threshold θ.")
    lines: list[list[Inline]] = []
    sums = []
    for side, is_positive in ((proof.positive, True), (proof.negative, False)):
        points = encoding.matrix(data.rows(side).codes)
        for (number, times), point in zip(side.items(), points, strict=True):
            row = row_named(data, number) + (f", {times} times" if times > 1 else "")
            lines.append([row, data.rows([number])[0].label, _demand(point, 1, is_positive)])
        sums.append(_demand(np.array(list(side.values()), object) @ points, sum(side.values()), is_positive))
    yield Table(["example", data.target.name, "needs"], lines)
    if not proof.is_contradiction:
        yield Text("Add up the positive rows: ", sums[0], ".")
        yield Text("Add up the negative rows: ", sums[1], ".")
    yield Text("The two cannot both hold.")


def _demand(point: Iterable[Fraction], rows: int, is_positive: bool) -> Formula:
    """What the sum of some rows asks of the weights, such as w1 - 2w3 ≥ 2θ."""

    def times(number: Fraction | int, name: str) -> str:
        return name if number == 1 else f"-{name}" if number == -1 else f"{decimal(number)}{name}"

    total = " + ".join(times(each, f"w{index}") for index, each in enumerate(point, 1) if each)
    text = f"{total.replace('+ -', '- ') or 0} {'≥' if is_positive else '<'} {times(rows, 'θ')}"
    return Formula(text, re.sub(r"w(\d+)", r"w_{\1}", text).replace("≥", r"\geq").replace("θ", r"\theta"))


def require_separator(rule: Threshold, data: Dataset) -> None:
    """Raise `Wrong` unless a rule weighs the table's own columns, and fits."""
    for _, term in rule.terms:
        # Any test on one named feature is a sum of that feature's columns.
        is_numeric = any(isinstance(data.domain[name], NumericFeature) for name in term.features)
        if not isinstance(term, Column) and (is_numeric or len(term.features) > 1):
            shown = term.rule if isinstance(term, Indicator) else term
            raise Wrong(f"it is not linear in the table's columns: {shown} is a new variable")
    require_consistent(rule, data)


_EACH = {
    "products": "a product of features, with no negation",
    "terms": "a conjunction, with negation allowed",
    "powers": "a power or a product of features",
}


class NewVariables(ExistenceQuestion, name="variables"):
    """Give new variables, or the fewest of a family, in which a threshold rule fits."""

    syntax = "definitions between semicolons"
    answer_lines = 2

    among: Literal["products", "terms", "powers"] | None = None
    fewest: bool = False

    def check_keys(self) -> None:
        if self.fewest and self.among is None:
            raise InputError("fewest needs among, or else one variable that is the label would always do")

    def ask(self) -> str:
        each = f" Each must be {_EACH[self.among]}." if self.among else ""
        amount = "the fewest new variables" if self.fewest else "new variables"
        return f"Add {amount} that make the examples linearly separable.{each}"

    def example(self) -> str:
        # On some student's table any whole definition would be right.
        feature = self.data.domain.features[0]
        joint = "*" if isinstance(feature, NumericFeature) else "and"
        return f"z1 := {Encoding(self.data.domain.only([feature.name])).names[0]} {joint} …; z2 := …"

    @cached_property
    def separation(self) -> Separation:
        usual = "powers" if self.data.domain.has_numbers else "terms"
        found = separate(self.data, blow_up=self.among or usual)
        require_proof(not found.incomplete, "that some new variables will do")
        if found and self.fewest:
            require_proof(found.proven, "the fewest new variables")
        return found

    def solve(self) -> Text:
        if self.data.contradictions():
            raise NoAnswer(f"{contradiction(self.data)}, so no new variable can part them")
        if not self.separation:
            raise NoAnswer("even with all the variables of this kind, the examples are not separable")
        if not self.separation.new_variables:
            raise NoAnswer(f"no new variable is needed, as {self.separation.rule} fits")
        return joined(self.separation.new_variables)

    def parse(self, text: str) -> Definitions:
        return read_definitions(text, self.data)

    def write(self, answer: Definitions) -> str:
        return str(joined([*answer.variables, *filter(None, [answer.rule])]))

    def judge(self, answer: Definitions) -> str:
        variables, after = answer.variables, extend(self.data, answer.variables)
        for variable in variables:
            if self.among and not self._allows(variable):
                raise Wrong(f"{variable} is not among the {FAMILIES[self.among].noun}")
        if isinstance(evidence := find_evidence(after), Certificate):
            raise Wrong(f"the examples are still not separable: {equation(evidence, after)}")
        if isinstance(answer.rule, Threshold):
            require_separator(answer.rule, after)
        elif answer.rule is not None:
            require_consistent(answer.rule, after)
        least = len(self.separation.new_variables)
        if self.fewest and len(variables) > least:
            raise Wrong(f"they separate the examples, but {plural(least, 'new variable')} would do")
        reason = "the examples are now separable"
        return f"{reason}, and fewer variables would not do" if self.fewest else reason

    def _allows(self, variable: Definition) -> bool:
        return self.among is None or is_among(FAMILIES[self.among], variable.body, self.data.domain)

    def argument(self) -> Iterator[Block]:
        found = self.separation
        assert found.separator and found.before is not None and found.before.certificate
        yield Text("Then ", found.separator.rule.formula(), " fits.")
        yield from evidence_blocks(found)
        if self.fewest and len(found.new_variables) == 1:
            rows = rows_named(sorted(found.before.certificate.both))
            yield Text(f"At least one is needed, since without it no weights fit {rows}.")
        elif self.fewest:
            yield Text("A search of every choice shows that fewer variables are not enough.")
        elif self.data.domain.is_boolean:
            yield from self._by_terms()
        yield from (figure for figure in found.plots() if isinstance(figure, Columns))

    def _by_terms(self) -> Iterator[Text]:
        """The lecture's way, if it passes and is short."""
        found = separate(self.data, blow_up="dnf")
        if 1 < len(named := found.new_variables) <= 3 and found.separator and all(map(self._allows, named)):
            yield Text("Another right answer names each term of a DNF: ", joined(named), ".")
            yield Text("With those, ", found.separator.rule.formula(), " fits.")

    def doubts(self) -> Iterator[Caveat]:
        if self.among is None:
            yield Caveat("convention", "any variable passes, even the label's rule; set among to narrow it")
