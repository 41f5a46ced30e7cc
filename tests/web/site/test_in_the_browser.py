"""The real site, served from a sub-path by nginx, in Chromium and in Firefox."""

import shutil
from pathlib import Path
from urllib.parse import urlencode

import pytest

import hypspace as hs
from hypspace.teaching.kinds import KINDS
from hypspace.teaching.making import practice_variant
from hypspace.web.site import browser as native
from tests.teaching.altering import altered
from tests.web.site.firefox import FIREFOX, firefox
from tests.web.site.hosting import NGINX, hosting, nginx

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")]

MORE_KINDS = Path(__file__).parents[2] / "files" / "puzzles" / "more-kinds.toml"
OFF_SCREEN = """cells => cells.filter((cell) => {
  const { left, right } = cell.getBoundingClientRect();
  return left < 0 || right > innerWidth;
}).map((cell) => cell.textContent)"""
PATIENT = {"timeout": 90_000}
HOSTILE = """format = 1
title = "<img src=x onerror=alert(1)>"
story = "<script>alert(2)</script> **bold** $x_1$"
markdown = true
table = '''
<b>a</b>,y
<i>,0
</textarea>,1
'''
[[questions]]
id = '"><svg onload=alert(3)>'
kind = "dnf"
hints = ["<img src=x onerror=alert(4)>"]
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("www")
    (root / "ml").mkdir()
    hs.publish(output=root / "ml" / "course")
    return root


@pytest.fixture(scope="module")
def host(root, tmp_path_factory):
    with nginx(root, tmp_path_factory.mktemp("nginx")) if NGINX else hosting(root) as address:
        yield address


@pytest.fixture(scope="module")
def page(browser, host):
    """One page for all the tests, so that Python seldom starts. It may only fetch the site's own files."""
    faults = []

    def check(request):
        if (
            request.method != "GET"
            or "?" in request.url
            or not request.url.startswith((f"{host}ml/", "blob:"))
        ):
            faults.append(request.url)

    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(PATIENT["timeout"])
        context.on("request", check)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        yield page
    assert faults == []


@pytest.fixture
def visit(page, host):
    def visit(**address):
        page.goto(f"{host}ml/course/#")
        expect(page.locator("#course")).to_be_visible()
        page.goto(f"{host}ml/course/#{urlencode(address)}")
        return page.locator("#sheets .question")

    return visit


def check(question, answer):
    question.locator("textarea").fill(answer)
    question.get_by_role("button", name="Check").click()
    return question.locator(".marked")


def in_browser(page, name, **given):
    return page.evaluate("([name, given]) => python(name, given)", [name, given])


def course(root):
    return [hs.load_puzzle(path.stem) for path in sorted((root / "ml/course/puzzles").glob("*.json"))]


def test_a_right_and_a_wrong_answer_of_every_kind_get_the_native_marks(root, visit):
    left = set(KINDS) - {"open"}
    for puzzle in [*(each for each in course(root) if not each.warm_up), hs.load_puzzle(MORE_KINDS)]:
        for number, question in enumerate(puzzle.questions):
            if question.kind in left:
                left.remove(question.kind)
                form = visit(text=puzzle.text).nth(number)
                for answer, right in [(altered(question), False), (str(question.key), True)]:
                    mark = question.mark(answer)
                    assert (mark.right, mark.understood) == (right, True)
                    expect(check(form, answer)).to_contain_text(str(mark.verdict()), **PATIENT)
    assert left == set()


def test_every_key_of_the_course_passes_as_it_does_natively_and_has_its_working(root, page, visit):
    visit()
    for puzzle in course(root):
        for question in puzzle.questions:
            given = {"text": puzzle.text, "question": question.id, "answer": str(question.key)}
            assert in_browser(page, "mark", **given) == native.mark(**given)
            worked = in_browser(page, "solve", **given)["html"]
            assert worked.partition("</p>")[0] == native.solve(**given)["html"].partition("</p>")[0]


def test_a_student_works_by_keyboard_and_keeps_their_progress(page, visit):
    first = visit(puzzle="enjoysport").first
    expect(page.locator("#title")).to_be_focused()
    expect(first.locator(".hint").first).to_be_hidden()
    while not page.evaluate("document.activeElement.matches('textarea')"):
        page.keyboard.press("Tab")
    page.keyboard.type("banana\n")
    expect(first.locator(".marked")).to_contain_text("Not understood", **PATIENT)
    first.locator("textarea").fill("4*3^5")
    expect(first.locator(".feedback")).to_have_text("Read as: 972", **PATIENT)
    page.keyboard.press("Enter")
    expect(first.locator(".marked")).to_contain_text("accepts nothing", **PATIENT)
    expect(first.locator(".tries")).to_have_text("1 try")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(first.locator(".hint").first).to_be_visible()
    first.locator("textarea").fill("900")
    first.get_by_role("button", name="Check").dblclick()
    expect(check(first, "901")).to_contain_text("Read as: 901")
    expect(first.locator(".tries")).to_have_text("3 tries")
    expect(check(first, "973")).to_contain_text("Right")
    expect(first.locator(".tries")).to_contain_text("solved")
    check(first, "77")
    page.reload()
    expect(first.locator("textarea")).to_have_value("77")
    expect(first.locator(".tries")).to_have_text("an earlier answer was right")
    expect(first.locator(".marked")).to_contain_text("Wrong", **PATIENT)
    page.get_by_role("link", name="All puzzles").click()
    expect(page.locator("[href='#puzzle=enjoysport'] .count")).not_to_contain_text("0 of")


def test_a_check_that_waits_for_python_is_not_lost_on_leaving(page, visit):
    second = visit(puzzle="four-features").nth(1)
    page.reload()
    check(second, str(hs.load_puzzle("four-features").questions[1].key))
    expect(second.locator(".feedback")).to_have_text("Working…")
    page.reload()
    page.get_by_role("link", name="All puzzles").click()
    expect(page.locator("[href='#puzzle=four-features'] .count")).to_contain_text("1 of", **PATIENT)


def test_a_puzzle_in_a_link_is_whole_and_has_its_own_progress(page, visit, tmp_path):
    text = (
        'format = 1\ntitle = "Own"\nformula = "a or b"\n[[questions]]\nkind = "size"\nprompt = "How many?"\n'
    )
    (tmp_path / "own.toml").write_text(f'{text}space = "all"\n[[questions]]\nkind = "dnf"\n')
    visit()
    page.locator("#file").set_input_files(tmp_path / "own.toml")
    expect(check(page.locator(".question").first, "16")).to_contain_text("Right", **PATIENT)
    link = page.url
    page.goto(link.replace("%22all%22", "%22conjunctions%22"))
    expect(page.locator(".question textarea").first).to_have_value("")
    expect(page.locator(".solved")).to_have_count(0)
    # What is left of this link is a whole puzzle, with a question less.
    for cut in (link[: link.rindex("%5B%5B")], f"{link.partition('#')[0]}#puzzle=four-feat"):
        page.goto(cut)
        expect(page.locator("#problem")).to_contain_text("cut short")
        expect(page.get_by_role("link", name="No free lunch")).to_be_visible()


def test_an_edit_and_a_choice_are_clicked_and_the_badges_game_comes_before_its_table(page, visit):
    forms, puzzle = visit(puzzle="four-features"), hs.load_puzzle("four-features")
    kinds = [question.kind for question in puzzle.questions]
    edit, poll = forms.nth(kinds.index("edit")), forms.nth(kinds.index("choice"))
    for item in str(puzzle.questions[kinds.index("edit")].key).split("; "):
        edit.locator(f'[data-item="{item}"]').click()
    edit.get_by_role("button", name="Check").click()
    expect(edit.locator(".marked")).to_contain_text("Right", **PATIENT)
    poll.locator(".choice").first.click()
    expect(poll.locator(".marked")).to_be_visible()
    expect(visit(puzzle="badges").first).to_be_hidden()
    page.locator("#warm-up .choice").first.click()
    expect(page.locator("#warm-up .marked")).to_be_visible()
    page.get_by_role("button", name="Show the features").click()
    expect(page.locator("#sheets .rows").first).to_be_visible()


def test_another_like_this_is_the_native_variant(page, visit):
    visit(puzzle="committee")
    page.get_by_role("button", name="Another like this").click()
    variant = practice_variant(hs.load_puzzle("committee"), 1)
    expect(page.locator("#title")).to_have_text(variant.title, **PATIENT)
    assert page.evaluate("shown.texts[0]") == variant.text


def test_the_text_of_a_puzzle_in_a_link_stays_text(page, visit):
    question = visit(text=HOSTILE).first
    expect(page.locator("#title")).to_have_text("<img src=x onerror=alert(1)>", **PATIENT)
    question.get_by_role("button", name="Hint").click()
    question.get_by_role("button", name="Show the answer").click()
    expect(question.locator(".solution")).to_contain_text("</textarea>", **PATIENT)
    expect(check(question, "<img src=x onerror=alert(5)>")).to_contain_text("Not understood", **PATIENT)
    assert page.locator("#puzzle :is(img, script, i, [onload])").count() == 0
    assert page.locator("#puzzle math").count() == 1


def test_deep_nesting_is_refused_and_a_dead_worker_is_replaced(page, visit):
    question, deep = visit(puzzle="four-features").nth(5), "not " * 2400 + "x1"
    expect(check(question, deep)).to_contain_text("150", **PATIENT)
    died = page.evaluate("python('no such function', {}).catch((error) => error.message)")
    assert "started afresh" in died
    expect(question.locator("textarea")).to_have_value(deep)
    expect(check(question, "x4 and not x2")).to_contain_text("Right", **PATIENT)


def test_runaway_work_gets_a_message_and_a_fresh_worker(browser, host):
    with browser.new_context() as context:
        page = context.new_page()
        page.clock.install()
        page.goto(f"{host}ml/course/#puzzle=four-features")
        expect(page.locator("#loading")).to_be_hidden(**PATIENT)
        page.workers[0].evaluate("setTimeout(() => { for (;;); })")
        question = page.locator(".question").nth(5)
        check(question, "x4 and not x2")
        page.clock.fast_forward(60_000)
        expect(question.locator(".feedback")).to_contain_text("started afresh")
        question.get_by_role("button", name="Check").click()
        expect(question.locator(".marked")).to_contain_text("Right", **PATIENT)


def test_on_a_phone_every_table_keeps_its_row_numbers_and_labels_in_view(root, page, visit):
    page.set_viewport_size({"width": 360, "height": 640})
    for path in (root / "ml/course/puzzles").iterdir():
        visit(puzzle=path.stem).first.wait_for(state="attached")
        assert (
            page.locator(".rows :is(th, td):is(:first-child, :last-child)").evaluate_all(OFF_SCREEN) == []
        ), path.stem
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path.stem
    visit(puzzle="four-features").last.scroll_into_view_if_needed()
    page.get_by_role("button", name="Table", exact=True).click()
    expect(page.locator(".pinned table")).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="Next puzzle").click()
    expect(page.locator("#title")).to_have_text("No free lunch")
    page.set_viewport_size({"width": 1280, "height": 800})


def test_the_live_page_explores_every_puzzle_and_a_pasted_table(root, page, host):
    page.goto(f"{host}ml/course/explore.html#puzzle=playtennis")
    page.get_by_role("button", name="Paste").click()
    page.locator("#pasted").fill("left,right,y\n0,0,no\n0,1,yes\n1,0,yes\n1,1,no")
    # The dialog stays open while Python loads and the addressed view comes in.
    expect(page.locator("#examples")).to_contain_text("Outlook", **PATIENT)
    page.locator("#use-table").click()
    expect(page.locator("#app")).to_contain_text("not separable", ignore_case=True, **PATIENT)
    for path in sorted((root / "ml/course/puzzles").iterdir())[1::3]:
        for panel in ("lattice", "tree", "separator"):
            html = page.evaluate("hypspaceRender", f"puzzle={path.stem}&panel={panel}")
            assert f"puzzle={path.stem}" in html
    page.goto(f"{host}ml/course/explore.html#puzzle=nothing")
    expect(page.locator("#problem")).to_contain_text("no puzzle 'nothing'")
    expect(page.locator("#menu")).to_be_visible()
    # Natively it is 3. Without decision diagrams, one space is left undecided.
    assert "in 2–3 of 5 spaces" in page.evaluate("hypspaceRender", "puzzle=restaurant")


@pytest.fixture(scope="module")
def homework(root, tmp_path_factory):
    """An assignment of two puzzles, published by itself."""
    folder = tmp_path_factory.mktemp("homework")
    (folder / "roster.csv").write_text("id,name\n007,Student A\n8,Student B\n")
    hs.assign(["four-features", "xor"], roster=folder / "roster.csv", output=folder / "week3")
    hs.publish(folder / "week3", output=root / "ml" / "week3")
    return hs.load_assignment(folder / "week3")


def test_homework_is_handed_in_as_a_file_with_the_answers_of_all_tabs(homework, page, host, cli, tmp_path):
    def save():
        with page.expect_download() as download:
            page.get_by_role("button", name="Save my answers").click()
        download.value.save_as(tmp_path / download.value.suggested_filename)

    student = homework.student("007")
    page.goto(link := f"{host}ml/week3/#student={student.token}")
    for name, key in student.keys.items():
        page.get_by_label(f"Your answer to question {name}", exact=True).fill(key)
    page.locator("textarea").first.fill("banana")
    save()
    expect(page.locator("#saved")).to_contain_text("Hand that file in.\nNot understood: 1.1.", **PATIENT)
    assert "Right" not in page.locator("#puzzle").inner_text()
    with page.context.new_page() as other:
        other.goto(link)
        other.locator("textarea").first.fill(student.keys["1.1"])
    expect(page.locator("#saved")).to_contain_text("out of date")
    expect(page.locator("#saved")).not_to_contain_text("Hand that file in")
    save()
    marks = cli("puzzle", "mark", homework.folder, "--answers", tmp_path, "--json").json
    assert [(each["student"], each["right"]) for each in marks["students"]] == [("007", True)]
    assert marks["absent"] == ["8"]
    assert "Student" not in next(tmp_path.iterdir()).read_text()
    page.goto(f"{host}ml/week3/#{urlencode({'text': page.evaluate('shown.texts[0]')})}")
    expect(page.locator("#problem")).to_contain_text("opens no puzzle from a link")


def test_practice_beside_homework_offers_no_explorer(homework, root, page, host):
    hs.publish([homework.folder, "xnor"], output=root / "ml" / "both")
    with page.context.new_page() as both:
        both.goto(f"{host}ml/both/#puzzle=xnor")
        expect(both.get_by_role("button", name="Check").first).to_be_visible(**PATIENT)
        expect(both.get_by_role("link", name="Explore")).to_have_count(0)
    assert not (root / "ml" / "both" / "explore.html").exists()


def test_homework_opens_on_plain_http_where_a_browser_does_not_hash(homework, page, host):
    with page.context.new_page() as plain:
        plain.add_init_script("delete Crypto.prototype.subtle")
        plain.goto(f"{host}ml/week3/#student={homework.student('8').token}")
        assert plain.evaluate("crypto.subtle") is None
        expect(plain.get_by_role("button", name="Save my answers")).to_be_visible(**PATIENT)


@pytest.mark.skipif(not FIREFOX, reason="needs Firefox")
def test_the_main_path_works_in_firefox_and_on_pythons_own_server(root, homework, tmp_path):
    with hosting(root) as host, firefox(tmp_path) as browser:
        browser.send("Navigate", url=f"{host}ml/course/")
        browser.on("[href='#puzzle=four-features']", "ElementClick")
        browser.on("[data-id='6'] textarea", "ElementSendKeys", text="x4 and not x2\ue007")
        assert "Right" in browser.text("[data-id='6'] .marked")
        browser.on("[data-id='6'] [data-do=solve]", "ElementClick")
        assert "Answer" in browser.text("[data-id='6'] .solution p")
        browser.on("[href^='explore.html#']", "ElementClick")
        browser.on("#app[data-state*=four-features] [id='instance-0.0.0.0']", "ElementClick")
        assert "256 fit" in browser.text("#tab-spaces.changed")
        browser.send("Navigate", url=f"{host}ml/week3/#student={homework.student('8').token}")
        browser.on("textarea", "ElementSendKeys", text="2^9")
        assert browser.text(".feedback p") == "Read as: 512"
        browser.on("[data-do=save]", "ElementClick")
        assert "Hand that file in" in browser.text("#saved")
