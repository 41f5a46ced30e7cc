"""Random choices that are the same on every machine and in every version of Python.

Python guarantees the stream of `Random(seed).random()`, and of nothing else: not `randrange`, `shuffle` or
`sample`. So each choice here is made from that stream alone.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeVar

from hypspace.data import Domain
from hypspace.errors import InputError, whole_number
from hypspace.logic import Column
from hypspace.logic.rules import And, Equals, Not, Rule, Threshold, Var, all_of, literal
from hypspace.versions import Space
from hypspace.versions.space import whole

T = TypeVar("T")

_BITS = 32


class Rng:
    """A seeded random number generator.

    >>> rng = Rng(1)
    >>> [rng.below(100) for _ in range(3)]
    [17, 97, 32]
    """

    def __init__(self, seed: int) -> None:
        self._source = random.Random(whole_number("the seed", seed))

    def below(self, bound: int) -> int:
        """One of 0 to bound - 1, each as likely as any other."""
        bits = (bound - 1).bit_length()
        words = -(-bits // _BITS)
        while True:
            number = 0
            for _ in range(words):
                number = number << _BITS | int(self._source.random() * 2**_BITS)
            number >>= words * _BITS - bits
            if number < bound:
                return number

    def shuffled(self, count: int) -> Iterator[int]:
        """0 to count - 1 in a random order, lazily (Fisher and Yates)."""
        moved: dict[int, int] = {}
        for index in range(count):
            chosen = index + self.below(count - index)
            yield moved.get(chosen, chosen)
            moved[chosen] = moved.get(index, index)

    def member(self, space: Space, domain: Domain) -> Rule:
        """A hypothesis of a space, each as likely as any other."""
        if not space.size(domain):
            raise InputError(f"the space {space.name} has no hypotheses here; give it more features")
        return whole(space, domain).drawn(lambda count: [self.below(count)])[0]

    def choice(self, items: Sequence[T]) -> T:
        """One of some items."""
        return items[self.below(len(items))]

    def like(self, rule: Rule, domain: Domain) -> Rule:
        """A rule of the same shape: features of one kind change places, and each gets other values."""
        features = [domain.features[index] for index in self.shuffled(len(domain))]
        renamed = {}
        for old in domain:
            renamed[old.name] = next(new for new in features if type(new) is type(old))
            features.remove(renamed[old.name])
        shifts = {old.name: self.below(len(renamed[old.name].values)) for old in domain}

        def redrawn(part: Any) -> Any:
            match part:
                case Var(name) | Equals(name):
                    new = renamed[name]
                    index = domain[name].values.index(getattr(part, "value", True)) + shifts[name]
                    return literal(new.name, new.values[index % len(new.values)])
                case Threshold(((weight, Column(name)),)):
                    bound = weight * Fraction(self.choice(renamed[name].values) or 0)
                    return replace(part, terms=((weight, Column(renamed[name].name)),), bound=bound)
                case Not(operand):
                    return inner.operand if isinstance(inner := redrawn(operand), Not) else Not(inner)
                case And(operands):
                    return all_of(map(redrawn, operands))
            return part.map_parts(redrawn)

        return redrawn(rule)
