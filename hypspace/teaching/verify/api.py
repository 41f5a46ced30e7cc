"""`verify`: a function in this process, or a file in a process of its own.

This is no sandbox. Before each call the child writes what it is about to do to a file, and at the end its
outcome. If it dies or gets stuck, the parent reports the last of these.
"""

import faulthandler
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hypspace.errors import AmbiguousError, Doubt, HypspaceError, InputError, option, unknown
from hypspace.limits import time_left
from hypspace.report import FileName, check_target, write_whole
from hypspace.teaching.grading import check_results_file, gradescope_results
from hypspace.teaching.verify.calls import ROLES
from hypspace.teaching.verify.discovery import WHICH_CALL, choice, examine
from hypspace.teaching.verify.guard import ENDLESS, EXIT, Crash, Guard
from hypspace.teaching.verify.implementation import Implementation
from hypspace.teaching.verify.script import STARTER, Script, starter_file
from hypspace.teaching.verify.tables import Labels
from hypspace.teaching.verify.task import Objection, Task
from hypspace.teaching.verify.tasks import as_task
from hypspace.teaching.verify.trials import Examiner
from hypspace.teaching.verify.verdict import Fault, Verdict

TAKES = tuple(dict.fromkeys(["frame", *(role.takes for role in ROLES.values() if role.takes)]))
# The seconds beyond the time limit after which a child is stuck: in a statement of the file, and in a call.
_STUCK_LOADING, _STUCK_CALLING = 20, 2


def verify(
    function: Any = None,
    task: FileName | Task = "",
    *,
    takes: str | None = None,
    labels: str | Sequence[Any] | None = None,
    gradescope: FileName | None = None,
    starter: bool = False,
) -> Any:
    """Look for the smallest table on which an implementation of a task is wrong, and return a `Verdict`.

    `function` may also be a class or an object with `fit`, or `"FILE.py:NAME"` to use a child process.
    With `starter`, nothing is verified, and the text of a file to begin from is returned.
    """
    if function is None and not starter:
        raise InputError("give the code to verify, as in homework.py:learn", STARTER)
    judged_by, spellings = as_task(task), read_labels(labels)
    if starter:
        return starter_file(judged_by, Path(str(task)).name if str(task).endswith(".py") else judged_by.name)
    if takes is not None and takes not in TAKES:
        raise unknown("form", takes, TAKES, of=option("takes"))
    if takes == "frame" and find_spec("pandas") is None:
        raise InputError(f"{option('takes', 'frame')} needs pandas; install it with: pip install pandas")
    path, name = split_target(os.fspath(function)) if isinstance(function, str | os.PathLike) else (None, "")
    if path and isinstance(task, Task):
        raise InputError("a child process loads the task for itself; give the name of the task's .py file")
    if gradescope is not None:
        check_target(gradescope, [path] if path else [])
        check_results_file(gradescope)
    try:
        if path:
            verdict = Job(path, name, str(task), takes, spellings, time_left()).in_child()
        else:
            with Guard(time_left()) as guard:
                verdict = examine(Examiner(Implementation(function, judged_by, guard), {}), takes, spellings)
    except InputError as error:
        # An autograder has to tell the student why nothing could be tried.
        if gradescope is not None:
            write_whole(gradescope, gradescope_results([], f"The code could not be tried: {error}"))
        raise
    if gradescope is not None:
        write_whole(gradescope, verdict.to_gradescope())
    return verdict


def read_labels(labels: str | Sequence[Any] | None) -> list[Labels]:
    """The pairs that `labels` may mean. Typed as text, `1,0` may be numbers or words.

    >>> read_labels("1,-1"), read_labels(("spam", "ham"))
    ([(1, -1), ('1', '-1')], [('spam', 'ham')])
    """
    if labels is None:
        return []
    pair = tuple(word.strip() for word in labels.split(",")) if isinstance(labels, str) else tuple(labels)
    if len(pair) != 2 or pair[0] == pair[1] or "" in pair:
        raise InputError(f"the labels are {labels!r}; give the positive and then the negative, as in Yes,No")
    if isinstance(labels, str) and all(word.lstrip("+-").isdecimal() and len(word) < 9 for word in pair):
        return [(int(pair[0]), int(pair[1])), (pair[0], pair[1])]
    return [(True, False), ("True", "False")] if labels == "True,False" else [(pair[0], pair[1])]


def split_target(target: str) -> tuple[Path, str]:
    """The file and the name in `FILE.py:NAME`. The name may be left out."""
    file, colon, name = target.rpartition(":")
    if not colon or not name.replace(".", "_").isidentifier() or name.endswith(".py"):
        return Path(target), ""
    return Path(file), name


@dataclass(frozen=True)
class Job:
    """What a child process is to verify."""

    path: Path
    name: str
    task: str
    takes: str | None
    labels: Sequence[Labels]
    time_limit: float

    def in_child(self) -> Verdict:
        """Do this in a new interpreter."""
        if not os.path.isfile(self.path):  # noqa: PTH113 (this never raises)
            raise InputError(
                f"there is no file {self.path}; give a file and a function, as in homework.py:learn"
            )
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            news, stuck = Path(folder, "news"), Path(folder, "stuck")
            news.write_bytes(pickle.dumps(self))
            stuck.touch()
            # -P keeps a student's random.py or numpy.py from standing in for the real one in our own imports.
            command = [sys.executable, "-P", "-c", f"from {__name__} import child; child({folder!r})"]
            settings = {"PYTHONHASHSEED": "0", "MPLBACKEND": "Agg", "PYTHONDONTWRITEBYTECODE": "1"}
            quiet: Any = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            subprocess.run(command, env=os.environ | settings | {"TMPDIR": folder}, **quiet)
            last, was_stuck = pickle.loads(news.read_bytes()), stuck.read_bytes()
        if isinstance(last, Verdict):
            return last
        if isinstance(last, HypspaceError):
            raise last
        crash = Crash(ENDLESS, "it had to be stopped") if was_stuck else Crash(EXIT, "it ended the program")
        if isinstance(last, Job | str):
            place = last if isinstance(last, str) else self.path.name
            raise InputError(f"while {place} was run, {crash}; let the function do without that line")
        (call, table), task = last, as_task(self.task)
        # On the textbook's table the call is still a guess, unless no argument was used or the user named it.
        if table.examples == task.textbook_table.examples and call.roles and not (self.takes and self.labels):
            doubt = Doubt(WHICH_CALL, [choice(call, crash)])
            raise AmbiguousError("the code gave no result on the textbook's table", doubt)
        fault = Fault.of(task, table, crash, Objection(crash.kind, f"It gave no result: {crash}."))
        return Verdict(self.name or self.path.name, task.name, str(call), [], [fault], source=self.path)

    def run(self, guard: Guard) -> Verdict:
        """The child's own work."""
        task, path = as_task(self.task), self.path.resolve()
        script = Script(path)
        name = self.name or script.only_function(task, self.path)
        # The file finds its data and its modules beside it. What the calls write goes to a scratch folder.
        os.chdir(path.parent)
        sys.path.append(str(path.parent))
        sys.argv = [str(path)]
        code = script.implementation(name, task, guard)
        os.chdir(guard.folder)
        verdict = examine(Examiner(code, script.undefined), self.takes, self.labels)
        start = script.lines_to_load(name.partition(".")[0])
        faults = [replace(fault, lines=[*start, *fault.lines]) for fault in verdict.faults]
        return replace(verdict, faults=faults, source=path)


def child(folder: str) -> None:
    """Do the job in a folder, and leave the verdict or the error in its place."""
    parent, alarm = os.getppid(), 0.0
    with Path(folder, "news").open("r+b", buffering=0) as news, Path(folder, "stuck").open("w") as stuck:
        job: Job = pickle.loads(news.read())

        def announce(item: Any) -> None:
            nonlocal alarm
            # If the command is killed, its child must not run on. Windows never tells, and is slow to ask.
            if os.name == "posix" and os.getppid() != parent:
                os._exit(1)
            news.seek(0)
            news.write(pickle.dumps(item))
            seconds = job.time_limit + (_STUCK_LOADING if isinstance(item, str) else _STUCK_CALLING)
            # This alarm also ends code that sleeps, or that loops inside C. It is too slow to set every time.
            if abs(time.monotonic() + seconds - alarm) > 0.5:
                alarm = time.monotonic() + seconds
                faulthandler.dump_traceback_later(min(seconds, 1e6), file=stuck, exit=True)

        with Guard(job.time_limit, announce) as guard:
            try:
                announce(job.run(guard))
            except HypspaceError as error:
                announce(error)
            except Exception as error:
                announce(InputError(f"{job.path} could not be verified: {type(error).__name__}: {error}"))
            # Threads that the student's code started must not keep the process alive.
            os._exit(0)
