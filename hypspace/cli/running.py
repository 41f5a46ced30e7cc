"""What all commands share: groups of flags, limits, printing, and exit statuses."""

import inspect
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from typing import TYPE_CHECKING, Any

import typer

from hypspace.cli.console import progress, tell
from hypspace.cli.options import Output
from hypspace.errors import HypspaceError, LimitError
from hypspace.limits import limited

if TYPE_CHECKING:
    from hypspace.report import Result

FAILED, BAD_INPUT, PAST_LIMIT, INTERRUPTED = 1, 2, 3, 130


@contextmanager
def explaining_errors() -> Iterator[None]:
    """Turn our errors, and Ctrl-C, into a message and an exit status."""
    try:
        yield
    except HypspaceError as error:
        tell(f"hypspace: {error}")
        raise typer.Exit(PAST_LIMIT if isinstance(error, LimitError) else BAD_INPUT) from None
    except MemoryError:
        tell("hypspace: out of memory; try a smaller table, or a lower --max-nodes")
        raise typer.Exit(PAST_LIMIT) from None
    except KeyboardInterrupt:
        tell("hypspace: stopped")
        raise typer.Exit(INTERRUPTED) from None


def with_groups(function: Callable[..., Any]) -> Callable[..., Any]:
    """Let a command take a dataclass of flags, such as `Source`, as one parameter."""
    own = inspect.signature(function).parameters.values()
    groups: dict[str, Any] = {each.name: each.annotation for each in own if is_dataclass(each.annotation)}

    def run(**given: Any) -> Any:
        for name, group in groups.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in fields(group)})
        return function(**given)

    flags = [each for each in own if each.name not in groups]
    flags += [each for group in groups.values() for each in inspect.signature(group).parameters.values()]
    return _signed(run, function, flags)


def answering(
    function: Callable[..., "Result"], *, fails: Callable[[Any], bool] = lambda _: False
) -> Callable[..., None]:
    """Make a command of a function that returns a `Result`. It exits with 1 if the result `fails`."""

    def run(out: Output, **given: Any) -> None:
        with explaining_errors(), limited(time_limit=out.time_limit, max_nodes=out.max_nodes):
            with progress():
                result = function(**given)
                deliver = _delivery(result, out)
            deliver()
            if fails(result):
                raise typer.Exit(FAILED)

    out = inspect.Parameter("out", inspect.Parameter.KEYWORD_ONLY, annotation=Output)
    return with_groups(_signed(run, function, [*inspect.signature(function).parameters.values(), out]))


def _delivery(result: "Result", out: Output) -> Callable[[], None]:
    """Do the work that may take time now, and return the step that prints."""
    if out.json:
        text = json.dumps(result.to_dict(), indent=2)
        return lambda: print(text, flush=True)
    from rich.console import Console

    from hypspace.report.terminal import show

    report = result.report()
    return lambda: show(report, Console(width=None if sys.stdout.isatty() else 110))


def _signed(run: Any, like: Callable[..., Any], parameters: list[inspect.Parameter]) -> Callable[..., Any]:
    """Give `run` the name, help and parameters that typer reads."""
    run.__name__, run.__doc__ = like.__name__, like.__doc__
    run.__signature__ = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in parameters])
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
