"""A synthetic class holds what its `Planted` records say."""

import ast
import contextlib
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from classmark.assignment.assignment import Course
from classmark.assignment.hints import Hints
from classmark.assignment.template import Template
from classmark.demo.synthetic import write_class
from classmark.notebooks.reading import read_notebook
from classmark.release.student import student_files
from classmark.verify.findings import is_caught
from classmark.verify.workers import opened
from tiny_course import TinyCourse

KNN = Course.open(Path(__file__).parents[2]).assignment("knn")


def cells_of(path):
    return read_notebook(path.name, path.read_bytes()).cells


def own_code(path):
    own = [c for c in cells_of(path) if c.kind == "code" and c.id.startswith(("answer", "scratch"))]
    return "\n".join(cell.source for cell in own if not cell.source.startswith("%"))


def assert_as_planted(assignment, folder, planted):
    """Run each answer, with the reference standing in for wrong ones, as the grader has it."""
    with opened(assignment) as checks:
        hints = Hints(checks)
        for student in planted.values():
            namespace = {}
            with checks.solutions.importable():
                exec(f"import numpy as np\n{own_code(folder / student.file)}", namespace)
            own = dict(namespace)
            for question in checks.by_question:
                namespace |= {name: checks.solutions.reference[name] for name in student.wrong}
                namespace[question] = own[question]
                verdicts = checks.run_local(question, namespace)
                assert is_caught(checks, question, verdicts) == (question in student.wrong), student
                match = hints.match(question, verdicts)
                assert (match and match.name) == student.mistakes.get(question)
                not_started = {verdict.outcome for verdict in verdicts} == {"not started"}
                assert not_started == (question in student.unfinished)


@pytest.fixture(scope="module")
def tiny_class(tmp_path_factory):
    root = tmp_path_factory.mktemp("tiny")
    assignment = TinyCourse(root).assignment
    return assignment, root / "class", write_class(assignment, root / "class", 200, seed=1)


def test_every_kind_of_question_is_answered_as_planted(tiny_class):
    assert_as_planted(*tiny_class)
    found = {name for student in tiny_class[2].values() for name in student.mistakes.values()}
    assert found == {"only_largest", "counts_the_start", "OwnMean", "largest", "the_mean"}


def test_the_mix(tiny_class):
    _, folder, planted = tiny_class
    students = planted.values()
    assert sorted(path.stem for path in folder.iterdir()) == list(planted)
    assert 0.55 < sum(not student.wrong for student in students) / 200 < 0.75
    assert 0.15 < sum(student.loops for student in students) / 200 < 0.35
    for field in "mutants", "unfinished", "scratch", "debug_print", "copy_of":
        assert 0 < sum(bool(getattr(student, field)) for student in students) < 60
    for student in students:
        assert "halvings" not in student.mutants  # its loop might never end
        written = next(c.source for c in cells_of(folder / student.file) if c.id == "answer-why")
        assert ("Synthetic answer" in written) == (student.written["why"] != "blank")


def test_no_two_have_the_same_code_but_copies_have_the_same_shape(tiny_class):
    _, folder, planted = tiny_class
    trees = {name: ast.parse(own_code(folder / student.file)) for name, student in planted.items()}
    assert len({ast.dump(tree) for tree in trees.values()}) == len(planted)

    def shape(name):
        definitions = [node for node in trees[name].body if isinstance(node, ast.FunctionDef)]
        return [
            type(n) for d in definitions for n in ast.walk(d) if isinstance(n, ast.Assign | ast.For)
        ]

    for name, student in planted.items():
        if student.copy_of:
            assert shape(name) == shape(student.copy_of)
            assert student.wrong == planted[student.copy_of].wrong


def test_the_seed_decides_everything(tiny_class, tmp_path):
    assignment, folder, planted = tiny_class
    assert write_class(assignment, tmp_path, 200, seed=1) == planted
    assert all(
        path.read_bytes() == (folder / path.name).read_bytes() for path in tmp_path.iterdir()
    )
    assert write_class(assignment, tmp_path, 20, seed=2) != dict(list(planted.items())[:20])


def test_a_knn_class(tmp_path):
    assert_as_planted(KNN, tmp_path, write_class(KNN, tmp_path, 12, seed=1))


def test_a_notebook_runs_in_a_real_kernel(tiny_class, tmp_path):
    assignment, folder, planted = tiny_class
    with opened(assignment) as checks:
        for name, content in student_files(Template(assignment), checks).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content)
    student = next(s for s in planted.values() if s.scratch and not s.wrong)
    notebook = nbformat.read(folder / student.file, 4)
    nbformat.validate(notebook)
    del notebook.cells[-1]  # the export
    with contextlib.chdir(tmp_path):
        NotebookClient(notebook, timeout=60).execute()
    reports = [str(cell.outputs) for cell in notebook.cells if cell.id.startswith("check-")]
    assert len(reports) == 5
    assert all("passed" in report and "NotYet" not in report for report in reports)
