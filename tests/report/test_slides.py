from contextlib import suppress

import pytest
from typer.testing import CliRunner

import hypspace as hs
from hypspace.cli import build_app
from hypspace.data.dataset import examples_in_view
from hypspace.report import Graph, Line, Plot, Points, Region, Table, Text
from hypspace.report.drawing.plots import Frame
from hypspace.report.latex import to_beamer
from hypspace.report.slides import Deck, Slide, SlideTable, slides_of
from hypspace.sources.loading import puzzle_names
from tests.report.samples import AWKWARD, compiled, everywhere, needs_latex, overfull, printed_words, words


def slides(result, opening=""):
    return [slide for slide in result._slides().slides if slide.title.startswith(opening)]


def text_of(slide):
    return to_beamer(Deck("", "", [slide]))


def only(slide, kind):
    (block,) = (block for block in slide.blocks if isinstance(block, kind))
    return block


def test_candidate_elimination_takes_a_row_to_a_slide():
    every = slides(hs.space("conjunctions").fit(hs.load("enjoysport")), "Row")
    assert "dropped" in text_of(next(slide for slide in every if slide.title.startswith("Row 3")))
    rows = {slide.title: slide for slide in every}.values()
    assert [(each.examples.highlighted, each.examples.dimmed) for each in rows] == [
        ([0], [1, 2, 3]),
        ([1], [2, 3]),
        ([2], [3]),
        ([3], []),
    ]
    for slide, left in zip(rows, (64, 32, 28, 6), strict=True):
        assert f"{left} hypotheses left" in text_of(slide)


def test_the_rows_end_where_the_version_space_collapses():
    result = hs.space("conjunctions").fit(hs.load("playtennis")).explain()
    assert slides(result, "Row")[-1].title.startswith(f"Row {result.collapse} is")


def test_a_tree_grows_by_a_split_after_the_gains_that_chose_it():
    steps = slides(hs.grow_tree(hs.load("playtennis")), "Split")
    for slide, gain in zip(steps[::2], ("0.2467", "0.9710", "0.9710"), strict=True):
        assert gain in text_of(slide)
    assert [node.label for node in only(steps[1], Graph).nodes] == ["Outlook", "?", "Yes", "?"]
    assert [len(only(slide, Graph).nodes) for slide in steps[1::2]] == [4, 6, 8]
    sunny = set(range(1, 15)) - {index + 1 for index in steps[2].examples.dimmed}
    assert sunny == {1, 2, 8, 9, 11}


def test_a_wide_table_is_shown_whole_once_and_then_keeps_the_features_that_the_tree_tests():
    first, *steps = slides(hs.grow_tree(hs.load("restaurant")))
    assert (len(first.examples.table.header), first.examples.note) == (12, "")
    for slide in steps[:8]:
        assert {"Patrons", "Hungry", "Type", "Fri", "WillWait"} <= set(slide.examples.table.header)
        assert slide.examples.note == "6 of 10 features"


def test_a_tree_that_is_not_greedy_shows_no_gains():
    steps = slides(hs.grow_tree(hs.load("greedy-trap"), smallest=True), "Split")
    assert steps and all(isinstance(slide.blocks[0], Graph) for slide in steps)


def test_each_mistake_of_the_perceptron_adds_or_subtracts_its_row_on_still_axes():
    data = hs.truth_table("a and b")
    mistakes = slides(hs.learn(data, "perceptron", start=[1, 0, 0]), "Mistake")
    weights = [1, 0, 0]
    for slide in mistakes:
        example = data[slide.examples.highlighted[0]]
        sign = 1 if example.positive else -1
        moved = [w + sign * x for w, x in zip(weights, [*example.instance, -1], strict=True)]
        assert [[int(str(cell)) for cell in row[1:]] for row in only(slide, Table).rows] == [weights, moved]
        rings = [layer for layer in only(slide, Plot).layers if isinstance(layer, Points) and layer.ringed]
        assert [layer.at for layer in rings] == [[tuple(example.instance)]]
        (side,) = (layer.corners for layer in only(slide, Plot).layers if isinstance(layer, Region))
        assert all(moved[0] * a + moved[1] * b >= moved[2] - 1e-9 for a, b in side)
        weights = moved
    assert len({Frame(only(slide, Plot)).position((1, 1)) for slide in mistakes}) == 1
    assert any(
        isinstance(each, Line) and each.dashed and each.through for each in only(mistakes[-1], Plot).layers
    )


def test_xor_is_shown_before_and_after_its_new_variable():
    shown = {slide.title: slide for slide in slides(hs.separate(hs.load("xor"), blow_up="products"))}
    assert [len(only(shown[title], Plot).axes) for title in ("Before", "After")] == [2, 3]
    assert ["z1" in shown[title].examples.table.header for title in ("Before", "After")] == [False, True]


def test_a_deck_finds_the_parts_of_its_report():
    """They are found by their headings, so rewording one must not change a deck unnoticed."""
    collapsed = slides(hs.space("conjunctions").fit(hs.load("playtennis")))
    assert any("conflict" in slide.title and slide.examples.highlighted for slide in collapsed)
    assert "The examples" not in [slide.title for slide in collapsed]
    assert slides(hs.separate(hs.load("xor"), blow_up="products"), "New variables")
    assert any(
        "mistake bound" in each.title for each in slides(hs.separate(hs.load("linear-and"), margin=True))
    )
    run = slides(hs.learn(hs.load("xor"), "perceptron"))
    assert next(slide for slide in run if slide.title == "Hypothesis").examples.highlighted
    assert not any("weights after" in slide.title for slide in run)
    assert "DNF" in slides(hs.grow_tree(hs.load("playtennis")))[-1].title


def test_each_question_is_followed_by_its_answer():
    puzzle = hs.load_puzzle("four-features")
    shown = slides(puzzle)
    for question in puzzle.questions:
        index = [slide.title for slide in shown].index(f"{puzzle.title}: question {question.id}")
        assert question.key.line() not in shown[index].blocks
        answered = shown[index + 1].blocks
        # A tree is drawn, and not written on one line.
        is_drawn = question.kind == "tree" and Graph in map(type, answered)
        assert is_drawn or any(str(question.key) in str(block) for block in answered)
    assert "A function is any way" in text_of(slides(puzzle, f"{puzzle.title}: question 1")[0])


def test_a_large_table_shows_the_highlighted_row_and_says_what_it_leaves_out():
    data = hs.load([{**{f"x{bit}": n >> bit & 1 for bit in range(14)}, "y": n % 3 == 0} for n in range(300)])
    view = examples_in_view(data, [200])
    assert view.table.rows[view.highlighted[0]][0] == "200"
    assert (view.note, view.table.header[-1]) == ("16 of 300 rows, 12 of 14 features", "y")


def test_a_long_table_runs_on_over_slides_and_loses_no_row():
    rows = [[str(n)] for n in range(40)]
    pages = list(slides_of("", [Text("These:"), Table(["n"], rows)]))
    assert len(pages) > 2
    assert [
        row for page in pages for each in page.blocks if isinstance(each, Table) for row in each.rows
    ] == rows


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("deck.html", {}, "deck.tex"),
        ("deck.tex", {"fragment": True}, "whole"),
        ("deck.tex", {"figure": "tree"}, "whole"),
    ],
)
def test_slides_are_a_whole_latex_document(tmp_path, name, options, message):
    with pytest.raises(hs.InputError, match=message):
        hs.grow_tree(hs.load("xor")).save(tmp_path / name, slides=True, **options)
    assert list(tmp_path.iterdir()) == []


def test_an_answer_without_slides_names_those_that_have_them(tmp_path):
    with pytest.raises(hs.InputError, match="versions, tree, learn, separate"):
        hs.check("x1", hs.load("xor")).save(tmp_path / "deck.tex", slides=True)


def test_the_command_writes_a_deck_and_asks_for_a_file(tmp_path):
    def run(*words):
        return CliRunner().invoke(build_app(), ["tree", "xor", "--slides", *words])

    assert run("-o", str(tmp_path / "deck.tex")).exit_code == 0
    assert "{beamer}" in (tmp_path / "deck.tex").read_text("utf-8")
    assert (run().exit_code, "add -o deck.tex" in run().stderr) == (2, True)


def assert_fits(path, width):
    """No box is overfull, and every word is on its frame, which is 255 points tall or more."""
    text = compiled(path)
    assert overfull(path) == []
    assert [word for word in printed_words(path) if word[4] > width or word[5] > 273] == []
    return text


@needs_latex
@pytest.mark.slow
def test_the_deck_of_every_built_in_puzzle_fits(tmp_path):
    every = [slide for name in puzzle_names() for slide in slides(hs.load_puzzle(name))]
    (tmp_path / "deck.tex").write_text(to_beamer(Deck("All", "", every)), "utf-8")
    assert assert_fits(tmp_path / "deck.tex", 445).count("\f") == len(every) + 1


@needs_latex
@pytest.mark.slow
def test_the_decks_of_the_algorithms_fit(tmp_path):
    every = []
    for name in ("xor", "enjoysport", "restaurant", "blow-up", "rectangles"):
        data = hs.load(name)
        every += slides(hs.space("conjunctions").fit(data)) + slides(hs.grow_tree(data))
        every += slides(hs.learn(data, "perceptron", limit=2))
        with suppress(hs.InputError):
            every += slides(hs.separate(data, blow_up="powers" if name == "blow-up" else "products"))
    (tmp_path / "deck.tex").write_text(to_beamer(Deck("All", "", every)), "utf-8")
    assert assert_fits(tmp_path / "deck.tex", 445).count("\f") == len(every) + 1


@needs_latex
@pytest.mark.slow
def test_a_deck_shows_text_as_typed(tmp_path):
    every = [Slide(text, words(text)[1:], SlideTable(words(text)[3], [0], [1], text)) for text in AWKWARD]
    every += [Slide("", everywhere(text).blocks) for text in AWKWARD[:8]]
    (tmp_path / "deck.tex").write_text(to_beamer(Deck(AWKWARD[5], AWKWARD[2], every)), "utf-8")
    shown = assert_fits(tmp_path / "deck.tex", 445)
    assert all(shown.count(text) >= 8 for text in AWKWARD[:5])


@needs_latex
@pytest.mark.slow
@pytest.mark.parametrize(("ratio", "width"), [("169", 454), ("43", 363)])
def test_fragments_fit_the_height_and_the_width_of_a_frame(tmp_path, ratio, width):
    results = [
        hs.grow_tree(hs.load("restaurant")),
        hs.space("conjunctions").fit(hs.load("four-features")).explain(trace=True),
        hs.separate(hs.load("xor"), blow_up="products", margin=True),
        hs.load_puzzle("playtennis"),
    ]
    fragments = [(result, name) for result in results for name in [None, *result.report().figures()]]
    for number, (result, name) in enumerate(fragments):
        result.save(tmp_path / f"{number}.tex", figure=name, fragment=True)
    frames = [rf"\begin{{frame}}{{Title}}\input{{{number}}}\end{{frame}}" for number in range(len(fragments))]
    opening = (
        rf"\documentclass[aspectratio={ratio}]{{beamer}}\usepackage[T1]{{fontenc}}\usepackage{{lmodern,tikz}}"
    )
    (tmp_path / "talk.tex").write_text(
        "\n".join([opening, r"\begin{document}", *frames, r"\end{document}"]), "utf-8"
    )
    assert assert_fits(tmp_path / "talk.tex", width).count("\f") == len(fragments)
