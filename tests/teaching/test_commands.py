import re
from pathlib import Path

import pytest

import hypspace as hs
from hypspace.teaching.playing import Game


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_shown_puzzle_holds_no_answer_and_its_key_does(cli):
    assert "512" not in cli("puzzle", "show", "four-features").out
    assert "answers" not in cli("puzzle", "show", "four-features", "--json").json
    assert "Answer: 512" in cli("puzzle", "solve", "four-features").out


def test_mark_and_lint_fail_with_status_1(cli):
    assert [cli("puzzle", "mark", "four-features", "-a", answer).status for answer in (512, 511)] == [0, 1]
    Path("tied.toml").write_text("format = 1\ntitle = 'T'\nformula = 'a or b'\n[[questions]]\nkind = 'root'")
    assert [cli("puzzle", "lint", name).status for name in ("xor", "tied.toml")] == [0, 1]


def test_play_gives_hints_and_further_tries(cli):
    run = cli("puzzle", "play", "no-free-lunch", input="hint\n500\n8\nsolve\nquit\n")
    assert re.search("Hint 1 of 1.*Wrong.*Right.*Answer: 4 to 4.*You have 1 of 5 points", run.out, re.DOTALL)


def test_a_class_is_marked_from_a_csv_file(cli):
    Path("class.csv").write_text(
        'student,Q1,5\nann,512,"at least 2 of {x1, x3, x4}"\n=bo,500,\ncy,512,at least 2 of {x1, x3, x4}\n'
    )
    run = cli("puzzle", "mark", "four-features", "--answers", "class.csv", "--grades", "grades.csv")
    assert run.status == 1
    assert "line 4 has more cells" in run.out
    assert Path("grades.csv").read_text() == "student,1,5,total of 2\nann,1,1,2\n'=bo,0,0,0\ncy,?,?,0\n"
    assert (
        cli("puzzle", "mark", "four-features", "--answers", "class.csv", "--grades", "class.csv").status == 2
    )


def test_each_student_is_marked_on_the_variant_of_their_sheet():
    keys = hs.worksheets("committee", students=3).key().to_dict()["sheets"]
    assert len({str(key["table"]) for key in keys}) == 3
    rows = [f"{name};{key['variant']};1;{key['answers']['1']}" for name, key in zip("abc", keys, strict=True)]
    rows.append(f"copier;{keys[0]['variant']};1;{keys[1]['answers']['1']}")
    Path("class.csv").write_text("\n".join(["student;variant;question;answer", *rows]), encoding="utf-16")
    assert [each.points for each in hs.mark_class("committee", "class.csv").students] == [1, 1, 1, 0]


@pytest.mark.parametrize(
    "ending", ["html", *(pytest.param(e, marks=pytest.mark.slow) for e in ("tex", "md"))]
)
def test_sheets_and_keys_are_written_for_each_student(cli, ending):
    for flags, word in (([], "Name:"), (["--key"], "Key: Who")):
        assert cli("puzzle", "sheet", "committee", "--students", 3, "-o", f"s.{ending}", *flags).status == 0
        assert Path(f"s.{ending}").read_text(encoding="utf-8").count(word) == 3


def test_new_puzzles_are_files_that_open(cli):
    assert cli("puzzle", "new", "--space", "m-of-n", "--fit", 1, "--count", 2, "-o", "v.toml").status == 0
    assert [hs.space("m-of-n").fit(hs.load(f"v-{seed}.toml")).count for seed in (0, 1)] == [1, 1]


@pytest.mark.parametrize("seed", range(4))
def test_the_game_counts_the_rules_left_and_halving_is_played_on_the_same_rule(seed):
    data = hs.load("xor")
    game = Game(hs.space("all"), data, seed)
    for asked, instance in enumerate(["00", "01", "10"], 1):
        game.turn(instance)
        assert (len(game.left.data), game.left.count) == (asked, 16 >> asked)
    game.turn(f"guess not ({game.hidden})")
    assert not game.won
    game.turn(f"guess {game.hidden}")
    assert game.won
    assert game.halving_score() == 4


def test_the_game_is_played_in_the_terminal(cli):
    hidden = Game(hs.space("conjunctions"), hs.load("four-features"), 0).hidden
    run = cli("puzzle", "guess", input=f"1111\nnonsense\nguess {hidden}\n")
    assert re.search(
        "66 conjunctions left.*costs nothing.*You took 1 label.*halving takes", run.out, re.DOTALL
    )


@pytest.mark.parametrize("above", ["", "sep=;\n", "Quiz, week 1\nPoints;1\n\n"])
def test_titles_above_a_class_are_passed_over(above):
    Path("class.csv").write_text(above + "Name;1\nann;512\nbo;2\n")
    marks = hs.mark_class("four-features", "class.csv").students
    assert [(each.student, each.points) for each in marks] == [("ann", 1), ("bo", 0)]


def test_several_puzzles_make_one_sheet_with_numbered_questions(cli):
    key = cli(
        "puzzle", "solve", "four-features", "xor", "-q", "1.1,1.3", "-q", "2", "--title", "Week 1", "--json"
    ).json
    assert (key["title"], list(key["answers"])[:4]) == ("Week 1", ["1.1", "1.3", "2.1", "2.2"])
    sheet = cli("puzzle", "sheet", "four-features", "xor", "-q", "2.3", "-q", "1.1", "--students", 2).out
    assert re.findall(r"Question ([\d.]+)\. ", sheet) == ["1.1", "2.3"] * 2
    assert sheet.count("Name:") == 2
    assert cli("puzzle", "solve", "xor", "-q", "3", "--json").json["answers"] == {"3": "0.0000"}
    missing = cli("puzzle", "solve", "four-features", "xor", "-q", "3.1")
    assert missing.status == 2 and "no question '3.1'" in missing.err


def test_a_sheet_for_no_class_has_the_puzzles_own_table():
    assert hs.worksheets("four-features").puzzles[0].data == hs.load("four-features")


def test_the_badges_game_shows_names_then_asks_for_guesses_and_only_then_shows_features(cli):
    opening = cli("puzzle", "play", "badges", input="+\nquit\n").out
    assert "Naoki Abe" in opening and "Chris Drummond" in opening and "vowel" not in opening
    played = cli("puzzle", "play", "badges", input="-\n+\n+\n-\nrow 1\nquit\n").out
    assert re.search("Attilio Giordana.*vowel2.*Question 1.*You have 1 of 6 points", played, re.DOTALL)
    for command in ("show", "sheet"):
        shown = cli("puzzle", command, "badges").out
        assert shown.index("Naoki Abe") < shown.index("Dan Roth?") < shown.index("vowel")
