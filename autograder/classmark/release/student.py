"""The files of student.zip."""

import json
from pathlib import Path

from classmark import kit
from classmark.assignment.checks import Checks, error_in_check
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
    for path in assignment.folder.glob("test_public*.py"):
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
    hints: dict[str, set[str]] = {}
    for mistake in checks.solutions.mistakes:
        public = [check for check in checks.by_question[mistake.question] if not check.hidden]
        student = checks.local(checks.solutions.with_mistake(mistake))
        verdicts = [checks.run(check, student) for check in public]
        if any(verdict.outcome is Outcome.WRONG for verdict in verdicts):
            hints.setdefault(hint_key(public, verdicts), set()).add(mistake.hint)
    return {
        "variables": sorted(checks.assignment.variables),
        "choices": checks.assignment.choices,
        # Where the public checks cannot tell two mistakes apart, either hint might mislead.
        "hints": {key: min(found) for key, found in hints.items() if len(found) == 1},
    }
