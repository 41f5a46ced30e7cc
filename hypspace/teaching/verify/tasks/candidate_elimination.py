"""Candidate elimination: the boundaries S and G of the consistent conjunctions."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, ClassVar

from hypspace.teaching.verify.tables import TrialTable
from hypspace.teaching.verify.task import Objection, UnreadableResult
from hypspace.teaching.verify.tasks import find_s
from hypspace.teaching.verify.tasks.find_s import meanings, most_specific, read_hypotheses, row_names, shown
from hypspace.textbook.candidate_elimination import as_general, candidate_elimination, specialise
from hypspace.textbook.find_s import ANY, EMPTY, Hypothesis, accepts, generalise

Answer = tuple[frozenset[Hypothesis], frozenset[Hypothesis]]
# Without its checks, G can grow past any size that a small table shows.
_LONGEST_G = 100
_COLLAPSED: Answer = frozenset(), frozenset()


def _answer(S: list[Hypothesis], G: list[Hypothesis], table: TrialTable) -> Answer:
    """S and G by meaning. An empty one means a collapse, and rows of ? beside others are padding."""
    real = [g for g in G if set(g) != {ANY}]
    specific, general = meanings(S, table), meanings(real or G, table)
    return (specific, general) if specific and general else _COLLAPSED


@lru_cache(maxsize=64)
def _right(table: TrialTable) -> Answer:
    *_, last = candidate_elimination(table.examples, table.values)
    return _answer(last.S, last.G, table)


def _careless(table: TrialTable, skipped: str) -> Iterator[Answer]:
    """The algorithm without one of its checks, or without its empty start.

    Code may know the values of each feature, or only those in the rows.
    """
    for values in (table.values, TrialTable.of(table.examples).values):
        s: Hypothesis = table.examples[0][0] if skipped == "start" else (EMPTY,) * table.width
        G: list[Hypothesis] = [(ANY,) * table.width]
        for x, positive in table.examples:
            if positive:
                s, G = generalise(s, x), [g for g in G if skipped == "prune" or accepts(g, x)]
            else:
                new = [h for g in G if accepts(g, x) for h in specialise(g, x, values)]
                new = [h for h in new if skipped == "S" or as_general(h, s)]
                G = list(dict.fromkeys([g for g in G if not accepts(g, x)] + new))[:_LONGEST_G]
                G = [h for h in G if skipped == "maximal" or not any(g != h and as_general(g, h) for g in G)]
        yield _answer([s], G, table)


def _one_feature_each(table: TrialTable, from_first_row: bool = False) -> Answer:
    """G is kept as a square, whose i-th row can test the i-th feature only."""
    s = next((x for x, positive in table.examples if positive or from_first_row), table.examples[0][0])
    tests: list[Any] = [ANY] * len(s)
    for x, positive in table.examples:
        if positive:
            s = generalise(s, x)
            tests = [ANY if slot == ANY else test for slot, test in zip(s, tests, strict=True)]
        else:
            tests = [ANY if slot == value else slot for slot, value in zip(s, x, strict=True)]
    return _answer([s], [_only(i, tests) for i in range(len(s))], table)


def _each_alone(table: TrialTable) -> Answer:
    """G is each test of S that rejects some negative row."""
    negatives = [x for x, positive in table.examples if not positive]
    s = most_specific(table)
    G = [_only(i, s) for i in range(len(s)) if any(x[i] != s[i] for x in negatives)]
    return _answer([s], G or [(ANY,) * len(s)], table)


def _only(index: int, slots: Sequence[Any]) -> Hypothesis:
    return tuple(slot if i == index else ANY for i, slot in enumerate(slots))


def _wrong_s(mistake: Callable[[TrialTable], Any], table: TrialTable) -> Any:
    """The S that a mistake of Find-S gives, or the right answer where that mistake does not show."""
    S = mistake(table)
    return _right(table) if meanings([most_specific(table)], table) == S else S


class CandidateEliminationTask(find_s.ConjunctionTask):
    name = "candidate-elimination"
    returns = "S and G, such as ([['Sunny', 'Warm']], [['Sunny', '?'], ['?', 'Warm']])"
    pieces = 2
    # A mistake that gives a set is one about S alone.
    mistakes: ClassVar = {
        **{name: partial(_wrong_s, wrong) for name, wrong in find_s.WRONG_GENERALISING.items()},
        "it starts S from the first row, even if that is negative": partial(_careless, skipped="start"),
        "it gives up when the first row is negative": lambda t: _right(t) if t.examples[0][1] else _COLLAPSED,
        "each row of G tests one feature only, and a negative example overwrites it": _one_feature_each,
        "S starts from a first row of either class, and each row of G tests one feature only": partial(
            _one_feature_each, from_first_row=True
        ),
        "each member of G tests one feature only": _each_alone,
        "it keeps members of G that reject a later positive row": partial(_careless, skipped="prune"),
        "it keeps members of G that are not maximal": partial(_careless, skipped="maximal"),
        "it does not check the new members of G against S": partial(_careless, skipped="S"),
    }

    def same(self, answer: Answer, other: Any) -> bool:
        if isinstance(other, frozenset):
            return answer == _COLLAPSED or answer[0] == other
        return answer == other if isinstance(other, tuple) else answer in other

    def shows_the_call(self, answer: Answer, table: TrialTable) -> bool:
        """No wrong call gives the textbook's S."""
        return answer[0] == _right(table)[0] != _COLLAPSED[0]

    def allows_no_result(self, table: TrialTable) -> bool:
        return _right(table) == _COLLAPSED

    def read(self, result: Any, table: TrialTable, layout: str) -> Answer:
        if not result or isinstance(result, str):
            return _COLLAPSED
        if isinstance(result, dict) and set(result) == {"S", "G"}:
            result = [result["S"], result["G"]]
        if not (isinstance(result, list) and len(result) == 2):
            raise UnreadableResult
        S, G = result
        return _answer(read_hypotheses(S, table, layout), read_hypotheses(G, table, layout), table)

    def judge(self, answer: Answer, table: TrialTable) -> Objection | None:
        right = _right(table)
        if answer == right:
            return None
        if right == _COLLAPSED:
            return Objection("missed-collapse", "No conjunction fits these rows, so S and G should be empty.")
        if answer == _COLLAPSED:
            return Objection("false-collapse", "S or G is empty, although some conjunction is consistent.")
        if answer[0] != right[0]:
            return Objection("wrong-s", "S is not the most specific conjunction for the positive rows.")
        extra = sorted(answer[1] - right[1], key=str)
        for g in extra:
            for number, (x, positive) in enumerate(table.examples, 1):
                if accepts(g, x) != positive:
                    return Objection("inconsistent-g", f"{shown([g])} is in G, but gets row {number} wrong.")
        if extra:
            reason = f"{shown(extra[:1])} is in G, but a more general conjunction is consistent too."
            return Objection("not-maximal", reason)
        return Objection("incomplete-g", f"G lacks {shown(sorted(right[1] - answer[1], key=str))}.")

    def expected(self, table: TrialTable) -> Any:
        *_, last = candidate_elimination(table.examples, table.values)
        return {"S": list(map(list, last.S)), "G": list(map(list, dict.fromkeys(last.G)))}

    def steps(self, table: TrialTable) -> list[list[str]]:
        rows = [["after", "S", "G", "dropped"]]
        steps = candidate_elimination(table.examples, table.values)
        for name, step in zip(row_names(table), steps, strict=True):
            dropped = "; ".join(f"{shown([h])}: {reason}" for h, reason in step.dropped.items())
            rows.append([name, shown(step.S), shown(dict.fromkeys(step.G)), dropped])
        return rows


TASK = CandidateEliminationTask()
