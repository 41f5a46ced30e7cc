"""What the panels say of one set of examples. Each is worked out when it is first shown, and kept."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice, takewhile
from typing import Any, NamedTuple

from markupsafe import Markup

from hypspace.data import Count, Dataset, Instance
from hypspace.errors import HypspaceError
from hypspace.exploration.explore import Exploration, explore
from hypspace.exploration.space_summary import SpaceSummary
from hypspace.limits import timed
from hypspace.linear.evidence import Separator, addition
from hypspace.report import Block, Columns, Formula, Graph, Inline, Plot, Table, Text, Tone, and_more
from hypspace.report.html import html_blocks
from hypspace.report.numbers import decimal, plural, readable
from hypspace.report.style import PANEL
from hypspace.spaces import explored, named_space
from hypspace.versions import Space
from hypspace.versions.engines.base import Votes
from hypspace.web.board import BOARD_INSTANCES, Board

# In one panel: hypotheses of a diagram, leaves of a tree, and lines of a list.
PANEL_HYPOTHESES, PANEL_LEAVES, PANEL_LINES = 64, 12, 10
# The letters of a rule that a panel shows, and of a separator that the strip has room for.
SHOWN_RULE_LETTERS, _RULE_LETTERS = 400, 20
# The letters of votes that a cell has room for, and the most columns of a grid with cells of that size.
_LETTERS, _COLUMNS = 7, 4
_CONSTANTS = {"0 >= 1": " (never true)", "0 >= 0": " (always true)"}


def blocks_html(blocks: Iterable[Block], in_panel: bool = False) -> Markup:
    """Blocks as HTML."""
    adapted = [for_page(each, in_panel) if isinstance(each, Text | Formula) else each for each in blocks]
    return Markup(html_blocks(adapted, PANEL))


panel_html = partial(blocks_html, in_panel=True)


def for_page(inline: Inline, in_panel: bool) -> Any:
    """A line for the page. In a panel, a long rule is cut, and a rule with no weights is explained."""
    match inline:
        case Text(parts, tone, apart):
            return Text(*(for_page(part, in_panel) for part in parts), tone=tone, apart=apart)
        case str() if (start := inline.find("\n  ")) >= 0:
            # Indented lines are set in monospace, as on a terminal, so that a `^` stands under its letter.
            return Text(inline[:start], Text(inline[start:], tone=Tone.CODE))
        case Formula(text) if in_panel and len(text) > SHOWN_RULE_LETTERS:
            rest = Text(f" … ({plural(len(text), 'letter')} in all)", tone=Tone.QUIET)
            return Text(replace(inline, text=text[:SHOWN_RULE_LETTERS].rpartition(" ")[0]), rest)
        case Formula(text) if in_panel and text in _CONSTANTS:
            return Text(inline, Text(_CONSTANTS[text], tone=Tone.QUIET))
    return inline


class PanelVerdict(NamedTuple):
    """A `value` with its `verb`, and a line of `detail`. `evidence` changes whenever the panel does."""

    value: str
    detail: str = ""
    tone: Tone = Tone.QUIET
    evidence: str = ""
    verb: str = ""


_UNKNOWN = PanelVerdict("Not computed")


def _count_verdict(summary: SpaceSummary, verb: str, detail: str, evidence: str) -> PanelVerdict:
    if summary.fits is None:
        return _UNKNOWN
    count = "None" if not summary.fits else "Some" if summary.count is None else readable(summary.count, 9)
    count = count if len(count) <= 12 else "Very many"
    if verb == "fit" and count in ("None", "1"):
        verb = "fits"
    return PanelVerdict(count, detail, Tone.of(summary.fits), evidence, verb)


def _tree_verdict(exploration: Exploration) -> PanelVerdict:
    if not len(exploration.data):
        return PanelVerdict("No examples")
    if (tree := exploration.tree) is None:
        return _UNKNOWN
    detail = f"depth {tree.depth:,}"
    if tree.errors:
        detail += f", {plural(tree.errors, 'error')}"
    return PanelVerdict(plural(tree.leaves, "leaf", "leaves"), detail, Tone.STRONG, str(tree.one_line()))


def _separator_verdict(exploration: Exploration) -> PanelVerdict:
    if (separation := exploration.separation) is None:
        return _UNKNOWN
    if certificate := separation.certificate:
        rows = sorted(certificate.positive | certificate.negative)
        return PanelVerdict("Not separable", f"{len(rows):,} rows show it", Tone.NEGATIVE, str(rows))
    rule, weights = str(separation.rule), sum(map(bool, (separation.weights or {}).values()))
    detail = rule if len(rule) <= _RULE_LETTERS else plural(weights, "weight")
    if not weights:
        detail = "one class only" if len(exploration.data) else "no examples"
    return PanelVerdict("Separable", detail, Tone.POSITIVE, rule)


class Panel(NamedTuple):
    """HTML: a `lead` on top, and a `figure` with an `aside`. `rows` are the rows that it cites.

    The browser shows the `summary` where there is no figure, or no room for it at a size that can be read.
    """

    lead: str
    figure: str = ""
    aside: str = ""
    summary: str = ""
    rows: Sequence[int] = ()


@dataclass(frozen=True)
class Panels:
    """The panels for some examples. They show the version space of `space`, one of those `offered`."""

    data: Dataset
    space: Space
    offered: Sequence[str]
    # The votes so far, by instance.
    votes: dict[Instance, Votes] = field(default_factory=dict)

    @cached_property
    def exploration(self) -> Exploration:
        """The usual spaces, and last the chosen one if it is not among them."""
        spaces = {name: named_space(name) for name in explored(self.data.domain)}
        with timed("exploring", 0.6):
            return explore(self.data, (spaces | {self.space.name: self.space}).values())

    @cached_property
    def summary(self) -> SpaceSummary:
        """What is known of the chosen space."""
        return next(each for each in self.exploration.spaces or () if each.name == self.space.name)

    @cached_property
    def verdicts(self) -> dict[str, PanelVerdict]:
        """Each panel's verdict in a few words."""
        spaces, chosen = self.exploration.spaces or (), self.summary
        # A space that was not computed may or may not have a consistent hypothesis.
        least, most = sum(bool(each.fits) for each in spaces), sum(each.fits is not False for each in spaces)
        fitting = f"in {least if least == most else f'{least}–{most}'} of {len(spaces)} spaces"
        counts = " ".join(readable(each.parts.count.known) for each in spaces)
        every = next(each for each in spaces if each.name == "all")
        return {
            "spaces": _count_verdict(every, "fit", fitting, counts),
            "lattice": _count_verdict(chosen, "left", chosen.name, str(chosen.parts.simplest.known)),
            "tree": _tree_verdict(self.exploration),
            "separator": _separator_verdict(self.exploration),
        }

    @cached_property
    def lattice(self) -> Panel:
        """The version space between S and G, or the rows that leave it empty."""
        summary = self.summary
        lead = _computed("counting the version space", lambda: _count(summary))
        if not summary.fits:
            return Panel(lead, summary=panel_html(_closest(summary)), rows=summary.parts.conflict.known or ())
        figure = _computed("drawing the version space", lambda: _diagram(summary))
        return Panel(lead, figure, summary=_computed("finding S and G", lambda: _boundaries(summary)))

    @cached_property
    def tree(self) -> Panel:
        """The ID3 tree beside its DNF."""
        if not len(self.data):
            return Panel(panel_html([Text("There are no examples to grow a tree from.", tone=Tone.QUIET)]))
        if (tree := self.exploration.tree) is None:
            return Panel(_not_computed(self.exploration.parts["tree"].error))
        (graph,), terms = tree.beside_dnf(leaves=PANEL_LEAVES).stacks
        assert isinstance(graph, Graph)
        lines = Markup("").join(
            Markup('<div class="branch" style="--depth: {}">{}</div>').format(depth, panel_html([line]))
            for depth, line in graph.lines()
        )
        figure = _computed("drawing the tree", lambda: [graph])
        return Panel(panel_html([Text(tree.size_phrase())]), figure, panel_html(terms), lines)

    @cached_property
    def separator(self) -> Panel:
        """The separator with its weights, or the certificate with its sums."""
        if (separation := self.exploration.separation) is None:
            return Panel(_not_computed(self.exploration.parts["separable"].error))
        headline, *reason = separation.summary()
        figure = _computed("drawing the separator", lambda: map(_compact, separation.plots()))
        if isinstance(evidence := separation.evidence, Separator):
            return Panel(panel_html([headline]), figure, panel_html(self._weights(evidence)))
        sums = [] if figure or evidence.is_contradiction else addition(evidence, self.data, PANEL_LINES)
        rows = sorted(evidence.positive | evidence.negative)
        return Panel(panel_html([headline]), figure, panel_html([*reason, *sums]), rows=rows)

    def _weights(self, separator: Separator) -> Iterator[Block]:
        weights = [[name, decimal(weight)] for name, weight in separator.weights.items() if weight]
        if not weights:
            missing = "negative" if self.data.positive.any() else "positive"
            yield Text(f"No example is {missing}, so a constant rule is enough: every weight can be 0.")
            return
        yield Text(f"Positive if the weighted sum is at least {decimal(separator.threshold)}.")
        starts = range(0, min(len(weights), 3 * PANEL_LINES), PANEL_LINES)
        yield Columns([[Table(["feature", "weight"], weights[n : n + PANEL_LINES], "lr")] for n in starts])
        yield from and_more(len(weights) - 3 * PANEL_LINES, "weight", advice="")
        if len(weights) < len(separator.weights):
            yield Text("The other weights are 0.", tone=Tone.QUIET)


def _computed(task: str, blocks: Callable[[], Iterable[Block]]) -> Markup:
    """Some blocks, if half the time left is enough for them, and else the reason."""
    try:
        with timed(task, 0.5):
            return panel_html(blocks())
    except HypspaceError as error:
        return _not_computed(error)


def _not_computed(reason: object) -> Markup:
    return panel_html([Text(f"Not computed: {reason}.", tone=Tone.QUIET)])


def _count(summary: SpaceSummary) -> Iterator[Block]:
    if not summary.versions.fits:
        yield Text("No hypothesis of this space is consistent with the examples.", tone=Tone.NEGATIVE)
        yield Text(f"The version space becomes empty at row {summary.versions.collapse}.")
    elif summary.count is None or summary.size is None:
        yield Text(Text("Some", tone=Tone.POSITIVE), " hypotheses are left, but they are not counted")
    else:
        count = Text(readable(summary.count, digits=18), tone=Tone.POSITIVE)
        yield Text(count, f" of {readable(summary.size, digits=18)} hypotheses left")


def _closest(summary: SpaceSummary) -> Iterator[Block]:
    if closest := summary.closest:
        title = "The closest rule" if closest.proven else "The best rule found"
        yield Text(f"{title} makes {plural(closest.errors, 'error')}:", tone=Tone.STRONG)
        yield closest.rule.formula()


def _diagram(summary: SpaceSummary) -> Iterator[Block]:
    versions = summary.versions
    if own := versions.space.figure(versions):
        yield _compact(own)
    elif summary.count is not None and summary.count <= PANEL_HYPOTHESES:
        yield versions._lattice().figure(versions.space.names(versions.domain))


def _boundaries(summary: SpaceSummary) -> Iterator[Block]:
    if summary.name == "all":
        # As rules, these two would list every example.
        yield Text(Text("S", tone=Tone.STRONG), " accepts the positive examples, and nothing else.")
        yield Text(Text("G", tone=Tone.STRONG), " accepts everything but the negative examples.")
        yield Text("Every labelling of the other instances lies between them.")
    elif summary.count is None:
        if (witness := summary.versions.witness) is not None:
            yield from (Text("One of them", tone=Tone.STRONG), witness.formula())
    else:
        for title, side in (("S, the most specific", "specific"), ("G, the most general", "general")):
            members = getattr(summary.versions, side)
            yield Text(title, tone=Tone.STRONG)
            yield from (rule.formula() for rule in islice(members, PANEL_LINES))
            if members.count > PANEL_LINES:
                yield Text(f"… {readable(members.count)} in all", tone=Tone.QUIET)


def _compact(figure: Block) -> Block:
    """A plot without its title, which the panel's lead repeats, and with its text larger beside its axes."""
    return replace(figure, title="", scale=0.7) if isinstance(figure, Plot) else figure


class BoardVotes(NamedTuple):
    """The votes on each instance without a label, a `note` on what they mean, and the `reason` for none.

    A tally has them as `3:1`, as a cell has room for them, and as the percentage that accepts.
    """

    tallies: dict[Instance, tuple[str, str, int]]
    note: str
    reason: str = ""


def votes_on(board: Board, panels: Panels) -> BoardVotes:
    """The votes as counts, or as percentages if some counts are too long for their cells."""
    instances = list(dict.fromkeys(cell.instance for cell in board.cells if not cell.classes))
    if not instances:
        return BoardVotes({}, "Every instance that is listed has a label.")
    versions = panels.summary.versions
    try:
        with timed("counting votes", 0.5):
            if not versions:
                return BoardVotes({}, "No hypothesis is left to vote.")
            for instance in instances[:BOARD_INSTANCES]:
                panels.votes[instance] = panels.votes.get(instance) or versions.votes(instance)
    except HypspaceError as error:
        if instances[0] not in panels.votes:
            return BoardVotes({}, f"The votes of {panels.space.name} are not counted.", str(error))
    votes = [panels.votes[each] for each in takewhile(panels.votes.__contains__, instances)]
    counts = [f"{readable(each.positive)}:{readable(each.negative)}" for each in votes]
    room = _LETTERS if board.across is None or len(board.across.values) <= _COLUMNS else 3
    has_room = max(map(len, counts)) <= room
    percents = [_percent(each.positive, each.negative) for each in votes]
    shorts = counts if has_room else [f"{percent}{'%' if room > 3 else ''}" for percent in percents]
    tallies = dict(zip(instances, zip(counts, shorts, percents, strict=True), strict=False))
    scope = f", on the first {len(votes)} without a label" if len(votes) < len(instances) else ""
    return BoardVotes(tallies, f"Votes of {panels.space.name}, {'+ to −' if has_room else '% for +'}{scope}")


def _percent(positive: Count, negative: Count) -> int:
    """The share that accepts, rounded, but to 0 or 100 only if the vote is unanimous.

    >>> _percent(1, 2), _percent(1, 999), _percent(0, 5)
    (33, 1, 0)
    """
    if positive == 0 or negative == 0:
        return 100 if negative == 0 else 0
    if isinstance(positive, int) and isinstance(negative, int):
        return min(max(round(100 * positive / (positive + negative)), 1), 99)
    # Only counts of all functions are too large for an int, and those split evenly.
    return 50
