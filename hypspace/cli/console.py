"""The terminal: narrow encodings, messages, progress, Ctrl-C, and asking about an ambiguous input."""

import codecs
import errno
import io
import os
import shlex
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from hypspace.errors import AmbiguousError, Choice, Doubt, InputError, joined_options
from hypspace.limits import showing_progress

if TYPE_CHECKING:
    from hypspace.report import Report

# For consoles that lack a sign. The logic signs become their other spellings, so rules still parse.
_PLAIN = dict(
    zip(
        "∧∨¬⊕→↔∅≥≤≠−×·…≈─│├└",
        [*"&|~", "xor", "->", "<->", "{}", ">=", "<=", "!=", *"-x*", "...", *"~-|+`"],
        strict=True,
    )
)
_PLAIN |= {"√": "sqrt", "θ": "theta", "γ": "gamma", "ε": "epsilon", "δ": "delta", "α": "alpha", "Σ": "sum"}
_QUIET_SECONDS = 0.7
_PIPE_WIDTH = 110


def _respell(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    signs = error.object[error.start : error.end]
    return "".join(
        _PLAIN.get(sign) or sign.encode("ascii", "backslashreplace").decode() for sign in signs
    ), error.end


def prepare_streams() -> None:
    """Let both streams write any text, whatever their encoding."""
    codecs.register_error("respell", _respell)
    sys.stderr = sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="respell")


@contextmanager
def writing_output() -> Iterator[None]:
    """Turn a failure to write standard output into an `InputError`, unless its reader has merely left."""
    if sys.stdout is None:
        raise InputError("standard output is closed; leave it open, or write a file with -o")
    try:
        yield
    except OSError as error:
        # What is still in the buffer goes nowhere, or Python would fail on it again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # A reader such as `head` may leave early. Windows reports that as an invalid argument.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise InputError(f"cannot write the output: {error.strerror}; send it elsewhere") from None


def print_text(text: str) -> None:
    """Write text, as it is, to standard output."""
    with writing_output():
        print(text, end="", flush=True)


def print_json(facts: dict[str, Any]) -> None:
    """Write JSON to standard output."""
    from hypspace.report.result import to_json

    print_text(to_json(facts))


def print_report(report: "Report") -> None:
    """Write a report to standard output, in colour if that is a terminal."""
    from rich.console import Console

    from hypspace.report.terminal import show

    class Output(Console):
        def on_broken_pipe(self) -> None:
            raise BrokenPipeError(errno.EPIPE, "")

    with writing_output():
        show(report, Output(width=None if sys.stdout.isatty() else _PIPE_WIDTH))


def tell(message: str) -> None:
    """Write a message to standard error."""
    from hypspace.report.text import visible

    with suppress(OSError):
        print(visible(message), file=sys.stderr)


@contextmanager
def progress() -> Iterator[None]:
    """On a terminal, show what is being worked on once it has taken a moment."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.text import Text

    from hypspace.report.text import visible

    status, start = Console(stderr=True).status(""), time.monotonic()
    due = start + _QUIET_SECONDS

    def listen(task: str) -> None:
        nonlocal due
        if (now := time.monotonic()) > due:
            due = now + 0.1
            status.update(Text(f"{visible(task)} ({now - start:.0f} s; Ctrl-C stops)"))
            status.start()

    with ExitStack() as stack, showing_progress(listen):
        stack.callback(status.stop)
        yield


INTERRUPTED = 130
# How long the command may take to stop in good order, removing what it has half written.
_SECONDS_TO_STOP = 1.2


@cache
def say_stopped() -> None:
    """Tell the user that the command has stopped. The cache keeps it from being said twice."""
    tell("hypspace: stopped")


def watch_for_interrupt() -> None:
    """Start a thread that ends the process if Ctrl-C has not ended it after a moment.

    Python raises `KeyboardInterrupt` only between its own instructions, but it writes to a wakeup socket as
    soon as the signal arrives.
    """
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    signal.set_wakeup_fd(sender.detach())

    def watch() -> None:
        while receiver.recv(1) != bytes([signal.SIGINT]):
            pass
        time.sleep(_SECONDS_TO_STOP)
        say_stopped()
        os._exit(INTERRUPTED)

    threading.Thread(target=watch, daemon=True).start()


# The flags that are not their Python keyword with dashes.
_FLAGS = {"output": "-o", "formula": "-f", "learners": "--with", "task": "--as", "spaces": "--space"}


def as_flag(name: str, value: Any) -> str:
    """An option, ready to be pasted into this system's shell.

    >>> as_flag("max_depth", 2), as_flag("header", False), as_flag("ignore", ["id", "day"])
    ('--max-depth 2', '--no-header', '--ignore id --ignore day')
    """
    return _quoted(_words(name, value))


def _quoted(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _words(name: str, value: Any) -> list[str]:
    flag = _FLAGS.get(name, f"--{name.replace('_', '-')}")
    if value is ... or value is True:
        return [flag]
    if value is False:
        return [flag.replace("--", "--no-")]
    if isinstance(value, Mapping):
        value = [f"{key}={item}" for key, item in value.items()]
    values = value if isinstance(value, list | tuple) else [value]
    return [word for each in values for word in (flag, str(each))]


def can_ask(error: AmbiguousError) -> bool:
    """Whether someone is at a terminal, and flags can settle every doubt."""
    at_terminal = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
    return at_terminal and all(any(choice.options for choice in doubt.choices) for doubt in error.doubts)


def ask(error: AmbiguousError, earlier: Sequence[str]) -> list[str]:
    """Put each doubt as a numbered prompt, and return the flags that say what was chosen.

    They are shown for next time, after those that `earlier` answers added.
    """
    tell(error.text)
    options = joined_options([_prompt(doubt) for doubt in error.doubts])
    words = [word for name, value in options.items() for word in _words(name, value)]
    tell(f"Next time, add: {_quoted([*earlier, *words])}\n")
    return words


def _prompt(doubt: Doubt) -> Choice:
    numbered = {str(number): choice for number, choice in enumerate(doubt.choices, 1)}
    tell(doubt.question)
    for number, choice in numbered.items():
        tell(f"  {number}. {choice.text}")
    typed = ""
    while typed not in numbered:
        print(f"Type a number from 1 to {len(numbered)}: ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            tell("")
            raise InputError(f"nothing was chosen\n{doubt}")
        typed = line.strip()
    if not numbered[typed].options:
        raise InputError(f"{numbered[typed].text}, and run the command again")
    return numbered[typed]
