"""Where rules that fit the same examples disagree. This is why a rule that fits could still be wrong."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from hypspace.data import Codes, Dataset, Domain, Instance
from hypspace.limits import TRIED_INSTANCES, Part, check_time
from hypspace.logic.comparing import accepted_instance
from hypspace.logic.evaluation import evaluate
from hypspace.logic.rules import Rule, all_of, any_of
from hypspace.report import Block, Inline, Table, Text, Tone
from hypspace.report.numbers import plural, readable

# When the domain is too large to try in full: the instances near the examples that are tried, and then the
# work for an exact search.
PROBES, DISPUTE_WORK = 600, 200_000
# The most letters of rules in one line.
_WIDTH = 85
COMPARING = "comparing the rules that fit"


@dataclass(frozen=True)
class Disagreement:
    """Some `instances` on which `rules` differ, and for each what every rule says.

    `count` is the number of all such instances, where the domain is small enough to try each.
    """

    names: tuple[str, ...]
    rules: tuple[Rule, ...]
    instances: tuple[Instance, ...]
    verdicts: tuple[tuple[bool, ...], ...]
    count: int | None

    def facts(self, domain: Domain) -> dict[str, Any]:
        """The disagreement for JSON."""
        pairs = zip(map(domain.spell, self.instances), self.verdicts, strict=True)
        instances = [{"instance": instance, "says": list(says)} for instance, says in pairs]
        rules = dict(zip(self.names, map(str, self.rules), strict=True))
        return {"rules": rules, "count": self.count, "instances": instances}


def find_disagreement(rules: Mapping[str, Rule], data: Dataset, limit: int) -> Disagreement | None:
    """Compare named rules that all fit, if there are any. Of those that say the same, the first is kept."""
    if not rules:
        return None
    if len(rules) == 1:
        return Disagreement(tuple(rules), tuple(rules.values()), (), (), 0)
    domain, complete = data.domain, data.domain.size <= TRIED_INSTANCES
    codes = domain.all_codes() if complete else _near(data)
    predictions = _predictions(rules, data, codes)
    if len(predictions) == 1 and not complete:
        dispute = any_of(rules.values()) & ~all_of(rules.values())
        search = Part(COMPARING, lambda: accepted_instance(dispute, domain))
        disputed = search.within(DISPUTE_WORK)
        codes = domain.encode([] if disputed is None else [disputed])
        predictions, complete = _predictions(rules, data, codes), search.is_known and disputed is None
    votes = np.array(list(predictions.values())).T
    indices = np.flatnonzero(votes.any(axis=1) & ~votes.all(axis=1))
    shown = _varied(indices, votes, limit)
    return Disagreement(
        tuple(predictions),
        tuple(rules[name] for name in predictions),
        tuple(map(domain.decode, codes[shown])),
        tuple(map(tuple, votes[shown].tolist())),
        len(indices) if complete else None,
    )


def _varied(indices: np.ndarray, votes: np.ndarray, limit: int) -> list[int]:
    """Some of the indices, showing each way in which the rules split before any is shown again."""
    multiplicity: Counter[bytes] = Counter()
    ranked = []
    for index in indices.tolist():
        multiplicity[votes[index].tobytes()] += 1
        ranked.append((multiplicity[votes[index].tobytes()], index))
    return sorted(index for _, index in sorted(ranked)[:limit])


def _predictions(rules: Mapping[str, Rule], data: Dataset, codes: Codes) -> dict[str, np.ndarray]:
    predictions: dict[str, np.ndarray] = {}
    for name, rule in rules.items():
        check_time()
        says = evaluate(rule, data.domain, codes)
        if not any(np.array_equal(says, earlier) for earlier in predictions.values()):
            predictions[name] = says
    return predictions


def _near(data: Dataset) -> Codes:
    """Instances one step from the first examples: each has one feature moved by half of its values."""
    sizes = np.array([len(feature.values) for feature in data.domain], np.int32)
    steps = np.eye(min(len(sizes), PROBES), len(sizes), dtype=np.int32) * (sizes // 2)
    moved = (data.codes[: PROBES // len(steps), None] + steps) % sizes
    codes = np.unique(moved.reshape(-1, len(sizes)), axis=0)
    return codes[data.domain.possible(codes)]


def disagreement_blocks(found: Disagreement, data: Dataset) -> Iterator[Block]:
    """On how many unseen instances the rules disagree, with a few of them."""
    unseen = data.domain.size - len(set(data.first_indices.tolist()))
    if not unseen:
        yield Text(
            "The examples have every combination of the table's values, so the rules that fit can disagree "
            "only on other numbers."
            if data.domain.has_numbers
            else "Every instance is among the examples, so the rules that fit cannot disagree."
        )
        return
    instances = plural(unseen, "unseen instance")
    if len(found.rules) == 1:
        yield Text(
            Text("We could still be wrong.", tone=Tone.STRONG),
            f" Whatever fits the examples only guesses on the {instances}.",
        )
        return
    some = "some" if found.count is None else readable(found.count)
    yield Text(
        Text("We could be wrong.", tone=Tone.STRONG),
        f" These rules all fit, yet they disagree on {some} of the {instances}",
        ":" if found.count == len(found.instances) else ", such as:" if found.instances else ".",
    )
    if found.instances:
        yield _disputes(found, data)


def _disputes(found: Disagreement, data: Dataset) -> Table:
    """A column for each rule, headed by the rule itself where there is room, and else by its space."""
    shown, title = [data.domain.show(instance) for instance in found.instances], "instance"
    used = data.domain.only({name for rule in found.rules for name in rule.features})
    if max(map(len, shown)) > _WIDTH and len(", ".join(used.names)) < _WIDTH // 2:
        title = ", ".join(used.names)
        indices = [data.domain.names.index(name) for name in used.names]
        shown = [used.show(tuple(instance[index] for index in indices)) for instance in found.instances]
    has_room = max(map(len, shown)) + sum(len(str(rule)) for rule in found.rules) <= _WIDTH
    header: list[Inline] = [rule.formula() for rule in found.rules] if has_room else list(found.names)
    rows: list[list[Inline]] = [
        [instance, *(Text(data.target.spell(says), tone=Tone.of(says)) for says in verdicts)]
        for instance, verdicts in dict(zip(shown, found.verdicts, strict=True)).items()
    ]
    return Table([title, *header], rows, align="l" + "c" * len(header))
