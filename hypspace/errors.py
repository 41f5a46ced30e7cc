"""The exception family. Each message names the cause and the way out."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class HypspaceError(Exception):
    """Anything that hypspace raises on purpose."""


class InputError(HypspaceError, ValueError):
    """A file, rule, name or option that cannot be used as given."""


class LimitError(HypspaceError):
    """A question that goes past a limit on size or time."""


def listing(items: Iterable[object], most: int = 12) -> str:
    """Name a few items in a message, and count the rest.

    >>> listing(range(1, 8), most=3)
    '1, 2, 3 and 4 more'
    """
    words = [str(item) for item in items]
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


def unknown(kind: str, name: object, known: Sequence[str], *, of: str = "", most: int = 30) -> InputError:
    """The error for a name that is not among the `known` ones.

    >>> print(unknown("feature", "Outlok", ["Outlook", "Wind"]))
    no feature 'Outlok' (did you mean 'Outlook'?); the features are Outlook, Wind
    """
    folded = {word.casefold(): word for word in known}
    close = get_close_matches(str(name).casefold()[:100], list(folded)[:10_000], n=1)
    hint = f" (did you mean {folded[close[0]]!r}?)" if close else ""
    owner = f" of {of}" if of else ""
    kinds = f"{kind}es" if kind.endswith("s") else f"{kind}s"
    choices = f"the {kinds} are {listing(known, most)}" if known else f"there are no {kinds}"
    return InputError(f"no {kind} {str(name)!r}{owner}{hint}; {choices}")
