"""A student who is taken off the roster leaves the class, unless there is work of theirs."""

from knn_notebooks import classmark, make_course, notebook, read_sheet


def test_only_the_missing_leave_with_the_roster(tmp_path):
    make_course(tmp_path)
    for name in ("s1", "s2"):
        (tmp_path / f"{name}.ipynb").write_bytes(notebook())
    for listed, files, expected in [
        ("s1 s2 s3 s4", ["s1.ipynb", "s2.ipynb"], ["s1", "s2", "s3", "s4"]),
        ("s1 s4", ["s1.ipynb"], ["s1", "s2", "s4"]),
    ]:
        rows = "".join(f"{student},Synthetic {student}\n" for student in listed.split())
        (tmp_path / "roster.csv").write_text(f"id,name\n{rows}")
        classmark("grade", "knn", *files, "--roster", "roster.csv", cwd=tmp_path, check=True)
        assert [row["student"] for row in read_sheet(tmp_path / "grades/knn")] == expected
    assert not (tmp_path / "grades/knn/report/students/s3.html").exists()
