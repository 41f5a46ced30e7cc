"""An author's Markdown with TeX maths, read into plain blocks that every renderer can set.

TeX is a programming language that can read and write files, and a puzzle may come from a stranger. So a
formula must follow the grammar in `maths.lark`, whose commands do nothing but set mathematics.

Since the result is blocks, nothing in the source reaches a page as markup. HTML stays text, and a link or
an image becomes its words with the address after them, so nothing is ever fetched.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from html import escape, unescape
from xml.etree.ElementTree import Element

from lark import Lark, Tree, UnexpectedInput
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin

from hypspace.errors import InputError
from hypspace.report.blocks import Block, Table
from hypspace.report.latex_escape import SIGNS
from hypspace.report.text import Inline, Maths, Text, Tone, preformatted, shortened, visible

# Characters of one text in Markdown.
MARKDOWN_LENGTH = 20_000
# Characters of one formula.
MATHS_LENGTH = 1_000
# Levels of lists, quotes or emphasis in Markdown, and of braces in a formula.
NESTING = 12

_ATTRIBUTES = re.compile(
    "display(style)?|mathvariant|stretchy|fence|form|accent|linethickness|width|m(in|ax)size|[lr]space|movablelimits"
)
# Plain text puts an accent on its letter, as a combining character.
_ACCENTS = dict(zip("^¯―~→˙", "\u0302\u0304\u0304\u0303\u20d7\u0307", strict=True))
# Where a letter after an index would seem to be part of it, this becomes a space.
_SCRIPT_END = "\ue000"
_SPACED = "=<>≤≥≠≈≡∈∉⊂⊆→←↔⇒⇔⟹⟺∧∨⊕×+"


@cache
def _parser() -> Lark:
    return Lark.open("maths.lark", rel_to=__file__, parser="lalr")


def maths(source: str, display: bool = False) -> Maths:
    r"""A formula in TeX, for every format. `InputError` says what in it is not allowed.

    >>> print(maths(r"m \geq \frac{1}{\varepsilon} \ln |H_2|"))
    m ≥ (1/ε) ln |H_2|
    """
    latex = " ".join(source.split())
    if fault := _fault(latex):
        shown = visible(shortened(latex, 60))
        raise InputError(rf"the maths ${shown}$ {fault}; correct it, or write \$ for a dollar sign")
    try:
        # In TeX, x^23 raises the 2 alone, but the converter would raise both digits.
        spaced = re.sub(r"([_^] ?\d)(?=[\d.])", r"\1 ", latex)
        tree = convert_to_element(spaced, display="block" if display else "inline")
    # The converter's errors have no common class.
    except Exception:
        raise InputError(f"the maths ${latex[:60]}$ cannot be set; put its arguments in braces") from None
    text = re.sub(rf"{_SCRIPT_END}(?=\w)", " ", _text(tree)).replace(_SCRIPT_END, "")
    text = re.sub(r"(?<=\() | (?=[),])", "", " ".join(text.split()))
    # A sign that stands for an argument has to be one token.
    latex = re.sub(r"\\text\w*\{.*?\}|([^ -~])", lambda it: f"{SIGNS[it[1]]} " if it[1] else it[0], latex)
    return Maths(text, latex, mathml=_mathml(tree), display=display)


def _fault(latex: str) -> str | None:
    if len(latex) > MATHS_LENGTH:
        return f"is longer than {MATHS_LENGTH:,} characters"
    try:
        level = [_parser().parse(latex)]
    except UnexpectedInput as error:
        if getattr(error, "token", None) == "":
            return "ends before a bracket is closed or an argument is given"
        word = re.findall(r"\\begin\{\w*\}|\\[a-zA-Z]+|.", latex[error.pos_in_stream :])[0]
        return f"has {visible(word)}, which is not allowed there"
    for _ in range(NESTING):
        level = [child for tree in level for child in tree.children if isinstance(child, Tree)]
    return f"is nested more than {NESTING} deep" if level else None


def _mathml(element: Element) -> str:
    """The converter's own serialiser leaves `<` unescaped."""
    attributes = "".join(
        f' {name}="{escape(value)}"' for name, value in element.items() if _ATTRIBUTES.fullmatch(name)
    )
    content = escape(visible(unescape(element.text or ""))) + "".join(map(_mathml, element))
    # TeX sets a bar close, as in |H|, where a browser would space it as an operator.
    if element.tag == "mo" and content == "|" and "space=" not in attributes:
        attributes += ' lspace="0" rspace="0"'
    return f"<{element.tag}{attributes}>{content}</{element.tag}>"


def _text(element: Element) -> str:
    """MathML on one line, as one would type it."""
    parts = [_text(child) for child in element]
    own = unicodedata.normalize("NFKC", unescape(element.text or ""))
    match element.tag, parts:
        case "mfrac", [top, bottom] if element.get("linethickness") == "0":
            return f"{top} choose {bottom}"
        case "mfrac", [top, bottom]:
            return f"({_grouped(top)}/{_grouped(bottom)})"
        case "mover", [base, accent] if accent.strip() in _ACCENTS:
            return _grouped(base) + _ACCENTS[accent.strip()]
        case "msup", [base, "′" | "′′" as primes]:
            return base + primes
        case "msub" | "munder" | "msup" | "mover" | "msubsup" | "munderover", [base, *scripts]:
            signs = "^" if element.tag in ("msup", "mover") else "_^"
            text = "".join(sign + _grouped(script) for sign, script in zip(signs, scripts, strict=False))
            return base.rstrip() + text + (" " if base.endswith(" ") else _SCRIPT_END)
        case "msqrt", _:
            return "√" + _grouped("".join(parts))
        case "mroot", [base, degree]:
            return f"{_grouped(base)}^(1/{_grouped(degree)})"
        case "mtable" | "mtr", _:
            return ("; " if element.tag == "mtable" else ", ").join(part.strip(" ,") for part in parts)
        case "mspace", _:
            return " "
        case "mi" | "mo", _ if own and (own in _SPACED or own in "∑∏∫" or (own.isalpha() and len(own) > 1)):
            return f" {own} "
    return (", " if own == "," else own) + "".join(parts)


def _grouped(text: str) -> str:
    text = text.strip()
    return text if re.fullmatch(r"[\d.]+|.|\([^()]*\)|\|[^|]*\|", text) else f"({text})"


_TONES = {"strong": Tone.STRONG, "heading": Tone.STRONG, "em": Tone.EMPHASIS}
# Spaces that no format drops at the start of a line.
_SPACE = "\N{NO-BREAK SPACE}"


def markdown_blocks(source: str) -> list[Block]:
    r"""Paragraphs, lists and tables.

    >>> print(*markdown_blocks("Let $x \\le 2$.\n\n- **Why?**"), sep="\n")
    Let x ≤ 2.
    • Why?
    """
    return [_table(node) if node.type == "table" else _lines([node]) for node in _parse(source)]


def markdown_text(source: str) -> Text:
    """The same as one paragraph, whose parts are on lines of their own."""
    return _lines(_parse(source))


def _parse(source: str) -> list[SyntaxTreeNode]:
    if len(source) > MARKDOWN_LENGTH:
        raise InputError(f"the Markdown has {len(source):,} characters; shorten it to {MARKDOWN_LENGTH:,}")
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    # As in pandoc, "$5 and $10" is no formula.
    parser.use(
        dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True
    )
    tokens = parser.parse(source)
    if any(each.level > NESTING for token in tokens for each in [token, *(token.children or ())]):
        raise InputError(f"the Markdown is nested more than {NESTING} deep; use fewer levels")
    return SyntaxTreeNode(tokens).children


def _lines(nodes: Sequence[SyntaxTreeNode]) -> Text:
    return Text.joined("\n", (line for node in nodes for line in _block(node)))


def _block(node: SyntaxTreeNode) -> Iterator[Inline]:
    """The lines of a block."""
    match node.type:
        case "bullet_list" | "ordered_list":
            for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
                first, *rest = list(_block(item)) or [""]
                yield Text("• " if node.type == "bullet_list" else f"{number}. ", first)
                yield from (Text(4 * _SPACE, line) for line in rest)
        case "blockquote":
            yield from (Text(4 * _SPACE, line) for child in node.children for line in _block(child))
        case "fence" | "code_block":
            yield from map(preformatted, node.content.splitlines())
        case "math_block":
            yield maths(node.content, display=True)
        case "paragraph" | "heading":
            yield _inline(node)
        case "tr":
            yield Text.joined(" | ", map(_inline, node.children))
        case "hr":
            yield "* * *"
        case _:
            yield from (line for child in node.children for line in _block(child))


def _table(node: SyntaxTreeNode) -> Table:
    header, *rows = (row.children for section in node.children for row in section.children)
    align = "".join(str(cell.attrs.get("style", "left")).removeprefix("text-align:")[0] for cell in header)
    return Table(list(map(_inline, header)), [list(map(_inline, row)) for row in rows], align)


def _inline(node: SyntaxTreeNode) -> Inline:
    match node.type:
        case "text" | "text_special":
            return node.content
        case "code_inline":
            return Text(node.content, tone=Tone.CODE)
        case "math_inline" | "math_inline_double":
            return maths(node.content)
        case "softbreak" | "hardbreak":
            return " " if node.type == "softbreak" else "\n"
    words = Text(*map(_inline, node.children), tone=_TONES.get(node.type, Tone.PLAIN))
    address = node.attrs.get("href") or node.attrs.get("src")
    return Text(words, f" ({address})") if address and node.markup != "autolink" else words
