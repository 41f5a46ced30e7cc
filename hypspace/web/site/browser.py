"""What the site's worker calls. It is the same code as on a desktop, and the tests run it there too."""

import hashlib
import json
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from hypspace.errors import HypspaceError, InputError, LimitError, worded_by
from hypspace.limits import VIEW_SECONDS
from hypspace.teaching.making import practice_variant
from hypspace.teaching.puzzle import Puzzle
from hypspace.teaching.question import Question
from hypspace.web.page import Page, no_options, puzzle_topic, templates, text_topic
from hypspace.web.panels import blocks_html
from hypspace.web.state import ADDRESS_LETTERS, State, check_whole, number_in

Reply = dict[str, Any]


def call(request: str) -> str:
    """Answer a request in JSON, which holds the `name` of one of the functions below and its arguments."""
    given = json.loads(request)
    # A student can set no option, and so is given no advice about any.
    with worded_by(no_options):
        try:
            return json.dumps(_FUNCTIONS[given.pop("name")](**given))
        except HypspaceError as error:
            return json.dumps({"problem": str(error)})


def pose(text: str, variant: str | None = None, length: str | None = None) -> Reply:
    """The page of a puzzle file, or of one of its variants. A link may state the `length` of its text."""
    if len(text) > ADDRESS_LETTERS:
        raise LimitError(f"a link holds up to {ADDRESS_LETTERS:,} characters; publish this puzzle instead")
    check_whole(text, length)
    try:
        puzzle = text_topic(text)
    except InputError as error:
        raise error if length else error.at("the link may have been cut short") from None
    if variant is not None:
        puzzle = practice_variant(puzzle, number_in("variant", variant))
    return puzzle_page(puzzle)


def read(text: str, question: str, answer: str) -> Reply:
    """How an answer is read, with no word on whether it is right."""
    if not answer.strip():
        return {"html": "", "understood": True}
    reading = _question(text, question).read_back(answer)
    return {"html": blocks_html([reading.line()]), "understood": reading.understood}


def mark(text: str, question: str, answer: str) -> Reply:
    """The mark for an answer. One that is blank, or was not understood, does not count as a try."""
    marked = _question(text, question).mark(answer)
    parts: Any = templates().get_template("question.html").module
    counts = bool(answer.strip()) and not marked.needs_review
    return {"html": parts.mark(marked), "right": marked.right, "counts": counts}


def solve(text: str, question: str, answer: str) -> Reply:
    """A question's key, with its working."""
    return {"html": blocks_html(_question(text, question).worked())}


def explore(query: str, files: str) -> Reply:
    """A view of the live page."""
    return {"html": live_page(files).render(query)[1]}


def student_file(token: str) -> Reply:
    """The name of a student's file on the site. It does not give their token away."""
    return {"name": hashlib.sha256(token.encode()).hexdigest()}


_FUNCTIONS: dict[str, Callable[..., Reply]] = {
    each.__name__: each for each in (pose, read, mark, solve, explore, student_file)
}


def puzzle_page(puzzle: Puzzle, *, name: str = "", identity: str = "") -> Reply:
    """A puzzle as the site shows it, under its `name` there.

    A student's progress lasts as long as its `identity`, which is by default its whole text.
    """
    address = State(puzzle=name) if name else State(text=puzzle.text)
    return sheet_page(puzzle.title, [puzzle], explore=address.query()) | {
        "key": hashlib.sha256((identity or puzzle.text).encode()).hexdigest()[:16],
        "marked": sum(question.kind != "open" for question in puzzle.questions),
    }


def sheet_page(title: str, puzzles: Sequence[Puzzle], explore: str | None = None) -> Reply:
    """Some puzzles under one title. With no address to `explore`, they are homework."""
    page = templates().get_template("puzzle.html")
    html = page.render(title=title, puzzles=puzzles, hand_in=explore is None, explore=explore)
    return {"title": title, "texts": [puzzle.text for puzzle in puzzles], "html": html}


def _question(text: str, name: str) -> Question:
    puzzle = text_topic(text)
    guesses = {each.id: each for each in puzzle.warm_up.questions} if puzzle.warm_up else {}
    return guesses.get(name) or puzzle.question(name)


@cache
def live_page(files: str, head: str = "", banner: str = "") -> Page:
    """The live page. `files` is JSON, with the text of each of the site's puzzles by its name."""
    texts = json.loads(files)
    first = puzzle_topic("four-features" if "four-features" in texts else next(iter(texts)), texts)
    # WebAssembly takes about twice as long over the same work.
    return Page(first, 2 * VIEW_SECONDS, files=texts, head=head, banner=banner)
