"""From an address to the page that it stands for."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from importlib import resources
from typing import Any
from urllib.parse import parse_qsl

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from hypspace.data import Dataset
from hypspace.data.dataset import example_table, opening_line
from hypspace.errors import AmbiguousError, HypspaceError, LimitError, Wording, listing, unknown, worded_by
from hypspace.exploration.check import check
from hypspace.exploration.explore import explore
from hypspace.limits import PRINTED_ROWS, limited, timed
from hypspace.report import Text, Tone, plural
from hypspace.report.html import html_inline, style_sheet
from hypspace.sources import read_text
from hypspace.sources.loading import parse_puzzle, puzzle_names, puzzle_text
from hypspace.spaces import NAMES, named_space, starting_space
from hypspace.teaching.making import course
from hypspace.teaching.puzzle import Front, Puzzle, definitions, load_puzzle, parse, statements
from hypspace.teaching.question import Question
from hypspace.web.board import BOARD_FEATURES, Clicks, is_listed, table_style, unseen
from hypspace.web.panels import Panels, blocks_html, for_page, panel_html, votes_on
from hypspace.web.state import FIELD_KEYS, READING_OPTIONS, State, as_typed, keywords_of

# The letters of a story that would leave too little room for the table under it.
_LONG_STORY = 260

# A view is about a *topic*. That is a puzzle, and a mere table is one with no file and no questions.
text_topic = lru_cache(maxsize=64)(parse)


def table_topic(title: str, data: Dataset) -> Puzzle:
    """Some examples under a title."""
    return Puzzle("", Front(table=data, title=title), data)


def topic_of(data: Dataset, *, with_questions: bool) -> Puzzle:
    """The topic of some examples, or `with_questions` the puzzle that they were read from, if any."""
    source, path = data.reading.source, data.reading.path
    is_puzzle = path.suffix.lower() == ".toml" if path else source in puzzle_names()
    return load_puzzle(path or source) if with_questions and is_puzzle else table_topic(source, data)


@cache
def built_in_files() -> dict[str, str]:
    """The text of each built-in puzzle by its name, in the order of the course."""
    return {each.name: puzzle_text(each.name) for each in course().puzzles}


def puzzle_topic(name: str, files: Mapping[str, str] | None = None) -> Puzzle:
    """One of the puzzles in `files`, or a built-in one. The name is never taken as a path."""
    files = files or built_in_files()
    if name not in files:
        raise unknown("puzzle", name[:40], list(files))
    return text_topic(files[name], name)


@lru_cache(maxsize=8)
def pasted_topic(table: str, options: tuple[tuple[str, str], ...]) -> Puzzle:
    """A pasted table, read with the options that were typed beside it."""
    return table_topic("Your table", read_text(table, **keywords_of(options)))


@cache
def templates() -> Environment:
    """The templates of the page and of the site, with the filters that they use."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader("hypspace.web"), PackageLoader("hypspace.web.site")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    plain = (definitions, listing, plural, unseen, statements, table_style)
    environment.filters |= {function.__name__: function for function in plain} | {
        "blocks": blocks_html,
        "printed_table": lambda data: list(example_table(data, limit=PRINTED_ROWS)),
        "inline": lambda inline: Markup(html_inline(inline)),
        "panel_blocks": panel_html,
        "panel_inline": lambda inline: Markup(html_inline(for_page(inline, in_panel=True))),
    }
    environment.globals |= {"most_features": BOARD_FEATURES, "options": READING_OPTIONS}
    return environment


def no_options(name: str, value: Any) -> None:
    """The wording of a front on which the user can set nothing, so that it gives no advice."""


def asset(name: str) -> str:
    """A script or style sheet of the page, or of the `site/`, after those that it builds on."""
    root, (folder, _, file) = resources.files("hypspace.web"), name.rpartition("/")
    shared = "static/answering.js" if file.endswith(".js") else "static/base.css"
    texts = [(root / path).read_text("utf-8") for path in (shared, f"{folder or '.'}/static/{file}")]
    return "".join(texts if file.endswith(".js") else [style_sheet(), *texts])


@dataclass(eq=False)
class Page:
    """The views of one server. It opens on `first`, and gives each view `seconds` of work.

    A host may offer its own puzzle `files` in place of the built-in ones, as texts by their names. It may add
    `Markup` to the `head`, and as a `banner` at the top of the body. `restart` words an option with which
    the host can be started again, if it can.
    """

    first: Puzzle
    seconds: float
    files: Mapping[str, str] = field(default_factory=built_in_files)
    head: str = ""
    banner: str = ""
    restart: Wording = no_options

    def __post_init__(self) -> None:
        # This refuses a time limit that makes no sense, before any view is asked for.
        with limited(time_limit=self.seconds):
            self.titles = {name: parse_puzzle(text).get("title", name) for name, text in self.files.items()}
        # The menu has the first topic under its own name, or else under none.
        self.opening = next((name for name, text in self.files.items() if text == self.first.text), "")
        if not self.opening:
            self.titles = {"": self.first.title} | self.titles
        # Showing another panel, typing a rule and stepping back then cost nothing.
        self._panels = lru_cache(maxsize=16)(self._new_panels)

    def render(self, query: str) -> tuple[int, str]:
        """The HTTP status and the HTML for a query string, which may hold one action besides the state."""
        template, given = templates().get_template("page.html"), dict(parse_qsl(query))
        blank = {"page": self, "view": "", "state": State(), "topic": None, "question": None, "problem": ""}
        with worded_by(self._field if "table" in given else self.restart):
            try:
                with limited(time_limit=self.seconds), timed("drawing the page"):
                    return 200, template.render(blank | self._view(State.read(query), given))
            except HypspaceError as error:
                html = template.render(blank, problem=str(error))
                return 413 if isinstance(error, LimitError) else 400, html

    def _field(self, name: str, value: Any) -> str | None:
        """An option for a pasted table, as the field that sets it."""
        if (key := FIELD_KEYS.get(name, name)) not in READING_OPTIONS:
            return self.restart(name, value) if name in ("time_limit", "source") else None
        label = f"“{READING_OPTIONS[key]}”"
        return label if value is ... else f"{label} = {as_typed(value)}"

    def _topic(self, state: State) -> Puzzle:
        if state.table:
            return pasted_topic(state.table, state.options)
        if state.text:
            return text_topic(state.text)
        if state.puzzle:
            return puzzle_topic(state.puzzle, self.files)
        positive = dict(state.options).get("positive")
        if positive is None or self.first.text:
            return self.first
        return replace(self.first, data=self.first.data.with_positive(positive))

    def _view(self, state: State, given: dict[str, str]) -> dict[str, Any]:
        """The template to show, with what it needs. The page asks what it cannot know of a table."""
        topic = None
        try:
            topic = self._topic(state)
            topic.data.target.require_positive()
        except AmbiguousError as error:
            if state.text and not state.table:
                raise
            asking = {"view": "doubts.html", "state": state, "topic": topic, "error": error}
            # What holds for every class needs no choice.
            with worded_by(no_options):
                classes = topic and not state.hide and list(explore(topic.data).blocks())
            return asking | {"classes": classes}
        state = _acted(topic, state, given)
        if topic.warm_up and state.is_at_start:
            return {"view": "warm-up.html", "state": state, "topic": topic}
        return self._context(topic, state)

    def _new_panels(self, state: State) -> Panels:
        """While a question is posed, the panels are about its rows and its space."""
        topic = self._topic(state)
        question, domain = state.posed(topic.questions), topic.data.domain
        own = (question and question.spaces) or [topic.front.space or named_space(starting_space(domain))]
        # The spaces with a number K are offered in their smallest sizes.
        others = (named_space(name.replace("K", size)) for name in NAMES for size in "123")
        offered = {each.name: each for each in (*own, *others) if not each.objection(domain)}
        if state.space and state.space not in offered:
            raise unknown("space", state.space, list(offered))
        data = question.data if question else Clicks(topic.data, state).examples()
        return Panels(data, offered[state.space or next(iter(offered))], list(offered))

    def _context(self, topic: Puzzle, state: State) -> dict[str, Any]:
        panels = self._panels(state.examples)
        question, source = state.posed(topic.questions), topic.data
        stepped = source.numbers[: state.step].tolist() if state.step and not question else []
        current = state.row or (stepped[-1] if stepped else None)
        board = Clicks(source, State() if question else state).board(panels.data, current)
        return {
            "view": "exploring.html",
            "state": state,
            "topic": topic,
            "has_long_story": len(topic.story) > _LONG_STORY,
            "panels": panels,
            "shown": state.panel or ("question" if question else "spaces"),
            "question": question,
            "marking": question and _marking(question, state),
            "board": board,
            "votes": None if "votes" in state.hide else votes_on(board, panels),
            "current": current,
            "all_rows": len(Clicks(source, replace(state, step=None)).examples()),
            "reading": opening_line(source),
            "can_add": source.domain.has_numbers or not is_listed(source.domain),
            "tried": _tried(state.rule, panels.data) if state.rule.strip() and not question else None,
        }


def _acted(topic: Puzzle, state: State, given: dict[str, str]) -> State:
    """The state after the action in an address."""
    if "add" in given:
        return Clicks(topic.data, state).adding(given["add"], given.get("as") != "no")
    action, _, argument = given.get("do", "").partition(":")
    if action == "flip":
        return Clicks(topic.data, state).flipping(argument)
    return state.after(action, argument, topic) if action else state


def _marking(question: Question, state: State) -> dict[str, Any]:
    """The `mark` of the typed answer, and the `key` once it is asked for, or else the `problem`."""
    try:
        with timed("marking", 0.6):
            mark = question.mark(state.answer) if state.answer.strip() else None
            key = question.key if state.hints > len(question.hints) else None
            return {"mark": mark, "key": key, "problem": ""}
    except HypspaceError as error:
        return {"mark": None, "key": None, "problem": str(error)}


def _tried(rule: str, data: Dataset) -> dict[str, Any]:
    """What became of a typed rule, as `html`, and the rows that it gets `wrong`."""
    try:
        with timed("checking the rule", 0.3):
            result = check(rule, data)
            return {"html": panel_html([next(result.blocks())]), "wrong": set(result.counterexamples)}
    except HypspaceError as error:
        return {"html": blocks_html([Text(str(error), tone=Tone.NEGATIVE)]), "wrong": set()}
