"""The command line. Its modules import the library inside their functions, so that `--help` is quick."""

from importlib import import_module
from importlib.util import find_spec

import typer

from hypspace.cli.console import prepare_streams

COMMANDS = (
    "explore",
    "list",
    "check",
    "versions",
    "capacity",
    "separate",
    "tree",
    "formula",
    "learn",
    "compare",
    "puzzle",
    "serve",
)


def build_app() -> typer.Typer:
    """Every command, in the order of a course. Each module's `app` holds its own."""
    app = typer.Typer(
        help="Explore hypothesis spaces exactly. Start with: hypspace explore four-features",
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(lambda: None)
    for name in COMMANDS:
        if find_spec(f"hypspace.cli.{name}_command"):
            app.add_typer(import_module(f"hypspace.cli.{name}_command").app)
    return app


def main() -> None:
    """Run the command line."""
    prepare_streams()
    build_app()(prog_name="hypspace")
