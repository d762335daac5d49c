"""Tells the student and staff what the grader worked around, and where a person should look."""

import sys
from collections.abc import Iterator

from classmark.execution.plan import AT_END
from classmark.execution.relay import STAND_IN_FAILED
from classmark.execution.steps import Step
from classmark.grading.doubts import doubt_about
from classmark.grading.native.checking import CheckedAnswer
from classmark.grading.native.questions import BestReadings
from classmark.grading.native.student import StudentCode, Way
from classmark.kit.outcome import Outcome
from classmark.kit.replies import Problem
from classmark.kit.show import clip
from classmark.notebooks.names import ANY_NAME
from classmark.results import Note

_MAX_PROBLEMS = 25


def notes_on_steps(found: BestReadings, python: object) -> list[Note]:
    """On what did not run. `python` is the version that the notebook names."""
    student, plan = found.student, found.plan
    failed = [question for question, answer in found.best.items() if not answer.passed]
    own, notes = set(plan.own), []
    unset: set[str] = set()
    was_repaired = any(answer.reading.way.repaired for answer in found.best.values())
    run_again = student.repairs.postponed if was_repaired else {}
    for step, problem in student.problems.items():
        # The lesson's slow cells are not the student's doing, nor is what they leave unset.
        if (problem.outcome is Outcome.TIMED_OUT and step not in own) or (
            problem.kind == "NameError" and step.statement.inputs & unset
        ):
            unset |= step.names.binds
            continue
        is_harmless = problem.outcome is Outcome.NOT_STARTED or step in run_again
        if step.cell and not (is_harmless or student.finished_in_whole(step)):
            # It may well run where the student worked.
            doubtful = problem.outcome is Outcome.TIMED_OUT or doubt_about(problem.summary())
            matters = any(plan.dependencies.touches(step, question) for question in failed)
            notes.append(_on_problem(student, step, problem, bool(doubtful and matters)))
    for what, step in student.blocked.items():
        notes.append(_at(step, f"The grader does not allow {what}.", attention=bool(failed)))
    notes.sort(key=lambda note: (not note.attention, note.cell or 0, note.line or 0))
    if len(notes) > _MAX_PROBLEMS + 1:
        more = len(notes) - _MAX_PROBLEMS
        notes[_MAX_PROBLEMS:] = [Note(f"{more} more statements failed in such ways.")]
    restored = {name for step in plan.usual if step in plan.lost for name in step.names.binds}
    restored &= {name for step in plan.own for name in step.names.uses}
    if names := ", ".join(sorted(restored - {n for step in plan.own for n in step.names.binds})):
        notes.append(Note(f"The lesson's own code for {names} was missing, so it was put back."))
    unread = [s for s in plan.own if not s.statement.nodes and s.names.binds.intersection(failed)]
    if unread and _is_newer(python):
        ours = ".".join(map(str, sys.version_info[:2]))
        text = f"The notebook was written in Python {python}, but graded in {ours}"
        notes.append(Note(f"{text}, which may lack some of its syntax.", attention=True))
    return notes


def _at(step: Step, text: str, attention: bool = False) -> Note:
    return Note(text, step.cell, step.statement.line, attention)


def _on_problem(student: StudentCode, step: Step, problem: Problem, attention: bool) -> Note:
    if step.statement.nodes or not problem.line or problem.cell != step.cell:
        what = problem.summary().rstrip(".")
        text = f"`{clip(step.statement.first_line, 100)}` did not finish ({what})."
        return _at(step, f"{text} Grading went on without it.", attention)
    lost = min(step.names.binds & student.plan.lesson.questions, default="part")
    text = f"Syntax error ({clip(problem.message, 200)}) in `{clip(problem.code, 100)}`."
    return Note(f"{text} This {lost} was left out.", step.cell, problem.line)


def _is_newer(version: object) -> bool:
    parts = version.split(".")[:2] if isinstance(version, str) and len(version) < 20 else []
    return all(map(str.isdecimal, parts)) and tuple(map(int, parts)) > sys.version_info[:2]


def notes_on_readings(found: BestReadings) -> list[Note]:
    """On which version of each answer counted. Questions with the same story share a note."""
    told: dict[tuple[Step | None, str], list[str]] = {}
    for question, answer in found.best.items():
        for story in _stories(found, answer):
            told.setdefault(story, []).append(question)
    notes = []
    for (step, text), questions in told.items():
        text = text.replace("{}", ", ".join(questions))
        notes.append(_at(step, text) if step and step.cell else Note(text))
    return notes


def _stories(found: BestReadings, answer: CheckedAnswer) -> Iterator[tuple[Step | None, str]]:
    question, reading, student = answer.question, answer.reading, found.student
    dependencies = found.dependencies
    if question in found.choices_made:
        return
    if reading.way.repaired:
        for step, name in student.repairs.left_out.items():
            if student.repairs.spoils(step, question):
                yield step, f"This changes {name}, which was put back for grading {{}}."
        for step, name in student.repairs.postponed.items():
            if dependencies.touches(step, question):
                text = f"This needs {name}, which is only set further down."
                yield step, f"{text} It was run again at the end, for grading {{}}."
    elif reading.way.strict:
        yield None, "For grading {}, each cell ended at its first error, as it does in Jupyter."
    tried = found.tried[question].values()
    others = [a for a in tried if a.reading._replace(place=reading.place) == reading]
    others = [] if reading.way.repaired else others  # the repair's own note says it all
    if reading.place != AT_END:
        below = [s for s in student.steps(reading.way) if s.position >= reading.place.position]
        # In another way of running, the own place is tried first, and the end may be as good.
        differs = reading.way == Way() or any(dependencies.touches(s, question) for s in below)
        if differs and (change := _first_change(found, question, below)):
            step, what = change
            text = f"{what}. What counted for {{}} is the answer at its own check"
            yield step, f"{text}, further up, and not the one at the end of the notebook."
    elif worse := [a for a in others if a.reading.place != AT_END and a.score < answer.score]:
        below = [s for s in found.plan.usual if s.position >= worse[-1].reading.place.position]
        if change := _first_change(found, question, below):
            text = f"{change[1]}. What counted for {{}} is the answer at the end of"
            yield change[0], f"{text} the notebook, and not the one at its own check."


def _first_change(found: BestReadings, question: str, steps: list[Step]) -> tuple[Step, str] | None:
    """The step that is likeliest to have changed the answer, and what it changes."""
    if not steps:
        return None
    dependencies = found.dependencies
    above = (step for step in found.plan.written if step.position < steps[0].position)
    known = {question, ANY_NAME, *(name for step in above for name in step.names.binds)}
    own, used = set(found.plan.own), dependencies.of(question)
    changes = [(step, dependencies.touched_by(step.statement) & used) for step in steps]
    if changes := [(step, names) for step, names in changes if names]:
        # Likeliest is the student's own change to a name that was there, and not by an import.
        step, names = min(
            changes,
            key=lambda c: (
                question not in c[1],
                c[0].statement.is_import,
                c[0] not in own,
                not c[1] & known,
            ),
        )
        name = question if question in names else min(names & known or names)
        return step, f"This changes {'what names mean' if name == ANY_NAME else name}"
    if others := [step for step in steps if dependencies.may_affect(step, question)]:
        return others[0], "Code from here on changes what an answer does"
    return None


def notes_on_doubts(found: BestReadings) -> Iterator[Note]:
    """Points that were lost on a guess are listed for staff."""
    for question, made in found.choices_made.items():
        if len(made) > 1:
            text = f"{question} is given more than one answer ({', '.join(sorted(made))})."
            text += f" A choice gets one guess, and {made[0]} counted."
            yield Note(text, attention=True)
    for question, answer in found.best.items():
        if answer.passed:
            continue
        if answer.undecided:
            text = f"{question} ran out of time, even with far more than the usual."
            yield Note(f"{text} If it is only slow, it may deserve more points.", attention=True)
        errors = (v.message for v in answer.verdicts if v.outcome is Outcome.RAISED)
        if doubt := doubt_about(" ".join(errors)):
            yield Note(f"{question} ran into {doubt}.", attention=True)
        yield from _on_helpers(found, answer)


def _on_helpers(found: BestReadings, answer: CheckedAnswer) -> Iterator[Note]:
    """Where an answer may have been charged for another's bug."""
    question, tried = answer.question, found.tried[answer.question].values()
    used, allowed = found.dependencies.of(question), found.stand_ins_for(question)
    worked = any(other.returned for other in tried if other.reading.stand_ins)
    for helper in found.failed_helpers(question):
        if found.best[helper].passed or helper in found.assignment.choices:
            continue
        if helper in used and helper not in allowed:
            text = f"{question} uses {helper}, which is not right either. A correct {helper}"
            text += " was not put in its place: it could do this question's work."
            yield Note(text, attention=helper in found.plan.answered)
        elif helper in allowed and question in found.plan.answered:
            is_bypassed = helper not in used and helper in found.rule.builds_on[question]
            was_no_use = (answer.returned and not worked) or _failed_to_stand_in(found, answer)
            if (is_bypassed and not answer.reading.stand_ins) or was_no_use:
                text = f"{question} could not be graded with a correct {helper}."
                yield Note(f"{text} It may have lost points for the same bug.", attention=True)


def _failed_to_stand_in(found: BestReadings, answer: CheckedAnswer) -> bool:
    """A stand-in works in another process, and cannot make every change in place from there."""
    question = answer.question
    readings = (other.reading for other in found.tried[question].values())
    helpers = found.rule.in_place.get(question, set())
    return any(
        STAND_IN_FAILED in problem.message
        for reading in readings
        if helpers.intersection(reading.stand_ins)
        for problem in found.student.run_for(question, reading).problems.values()
    )
