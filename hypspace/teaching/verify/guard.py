"""Running somebody's code quietly, with a time limit, and with whatever goes wrong as a value."""

import builtins
import ctypes
import functools
import io
import linecache
import os
import random
import re
import sys
import sysconfig
import threading
import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NoReturn, Self

import numpy as np

EXCEPTION, ENDLESS, EXIT, INPUT = "exception", "endless", "exit", "input"
# The processor time of one call, as a share of the time limit.
CALL_SHARE = 0.2
_WATCH_SECONDS = 0.05
_LIBRARIES = (*(sysconfig.get_path(name) for name in ("stdlib", "purelib")), str(Path(__file__).parents[2]))


@functools.cache
def is_library(filename: str) -> bool:
    """Whether a file belongs to Python, an installed package or hypspace, and so not to the student."""
    return filename.startswith((*_LIBRARIES, "<frozen")) or "site-packages" in filename


@dataclass(frozen=True)
class Crash:
    """A call that gave no result: what happened, and the student's own line if there is one."""

    kind: str
    message: str
    location: str = ""
    line: str = ""
    # The column that the code looked for in vain, or the variable.
    missing: str | None = None
    undefined: str | None = None
    is_in_predict: bool = False

    @property
    def is_deliberate(self) -> bool:
        """Whether the student's code raised the error itself."""
        return self.kind in (EXCEPTION, EXIT) and ("raise " in self.line or self.line.startswith("assert "))

    def __str__(self) -> str:
        return f"{self.message} ({self.location}: {self.line})" if self.line else self.message


class _Stopped(BaseException):
    """Ends a call that is late, or waits for a keyboard. The student's `except Exception` lets it through."""


class _NoTerminal(io.TextIOBase):
    was_written = False

    def read(self, *_: Any) -> NoReturn:
        raise _Stopped

    readline = read

    def write(self, text: str) -> int:
        self.was_written = True
        return len(text)

    def reconfigure(self, **_: Any) -> None:
        """Scripts call this to set an encoding."""


def _open_by_name(file: Any, *arguments: Any, **options: Any) -> Any:
    """`open`, for code that was given a number by a wrong call. It must not close this process's files."""
    return io.open(os.fspath(file), *arguments, **options)  # noqa: UP020


class Guard(ExitStack):
    """A block in which prints and warnings vanish, and no keyboard answers. Afterwards all is as it was.

    It has a scratch `folder`, and it tells `announce` what it is about to `run`.
    """

    def __init__(self, time_limit: float, announce: Callable[[Any], None] = lambda _: None) -> None:
        super().__init__()
        self.time_limit, self.announce, self.terminal = time_limit, announce, _NoTerminal()
        self.allow(1)
        self._start = time.process_time(), time.monotonic()
        # When the current call has to end, in processor time and in real time.
        self._deadline: tuple[float, float] | None = None
        self._lock, self._is_late = threading.Lock(), False

    def __enter__(self) -> Self:
        self.folder = Path(self.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
        self.enter_context(warnings.catch_warnings(action="ignore"))
        self.callback(random.setstate, random.getstate())
        self.callback(np.random.set_state, np.random.get_state())
        for owner, name, stand_in in (
            (sys, "stdin", self.terminal),
            (sys, "stdout", self.terminal),
            (sys, "stderr", _NoTerminal()),
            # A notebook has an `input` of its own, which does not read sys.stdin.
            (builtins, "input", self.terminal.read),
            (builtins, "open", _open_by_name),
        ):
            self.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, stand_in)
        finished = threading.Event()
        self.callback(finished.set)
        threading.Thread(target=self._watch, args=[threading.get_ident(), finished], daemon=True).start()
        return self

    def clock(self) -> float:
        """The processor time so far; or half of the real time, for code that sleeps or a busy machine."""
        return max(time.process_time() - self._start[0], (time.monotonic() - self._start[1]) / 2)

    def allow(self, factor: float) -> None:
        """From now on, give each call a multiple of its usual `seconds`."""
        self.seconds = self.time_limit * CALL_SHARE * factor

    def run(self, work: Callable[[], Any], about: Any = None) -> Any:
        """The result of some work, or a `Crash`. Random numbers are the same every time."""
        self.announce(about)
        random.seed(0)
        np.random.seed(0)
        self._is_late = False
        try:
            try:
                self._arm()
                result = work()
            finally:
                self._disarm()
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self._disarm()
            return self._crash(error)
        return self._crash(_Stopped()) if self._is_late else result

    def _watch(self, thread: int, finished: threading.Event) -> None:
        """From another thread, interrupt each call that is past its deadline."""
        modules = len(sys.modules)
        while not finished.wait(_WATCH_SECONDS):
            with self._lock:
                # A first call may import a library, which takes seconds and is no endless loop.
                if self._deadline and len(sys.modules) > modules:
                    self._arm()
                modules, deadline = len(sys.modules), self._deadline
                if deadline and (time.process_time() > deadline[0] or time.monotonic() > deadline[1]):
                    self._is_late = True
                    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
                    interrupt(ctypes.c_ulong(thread), ctypes.py_object(_Stopped))

    def _arm(self) -> None:
        # On a busy machine real time runs out first, and a child process would be ended for that.
        self._deadline = time.process_time() + self.seconds, time.monotonic() + self.seconds / CALL_SHARE + 1

    def _disarm(self) -> None:
        # An interruption that is on its way arrives before this returns. It must not be cancelled instead:
        # in Python 3.11, that makes any later debugger or coverage run hang.
        with self._lock:
            self._deadline = None

    def _crash(self, error: BaseException) -> Crash:
        location = line = ""
        for frame, number in traceback.walk_tb(error.__traceback__):
            if not is_library(filename := frame.f_code.co_filename):
                location = f"{Path(filename).name}, line {number}"
                line = linecache.getline(filename, number).strip()
        if self._is_late:
            return Crash(ENDLESS, f"it was still running after {self.seconds:g} s", location, line)
        if isinstance(error, SystemExit):
            return Crash(EXIT, "it ended the program", location, line)
        if isinstance(error, _Stopped):
            return Crash(INPUT, "it waited for input from the keyboard", location, line)
        missing = None
        if type(error) is KeyError and error.args and type(key := error.args[0]) is str:
            # pandas says "['Play'] not found in axis".
            missing = re.sub(r"^\['(.*?)'\] not .*", r"\1", key)
        elif isinstance(error, AttributeError) and hasattr(error.obj, "columns"):
            missing = error.name
        undefined = error.name if type(error) is NameError else None
        return Crash(EXCEPTION, f"{type(error).__name__}: {error}"[:300], location, line, missing, undefined)
