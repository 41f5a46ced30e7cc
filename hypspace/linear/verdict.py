"""The verdict on separability, as a report and as slides."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from hypspace.data import Dataset, DatasetResult, Domain
from hypspace.data.dataset import deck, example_table, examples_in_view
from hypspace.errors import Advice, advised
from hypspace.limits import SHOWN, Part
from hypspace.linear.blow_up import DNF, BlowUpStep
from hypspace.linear.columns import Encoding, extend, written_out
from hypspace.linear.evidence import WIDE, Certificate, Separator, addition, column_sum, equation, narrow
from hypspace.linear.figures import evidence_plot, of_margin
from hypspace.linear.kernels import PolynomialKernel
from hypspace.linear.margins import Margin, MistakeBound, short_fraction
from hypspace.linear.network import Network
from hypspace.linear.threshold_functions import counting_form
from hypspace.logic import Definition, Number
from hypspace.logic.rules import Expression, Rule, Threshold, Var, any_of
from hypspace.report import Block, Columns, Formula, Heading, Inline, Report, Table, Text, Tone, facts_of
from hypspace.report.numbers import decimal, exact, plural, readable
from hypspace.report.slides import Deck, Slide, slides_of

_MISTAKES = "The perceptron's mistake bound"


@dataclass(frozen=True, repr=False)
class Separation(DatasetResult):
    """True if the examples, with any `new_variables`, are linearly separable.

    If so it has `weights`, a `threshold` and a `rule`, and if not a `certificate`. `before` is the verdict
    without the new variables. With a `kernel`, the evidence is about the variables that it stands for.

    A blow-up has `steps`, and no fewer than `bound` variables do of the kind that `among` names. `margin` is
    the widest separator, `mistake_bound` the perceptron's, and `network` a hidden layer that fits; each is
    None unless it was asked for.
    """

    title = "Linear separability"

    data: Dataset
    evidence: Separator | Certificate
    new_variables: tuple[Definition, ...] = ()
    before: "Separation | None" = None
    no_bias: bool = False
    kernel: PolynomialKernel | None = None
    blow_up: str | None = None
    steps: tuple[BlowUpStep, ...] = ()
    among: str | None = None
    bound: int | None = None
    tried: str = ""
    margin: Margin | None = None
    mistake_bound: MistakeBound | None = None
    network: Network | None = None
    notes: tuple[str, ...] = ()
    # Those of the above that may have gone past a limit, by JSON key.
    parts: dict[str, Part[Any]] = field(default_factory=dict, compare=False)
    limit: int = field(default=SHOWN, compare=False)

    def __bool__(self) -> bool:
        return self.separable

    def __repr__(self) -> str:
        return f"<{self._headline()}>"

    @cached_property
    def after(self) -> Dataset:
        """The examples with a column for each new variable."""
        return extend(self.data, self.new_variables)

    @property
    def separable(self) -> bool:
        """The verdict."""
        return self.separator is not None

    @property
    def separator(self) -> Separator | None:
        """The evidence for a yes."""
        return self.evidence if isinstance(self.evidence, Separator) else None

    @property
    def certificate(self) -> Certificate | None:
        """The rows that prove that nothing separates."""
        return self.evidence if isinstance(self.evidence, Certificate) else None

    @property
    def weights(self) -> dict[str, int] | None:
        """The integer weight of each column."""
        return self.separator.weights if self.separator else None

    @property
    def threshold(self) -> Fraction | None:
        """The θ of `w·x >= θ`: a whole number, unless the examples hold fractions."""
        return self.separator.threshold if self.separator else None

    @property
    def canonical(self) -> tuple[Fraction | int, ...] | None:
        """w' = (w, θ), so that the rule is w'·x' >= 0 for x' = (x, -1)."""
        return (*self.separator.terms.values(), self.separator.threshold) if self.separator else None

    @property
    def total_weight(self) -> int | None:
        """The total absolute weight, without θ."""
        return self.separator.total if self.separator else None

    @property
    def rule(self) -> Threshold | None:
        """The separator as a rule on the table's own features, with each new variable written out."""
        return written_out(self.separator.rule, self.new_variables) if self.separator else None

    @property
    def proven(self) -> bool | None:
        """Whether the new variables of a blow-up are proven fewest; with none, the weights smallest."""
        if self.separator is None:
            return None
        if self.blow_up is None:
            return self.separator.total == self.separator.bound
        return self.bound == len(self.steps) if self.steps else self.blow_up != DNF

    @property
    def perceptron(self) -> MistakeBound | None:
        """The `mistake_bound`, with its radius and margin."""
        return self.mistake_bound

    def facts(self) -> dict[str, Any]:
        facts = self._evidence_facts() | facts_of(self, "rule", "new_variables", "proven", "bound", "among")
        facts |= facts_of(self, "steps", "margin", "perceptron", "network", "no_bias", "kernel", "notes")
        facts["before"] = None if self.before is None else self.before._evidence_facts()
        facts["mistake_bound"] = self.mistake_bound and exact(self.mistake_bound.mistakes)
        if self.margin:
            facts["margin"]["rule"] = str(written_out(self.margin.separator.rule, self.new_variables))
        return facts

    def _evidence_facts(self) -> dict[str, Any]:
        weights: dict[str, Any] = dict.fromkeys(("weights", "threshold", "canonical", "total_weight"))
        if self.separator and self.canonical:
            total, bound = self.separator.total, self.separator.bound
            weights |= self.separator.facts() | {"canonical": list(map(exact, self.canonical))}
            weights["total_weight"] = {"value": exact(total), "proven": total == bound, "bound": exact(bound)}
        return {"separable": self.separable, **weights, **facts_of(self, "certificate")}

    def _headline(self) -> Text:
        """The verdict and its evidence in one sentence."""
        evidence, verdict = self.evidence, "Linearly separable" if self else "Not linearly separable"
        if self.no_bias:
            verdict += " through the origin"
        if self.new_variables:
            verdict += f" with {plural(len(self.new_variables), 'new variable')}"
        if self.kernel:
            verdict += f" under the kernel {self.kernel}"
        if isinstance(evidence, Separator):
            proof = evidence.brief()
        elif evidence.is_contradiction:
            first, second = sorted(evidence.both)
            proof = f"rows {first} and {second} have the same features and different labels"
        elif len(evidence.both) == 1:
            proof = f"row {min(evidence.both)} is the origin itself, which always scores 0"
        else:
            proof = equation(evidence, self.after)
        return Text(Text(verdict, tone=Tone.of(self.separable)), ": ", proof)

    def summary(self) -> list[Block]:
        """The verdict, and for a certificate what it means, for setting inside another report."""
        certificate = self.certificate
        if not certificate or certificate.is_contradiction or len(certificate.both) == 1:
            return [self._headline()]
        reason = (
            "These positive and negative rows add up alike, so no weights can score the positive ones higher."
        )
        if self.no_bias:
            reason = "A separator through the origin would score the left side above the right."
        return [self._headline(), Text(reason, tone=Tone.QUIET)]

    def plots(self) -> Iterator[Block]:
        """The examples with their evidence, and beside them the same with the new variables."""
        after = evidence_plot(self.evidence, self.after, self.new_variables)
        if self.before is None:
            yield from filter(None, [after])
            return
        both = {"before": evidence_plot(self.before.evidence, self.data), "after": after}
        plots = [
            replace(plot, name=name, title=f"{name.title()}: {plot.title}")
            for name, plot in both.items()
            if plot
        ]
        if len(plots) == 2:
            yield Columns([[plot] for plot in plots], "blow-up", " ".join(plot.alt for plot in plots))
        else:
            yield from plots

    def blocks(self) -> Iterator[Block]:
        yield self._headline()
        if 0 < len(self.new_variables) <= WIDE:
            yield Text("where ", Text.joined(", ", (each.formula() for each in self.new_variables)))
        yield from map(Text, self.notes)
        if self.network:
            yield from self.network.blocks(self.after, self.limit)
        if self.margin:
            yield from self.margin.blocks(self.after, self.limit)
        if self.mistake_bound:
            yield Heading(_MISTAKES)
            yield self.mistake_bound.text()
        if not self.kernel:
            yield from self._evidence_blocks()
        elif self.certificate:
            yield from self._sums(self.certificate)
        elif self.margin:
            yield from self._kernel_scores(self.margin)
        if self.margin:
            yield from of_margin(self.margin, self.after)

    def _evidence_blocks(self) -> Iterator[Block]:
        if self.before is not None:
            yield Heading("Before")
            yield from self._examples(self.data)
            yield self.before._headline()
            yield Heading("New variables")
            given = self.new_variables[: len(self.new_variables) - len(self.steps)]
            yield from (variable.formula() for variable in given)
            yield from self._reasons_for_variables()
            yield Heading("After")
        elif self.network or self.mistake_bound or self.margin:
            yield Heading("Small integer weights" if self else "Why one unit is not enough")
        if isinstance(self.evidence, Separator):
            yield from self._weights(self.evidence)
        else:
            yield from self._sums(self.evidence)
        yield from self.plots()

    def _kernel_scores(self, margin: Margin) -> Iterator[Block]:
        """The first rows' scores, on the scale that gives the support rows 1 or -1."""
        rows = self.after.rows([margin.support[0], *self.after.numbers[: self.limit]])
        nearest, *others = (score - margin.separator.threshold for score in margin.separator.scores(rows))
        scores = [short_fraction(score / abs(nearest)) for score in others]
        yield Heading("Scores")
        title = "w·φ(x)" if self.no_bias else "w·φ(x) + b"
        yield from example_table(narrow(self.after, ()), {title: scores}, self.limit)

    def _examples(self, data: Dataset, separator: Separator | None = None) -> Iterator[Block]:
        """The first rows, with any scores. Of many features, it keeps those that the report speaks of."""
        named = {name for variable in self.new_variables for name in (variable.name, *variable.features)}
        scores = {}
        if separator:
            named.update(separator.rule.features)
            scores["w·x"] = list(map(decimal, separator.scores(data[: self.limit])))
        return example_table(narrow(data, named), scores, self.limit)

    def _weights(self, separator: Separator) -> Iterator[Block]:
        if self.new_variables or self.margin or self.network or isinstance(separator.brief(), str):
            yield separator.rule.formula()
        if self.new_variables and self.rule:
            yield Text("In the original features: ", self.rule.formula())
        if self.blow_up != DNF:
            yield _smallness(separator)
        if not self.no_bias:
            yield from _canonical(separator)
        yield from self._examples(self.after, separator)

    def _sums(self, certificate: Certificate) -> Iterator[Block]:
        if certificate.is_contradiction:
            if len(self.after.domain) <= 2 * WIDE:
                yield from example_table(self.after.rows(sorted(certificate.both)))
            yield Text(
                "No new variable can mend that, as it too would be the same on both. Correct or drop one."
            )
            return
        yield from addition(certificate, self.after, self.limit)
        count = readable(sum(certificate.positive.values()))
        if self.no_bias:
            yield Text(
                "The two sums are equal, so any weights give them the same score. But a separator through "
                "the origin scores each positive row above 0, and each negative row below 0. None may score "
                "0 itself."
            )
        else:
            yield Text(
                f"Each side adds up {count} rows, and the sums are equal. So under any weights both sides "
                f"have the same total score. But a separator would make it at least {count}θ for the "
                f"positive rows, and less than {count}θ for the negative ones."
            )
        if self.new_variables:
            yield from self._examples(self.after)
        if self.kernel:
            yield Text(
                f"The sums are also equal for each product of up to {plural(self.kernel.degree, 'column')}, "
                "and those are all the variables that the kernel stands for. A higher degree may help."
            )

    def _reasons_for_variables(self) -> Iterator[Block]:
        if self.blow_up == DNF and self.separator:
            terms = any_of(map(Var, self.separator.rule.features)).formula()
            yield Text("Each term of a DNF is a variable, so the label is ", terms, ", which is linear.")
        if not self.steps:
            return
        lines: list[list[Inline]] = []
        for number, step in enumerate(self.steps, 1):
            proof, variable = step.certificate, step.variable
            earlier = extend(self.data, self.new_variables[: self.new_variables.index(variable)])
            sums = [column_sum(variable.name, side, self.after) for side in (proof.positive, proof.negative)]
            lines.append([str(number), equation(proof, earlier), variable.formula(), " ≠ ".join(sums)])
        header = ["step", "the certificate that blocks", "the variable that breaks it", "its sums"]
        yield Table(header, lines, align="r")
        known = f"among {self.among}, it takes"
        if self.proven:
            yield Text(f"Proven fewest: {known} {self.bound}. Other choices may tie.")
        else:
            yield Text(f"Not proven fewest within the limits: {known} at least {self.bound}.{self.tried}")

    def _slides(self) -> Deck:
        """The verdict before and after any new variables, and then the network or the margin."""
        data, examples = self.after, examples_in_view(self.after)
        if self.kernel or self.no_bias:
            return deck(self.title, self.data, slides_of("The answer", self.blocks(), examples))
        question = Text("Is there a rule w·x ≥ θ that is true on the positive rows, and on no others?")
        slides = [Slide("Are the examples linearly separable?", [question], examples_in_view(self.data))]
        if self.before is not None:
            slides += self.before._verdict_slides("Before")
            definitions = [variable.formula() for variable in self.new_variables]
            slides += slides_of("New variables", [*definitions, *self._reasons_for_variables()], examples)
        slides += self._verdict_slides("After" if self.new_variables else "The answer")
        slides += (Slide("Before and after", [each]) for each in self.plots() if isinstance(each, Columns))
        if self.network:
            slides += slides_of("The network", self.network.blocks(data, self.limit), examples)
        if margin := self.margin:
            blocks = [*margin.blocks(data, self.limit), *of_margin(margin, data)]
            slides += slides_of("The widest separator", blocks, examples_in_view(data, margin.support))
        if self.mistake_bound:
            slides += slides_of(_MISTAKES, [self.mistake_bound.text()], examples)
        return deck(self.title, self.data, slides)

    def _verdict_slides(self, title: str) -> Iterator[Slide]:
        """The verdict with its picture, and then a separator's scores or a certificate's sums."""
        data, evidence = self.after, self.evidence
        blocks: list[Block] = [self._headline(), *map(Text, self.notes)]
        if self.new_variables and self.rule:
            blocks.append(Text("In the original features: ", self.rule.formula()))
        if plot := evidence_plot(evidence, data, self.new_variables):
            blocks.append(replace(plot, title=""))
        if isinstance(evidence, Separator):
            scores = {"w·x": list(map(decimal, evidence.scores(data)))}
            yield Slide(title, blocks, examples_in_view(data, extra=scores))
            return
        examples = examples_in_view(data, list(evidence.both))
        yield Slide(title, blocks, examples)
        if not evidence.is_contradiction:
            proof = [*addition(evidence, data, self.limit), *map(Text, map(str, self.summary()[1:]))]
            yield from slides_of("Why nothing separates them", proof, examples)


def _smallness(separator: Separator) -> Text:
    """How large the weights are, and whether smaller ones might exist."""
    total = f"The total absolute weight is {readable(separator.total)}"
    if separator.total == separator.bound:
        return Text(f"{total}, and no integer weights have less.")
    bound = f": it takes at least {readable(separator.bound)}" if separator.bound > 1 else ""
    advice = Advice("{} searches longer", smallest=True)
    return Text(advised(f"{total}, which is not proven smallest{bound}", advice), ".")


def _canonical(separator: Separator) -> Iterator[Block]:
    """The threshold as one more weight, on a column that is always -1."""
    terms = separator.terms
    used = [(column, weight) for column, weight in terms.items() if weight or len(terms) <= WIDE]
    unused = len(terms) - len(used)
    rest = f", leaving out {plural(unused, 'column')} of weight 0" if unused else ""
    yield Text("In canonical form the rule is ", Formula("w'·x' >= 0", r"w' \cdot x' \geq 0"), f"{rest}:")
    yield _vector("x'", [*(column for column, _ in used), Number(Fraction(-1))])
    yield _vector("w'", [*(Number(Fraction(weight)) for _, weight in used), Number(separator.threshold)])


def _vector(name: str, entries: Sequence[Expression]) -> Formula:
    parts = [entry.formula() for entry in entries]
    text, latex = ", ".join(part.text for part in parts), r",\allowbreak ".join(part.latex for part in parts)
    return Formula(f"{name} = ({text})", f"{name} = ({latex})")


class CountingRuleSeparation(Separation):
    """The verdict on a formula whose truth table is too large to build, but whose form shows its weights."""

    def report(self) -> Report:
        assert self.separator
        features = plural(len(self.data.domain), "feature")
        opening = f"a formula on {features}; it counts tests, so no truth table is needed"
        verdict = Text(Text("Linearly separable", tone=Tone.POSITIVE), ": ", self.separator.rule.formula())
        weights = _smallness(self.separator), *_canonical(self.separator)
        return Report(self.title, (Text(opening, tone=Tone.QUIET), verdict, *weights))

    def to_dict(self) -> dict[str, Any]:
        facts = super().to_dict()
        facts["reading"]["examples"] = exact(self.data.domain.size)
        return facts


def separate_by_form(rule: Rule, domain: Domain, limit: int) -> Separation | None:
    """The weights of a bound rule, if its form shows them."""
    if (form := counting_form(rule)) is None:
        return None
    terms = {column: int(weight) for column, weight in Encoding(domain).weights_in(form).items()}
    # Unless it is constant, an m-of-n rule depends on each of its features, so each needs a weight.
    used = [weight for weight in terms.values() if weight]
    is_least = domain.is_boolean and set(used) <= {1, -1} and -used.count(-1) < form.bound <= used.count(1)
    separator = Separator(terms, form.bound, len(used) if is_least else 0)
    return CountingRuleSeparation(Dataset.from_rows(domain, [], []), separator, limit=limit)
