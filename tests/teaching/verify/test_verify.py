import contextlib
import io
import json
import math
import random
import subprocess
import sys
import textwrap

import pytest

import hypspace as hs
from hypspace.teaching.verify.tables import ENJOY_SPORT, PLAY_TENNIS, TrialTable
from hypspace.teaching.verify.tasks import as_task, task_names
from tests.teaching.verify import faulty, right

CE = "candidate-elimination"
RIGHT = {
    "find-s": "find_s_rows find_s_arrays find_s_frame find_s_file find_s_global",
    CE: "ce_listing ce_padded ce_general_first Eliminator",
    "entropy": "entropy entropy_probabilities entropy_counts entropy_codes",
    "gain": "gain gain_frame gain_columns",
    "id3": "id3_rows id3_stopping id3_frame id3_dicts HiddenTree",
    "perceptron": "perceptron_pairs perceptron_bias_first perceptron_threshold perceptron_no_bias "
    "RandomStart",
    "separable": "separable",
    "tree-to-dnf": "dnf_terms dnf_text dnf_boolean",
}
# Each with the rows and features of a table that is known to show it, and words from the mistake's name.
FAULTY = {
    "returns in its loop": ("find-s", faulty.returns_in_loop, (2, 1), "inside its loop"),
    "first row positive": (CE, faulty.eliminating("first"), (2, 1), "first row"),
    "gives up": (CE, faulty.eliminating("gives up"), (2, 1), "gives up"),
    "one feature each": (CE, faulty.diagonal, (3, 2), "one feature only"),
    "does not prune": (CE, faulty.eliminating("prune"), (3, 2), "later positive"),
    "not maximal": (CE, faulty.eliminating("maximal"), (3, 2), "not maximal"),
    "six features": (CE, faulty.eliminating("six"), (2, 2), ""),
    "letter by letter": (CE, faulty.eliminating("letters"), (2, 1), "letter by letter"),
    "zero as the empty mark": (CE, faulty.eliminating("zero"), (2, 1), ""),
    "last label": ("id3", faulty.growing("alphabet"), (3, 1), "last label in the alphabet"),
    "parent's label": ("id3", faulty.growing("parent"), (4, 1), "parent's rows"),
    "no feature left": ("id3", faulty.growing("no feature"), (2, 1), ""),
    "deletes a column": ("id3", faulty.growing("deletes"), (2, 2), ""),
    "splits on the label": ("id3", faulty.growing("label"), (4, 2), "label's column"),
    "lowest gain": ("id3", faulty.growing("lowest"), (3, 2), "lowest gain"),
    "bias inside": ("perceptron", faulty.training("inside"), (2, 1), "inside the dot product"),
    "bias outside": ("perceptron", faulty.training("outside"), (2, 1), "outside the label's product"),
    "no bias": ("perceptron", faulty.training("no bias"), (3, 2), "never updates the bias"),
    "one pass": ("perceptron", faulty.training("one pass"), (3, 2), "one pass"),
    "natural logarithm": ("entropy", faulty.natural_entropy, (2, 1), "natural"),
    "log of zero": ("entropy", faulty.zero_log, (1, 1), ""),
    "unweighted": ("gain", faulty.unweighted_gain, (3, 1), "plain mean"),
    "xor": ("separable", faulty.distinct_is_separable, (4, 2), "both labels"),
    "last test only": ("tree-to-dnf", faulty.last_test_only, (3, 2), "last test"),
}
# A wrong call of right code could give their results, so the call is asked for first.
WRONG_ON_THE_TEXTBOOKS_TABLE = {"returns in its loop", "lowest gain", "one pass", "xor", "last test only"}


@pytest.mark.slow
@pytest.mark.parametrize(("task", "name"), [(task, name) for task in RIGHT for name in RIGHT[task].split()])
def test_right_code_passes_whatever_its_shape(task, name):
    verdict = hs.verify(getattr(right, name), task)
    assert verdict, str(verdict)
    assert verdict.tried > 30
    assert ("no feature has any gain" in str(verdict.notes)) == (name == "id3_stopping")


@pytest.mark.slow
@pytest.mark.parametrize("name", FAULTY)
def test_each_known_fault_is_found_on_a_smallest_table_and_named(name):
    task, function, (rows, features), mistake = FAULTY[name]
    options = {}
    if name in WRONG_ON_THE_TEXTBOOKS_TABLE:
        with pytest.raises(hs.AmbiguousError) as asked:
            hs.verify(function, task)
        options = asked.value.choices[0]
    verdict = hs.verify(function, task, **options)
    first, smallest = verdict.faults[0], min((fault.table for fault in verdict.faults), key=len)
    assert len(smallest) <= rows and len(smallest[0]) - 1 <= features, str(verdict)
    assert mistake in str([fault.mistakes for fault in verdict.faults]), str(verdict)
    assert json.loads(json.dumps(verdict.to_dict()))["faults"][0]["table"] == first.table
    assert first.reason[:20] in str(verdict) and "<table" in verdict._repr_html_()


def test_the_textbook_tables_are_those_of_the_puzzles():
    for table, name in ((ENJOY_SPORT, "enjoysport"), (PLAY_TENNIS, "playtennis")):
        data = hs.load(name)
        assert table.rows == [[*data.domain.spell(row.instance), row.label] for row in data]


@pytest.mark.parametrize("name", task_names())
def test_each_task_accepts_the_result_that_it_calls_right(name):
    task = as_task(name)
    tables = [task.textbook_table, *task.small_tables([(0, 1), (0, 1)], most_rows=2)]
    for case in (case for table in tables for case in task.cases(table)):
        expected = task.expected(case)
        expected = list(expected.values()) if task.pieces == 2 else expected
        assert task.judge(task.read(expected, case, task.layouts[0]), case) is None
        assert len(task.steps(case)) > 1


def test_the_lines_of_a_fault_show_it_again():
    verdict = hs.verify(faulty.diagonal, CE)
    assert not verdict and "'yes' and 'no'" in verdict.call
    for fault in verdict.faults:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec("\n".join(fault.lines), {"diagonal": faulty.diagonal})
        assert str(fault.got[1]) in printed.getvalue()


def test_an_exception_shows_the_students_own_line():
    [fault] = hs.verify(faulty.zero_log, "entropy").faults
    assert fault.kind == "exception" and "faulty.py, line" in fault.got and "math.log2" in fault.got


def test_verifying_leaves_the_process_as_it_was(capsys):
    state, keyboard = random.getstate(), sys.stdin
    verdict = hs.verify(right.find_s_global, "find-s")
    assert verdict and "KEPT" in verdict.notes[0]
    assert (right.KEPT, random.getstate(), sys.stdin, capsys.readouterr().out) == ([], state, keyboard, "")


@pytest.mark.slow
def test_labels_and_an_adapter_settle_what_cannot_be_guessed():
    def learn(rows):
        return right.find_s_rows([[*row[:-1], "yes" if row[-1] == "sí" else "no"] for row in rows])

    assert hs.verify(learn, "find-s", takes="rows", labels="sí,nada")
    assert "'sí' and" in hs.verify(learn, "find-s").call


@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (lambda rows: print(rows), "prints its answer, but returns nothing"),
        (lambda: 1, "no parameters"),
        (lambda rows: object(), "which is not a tree as a nested dict"),
        (lambda rows: 1 / 0, "no result: ZeroDivisionError"),
        (3, "no function"),
    ],
)
def test_code_that_cannot_be_judged_gets_advice_and_no_verdict(function, advice):
    with pytest.raises(hs.InputError, match=advice):
        hs.verify(function, "id3")


def test_an_endless_loop_is_a_finding_in_python_too():
    def entropy(labels):
        while len(labels) == 3:
            with contextlib.suppress(Exception):
                pass
        return right.entropy(labels)

    with hs.limited(time_limit=1):
        [fault] = hs.verify(entropy, "entropy").faults
    assert (fault.kind, len(fault.table)) == ("endless", 3)


def homework(folder, body, top=""):
    path = folder / "homework.py"
    code = f"import math, os, time\n{top}\ndef entropy(labels):\n{textwrap.indent(body, '    ')}\n"
    code += "    shares = [labels.count(y) / len(labels) for y in set(labels)]\n"
    code += "    return -sum(p * math.log2(p) for p in shares)\n"
    path.write_text(code, encoding="utf-8")
    return f"{path}:entropy"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "top", "kind"),
    [
        ("if len(labels) == 2: exit()", "", "exit"),
        ("if len(labels) == 2: os._exit(0)", "", "exit"),
        ("input('Which file? ')", "", "input"),
        ("while True: pass", "", "endless"),
        ("if len(labels) == 2: time.sleep(1000)", "", "endless"),
        ("if len(labels) == 2: sum(range(10**15))", "", "endless"),
    ],
)
def test_nothing_that_the_code_does_hangs_the_command(cli, tmp_path, body, top, kind):
    run = cli("verify", homework(tmp_path, body, top), "--as", "entropy", "--time-limit", 1, "--json")
    assert (run.status, [fault["kind"] for fault in run.json["faults"]]) == (1, [kind])


@pytest.mark.slow
def test_gradescope_gets_a_test_for_each_round_or_else_the_advice(cli, tmp_path):
    results = tmp_path / "results.json"
    code = homework(tmp_path, "print('hello')\nif len(labels) > 4 and len(labels) < 14: return 7")
    run = cli("verify", code, "--as", "entropy", "--gradescope", results)
    assert run.status == 1 and "hello" not in run.out and "from homework import entropy" in run.out
    written = json.loads(results.read_text(encoding="utf-8"))
    assert [test["name"] for test in written["tests"] if not test["score"]] == ["larger random tables"]
    assert written["score"] == len(written["tests"]) - 1

    run = cli(
        "verify",
        homework(tmp_path, "len(data)", "data = open('tennis.csv')"),
        "--as",
        "entropy",
        "--gradescope",
        results,
    )
    assert run.status == 2 and "tennis.csv" in run.err and "data is not defined" in run.err
    assert "tennis.csv" in json.loads(results.read_text(encoding="utf-8"))["output"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["homework.py", "results.json"]


def test_bad_arguments_are_refused_before_anything_runs(cli, tmp_path):
    code = homework(tmp_path, "pass")
    assert "did you mean 'id3'" in cli("verify", code, "--as", "id4").err
    assert "Yes,No" in cli("verify", code, "--as", "id3", "--labels", "Yes").err
    assert "no file" in cli("verify", "absent.py:f", "--as", "id3").err
    assert "read from" in cli("verify", code, "--as", "id3", "--gradescope", tmp_path / "homework.py").err


def in_bits(labels, base):
    return right.entropy(labels) / math.log2(base)


def of_two_proportions(p_yes, p_no):
    return -sum(p * math.log2(p) for p in (p_yes, p_no) if p)


def of_a_frame(train_data, label, class_list):
    shares = [train_data[train_data[label] == each].shape[0] / train_data.shape[0] for each in class_list]
    return -sum(p * math.log2(p) for p in shares if p)


def find_s(rows):
    columns = zip(*(row[:-1] for row in rows if row[-1] == "yes"), strict=True)
    return [column[0] if len(set(column)) == 1 else "?" for column in columns] or ["0"] * len(rows[0][:-1])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "function", "call"),
    [
        ("entropy", in_bits, "base = 2"),
        ("entropy", of_two_proportions, "proportion of negative"),
        ("entropy", of_a_frame, "the two labels"),
        ("entropy", lambda pos, total: of_two_proportions(pos / total, 1 - pos / total), "number of rows"),
        ("find-s", lambda rows: (find_s(rows), [f"saw {row}" for row in rows]), "result[0]"),
        ("find-s", lambda rows: (find_s(rows), [None, find_s(rows)]), "result[0]"),
        ("find-s", lambda rows: [slot.lower() for slot in find_s(rows)], "the rows"),
        ("find-s", lambda rows: {"rows": len(rows), "h": find_s(rows)}, "result['h']"),
        (
            "perceptron",
            lambda pairs: [([0] * len(pairs[0][0]), 0), right.perceptron_pairs(pairs)],
            "result[1]",
        ),
    ],
)
def test_extra_arguments_and_extra_results_do_not_fail_right_code(task, function, call):
    verdict = hs.verify(function, task)
    assert verdict and call in verdict.call, str(verdict)


@pytest.mark.slow
def test_a_gain_of_two_branches_is_asked_only_about_splits_in_two():
    def gain(parent, left, right_):
        return right.entropy(parent) - sum(len(p) / len(parent) * right.entropy(p) for p in (left, right_))

    assert hs.verify(gain, "gain")


@pytest.mark.slow
def test_a_call_that_only_ever_gives_a_leaf_settles_nothing():
    def id3(rows, names, default=None):
        if len({row[-1] for row in rows}) == 1:
            return rows[0][-1]
        if not names:
            return default
        return [1 / 0 for _ in names]

    with pytest.raises(hs.AmbiguousError, match="ZeroDivisionError"):
        hs.verify(id3, "id3")


@pytest.mark.slow
def test_an_empty_mark_that_is_also_a_value_is_named():
    def learn(rows):
        h = ["0"] * len(rows[0][:-1])
        for row in (row for row in rows if row[-1] == "Yes"):
            h = [value if slot in ("0", value) else "?" for slot, value in zip(h, row, strict=False)]
        return h

    assert "empty mark" in hs.verify(learn, "find-s").faults[0].mistakes[0]


@pytest.mark.slow
def test_the_labels_that_suit_the_textbooks_table_win_over_those_that_hide_a_crash():
    def learn(rows):
        return sys.exit() if [row[-1] for row in rows].count("yes") == 1 else find_s(rows)

    assert [fault.kind for fault in hs.verify(learn, "find-s").faults] == ["exit"]


@pytest.mark.slow
def test_code_that_is_right_only_for_some_callers_gets_a_note():
    assert "fails on a 0" in hs.verify(right.entropy_probabilities, "entropy").notes[0]
    assert not hs.verify(lambda probs: right.entropy_probabilities(filter(None, probs)), "entropy").notes
    assert "no bias of its own" in hs.verify(right.perceptron_no_bias, "perceptron").notes[0]


class MisreadTree:
    def fit(self, X, y):
        self.tree = right.id3_rows([[*x, label] for x, label in zip(X, y, strict=True)], [*range(len(X[0]))])

    def predict(self, x):
        node = self.tree
        while isinstance(node, dict):
            [branches] = node.values()
            node = branches.get(x[0], "No")
        return node


@pytest.mark.slow
def test_a_right_tree_with_a_wrong_predict_is_found_and_the_lines_show_it(capsys):
    [fault] = hs.verify(MisreadTree, "id3").faults
    exec("\n".join(fault.lines), {"MisreadTree": MisreadTree})
    assert capsys.readouterr().out.splitlines()[-1] == str(fault.got["predictions"])


def test_a_shrunk_table_keeps_no_trace_of_what_it_lost():
    *_, tidy = TrialTable(((("a",), True),), ("A3",), (("e", "a"),)).smaller()
    assert (tidy.names, tidy.values) == (("A1",), (("a",),))


def test_a_file_that_holds_no_task_is_refused(cli, tmp_path):
    code = homework(tmp_path, "pass")
    assert "holds no task" in cli("verify", code, "--as", tmp_path / "homework.py").err
    assert "cannot be loaded" in cli("verify", code, "--as", tmp_path / "absent.py").err
    with pytest.raises(hs.InputError, match=r"task's \.py file"):
        hs.verify(code, type(as_task("entropy"))())


@pytest.mark.slow
def test_a_library_that_the_first_call_imports_is_no_endless_loop(cli, tmp_path):
    run = cli("verify", homework(tmp_path, "import sympy"), "--as", "entropy", "--time-limit", 1, "--json")
    assert run.json["faults"] == []


def test_traced_code_still_runs_after_an_endless_loop_was_stopped():
    script = """
import sys
from hypspace.teaching.verify.guard import Guard
with Guard(0.25) as guard:
    print(guard.run(lambda: exec("while True: pass")).kind, file=sys.__stdout__)
sys.settrace(lambda *_: None)
print((lambda: "traced")())
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert run.stdout.split() == ["endless", "traced"]
