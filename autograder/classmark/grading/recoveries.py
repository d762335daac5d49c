"""Tells the student and the TA what the grader had to work around in a notebook."""

import sys

from classmark.grading.session import Session
from classmark.kit.outcome import Outcome
from classmark.kit.show import clip
from classmark.results import Note


def recovery_notes(session: Session, python: object, lost_points: bool) -> list[Note]:
    """Every recovery, in plain words. `python` is the version that the notebook names."""
    notes = []
    for cell, broken in session.plan.broken:
        lost = f"This {broken.name}" if broken.name in session.assignment.automatic else "This part"
        text = f"Syntax error ({clip(broken.message, 200)}) in `{clip(broken.code, 100)}`."
        notes.append(Note(f"{text} {lost} was left out.", cell, broken.line))
    for step, trouble in session.troubles.items():
        if step.cell and trouble.outcome is not Outcome.NOT_STARTED:
            first = clip(step.statement.text.partition("\n")[0].strip(), 100)
            what = trouble.summary().rstrip(".")
            text = f"`{first}` did not finish ({what}). Grading went on without it."
            # It may well run where the student worked, so staff could install it and regrade.
            unfair = lost_points and step.needed and trouble.kind == "ModuleNotFoundError"
            notes.append(Note(text, step.cell, step.statement.line, unfair))
    notes.sort(key=lambda note: (not note.attention, note.cell, note.line))
    if len(notes) > 26:
        notes[25:] = [Note(f"{len(notes) - 25} more statements failed in such ways.")]
    if session.skipped_scratch:
        notes.append(Note("The notebook took too long, so code that no answer uses was left out."))
    for name in session.put_back:
        text = f"{name} was later overwritten or deleted, so this definition was graded."
        if graded := session.definitions.get(name):
            notes.append(Note(text, graded.cell, graded.statement.line))
    unread = any(broken.name in session.assignment.automatic for _, broken in session.plan.broken)
    if unread and _is_newer(python):
        ours = ".".join(map(str, sys.version_info[:2]))
        text = f"The notebook was written in Python {python}, but graded in {ours}"
        notes.append(Note(f"{text}, which may lack some of its syntax.", attention=True))
    return notes


def _is_newer(version: object) -> bool:
    parts = version.split(".")[:2] if isinstance(version, str) and len(version) < 20 else []
    return all(map(str.isdecimal, parts)) and tuple(map(int, parts)) > sys.version_info[:2]
