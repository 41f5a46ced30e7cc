"""For each kind of question, a small change that makes a right answer wrong."""

import re
from fractions import Fraction

import hypspace as hs
from hypspace.logic.spellings import quoted
from hypspace.teaching.answers.instances import write_instance


def altered(question):
    key, data = str(question.key), question.data
    if key == "none":
        if question.kind in ("shattered-set", "query"):
            return write_instance(data[0].instance, data.domain)
        row, name = f"row {data[0].number}", quoted(data.domain.names[0])
        if question.kind == "edit":
            return question.typed(data[0].instance, True) if question.change == "add" else row
        return {"collapse": row, "refute": row, "root": name, "margin": "1"}.get(question.kind, "true")
    match question.kind:
        case "size" | "count" | "formula" | "pac" | "vc-dimension":
            return f"{key} + 1"
        case "choice" | "generality":
            return next(each for each in question.choices if each != key)
        case "edit":
            return "none"
        case "votes":
            return "1" + key
        case "impurity" | "gain" | "margin":
            return str(Fraction(key) + Fraction(1, 20))
        case "perceptron":
            return re.sub(r"\((-?)", r"(\g<1>1", key)
        case "rule" | "dnf":
            return f"not ({key})"
        case "tree" | "smallest-tree":
            return f"class {quoted(data[0].label)}" if len(set(data.labels)) > 1 else "false"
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
    for question in (each for each in puzzle.questions if each.kind != "open"):
        right, wrong = question.mark(str(question.key)), question.mark(altered(question))
        assert right.right is True, (question.id, right.reason)
        assert wrong.right is False and wrong.understood, (question.id, wrong.answer, wrong.reason)
        assert wrong.reason
