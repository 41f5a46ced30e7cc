"""From a typed text to its one meaning, by the grammar in the .lark files."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from importlib import resources
from itertools import product
from textwrap import dedent
from typing import Any, NamedTuple, TypeVar

from lark import Lark, Token, Tree, UnexpectedInput

from hypspace.data import CategoricalFeature, Dataset, Domain
from hypspace.errors import InputError, unknown
from hypspace.limits import check_time
from hypspace.logic.names import matching
from hypspace.logic.spellings import QUOTATION, plain_text, quote_unusual
from hypspace.logic.tokens import unquoted

# Words, numbers and signs in a working, a list of instances, weights or a certificate.
ANSWER_WORDS = 500
# The same in a label, a tally, or an example. Each feature of the table allows four more.
SHORT_ANSWER_WORDS = 50
# Meanings that one part of an answer may have.
ANSWER_MEANINGS = 200

T = TypeVar("T")

_GRAMMARS = ("shared", "numbers", "instances", "features", "weights")
# The lines of the grammar that are whole answers. Parsing the short ones takes cubic time in their length.
_SHORT_TYPES = ("tally", "verdict", "one_instance", "examples", "bare_rows", "labelling")
_LONG_TYPES = ("working", "instances", "additions", "features", "weights", "certificate")
# Words that may come before any answer, and say nothing: "It is", "There are", "The minimal DNF is".
_LEAD_IN = re.compile(
    r"""((so|thus|hence|therefore),?\ )?(
        (it|that|there|they|(?-i:[SG]))(\ is|\ are|'s|\ would\ be) | (i|we)\ (get|got|have|find)
      | for\ example | e\.g\. | use | take | add | let | define | choose | return
      | def\ \w+[\w,\ ()]*:
      | ((the|my|an?|one)\ )?((
            final | answer | ans | result | solution | minimal | smallest | simplest | best | first | most
          | specific | general | consistent | possible | fitting | learned | new | decision | linear | id3
          | hypothes[ie]s | rules? | formula | functions? | conjunctions? | dnf | tree | boundary | separator
          | variables? | features? | counterexample | certificate | proof | root | query | votes? | tally
          | number\ of | m-of-n | that\ fits? | box | rectangle | sample\ size
        )\ ?)+(\b(is|are)\b|[:=])
    )(?<![a-z](?=\w))[,:]?""",
    re.IGNORECASE | re.VERBOSE,
)
_NO_SUCH_THING = r"""(there\ (is|are)\ )?(
        none(\ of\ them)? | nothing | no\ such(\ [\w-]+){1,3}?(?=\ exists?|$)
      | no(\ (m-of-n|\d-term|new|consistent))?
        (\ (rule|hypothes[ie]s|conjunction|tree|set|solution|variables?|row|instance|counterexample))?
    )(\ (fits?|exists?|works?|(is|are)\ needed))?
  | (it\ is\ |it's\ )?(impossible|not\ possible) | (it\ )?(does\ not|doesn't)\ exist
  | there\ isn't\ (one|any) | (it\ )?(cannot|can't)\ be\ done | never | null
  | (the\ )?empty\ set | \{\ ?\} | \[\ ?\] | set\(\) | ["']none["']"""
_NONE = re.compile(
    rf"""([SG]\ ?=\ ?)?({_NO_SUCH_THING})
    (([,:;]\ ?|\ \()({_NO_SUCH_THING}|(the\ )?vc[\ -]?(dim|dimension)?\ ?(=|is)\ ?\d+)\)?)?""",
    re.IGNORECASE | re.VERBOSE,
)
# Notations that only these answers have. Those of rules are left to `plain_text`.
_NOTATIONS = (
    (r"\\(boxed|vec|boldsymbol|bm)\b", r"\\text"),
    (r"\\sqrt\{([^{}]*)\}", r"√(\1)"),
    (r"\\d?binom\{([^{}]+)\}\{([^{}]+)\}", r" C(\1, \2)"),
    (r"\\begin\{[pb]matrix\}(.*?)\\end\{[pb]matrix\}", lambda found: f"({found[1].replace('&', ',')})"),
    (r"\{,\}", ","),
    (r"(?<=\d)\\,(?=\d{3})", ""),
    ("[¼-¾⅐-⅞]", lambda found: f"({unicodedata.normalize('NFKC', found[0]).replace('⁄', '/')})"),
    ("ᵀ", "^T"),
    (r"(?<![\w.])0·(?=\d\d)", "0."),
)
_AMBIGUOUS = "it can be read in more than one way"


class Outcome(NamedTuple):
    """The meanings of a part of an answer; or if it has none, the errors of the parse that has fewest."""

    meanings: list[Any]
    errors: list[InputError]


def _applied(method: Callable[..., Any], parts: list[Outcome]) -> Outcome:
    """What a method makes of each way to read its parts."""
    outcome = Outcome([], [error for part in parts for error in part.errors])
    for arguments in product(*(part.meanings for part in parts)):
        try:
            outcome.meanings.append(method(*arguments))
        except InputError as error:
            outcome.errors[:] = [error]
    return outcome


class Meanings:
    """Gives the named lines of the grammar their meaning on a table, with a method for each.

    A method raises `InputError` where the parse makes no sense. What it returns must be hashable.
    A line named `x_reversed` calls the method `x` with its parts from the last to the first.
    """

    def __init__(self, data: Dataset | None = None) -> None:
        self.data = Dataset.from_rows(Domain([]), [], []) if data is None else data
        self.domain = self.data.domain

    def read(self, start: str, text: str) -> Any:
        """The one meaning of a text as a type of answer."""
        text = plain_answer(with_quotes(text, self.data))
        most = ANSWER_WORDS if start in _LONG_TYPES else SHORT_ANSWER_WORDS + 4 * len(self.domain)
        if len(re.findall(rf"{QUOTATION}|[\d.]+|\w+|\S", text)) > most:
            raise InputError(f"it has more than {most} words, numbers and signs")
        if isinstance(parses := _parses(start, text), str):
            raise InputError(parses)
        self._known: dict[int, Outcome] = {}
        outcome = self._outcome(parses)
        if not outcome.meanings:
            raise outcome.errors[0]
        if len(outcome.meanings) > 1:
            raise InputError(_AMBIGUOUS)
        return outcome.meanings[0]

    def _outcome(self, node: Tree[Token] | Token | None) -> Outcome:
        if not isinstance(node, Tree):
            return Outcome([node], [])
        if id(node) not in self._known:
            check_time()
            parts = list(map(self._outcome, node.children))
            if node.data == "_ambig":
                meanings = [meaning for part in parts for meaning in part.meanings]
                errors = min((part.errors for part in parts), key=len)
            else:
                line = node.data.removesuffix("_reversed")
                meanings, errors = _applied(getattr(self, line), parts if line == node.data else parts[::-1])
            meanings = list(dict.fromkeys(meanings))
            if len(meanings) > ANSWER_MEANINGS:
                raise InputError(_AMBIGUOUS)
            self._known[id(node)] = Outcome(meanings, [] if meanings else errors)
        return self._known[id(node)]

    def listed(self, *items: Any) -> tuple[Any, ...]:
        return items

    def append(self, items: tuple[Any, ...], item: Any) -> tuple[Any, ...]:
        return (*items, item)

    def concatenate(self, items: tuple[Any, ...], more: tuple[Any, ...]) -> tuple[Any, ...]:
        return items + more

    def first(self, *items: Any) -> Any:
        return items[0]

    def last(self, *items: Any) -> Any:
        return items[-1]

    def name(self, token: str) -> str:
        return unquoted(token)

    def feature(self, token: str) -> str:
        if name := matching(unquoted(token), self.domain.names):
            return name
        raise unknown("feature", unquoted(token)[:40], self.domain.names)


@cache
def _parser() -> Lark:
    files = resources.files(__package__)
    grammar = "".join(files.joinpath(f"{name}.lark").read_text(encoding="utf-8") for name in _GRAMMARS)
    starts = [*_SHORT_TYPES, *_LONG_TYPES]
    return Lark(grammar, start=starts, ambiguity="explicit", g_regex_flags=re.IGNORECASE)


class ClockedText(str):
    """A text that heeds the time limit while the parser goes through it."""

    def __iter__(self) -> Iterator[str]:
        for character in super().__iter__():
            check_time()
            yield character


@lru_cache(maxsize=4096)
def _parses(start: str, text: str) -> Tree[Token] | str:
    """All the parses of a text, or else why there is none. Many students give the same text."""
    try:
        return _parser().parse(ClockedText(text), start)
    except UnexpectedInput as error:
        return syntax_reason(text, error)


def syntax_reason(text: str, error: UnexpectedInput) -> str:
    """Why a text does not follow its grammar."""
    is_at_end = (error.pos_in_stream or 0) < 0 or getattr(error, "token", None) == ""
    rest = [] if is_at_end else text[error.pos_in_stream :].split()
    return f"{rest[0][:20]!r} was not expected" if rest else "something is missing from it"


def plain_answer(text: str) -> str:
    """A text with plain signs and single spaces."""
    for pattern, plain in _NOTATIONS:
        text = re.sub(pattern, plain, text)
    lines = (" ".join(line.split()) for line in plain_text(text).splitlines())
    return "\n".join(filter(None, lines))


def with_quotes(text: str, data: Dataset) -> str:
    """A text with quotes around the table's names and values that are not plain words, such as `>60`."""
    values = (value for each in data.domain if isinstance(each, CategoricalFeature) for value in each.values)
    words = {*data.domain.names, *values, data.target.name, *data.target.classes, data.target.negative}
    # Dollars around the whole text are LaTeX's, even on a table of prices.
    if re.fullmatch(r"\$[^$]+\$", text):
        return text
    return quote_unusual(text, words - {"+", "-"}, r"(?<![\w-])", r"(?!\w)")


def first_understood(*readers: Callable[[], T]) -> T:
    """What the first reader that understands an answer makes of it. If none does, the first error stands."""
    try:
        return readers[0]()
    except InputError:
        for reader in readers[1:]:
            with suppress(InputError):
                return reader()
        raise


def without_lead_in(text: str) -> str:
    """A text without an opening such as "The answer is".

    >>> without_lead_in("So the minimal DNF is `a or b`")
    'a or b'
    """
    lead_in = _LEAD_IN.match(text)
    return (without_markdown(dedent(text[lead_in.end() :]).strip()) if lead_in else text) or text


def without_markdown(text: str) -> str:
    """A text without the backticks or the asterisks around all of it."""
    marked = re.fullmatch(r"(?s)```(?:\w*\n)?(.+?)\s*```|`([^`]+)`|\*\*([^*]+)\*\*", text)
    return marked[marked.lastindex or 0] if marked else text


def says_none(text: str, data: Dataset) -> bool:
    """Whether an answer says that there is no such thing as was asked for."""
    plain = " ".join(plain_text(text).split())
    # Without a positive row, ∅ is more likely the rule that accepts nothing.
    if re.fullmatch("([SG] ?= ?)?∅", plain):
        return bool(data.positive.any())
    return bool(_NONE.fullmatch(plain))
