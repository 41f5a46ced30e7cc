"""One file for each task, and how a task is found by its name. `entropy.py` is a short one to start from."""

import pkgutil
import runpy
from importlib import import_module

from hypspace.errors import InputError, unknown
from hypspace.report import FileName
from hypspace.teaching.verify.task import Task


def task_names() -> list[str]:
    """The tasks that have a file."""
    return [module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__)]


def as_task(task: FileName | Task) -> Task:
    """The task with some name, or the one in a Python file."""
    if isinstance(task, Task):
        return task
    if not str(task).endswith(".py"):
        name = str(task).lower().replace("_", "-")
        if name not in task_names():
            raise unknown("task", task, task_names())
        return import_module(f"{__name__}.{name.replace('-', '_')}").TASK
    try:
        found = runpy.run_path(str(task)).get("TASK")
    except Exception as error:
        raise InputError(f"the task {task} cannot be loaded: {type(error).__name__}: {error}") from None
    if not isinstance(found, Task):
        raise InputError(f"{task} holds no task; end it with TASK = an instance of your subclass of Task")
    if missing := [each for each in ("name", "textbook_table", "returns") if not hasattr(found, each)]:
        raise InputError(f"the task in {task} needs the attribute {missing[0]}")
    return found
