"""A decision tree as a DNF: one term for each path to a positive leaf. The trees are ID3's for the tables."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import compress, product
from typing import Any, ClassVar

from hypspace.data import BooleanFeature, CategoricalFeature, Domain
from hypspace.errors import HypspaceError
from hypspace.logic import evaluate, read_rule, rules
from hypspace.teaching.verify.tables import PLAY_TENNIS, TrialTable
from hypspace.teaching.verify.task import Objection, Task, UnreadableResult
from hypspace.teaching.verify.tasks.id3 import SINGLE_LEAF

Path = list[tuple[str, Any]]
# The instances that a formula accepts, and whether it is a DNF.
Meaning = tuple[frozenset[Any], bool]


def _paths(tree: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if not isinstance(tree, dict):
        yield path, tree
        return
    [(feature, branches)] = tree.items()
    for value, subtree in branches.items():
        yield from _paths(subtree, [*path, (feature, value)])


def _terms(table: TrialTable, *classes: bool) -> list[Path]:
    return [path for path, leaf in _paths(table.tree(), []) if table.read_label(leaf) in classes]


def _accepted(table: TrialTable, change: Callable[..., list[Path]] = list, classes: Any = (True,)) -> Meaning:
    terms = [[(table.names.index(name), v) for name, v in term] for term in change(_terms(table, *classes))]
    accepted = (x for x in product(*table.values) if any(all(x[i] == v for i, v in t) for t in terms))
    return frozenset(accepted), True


def _literal(item: Any) -> str:
    if isinstance(item, list) and len(item) in (2, 3):
        return f'"{item[0]}" {item[1] if len(item) == 3 else "="} "{item[-1]}"'
    if not isinstance(item, str):
        raise UnreadableResult
    return f"({item})"


def _text(result: Any) -> str:
    """A list of terms as text. A term is text, a dict, or a list of literals as text or as pairs."""
    if not isinstance(result, list):
        if result is None or isinstance(result, dict):
            raise UnreadableResult
        return str(result).strip() or "false"
    terms = [list(map(list, term.items())) if isinstance(term, dict) else term for term in result]
    texts = [" & ".join(map(_literal, term)) if isinstance(term, list) else str(term) for term in terms]
    return " | ".join(f"({text or 'true'})" for text in texts) or "false"


def _is_dnf(rule: Any, joins: tuple[type[rules.Rule], ...] = (rules.Or, rules.And)) -> bool:
    if isinstance(rule, joins):
        inner = joins if isinstance(rule, rules.Or) else (rules.And,)
        return all(_is_dnf(part, inner) for part in rule.parts())
    return isinstance(rule.operand if isinstance(rule, rules.Not) else rule, rules.Mention | rules.Constant)


@lru_cache(maxsize=1024)
def _meaning(text: str, names: tuple[str, ...], values: tuple[tuple[Any, ...], ...]) -> Meaning:
    is_boolean = all(each in ((0,), (0, 1)) for each in values)
    pairs = zip(names, values, strict=True)
    domain = Domain(
        BooleanFeature(name) if is_boolean else CategoricalFeature(name, own) for name, own in pairs
    )
    try:
        # Lecture notes type ^ and v for and and or.
        rule = read_rule(text.replace(" ^ ", " & ").replace(" v ", " | ").replace(" V ", " | "), domain).rule
        accepted = evaluate(rule, domain, domain.all_codes())
    except HypspaceError as error:
        cause = str(error).splitlines()[0]
        raise UnreadableResult(f"The result is no formula on the tree's features: {cause}.") from None
    instances = product(*([(0, 1)] * len(names) if is_boolean else values))
    return frozenset(compress(instances, accepted)).intersection(product(*values)), _is_dnf(rule)


class TreeToDnfTask(Task):
    name = "tree-to-dnf"
    takes = "the tree and the positive label"
    textbook_table = PLAY_TENNIS
    returns = "a DNF, as text or as a list of terms such as [[('Outlook', 'Sunny'), ('Humidity', 'Normal')]]"
    # Code for trees with 0 and 1 as branches cannot be given the textbook's.
    companions = (TrialTable.parse("ac+ ad- bc+ bd+"),)
    starter = ("tree",)
    inputs = ({"tree"},)
    extras = ("positive", "empty list", "none", "negative", "names")
    order_matters = judges_predictions = False
    mistakes: ClassVar = {
        "it follows the paths to the negative leaves": partial(_accepted, classes=(False,)),
        "it follows every path, whatever its leaf": partial(_accepted, classes=(True, False)),
        "it returns at the first positive leaf": partial(_accepted, change=lambda terms: terms[:1]),
        "it keeps only the last positive leaf": partial(_accepted, change=lambda terms: terms[-1:]),
        "each term has only the last test of its path": partial(
            _accepted, change=lambda terms: [t[-1:] for t in terms]
        ),
    }

    def excuse(self, result: Any, table: TrialTable) -> str | None:
        return None if len(table.classes) == 2 else SINGLE_LEAF

    def read(self, result: Any, table: TrialTable, layout: str) -> Meaning:
        return _meaning(_text(result), table.names, table.values)

    def judge(self, answer: Meaning, table: TrialTable) -> Objection | None:
        if differing := sorted(answer[0] ^ _accepted(table)[0]):
            instance = ", ".join(map("{}={}".format, table.names, differing[0]))
            verb = "accepts" if differing[0] in answer[0] else "rejects"
            return Objection("not-equivalent", f"For {table.tree()}, its formula wrongly {verb} {instance}.")
        return None if answer[1] else Objection("not-dnf", "The formula means the right thing but is no DNF.")

    def expected(self, table: TrialTable) -> Any:
        return [list(map(list, term)) for term in _terms(table, True)]

    def steps(self, table: TrialTable) -> list[list[str]]:
        rows = [["path", "leaf", "in the DNF"]]
        for path, leaf in _paths(table.tree(), []):
            term = " ∧ ".join(f"{name}={value}" for name, value in path) or "true"
            rows.append([term, str(leaf), "yes" if table.read_label(leaf) else "no"])
        return rows


TASK = TreeToDnfTask()
