"""The tokeniser for rules, once their signs are plain.

Each pair of brackets becomes one token that holds its contents. Each token knows its place, for errors.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from hypspace.data import Domain
from hypspace.errors import LimitError
from hypspace.limits import RULE_NESTING
from hypspace.logic.spellings import CONNECTIVE_WORDS, KEYWORDS, QUOTATION, SIGNS

# The `sign` of a number, and of a name that can be nothing else.
NUMBER, NAME = "<number>", "<name>"
_LONGEST_FIRST = sorted((each for each in SIGNS if each[0] != "\\"), key=len, reverse=True)
_QUOTATION = re.compile(QUOTATION)
_TOKEN = re.compile(
    rf"""(?P<quoted>{QUOTATION})
    | (?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    | [iI]\.[eE]\. | \.\.
    | (?P<word>(?!(?:in|of|[ΣΠ]\w?)\[)[^\W\d]\w*(?:\[[0-9]+\])*|[^\W\d]\w*)
    | {"|".join(map(re.escape, _LONGEST_FIRST))}
    | [<>:]= | \\[A-Za-z]+ | \\. | \n | \S""",
    re.VERBOSE,
)
# The sign of a vector's `<` is ⟨, to tell it from a comparison.
_CLOSERS = {"(": ")", "[": "]", "{": "}", "⟨": ">"}
_ADVICE = (
    'join literals with and, or, xor or not, and quote unusual names and values, as in "Wait Time"="0-10"'
)
_HINTS = {
    "?": 'a bare ? is the wildcard in <…>; the missing value is "?"',
    "'": "put ' straight after a name to negate it, or close the quote",
    '"': "this quote is never closed",
    "=": "the left of = is one feature, and the right one value; compare a sum with >=, and rules with <->",
    "\\": "this LaTeX command is not known here",
    **dict.fromkeys("∧∨⊕", "put a literal before it, or quote it if it is a name or a value"),
}


class PositionedError(Exception):
    """What is wrong with the text of a rule, and at which position."""

    def __init__(self, position: int, reason: str) -> None:
        super().__init__(reason)
        self.position = position


@dataclass
class Token:
    """A piece of a text, from `start` to `end`. The `sign` is the same for all its spellings.

    A word's sign is the word in lower case. A pair of brackets has the opening one as its sign.
    """

    text: str
    sign: str
    start: int
    end: int
    is_word: bool = False
    items: list["Token"] = field(default_factory=list)

    @property
    def is_bracket(self) -> bool:
        return self.sign in _CLOSERS

    @property
    def is_name(self) -> bool:
        """Whether it can be a feature. `Case` and `IN` can, where they make no sense as keywords."""
        return self.sign == NAME or (self.is_word and self.text not in KEYWORDS and self.sign not in "∧∨⊕¬")

    @property
    def content(self) -> str:
        """The text without its quotation marks."""
        return unquoted(self.text)


def unexpected(token: Token) -> PositionedError:
    """The error for a token that the grammar has no place for."""
    if not token.text:
        return PositionedError(token.start, "something is missing at its end")
    hint = _HINTS.get(token.sign[:1] if token.sign.startswith("\\") else token.sign, _ADVICE)
    shown = f"'{token.text[:20]}'" if token.text.isprintable() else "this"
    return PositionedError(token.start, f"{shown} was not expected; {hint}")


def tokenise(text: str, domain: Domain | None) -> list[Token]:
    """The tokens of a rule. A word that is the name of a feature is nothing else, unless it is a keyword."""
    names = frozenset(domain.names if domain else ()) - KEYWORDS
    outside, *unclosed = _nested(token for token in _scan(text, names) if token.sign != "\n")
    if unclosed:
        closer = _CLOSERS[unclosed[-1].sign]
        raise PositionedError(len(text.rstrip()), f"a closing {closer} is missing at its end")
    return outside.items


def _scan(text: str, names: frozenset[str] = frozenset()) -> Iterator[Token]:
    for found in _TOKEN.finditer(text):
        typed, is_word = found[0], found.lastgroup == "word"
        if found.lastgroup == "quoted" or (is_word and typed in names):
            sign = NAME
        elif is_word:
            sign = CONNECTIVE_WORDS.get(typed.lower(), typed.lower())
        else:
            sign = NUMBER if found.lastgroup == "number" else SIGNS.get(typed, typed)
        yield Token(typed, sign, *found.span(), is_word)


def _nested(tokens: Iterable[Token]) -> list[Token]:
    """A token that holds all the others, and then the brackets that were left open."""
    opened = [Token("", "", 0, 0)]
    for token in tokens:
        items = opened[-1].items
        if token.sign == _CLOSERS.get(opened[-1].sign):
            opened.pop().end = token.end
            continue
        if token.sign == "<" and not _is_compared(items):
            token.sign = "⟨"
        items.append(token)
        if token.is_bracket:
            opened.append(token)
            check_depth(len(opened))
    return opened


def _is_compared(earlier: Sequence[Token]) -> bool:
    """Whether a `<` after some tokens compares. If not, it opens a vector."""
    if not earlier or signs(earlier[-2:]) == ["⟨", "v"]:
        return False
    before = earlier[-1]
    if before.is_word and before.sign not in ("true", "false"):
        # Even a keyword is a name where only an operand can stand.
        is_operand = signs(earlier[-2:-1]) in (["*"], ["+"], ["-"])
        is_keyword = before.text.lower() in (*KEYWORDS, "return") and before.sign != NAME
        return is_operand or not is_keyword or (before.is_name and before.text.istitle())
    return before.sign in (NAME, NUMBER, "true", "false", "'", "(", "[", "{", "θ", "%")


def check_depth(depth: int) -> None:
    """Refuse a rule that is nested too deeply to work on by recursion."""
    # A literal inside a sum has a few levels that nobody would call nesting.
    if depth > RULE_NESTING + 5:
        raise LimitError(f"the rule is nested more than {RULE_NESTING} deep; flatten it")


def split(tokens: Sequence[Token], *separators: str) -> list[list[Token]]:
    """The runs of tokens between commas, or other separators. One may also end the last run."""
    runs: list[list[Token]] = [[]]
    for token in tokens:
        if token.sign in (separators or ","):
            runs.append([])
        else:
            runs[-1].append(token)
    return runs if runs[-1] else runs[:-1]


def signs(tokens: Iterable[Token]) -> list[str]:
    """The sign of each token."""
    return [token.sign for token in tokens]


def flattened(tokens: Iterable[Token]) -> Iterator[Token]:
    """Some tokens, each pair of brackets followed by its contents."""
    for token in tokens:
        yield token
        yield from flattened(token.items)


def spelled(tokens: Iterable[Token]) -> str:
    """Some tokens as plain text with no spaces."""
    return "".join(each.text + spelled(each.items) + _CLOSERS.get(each.sign, "") for each in tokens)


def unquoted(word: str) -> str:
    """A word without its quotation marks, if it has any. Double ones may hold JSON's escapes."""
    if not _QUOTATION.fullmatch(word):
        return str(word)
    with suppress(ValueError):
        return json.loads(word, strict=False)
    return word[1:-1]


def top_level(text: str) -> list[Token]:
    """The tokens of any text as it was typed, with its line breaks. An open bracket runs to its end."""
    outside, *unclosed = _nested(_scan(text))
    for bracket in unclosed:
        bracket.sign, bracket.end = "", len(text)
    return outside.items


def split_items(text: str, *separators: str) -> list[str]:
    """The items of a list.

    >>> split_items("<Sunny, ?>, x < 3; one of {a, b}", ",", ";")
    ['<Sunny, ?>', 'x < 3', 'one of {a, b}']
    """
    cuts = [token for token in top_level(text) if token.text.lower() in separators]
    starts, ends = [0, *(cut.end for cut in cuts)], [*(cut.start for cut in cuts), len(text)]
    return [item for start, end in zip(starts, ends, strict=True) if (item := text[start:end].strip())]


def bracketed_parts(text: str) -> list[str]:
    """The parts of a text that is nothing but bracketed parts, such as `<a, ?> <?, b>`. Otherwise none."""
    tokens = [token for token in top_level(text) if token.sign != "\n"]
    return [text[each.start : each.end] for each in tokens] if all(t.is_bracket for t in tokens) else []


def inside(text: str, openers: str = "{[(") -> str:
    """A text without one pair of brackets around all of it."""
    is_wrapped = text[:1] in tuple(openers) and bracketed_parts(text) == [text]
    return text[1:-1].strip() if is_wrapped else text
