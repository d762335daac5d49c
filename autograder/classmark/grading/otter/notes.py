"""Notes on a notebook's run under otter's rules.

Their words come only from `shown`, a run that has seen no hidden test. Of the run that was
`scored`, they tell no more than that something went wrong, its kind and its place.
"""

import posixpath
from collections.abc import Iterator

from classmark.execution.steps import Step
from classmark.grading.doubts import doubt_about
from classmark.grading.otter.tests import TestedRun
from classmark.kit.replies import Problem
from classmark.results import Note

MAX_NOTES = 25


def notes_on_run(scored: TestedRun, shown: TestedRun, name: str) -> Iterator[Note]:
    """A person should look wherever this machine, and not the work, may have cost points."""
    notes = [*_on_steps(scored, shown, name), *_on_tests(scored)]
    for step in dict.fromkeys(scored.run.blocked.values()):
        told = [what for what, other in shown.run.blocked.items() if other is step]
        for what in told or ["a program or the network"]:
            notes.append(_at(step, f"The grader does not allow {what}.", attention=True))
    notes.sort(key=lambda note: not note.attention)
    yield from sorted(notes[:MAX_NOTES], key=lambda note: (note.cell or 10**6, note.line or 0))
    if len(notes) > MAX_NOTES:
        yield Note(f"There were {len(notes) - MAX_NOTES} more problems of these kinds.")


def _at(step: Step, text: str, attention: bool = False) -> Note:
    if not step.cell:
        return Note(text, attention=attention)
    return Note(text, step.cell, max(step.statement.line, 1), attention)


def _on_steps(scored: TestedRun, shown: TestedRun, name: str) -> Iterator[Note]:
    was_renamed = False
    for step, secret in scored.run.problems.items():
        problem = shown.run.problems.get(step)
        attention = (step, None) in scored.run.lost or bool(doubt_about(secret.summary()))
        if problem is None or problem.outcome is not secret.outcome:
            yield _at(step, f"{secret.verdict('').brief} The cell ended here.", attention)
        elif problem.kind == "FileNotFoundError" and "otter.Notebook(" in problem.code:
            was_renamed, file = True, posixpath.basename(name)
            text = f"The notebook was handed in under another file name ({file}). As in otter,"
            text += " this cell ended here, and the checks ran after the last cell."
            lost_points = any(t.score < t.test.possible for t in scored.results.values())
            yield _at(step, text, attention=lost_points)  # an LMS may have renamed it
        elif not (was_renamed and problem.message == "name 'grader' is not defined"):
            yield _on_problem(step, problem, attention)


def _on_problem(step: Step, problem: Problem, attention: bool) -> Note:
    text = problem.summary().rstrip(".")
    if step.cell and not step.statement.nodes and problem.cell == step.cell:
        return Note(f"{text}. Nothing in the cell ran.", step.cell, problem.line, attention)
    if problem.line and (problem.cell, problem.line) != (step.cell, step.statement.line):
        text += f" (at cell {problem.cell}, line {problem.line})" if problem.cell else ""
    return _at(step, f"{text}. The cell ended here.", attention)


def _on_tests(scored: TestedRun) -> Iterator[Note]:
    for (step, case), problem in scored.run.lost.items():
        if case and (test := scored.tests.get(case.path)):
            text = f"{problem.verdict('').brief} A test of {test.name} failed for it."
            yield _at(step, f"{text} Grading went on.", attention=True)
    for path in sorted(scored.rewritten):
        yield Note(f"The notebook changed {path}. The original was used.", attention=True)
    for tested in scored.results.values():
        messages = (v[1] for v in tested.verdicts if not isinstance(v, Problem) and not v[0])
        if doubt := doubt_about(" ".join(messages)):
            yield Note(f"A test of {tested.test.name} ran into {doubt}.", attention=True)
