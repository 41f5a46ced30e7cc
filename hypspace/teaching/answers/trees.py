"""Trees as outlines, and the feature that a tree tests first."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np
from lark import Lark, UnexpectedInput

from hypspace.data import BooleanFeature, Dataset, Domain, NumericFeature
from hypspace.errors import InputError, listing
from hypspace.limits import RULE_NESTING, check_time
from hypspace.logic import evaluate, plain_text, quoted, with_decimal_points
from hypspace.logic.names import matching, parse_label
from hypspace.logic.rules import And, Between, ClassLeaf, Constant, If, Rule, Threshold
from hypspace.logic.tokens import inside, unquoted
from hypspace.teaching.answers.numbers import NumberMeanings, Term
from hypspace.teaching.answers.parsing import first_understood, with_quotes
from hypspace.teaching.answers.rules import operands, read_rule, read_written
from hypspace.trees.id3 import decisions, first_test
from hypspace.trees.rows import Split

# What draws the depth of a line: spaces, bars, dashes and bullets.
_INDENT = re.compile(r"(?:[\s|│┃├└┣┗─━•*`→]|[-+\\]*-[->]+|(?<=\|)-|[-+](?= +\S)|-(?=[^\W\d]))*")
# What stands beside a node and says nothing new: `(3.0/1.0)`, `[2+, 3-]`, `(4 rows)`, `(gain 0.247)`.
_ASIDE = re.compile(
    r"(?i)(?<=[^\s:>])[ ]+[(\[](?:[\d.]+(?:/[\d.]+)?(?: rows?| examples?)?|\d+\+,? ?\d+-|root|leaf|"
    r"(?:gain|ig) ?[=:]? ?[\d.]+)[)\]](?=:?[ ]*$)|^(?:number of leaves|size of the tree)\s*:\s*\d+",
    re.MULTILINE,
)
_BEFORE_FEATURE = r"(?i)^(?:root|node|case|switch|match|test|check|split on|split)\b[\s=]*|\s*\?$"
_BEFORE_LEAF = r"(?i)^(?:predict|leaf|class|label|output)\b[\s=]*"
# Words that stand alone before a colon, as in `class: 0`.
_HEADINGS = ("root", "node", "leaf", "class", "label", "predict", "split", "tree")
_NO_TREE = "it does not look like a tree; put each branch on a line of its own, indented under its test"


@dataclass(frozen=True)
class OutlineItem:
    """A feature, a value, a test or a leaf, with what stands under it."""

    text: str
    under: tuple["OutlineItem", ...] = ()


def read_tree(text: str, data: Dataset) -> Rule:
    """A tree, as a rule in which each test reads one feature.

    >>> from hypspace import load
    >>> read_tree("x2 = 0\\n|  x4 = 0: 0\\n|  x4 = 1: 1\\nx2 = 1: 0", load("four-features"))
    if x2 then false else if x4 then true else false
    """
    readers = [lambda: read_written(text, data), lambda: read_outline(text, data)]
    # Only an outline heeds indentation.
    is_outline = "\n" in text and not re.search(r"(?i)\bthen\b|[{?]", text)
    tree = first_understood(*(readers[::-1] if is_outline else readers))
    leaf_count(tree, data.domain)
    return tree


def leaf_count(tree: Rule, domain: Domain) -> int:
    """The leaves of a tree, where a test of a named feature has a branch for each value."""
    return list(decisions(tree, domain)).count(None)


def read_outline(text: str, data: Dataset) -> Rule:
    """The tree that an outline draws."""
    text = _ASIDE.sub("", with_quotes(with_decimal_points(text) if data.domain.has_numbers else text, data))
    try:
        parse: Any = _parser().parse(_with_blocks(re.sub(r"\[([\w ?]+)\]", r"\1", text)))
    except UnexpectedInput:
        raise InputError(_NO_TREE) from None
    reader = OutlineReader(data)
    items = reader.items(parse.children[0], depth=0)
    # Before a lone leaf, a dash or a bar draws no branch, and must not be dropped.
    if len(items) == 1 and not items[0].under and _INDENT.match(text.strip())[0]:  # type: ignore[index]
        raise InputError(_NO_TREE)
    return reader.subtree(items)


@cache
def _parser() -> Lark:
    return Lark.open("outline.lark", rel_to=__file__, parser="lalr")


def _with_blocks(text: str) -> str:
    """A text with ⇥ where its indentation grows, and ⇤ where it shrinks."""
    parts: list[str] = []
    depths: list[int] = []
    for line in text.expandtabs(4).splitlines():
        depth = _INDENT.match(line).end()  # type: ignore[union-attr]
        if not line[depth:].strip():
            continue
        while len(depths) > 1 and depth < depths[-1]:
            depths.pop()
            parts.append("⇤")
            if depth > depths[-1]:
                raise InputError(f"the line {line.strip()[:40]!r} is not indented like any line above it")
        if depths:
            parts.append("⇥" if depth > depths[-1] else "\n")
        if not depths or depth > depths[-1]:
            depths.append(depth)
        content = re.sub(r"\bprint\(([^()]*)\)", r"\1", plain_text(line[depth:]))
        parts.append(re.sub(r"(?i)^else (?!if\b|[:{]|-+>)", "else: ", content))
    return "".join(parts) + "⇤" * (len(depths) - 1)


class OutlineReader:
    """Turns the items of an outline into a tree over a table's features."""

    def __init__(self, data: Dataset) -> None:
        self.data, self.domain = data, data.domain

    def items(self, lines: Any, depth: int) -> tuple[OutlineItem, ...]:
        """The items of a block. Its first line may name a feature without indenting the branches."""
        found: list[OutlineItem] = []
        for line in lines.children:
            found += self._line([each for item in line.children for each in self._item(item, depth)])
        first, *others = found
        if others and self._feature(first.text) and len(first.under) <= 1:
            return (replace(first, under=(*first.under, *others)),)
        return tuple(found)

    def _line(self, items: list[OutlineItem]) -> list[OutlineItem]:
        """Between commas stand the branches of one node, or as in `a=0, b=1 -> yes` the steps of one path."""
        first, *others = items
        if len(items) > RULE_NESTING:
            raise InputError("a line of it has too many items")
        if others and not first.under:
            return [replace(first, under=tuple(self._line(others)))]
        adopting = self._adopting(first, tuple(others))
        return [adopting] if adopting else items

    def _item(self, item: Any, depth: int) -> tuple[OutlineItem, ...]:
        if depth > RULE_NESTING:
            raise InputError("it is nested too deeply")
        if item.data != "item":
            return self.items(item if item.data == "lines" else item.children[0], depth + 1)
        step, *rest = item.children
        text, under = str(step).strip(), self._item(rest[0], depth + 1) if rest else ()
        if under and matching(text, _HEADINGS) and not matching(text, self.domain.names):
            return under
        return (OutlineItem(text, under),)

    def _adopting(self, item: OutlineItem, others: tuple[OutlineItem, ...]) -> OutlineItem | None:
        """In `Sunny -> Humidity: High -> No, Normal -> Yes`, what follows the comma belongs to Humidity."""
        if not others or len(item.under) != 1:
            return None
        if deeper := self._adopting(item.under[0], others):
            return replace(item, under=(deeper,))
        return replace(item, under=item.under + others) if self._feature(item.text) else None

    def _feature(self, text: str) -> str | None:
        names = self.domain.names
        return matching(unquoted(text), names) or matching(unquoted(re.sub(_BEFORE_FEATURE, "", text)), names)

    def subtree(self, items: Sequence[OutlineItem]) -> Rule:
        """A leaf, a feature or a question with its branches under it, or branches that name their feature."""
        check_time()
        if len(items) > 1:
            return self._split([(self._test(item, ""), item) for item in items])
        [item] = items
        if not item.under:
            return self._leaf(item.text)
        if feature := self._feature(item.text):
            under = [self._with_leaf(each) for each in item.under]
            return self._split([(self._test(each, feature), each) for each in under])
        question = read_rule(unquoted(item.text).rstrip("?"), self.data)
        answers = {BooleanFeature("the answer").read(unquoted(each.text)): each.under for each in item.under}
        if len(answers) != 2 or len(item.under) != 2 or not all(answers.values()):
            raise InputError(f"{item.text[:40]} needs one branch for yes, and one for no")
        return If(question, self.subtree(answers[True]), self.subtree(answers[False]))

    def _with_leaf(self, item: OutlineItem) -> OutlineItem:
        """Under a feature, `High = No` is a branch with its leaf."""
        value, *leaf = item.text.split(" = ")
        is_branch = len(leaf) == 1 and not item.under and not self._feature(value)
        return OutlineItem(value, (OutlineItem(leaf[0]),)) if is_branch else item

    def _leaf(self, text: str) -> Rule:
        target = self.data.target
        name, _, value = (part.strip() for part in text.rpartition("="))
        is_named = matching(unquoted(name), {target.name, "y"}) and name not in self.domain.names
        word = unquoted(value if is_named else re.sub(_BEFORE_LEAF, "", text))
        if len(target.classes) > 2 and (name := matching(word, target.classes) or ""):
            return ClassLeaf(name)
        if word not in self.domain.names and (truth := parse_label(word, target)) is not None:
            return Constant(truth)
        return read_written(text, self.data)

    def _test(self, item: OutlineItem, feature: str) -> Rule | None:
        """The test on the way to a branch, or None for `else`. Under a feature, a value is enough."""
        text = inside(re.sub(r"(?i)^(?:else if|elif|if|when|case)\b\s*", "", item.text), "(")
        if not item.under or text.lower() in ("else", "otherwise", "default"):
            return None
        if not feature:
            return read_rule(text, self.data)
        text = unquoted(text) if isinstance(self.domain[feature], NumericFeature) else text
        sign = "" if re.match("[<>=!]", text) else "="
        spellings = (f"{quoted(feature)} {sign} {text}", text)
        readings = [partial(read_rule, each, self.data) for each in spellings]
        test = first_understood(*(readings[::-1] if re.match(r"\w+\s*[<>=!]", text) else readings))
        if test.features != (feature,):
            raise InputError(f"{text[:40]} stands under {feature}, but is not a value or a test of it")
        return test

    def _split(self, branches: Sequence[tuple[Rule | None, OutlineItem]]) -> Rule:
        """A node from its branches. In a program the first test that passes counts; else just one must."""
        *earlier, (last_test, last) = branches
        is_program = all(re.match(r"(?i)(el)?if\b|else\b", item.text) for _, item in earlier)
        # Only a program may end in a bare leaf, as in `return 0`.
        if any(test is None for test, _ in earlier) or not (last.under or (is_program and earlier)):
            raise InputError("it has a label where a branch such as a=1 should be")
        paths: dict[Rule, list[OutlineItem]] = {}
        for test, item in branches if last_test else earlier:
            # `if a and b then yes` is the path through a and then b.
            assert test is not None
            first, *rest = [test] if isinstance(test, Between) or not last_test else operands(test, And)
            under = (OutlineItem(str(And(tuple(rest))), item.under),) if rest else item.under
            paths.setdefault(first, []).extend(under)
        # A range needs no test of its own, once the branches on both sides of it are taken.
        tests = list(paths) if is_program else sorted(paths, key=lambda test: isinstance(test, Between))
        subtrees = [self.subtree(paths[test]) for test in tests]
        if last_test:
            self._require_complete(tests, may_overlap=is_program)
        else:
            tests, subtrees = [*tests, Constant(True)], [*subtrees, self.subtree(last.under or [last])]
        return self._node(tests, subtrees)

    def _require_complete(self, tests: Sequence[Rule], may_overlap: bool) -> None:
        names = list(dict.fromkeys(name for test in tests for name in test.features))
        if len(names) != 1:
            raise InputError(f"the branches of one node test {listing(names)}; indent each under its parent")
        line = self.domain.only(names)
        passed = np.sum([evaluate(test, line, line.all_codes()) for test in tests], axis=0)
        for value, count in zip(line.features[0].values, passed, strict=True):
            if count != 1 and not (count and may_overlap):
                amount = "more than one branch" if count else "no branch"
                raise InputError(f"{names[0]} has {amount} for {line.features[0].spell(value)}")

    def _node(self, tests: Sequence[Rule], subtrees: Sequence[Rule]) -> Rule:
        """The rule that takes the first branch whose test passes. The last branch takes all that is left."""
        names = {name for test in tests for name in test.features}
        if len(names) == 1 and not isinstance(feature := self.domain[min(names)], NumericFeature):
            line = Domain([feature])
            taken = np.argmax([evaluate(test, line, line.all_codes()) for test in tests], axis=0)
            # A further branch that no value takes is a further test, and has to be counted as one.
            if set(range(len(tests) - 1)) <= set(taken.tolist()):
                split = Split(feature, self.domain.index(feature.name))
                return split.over([subtrees[taken[branch]] for branch in split.written_order])
        tree = subtrees[-1]
        for test, subtree in reversed(list(zip(tests, subtrees, strict=True))[:-1]):
            tree = If(test, subtree, tree)
        return tree


# A feature's name, or one threshold on a numeric feature.
Choice: TypeAlias = str | Threshold


class FeatureMeanings(NumberMeanings):
    """Names of features."""

    def more_choices(self, name: str, others: tuple[str, ...]) -> tuple[str, ...]:
        return name, *others

    def figure(self, steps: tuple[Term, ...]) -> None:
        if steps[-1].value is None:
            raise InputError("a gain has to end in a number")

    def scored(self, *_: object) -> None:
        """The gains beside a feature are its working, which is not marked."""


def read_features(text: str, data: Dataset) -> tuple[Choice, ...]:
    """A feature or a threshold, or several features that are said to tie.

    >>> from hypspace import load
    >>> read_features("outlook (gain 0.247) or Humidity", load("playtennis"))
    ('Outlook', 'Humidity')
    """
    by_name = partial(FeatureMeanings(data).read, "features", with_decimal_points(text))
    return first_understood(by_name, lambda: (_threshold(text, data),))


def _threshold(text: str, data: Dataset) -> Threshold:
    rule = read_rule(text, data)
    if not isinstance(rule, Threshold):
        raise InputError("it is neither a feature nor a test such as x <= 2.5")
    first_test(rule, data.domain)
    return rule
