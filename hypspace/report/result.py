"""What every answer can do: print itself, show itself in a notebook, and save itself in any format."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from html import escape
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar

from hypspace.errors import Advice, InputError, listing, option, unknown
from hypspace.limits import NOTEBOOK_LETTERS, Incomplete, incomplete
from hypspace.report.blocks import Block, Document, Figure, Graph, walk
from hypspace.report.files import FileName, check_target, write_whole
from hypspace.report.numbers import exact
from hypspace.report.slides import Deck
from hypspace.report.text import Formula, Text, Tone, shortened


def typeset(formula: Callable[[], Formula]) -> str | None:
    """A formula for a notebook's MathJax, unless plain text would show it better."""
    try:
        latex = formula().latex
    except Exception:
        return None
    # MathJax breaks no lines, and prints the escapes inside `\text` as they stand.
    garbled = re.search(r"\\text\{[^}]*[\\{]", latex)
    return None if garbled or len(latex) > NOTEBOOK_LETTERS // 4 else f"${latex}$"


class Displayed(ABC):
    """Something that shows itself in a notebook."""

    @abstractmethod
    def _display(self) -> "Report":
        """What is shown."""

    def _repr_html_(self) -> str:
        from hypspace.report.html import to_notebook

        # An error here would bury the answer under a traceback that the user's code did not cause.
        try:
            return to_notebook(self._display())
        except Exception as error:
            return f"<pre>{escape(self._failure_message(error))}</pre>"

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        """The plain text that a notebook stores beside the HTML."""
        try:
            return {"text/plain": shortened(repr(self), NOTEBOOK_LETTERS)}
        except Exception as error:
            return {"text/plain": self._failure_message(error)}

    def _failure_message(self, error: Exception) -> str:
        return f"This {type(self).__name__} could not be shown: {error}"[:NOTEBOOK_LETTERS]


class Reportable(Displayed):
    """Something that explains itself as a report."""

    @abstractmethod
    def report(self) -> "Report":
        """The explanation, for any renderer."""

    def _display(self) -> "Report":
        return self.report()

    def _sources(self) -> Sequence[FileName]:
        """The files that this was read from, which `save` never writes over."""
        return ()

    def _slides(self) -> Deck:
        """The answer built up a step to a slide."""
        raise InputError(
            "this answer has no slides, which versions, tree, learn, separate, puzzle show and puzzle solve "
            "have",
            Advice("use {} to set it in a frame of your own", fragment=True),
        )

    def save(
        self, path: FileName, *, figure: str | None = None, fragment: bool = False, slides: bool = False
    ) -> None:
        """Write this to a file, in the format that its ending names.

        `figure` picks one figure by name; a picture takes the first by default. A `fragment` of LaTeX or
        HTML goes inside a document of your own. `slides` writes a beamer deck, with a step to a frame.
        """
        chosen = format_of(path, figure, fragment, slides)
        check_target(path, self._sources())
        render = resolve_name(f"hypspace.report.{chosen.fragment_renderer if fragment else chosen.renderer}")
        write_whole(path, render(chosen.takes(self, figure)))


@dataclass(frozen=True)
class Report(Document, Reportable):
    """The explanation of a result, ready for any renderer."""

    def report(self) -> "Report":
        return self

    def __str__(self) -> str:
        from hypspace.report.terminal import to_text

        return to_text(self).removesuffix("\n")


class Result(Reportable):
    """An answer with its evidence. A subclass gives its `blocks` and its `facts`.

    Neither holds the opening line or the closing notes, so one result can be set inside another.
    """

    title: ClassVar[str]

    @abstractmethod
    def blocks(self) -> Iterable[Block]:
        """The body of the report."""

    @abstractmethod
    def facts(self) -> dict[str, Any]:
        """This result's own JSON keys, with `omitted` if it cuts a list."""

    @property
    def incomplete(self) -> Sequence[Incomplete]:
        """What was not computed, and why. By default that is found among any `parts`, by their JSON keys."""
        return incomplete(getattr(self, "parts", {}))

    @property
    def omitted(self) -> dict[str, int]:
        """For each list that the JSON cuts short, how many items it leaves out."""
        return self.facts().get("omitted", {})

    def not_computed_notes(self) -> Iterable[Block]:
        """The lines that close the report: each reason why a part was not computed, once."""
        reasons = dict.fromkeys(part.reason for part in self.incomplete)
        return [Text(f"Not computed: {reason}.", tone=Tone.QUIET) for reason in reasons]

    def report(self) -> Report:
        """The explanation, for any renderer."""
        return Report(self.title, (*self.blocks(), *self.not_computed_notes()))

    def to_dict(self) -> dict[str, Any]:
        """The facts that JSON holds."""
        facts = self.facts()
        omitted = facts.pop("omitted", {})
        return {**facts, "omitted": omitted, "incomplete": [asdict(part) for part in self.incomplete]}

    def __str__(self) -> str:
        return str(self.report())

    def __repr__(self) -> str:
        return str(self)


def _document(subject: Reportable, name: str | None) -> Report:
    report = subject.report()
    return report if name is None else Report("", (_figure(report, name),))


def _figure(subject: Reportable, name: str | None) -> Figure:
    named = subject.report().figures()
    if not named:
        raise InputError("this answer has no figure; write all of it to .html, .md or .tex")
    if name is not None and name not in named:
        raise unknown("figure", name, list(named))
    return named[name or next(iter(named))]


def _graph(subject: Reportable, name: str | None) -> Graph:
    graphs = [block for block in walk(_document(subject, name).blocks) if isinstance(block, Graph)]
    if not graphs:
        whole = "this answer" if name is None else f"the figure {name!r}"
        raise InputError(f"{whole} has no graph; write it to .html, or a figure to .svg, .png or .pdf")
    return graphs[0]


def _facts(subject: Reportable, name: str | None) -> dict[str, Any]:
    if name is not None or not isinstance(subject, Result):
        raise InputError("JSON holds the facts of a whole result; for a figure use .svg, .png or .graphml")
    return subject.to_dict()


@dataclass(frozen=True)
class Format:
    """What a format takes from an answer, and where its renderers are. They are imported only when used."""

    takes: Callable[[Reportable, str | None], Any]
    renderer: str
    fragment_renderer: str = ""


# To add a format, write its renderer and give it a line here.
FORMATS = {
    ".html": Format(_document, "html:to_html", "html:to_html_fragment"),
    ".md": Format(_document, "markdown:to_markdown"),
    ".tex": Format(_document, "latex:to_latex", "latex:to_latex_fragment"),
    ".txt": Format(_document, "terminal:to_text"),
    ".json": Format(_facts, "result:to_json"),
    ".svg": Format(_figure, "drawing.writers:to_svg"),
    ".png": Format(_figure, "drawing.canvas:to_png"),
    ".pdf": Format(_figure, "drawing.canvas:to_pdf"),
    ".dot": Format(_graph, "drawing.writers:to_dot"),
    ".graphml": Format(_graph, "drawing.writers:to_graphml"),
}


def facts_of(result: object, *keys: str) -> dict[str, Any]:
    """Some attributes of a result, as JSON holds them. A fraction, a rule or a path becomes its text."""
    return {key: _plain(getattr(result, key)) for key in keys}


def counts_of(result: object, *keys: str) -> dict[str, str | None]:
    """Some counts of a result, as text, since they may be too large for a JSON number."""
    counts = {key: getattr(result, key) for key in keys}
    return {key: None if count is None else exact(count) for key, count in counts.items()}


class Record:
    """A dataclass whose JSON is its fields."""

    def facts(self: Any) -> dict[str, Any]:
        return facts_of(self, *(field.name for field in fields(self)))


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, float | str) or type(value) in (int, bool):
        return value
    if hasattr(value, "facts"):
        return value.facts()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else exact(value)


def to_json(facts: dict[str, Any]) -> str:
    """Facts as JSON, in ASCII so that any console can carry it."""
    return json.dumps(facts, indent=2) + "\n"


def format_of(
    path: FileName, figure: str | None = None, fragment: bool = False, slides: bool = False
) -> Format:
    """The format that a file's ending names."""
    ending = Path(path).suffix.lower()
    if slides and ending != ".tex":
        raise InputError(f"slides are written as LaTeX, and {path} does not end in .tex; write to deck.tex")
    if slides and (fragment or figure is not None):
        parts = f"{option('figure')} and {option('fragment')}"
        raise InputError(f"slides are a whole document; leave out {parts}, or {option('slides')}")
    if slides:
        return Format(lambda subject, _: subject._slides(), "latex:to_beamer")
    if ending not in FORMATS:
        raise InputError(f"the ending of {path} names no format; use one of {listing(FORMATS, len(FORMATS))}")
    if fragment and not FORMATS[ending].fragment_renderer:
        endings = " and ".join(name for name, each in FORMATS.items() if each.fragment_renderer)
        raise InputError(f"only {endings} can be written as a fragment, not {ending}")
    return FORMATS[ending]
