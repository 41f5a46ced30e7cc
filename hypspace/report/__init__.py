"""Reports: plain blocks that every result is explained in, and one renderer for each format."""

from hypspace.report.blocks import (
    AnswerSpace,
    Block,
    Columns,
    Edge,
    Graph,
    Heading,
    Label,
    Line,
    Node,
    Plot,
    Points,
    Region,
    Table,
)
from hypspace.report.files import FileName, check_target, write_whole
from hypspace.report.numbers import decimal, exact, plural, readable
from hypspace.report.result import Record, Report, Reportable, Result, counts_of, facts_of
from hypspace.report.slides import Deck, slides_of
from hypspace.report.text import Code, Formula, Inline, Text, Tone, and_more, shortened
