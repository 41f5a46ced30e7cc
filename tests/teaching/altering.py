"""For each kind of question, a small change that makes a right answer wrong."""

from fractions import Fraction

import hypspace as hs
from hypspace.teaching.answers import write_instance


def altered(question):
    key, data = str(question.key), question.data
    if key == "none":
        return write_instance(data[0].instance, data.domain) if question.kind == "shattered-set" else "true"
    match question.kind:
        case "size" | "count":
            return f"{key} + 1"
        case "votes":
            return "1" + key
        case "impurity" | "gain":
            return str(Fraction(key) + Fraction(1, 20))
        case "rule" | "dnf" | "tree" | "smallest-tree":
            return f"not ({key})"
        case "specific" | "general" | "shattered-set" | "variables":
            return key.rpartition(";")[0] or "none"
        case "classify":
            return data.target.positive if key == "undecided" else "undecided"
        case "collapse":
            return str(int(key.split()[1]) - 1)
        case "refute":
            return (
                f"row {next(row.number for row in data if hs.check(question.rule, data.rows([row.number])))}"
            )
        case "query":
            return write_instance(data[0].instance, data.domain)
        case "root":
            gains = hs.grow_tree(data, criterion=question.criterion.name).to_dict()["gains"]
            worst = min(data.domain.names, key=lambda name: gains.get(name, -1))
            return worst if gains.get(worst) != max(gains.values()) else "none"
        case "separate":
            return key.replace(">=", "<") if ">=" in key else f"{key} + row {data[0].number}"
        case "shatter":
            return key.rpartition(";")[0] or key.replace("+", "-")


def assert_key_passes_and_altered_answers_fail(puzzle):
    assert puzzle.questions
    for question in puzzle.questions:
        right, wrong = question.mark(str(question.key)), question.mark(altered(question))
        assert right.right is True, (question.id, right.reason)
        assert wrong.right is False, (question.id, wrong.answer)
        assert wrong.reason
