"""Right and wrong answers get what they deserve: confined, in the bundle, and in Jupyter."""

import json
import sys
from importlib.util import find_spec

import pytest

from border.homework import IMPORTS, PLAIN, SCIENCE, TORCH, TORCH_IMPORTS, make_assignment, students
from classmark.assignment.template import Template
from journey import classmark, grades, run, unzip
from lms_files import write

no_torch = pytest.mark.skipif(not find_spec("torch"), reason="needs torch")
KINDS = {"plain": (PLAIN, IMPORTS, SCIENCE), "torch": (TORCH, TORCH_IMPORTS, ["torch"])}

IN_JUPYTER = """
import json, sys
from coursekit.public import NotYet, run_public_checks

imports, students = json.load(open("students.json"))
failed = []
for answers in students:
    namespace = {"__name__": "__main__"}
    exec("\\n".join([imports, *answers.values()]), namespace)
    failed.append([])
    for name in answers:
        try:
            run_public_checks(namespace, name)
        except NotYet:
            failed[-1].append(name)
print(json.dumps(failed))
"""


@pytest.fixture(
    scope="module", params=["plain", pytest.param("torch", marks=[no_torch, pytest.mark.slow])]
)
def course(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    cases, imports, package = KINDS[request.param]
    template = Template(make_assignment(root, cases, imports, packages=package))
    classmark("build", "hw", cwd=root)
    everyone = list(students(cases))
    write(
        root / "class", {f"s{n}.ipynb": template.notebook(a) for n, (a, _) in enumerate(everyone)}
    )
    return root, imports, everyone


@pytest.mark.parametrize(
    "against", ["hw", pytest.param("dist/hw/autograder.zip", marks=pytest.mark.slow)]
)
def test_in_the_grader(course, against, tmp_path):
    root, _, everyone = course
    classmark("grade", against, "class", "--out", tmp_path, "-j", "1", cwd=root)
    for row, (answers, wrong) in zip(grades(tmp_path).values(), everyone, strict=True):
        assert {name for name in answers if row[name] != "1"} == wrong, row["student"]


def test_behind_grader_check(course, tmp_path):
    root, imports, everyone = course
    unzip(root / "dist/hw/student.zip", tmp_path)
    finite = [(a, wrong) for a, wrong in everyone if "while True" not in "".join(a.values())]
    write(tmp_path / "students.json", json.dumps([imports, [answers for answers, _ in finite]]))
    failed = json.loads(
        run(sys.executable, "-c", IN_JUPYTER, cwd=tmp_path, MPLBACKEND="agg").stdout
    )
    assert list(map(set, failed)) == [wrong for _, wrong in finite]


def test_under_plain_pytest(course):
    assert " passed" in run(sys.executable, "-m", "pytest", "assignments/hw", cwd=course[0]).stdout
