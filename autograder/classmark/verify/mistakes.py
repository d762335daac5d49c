"""Every known mistake loses points, and is told apart from the others."""

from classmark.assignment.checks import Checks
from classmark.assignment.hints import Hints, fail_alike
from classmark.assignment.solutions import Mistake
from classmark.verify.findings import Finding, is_caught

_ENOUGH = 3
_ONLY_RAISES = "it raises in every check, as code can for many reasons"


def twin_of(hints: Hints, mistake: Mistake, question: str) -> Mistake | None:
    """Another known mistake that the question's checks cannot tell from this one."""
    for other in hints.known(question):
        if other != mistake and all(
            fail_alike(
                hints.verdict(mistake, c), hints.verdict(other, c), other.question != question
            )
            for c in hints.checks.by_question[question]
        ):
            return other
    return None


def verify_mistakes(checks: Checks) -> Finding:
    hints = Hints(checks)
    problems, few = [], []
    for question in checks.by_question:
        own = [mistake for mistake in checks.solutions.mistakes if mistake.question == question]
        if len(own) < _ENOUGH and question not in checks.assignment.variables:
            few.append(question)
        for mistake in own:
            name, verdicts = mistake.name, hints.verdicts(mistake, question)
            if not is_caught(checks, question, verdicts):
                problems.append(f"{name} loses no points. Add a check of {question} that it fails.")
            elif not (match := hints.match(question, verdicts)) or match.name != name:
                twin = twin_of(hints, mistake, question)
                gets = f"the hint of {match.name}" if match else "no hint"
                why = f"it fails exactly as {twin.name} does" if twin else _ONLY_RAISES
                problems.append(f"{name} gets {gets}: {why}. Add a check that sets it apart.")
    total = len(checks.solutions.mistakes)
    return Finding(
        "mistakes",
        f"{total - len(problems)} of {total} are caught and get their own hint",
        problems,
        [f"Fewer than {_ENOUGH} are known for {', '.join(few)}."] if few else [],
    )
