"""Writes gradebook.sql and rows.json beside this file, for a synthetic class.

Run it with classmark 0.1.0 (commit fa60e00) on the path. All is that release's own code, apart from
running the notebooks, each of which is a score and a written answer, as in tests/term.py.
"""

import json
import os
import sqlite3
import tempfile
from pathlib import Path
from types import SimpleNamespace

HERE = Path(__file__).resolve().parent
ROOT = "/course"  # stands for the folder that the class lay in


def blackboard(student, day, text):
    head = f"blackboard/hw_{student}_attempt_2027-03-{day}-12-00-00"
    return {f"{head}.txt": f"Name: Synthetic {student} ({student})\n", f"{head}_knn.ipynb": text}


METADATA = "submission_7:\n  :submitters:\n" + "".join(
    f"  - :name: Synthetic {s}\n    :sid: {s}\n    :email: {s}@example.edu\n"
    for s in ("fir", "gum")
)
FILES = {
    **blackboard("ash", 13, "20\nIn time."),
    **blackboard("ash", 16, "22\nLate."),
    **blackboard("birch", 16, "20\nTwo days late."),
    **blackboard("cedar", 16, "20\nExtended."),
    "canvas/hazel_LATE_301_9002_knn.ipynb": "18\nFrom Canvas.",
    "gradescope/submission_metadata.yml": METADATA,
    "gradescope/submission_7/knn.ipynb": "15\nOurs.",
    "A/lee.ipynb": "10\nA's.",
    "A/damaged.ipynb": "{",
    "A/oak/knn.ipynb": "12\nFirst.",
    "B/lee.ipynb": "11\nB's.",
    "B/pine.ipynb": "13\n",
    "roster.csv": "id,name,email\nash,Ash Synthetic,ash@example.edu\nelm,Elm Synthetic,\nyew,,\n",
    "extensions.csv": "student,days\ncedar,2\n",
}
PATHS = ["blackboard", "canvas", "gradescope", "A", "B"]
CHANGED = {"A/oak/knn.ipynb": "14\nRewritten."}


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode())


def described(book):
    """All that staff can see in a gradebook, through names that both formats have."""
    import msgspec

    seen = {"": book.history(None)}
    for row in book.rows():
        who = row.submission
        facts = [
            who.name,
            who.file,
            who.attempt,
            who.attempts,
            who.late,
            who.penalty,
            who.submitted,
        ]
        scores = [
            row.auto,
            row.manual,
            row.penalty,
            row.total,
            row.unmarked,
            row.status,
            row.scores,
        ]
        seen[who.student] = [facts, scores, row.marks, row.result, book.history(who.student)]
    return json.loads(msgspec.json.encode(seen))


def main():
    from classmark.course.deadline import Deadline
    from classmark.submissions.reading import read_files

    from classmark import results as r
    from classmark.gradebook import marking, scoring, store
    from classmark.kit.outcome import Outcome
    from classmark.workflow import classes

    def graded(submission):
        (text,) = (t for name, t in read_files(submission).items() if name.endswith(".ipynb"))
        score, _, answer = text.decode().partition("\n")
        if not score.isdecimal():
            return r.Result("not a notebook")
        code = r.QuestionResult("code", float(score), 22, Outcome.PASSED, (), code=score)
        answers = (r.WrittenAnswer("why", answer),)
        return r.Result(
            r.GRADED, float(score), "knn.ipynb", (code,), answers, protections=("files",)
        )

    classes._results = lambda _, todo, *rest: ((s, graded(s)) for s in todo)
    store.login_name = lambda: "staff"
    questions = r.QuestionOutline("code", "function", 22), r.QuestionOutline("why", "written", 3)
    outline = r.Outline("knn", "Nearest neighbours", questions, 25)
    scheme = SimpleNamespace(outline=outline, digest=lambda: "checks")
    deadline = Deadline(
        "2027-03-14 23:59", "Europe/Berlin", 0, 10, 100, None, "on-time", "extensions.csv"
    )
    options = classes.Options(Path("grades"), deadline=deadline, roster=Path("roster.csv"))
    write(FILES)
    classes.grade_class(scheme, [*map(Path, PATHS)], options)
    with store.Gradebook.open(Path("grades")) as book:
        why, code = marking.Marking(book, "why"), marking.Marking(book, "code")
        with why.rubric() as items:
            terse, right = items.add("Terse", -0.5, "editor"), items.add("Right", 2, "editor")
        for student, fields in {
            "ash": {"items": (terse.id,), "comment": "Say more."},
            "birch": {"items": (right.id,), "points": 0.5},
            "cedar": {"comment": "A draft, with no points."},
            "fir": {"points": 1, "comment": "For fir."},
            "gum": {"points": 2, "comment": "For gum."},
            "lee": {"points": 3, "comment": "For A."},
            "lee~2": {"points": 0, "comment": "For B."},
            "oak": {"points": 1, "comment": "On the first."},
        }.items():
            why.save(student, scoring.Judgement(**fields), "marker")
        for student in ("301", "damaged", "elm"):
            code.save(student, scoring.Judgement(points=19, reason="read it"), "marker")
        with why.rubric() as items:
            items.edit(terse, "Too terse", -0.25, "editor")
    write(CHANGED)
    classes.grade_class(scheme, [*map(Path, PATHS)], options)
    with store.Gradebook.open(Path("grades")) as book:
        (HERE / "rows.json").write_text(json.dumps(described(book), sort_keys=True) + "\n")
    database = sqlite3.connect("grades/gradebook.sqlite")
    moved = "UPDATE students SET submission = CAST(replace(submission, ?, ?) AS BLOB)"
    database.execute(moved, (os.getcwd(), ROOT))
    pragmas = [
        f"PRAGMA {name} = {database.execute(f'PRAGMA {name}').fetchone()[0]};"
        for name in ("application_id", "user_version", "journal_mode")
    ]
    (HERE / "gradebook.sql").write_text("\n".join([*database.iterdump(), *pragmas, ""]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
