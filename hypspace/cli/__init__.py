"""The command line: a thin front over `hypspace`, whose names load on first use, so `--help` is quick."""

import atexit
import gc
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

import hypspace
from hypspace.cli import classroom, hypotheses, models, puzzles
from hypspace.cli.console import ask, prepare_streams, print_text, watch_for_interrupt
from hypspace.cli.running import explaining_errors
from hypspace.errors import AmbiguousError


def build_app() -> typer.Typer:
    """Every command, in the order of a course. Each module's `app` holds its own."""
    app = typer.Typer(
        help="Explore hypothesis spaces exactly. Try: hypspace explore four-features",
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback(invoke_without_command=True)(_version)
    for module in (hypotheses, models, puzzles, classroom):
        app.add_typer(module.app)
    return app


def _version(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    if version:
        print_text(f"hypspace {hypspace.__version__}\n")
        raise typer.Exit


def main() -> None:
    """Run the command line."""
    # A quarter of a small command's time would go into collecting garbage, among modules that have none.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    prepare_streams()
    watch_for_interrupt()
    try:
        with explaining_errors():
            _run()
    except typer.Exit as ending:
        raise SystemExit(ending.exit_code) from None


def _run(added: Sequence[str] = ()) -> None:
    """Run a command. If it has a question, run it again with the flags that the answer adds."""
    try:
        build_app()(prog_name="hypspace")
    except AmbiguousError as error:
        flags = ask(error, added)
        sys.argv += flags
        _run([*added, *flags])
