import csv
import io
import re
import signal
import subprocess
import sys
import threading
from dataclasses import fields

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hypspace as hs
from hypspace.web import server
from hypspace.web.page import Page as Views
from hypspace.web.page import built_in_files, puzzle_topic, table_topic
from hypspace.web.state import ADDRESS_LETTERS, ANSWERS, READING_OPTIONS, State
from tests.report.samples import AWKWARD, Page
from tests.web.serving import serving

HIDDEN = "_".join(ANSWERS)


def counts(reply):
    cells = re.findall(r'id="row-([^"]+)".*?class="r count".*?>(.*?)</td>', reply.text, re.DOTALL)
    return {name: "".join(Page(cell).texts) for name, cell in cells}


def test_the_first_page_has_the_lectures_counts(client):
    shown = counts(client.get("/"))
    assert [shown[name] for name in ("monotone-conjunctions", "monotone-m-of-n", "m-of-n", "all")] == [
        "0",
        "1",
        "4",
        "512",
    ]


def test_steps_give_the_textbooks_trace(client):
    views = [client.get("/", params={"puzzle": "enjoysport", "step": step}) for step in range(5)]
    assert [counts(view)["conjunctions"] for view in views] == ["973", "64", "32", "28", "6"]


def test_every_unseen_instance_splits_all_functions_evenly(client):
    assert client.get("/?space=all").text.count(", votes 256:256") == 9


def test_hidden_answers_are_not_sent(client):
    html = client.get("/", params={"hide": HIDDEN}).text
    assert "<svg" not in html and "at least 2" not in html and ", votes" not in html
    assert not re.search("512|Separable|3 leaves|data-watch", html)


@pytest.mark.slow
@pytest.mark.parametrize("name", built_in_files())
def test_every_puzzle_has_a_page_on_which_its_key_is_right(name):
    question = puzzle_topic(name).questions[0]
    status, html = Views(puzzle_topic(name), 3).render(State(question=1, answer=str(question.key)).query())
    assert status == 200 and "Right" in Page(html).texts


def test_awkward_names_and_values_read_as_typed(client):
    table = io.StringIO()
    rows = [[text, "ab"[place % 2]] for place, text in enumerate(AWKWARD)]
    csv.writer(table, quoting=csv.QUOTE_ALL).writerows([["<b>[red]", "y"], *rows, *rows])
    page = Page(
        client.get("/", params={"table": table.getvalue(), "positive": "a", "rule": "</textarea><i>"}).text
    )
    assert {"<b>[red]", *AWKWARD} <= set(page.texts) and "i" not in page.tags


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("puzzle=xr", "did you mean 'xor'"),
        ("step=-1", "give a whole number"),
        ("labels=0.0-yes", "this table lacks"),
        ("labels=0.0.0.0-maybe", "end it in -yes"),
        ("do=flip:0.0.0.2", "this table lacks"),
        ("do=dance", "cannot do"),
        ("space=9999-dnf", "no space"),
        ("hide=everything", "no panel"),
        ("panel=votes", "no panel"),
        ("add=0010", "row 1 is this instance already"),
        ("table=a,y%0A1,0&header=maybe", "no header setting"),
        ("question=99", "no question 99"),
        ("add=1,2", "give one for each"),
        ("table=a,y%0A1,0&label=z", "no column 'z'"),
    ],
)
def test_a_bad_address_is_explained(client, query, message):
    reply = client.get(f"/?{query}")
    assert reply.status_code == 400 and message in "".join(Page(reply.text).texts)


@pytest.mark.slow
@given(
    st.dictionaries(
        st.sampled_from(["do", "add", "as", *READING_OPTIONS, *(each.name for each in fields(State))]),
        st.text(max_size=9),
    )
)
def test_no_address_makes_the_server_fail(client, given):
    assert client.get("/", params={"hide": HIDDEN} | given).status_code in (200, 400, 413)


def test_a_request_cannot_name_a_file(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("own.csv", "xnor"):
        (tmp_path / name).write_text("private,y\n0,0\n1,1\n")
    for url in ("/own.csv", "/?puzzle=own.csv", "/?table=own.csv", "/?puzzle=xnor"):
        assert "private" not in client.get(url).text


def test_only_the_loopback_names_are_answered(client):
    hosts = ("127.0.0.1:8765", "localhost:8765", "lecture.invalid", "localhost.invalid")
    assert [client.get("/page.js", headers={"host": host}).status_code for host in hosts] == [
        200,
        200,
        400,
        400,
    ]


def test_a_request_with_a_body_is_not_taken(client):
    assert client.post("/", content="a,y").status_code == 405


@pytest.fixture
def started(cli, monkeypatch):
    """The page that `serve` starts with some words."""

    def start(*words):
        pages = []
        monkeypatch.setattr(server, "serve", lambda page, *_, **__: pages.append(page))
        assert cli("serve", *words).status == 0
        return pages[0]

    return start


def test_an_address_past_the_limit_is_refused_with_the_way_out(started):
    status, html = started().render("table=" + "0" * ADDRESS_LETTERS)
    assert status == 413 and "hypspace serve FILE" in html


def test_a_view_that_runs_out_of_time_says_what_is_missing_and_how_to_get_more(started, files):
    status, html = started(files / "scale/haussler-40.csv", "--time-limit", 1e-6).render("")
    assert status == 200 and "Not computed" in html and "raise it with hypspace serve --time-limit" in html


def test_a_host_that_cannot_be_restarted_gives_no_advice_on_the_time_limit(files):
    html = Views(table_topic("wide", hs.load(files / "scale/haussler-40.csv")), 1e-6).render("")[1]
    assert "time limit" in html and "raise it" not in html


def test_a_request_does_not_wait_for_ever(monkeypatch):
    done = threading.Event()
    monkeypatch.setattr(Views, "render", lambda *_: done.wait(60))
    monkeypatch.setattr(server, "_PATIENCE", 0.01)
    with serving(seconds=1) as address:
        reply = httpx.get(address, timeout=60, trust_env=False)
        done.set()
    assert reply.status_code == 503


def test_a_source_keeps_its_questions_only_if_it_is_the_puzzles_own_table(started, files):
    assert "Pose the questions" in started("xor").render("")[1]
    assert "Pose the questions" in started(files / "puzzles/format-1.toml").render("")[1]
    assert "Pose the questions" not in started("xor", "--label", "first").render("")[1]
    assert "4 of 4 rows" in started("-f", "a and b").render("")[1]
    assert "<h1>collapse.csv</h1>" in started(files / "traps/collapse.csv").render("")[1]


def test_a_port_in_use_is_explained(cli):
    with server.listen(0) as taken:
        assert taken.getsockname()[0] == "127.0.0.1"
        run = cli("serve", "--no-browser", "--port", taken.getsockname()[1])
    assert run.status == 2 and "give another with --port" in run.err


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_the_command_prints_its_address_and_stops_quietly_on_ctrl_c():
    command = [sys.executable, "-m", "hypspace", "serve", "playtennis", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())[0]
            assert "Outlook" in httpx.get(address, timeout=60, trust_env=False).text
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read()) == (0, "")
