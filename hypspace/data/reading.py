"""How a dataset was read, so that every output can say so."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reading:
    """Where examples came from, and each decision made on the way, as a phrase for the opening line."""

    source: str = "data"
    notes: tuple[str, ...] = ()
