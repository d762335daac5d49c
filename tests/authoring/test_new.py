import pytest

from classmark.cli import main


def test_a_new_assignment_builds_and_verifies(draft, monkeypatch, capsys):
    monkeypatch.chdir(draft.folder)
    assert main(["new", "week-2"]) == 0
    assert main(["build", "week-2"]) == 0
    assert main(["verify", "week-2", "-j", "1"]) == 0, capsys.readouterr().out
    assert 'title = "Week 2"' in (draft.root / "assignments/week-2/assignment.toml").read_text()
    assert (draft.root / "dist/week-2/student.zip").is_file()


@pytest.mark.parametrize(
    ("name", "says"),
    [
        ("draft", "already there"),
        ("Draft", "already there"),
        ("half", "already there"),
        ("week 2", "cannot name"),
        ("../up", "cannot name"),
        ("a.zip", "cannot name"),
        ("", "cannot name"),
        ("x" * 41, "cannot name"),
        ("aux", "Windows"),
    ],
)
def test_a_taken_or_unusable_name_changes_nothing(draft, monkeypatch, capsys, name, says):
    monkeypatch.chdir(draft.root)
    (draft.root / "solutions/half").mkdir()
    before = set(draft.root.rglob("*"))
    assert main(["new", name]) == 1
    assert says in capsys.readouterr().err
    assert set(draft.root.rglob("*")) == before


def test_outside_a_course_it_points_to_init(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["new", "week_2"]) == 1
    assert "classmark init" in capsys.readouterr().err
