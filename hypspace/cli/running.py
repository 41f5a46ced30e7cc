"""What all commands share: flags, limits, printing, and exit statuses."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, is_dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, get_args

import typer
from typer import Argument, Option

import hypspace as hs
from hypspace.cli.console import (
    INTERRUPTED,
    as_flag,
    can_ask,
    print_json,
    print_report,
    progress,
    say_stopped,
    tell,
)
from hypspace.errors import AmbiguousError, HypspaceError, InputError, LimitError, worded_by
from hypspace.limits import DIAGRAM_NODES, SECONDS, limited


@dataclass(frozen=True)
class Flag:
    """An option, which is named after its parameter unless it has other `names`, as in "-o --output"."""

    help: str
    metavar: str | None = None
    names: str = ""
    min: int | None = None
    max: int | None = None
    completions: Callable[[], list[str]] | None = None

    def option(self, parameter: str) -> Any:
        """The same for typer, which by itself would give each switch an opposite."""
        names = self.names.split() or [f"--{parameter.replace('_', '-')}"]
        bounds: Any = {"min": self.min, "max": self.max}
        return Option(*names, metavar=self.metavar, help=self.help, autocompletion=self.completions, **bounds)


def _spaces() -> list[str]:
    from hypspace.spaces import LINE_NAMES, NAMES

    return [name.replace("K", "2") for name in (*NAMES, *LINE_NAMES)]


def space_flag(help: str) -> Flag:
    """`--space`, whose value the shell completes."""
    return Flag(help, "SPACE", names="--space", completions=_spaces)


ANY_SPACE = "Such as conjunctions, m-of-n or 2-term-dnf."
SpaceName = Annotated[str, Argument(metavar="SPACE", help=ANY_SPACE, autocompletion=_spaces)]
TimeLimit = Annotated[float, Flag("Give up on what takes longer.", "SECONDS")]
Limit = Annotated[int, Flag("Show at most N items of each list.", "N", min=0)]
Json = Annotated[bool, Flag("Print JSON.")]
Seed = Annotated[int, Flag("The seed of every random choice.", "N", min=0)]


@dataclass(frozen=True)
class Output:
    """Where an answer goes, and what it may cost."""

    json: Json = False
    output: Annotated[
        Path | None, Flag("Write to FILE, in the format that its ending names.", "FILE", names="-o --output")
    ] = None
    figure: Annotated[str | None, Flag("With -o: this figure alone.", "NAME")] = None
    fragment: Annotated[bool, Flag("With -o: LaTeX or HTML to set inside a document of your own.")] = False
    slides: Annotated[bool, Flag("With -o FILE.tex: a beamer deck, a step to a frame.")] = False
    time_limit: TimeLimit = SECONDS
    max_nodes: Annotated[int, Flag("The most nodes in a decision diagram.", "N")] = DIAGRAM_NODES


FAILED, BAD_INPUT, PAST_LIMIT = 1, 2, 3


@contextmanager
def explaining_errors() -> Iterator[None]:
    """Turn our errors, the system's, and Ctrl-C into a message and an exit status."""
    with worded_by(as_flag):
        try:
            yield
        except HypspaceError as error:
            if isinstance(error, AmbiguousError) and can_ask(error):
                raise
            tell(f"hypspace: {error}")
            raise typer.Exit(PAST_LIMIT if isinstance(error, LimitError) else BAD_INPUT) from None
        except OSError as error:
            tell(f"hypspace: {error.filename or 'input or output failed'}: {error.strerror or error}")
            raise typer.Exit(BAD_INPUT) from None
        except MemoryError:
            tell("hypspace: out of memory; try a smaller table, or a lower --max-nodes")
            raise typer.Exit(PAST_LIMIT) from None
        except KeyboardInterrupt:
            say_stopped()
            raise typer.Exit(INTERRUPTED) from None


def command(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make a command of a function. It may take a dataclass of flags, such as `Source`, as one parameter."""
    own = inspect.signature(function).parameters.values()
    groups: dict[str, Any] = {each.name: each.annotation for each in own if is_dataclass(each.annotation)}

    def run(**given: Any) -> Any:
        for name, group in groups.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in fields(group)})
        with explaining_errors():
            return function(**given)

    flags = [each for each in own if each.name not in groups]
    flags += [each for group in groups.values() for each in inspect.signature(group).parameters.values()]
    return _signed(run, function, list(map(_for_typer, flags)))


def _for_typer(parameter: inspect.Parameter) -> inspect.Parameter:
    kind, about = get_args(parameter.annotation)
    option = about.option(parameter.name) if isinstance(about, Flag) else about
    return parameter.replace(annotation=Annotated[kind, option])


def answering(
    function: Callable[..., "hs.report.Result"], *, fails: Callable[[Any], bool] = lambda _: False
) -> Callable[..., None]:
    """Make a command of a function that returns a `Result`. It exits with 1 if the result `fails`."""

    def run(out: Output, **given: Any) -> None:
        with limited(time_limit=out.time_limit, max_nodes=out.max_nodes):
            _check_output(out, given.values())
            with progress():
                result = function(**given)
                deliver = _delivery(result, out)
            deliver()
            if fails(result):
                raise typer.Exit(FAILED)

    out = inspect.Parameter("out", inspect.Parameter.KEYWORD_ONLY, annotation=Output)
    return command(_signed(run, function, [*inspect.signature(function).parameters.values(), out]))


def _files_named(given: Iterable[Any]) -> Iterator[str | Path]:
    """Every argument that could name a file that is read, whichever flag it came with."""
    for value in given:
        if is_dataclass(value):
            yield from _files_named(getattr(value, field.name) for field in fields(value))
        elif isinstance(value, list | tuple):
            yield from _files_named(value)
        elif isinstance(value, str | Path):
            yield "/dev/stdin" if str(value) == "-" else value


def _check_output(out: Output, given: Iterable[Any]) -> None:
    """Refuse a file that cannot be written before the work starts, not after it."""
    if out.output is not None:
        from hypspace.report.files import check_target
        from hypspace.report.result import format_of

        format_of(out.output, out.figure, out.fragment, out.slides)
        check_target(out.output, _files_named(given))
    elif out.slides:
        raise InputError("--slides needs a file to write to; add -o deck.tex")
    elif out.figure is not None or out.fragment:
        raise InputError(
            f"--{'fragment' if out.fragment else 'figure'} needs a file to write to; add -o FILE"
        )


def _delivery(result: "hs.report.Result", out: Output) -> Callable[[], None]:
    """Do the work that may take time now, and return the step that prints."""
    if out.output is not None:
        result.save(out.output, figure=out.figure, fragment=out.fragment, slides=out.slides)
        if not out.json:
            return partial(tell, f"wrote {out.output}")
    return printing(result, out.json)


def printing(result: "hs.report.Result", json: bool) -> Callable[[], None]:
    """Work out the JSON or the report, and return the step that prints it."""
    return partial(print_json, result.to_dict()) if json else partial(print_report, result.report())


def _signed(run: Any, like: Callable[..., Any], parameters: list[inspect.Parameter]) -> Callable[..., Any]:
    """Give `run` the name, help and parameters that typer reads."""
    run.__name__, run.__doc__ = like.__name__, like.__doc__
    run.__signature__ = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in parameters])
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
