"""The one grammar for rules in every notation, as a recursive descent with a method for each line.

    rule       = connected ["?" branch ":" branch | "if" connected "else" branch]
    connected  = test {connective test}
    test       = "not" test | sum {("<" | "<=" | ">" | ">=") sum} | sum ("=" | "!=") sum
    sum        = product {("+" | "-") product}
    product    = factor {["*" | "/"] factor} ["mod" "2"]
    factor     = ("not" | "+" | "-") factor | atom {"'"} ["^" factor]
    atom       = literal | m_of_n | call | name | number | "true" | "false" | brackets
               | "if" rule "then" branch "else" branch | "case" name entries | "class" value
    literal    = name ("=" | "!=") value {"or" value} | name ["not"] "in" (values | value ".." value)
               | name "between" value "and" value
    brackets   = "(" rule ")" | vector | dictionary
    branch     = leaf | rule

Tests and numbers share one order of precedence, since a bracket may open either. `a + b` is both a sum and a
disjunction, until the line that uses it asks for one of them.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from math import inf
from typing import Any

from hypspace.data import parse_number
from hypspace.logic import arithmetic, rules, values
from hypspace.logic.arithmetic import Indicator, Number, added
from hypspace.logic.names import Context, features_with_value
from hypspace.logic.rules import FALSE, TRUE, Expression, Rule
from hypspace.logic.spellings import COMPARISONS, CONNECTIVES, INFIX_WORDS, KEYWORDS, value_text
from hypspace.logic.tokens import NAME, NUMBER, PositionedError, Token, signs, split, unexpected

# From the loosest to the tightest. The first of each level may be chained, and the other joins two operands.
_LEVELS: Sequence[Mapping[str, Callable[[tuple[Rule, ...]], Rule]]] = (
    {"↔": lambda parts: reduce(rules.Iff, parts)},
    {
        "→": lambda parts: reduce(lambda then, premise: rules.Implies(premise, then), reversed(parts)),
        "←": lambda parts: rules.Implies(*reversed(parts)),
    },
    {"∨": rules.Or, "⊽": lambda parts: rules.Not(rules.Or(parts))},
    {"⊕": rules.Xor, "⊙": lambda parts: rules.Iff(*parts)},
    {"∧": rules.And, "⊼": lambda parts: rules.Not(rules.And(parts))},
)
_BETWEEN_BRANCHES = ("", "else", "elif", "if", "return", ":", ",", ";")
_AFTER_TESTS = {*CONNECTIVES, *_BETWEEN_BRANCHES, "then", "?"}
_NO_FACTORS = {*KEYWORDS, *INFIX_WORDS, *_BETWEEN_BRANCHES, "mod", "is"}
_NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_COUNTS = {"any": 1} | {word: count for count, word in enumerate(_NUMBER_WORDS, 1)}
# The functions, with the fewest and the most arguments that each takes.
_ARGUMENTS = {"sum": (1, inf), "pow": (2, 2), "sign": (1, 1), "sgn": (1, 1), "step": (1, 1)}
_ARGUMENTS |= dict.fromkeys(("∧", "∨", "⊕", "majority"), (2, inf))
_MINTERMS, _MAXTERMS = r"(?:Σ|[Ss]um|SUM)_?m?|m", r"(?:Π|[Pp]rod|PROD)_?M?|M"


@dataclass(frozen=True)
class Piece:
    """What some tokens mean. A sum or a product that can also be a rule has that reading in `chain`."""

    expression: Expression
    start: int
    # Rules, with a connective between each two.
    chain: Sequence[Any] = ()

    @property
    def links(self) -> Sequence[Any]:
        """The reading as a chain of rules, if there is one."""
        if not self.chain and isinstance(self.expression, Number) and self.expression.value in (0, 1):
            return [rules.Constant(bool(self.expression.value))]
        return [self.expression] if isinstance(self.expression, Rule) else self.chain

    def required_links(self) -> Sequence[Any]:
        if not self.links:
            reason = "this is a number, not a test; compare it (x + y >= 1), or join literals with and, or"
            raise PositionedError(self.start, reason)
        return self.links

    @property
    def rule(self) -> Rule:
        return joined(self.required_links())

    @property
    def quantity(self) -> Any:
        return Indicator(self.expression) if isinstance(self.expression, Rule) else self.expression

    def whole_number(self, role: str) -> int:
        number = self.expression
        if not isinstance(number, Number) or number.value < 0 or number.value.denominator != 1:
            raise PositionedError(self.start, f"{role} is a whole number, such as 2")
        return int(number.value)


def joined(chain: Sequence[Any]) -> Rule:
    """The rule that a chain makes, cut at its loosest connectives first."""
    present = set(signs(chain[1::2]))
    for level in _LEVELS:
        if present & level.keys():
            cuts = [index for index in range(1, len(chain), 2) if chain[index].sign in level]
            if len(cuts) > 1 and any(chain[cut].sign != next(iter(level)) for cut in cuts):
                reason = "nand, nor, xnor and <- join two operands; add parentheses to show which"
                raise PositionedError(chain[cuts[1]].start, reason)
            parts = [joined(chain[start + 1 : end]) for start, end in pairwise([-1, *cuts, len(chain)])]
            return level[chain[cuts[0]].sign](tuple(parts))
    return chain[0]


def chained(pieces: Sequence[Piece], sign: str) -> list[Any]:
    """The chain that joins some pieces with one connective, if each of them can be a rule."""
    if not all(piece.links for piece in pieces):
        return []
    return [link for each in pieces for link in (Token(sign, sign, each.start, 0), *each.links)][1:]


class Parser(values.LiteralParser):
    """Reads a run of tokens. What stands in brackets gets a parser of its own."""

    def whole(self) -> Piece:
        """All the tokens, as a rule."""
        piece = self.rule()
        self.expect("")
        return piece

    def rule(self) -> Piece:
        # Python's `b if a else c` never stands beside the statement `if a: return b`.
        has_postfix_if, start = not self.present & {"then", ":", "return"}, self.peek().start
        leaf = self.leaf(["if"]) if has_postfix_if else None
        piece = Piece(leaf, start) if leaf else self.connected()
        if ":" in self.present and self.accept("?"):
            then, _, otherwise = self.branch(), self.expect(":"), self.branch()
            return Piece(rules.If(piece.rule, then, otherwise), start)
        if has_postfix_if and self.accept("if"):
            test, _, otherwise = self.connected().rule, self.expect("else"), self.branch()
            return Piece(rules.If(test, piece.rule, otherwise), start)
        return piece

    def connected(self) -> Piece:
        first, chain = self.test(), []
        while sign := self.connective():
            token = self.take(2 if self.peek().sign == "<" else 1)
            if token.text == "=>" and self.peek(int(self.peek().sign == "-")).sign == NUMBER:
                raise PositionedError(token.start, "before a number, write >= to compare, or -> for implies")
            chain += [replace(token, sign=sign), *self.test().required_links()]
        return Piece(joined([*first.required_links(), *chain]), first.start) if chain else first

    def connective(self) -> str | None:
        """The connective that comes next, if one does."""
        token, after = self.peek(), self.peek(1)
        if token.sign == "v" and self.context.v_is_or and after.sign:
            return "∨"
        if token.sign == "<" and after.sign == "-" and token.end == after.start:
            # Only numbers can be less than a negative one.
            return None if any(map(self.context.is_number, (self.peek(-1), self.peek(2)))) else "←"
        if token.text == "^" and self.caret_is_and():
            return "∧"
        return CONNECTIVES.get(token.sign)

    def caret_is_and(self) -> bool:
        """Whether the `^` that comes next joins two tests, as in `4 <= x <= 6 ^ 3 <= y`."""
        before, caret, after = self.peek(-1), self.peek(), self.peek(1)
        first = self.peek(-3 if self.peek(-2).sign == "-" else -2)
        if before.sign != NUMBER or first.sign not in COMPARISONS or not self.comparison_ahead(1):
            operand = next(iter(after.items), after)
            return self.context.caret_is_and and operand.sign not in (NUMBER, "-")
        if after.sign == NUMBER and before.end == caret.start and caret.end == after.start:
            question = f"Is the ^ in {before.text}^{after.text} an and, or a power?"
            self.context.ask(question, {"and": [(caret, " and ")], "a power": [(caret, "**")]})
        return True

    def comparison_ahead(self, ahead: int) -> list[str]:
        """The signs from here to the next connective, if they hold a comparison."""
        run: list[str] = []
        # After a sign of arithmetic, a word such as `nor` is a name.
        while (sign := self.peek(ahead).sign) not in _AFTER_TESTS or (sign and run[-1:] in (["+"], ["*"])):
            run.append(sign)
            ahead += 1
        return run if set(run) & set(COMPARISONS) else []

    def test(self) -> Piece:
        first, opening = self.peek(), self.index
        if first.sign == "¬" and self.negates_comparison():
            self.take()
            return Piece(rules.Not(self.test().rule), first.start)
        sides, comparisons = [self.sum()], []
        while self.peek().sign in COMPARISONS and not (self.connective() and sides[-1].links):
            comparisons.append(self.take().sign)
            sides.append(self.sum())
        if comparisons:
            quantities = [side.quantity for side in sides]
            tests = tuple(map(arithmetic.compared, quantities, comparisons, quantities[1:]))
            return Piece(_all_bounds(tests), first.start)
        if self.peek().sign in ("=", "!=", "is"):
            return Piece(self.equation(sides[0], opening), first.start)
        return sides[0]

    def negates_comparison(self) -> bool:
        """`not a + b >= 1` and `~x < 3` do. `~a + b >= 1` and `not a + not b >= 1` count a literal."""
        run = self.comparison_ahead(1)
        is_alone = self.context.is_number(self.peek(1)) or self.peek(2).sign in (*COMPARISONS, "^", "/")
        counts_literals = any(sign == "¬" != before for before, sign in pairwise(run))
        return bool(run) and not counts_literals and (self.peek().is_word or is_alone)

    def equation(self, left: Piece, opening: int) -> Rule:
        """Two rules with `=` or `!=` between them. Each is one Boolean feature, or is in brackets."""
        last, sign = self.peek(-1), self.take()
        differs = sign.sign == "!=" or (sign.sign == "is" and self.accept("¬"))
        right = self.sum()
        # `(a + b) = 1` may be about a sum, or about a disjunction.
        is_arithmetic = isinstance((right if left.chain else left).expression, Number)
        if len(left.links) != 1 or len(right.links) != 1 or is_arithmetic:
            raise unexpected(replace(sign, sign="="))
        if right.rule in (TRUE, FALSE):
            return left.rule if (right.rule == TRUE) != differs else rules.Not(left.rule)
        # Beside brackets, = is as likely to stand between all that is on its left and on its right.
        neighbours = [opening > 0 and self.tokens[opening - 1].sign in CONNECTIVES, self.connective()]
        are_names = last.is_name and self.peek(-1).is_name
        if sign.text == "=" and (all(neighbours) if are_names else any(neighbours)):
            question = f"Does the = after {left.rule} compare its neighbours, or both whole sides?"
            self.context.ask(question, {"its neighbours": [(sign, "==")], "both sides": [(sign, "<->")]})
        return rules.Xor((left.rule, right.rule)) if differs else rules.Iff(left.rule, right.rule)

    def sum(self) -> Piece:
        pieces, factors = [self.product()], [1]
        while self.peek().sign in ("+", "-"):
            factors.append(1 if self.take().sign == "+" else -1)
            pieces.append(self.product())
        if len(pieces) == 1:
            return pieces[0]
        total = added(zip(factors, [piece.quantity for piece in pieces], strict=True))
        match factors, [piece.expression for piece in pieces]:
            case [1, -1], [Number(1), Rule() as rule]:
                return Piece(total, pieces[0].start, [rules.Not(rule)])
        return Piece(total, pieces[0].start, () if -1 in factors else chained(pieces, "∨"))

    def product(self) -> Piece:
        above, below = [self.factor()], []
        while self.peek().sign in ("*", "/") or self.factor_follows():
            if self.accept("/"):
                below.append(self.factor())
                if below[-1].expression == Number(Fraction(0)):
                    raise PositionedError(below[-1].start, "this divides by zero")
            else:
                self.accept("*")
                above.append(self.factor())
        piece = above[0]
        if len(above) > 1 or below:
            chain = [] if below else chained(above, "∧")
            arithmetic.check_degree(0 if chain else len(above) + len(below) - 1)
            quantities = ([each.quantity for each in side] for side in (above, below))
            piece = Piece(arithmetic.multiplied(*quantities), piece.start, chain)
        if self.peek().sign in ("%", "mod"):
            terms = arithmetic.terms_of(piece.quantity)
            tests = [term.rule for weight, term in terms if weight == 1 and isinstance(term, Indicator)]
            if self.peek(1).text != "2" or not 1 < len(tests) == len(terms):
                raise PositionedError(self.peek().start, "mod is for a parity, as in (a + b + c) mod 2")
            self.take(2)
            return Piece(rules.Xor(tuple(tests)), piece.start)
        return piece

    def factor_follows(self) -> bool:
        """Whether a factor follows with no sign. A weight comes first, so `x 2` is no product."""
        before, token = self.peek(-1), self.peek()
        is_operand = token.sign in ("(", "[", "{", "¬") or (token.is_name and token.sign not in _NO_FACTORS)
        if not is_operand or self.connective():
            return False
        return before.sign == NUMBER or (all(map(self.context.may_be_factor, (before, token))))

    def factor(self) -> Piece:
        token = self.peek()
        if self.accept("¬"):
            return Piece(rules.Not(self.factor().rule), token.start)
        if self.accept("+") or self.accept("-"):
            operand = self.factor()
            signed = added([(1 if token.sign == "+" else -1, operand.quantity)])
            # Where a rule has to stand, -a can only be not a.
            is_negation = token.sign == "-" and operand.links and not isinstance(signed, Number)
            return Piece(signed, token.start, [rules.Not(operand.rule)] if is_negation else ())
        piece = self.atom()
        while self.accept("'"):
            piece = Piece(rules.Not(piece.rule), token.start)
        if self.peek().sign != "^" or self.connective():
            return piece
        caret, exponent = self.take(), self.factor()
        if isinstance(exponent.expression, Rule):
            reason = "^ is only a power; between literals write and (&) for AND, or xor (⊕) for XOR"
            raise PositionedError(caret.start, reason)
        return Piece(arithmetic.raised(piece.quantity, exponent.whole_number("a power")), token.start)

    def atom(self) -> Piece:
        token = self.peek()
        if found := self.literal() or self.m_of_n() or self.call() or self.tree():
            return Piece(found, token.start)
        self.take()
        if token.is_bracket:
            inner = read_run(self.context, token.items, token.end - 1, token.sign)
            is_both = inner.chain and not isinstance(inner.expression, Rule)
            return Piece(inner.expression, token.start, [inner.rule] if is_both else ())
        if token.sign == NUMBER:
            return Piece(Number(parse_number(token.text) or Fraction(0)), token.start)
        if token.sign in ("true", "false"):
            return Piece(rules.Constant(token.sign == "true"), token.start)
        return Piece(self.variable(token), token.start)

    def variable(self, token: Token) -> Rule:
        """A feature, or a value that only one feature has."""
        if not token.is_name:
            raise unexpected(token)
        if names := self.context.names(token):
            # The features of a word become tokens of their own, so that in `AB'` only B is negated.
            parts = [Token(name, NAME, token.start, token.end, is_word=True) for name in names]
            self.tokens[self.index - 1 : self.index] = parts if len(parts) > 1 else [token]
            return rules.Var(names[0])
        assert self.domain is not None
        value = token.content
        owners = [rules.Equals(name, value) for name in features_with_value(value, self.domain)]
        if len(owners) > 1:
            readings = {each.feature: [(token, str(each))] for each in owners}
            self.context.ask(f"Which feature is {token.content}?", readings)
        return owners[0] if owners else rules.Var(self.domain[token.content].name)

    def m_of_n(self) -> Rule | None:
        """`at least 2 of {a, b, c}`, `2-of-3 (a, b, c)`, `two or more of a, b and c`, and the like."""
        if "of" not in self.present:
            return None
        opening = self.index
        is_most, is_exact = self.accept("at", "most"), self.accept("exactly")
        self.accept("at", "least") or self.accept(">=") or (self.peek(1).sign != "of" and self.accept("any"))
        count = self.take()
        self.accept("∨", "more") or self.accept("out") or self.accept("-")
        if count.sign not in (NUMBER, "all", *_COUNTS) or not self.accept("of"):
            self.index = opening
            return None
        self.accept("-")
        announced = self.take() if self.peek().sign == NUMBER else None
        operands = tuple(piece.rule for piece in self.arguments())
        if announced and announced.text != str(len(operands)):
            reason = f"{announced.text} literals are announced, but {len(operands)} follow"
            raise PositionedError(announced.start, reason)
        least = _COUNTS.get(count.sign, len(operands))
        if count.sign == NUMBER:
            least = Parser(self.context, [count], 0).atom().whole_number("a count")
        enough, too_many = rules.AtLeast(operands, least), rules.AtLeast(operands, least + 1)
        if is_exact:
            return enough & ~too_many
        return ~too_many if is_most else enough

    def arguments(self) -> list[Piece]:
        """The items of a list in brackets. With no brackets, only literals that end the text are clear."""
        if self.peek().is_bracket:
            bracket = self.take()
            runs = split(bracket.items)
            # Python's sum takes one list.
            if signs(bracket.items) in (["["], ["("]) and "," in signs(bracket.items[0].items):
                runs = split(bracket.items[0].items)
        else:
            bracket, rest = self.end, self.tokens[self.index :]
            runs = [run for run in split(rest, ",", "∧") if run]
            if "," not in signs(rest) or "∧" in signs(rest[:-3]) or any(len(run) > 2 for run in runs):
                raise unexpected(self.peek())
            self.index = len(self.tokens)
        return [Parser(self.context, run, run[-1].end if run else bracket.start).whole() for run in runs]

    def call(self) -> Expression | None:
        """`xor(a, b, c)`, `sign(a + b - 1)`, `Σm(1, 3)` and the like."""
        token = self.peek()
        size = next((ahead for ahead in (1, 2, 3) if self.peek(ahead).is_bracket), 0)
        if not size or token.sign == NAME or token.is_bracket:
            return None
        head, bracket = "".join(self.peek(ahead).text for ahead in range(size)), self.peek(size)
        if re.fullmatch(f"{_MINTERMS}|{_MAXTERMS}", head) and values.row_numbers(bracket) is not None:
            self.take(size + 1)
            self.context.has_minterms = True
            rows = values.minterms(bracket, self.context.bits)
            return rows if re.fullmatch(_MINTERMS, head) else rules.Not(rows)
        count, (fewest, most) = len(split(bracket.items)), _ARGUMENTS.get(token.sign, (1, 0))
        if size > 1 or not fewest <= count <= most:
            return None
        self.take()
        pieces = self.arguments()
        if token.sign == "pow":
            return arithmetic.raised(pieces[0].quantity, pieces[1].whole_number("a power"))
        if token.sign in ("sum", "sign", "sgn", "step"):
            total = added((1, each.quantity) for each in pieces)
            return total if token.sign == "sum" else arithmetic.compared(total, ">=", Number(Fraction(0)))
        if token.sign == "majority":
            return rules.AtLeast(tuple(piece.rule for piece in pieces), count // 2 + 1)
        return joined(chained([Piece(piece.rule, piece.start) for piece in pieces], token.sign))

    def tree(self) -> Rule | None:
        """A node or a leaf. In another letter case, its keyword may also be a feature such as `Class`."""
        token, after = self.peek(), self.peek(1)
        if token.is_name and not (after.is_name or after.is_bracket or after.sign in (NUMBER, "¬")):
            return None
        if self.accept("class"):
            return rules.ClassLeaf(value_text(self.value()))
        if self.accept("case"):
            return _case(self.context, self.take(), self.expect("{"), is_dictionary=False)
        if not (self.accept("if") or self.accept("elif")):
            return None
        test = self.connected().rule
        self.accept(",")
        if not self.accept("then") and self.peek().sign != "return":
            self.expect(":")
        then = self.branch()
        self.accept(",") or self.accept(";")
        if not self.peek().sign:
            raise PositionedError(self.end.start, "the if has no else; add one, or write a -> b for implies")
        # With an `else` on some ifs and none on others, only the indentation would say which is whose.
        if self.peek().sign not in (["elif"] if "else" in self.present else ["elif", "if", "return"]):
            self.expect("else")
        return rules.If(test, then, self.branch())

    def branch(self) -> Rule:
        if self.peek(-1).sign in ("then", "else"):
            self.accept(":")
        self.accept("return")
        leaf = self.leaf(_BETWEEN_BRANCHES) if self.peek(1).sign != "if" or ":" in self.present else None
        # A long chain of ifs would otherwise recurse through every line of the grammar.
        return leaf or (self.tree() if self.peek().text == "if" else None) or self.rule().rule


def read_run(context: Context, tokens: Sequence[Token], end: int, opener: str = "") -> Piece:
    """A whole text, or what stands in the brackets that `opener` opens: a dictionary, a vector or a rule."""
    runs, start = split(tokens), tokens[0].start if tokens else end
    is_dictionary = opener == "{" or len(runs) > 1
    if is_dictionary and runs and all(signs(run[1:2]) == [":"] for run in runs):
        return Piece(_dictionary(context, runs), start)
    if literals := values.named_slots(tokens, context.domain):
        return Piece(rules.all_of(Parser(context, run, end).whole().rule for run in literals), start)
    if (slots := values.vector_slots(tokens, opener, context.domain)) is not None:
        return Piece(values.read_vector(context.domain, slots, opener, start), start)
    return Parser(context, tokens, end).whole()


def _all_bounds(tests: tuple[rules.Threshold, ...]) -> Rule:
    """The comparisons of a chain such as `3 <= x <= 8`, as one rule."""
    if [test.comparison[0] for test in tests] == [">", "<"] and tests[0].terms == tests[1].terms:
        return rules.Between(tests)
    return rules.all_of(tests)


def _entries(runs: list[list[Token]]) -> Iterator[tuple[list[Token], list[Token]]]:
    for run in runs:
        if ":" not in signs(run[1:-1]):
            raise PositionedError(run[0].start, "each entry is a key, a colon and what the key leads to")
        colon = signs(run).index(":", 1)
        yield run[:colon], run[colon + 1 :]


def _dictionary(context: Context, runs: list[list[Token]]) -> Rule:
    """A tree as `{feature: {value: subtree}}`, or a conjunction as `{feature: value}`."""
    literals: list[Rule] = []
    for [key], body in _entries(runs):
        name, first = context.name(key), body[0]
        if len(body) > 1 or not first.is_bracket:
            if [token.content for token in body] != ["?"]:
                literals.append(rules.Equals(name, values.read_value(body)))
        elif ":" not in signs(first.items):
            literals.append(values.membership(name, first, context.feature(key)))
        elif len(runs) > 1:
            raise PositionedError(key.start, "a node of a tree tests one feature; nest the others")
        else:
            return _case(context, key, first, is_dictionary=True)
    return rules.all_of(literals)


def _case(context: Context, word: Token, bracket: Token, *, is_dictionary: bool) -> Rule:
    name, feature, branches = context.name(word), context.feature(word), []
    for key, body in _entries(values.listed(bracket.items)):
        value, parser = values.read_value(key), Parser(context, body, body[-1].end)
        branches.append((value, (is_dictionary and parser.leaf([""], any_class=True)) or parser.branch()))
        parser.expect("")
    # ID3 as students write it has no branch for a value that no row at the node has.
    if is_dictionary and feature is not None:
        present = {feature.read(value) for value, _ in branches}
        absent = [value for value in feature.values if value not in present]
        context.absent_branches += [rules.Equals(name, feature.spell(value)) for value in absent]
        branches += [(value, FALSE) for value in absent]
    return rules.Case(name, tuple(branches))
