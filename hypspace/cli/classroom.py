"""The commands for a class's own code and screens: `verify`, `serve` and `publish`."""

import operator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Typer

import hypspace as hs
from hypspace.cli.console import as_flag, print_text, progress
from hypspace.cli.running import Flag, Json, answering, command, printing
from hypspace.cli.source import Source
from hypspace.errors import worded_by
from hypspace.limits import VIEW_SECONDS

app = Typer()
_FORMS = "rows, xy, frame, pairs, file, counts, proportions or tree."
_TASKS = "find-s, candidate-elimination, id3, entropy, gain, perceptron, separable, tree-to-dnf or TASK.py."


@app.command()
@partial(answering, fails=operator.not_)
def verify(
    *,
    code: Annotated[
        str | None,
        Argument(
            metavar="FILE.py:NAME",
            help="A function, or a class with fit and predict, in a file or a notebook.",
        ),
    ] = None,
    task: Annotated[str, Flag(f"What it implements: {_TASKS}", "TASK", names="--as")],
    takes: Annotated[str | None, Flag(f"How it takes the examples: {_FORMS}", "FORM")] = None,
    labels: Annotated[str | None, Flag("Its labels, such as yes,no.", "POSITIVE,NEGATIVE")] = None,
    gradescope: Annotated[Path | None, Flag("Write Gradescope's results.json.", "FILE")] = None,
    starter: Annotated[bool, Flag("Print a file to begin from, and verify nothing.")] = False,
) -> "hs.report.Result":
    """Find the smallest table on which your own code is wrong.

    The code runs in a child process, which is no sandbox.
    """
    if starter:
        print_text(hs.verify(task=task, starter=True))
        raise Exit
    return hs.verify(code, task, takes=takes, labels=labels, gradescope=gradescope)


@app.command()
@command
def serve(
    source: Source,
    port: Annotated[int, Flag("The port, or 0 for any.", "P", min=0, max=65535)] = 8765,
    no_browser: Annotated[bool, Flag("Only print the address.")] = False,
    time_limit: Annotated[float, Flag("The most work for one view.", "SECONDS")] = VIEW_SECONDS,
) -> None:
    """Open a live page for the lecture hall, on this machine only. Ctrl-C stops it."""
    # The server is a front of its own, and no part of `hs`.
    from hypspace.web import page, server

    with worded_by(_as_command):
        data = hs.load("four-features") if source == Source() else source.load()
    # A puzzle keeps its questions, unless reading flags change the table that they are about.
    first = page.topic_of(data, with_questions=replace(source, source=None) == Source())
    views = page.Page(first, time_limit, restart=_as_command)
    server.serve(views, port, browser=not no_browser, announce=print_text)


def _as_command(name: str, value: Any) -> str | None:
    """An option of `serve`, as the page words it."""
    if name == "source":
        return f"hypspace serve {value}"
    return (
        f"hypspace serve {as_flag(name, value)}" if name == "time_limit" or name in vars(Source()) else None
    )


@app.command()
@command
def publish(
    output: Annotated[Path, Flag("The folder to write.", "SITE", names="-o --output")],
    sources: Annotated[
        list[str] | None,
        Argument(
            metavar="[PUZZLE or FOLDER]...",
            help="Puzzles, folders of them, or assignments. By default, the built-in course.",
        ),
    ] = None,
    url: Annotated[str, Flag("Where the site will be, for the students' links.", "ADDRESS")] = "",
    json: Json = False,
) -> None:
    """Write a static site, on which students work in their browser with nothing to install."""
    with progress():
        site = hs.publish(sources or (), output=output, url=url)
    printing(site, json)()
