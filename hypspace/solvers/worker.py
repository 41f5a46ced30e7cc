"""A thread for library calls that recurse deeply, or that cannot be interrupted."""

import atexit
import threading
import weakref
from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from hypspace.limits import check_time

T = TypeVar("T")
_SECONDS_BETWEEN_CHECKS = 0.05
_STACK_BYTES = 1 << 24


class Worker:
    """Runs one call at a time, while the caller watches the clock and can be stopped by Ctrl-C.

    A call that is given up on runs to its end unseen. Exit waits a second for it, and no longer.
    """

    def __init__(self, stack_bytes: int) -> None:
        self._calls: SimpleQueue[Any] = SimpleQueue()
        usual = threading.stack_size(stack_bytes)
        try:
            threading.Thread(target=_serve, args=[self._calls], daemon=True).start()
        except RuntimeError as error:
            raise MemoryError(error) from None
        finally:
            threading.stack_size(usual)
        weakref.finalize(self, self._calls.put, None)

    def run(self, call: Callable[[], T]) -> T:
        """What `call()` returns or raises, or `LimitError` if time is up first."""
        reply: SimpleQueue[tuple[T, BaseException | None]] = SimpleQueue()
        # With the caller's context, a call of ours can read the caller's clock.
        self._calls.put((partial(copy_context().run, call), reply))
        try:
            value, error = _awaited(reply)
        except BaseException:
            # Compiled code that returns while Python shuts down can crash it, so the call gets a moment.
            idle = threading.Event()
            self._calls.put((idle.set, SimpleQueue()))
            atexit.register(idle.wait, 1)
            raise
        if error:
            raise error
        return value


def interruptibly(work: Callable[[], T]) -> T:
    """The result of `work()`, from a new worker that is abandoned at the time limit or on Ctrl-C."""
    return Worker(_STACK_BYTES).run(work)


def _awaited(reply: SimpleQueue[T]) -> T:
    while True:
        try:
            return reply.get(timeout=_SECONDS_BETWEEN_CHECKS)
        except Empty:
            check_time(work=0)


def _serve(calls: SimpleQueue[Any]) -> None:
    while request := calls.get():
        _answer(*request)
        # The call refers to the worker's owner, and would keep it alive.
        del request


def _answer(call: Callable[[], Any], reply: SimpleQueue[Any]) -> None:
    try:
        reply.put((call(), None))
    except BaseException as error:
        reply.put((None, error))
