"""What `publish` writes and refuses. A few bytes stand in for the runtime, which the slow tests build."""

import csv
import json
import re
import tomllib
from hashlib import sha256
from html import unescape
from pathlib import Path

import pytest

import hypspace as hs
from hypspace.web.site import browser, publishing

ROSTER = "id,name,email\n007,Student Ä,a@example.org\n8,=Student B,b@example.org\n"
SECRETS = """format = 1
title = "Week 3"
formula = "not (b or not a)"  # the secret rule
[[questions]]
kind = "dnf"
hints = ["a secret hint"]
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setattr(publishing, "user_cache_path", lambda *_, **__: tmp_path)


@pytest.fixture
def small_runtime(monkeypatch):
    monkeypatch.setattr(publishing, "runtime_files", lambda: {"runtime.bin": b"runtime"})


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_question_can_be_read_before_python_has_loaded(small_runtime, cli):
    assert cli("publish", "xor", "enjoysport", "xor", "-o", "site", "--json").json["puzzles"] == [
        "xor",
        "enjoysport",
        "xor-2",
    ]
    page = json.loads(Path("site/puzzles/enjoysport.json").read_text())["html"]
    assert "How many conjunctions" in page
    assert "973" not in page


def test_exploring_a_puzzle_keeps_the_values_that_its_table_does_not_show(small_runtime):
    Path("mine.toml").write_text(hs.load_puzzle("enjoysport").text, encoding="utf-8")
    hs.publish("mine.toml", output="site")
    explore = Path("site/explore.html").read_text("utf-8")
    assert re.findall(r'<option value="([^"]*)"[^>]*>[^<]*: ', explore) == ["mine"]
    files = unescape(re.search('data-files="([^"]*)"', explore)[1])
    published = json.loads(Path("site/puzzles/mine.json").read_text())
    for page in (published, browser.pose(published["texts"][0])):
        address = unescape(re.search('explore.html#([^"]*)"', page["html"])[1])
        assert "of 973 hypotheses" in browser.explore(f"{address}&panel=lattice", files)["html"]


def test_publishing_again_replaces_the_site_and_keeps_other_files(small_runtime):
    hs.publish("xor", output="site")
    Path("site/CNAME").write_text("kept")
    hs.publish("xnor", output="site")
    assert [path.name for path in Path("site/puzzles").iterdir()] == ["xnor.json"]
    assert Path("site/CNAME").read_text() == "kept"
    assert [path.name for path in Path().iterdir()] == ["site"]


@pytest.mark.parametrize(
    ("old", "new", "is_kept"),
    [("Week 3", "Week 4", True), ("a secret hint", "a better hint", True), ("not a", "a", False)],
)
def test_progress_outlasts_a_new_title_or_hint_but_no_new_answer(small_runtime, old, new, is_kept):
    keys = set()
    for text in (SECRETS, SECRETS.replace(old, new)):
        Path("mine.toml").write_text(text)
        hs.publish("mine.toml", output="site")
        keys.add(json.loads(Path("site/puzzles/mine.json").read_text())["key"])
    assert (len(keys) == 1) == is_kept


def test_another_site_is_never_overwritten(small_runtime, cli):
    Path("site").mkdir()
    Path("site/index.html").write_text("mine")
    run = cli("publish", "xor", "-o", "site")
    assert (run.status, "has its own index.html" in run.err) == (2, True)
    assert contents(".") == {Path("site/index.html"): b"mine"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["xo", "-o", "site"], "did you mean 'xor'"),
        (["xor", "-o", "no/site"], "there is no folder"),
        ([".", "-o", "site"], "no puzzle files"),
    ],
)
def test_bad_input_writes_nothing(small_runtime, cli, words, message):
    run = cli("publish", *words)
    assert (run.status, message in run.err, list(Path().iterdir())) == (2, True, [])


def test_without_npm_it_says_so_and_writes_nothing(cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    run = cli("publish", "xor", "-o", "site")
    assert (run.status, "needs npm" in run.err, list(Path().iterdir())) == (2, True, [])


def test_every_package_of_the_runtime_is_pinned_with_a_hash():
    site = Path(publishing.__file__).parent
    locked = json.loads((site / "package-lock.json").read_text())["packages"]
    assert all(each["integrity"] and "resolved" not in each for name, each in locked.items() if name)
    wheels = [line for line in (site / "wheels.txt").read_text().splitlines() if not line.startswith("#")]
    assert all(re.fullmatch(r"[\w-]+==[\d.]+ --hash=sha256:\w{64}", line) for line in wheels)


def test_a_homework_site_holds_no_name_key_or_hint(small_runtime, cli):
    Path("roster.csv").write_text(ROSTER, encoding="utf-8")
    Path("week3.toml").write_text(SECRETS)
    assert cli("puzzle", "assign", "week3.toml", "--roster", "roster.csv", "-o", "week3").status == 0
    assert cli("publish", "week3", "-o", "site", "--url", "https://example.org/ml").status == 0
    published = b"".join(str(path).encode() + content for path, content in contents("site").items()).decode()
    for secret in ("Student", "example.org", "secret", "b or not a", "a ∧ ¬b", r"\u2227"):
        assert secret not in published
    assert not Path("site/explore.html").exists()
    assert sorted(path.name for path in Path().iterdir()) == ["roster.csv", "site", "week3", "week3.toml"]
    links = list(csv.DictReader(Path("week3/links.csv").read_text("utf-8-sig").splitlines()))
    assert [(each["id"], each["name"]) for each in links] == [("007", "Student Ä"), ("8", "'=Student B")]
    for link, student in zip(links, hs.load_assignment("week3").students, strict=True):
        assert link["link"] == f"https://example.org/ml/#student={student.token}"
        assert student.token not in published
        page = json.loads(
            Path(f"site/students/{sha256(student.token.encode()).hexdigest()}.json").read_text()
        )
        assert "Check" not in page["html"]
        assert browser.mark(page["texts"][0], "1", "a & ~b")["right"]


def test_a_site_with_any_homework_takes_no_links_and_remembers_its_address(small_runtime):
    Path("roster.csv").write_text(ROSTER, encoding="utf-8")
    hs.assign(["four-features", "xor"], roster="roster.csv", output="week3", question=["1.9", "2.1"])
    hs.publish("xnor", output="site")
    hs.publish(["week3", "xnor"], output="site", url="https://example.org/ml")
    hs.publish(["week3", "xnor"], output="site")
    assert Path("week3/links.csv").read_text("utf-8").count("https://example.org/ml/#student=") == 2
    assert 'id="file"' not in Path("site/index.html").read_text("utf-8")
    assert not Path("site/explore.html").exists() and Path("site/puzzles/xnor.json").exists()
    texts = json.loads(next(Path("site/students").glob("*.json")).read_text())["texts"]
    questions = [question for text in texts for question in tomllib.loads(text)["questions"]]
    assert [each["id"] for each in questions] == ["1.9", "2.1"] and "right" not in questions[0]


def test_an_assignment_inside_the_site_is_refused(small_runtime, cli):
    Path("roster.csv").write_text(ROSTER, encoding="utf-8")
    cli("puzzle", "assign", "xor", "--roster", "roster.csv", "-o", "week3")
    assert "would be published whole" in cli("publish", "week3", "-o", ".").err


@pytest.mark.parametrize(
    ("text", "variant", "message"),
    [
        ("title = ", None, "may have been cut short"),
        (SECRETS, "1", "has no variants"),
        (SECRETS, "-1", "whole number"),
    ],
)
def test_a_bad_link_gets_a_message(text, variant, message):
    reply = browser.call(json.dumps({"name": "pose", "text": text, "variant": variant}))
    assert message in json.loads(reply)["problem"]
