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
from hypspace.report.result import Report, Result
from hypspace.report.text import Code, Formula, Inline, Text, Tone
