"""Binary decision diagrams (Bryant, 1986), on oxidd and within our limits.

One operation cannot be interrupted. So the clock is read between operations, and the limit on nodes
bounds the overrun.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from oxidd.bdd import BDDFunction, BDDManager
from oxidd.util import BooleanOperator, DDMemoryError

from hypspace.errors import LimitError
from hypspace.limits import check_time, max_nodes
from hypspace.limits.versions import DIAGRAM_CACHE, DIAGRAM_VARIABLES


class Diagrams:
    """Makes Boolean functions of some variables. These count from 0, which is at the top of a diagram.

    >>> diagrams = Diagrams(3)
    >>> either = diagrams.variable(0) | diagrams.variable(2)
    >>> either.count(), either.pick()
    (6, [False, False, True])
    """

    def __init__(self, variables: int) -> None:
        if variables > DIAGRAM_VARIABLES:
            raise LimitError(
                f"this needs a decision diagram of {variables:,} variables, and the limit is "
                f"{DIAGRAM_VARIABLES:,}; use fewer features, or fewer values"
            )
        self.variables, self._capacity = variables, max_nodes()
        self._manager = BDDManager(self._capacity, DIAGRAM_CACHE, 1)
        self._manager.add_vars(variables)

    @property
    def true(self) -> "Diagram":
        """True everywhere."""
        return Diagram(self, self._manager.true())

    @property
    def false(self) -> "Diagram":
        """False everywhere."""
        return Diagram(self, self._manager.false())

    def constant(self, value: bool) -> "Diagram":
        """True or false everywhere."""
        return self.true if value else self.false

    def variable(self, number: int, value: bool = True) -> "Diagram":
        """True where a variable has a value."""
        return self._apply(self._manager.var if value else self._manager.not_var, number)

    def cube(self, values: Mapping[int, bool]) -> "Diagram":
        """True where some variables have given values."""
        return self.all_of([self.variable(number, values[number]) for number in sorted(values)])

    def all_of(self, parts: Sequence["Diagram"]) -> "Diagram":
        """The conjunction. It is cheapest if the parts come in the order of their variables."""
        whole = self.true
        for part in reversed(parts):
            whole &= part
        return whole

    def any_of(self, parts: Sequence["Diagram"]) -> "Diagram":
        """The disjunction. It is cheapest if the parts come in the order of their variables."""
        whole = self.false
        for part in reversed(parts):
            whole |= part
        return whole

    def at_least(self, parts: Sequence["Diagram"]) -> Iterator["Diagram"]:
        """True where at least one of the parts holds, then at least two, and so on up to all."""
        # The i-th speaks of the last parts alone: of as many as have to hold, and i more.
        fewer = [self.true] * len(parts)
        for least in range(1, len(parts) + 1):
            enough = [self.false]
            for part, rest in zip(reversed(parts[: len(parts) - least + 1]), fewer, strict=False):
                enough.append(part.ite(rest, enough[-1]))
            fewer = enough[1:]
            yield enough[-1]

    def _apply(self, operation: Callable[..., BDDFunction], *operands: Any) -> "Diagram":
        check_time()
        for _ in range(2):
            try:
                return Diagram(self, operation(*operands))
            except DDMemoryError:
                self._manager.gc()
                check_time()
        raise LimitError(
            f"a decision diagram outgrew the limit of {self._capacity:,} nodes; raise it with --max-nodes"
        )


@dataclass(slots=True, unsafe_hash=True)
class Diagram:
    """A Boolean function, with `&`, `|`, `^` and `~`. Equal functions are `==`; one that can hold is true."""

    _owner: Diagrams
    _node: BDDFunction

    def __and__(self, other: "Diagram") -> "Diagram":
        return self._owner._apply(self._node.__and__, other._node)

    def __or__(self, other: "Diagram") -> "Diagram":
        return self._owner._apply(self._node.__or__, other._node)

    def __xor__(self, other: "Diagram") -> "Diagram":
        return self._owner._apply(self._node.__xor__, other._node)

    def __invert__(self) -> "Diagram":
        return self._owner._apply(self._node.__invert__)

    def __sub__(self, other: "Diagram") -> "Diagram":
        return self._owner._apply(other._node.imp_strict, self._node)

    def __bool__(self) -> bool:
        return self._node.satisfiable()

    def ite(self, then: "Diagram", otherwise: "Diagram") -> "Diagram":
        """`then` where this function holds, and `otherwise` elsewhere."""
        return self._owner._apply(self._node.ite, then._node, otherwise._node)

    def exists(self, variables: "Diagram", also: "Diagram | None" = None) -> "Diagram":
        """True where some values of `variables` (a cube of true ones) make this hold, and `also` that."""
        both = (self if also is None else also)._node
        return self._owner._apply(self._node.apply_exists, BooleanOperator.AND, both, variables._node)

    def count(self) -> int:
        """The number of assignments to all the variables that make this true."""
        check_time()
        return self._node.sat_count(self._owner.variables)

    def pick(self) -> list[bool] | None:
        """The first assignment that makes this true, if any does."""
        chosen = next(self.assignments(range(self._owner.variables)), None)
        return None if chosen is None else list(chosen.values())

    def assignments(self, variables: Iterable[int]) -> Iterator[dict[int, bool]]:
        """The ways to make this true, false before true, given all the variables that it depends on."""
        numbers = sorted(variables)
        values: list[bool] = []
        waiting = [(0, False, self._node)] if self else []
        while waiting:
            depth, value, node = waiting.pop()
            values[depth:] = [value]
            if depth == len(numbers):
                check_time()
                yield dict(zip(numbers, values[1:], strict=True))
                continue
            high, low = _branches(node, numbers[depth])
            waiting += [(depth + 1, way, to) for way, to in ((True, high), (False, low)) if to.satisfiable()]

    def assignments_at(self, ranks: Iterable[int], variables: Iterable[int]) -> Iterator[dict[int, bool]]:
        """The `assignments` at some places in their order, found by counting instead of listing."""
        numbers, counts = sorted(variables), self._counts()
        for rank in ranks:
            check_time()
            node, chosen = self._node, {}
            for depth, number in enumerate(numbers):
                high, low = _branches(node, number)
                below = counts[low] >> (self._owner.variables - len(numbers) + depth + 1)
                chosen[number] = rank >= below
                node, rank = (high, rank - below) if chosen[number] else (low, rank)
            yield chosen

    def _counts(self) -> dict[BDDFunction, int]:
        """The `count` of every node."""
        counts = {self._owner.false._node: 0, self._owner.true._node: 1 << self._owner.variables}
        waiting = [self._node]
        while waiting:
            check_time()
            node = waiting.pop()
            if node not in counts:
                high, low = node.cofactors() or ()
                if high in counts and low in counts:
                    counts[node] = (counts[high] + counts[low]) >> 1
                else:
                    waiting += [node, high, low]
        return counts


def _branches(node: BDDFunction, variable: int) -> tuple[BDDFunction, BDDFunction]:
    """What is left if a variable, which is not below the node's own, is true and if it is false."""
    return (node.node_var() == variable and node.cofactors()) or (node, node)
