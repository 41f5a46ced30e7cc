"""Every limit on size and time, named once, and the clock that enforces the latter."""

from hypspace.limits.budget import (
    Attempts,
    Incomplete,
    check_time,
    limited,
    max_nodes,
    showing_progress,
    time_left,
    timed,
)

__all__ = [
    "Attempts",
    "Incomplete",
    "check_time",
    "limited",
    "max_nodes",
    "showing_progress",
    "time_left",
    "timed",
]
