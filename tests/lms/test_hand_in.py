"""Every student's export has the same name, so their folder says whose it is."""

from classmark.assignment.deadline import Deadline
from classmark.lms.find import find_submissions
from knn_notebooks import notebook, zipped


def test_students_folders_named_one_by_one(tmp_path):
    for student in ("s1", "s2"):
        (tmp_path / student).mkdir()
        (tmp_path / student / "knn_hand_in.zip").write_bytes(zipped({"knn.ipynb": notebook()}))
    for paths in ([tmp_path], sorted(tmp_path.iterdir())):
        found = find_submissions(paths, deadline=Deadline(), assignment="knn")
        assert [(s.student, s.warnings) for s in found] == [("s1", ()), ("s2", ())]
