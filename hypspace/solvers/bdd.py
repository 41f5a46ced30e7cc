"""Binary decision diagrams (Bryant, 1986), on oxidd, kept within our limits."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, reduce
from itertools import accumulate, chain, pairwise
from operator import and_, or_
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakValueDictionary

from hypspace.errors import LimitError
from hypspace.limits import MORE_NODES, check_time, is_counting_work, max_nodes
from hypspace.solvers.worker import Worker

if TYPE_CHECKING:
    from oxidd.bdd import BDDFunction, BDDManager

# Variables of one decision diagram. Its operations recurse this deep.
DIAGRAM_VARIABLES = 20_000
# Nodes that diagrams have room for at first. The room grows up to the node limit.
FIRST_DIAGRAM_NODES = 1 << 17
# Past any of these, operations run in a thread of their own: they may be too deep, or take too long. The last
# is nodes times variables, since what the cache forgets is worked out again at every level.
SHALLOW_DIAGRAM_VARIABLES = 4_000
QUICK_DIAGRAM_NODES = 1 << 19
QUICK_DIAGRAM_AREA = 1 << 24
# The stack of that thread, and of oxidd's own.
DIAGRAM_STACK_BYTES = 1 << 24

T = TypeVar("T")
_NODES_PER_WORK = 3
# The work of one operation. A deep one also has to be handed to its thread.
_SHALLOW_WORK, _DEEP_WORK = 10, 80


class Diagrams:
    """Makes Boolean functions of some variables. These count from 0, which is at the top of a diagram.

    One operation cannot be interrupted, and takes exponential time if its cache is much smaller than its
    result. So oxidd's manager has as much cache as capacity, which starts small and grows. The clock is read
    between operations. On large diagrams they run in a `Worker`, which can be abandoned when time is up.

    >>> diagrams = Diagrams(3)
    >>> either = diagrams.variable(0) | diagrams.variable(2)
    >>> either.count(), next(either.assignments())
    (6, [False, False, True])
    """

    def __init__(self, variables: int) -> None:
        if variables > DIAGRAM_VARIABLES:
            raise LimitError(
                f"this needs a decision diagram of {variables:,} variables, and the limit is "
                f"{DIAGRAM_VARIABLES:,}; use fewer features, or fewer values"
            )
        self.variables, self._limit = variables, max_nodes()
        self._capacity = min(FIRST_DIAGRAM_NODES, self._limit)
        self._manager = self._new_manager(self._capacity)
        self._in_use: WeakValueDictionary[int, Diagram] = WeakValueDictionary()
        self._lock = Lock()

    @property
    def true(self) -> "Diagram":
        """True everywhere."""
        return self.make(lambda: self._manager.true())

    @property
    def false(self) -> "Diagram":
        """False everywhere."""
        return self.make(lambda: self._manager.false())

    def variable(self, number: int, value: bool = True) -> "Diagram":
        """True where a variable has a value."""
        return self.make(lambda: (self._manager.var if value else self._manager.not_var)(number))

    def cube(self, values: Mapping[int, bool]) -> "Diagram":
        """True where some variables have given values."""
        return self.all_of([self.variable(number, values[number]) for number in sorted(values)])

    def all_of(self, parts: Sequence["Diagram"]) -> "Diagram":
        """The conjunction. It is cheapest if the parts come in the order of their variables."""
        return reduce(and_, reversed(parts), self.true)

    def any_of(self, parts: Sequence["Diagram"]) -> "Diagram":
        """The disjunction. It is cheapest if the parts come in the order of their variables."""
        return reduce(or_, reversed(parts), self.false)

    def at_least(self, parts: Sequence[Any], *, on_nodes: bool = False) -> Iterator[Any]:
        """True where at least one of the parts holds, then at least two, and so on up to all."""
        true, false = (self._manager.true(), self._manager.false()) if on_nodes else (self.true, self.false)
        # In round m, `fewer[i]` is true where at least m - 1 of the last m - 1 + i parts hold.
        fewer = [true] * len(parts)
        for least in range(1, len(parts) + 1):
            enough = [false]
            for part, rest in zip(reversed(parts[: len(parts) - least + 1]), fewer, strict=False):
                enough.append(part.ite(rest, enough[-1]))
            fewer = enough[1:]
            yield enough[-1]

    def at_least_m(self, is_m: Sequence["Diagram"], parts: Sequence["Diagram"]) -> "Diagram":
        """True where, for some m from 0, `is_m[m]` and at least m of the parts hold.

        It is one operation on oxidd's nodes, which is three times as quick as a `Diagram` for each step.
        """

        def operation() -> "BDDFunction":
            whole, enough = is_m[0].node, self.at_least([part.node for part in parts], on_nodes=True)
            for chosen, reached in zip(is_m[1:], enough, strict=False):
                check_time(work=0)
                whole |= chosen.node & reached
            return whole

        check_time(work=len(parts) * min(len(parts), len(is_m)))
        return self.make(operation)

    def exactly(self, parts: Sequence["Diagram"]) -> Iterator["Diagram"]:
        """True where none of the parts holds, then exactly one, and so on up to all."""
        enough = chain([self.true], self.at_least(parts), [self.false])
        return (so_many - more for so_many, more in pairwise(enough))

    def make(self, operation: Callable[[], "BDDFunction"]) -> "Diagram":
        """The result of an operation on oxidd's nodes. The manager grows until the operation has room."""
        check_time(work=_DEEP_WORK if self.variables > SHALLOW_DIAGRAM_VARIABLES else _SHALLOW_WORK)
        with self._lock:
            moved = False
            while True:
                try:
                    made = Diagram(self, self.run(operation))
                    break
                except MemoryError:
                    if moved and self._capacity == self._limit:
                        outgrown = f"a decision diagram outgrew the limit of {self._limit:,} nodes"
                        raise LimitError(outgrown, MORE_NODES) from None
                self._move(self._next_capacity(moved))
                moved = True
            self._in_use[id(made)] = made
        return made

    def _next_capacity(self, is_collected: bool) -> int:
        """Four times as much. Where work is counted, a large store grows only if garbage is not the cause."""
        larger = min(4 * self._capacity, self._limit)
        if is_counting_work() and larger > QUICK_DIAGRAM_NODES:
            if not is_collected:
                return self._capacity
            check_time(work=larger)
        return larger

    def run(self, operation: Callable[[], T]) -> T:
        """Call oxidd, which recurses once for each variable."""
        is_large = self.variables > SHALLOW_DIAGRAM_VARIABLES or self._capacity > QUICK_DIAGRAM_NODES
        is_large = is_large or self._manager.num_inner_nodes() * self.variables > QUICK_DIAGRAM_AREA
        return self._worker.run(operation) if is_large else operation()

    @cached_property
    def _worker(self) -> Worker:
        return Worker(DIAGRAM_STACK_BYTES)

    def _move(self, capacity: int) -> None:
        """Collect garbage, or copy to a larger manager. oxidd can copy only by way of a file."""
        from oxidd.util import DDDMPFile

        check_time()
        if capacity == self._capacity:
            self.run(self._manager.gc)
            return
        manager, diagrams = self._new_manager(capacity), list(self._in_use.values())

        def copy() -> list["BDDFunction"]:
            with TemporaryDirectory() as folder:
                path = Path(folder, "diagrams")
                self._manager.export_dddmp(path, [diagram.node for diagram in diagrams])
                with DDDMPFile(path) as file:
                    nodes = manager.import_dddmp(file)
            return nodes

        for diagram, node in zip(diagrams, self.run(copy), strict=True):
            diagram.node = node
        self._manager, self._capacity = manager, capacity

    def _new_manager(self, capacity: int) -> "BDDManager":
        try:
            from oxidd.bdd import BDDManager
        except ImportError:
            raise LimitError(
                "this needs decision diagrams, which are not computed here (in the browser); "
                "use a smaller table, or install hypspace on your computer"
            ) from None
        # Each manager starts a thread, whose stack would otherwise take 1 GiB of address space.
        os.environ.setdefault("OXIDD_STACK_SIZE", str(DIAGRAM_STACK_BYTES))
        manager = BDDManager(capacity, capacity, 1)
        manager.add_vars(self.variables)
        return manager


class Diagram:
    """A Boolean function, with `&`, `|`, `^` and `~`. Equal functions are `==`; one that can hold is true."""

    __slots__ = ("__weakref__", "node", "store")

    def __init__(self, store: Diagrams, node: "BDDFunction") -> None:
        # When the store grows, it replaces the node.
        self.store, self.node = store, node

    def __and__(self, other: "Diagram") -> "Diagram":
        return self.store.make(lambda: self.node & other.node)

    def __or__(self, other: "Diagram") -> "Diagram":
        return self.store.make(lambda: self.node | other.node)

    def __xor__(self, other: "Diagram") -> "Diagram":
        return self.store.make(lambda: self.node ^ other.node)

    def __invert__(self) -> "Diagram":
        return self.store.make(lambda: ~self.node)

    def __sub__(self, other: "Diagram") -> "Diagram":
        return self.store.make(lambda: other.node.imp_strict(self.node))

    def __bool__(self) -> bool:
        return self.node.satisfiable()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Diagram) and self.node == other.node

    def __hash__(self) -> int:
        # A node's own hash changes when it moves to another store.
        cube = self.store.run(self.node.pick_cube)
        return hash((self.size(), tuple(cube or ())))

    def ite(self, then: "Diagram", otherwise: "Diagram") -> "Diagram":
        """`then` where this function holds, and `otherwise` elsewhere."""
        return self.store.make(lambda: self.node.ite(then.node, otherwise.node))

    def exists(self, variables: Iterable[int]) -> "Diagram":
        """True where some values of `variables` make this hold."""
        cube = self.store.cube(dict.fromkeys(variables, True))
        return self.store.make(lambda: self.node.exists(cube.node))

    def size(self) -> int:
        """The number of nodes."""
        return self.store.run(self.node.node_count)

    def count_work(self) -> None:
        """Count the nodes as work, which unlike the time of an operation is the same in every run."""
        check_time(work=10 + self.size() // _NODES_PER_WORK if is_counting_work() else 0)

    def count(self) -> int:
        """The number of assignments to all the variables that make this true."""
        self.count_work()
        return self.store.run(lambda: self.node.sat_count(self.store.variables))

    def assignments(self) -> Iterator[list[bool]]:
        """The values of all the variables that make this true, false before true."""
        values: list[bool] = []
        waiting = [(0, False, self.node)] if self else []
        while waiting:
            depth, value, node = waiting.pop()
            values[depth:] = [value]
            if depth == self.store.variables:
                check_time()
                yield values[1:]
                continue
            high, low = _branches(node, depth)
            waiting += [(depth + 1, way, to) for way, to in ((True, high), (False, low)) if to.satisfiable()]

    def assignments_at(self, ranks: Iterable[int]) -> Iterator[list[bool]]:
        """The `assignments` at some indices in their order, found by counting instead of listing."""
        root = self.node
        counts = _counts(root, self.store.variables)
        for rank in ranks:
            check_time()
            node, values = root, []
            for variable in range(self.store.variables):
                high, low = _branches(node, variable)
                below = counts[low] >> (variable + 1)
                values.append(rank >= below)
                node, rank = (high, rank - below) if values[-1] else (low, rank)
            yield values


class BitField:
    """Variables that hold a number: one for each of some of its `bits`, the highest on top. Others are 0."""

    def __init__(self, diagrams: Diagrams, bits: Sequence[int], first: int) -> None:
        self.diagrams, self.variables = diagrams, range(first, first + len(bits))
        self.bits = dict(zip(reversed(bits), self.variables, strict=True))

    @classmethod
    def in_a_row(cls, bits_of_each: Sequence[Sequence[int]]) -> tuple[Diagrams, list["BitField"]]:
        """New diagrams whose variables are some fields, from the top down."""
        *firsts, variables = accumulate(map(len, bits_of_each), initial=0)
        diagrams = Diagrams(variables)
        return diagrams, [cls(diagrams, *each) for each in zip(bits_of_each, firsts, strict=True)]

    def has(self, bit: int) -> Diagram:
        """True where a bit of the number is set."""
        return self.diagrams.variable(self.bits[bit]) if bit in self.bits else self.diagrams.false

    def equal_to(self, number: int) -> Diagram:
        """True where the field holds a number."""
        return self.diagrams.cube({variable: bool(number >> bit & 1) for bit, variable in self.bits.items()})

    @cached_property
    def nonzero(self) -> Diagram:
        """True where some bit is set."""
        return ~self.equal_to(0)

    def read(self, assignment: Sequence[bool]) -> int:
        """The number in an assignment to all the variables."""
        return sum(1 << bit for bit, variable in self.bits.items() if assignment[variable])


def _counts(root: "BDDFunction", variables: int) -> dict["BDDFunction", int]:
    """The `count` of every node."""
    counts, waiting = {root.manager.false(): 0, root.manager.true(): 1 << variables}, [root]
    while waiting:
        check_time()
        node = waiting.pop()
        if node not in counts:
            high, low = _branches(node, node.node_var() or 0)
            if high in counts and low in counts:
                counts[node] = (counts[high] + counts[low]) >> 1
            else:
                waiting += [node, high, low]
    return counts


def _branches(node: "BDDFunction", variable: int) -> tuple["BDDFunction", "BDDFunction"]:
    """What is left if a variable, which is not below the node's own, is true and if it is false."""
    return (node.node_var() == variable and node.cofactors()) or (node, node)
