"""`hypspace serve` and `hypspace publish`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

import hypspace as hs
from hypspace.cli.asking import as_flag
from hypspace.cli.console import print_report, print_text, progress
from hypspace.cli.running import explaining_errors, flag, with_groups
from hypspace.cli.source import Source
from hypspace.errors import worded_by
from hypspace.limits import VIEW_SECONDS

app = Typer()


@app.command()
@with_groups
def serve(
    source: Source,
    port: Annotated[
        int, Option("--port", min=0, max=65535, metavar="P", help="The port, or 0 for any.")
    ] = 8765,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    time_limit: Annotated[
        float, Option("--time-limit", metavar="SECONDS", help="The most work for one view.")
    ] = VIEW_SECONDS,
) -> None:
    """Open a live page for the lecture hall, on this machine only. Ctrl-C stops it."""
    # The server is a front of its own, and no part of `hs`.
    from hypspace.web import page, server

    with explaining_errors():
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
def publish(
    output: Annotated[Path, flag("-o --output", "SITE", "The folder to write.")],
    sources: Annotated[
        list[str] | None,
        Argument(
            metavar="[PUZZLE or FOLDER]...",
            help="Puzzles, folders of them, or assignments. By default, the built-in course.",
        ),
    ] = None,
    url: Annotated[str, flag("--url", "ADDRESS", "Where the site will be, for the students' links.")] = "",
    json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Write a static site, on which students work in their browser with nothing to install."""
    from hypspace.report.result import to_json

    with explaining_errors():
        with progress():
            site = hs.publish(sources or (), output=output, url=url)
        if json:
            print_text(to_json(site.to_dict()))
        else:
            print_report(site.report())
