"""The page in headless Chromium, used as a lecturer would use it."""

import pytest

from hypspace.web.page import Page, puzzle_topic
from tests.web.serving import press, settle

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=20_000)
pytestmark = pytest.mark.slow


@pytest.fixture
def page(page, address):
    page.goto(address)
    return page


def instance(page, bits):
    return page.get_by_role("button", name=f"{bits}:")


def count(page, space):
    return page.locator(f"#count-{space}")


def pick(page, puzzle):
    page.get_by_label("Puzzle", exact=True).focus()
    page.get_by_label("Puzzle", exact=True).select_option(puzzle)
    settle(page)


def test_a_click_cycles_the_label_and_every_answer_follows(page):
    for sign, functions, conjunctions in (("+", "256", "0"), ("−", "256", "1"), ("?", "512", "1")):
        instance(page, "0000").click()
        expect(instance(page, "0000").locator("b")).to_have_text(sign)
        expect(count(page, "all")).to_have_text(functions)
        expect(count(page, "conjunctions")).to_have_text(conjunctions)
    assert page.url.endswith("?")


def test_the_strip_marks_what_the_last_click_changed_and_nothing_else(page):
    expect(page.locator(".changed")).to_have_count(0)
    instance(page, "1011").click()
    expect(page.locator(".tab.changed")).to_have_count(1)
    press(page, "t")
    expect(page.locator("#tab-spaces.changed")).to_contain_text("256 fitwas 512")
    pick(page, "xor")
    expect(page.locator(".changed, .was")).to_have_count(0)


def test_xor_becomes_separable_with_one_click(page):
    pick(page, "xor")
    press(page, "s")
    expect(page.locator("#panel")).to_contain_text("Not linearly separable")
    instance(page, "11").click()
    expect(page.locator("#tab-separator")).to_contain_text("Separablewas not separable")
    expect(page.locator("#panel")).to_contain_text("x1 + x2 >= 1")
    page.get_by_role("button", name="ID3 tree").click()
    expect(page.locator("#panel .mark")).to_have_count(2)


def test_quick_clicks_all_count(page):
    page.evaluate(
        "keys => keys.forEach(key => document.getElementById(`instance-${key}`).click())",
        ["0.0.0.0", "0.0.0.0", "1.1.1.1"],
    )
    expect(instance(page, "1111").locator("b")).to_have_text("+")
    expect(instance(page, "0000").locator("b")).to_have_text("−")


def test_after_a_pick_in_a_menu_the_keys_step_down_to_mitchells_lattice(page):
    pick(page, "enjoysport")
    press(page, "0")
    page.get_by_label("Puzzle", exact=True).focus()
    for left in ("973", "64", "32", "28"):
        expect(count(page, "conjunctions")).to_have_text(left)
        press(page, "n")
    press(page, "v")
    expect(page.locator("#panel svg")).to_contain_text("<Sunny, Warm, ?, Strong, ?, ?>")
    expect(instance(page, "Sunny, Warm, Normal, Weak, Warm, Same")).to_have_accessible_name(
        "Sunny, Warm, Normal, Weak, Warm, Same: no label, votes 3:3"
    )


def test_a_suggested_rule_gets_its_counterexample_and_the_caret_stays(page):
    for rule, verdict in (
        ("x9", "no feature 'x9'"),
        ("x4 and (x1 or x3)", "all 7"),
        ("x4", "wrong on 1 of 7"),
    ):
        page.get_by_label("Try a rule").fill(rule)
        press(page, "Enter")
        expect(page.locator("#verdict")).to_contain_text(verdict)
        expect(page.locator("#verdict")).to_be_in_viewport(ratio=1)
    expect(page.locator(".instance.wrong")).to_have_accessible_name("0101: negative, a counterexample")
    page.keyboard.type(" or x1")
    press(page, "Escape", "p")
    expect(page.get_by_label("Try a rule")).to_have_value("x4 or x1")
    expect(page.locator("#seen")).to_have_text("6 of 7 rows")


def test_answers_stay_hidden_until_revealed(page):
    page.get_by_role("button", name="Hide all answers").click()
    expect(page.locator(".tab .detail")).to_have_text(["hidden"] * 4)
    instance(page, "1111").click()
    page.get_by_role("button", name="Reveal spaces").click()
    expect(count(page, "all")).to_have_text("256")
    press(page, "3")
    expect(page.locator("#panel svg")).to_be_visible()


def test_a_view_can_be_bookmarked_and_gone_back_from(page):
    instance(page, "1111").click()
    page.get_by_role("button", name="m-of-n", exact=True).click()
    press(page, "v")
    expect(page.get_by_label("Hypothesis space")).to_have_value("m-of-n")
    shown = page.locator("#examples").inner_text(), page.locator("#panel").inner_text()
    assert page.reload().ok
    assert (page.locator("#examples").inner_text(), page.locator("#panel").inner_text()) == shown
    for _ in range(3):
        page.go_back()
    expect(count(page, "all")).to_have_text("512")


def test_a_pasted_table_is_read_and_a_bad_one_is_explained_in_place(page, files):
    page.get_by_role("button", name="Paste a table").click()
    page.locator("#pasted").fill((files / "traps/awkward-labels.csv").read_text(encoding="utf-8"))
    page.get_by_label("Label column").fill("mark")
    page.get_by_role("button", name="Use this table").click()
    expect(page.locator("#paste-problem")).to_contain_text("no column 'mark'")
    page.get_by_label("Label column").fill("")
    page.get_by_role("button", name="Use this table").click()
    expect(page.locator("#paste")).to_be_hidden()
    page.locator("#doubts .choice").first.click()
    press(page, "t")
    expect(page.locator("#panel svg")).to_contain_text('pipe 3/4" R&D <a>')


def test_an_instance_of_a_large_domain_can_be_added_but_only_once(page):
    pick(page, "restaurant")
    for _ in range(2):
        page.get_by_label("Add an instance").fill("No, No, No, No, Some, $$$, No, No, Thai, >60")
        page.get_by_role("button", name="Add as −").click()
        expect(page.locator(".instance.no.current")).to_be_in_viewport()
    expect(page.locator("#problem")).to_contain_text("row 13 is this instance already")


def test_a_counterexample_far_down_a_long_table_can_be_reached(page, address):
    table = "x,y%0A" + "%0A".join(f"{n / 2},{int(n == 700)}" for n in range(800))
    page.goto(f"{address}?table={table}&rule=false&hide=ladder_lattice_tree_separator_votes")
    page.get_by_role("button", name="Show row 701").click()
    expect(page.locator(".instance.wrong")).to_be_in_viewport()


def test_the_keyboard_is_enough(page):
    for _ in range(12):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.matches('.instance')"):
            break
    press(page, "ArrowRight", "Space")
    expect(instance(page, "0001").locator("b")).to_have_text("+")
    expect(instance(page, "0001")).to_be_focused()
    press(page, "p")
    expect(page.get_by_role("status")).to_contain_text("7 of 8 rows")
    press(page, "r")
    page.keyboard.type("not x2\n")
    expect(page.locator("#verdict")).to_contain_text("¬x2 is wrong")


def test_a_question_is_posed_and_marked(page):
    question = puzzle_topic("four-features").questions[1]
    press(page, "q", "PageDown")
    expect(page.locator(".wording")).to_have_text(str(question.wording()))
    expect(page.locator(".tab .detail")).to_have_text(["hidden"] * 4)
    for answer, mark in (("nonsense", "Not understood"), ("2^3", "Read as: 8"), (str(question.key), "Right")):
        page.get_by_label("Your answer").fill(answer)
        page.get_by_role("button", name="Mark").click()
        expect(page.locator("#feedback")).to_contain_text(mark)
    page.get_by_role("button", name="Show the answer").click()
    expect(page.locator("#feedback")).to_contain_text(f"Answer: {question.key}")
    page.get_by_label("Your answer").fill("a draft")
    page.get_by_role("button", name="Next", exact=True).click()
    expect(page.get_by_label("Your answer")).to_have_value("")


def test_an_indented_tree_can_be_typed(page, address):
    page.goto(f"{address}?puzzle=playtennis&question=5")
    lines = [
        "Outlook = Overcast: Yes",
        "Outlook = Sunny",
        "  Humidity = High: No",
        "  Humidity = Normal: Yes",
    ]
    for line in [*lines, "Outlook = Rain", "  Wind = Weak: Yes", "  Wind = Strong: No"]:
        page.keyboard.type(line)
        page.keyboard.press("Shift+Enter")
    press(page, "Enter")
    expect(page.locator("#feedback")).to_contain_text("Right")
    page.go_back()
    expect(page.get_by_label("Your answer")).to_have_value("")


def test_a_hint_keeps_what_was_typed_and_a_double_click_shows_one(page, address):
    page.goto(f"{address}?puzzle=enjoysport&question=1")
    page.get_by_label("Your answer").fill("4 * 3")
    page.get_by_role("button", name="Hint").dblclick(delay=150)
    settle(page)
    expect(page.locator("#feedback")).to_have_text(
        f"Hint: {puzzle_topic('enjoysport').questions[0].hints[0]}"
    )
    expect(page.get_by_label("Your answer")).to_have_value("4 * 3")


def test_another_host_can_supply_the_html_and_the_view_is_then_kept_after_the_hash(page, address):
    views, asked = Page(puzzle_topic("four-features"), 60), []
    page.expose_function("hypspaceRender", lambda query: views.render(query)[1])
    page.goto("about:blank")
    page.goto(f"{address}#puzzle=xor")
    page.on("request", lambda request: asked.append(request.url))
    instance(page, "11").locator("text=row 4").click()
    expect(page.locator("#tab-separator strong")).to_have_text("Separable")
    assert (page.url, asked) == (f"{address}#puzzle=xor&labels=1.1-open", [])
    page.go_back()
    expect(page.locator("#tab-separator strong")).to_have_text("Not separable")


def test_typing_goes_to_the_answer_box_and_reveals_nothing(page):
    box = page.get_by_label("Your answer")
    for button, expected in (("Pose the questions", "128"), ("Hint", "128128"), ("Next", "128")):
        page.get_by_role("button", name=button, exact=True).click()
        # There is no wait, since a quick typist does not wait for the page either.
        page.keyboard.type("128")
        settle(page)
        expect(box).to_have_value(expected)
    page.locator(".wording").click()
    page.keyboard.type(" not h")
    expect(box).to_have_value("128not h")
    expect(page.locator(".tab .detail")).to_have_text(["hidden"] * 4)
    press(page, "Escape", "1")
    expect(count(page, "all")).to_have_text("512")
    press(page, "h")
    expect(page.locator(".tab .detail")).to_have_text(["hidden"] * 4)


def test_an_unmarked_answer_and_the_place_among_the_questions_are_kept(page):
    box = page.get_by_label("Your answer")
    press(page, "q", "PageDown", "x", "Escape", "t", "r")
    expect(box).to_have_value("x")
    press(page, "PageDown", "PageUp")
    expect(box).to_have_value("x")
    press(page, "Escape", "q", "t", "q")
    expect(page.locator("#paging")).to_contain_text("2 of")
    expect(box).to_have_value("x")


def test_a_mark_never_stands_under_another_answer(page, address):
    page.goto(f"{address}?question=1&answer=512")
    expect(page.locator(".marked.right")).to_be_visible()
    page.get_by_label("Your answer").fill("77")
    expect(page.locator(".marked.right")).to_be_hidden()


def paste(page, text):
    """Copy a text to the system's clipboard, and paste it over whatever the box holds."""
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.locator("#pasted").press("ControlOrMeta+a")
    page.locator("#pasted").press("ControlOrMeta+v")


@pytest.mark.parametrize("button", ["Paste a table", "Edit the table"])
def test_a_table_from_the_clipboard_starts_without_the_last_ones_options(page, address, button):
    page.goto(f"{address}?table=a,b,c,y%0A0,0,1,0%0A1,1,0,1&label=a&ignore=b&positive=0")
    page.get_by_role("button", name=button).click()
    expect(page.get_by_label("Label column")).to_have_value("a" if button == "Edit the table" else "")
    paste(page, "a\tb\ty\r\n0\t0\t0\r\n0\t1\t1\r\n1\t0\t1\r\n1\t1\t0\r\n")
    page.get_by_role("button", name="Use this table").click()
    expect(page.locator("#tab-separator strong")).to_have_text("Not separable")
    expect(page.locator("#reading")).to_contain_text("label y, positive 1")


def test_each_doubt_about_a_table_is_settled_with_a_button(page):
    colours = [colour for colour in ("red", "green", "blue") for _ in range(3)]
    rows = [f"{'Admitted' if n % 3 else 'Rejected'},{n % 2},{colour}" for n, colour in enumerate(colours)]
    page.get_by_role("button", name="Paste a table").click()
    page.locator("#pasted").fill("\n".join(["class,b,colour", *rows]))
    page.get_by_role("button", name="Use this table").click()
    page.locator("#doubts").get_by_role("button", name="class").click()
    page.get_by_role("button", name="Rejected").click()
    expect(page.locator("#reading")).to_contain_text("label class, positive Rejected")
    page.get_by_label("class is").select_option("Admitted")
    expect(page.locator("#reading")).to_contain_text("positive Admitted")
    page.go_back()
    page.go_back()
    expect(page.locator("#doubts")).to_contain_text("Which class is positive?")


def asking(page, address, name, kind):
    """Open a puzzle's first question of a kind."""
    number, question = next(
        each for each in enumerate(puzzle_topic(name).questions, 1) if each[1].kind == kind
    )
    page.goto(f"{address}?puzzle={name}&question={number}")
    return question


def test_an_edit_is_clicked_and_a_poll_has_a_button_for_each_option(page, address):
    question = asking(page, address, "four-features", "edit")
    items = str(question.key).split("; ")
    for item in [*items, items[0], items[0]]:
        page.locator(f'[data-item="{item}"]').click()
    expect(page.locator('[data-item][aria-pressed="true"]')).to_have_count(len(items))
    page.get_by_role("button", name="Mark").click()
    expect(page.locator("#feedback")).to_contain_text("Right")
    question = asking(page, address, "four-features", "choice")
    expect(page.locator(".choices button")).to_have_text(list(question.choices))
    page.locator(".choices button").first.click()
    expect(page.locator("#feedback")).to_contain_text(str(question.mark(question.choices[0]).verdict()))


def test_the_badges_game_shows_names_first_and_the_features_last(page):
    badges = puzzle_topic("badges")
    guess = badges.warm_up.questions[0]
    pick(page, "badges")
    page.locator("#guess-0 button").first.click()
    expect(page.locator("#guess-0")).to_contain_text(str(guess.mark(guess.choices[0]).verdict()))
    assert not any(name in page.locator("main").inner_html() for name in badges.data.domain.names)
    page.get_by_role("button", name="Show the features").click()
    expect(page.locator("#examples")).to_contain_text(badges.data.domain.names[0])
