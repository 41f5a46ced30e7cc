"""What the questions about one space share."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from hypspace.limits.sizes import SHOWN
from hypspace.logic.rules import Rule
from hypspace.report import Block, Table, Text, Tone
from hypspace.report.numbers import readable
from hypspace.teaching.fields import SpaceKey
from hypspace.teaching.marks import Wrong
from hypspace.teaching.phrases import a_member, noun, require_fit, rows_named
from hypspace.teaching.question import Question
from hypspace.versions import VersionSpace


class InSpace(Question):
    """A question about the members of a space."""

    space: SpaceKey

    @cached_property
    def fits(self) -> VersionSpace:
        """The members that fit."""
        return self.space.fit(self.data)

    @property
    def members(self) -> str:
        """What several members are called."""
        return noun(self.space, 2)

    def require_member(self, rule: Rule, subject: str = "it") -> None:
        """Raise `Wrong` unless some member of the space means the same as a rule."""
        if rule not in self.space.over(self.data.domain):
            raise Wrong(f"{subject} is not {a_member(self.space)}, however it is rewritten")

    def require_fitting_member(self, rule: Rule, subject: str = "it") -> None:
        """Raise `Wrong` unless a rule is in the version space."""
        require_fit(rule, self.data, subject)
        self.require_member(rule, f"{subject} fits, but {'that' if subject == 'it' else 'it'}")

    def nothing_fits(self) -> str:
        """Why the version space is empty."""
        conflict = self.fits.conflict
        rows = f" {rows_named(conflict.rows)}" if conflict and conflict.rows else ""
        return f"no {noun(self.space)} fits{rows}"

    def listed(self) -> Iterator[Block]:
        """The members that fit, if they are few enough to read."""
        count = self.fits.count
        if not count:
            yield Text(f"N{self.nothing_fits()[1:]}.")
        elif count <= SHOWN:
            yield Table(["what fits"], [[rule.formula()] for rule in self.fits])
        else:
            yield Table(["what fits"], [[rule.formula()] for rule in islice(self.fits, 3)])
            yield Text(f"… {readable(count)} in all", tone=Tone.QUIET)
