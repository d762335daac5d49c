"""Doing nothing earns nothing, and copying the public examples earns little."""

import ast

from classmark.assignment.checks import Checks
from classmark.assignment.reference import starters_of
from classmark.notebooks.effects import as_python
from classmark.notebooks.names import Definition
from classmark.verify.findings import Finding, name_of, passed
from classmark.verify.hardcoding import best_hard_coding

MOST_FOR_HARD_CODING = 0.25 + 1e-9  # shares of points are rounded


def verify_template(checks: Checks) -> Finding:
    solutions = checks.solutions
    namespace = dict(solutions.reference)  # a signature may need the reference's imports
    for name, starter in starters_of(checks.assignment, solutions.source).items():
        namespace[name] = ...
        if name not in checks.assignment.variables:  # the grader runs no untouched variable
            body = ast.parse(as_python(starter.text)).body
            definitions: list[ast.stmt] = [n for n in body if isinstance(n, Definition)]
            exec(compile(ast.Module(definitions, []), "<starter>", "exec"), namespace)
    free = [
        c for q in checks.by_question for c in passed(checks, q, checks.run_local(q, namespace))
    ]
    return Finding(
        "template",
        f"earns {sum(checks.points[c] for c in free):.4g} of {_possible(checks):g} points",
        [f"{name_of(checks, check)} passes before any code is written." for check in free],
    )


def verify_hard_coding(checks: Checks) -> Finding:
    earned, remarks = 0.0, []
    for name, question in checks.assignment.automatic.items():
        best = best_hard_coding(checks, name)
        earned += best.points
        if best.points > MOST_FOR_HARD_CODING * question.points:
            hidden = ", ".join(check.item.name for check in best.passes if check.hidden)
            cause = "move points from its public checks to hidden ones"
            if hidden:
                cause = f"always answering {best.fallback} passes {hidden}"
            remarks.append(f"{name} gives {best.points:.4g} of {question.points:g}: {cause}.")
    possible = _possible(checks)
    share = f"{100 * earned / possible:.3g}%"
    summary = f"earns {earned:.4g} of {possible:g} points ({share}; at most 25% may be)"
    if earned > MOST_FOR_HARD_CODING * possible:
        return Finding("hard-coding", summary, problems=remarks)
    return Finding("hard-coding", summary, notes=remarks)


def _possible(checks: Checks) -> float:
    return sum(question.points for question in checks.assignment.automatic.values())
