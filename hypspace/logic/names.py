"""Which feature, value or class a typed word names, and the question to ask if that is not clear."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NoReturn

from hypspace.data import CategoricalFeature, Domain, Feature, NumericFeature, Target
from hypspace.data.features import parse_number, parse_truth
from hypspace.errors import AmbiguousError, Choice, Doubt
from hypspace.logic.rules import Rule
from hypspace.logic.spellings import COMPARISONS, CONNECTIVES, INFIX_WORDS, SUBSCRIPTS, has_value
from hypspace.logic.tokens import NAME, NUMBER, Token, flattened, signs, spelled, unexpected

# A token, and what to type in its place.
Edit = tuple[Token, str]

# What programs put in the slots of the hypothesis that accepts nothing.
EMPTY_MARKS = {"∅", "0", "-", "", "ø", "φ", "ϕ", "phi", "none", "null", "empty", "{}", "_", "$", "%"}
_POSITIVE = r"\+|\+?1|\+ve|plus|pos|positives?|true|t|yes|y|accept(s|ed|ing)?"
_NEGATIVE = r"-|-1|0|-ve|minus|neg|negatives?|false|f|no|n|reject(s|ed|ing)?"
_LETTER = re.compile(r"[A-Za-z](?:_?[0-9]+|[₀-₉]+)?")
_LONGEST_WORD = 200


def matching(word: str, names: Iterable[str]) -> str | None:
    """The name that a word is. Letter case and underscores may differ, if only one name is that close."""
    key = _key(word)
    close = [name for name in names if _key(name) == key]
    if word in close:
        return word
    return close[0] if len(close) == 1 else None


def _key(name: str) -> str:
    return name.casefold().replace("_", "").translate(SUBSCRIPTS)


def named_features(word: str, names: Sequence[str]) -> list[str]:
    """The features that a word spells, whatever its letter case and underscores. Empty if in doubt.

    >>> named_features("X_2", ["x1", "x2"]), named_features("PQ", ["P", "Q"])
    (['x2'], ['P', 'Q'])
    """
    if name := matching(word, names):
        return [name]
    for spell in (str, _key) if len(word) <= _LONGEST_WORD else ():
        text = spell(word)
        present = [(name, spell(name)) for name in names if spell(name) and spell(name) in text]
        # For each prefix of the word, up to two ways to spell it.
        ways: list[list[list[str]]] = [[[]]]
        for end in range(1, len(text) + 1):
            ending = [(name, end - len(own)) for name, own in present if text.endswith(own, 0, end)]
            ways.append([[*way, name] for name, start in ending for way in ways[start]][:2])
        if len(ways[-1]) == 1 and len(set(ways[-1][0])) == len(ways[-1][0]):
            return ways[-1][0]
    return []


def is_letter(word: str) -> bool:
    """Whether a word is one letter, perhaps with a number."""
    return bool(_LETTER.fullmatch(word))


def product_letters(word: str, others: Collection[str], *, in_algebra: bool = False) -> list[str]:
    """With no table at hand: the letters of a word that looks like their product, and else none.

    `others` are the rule's other words. Short words need less evidence `in_algebra`, where `+` means or and
    no sign is used for and.

    >>> [product_letters(word, ["S"]) for word in ("abc", "x1x2", "SA", "rain", "HOT")]
    [['a', 'b', 'c'], ['x1', 'x2'], ['S', 'A'], [], []]
    """
    letters = _LETTER.findall(word)
    if "".join(letters) != word or not 1 < len(letters) == len(set(letters)) or parse_truth(word) is not None:
        return []
    if all(len(letter) > 1 for letter in letters) or all(letter in others for letter in letters):
        return letters
    if not (word.isalpha() and (word.isupper() or word.islower())):
        return []
    is_close = _are_close(word) and (word.isupper() or letters == sorted(word))
    longest = 2 if word.isupper() else 0
    if in_algebra:
        longest = 3 if word.isupper() or any(letter in others for letter in letters) else 2
    return letters if is_close or len(word) <= longest else []


def _are_close(letters: str) -> bool:
    """The variables of one exercise are close in the alphabet: A to H, or s to z."""
    return ord(max(letters)) - ord(min(letters)) <= 7


def features_with_value(word: str, domain: Domain) -> list[str]:
    """The features that a bare value such as `Sunny` may be about. `yes` and `1` say too little."""
    return [
        feature.name
        for feature in domain
        if isinstance(feature, CategoricalFeature)
        and (has_value(feature, word) or word in dict(feature.hierarchy))
        and parse_truth(word) is None
    ]


def parse_label(word: str, target: Target | None) -> bool | None:
    """Whether a word for a class means the positive one, if it means any. The table's names come first."""
    if target is not None:
        names = target.classes if target.positive is None else {*target.classes, target.negative}
        if name := matching(word, names):
            return name == target.require_positive()
    if re.fullmatch(f"(?i){_POSITIVE}|{_NEGATIVE}", word):
        return bool(re.fullmatch(f"(?i){_POSITIVE}", word))
    return None


def edited(text: str, edits: Iterable[Edit]) -> str:
    """A text with the text of some tokens replaced."""
    pieces, done = [], 0
    for token, new in sorted(edits, key=lambda edit: edit[0].start):
        pieces += [text[done : token.start], new]
        done = token.end
    return "".join(pieces) + text[done:]


@dataclass
class Context:
    """What the words of one text stand for. `keyword` is the option that the text was given as."""

    text: str
    domain: Domain | None
    target: Target | None = None
    keyword: str | None = None
    # The features that number the minterms.
    bits: Sequence[str] | None = None
    # With no domain, the words that stand for several features.
    products: dict[str, list[str]] = field(default_factory=dict)
    # Whether `v` is or, and `^` is and, as lecture notes type them.
    v_is_or: bool = False
    caret_is_and: bool = False
    # With no domain, the words of a text that gives no sign of whether it has products.
    unsplit: list[Token] = field(default_factory=list)
    # What the reading found.
    has_minterms: bool = False
    absent_branches: list[Rule] = field(default_factory=list)

    def ask(self, question: str, readings: Mapping[str, Sequence[Edit]]) -> NoReturn:
        """Refuse a text with several readings, and offer a spelling for each."""
        texts = {meaning: edited(self.text, edits).strip() for meaning, edits in readings.items()}
        choices = [
            Choice(meaning, **{self.keyword: text}) if self.keyword else Choice(f"{meaning}: write {text}")
            for meaning, text in texts.items()
        ]
        raise AmbiguousError("the rule can be read in more than one way", Doubt(question, choices))

    def feature(self, token: Token) -> Feature | None:
        """The domain's feature that a token names."""
        if self.domain is None or not token.is_name:
            return None
        is_exact = token.is_word and token.sign == NAME
        name = token.text if is_exact else matching(token.content, self.domain.names)
        return self.domain[name] if name else None

    def name(self, token: Token) -> str:
        """A name as the domain spells it."""
        if not token.is_name:
            raise unexpected(token)
        return feature.name if (feature := self.feature(token)) else token.content

    def names(self, token: Token) -> list[str]:
        """The features that a name stands for: one in any spelling, or several in a row, as in `x1x2`."""
        if self.domain is None or self.feature(token):
            return self.products.get(token.text) or [self.name(token)]
        return named_features(token.content, self.domain.names)

    def is_number(self, token: Token) -> bool:
        return token.sign == NUMBER or isinstance(self.feature(token), NumericFeature)

    def may_be_factor(self, token: Token) -> bool:
        """Whether a token multiplies its neighbour. With no domain, neither `a und b` nor `P(x)` does."""
        if self.domain is None and token.is_bracket:
            return not is_letter(spelled(token.items))
        if not token.is_word or token.sign in ("¬", NAME):
            return True
        if self.domain is None:
            return is_letter(token.text) or bool(self.products.get(token.text))
        word = token.text
        return bool(named_features(word, self.domain.names) or features_with_value(word, self.domain))

    def note_habits(self, tokens: Sequence[Token]) -> None:
        """Some signs and words mean what the rest of the text shows them to mean."""
        flat = list(flattened(tokens))
        is_algebra = bool({"'", "+"} & set(signs(flat)))
        self.v_is_or = not is_algebra if self.domain is None else not {"v", "V"} & set(self.domain.names)
        # Programs have neither ∨ nor `Sky=Sunny`, so beside these ^ is not their xor.
        typed = " ".join(token.text for token in flat if token.sign != "(")
        has_v = self.v_is_or and re.search(r"[\w'\"] [vV] [\w¬~!<\"]", typed)
        self.caret_is_and = bool(has_v or re.search(r"∨| = \D\S* \^ \S+ = \D", typed))
        if self.domain is None:
            self._find_products(flat, is_algebra)

    def _find_products(self, flat: list[Token], is_algebra: bool) -> None:
        """`x1x2` is a product anywhere, and `AB` in Boolean algebra."""
        shape = ["", *signs(flat), ""]
        names = [
            token
            for index, token in enumerate(flat)
            if token.is_word and token.is_name and token.sign not in INFIX_WORDS
            if not {shape[index], shape[index + 2]} & {"=", "!=", "in"}
        ]
        words, is_compared = {token.text for token in names}, bool(set(shape) & set(COMPARISONS))
        in_algebra = is_algebra and not {"∧", "*"} & set(shape)
        others = {token.content for token in flat if token.is_name}
        letters = {word: product_letters(word, others, in_algebra=in_algebra) for word in words}
        splits_all = is_algebra and not is_compared
        self.products = {word: letters[word] for word in words if splits_all or not word.isalpha()}
        self.unsplit = [] if is_algebra or is_compared else names

    def ask_about_words(self, features: Collection[str]) -> None:
        """Ask if each longer name among a rule's features may be a product, as in `AB | AC`."""
        words = {token.text for token in self.unsplit}
        long = [token for token in self.unsplit if token.text in features and not is_letter(token.text)]
        for word in {token.text for token in long}:
            # Letters that are far apart in the alphabet, as in `BP`, must also occur in another word.
            is_shared = any(set(word) & set(other) for other in words - {word})
            if not (product_letters(word, words) and (is_shared or _are_close(word))):
                return
        if long:
            several = [(token, " & ".join(product_letters(token.text, words))) for token in long]
            one = [(token, f'"{token.text}"') for token in long]
            self.ask(f"Is {long[0].text} one feature, or several?", {"several": several, "one": one})

    def names_the_function(self, tokens: list[Token], is_usual: bool) -> bool:
        """With no table: whether the `g` of `g = a or b` is the function, and no feature with the value `a`.

        `is_usual` says that functions often have this name.
        """
        name, sign, first, *rest = tokens
        body = list(flattened(tokens[2:]))
        operand = spelled(takewhile(lambda token: token.sign not in CONNECTIVES, tokens[2:]))
        is_value = parse_number(operand) is not None or (parse_truth(operand) is not None and operand[1:])
        is_quoted = name.sign == NAME or (first.sign == NAME and operand == first.text)
        if is_value or is_quoted or first.sign == "{" or name.text in [token.text for token in body]:
            return False
        is_glued = name.end == sign.start
        has_tests = bool({"=", "!=", "in", *COMPARISONS} & set(signs(body)))
        is_product = bool(product_letters(first.text, ()))
        is_variable = first.sign in ("(", "¬") or is_letter(first.text) or is_product
        if operand != first.text:
            # More than a word follows, as in `S = A'B + AB'` and `w = 2*a + b > 0`.
            is_algebra = signs(rest[:1]) == ["'"] or (is_variable and {"'", "+"} & set(signs(body)))
            is_comparison = sign.text == "=" and re.fullmatch("[^=]+([<>]=|>|<(?!-))[^=]+", operand)
            is_clear = bool(is_usual or (is_algebra and not has_tests) or is_comparison)
        elif not rest or (has_tests and is_glued) or sign.text != "=":
            return is_usual and is_variable and not (is_glued or rest)
        else:
            # `sum = a ⊕ b` defines sum, but `color = red or blue` and `p = q and r` may not.
            are_letters = all(is_letter(token.text) for token in body if token.is_name)
            is_usual |= are_letters and not (is_glued or is_letter(name.text) or rest[0].sign == "∨")
            is_variable |= rest[0].sign == "∨"
            # A rule prints `z=red ∧ b` for the value red.
            is_clear = is_usual and not has_tests and not (is_glued and rest[0].text in "∧∨⊕→↔")
        if not is_clear and sign.text == "=" and (is_usual or (is_variable and not (is_glued or has_tests))):
            readings = {"the name of the function": [(name, ""), (sign, "")]}
            if first.is_name:
                readings[f"a feature with the value {first.text}"] = [(first, f'"{first.text}"')]
            self.ask(f"What is {name.text}?", readings | {"a feature that equals the rest": [(sign, "<->")]})
        return is_clear
