"""Every known mistake loses points, and is told apart from the others."""

from classmark.assignment.checks import Checks
from classmark.assignment.hints import best_match
from classmark.kit.subject import Verdict
from classmark.verify.findings import Finding, is_caught

_ENOUGH = 3
_ONLY_RAISES = "it raises in every check, as code can for many reasons"


def known_verdicts(checks: Checks, question: str) -> dict[str, list[Verdict]]:
    """How each of a question's known mistakes does under the course's seed."""
    solutions = checks.solutions
    return {
        mistake.name: checks.run_local(question, solutions.with_mistake(mistake))
        for mistake in solutions.mistakes
        if mistake.question == question
    }


def verify_mistakes(checks: Checks) -> Finding:
    problems, few = [], []
    for question in checks.by_question:
        known = known_verdicts(checks, question)
        if len(known) < _ENOUGH and question not in checks.assignment.variables:
            few.append(question)
        for name, verdicts in known.items():
            if not is_caught(checks, question, verdicts):
                problems.append(f"{name} loses no points. Add a check of {question} that it fails.")
            elif (match := best_match(verdicts, known)) != name:
                twins = [n for n in known if n != name and _tokens(known[n]) == _tokens(verdicts)]
                gets = f"the hint of {match}" if match else "no hint"
                why = f"it fails exactly as {twins[0]} does" if twins else _ONLY_RAISES
                problems.append(f"{name} gets {gets}: {why}. Add a check that sets it apart.")
    total = len(checks.solutions.mistakes)
    return Finding(
        "mistakes",
        f"{total - len(problems)} of {total} are caught and get their own hint",
        problems,
        [f"Fewer than {_ENOUGH} are known for {', '.join(few)}."] if few else [],
    )


def _tokens(verdicts: list[Verdict]) -> list[str]:
    return [verdict.token for verdict in verdicts]
