"""The files of student.zip."""

import json
from pathlib import Path

from classmark import kit
from classmark.assignment.checks import Checks, error_in_check
from classmark.assignment.hints import Hints, hint_under
from classmark.assignment.template import Template
from classmark.kit.outcome import Outcome
from classmark.kit.public import hint_key

REQUIREMENTS = (
    "ipykernel",
    "jupyterlab",
    "matplotlib",
    "numpy>=1.26",
    "otter-grader>=7,<8",
    "pandas",
    "pytest>=8.4,<10",
)

_OTTER_TEST = """\
from coursekit.public import run_public_checks
from otter.test_files import test_case

OK_FORMAT = False
name = "{name}"
points = {points}


@test_case(name=name, success_message="{message}")
def test_public(env):
    run_public_checks(env, name)
"""

_README = """\
# {title}

You need Python 3.10 or later. Unzip everything into one folder, and run there:

    python -m pip install -r requirements.txt
    python -m jupyterlab {name}.ipynb

In VS Code, install the same requirements, open the folder, and then the notebook.
On Colab, upload the notebook and run its first cell, which asks for this zip.

Work from the top down. `grader.check` runs a question's public checks, and the last cell makes
the zip that you hand in. Leave `tests/` and `coursekit/` as they are.
"""


def student_files(template: Template, checks: Checks) -> dict[str, bytes]:
    assignment = template.assignment
    _refuse_telling_choices(checks)
    checks.refuse_blind_checks()
    texts = {
        "README.md": _README.format(title=assignment.config.title, name=assignment.name),
        "requirements.txt": "\n".join([*REQUIREMENTS, *assignment.config.packages, ""]),
        "coursekit/checks/manifest.json": json.dumps(_manifest(checks), indent=1, sort_keys=True),
    }
    for name, question in assignment.automatic.items():
        hidden = sum(check.hidden for check in checks.by_question[name])
        message = {
            0: "This question has no hidden checks.",
            1: "1 hidden check remains, so test your answer yourself too.",
        }.get(hidden, f"{hidden} hidden checks remain, so test your answer yourself too.")
        if hidden == len(checks.by_question[name]):
            message = "All its checks are hidden, so this does not say that your answer is right."
        texts[f"tests/{name}.py"] = _OTTER_TEST.format(
            name=name, points=question.points, message=message
        )
    files = {name: text.encode() for name, text in texts.items()}
    for path in Path(kit.__file__).parent.glob("*.py"):
        files[f"coursekit/{path.name}"] = path.read_bytes()
    for path in assignment.public_check_files:
        files[f"coursekit/checks/{path.name}"] = path.read_bytes()
    files[f"{assignment.name}.ipynb"] = template.notebook()
    for name in sorted(files.keys() & assignment.handouts.keys()):
        raise assignment.error_at(
            f"student.zip has a {name} of its own. Rename yours.", "files", name
        )
    own = all((assignment.folder / "data" / name).is_file() for name in assignment.config.data)
    if not own and (credit := assignment.course.root / "data/CREDITS.md").is_file():
        files["data/CREDITS.md"] = credit.read_bytes()
    return files | assignment.handouts


def _refuse_telling_choices(checks: Checks) -> None:
    for name, choices in checks.assignment.choices.items():
        for check in (check for check in checks.by_question[name] if not check.hidden):
            verdicts = [checks.run(check, checks.local({name: choice})) for choice in choices]
            if any(verdict.outcome is not Outcome.PASSED for verdict in verdicts):
                problem = f"is public, so students could try each choice of {name} until it passes."
                raise error_in_check(check, f"{problem} Move it to test_hidden.py.")


def _manifest(checks: Checks) -> dict[str, object]:
    return {
        **checks.for_students(),
        "choices": checks.assignment.choices,
        "hints": _public_hints(checks),
    }


def _public_hints(checks: Checks) -> dict[str, str]:
    """Each hint, by how its mistake does in the public checks."""
    hints = Hints(checks)
    own: dict[str, set[str]] = {}
    planted: dict[str, set[str]] = {}
    for question, its_checks in checks.by_question.items():
        public = [check for check in its_checks if not check.hidden]
        for mistake in hints.known(question):
            verdicts = [hints.verdict(mistake, check) for check in public]
            if any(verdict.outcome is Outcome.WRONG for verdict in verdicts):
                found = own if mistake.question == question else planted
                key = hint_key(public, verdicts)
                found.setdefault(key, set()).add(hint_under(question, mistake))
    # As in grading, a question's own mistake comes before a helper's. Where the public checks
    # cannot tell two of the same rank apart, either hint might mislead.
    return {key: min(texts) for key, texts in (planted | own).items() if len(texts) == 1}
