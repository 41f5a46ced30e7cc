import json
import subprocess
import sys
from pathlib import Path

import pytest

import hypspace as hs
from hypspace.homework.assignment import locked
from tests.homework.conftest import PUZZLE, finals, graded, points, read_rows, snapshot, write, write_dicts

ANSWERS = "login,1,2\nsa,=about a few,-\nsb,3,<b>see my notes</b>\nsc,4,\n"
REVIEW = "week3/review.csv"


@pytest.fixture
def rows(week3):
    hs.mark_class("week3", write("a.csv", ANSWERS))
    return read_rows(REVIEW)


def test_the_review_file_has_the_question_the_answer_and_the_key(rows):
    assert [(row["student"], row["question"], row["answer"], row["key"]) for row in rows] == [
        ("007", "1", "'=about a few", "3"),
        ("012", "2", "<b>see my notes</b>", "-"),
    ]
    assert rows[0]["prompt"].startswith("How many conjunctions")


def test_points_survive_a_spreadsheet_and_reach_the_gradebook_and_the_feedback(rows):
    rows[0] |= {"student": "7", "answer": "#NAME?", "points": "1,5", "comment": "Give a number."}
    marks = hs.mark_class("week3", "a.csv", review=write_dicts("r.csv", rows, delimiter=";"), grades="g.csv")
    assert points(marks) == {"007": 2.5, "012": 2, "345": 0}
    assert [(row["2"], row["status"]) for row in graded()] == [
        ("1", "final"),
        ("?", "provisional"),
        ("0", "final"),
    ]
    assert "Give a number." in Path("week3/feedback/007.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;see my notes" in Path("week3/feedback/012.html").read_text(encoding="utf-8")


def test_marking_again_never_loses_what_the_lecturer_wrote(rows):
    write_dicts(REVIEW, [rows[0] | {"points": "2", "seen by": "me"}, rows[1] | {"seen by": ""}])
    filled = Path(REVIEW).read_bytes()
    assert points(hs.mark_class("week3", "a.csv"))["007"] == 3
    assert Path(REVIEW).read_bytes() == filled

    write("a.csv", "login,1,2\nsa,some more of them,-\nsb,3,-\n")
    marks = hs.mark_class("week3", "a.csv", review=REVIEW)
    assert points(marks)["007"] == 1
    assert any("for other answers than these" in note for note in marks.notes)
    assert [(row["answer"], row["points"], row["seen by"]) for row in read_rows(REVIEW)] == [
        ("'=about a few", "2", "me"),
        ("some more of them", "", ""),
    ]


def test_points_from_another_file_are_copied_into_the_folders_own(rows):
    hs.mark_class("week3", "a.csv", review=write("r.csv", "student,question,points\nsa,1,2\nsc,2,1\n"))
    assert points(hs.mark_class("week3", "a.csv", review=REVIEW)) == {"007": 3, "012": 2, "345": 1}
    assert len(read_rows(REVIEW)) == 3


def test_two_rows_about_one_answer_keep_both_comments(rows):
    by_hand = dict.fromkeys(rows[0], "") | {
        "student": "sa",
        "question": "1",
        "points": "1",
        "comment": "Vague.",
    }
    write_dicts(REVIEW, [rows[0] | {"comment": "Ask."}, rows[1], by_hand])
    assert finals(hs.mark_class("week3", "a.csv"))["007"] == 2
    assert [(row["points"], row["comment"]) for row in read_rows(REVIEW)] == [("1", "Ask. Vague."), ("", "")]


def test_a_row_of_the_lecturers_own_overrides_any_mark(rows):
    marks = hs.mark_class(
        "week3", "a.csv", review=write("r.csv", "student,question,points\nsc,1,2\nsb,1,0\n")
    )
    assert points(marks) == {"007": 1, "012": 0, "345": 2}


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        *((f"sa,1,{typed}", "line 2: the points are") for typed in ("3", "-1", "nan", "1/2", "ok")),
        ("sa,1,1,5", "more cells"),
        ("sx,1,1", "no student 'sx'"),
        ("sa,7,1", "no question '7'"),
        ("sa,1,1\n007,1,2", "lines 2 and 3 give one answer different points"),
    ],
)
def test_points_that_make_no_sense_are_refused_and_nothing_is_written(rows, lines, message):
    write("r.csv", f"student,question,points\n{lines}\n")
    before = snapshot()
    with pytest.raises(hs.InputError, match=message):
        hs.mark_class("week3", "a.csv", review="r.csv", grades="g.csv")
    assert snapshot() == before


@pytest.mark.parametrize(
    "flags",
    [
        "--grades g.html -o g.html",
        "--grades g.html -o week3/../g.html",
        "--grades a.csv",
        "--grades week3/assignment.json",
        f"--grades {REVIEW}",
        "--grades week3/feedback/007.html",
        "--grades r.json --gradescope r.json --student sa",
        "--syntax --grades g.csv",
    ],
)
def test_no_output_takes_the_place_of_an_input_or_of_another_output(week3, cli, flags):
    write("a.csv", ANSWERS)
    before = snapshot()
    assert cli("puzzle", "mark", "week3", "--answers", "a.csv", *flags.split()).status == 2
    assert snapshot() == before


def test_syntax_shows_the_reading_and_gives_nothing_away(week3, cli):
    right, wrong = (cli("puzzle", "mark", "week3.toml", "-a", n, "--syntax", "--json") for n in (3, 4))
    assert (right.status, wrong.status) == (0, 0)
    assert right.out.replace("3", "4") == wrong.out
    assert cli("puzzle", "mark", "week3.toml", "-a", "=about a few", "--syntax").status == 1
    before = snapshot("week3")
    result = cli("puzzle", "mark", "week3", "--answers", write("a.csv", ANSWERS), "--syntax", "--json").json
    assert [each["marks"][0]["understood"] for each in result["students"]] == [False, True, True]
    assert snapshot("week3") == before


def test_open_questions_wait_for_the_lecturer_and_mistakes_are_counted_by_name(cli):
    more = '[[questions]]\nkind = "impurity"\n[[questions]]\nkind = "open"\nprompt = "Why?"\nrubric = "Bias."'
    hs.assign(write("more.toml", PUZZLE + more), "roster.csv", "more")
    write("a.csv", "login,Response 3,Response 4\nsa,0.693,Because.\nsb,0.69,-\nsc,1/1,-\n")
    result = cli("puzzle", "mark", "more", "--answers", "a.csv", "--json").json
    entropy, why = result["summary"]
    assert (entropy["right"], entropy["wrong"], why["blank"], why["to_review"]) == (1, 2, 2, 1)
    assert [count for name, count in entropy["mistakes"].items() if "natural logarithms" in name] == [2]
    assert [(row["answer"], row["key"]) for row in read_rows("more/review.csv")] == [("Because.", "Bias.")]
    assert "Read as: 1" in Path("more/feedback/345.html").read_text(encoding="utf-8")


def test_a_corrected_copy_replaces_the_earlier_points_for_good(rows):
    rows[0] |= {"points": "2", "comment": "Give a number."}
    hs.mark_class("week3", "a.csv", review=write_dicts("r.csv", rows))
    marks = hs.mark_class("week3", "a.csv", review=write("r.csv", "student,question,points\nsa,1,0.5\n"))
    assert any("007 (question 1) from 2 to 0.5" in note for note in marks.notes)
    for each in (marks, hs.mark_class("week3", "a.csv", review=REVIEW)):
        assert points(each)["007"] == 1.5
        assert "Give a number" in each.students[0].marks[0].reason


def test_the_points_of_two_markers_count_together(rows):
    write_dicts(REVIEW, [rows[0] | {"points": "2"}, rows[1] | {"comment": "Ask."}])
    marks = hs.mark_class("week3", "a.csv", review=write_dicts("r.csv", [rows[1] | {"points": "1"}]))
    assert (points(marks), marks.review) == ({"007": 3, "012": 3, "345": 0}, [])
    assert [(row["points"], row["comment"]) for row in read_rows(REVIEW)] == [("2", ""), ("1", "Ask.")]


@pytest.mark.parametrize("file", [REVIEW, "done.csv"])
def test_points_written_by_hand_are_named_and_stay_with_their_first_answer(rows, file):
    write(file, "student,question,points\nsc,1,2\n")
    for review in (file, file, None):
        marks = hs.mark_class("week3", "a.csv", review=review)
        assert finals(marks)["345"] == 2
        assert "Your own points count for: 345 (question 1) with 2." in marks.notes
    # The lecturer thinks again, and then the student does.
    write_dicts(REVIEW, [row | {"points": row["points"] and "1"} for row in read_rows(REVIEW)])
    write("a.csv", ANSWERS.replace("sc,4", "sc,9"))
    for review in (file, file, None):
        marks = hs.mark_class("week3", "a.csv", review=review)
        assert finals(marks)["345"] is None
        assert any("other answers than these: 345 (question 1)" in note for note in marks.notes)
    write("new.csv", "student,question,points\nsc,1,0.5\n")
    assert finals(hs.mark_class("week3", "a.csv", review="new.csv"))["345"] == 0.5


def test_points_for_work_on_paper_do_not_pass_to_answers_that_come_later(week3):
    write("done.csv", "student,question,points\nsc,1,2\n")
    for _ in range(2):
        assert "345" in hs.mark_class("week3", write("a.csv", "login,1\nsa,3\n"), review="done.csv").absent
    assert len(read_rows(REVIEW)) == 1
    assert finals(hs.mark_class("week3", write("a.csv", "login,1\nsc,9\n"), review="done.csv")) == {
        "345": None
    }
    assert finals(hs.mark_class("week3", write("a.csv", "login,1\nsc,\n"))) == {"345": 2}


def test_a_copy_that_changes_points_for_work_on_paper_says_so(week3):
    write("a.csv", "login,1\nsa,3\n")
    hs.mark_class("week3", "a.csv", review=write("r.csv", "student,question,points\nsc,1,2\n"))
    marks = hs.mark_class("week3", "a.csv", review=write("r.csv", "student,question,points\nsc,1,1\n"))
    assert any("345 (question 1) from 2 to 1" in note for note in marks.notes)


def test_a_gradebook_that_would_lose_marks_is_replaced_only_on_request(week3, cli):
    write("a.csv", "login,1,2\nsa,3,-\nsb,3,+\n")
    write("late.csv", "login,1,2\nsc,3,-\n")
    write("first.csv", "login,1\nsa,3\nsb,3\n")
    write("second.csv", "login,2\nsb,+\n")
    hs.assign("week3.toml", "roster.csv", "week4", title="Week 4")
    hs.mark_class("week3", "a.csv", grades="g.csv")
    before = snapshot()
    for folder, answers, options, lost in [
        ("week3", "late.csv", {}, "marks of 007, marks of 012"),
        ("week3", "first.csv", {}, "the column '2'"),
        ("week3", ["first.csv", "second.csv"], {}, "marks of 007;"),
        ("week3", "a.csv", {"student": "sa"}, "marks of 012"),
        ("week4", "a.csv", {}, "the column 'Week 3'"),
    ]:
        with pytest.raises(hs.InputError, match=f"g.csv would lose {lost}"):
            hs.mark_class(folder, answers, grades="g.csv", **options)
    assert snapshot() == before
    mark = ("puzzle", "mark", "week3", "--grades", "g.csv", "--answers", "late.csv")
    assert cli(*mark, "--answers", "a.csv").status == 1
    assert [row["Week 3"] for row in graded()] == ["3", "2", "3"]
    assert "--replace" in cli(*mark).err
    write("g.csv", Path("g.csv").read_text(encoding="utf-8").replace(",2,final", ",1.5,final"))
    assert "your change to the total of 012" in cli(*mark, "--answers", "a.csv").err
    assert cli(*mark, "--replace").status == 0
    assert [row["status"] for row in graded()] == ["absent", "absent", "final"]


@pytest.mark.parametrize("flag", ["--grades", "--gradescope"])
@pytest.mark.parametrize("target", ["roster.csv", "seven.toml", "saved.json", "week3/keys/007.html"])
@pytest.mark.parametrize("source", ["week3 --student sa", "week3.toml"])
def test_no_output_replaces_a_file_of_another_kind(week3, cli, flag, target, source):
    write("a.csv", "login,1\nsa,3\n")
    write("saved.json", '{"format": 1, "answers": {}}')
    before = snapshot()
    for given in (["--answers", "a.csv", "--replace"], ["-a", "3"]):
        assert cli("puzzle", "mark", *source.split(), *given, flag, target).status == 2
    assert snapshot() == before


def test_one_students_results_tell_nothing_of_the_others(week3):
    text = "email,number,1,mood\nsa@example.edu,007,3,\nsb@example.edu,345,many,x\nx@example.org,,3,\n"
    write(REVIEW, "student,question,points\nsb,1,1\nsc,1,1\n")
    marks = hs.mark_class("week3", write("a.csv", text), student="sa", gradescope="r.json")
    assert json.loads(Path("r.json").read_bytes())["score"] == 2
    for shown in (Path("r.json").read_text(encoding="utf-8"), str(marks), str(marks.to_dict())):
        assert not any(word in shown for word in ("sb@", "012", "345", "example.org"))


def test_a_run_waits_for_another_and_then_gives_up(week3, monkeypatch):
    monkeypatch.setattr("hypspace.homework.assignment.LOCK_SECONDS", 0.05)
    with locked("week3"):
        with pytest.raises(hs.InputError, match="another run"):
            hs.mark_class("week3", write("a.csv", ANSWERS))
        with pytest.raises(hs.InputError, match="another run"):
            hs.assign("week3.toml", "roster.csv", "week3")


@pytest.mark.slow
def test_runs_at_once_lose_no_student_and_no_points(rows):
    runs = []
    for n, (login, question) in enumerate([("sa", 1), ("sb", 2), ("sc", 1)]):
        write(f"r{n}.csv", f"student,question,points\n{login},{question},1\n")
        write(f"new{n}.csv", f"number\n90{n}\n")
        runs += [
            f"mark week3 --answers a.csv --review r{n}.csv",
            f"assign week3 --roster new{n}.csv -o week3",
        ]
    started = [
        subprocess.Popen(
            [sys.executable, "-m", "hypspace", "puzzle", *each.split()], stdout=subprocess.DEVNULL
        )
        for each in runs
    ]
    assert all(each.wait() in (0, 1) for each in started)
    marks = hs.mark_class("week3", "a.csv")
    assert (finals(marks), sorted(marks.absent)) == ({"007": 2, "012": 3, "345": 1}, ["900", "901", "902"])


def test_a_student_number_that_a_spreadsheet_rounded_keeps_its_points(rows):
    write_dicts("r.csv", [rows[0] | {"student": "1.23457E+11", "points": "2"}])
    assert points(hs.mark_class("week3", "a.csv", review="r.csv"))["007"] == 3


def test_a_file_of_late_answers_alone_is_pointed_out_and_loses_no_review(rows):
    write_dicts(REVIEW, [rows[0] | {"points": "2"}, rows[1]])
    notes = " ".join(hs.mark_class("week3", write("late.csv", "login,1,2\nsc,3,-\n"), review=REVIEW).notes)
    assert "Absent now, but marked before: 007, 012." in notes
    assert "on paper): 007 (question 1)" in notes
    assert [row["points"] for row in read_rows(REVIEW)] == ["2", ""]


@pytest.mark.parametrize(
    ("answers", "grades", "message"),
    [
        ("g.csv", None, "it is a gradebook"),
        (REVIEW, None, "it is a review file"),
        ("a.csv", "roster.csv", "no earlier gradebook"),
        ("a.csv", "g.xlsx", "name it g.csv"),
    ],
)
def test_the_wrong_file_is_refused(rows, answers, grades, message):
    for _ in range(2):
        hs.mark_class("week3", "a.csv", grades="g.csv")
    before = snapshot()
    with pytest.raises(hs.InputError, match=message):
        hs.mark_class("week3", answers, grades=grades)
    assert snapshot() == before


def test_attempts_are_ordered_by_a_spreadsheets_serial_dates(week3):
    write("a.csv", "Timestamp,login,1\n46328.545,sa,3\n46328.378,sa,4\n")
    assert points(hs.mark_class("week3", "a.csv")) == {"007": 2}
