"""The learners' flags, which `learn` and `compare` share."""

from dataclasses import dataclass
from typing import Annotated

from typer import Option

from hypspace.cli.options import space_flag

LEARNERS = (
    "perceptron, winnow, lms, sgd, halving:SPACE, naive-bayes, fisher, logistic, svm, knn[:K], mlp, "
    "tree[:DEPTH], majority, or best:SPACE (or just SPACE)."
)


@dataclass(frozen=True)
class LearnerOptions:
    """What can be set about a learner."""

    rate: Annotated[
        str | None, Option("--rate", metavar="R", help="The learning rate, or Winnow's factor.")
    ] = None
    decay: Annotated[bool, Option("--decay", help="lms, sgd: use the rate R/√t in pass t.")] = False
    passes: Annotated[
        int | None, Option("--passes", metavar="N", help="Stop after N passes over the rows.")
    ] = None
    zero: Annotated[
        str | None,
        Option(
            "--zero",
            metavar="mistake|positive|negative",
            help="perceptron: what a zero score is (a mistake).",
        ),
    ] = None
    start: Annotated[
        str | None, Option("--start", metavar="W1,W2,…,θ", help="The first weights, and then the threshold.")
    ] = None
    shuffle: Annotated[
        bool, Option("--shuffle", help="Take the rows in a new random order on each pass.")
    ] = False
    space: Annotated[str | None, space_flag("The space of halving or best.")] = None
