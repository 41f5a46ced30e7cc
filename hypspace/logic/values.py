"""The parts of a rule that hold no other rule: literals, sets, vectors, boxes, minterms and leaves."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from hypspace.data import BooleanFeature, CategoricalFeature, Domain, Feature, NumericFeature, Target, Value
from hypspace.data.features import parse_number
from hypspace.errors import InputError, listing
from hypspace.logic import rules
from hypspace.logic.arithmetic import between
from hypspace.logic.names import EMPTY_MARKS, Context, is_letter, parse_label
from hypspace.logic.rules import FALSE, TRUE, Rule, all_of
from hypspace.logic.spellings import CONNECTIVES, has_value
from hypspace.logic.tokens import NAME, NUMBER, PositionedError, Token, signs, split, unexpected

# In every slot of a vector these marks are the empty concept. Beside values they stand for any value.
_BLANKS = ("-", "_", "none", "null")
_TUPLE = r"[(\[]-?[\d.]+(?:, ?-?[\d.]+)+[)\]]"
# Nothing but tuples of numbers, as in `[4, 6] x [3, 5]`.
PAIRS = re.compile(rf"[(\[<]?{_TUPLE}(?: ?(?:[,x×*]|to) ?{_TUPLE})+[)\]>]?")


def read_value(tokens: Sequence[Token]) -> Value:
    """A word, a quotation, or a number with its sign and its denominator."""
    if len(tokens) == 1 and (tokens[0].is_word or tokens[0].sign == NAME):
        return tokens[0].content
    number = parse_number("".join(token.text for token in tokens))
    if number is None or signs(tokens[:2]) == [NUMBER, NUMBER]:
        raise unexpected(tokens[-1])
    return number


def listed(tokens: Sequence[Token]) -> list[list[Token]]:
    """The runs between commas, of which none may be empty."""
    for before, token in pairwise([None, *tokens]):
        if token and token.sign == "," and (before is None or before.sign == ","):
            raise unexpected(token)
    return split(tokens)


def membership(name: str, bracket: Token, feature: Feature | None) -> Rule:
    """`x in {3, 4}` in any brackets. On a numeric feature, `x in [3, 8]` is an interval."""
    values = tuple(map(read_value, listed(bracket.items)))
    match values:
        case (Fraction() as low, Fraction() as high) if low < high:
            if bracket.sign == "[" and (feature is None or isinstance(feature, NumericFeature)):
                return between(name, low, high)
            numbers = feature.values if isinstance(feature, NumericFeature) else ()
            if bracket.sign == "(" and any(low < number < high for number in numbers):
                reason = "this may be a set or an interval; write a set in {…}, and an interval in […]"
                raise PositionedError(bracket.start, reason)
    return rules.Among(name, values)


def read_leaf(text: str, target: Target | None, any_class: bool) -> Rule | None:
    """The leaf that a word stands for. The table's own classes come first, even those named 0 and 1."""
    truth = parse_label(text, None)
    if target is not None:
        try:
            name = target.read(text)
        except InputError:
            if any_class and truth is None:
                raise
        else:
            if name in target.classes and (len(target.classes) > 2 or target.positive is None):
                return rules.ClassLeaf(name)
            truth = name == target.positive
    if truth is not None:
        return rules.Constant(truth)
    return rules.ClassLeaf(text) if any_class else None


def row_numbers(bracket: Token) -> list[int] | None:
    """The whole numbers between some brackets, if there is nothing else."""
    texts = [" ".join(token.text for token in run) for run in split(bracket.items)]
    return list(map(int, texts)) if all(re.fullmatch("[0-9]{1,30}", text) for text in texts) else None


def split_dont_cares(tokens: list[Token]) -> tuple[list[Token], list[Token]]:
    """Part a closing `+ d(2, 7)` from the rule, and give its brackets."""
    if tokens and tokens[-1].is_bracket and row_numbers(tokens[-1]) is not None:
        for size in (3, 4):
            words = "".join(token.text for token in tokens[1 - size : -1])
            if len(tokens) > size and tokens[-size].sign in "+*," and re.fullmatch("[ΣΠ]?_?(d|D|dc)", words):
                return tokens[:-size], tokens[-1:]
    return tokens, []


def minterms(bracket: Token, names: Sequence[str] | None) -> Rule:
    """The DNF with a term for each row in a list. The first feature is the highest bit."""
    advice = "name the features, as in f(a, b, c) = Σm(1, 3)"
    if names is None:
        raise PositionedError(bracket.start, f"rows are numbered by Boolean features; {advice}")
    terms = []
    for row, token in zip(row_numbers(bracket) or (), bracket.items[::2], strict=False):
        if row >> len(names):
            reason = f"the rows of {listing(names)} are numbered from 0 to {2 ** len(names) - 1:,}"
            raise PositionedError(token.start, f"{reason}; {advice}")
        bits = [bit == "1" for bit in format(row, f"0{len(names)}b")]
        terms.append(all_of(map(rules.literal, names, bits)))
    return rules.any_of(terms)


def vector_slots(tokens: Sequence[Token], opener: str, domain: Domain | None) -> list[list[Token]] | None:
    """The slots that stand in some brackets or in none, if they are those of a vector."""
    size, runs, words = len(domain or ()), split(tokens), [token.content for token in tokens]
    if opener == "{":
        return None
    if len(tokens) == size > 1 and "?" in words and not {",", ":", "="} & set(signs(tokens)):
        # As in `Sunny ? Strong`, spaces part the slots.
        return [[token] for token in tokens]
    are_values = all(len(run) < 2 or set(signs(run)) <= {NUMBER, "+", "-", "/"} for run in runs)
    is_vector = are_values if "," in signs(tokens) else words in (["?"], ["∅"])
    return listed(tokens) if opener == "⟨" or (is_vector and (opener or len(runs) == size > 1)) else None


def named_slots(tokens: Sequence[Token], domain: Domain | None) -> list[list[Token]]:
    """The literals of a vector whose slots are named, as in `Sky=Sunny, Wind=?`."""
    slots = split(tokens, ",", "∧")
    tests = [slot for slot in slots if signs(slot[1:]) not in (["=", "?"], ["=", "*"], ["=", "any"])]
    return tests if len(tests) < len(slots) == len(domain or ()) else []


def read_vector(domain: Domain | None, slots: list[list[Token]], opener: str, start: int) -> Rule:
    """Mitchell's vector, with `?` or `*` for any value. A slot may hold a set of values."""
    names = domain.names if domain else ()
    features = domain.features if domain and len(names) == len(slots) else [None] * len(slots)
    tests = [_slot(slot, feature, opener) for slot, feature in zip(slots, features, strict=True)]
    are_blank = [slot[0].content.lower() in _BLANKS and len(slot) == 1 for slot in slots]
    if not all(are_blank):
        tests = [test for test, blank in zip(tests, are_blank, strict=True) if not (blank and test == FALSE)]
    if FALSE in tests:
        return rules.Vector((FALSE,), names)
    if domain is None:
        raise PositionedError(start, "a vector names no features, so it needs a table or a domain")
    if len(slots) != len(names):
        raise PositionedError(start, f"a vector needs a value or ? for each of {listing(names)}")
    tests = [test for test in tests if test != TRUE]
    if all(isinstance(test, rules.Equals) for test in tests):
        return rules.Vector(tuple(tests), names)
    return rules.And(tuple(tests)) if len(tests) > 1 else tests[0]


def _slot(tokens: list[Token], feature: Feature | None, opener: str) -> Rule:
    mark, name = tokens[0], feature.name if feature else ""
    if len(tokens) == 1 and mark.is_bracket:
        return membership(name, mark, feature) if mark.items else FALSE
    if len(tokens) == 1:
        word = mark.content.lower()
        is_value = feature is not None and has_value(feature, mark.content)
        # Only the rule language's own <"?"> is the missing value.
        if (word == "?" and (mark.text, opener) != ('"?"', "⟨")) or (word in ("*", "any") and not is_value):
            return TRUE
        if mark.text in "∅Øøϕφ" or (feature and word in EMPTY_MARKS):
            return rules.Equals(name, mark.content) if is_value else FALSE
    return rules.Equals(name, read_value(tokens))


def read_box(text: str, domain: Domain) -> Rule | None:
    """The box that some tuples give: as an interval for each feature, or as its lowest and highest corner."""
    if not (domain and PAIRS.fullmatch(text) and all(isinstance(each, NumericFeature) for each in domain)):
        return None
    try:
        tuples = [tuple(map(Fraction, each[1:-1].split(","))) for each in re.findall(_TUPLE, text)]
    except ValueError:
        return None
    is_product = re.search("[x*]", text)
    if "(" not in text:
        ways = [tuples] if is_product or re.match(r"<?\[?\[", text) else []
    else:
        # The factors of (4, 6) x (3, 5) may be open intervals.
        ways = [] if is_product else [tuples, list(zip(*tuples, strict=False))]
    boxes = {
        tuple(way)
        for way in ways
        if len(way) == len(domain) and all(len(pair) == 2 and pair[0] <= pair[1] for pair in way)
    }
    if len(boxes) != 1 or len(set(map(len, tuples))) > 1:
        raise InputError("it is not clear which box that is; write it as in 1 <= x <= 2 and 3 <= y <= 4")
    return all_of(between(name, *pair) for name, pair in zip(domain.names, boxes.pop(), strict=True))


class LiteralParser:
    """Moves through a run of tokens that ends at the position `end`, and reads the literals among them."""

    def __init__(self, context: Context, tokens: Sequence[Token], end: int) -> None:
        self.context, self.domain = context, context.domain
        self.tokens, self.index = _with_decimal_commas(tokens), 0
        self.end = Token("", "", end, end)
        self.present = set(signs(tokens))

    def peek(self, ahead: int = 0) -> Token:
        index = self.index + ahead
        return self.tokens[index] if 0 <= index < len(self.tokens) else self.end

    def take(self, count: int = 1) -> Token:
        """Move past some tokens, and give the first."""
        self.index += count
        return self.peek(-count)

    def accept(self, *wanted: str) -> bool:
        """Move past some signs, if they come next."""
        if found := all(self.peek(ahead).sign == sign for ahead, sign in enumerate(wanted)):
            self.index += len(wanted)
        return found

    def expect(self, sign: str) -> Token:
        if self.peek().sign != sign:
            raise unexpected(self.peek())
        return self.take()

    def literal(self) -> Rule | None:
        token, opening = self.peek(), self.index
        if not token.is_name or self.peek(1).sign not in ("=", "!=", "is", "in", "¬", "between"):
            return None
        name, feature = self.context.name(self.take()), self.context.feature(token)
        if self.accept("between") or self.accept("is", "between"):
            return self.interval(name, "∧")
        if self.accept("in"):
            return self.members(name, feature)
        if self.accept("¬", "in"):
            return rules.Not(self.members(name, feature))
        sign = self.take()
        differs = sign.sign == "!=" or (sign.sign == "is" and self.accept("¬"))
        if sign.sign == "¬" or self.compares_rules(token, sign, feature):
            self.index = opening
            return None
        is_number = self.peek().sign in (NUMBER, "-") and not isinstance(feature, CategoricalFeature)
        if is_number and opening and self.tokens[opening - 1].sign in ("+", "-", "*", "/"):
            raise unexpected(replace(sign, sign="="))
        if self.peek().is_bracket:
            test = self.members(name, feature)
        else:
            values = [self.value()]
            while not differs and self.is_further_value(feature):
                self.take()
                values.append(self.value())
            test = rules.Among(name, tuple(values)) if values[1:] else rules.Equals(name, values[0])
        return rules.Not(test) if differs else test

    def compares_rules(self, left: Token, sign: Token, feature: Feature | None) -> bool:
        """Whether the right of `name =` is a rule, and no value."""
        right = self.peek()
        if isinstance(feature, CategoricalFeature | NumericFeature):
            return False
        if right.is_bracket:
            return right.sign != "{" and "," not in signs(right.items)
        if right.text.endswith("]") or (right.sign == "¬" and sign.text == "=="):
            return True
        if self.domain is not None:
            is_truth = isinstance(feature, BooleanFeature) and not has_value(feature, right.content)
            return is_truth and isinstance(self.context.feature(right), BooleanFeature)
        # A rule prints `c=a` for the value a, but nobody numbers values as they number features.
        are_numbered = left.text[0] == right.text[:1] and left.text[1:].isdigit() and right.text[1:].isdigit()
        is_printed = left.end == sign.start and sign.text in ("=", "!=") and not are_numbered
        are_letters = is_letter(left.text) and is_letter(right.text) and right.sign not in ("t", "f", "n")
        if are_letters and not is_printed and sign.text == "=":
            readings = {"a feature": [(sign, "==")], "a value": [(right, f'"{right.text}"')]}
            if len(self.tokens) > 3:
                readings["a feature, and = is between both whole sides"] = [(sign, "<->")]
            self.context.ask(f"Is {right.text} another feature, or a value of {left.text}?", readings)
        return are_letters and not is_printed

    def is_further_value(self, feature: Feature | None) -> bool:
        """Whether `or Rainy` comes next, as in `Sky = Sunny or Rainy`."""
        word, after = self.peek(1), self.peek(2)
        if feature is None or isinstance(feature, BooleanFeature) or self.peek().sign not in ("∨", "v"):
            return False
        is_alone = after.sign in (*CONNECTIVES, "", "v", "if", "then", "else")
        return is_alone and not (word.is_word and word.sign == NAME) and has_value(feature, word.content)

    def value(self) -> Value:
        if self.peek().sign == "¬" and self.peek(1).is_name:
            raise unexpected(self.peek(-1))
        size = 2 if self.peek().sign in ("+", "-") else 1
        if self.peek(size - 1).sign == self.peek(size + 1).sign == NUMBER and self.peek(size).sign == "/":
            size += 2
        return read_value([self.take() for _ in range(size)])

    def interval(self, name: str, separator: str) -> Rule:
        low, _, high = self.value(), self.expect(separator), self.value()
        if not isinstance(low, Fraction) or not isinstance(high, Fraction):
            raise PositionedError(self.peek(-1).start, "an interval has a number at each end")
        return between(name, low, high)

    def members(self, name: str, feature: Feature | None) -> Rule:
        if self.peek().is_bracket:
            return membership(name, self.take(), feature)
        return self.interval(name, "..")

    def leaf(self, followers: Sequence[str], any_class: bool = False) -> Rule | None:
        """A class, `yes`, `no` or a sign, before one of `followers`. With `any_class`, any name."""
        token, target = self.peek(), self.context.target
        size = 2 if token.sign in ("+", "-") and self.peek(1).sign == NUMBER else 1
        if not token.text or token.is_bracket or self.peek(size).sign not in followers:
            return None
        is_feature = token.is_name and (self.domain is None or token.content in self.domain.names)
        if not any_class and (is_feature or token.text in ("true", "false")):
            return None
        leaf = read_leaf("".join(self.peek(ahead).content for ahead in range(size)), target, any_class)
        self.index += size if leaf else 0
        return leaf


def _with_decimal_commas(tokens: Sequence[Token]) -> list[Token]:
    """Lists are cut up before their items are parsed, so here a comma between digits is a decimal point."""
    joined: list[Token] = []
    for token in tokens:
        joined.append(token)
        match joined[-3:]:
            case [Token(whole, _, start, end), Token(","), Token(part)] if token.start == end + 1:
                if whole.isdecimal() and part.isdecimal():
                    joined[-3:] = [Token(f"{whole}.{part}", NUMBER, start, token.end)]
    return joined
