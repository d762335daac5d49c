"""`classmark upgrade` renews an assignment whole or not at all, and overwrites no edit."""

import itertools
import json
import os
import runpy
import shutil
import subprocess
import zipfile

import pytest

from classmark.assignment import shipped
from classmark.assignment.renewal import GUARD
from classmark.cli import main
from journey import CHECKOUT, NO_ROOT, classmark, edit, grades, work

CHECKS = '''import pytest


@pytest.mark.question("double")
def test_{}(student):
    """It doubles."""
    assert student.double({}) == {}
'''
CONFIG, PUBLIC, HIDDEN, NOTES, LESSON, TABLE, REFERENCE = (
    *(f"assignments/one/{n}" for n in ("assignment.toml", "test_public.py", "test_hidden.py")),
    *("assignments/one/notes.md", "assignments/one/lesson.py", "data/table.csv"),
    "solutions/one/reference.py",
)
OLD = {
    CONFIG: 'title = "One"\ndata = ["table.csv"]\n\n[questions.double]\npoints = 2\n',
    LESSON: "# %% [markdown]\n# # One\n\n# %%\n# question: double\n",
    PUBLIC: CHECKS.format("one", 1, 2),
    HIDDEN: CHECKS.format("two", 2, 4),
    NOTES: "Old notes\n",
    "assignments/one/test_hidden_old.py": CHECKS.format("old", 5, 10),
    REFERENCE: 'def double(x):\n    """Twice x."""\n    return 2 * x\n',
    TABLE: "a\n1\n",
}
NEW = {path: text for path, text in OLD.items() if "test_hidden_old" not in path} | {
    HIDDEN: CHECKS.format("three", 3, 6),
    NOTES: "New notes\n",
    "assignments/one/test_hidden_new.py": CHECKS.format("new", 4, 8),
}
SECOND = {path.replace("/one/", "/two/"): text for path, text in NEW.items()}
NEW_DATA = NEW | {TABLE: "a\n2\n"}


class SmallCourse:
    """A course made by one version of the shipped files, with the next one installed."""

    def __init__(self, root, monkeypatch, capsys):
        self.root, self.monkeypatch, self.capsys = root, monkeypatch, capsys
        self.ship(OLD)
        earlier = {name: [part] for name, part in shipped.by_part(shipped.shipped_files()).items()}
        monkeypatch.setattr(shipped, "earlier_versions", lambda: earlier)
        shipped.create_course(root)
        monkeypatch.chdir(root)
        self.ship(NEW)

    def ship(self, files):
        encoded = {path: text.encode() for path, text in files.items()}
        self.monkeypatch.setattr(shipped, "shipped_files", lambda: encoded)

    def run(self, *args, code=0):
        assert main(list(args)) == code
        return "".join(self.capsys.readouterr())

    def upgrade(self, *args, code=0):
        return self.run("upgrade", *args, code=code)

    def files(self):
        paths = (p for top in shipped.FOLDERS for p in (self.root / top).rglob("*") if p.is_file())
        found = {path.relative_to(self.root).as_posix(): path for path in paths}
        return {n: path.read_text("utf-8-sig") for n, path in found.items() if "__pyc" not in n}

    def add(self, path, text="# Mine.\n"):
        (self.root / path).parent.mkdir(exist_ok=True)
        with (self.root / path).open("a") as file:
            file.write(text)
        return {path: self.files()[path]}


@pytest.fixture
def small(tmp_path, monkeypatch, capsys):
    return SmallCourse(tmp_path / "course", monkeypatch, capsys)


@pytest.fixture(params=["with a record", "without one"])
def either(small, request):
    if request.param == "without one":
        (small.root / shipped.RECORD).unlink()
    return small


def without_copies(files):
    return {path: text for path, text in files.items() if not path.endswith(".new")}


def test_files_are_replaced_added_and_removed_whatever_their_line_endings(either):
    for path, text in OLD.items():
        (either.root / path).write_text(text, encoding="utf-8-sig", newline="\r\n")
    either.ship(NEW_DATA | SECOND | {TABLE: NEW_DATA[TABLE]})
    said = either.upgrade()
    assert either.files() == SECOND | NEW_DATA
    assert "two: added" in said and "classmark build one two" in said
    assert either.upgrade() == "one: up to date.\ntwo: up to date.\n"


def test_a_dry_run_and_a_diff_write_nothing(either):
    either.add(NOTES)
    before = either.files(), sorted(either.root.iterdir())
    assert f"replaced {HIDDEN}" in either.upgrade("--dry-run")
    assert "+    assert student.double(3) == 6" in either.upgrade("--diff")
    assert (either.files(), sorted(either.root.iterdir())) == before


def test_a_deadline_and_other_points_are_kept(either):
    edit(either.root / CONFIG, "points = 2", "points = 7")
    mine = either.add(CONFIG, '[deadline]\ndue = "2027-03-01 23:59"\ntime_zone = "UTC"\n')
    assert "one: upgraded" in either.upgrade()
    assert either.files() == NEW | mine


def test_a_clash_holds_all_of_it_back_until_it_is_merged(either):
    mine = either.add(HIDDEN)
    for _ in range(2):
        assert "held back whole" in either.upgrade()
        assert without_copies(either.files()) == OLD | mine
    assert either.files()[f"{HIDDEN}.new"] == NEW[HIDDEN]
    either.upgrade("assignments/one/", "--merged")
    assert either.files() == NEW | mine
    assert either.upgrade() == "one: up to date.\n"


def test_a_mixture_that_does_not_build_is_held_back(small):
    edit(small.root / REFERENCE, "2 * x", "2 * x if x != 3 else 0")
    before = small.files()
    assert "may ask for what it does not" in small.upgrade()
    said = small.upgrade("one", "--merged")
    assert f"does not build:\n    {HIDDEN}" in said and "classmark-upgrade-" not in said
    assert without_copies(small.files()) == before


def test_the_instructors_own_checks_are_tried_on_the_new_reference(small):
    mine = small.add("assignments/one/test_hidden_mine.py", CHECKS.format("text", '"a"', '"aa"'))
    small.ship(NEW | {REFERENCE: OLD[REFERENCE].replace("2 * x", "2.0 * x")})
    assert "does not build:\n    assignments/one/test_hidden_mine.py" in small.upgrade()
    assert without_copies(small.files()) == OLD | mine


@pytest.mark.parametrize("path", [HIDDEN, "assignments/one/test_hidden_new.py"])
def test_a_deleted_file_and_one_in_a_new_files_place_are_edits(either, path):
    (either.root / path).unlink() if path in OLD else either.add(path)
    before = either.files()
    assert "held back whole" in either.upgrade()
    assert without_copies(either.files()) == before


def test_edited_notes_hold_nothing_back_and_an_edited_copy_is_kept(small):
    mine = small.add(NOTES)
    small.upgrade()
    assert small.files() == NEW | mine | {f"{NOTES}.new": NEW[NOTES]}
    mine |= small.add(f"{NOTES}.new")
    small.upgrade()
    assert small.files() == NEW | mine | {f"{NOTES}.new2": NEW[NOTES]}
    small.upgrade("one", "--merged")
    assert small.files() == NEW | mine


def test_a_deleted_assignment_comes_back_only_by_name(either):
    shutil.rmtree(either.root / "assignments/one")
    (either.root / TABLE).unlink()
    for _ in range(2):
        assert "you deleted it" in either.upgrade()
        assert list(either.files()) == [REFERENCE]
    either.upgrade("one")
    assert either.files() == NEW


def test_an_own_assignment_with_a_shipped_name_is_left_alone(either):
    mine = either.add("assignments/two/two.ipynb", "{}")
    either.ship(NEW | SECOND)
    assert "two: left alone, as it is your own" in either.upgrade()
    assert either.files() == NEW | mine


@pytest.mark.parametrize("path", [TABLE, "assignments/own/assignment.toml"])
def test_data_stays_if_it_was_edited_or_another_assignment_reads_it(either, path):
    mine = either.add(path, 'data = ["table.csv"]\n')
    either.ship(NEW_DATA)
    assert "it goes with the new data/table.csv" in either.upgrade()
    assert without_copies(either.files()) == OLD | mine
    (either.root / f"{TABLE}.new").replace(either.root / TABLE)
    either.upgrade()
    assert either.files() == mine | NEW_DATA


def test_a_later_version_is_known_from_the_record(small):
    small.upgrade()
    small.ship(later := NEW | {HIDDEN: CHECKS.format("six", 6, 12)})
    small.upgrade()
    assert small.files() == later


def test_refusals(small):
    assert "Did you mean one?" in small.upgrade("onee", code=1)
    assert "Name the assignments" in small.upgrade("--merged", code=1)
    record = json.loads((path := small.root / shipped.RECORD).read_text())
    for change, message in [
        ({"classmark": "999"}, "Upgrade classmark first"),
        ({"copies": {"data/../../x": ""}}, "outside the course"),
        ({"parts": 1}, "is damaged"),
    ]:
        path.write_text(json.dumps(record | change))
        assert message in small.upgrade(code=1)
    assert small.files() == OLD


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_kill_at_any_step_leaves_nothing_mixed_to_grade_with(either, tmp_path):
    either.ship(goal := SECOND | NEW_DATA)
    start = shutil.copytree(either.root, tmp_path / "start")
    for last in itertools.count(1):
        either.root = shutil.copytree(start, tmp_path / str(last))
        os.chdir(either.root)
        if (child := os.fork()) == 0:
            steps = itertools.count(1)

            def dying(function, last=last, steps=steps):
                return lambda *args: os._exit(9) if next(steps) == last else function(*args)

            os.replace, os.unlink = dying(os.replace), dying(os.unlink)
            try:
                main(["upgrade"])
            finally:
                os._exit(0)
        if not os.waitpid(child, 0)[1]:
            break
        files = {path: text for path, text in either.files().items() if "/." not in path}
        one = {path: text for path, text in files.items() if "/two/" not in path}
        assert one in (OLD, NEW_DATA) or f"assignments/one/{GUARD}" in files
        if last == 6:
            assert "was cut short" in either.run("build", "one", code=1)
            assert "was cut short" in either.run("grade", "one", LESSON, code=1)
        either.upgrade()
        assert {path: text for path, text in either.files().items() if "/." not in path} == goal
    assert last > 15


@pytest.fixture
def script():
    names = runpy.run_path(str(CHECKOUT / "scripts/write_earlier_versions.py"))
    asked = ["git", "cat-file", "-e", names["LAST_WITHOUT_RECORD"]]
    if subprocess.run(asked, cwd=CHECKOUT, capture_output=True).returncode:
        pytest.skip("this checkout lacks the earlier commits")
    return names


def test_the_shipped_digests_are_those_of_git(script):
    assert shipped.earlier_versions() == script["versions"]()


@pytest.mark.slow
def test_a_course_and_a_handout_that_the_release_itself_made(script, tmp_path):
    (release := tmp_path / "release").mkdir()
    archive = script["git"]("archive", script["RELEASE"])
    subprocess.run(["tar", "x"], input=archive, cwd=release, check=True)
    course, released = tmp_path / "course", {"PYTHONPATH": release / "autograder"}
    classmark("init", course, **released)
    edit(course / "assignments/knn/assignment.toml", 'title = "', 'title = "Week 1: ')
    classmark("build", "knn", cwd=course, **released)
    dist, handed_in = course / "dist/knn", course / "in"
    handed_in.mkdir()
    with zipfile.ZipFile(dist / "student.zip") as handout:
        (name,) = (name for name in handout.namelist() if name.endswith(".ipynb"))
        (handed_in / "blank.ipynb").write_bytes(handout.read(name))
    (handed_in / "right.ipynb").write_text(work(dist))
    (handed_in / "wrong.ipynb").write_text(work(dist, NO_ROOT))
    classmark("grade", "knn", "in", cwd=course, **released)
    before = grades(course / "grades/knn")
    assert float(before["right"]["auto"]) > float(before["wrong"]["auto"]) > 0

    assert "classmark grade knn" in classmark("upgrade", cwd=course).stdout
    files = shipped.shipped_files()
    differing = [path for path in files if (course / path).read_bytes() != files[path]]
    assert differing == ["assignments/knn/assignment.toml"]
    classmark("build", "knn", cwd=course)
    assert "Graded 3 " in classmark("grade", "knn", cwd=course).stdout
    after = grades(course / "grades/knn")
    assert [after[s]["auto"] for s in before] == [before[s]["auto"] for s in before]
