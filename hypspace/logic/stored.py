"""A stored puzzle's `formula` or `rule` means for good what it meant in format 1.

That format tried a strict grammar first, in which even `x²` and `AND` are names. Only where this failed did
it read other notations. Either reading is spelled out here, so that today's grammar has nothing to decide.
"""

import re
from collections.abc import Iterator, Sequence

from hypspace.data import BooleanFeature, Domain
from hypspace.errors import InputError
from hypspace.logic.names import Edit, edited, matching, parse_label, product_letters
from hypspace.logic.spellings import INFIX_WORDS, KEYWORDS, SUBSCRIPTS, has_value, replaced, with_plain_signs
from hypspace.logic.tokens import NUMBER, Token, flattened, signs, top_level
from hypspace.logic.values import split_dont_cares

# The strict grammar has a capital for each kind of token: Name, Digits, Truth value, Connective, Set, and a
# Rule or a Quantity in brackets. Signs that bind alike share one spelling, and keywords stand for themselves.
_KINDS = {
    "T": "true false",
    "C": "<-> ↔ -> → ∨ | or ⊕ xor ∧ & and then else , :",
    "not": "¬ ~ !",
    "=": "= != ≠",
    "<": "< <= > >= ≤ ≥",
    "+": "+ - −",
    "*": "* · / ^",
}
_KIND_OF = {word: word for word in KEYWORDS}
_KIND_OF |= {text: kind for kind, texts in _KINDS.items() for text in texts.split()}
_ATOM = "(?:[NDTRQ]|atleastDofS|oneofS|caseNS|class[ND])"
_SUM = rf"\+*{_ATOM}(?:[+*]\+*{_ATOM})*"
_TEST = rf"(?:not|if)*(?:N=(?:[NT]|not|\+?D(?:\*D)?)|NinS|{_SUM}(?:<{_SUM})+|(?!Q){_ATOM})"
# `sum = 1 if RULE, 0 otherwise`, under any name. Python's `b if a else c` has no comma before its `else`.
_LABELLED = r"""(?isx) \s*(?:\w+\s*=\s*)? (?P<label>\S+)\s+(?:if|when)\s+ (?!.*[^,;\s]\s*else\b) (?P<rule>.+?)
    (?P<tail> [,;]?\s(?:and\s+)? (?:(?:else|otherwise)\s.*|\S+\s+otherwise\s*) )?"""
# Format 1 read `a[1]` as a product, `-(0)` and `not 1*0` as true, and `not (a) =` as the name of a function.
_NEVER_MEANT = r"\b[A-Za-z]\d*\[[01]\]|-\s*\(0\)|(not|[¬~!])\s*[01]\s*[+*]\s*[01]\b|^\s*not\s*\(.*\)\s*=(?!>)"


def as_stored(text: str, domain: Domain | None = None) -> str:
    """A stored text, spelled so that it keeps its meaning.

    >>> [as_stored(text) for text in ("AB | AC", "g = a or b", "~a + b >= 1")]
    ['"AB" | "AC"', '("g" = "a") or "b"', ' not "a" + "b" >= 1']
    """
    # With one number, `m[1]` and `d[1]` are still lists of minterms and of don't-cares.
    if not (domain and any("[" in name for name in domain.names)):
        text = replaced(text, r"\b[mMd](?=\[[0-9]+\])", r"\g<0> ")
    found = re.fullmatch(_LABELLED, text)
    if found and (is_positive := parse_label(found["label"], None)) is not None:
        rule = _respelled(found["rule"] if is_positive else f"({found['rule']})", domain, is_strict=False)
        return f"{found['label']} if {rule}{found['tail'] or ''}"
    return _respelled(text, domain, domain is None and _strict_kind(_tokens(text)) == "R")


def _respelled(text: str, domain: Domain | None, is_strict: bool) -> str:
    if not is_strict:
        text = _with_connectives(text, domain)
    if any(re.search(r"\bthen .* \? .* :", " ".join(signs(run))) for run in _runs(_tokens(text))):
        raise InputError("in a puzzle file, `then` before `? :` has two readings; add brackets")
    if found := re.search(_NEVER_MEANT, re.sub('".*?"', '"…"', text)):
        raise InputError(f"in a puzzle file, {found[0]} has two readings; add brackets, or quote the name")
    if domain is None:
        text = edited(text, _head(_tokens(text), is_strict))
        text = edited(text, _whole_names(_tokens(text), is_strict))
    text = edited(text, _literals(_tokens(text), domain))
    return edited(text, _signs(_tokens(text)))


def _tokens(text: str) -> list[Token]:
    return [token for token in top_level(text) if token.sign != "\n"]


def _runs(tokens: Sequence[Token]) -> list[Sequence[Token]]:
    """Some tokens, and those in each pair of brackets among them."""
    return [tokens, *(token.items for token in flattened(tokens) if token.items)]


def _strict_kind(tokens: Sequence[Token]) -> str:
    """Whether the strict grammar reads some tokens as a rule (R), as a quantity (Q), or not at all (-)."""

    def kind(token: Token) -> str:
        if token.sign == "(":
            return _strict_kind(token.items)
        if token.sign == "{":
            return "S" if not token.items or _strict_kind(token.items) != "-" else "-"
        is_name = token.is_word or token.text[0] == '"'
        return _KIND_OF.get(token.text, "N" if is_name else "D" if token.sign == NUMBER else "-")

    shape = "".join(kind(token) for token in tokens if token.sign != "\n")
    if re.fullmatch(f"{_TEST}(?:C{_TEST})*", shape) and shape.count("if") == signs(tokens).count("then"):
        return "R"
    return "Q" if re.fullmatch(f"{_SUM}(?:C{_SUM})*", shape) else "-"


def _with_connectives(text: str, domain: Domain | None) -> str:
    """A text with plain signs, and with ∨ and ∧ wherever format 1 took `v` and `^` for those."""
    text = with_plain_signs(text if domain else text.translate(SUBSCRIPTS), domain)
    text = re.sub(r"^\s*(return\s|lambda\s[\w\s,]*:)", "", text)
    with_or = replaced(text, r"(?<=[\w)'>])\s+[vV]\s+(?=[\w(¬~!<])", " ∨ ")
    if not ({"v", "V"} & set(domain.names) if domain else re.search(r"[+']|\b[vV]\b", with_or)):
        text = with_or
    if re.search(r"∨|(?<![=!<>])=\s*[^\W\d]\w*\)?\s*\^\s*\(?\w+\s*=(?!=)\s*[^\W\d]", text):
        text = replaced(text, r"\^(?=\s*\(*(?:[¬~!]|[^\W\d]))", "∧")
    # A quotation could open straight after another.
    return re.sub(r"""(?<=")(?='[^']*')""", " ", text)


def _head(tokens: Sequence[Token], is_strict: bool) -> Iterator[Edit]:
    """`y =` names the function, unless a lone value follows. Any other name before `=` is a feature."""
    if signs(tokens[1:2]) == ["="] and tokens[0].is_name and tokens[2:]:
        name, sign, first, *rest = tokens
        is_value = (first.is_name or first.sign == NUMBER) and set(signs(rest[:1])) <= set("∧∨⊕→↔")
        if re.fullmatch("(?i)[fghqyz]|out|output", name.content) and not (is_strict or is_value):
            if first.is_word and name.text in [token.text for token in flattened(rest)]:
                raise InputError(f"in a puzzle file, {name.text} = has two readings; rename the function")
            yield from [(name, ""), (sign, "")]
        # `m = 2, {a, b, c}` is an m-of-n rule.
        elif (name.text, tokens[-1].sign) != ("m", "{"):
            yield name, _quoted(name)


def _whole_names(tokens: list[Token], is_strict: bool) -> Iterator[Edit]:
    """A word is a product only in Boolean algebra, and a `v` that is left is a name."""
    body, _ = split_dont_cares(tokens[3:] if signs(tokens[1:3]) == ["(", "="] else tokens)
    words = {token.text for token in flattened(body)}
    for token in flattened(body):
        if token.content.lower() in ("true", "false"):
            # Only the strict grammar let quotes make a name of `True`.
            yield token, token.text if is_strict or token.text.islower() else token.content
        elif token.is_word and token.text not in KEYWORDS:
            is_word = token.is_name and token.sign not in (*KEYWORDS, *INFIX_WORDS, "is")
            is_whole = is_word and not words & {"'", "+"} and product_letters(token.text, words)
            if is_strict or is_whole or token.sign == "v":
                yield token, _quoted(token)


def _literals(tokens: Sequence[Token], domain: Domain | None) -> Iterator[Edit]:
    """`name = word` is one operand. The word is a value, unless both are Boolean features."""
    for run in _runs(tokens):
        for name, sign, word in zip(run, run[1:], run[2:], strict=False):
            is_literal = name.is_name and sign.sign in ("=", "!=", "is") and (word.is_word or word.is_name)
            if is_literal and domain is None and (sign.sign, word.sign) != ("is", "¬"):
                yield from [(name, f"({_quoted(name)}"), (word, f"{_quoted(word)})")]
            elif is_literal and domain is not None and _are_booleans(name, word, domain):
                connective = "⊕" if sign.sign == "!=" else "↔"
                yield from [(name, f"({name.text}"), (sign, connective), (word, f"{word.text})")]


def _are_booleans(name: Token, word: Token, domain: Domain) -> bool:
    booleans = [feature.name for feature in domain if isinstance(feature, BooleanFeature)]
    left, right = (matching(token.content, booleans) for token in (name, word))
    return bool(left and right and not has_value(domain[left], word.content))


def _signs(tokens: Sequence[Token]) -> Iterator[Edit]:
    """`~` negates a whole comparison, `<-` compares, and a `^` that is left is a power."""
    spellings = {"¬": " not ", "<": "< ", "^": "**"}
    for token in flattened(tokens):
        if token.sign in spellings and not token.is_word:
            yield token, spellings[token.sign]


def _quoted(token: Token) -> str:
    return f'"{token.text}"' if token.is_word else token.text
