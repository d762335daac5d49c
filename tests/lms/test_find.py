import os
import sys

import msgspec
import pytest

from classmark.errors import UserError
from classmark.lms.reading import fingerprint, read_files
from lms_files import NAMES, download, find, notebook, write, zipped

NB = notebook()
IDS = {
    "canvas": ["101", "102", "103"],
    "moodle": ["101", "102", "103"],
    "blackboard": ["s_101", "s_102", "s_103"],
    "brightspace": ["101", "102", "103"],
    "gradescope": ["00701", "00702", "00703"],
}


def names(submission):
    return sorted(part.name for part in submission.parts)


@pytest.mark.parametrize("lms", IDS)
def test_a_download_reads_alike_however_it_is_given(tmp_path, lms):
    files = download(lms, "a", "b", "c")
    archive, folder = write(tmp_path / "in/x.zip", files), write(tmp_path / "in/x", files)
    prints = set()
    for paths in ([archive], [folder], [tmp_path / "in"], sorted(folder.iterdir())):
        found = find(*paths)
        assert list(found) == IDS[lms]
        assert [[*read_files(s).values()] for s in found.values()] == [[b"a"], [b"b"], [b"c"]]
        assert not any(s.warnings or s.attempts > 1 for s in found.values())
        prints.add(tuple(map(fingerprint, found.values())))
    assert len(prints) == 1
    assert lms == "canvas" or [s.name for s in found.values()] == NAMES[:3]


@pytest.mark.parametrize("lms", IDS)
def test_a_download_of_one_student(tmp_path, lms):
    files = {name: work for name, work in download(lms, "a", None, None).items() if work}
    files = {name: work for name, work in files.items() if "s_102" not in name}
    files = {name: work for name, work in files.items() if "s_103" not in name}
    assert list(find(write(tmp_path / "x.zip", files))) == IDS[lms][:1]


def test_canvas_names(tmp_path):
    files = {
        "ash_101_9001_knn-2.ipynb": NB,
        "ash_101_9002_helpers-1.py": "",
        "LATE_anon_aB3xY_9003_knn.ipynb": NB,
        "van_birch_102_text.html": "",
        "emailed.ipynb": NB,
    }
    found = find(write(tmp_path / "x", files))
    assert list(found) == ["101", "102", "anon_aB3xY", "emailed"]
    assert names(found["101"]) == ["helpers.py", "knn-2.ipynb"]
    assert found["anon_aB3xY"].late


@pytest.mark.parametrize(
    "stems",
    [
        ["knn_2027_03_14T10_22_33_123456", "knn_2027_10_14T10_22_34_654321"],
        ["ash_2027_10_14", "birch_2027_11_15"],
        ["ash_20270314_1022_knn"],
        ["ash_10_14_2027_knn", "birch_11_14_2027_knn"],
        ["hw_1_2_ash", "hw_1_2_birch"],
        ["hw_3_1001_knn", "hw_3_1002_knn"],
    ],
)
def test_numbers_in_a_name_do_not_make_it_canvas(tmp_path, stems):
    assert list(find(write(tmp_path / "x", {f"{stem}.ipynb": NB for stem in stems}))) == stems


def test_flat_moodle_and_brightspace(tmp_path):
    files = {
        "Ash_5_assignsubmission_file_knn.ipynb": NB,
        "Ash_5_assignsubmission_onlinetext_onlinetext.html": "",
        "6-77 - Birch - 4 March 2027 2105 - knn - final.ipynb": NB,
    }
    found = find(write(tmp_path / "x.zip", files))
    assert names(found["5"]) == ["knn.ipynb", "onlinetext.html"]
    assert names(found["6"]) == ["knn - final.ipynb"]
    assert found["6"].submitted.isoformat() == "2027-03-04T21:05:00"


def test_a_second_canvas_download_is_ordered_by_upload(tmp_path):
    new = write(tmp_path / "a.zip", {"ash_101_9500_knn.ipynb": "new"})
    old = write(tmp_path / "b.zip", {"ash_101_9001_knn.ipynb": "old"})
    (student,) = find(new, old).values()
    assert read_files(student) == {"knn.ipynb": b"new"}
    assert (student.attempt, student.attempts, len(student.warnings)) == (2, 2, 1)


def test_each_member_of_a_gradescope_group_has_a_row(tmp_path):
    metadata = (
        "submission_1:\n  :submitters:\n  - :name: Ash\n    :sid: 007\n    :email: a@example.edu\n"
        "  - :name: Birch\n    :sid:\n    :email: b@example.edu\n"
        "  :created_at: 2027-03-14 10:00:00.000000000 -07:00\n  :history:\n  - :score: 1\n"
    )
    files = {"submission_metadata.yml": metadata, "submission_1/knn.ipynb": NB}
    found = find(write(tmp_path / "x.zip", files | {"submission_2/knn.ipynb": NB}))
    assert list(found) == ["007", "b@example.edu", "submission_2"]
    assert found["007"].parts == found["b@example.edu"].parts
    assert found["007"].attempt == 2
    assert found["007"].submitted.isoformat() == "2027-03-14T10:00:00-07:00"
    with pytest.raises(UserError, match=r"submission_metadata\.yml"):
        find(write(tmp_path / "y.zip", files | {"submission_metadata.yml": "a: [b"}))


def test_a_folder_of_everything(tmp_path):
    own = {"hw/knn.ipynb": NB, "hw/mine.ipynb": NB, "hw/util.py": "", "__MACOSX/hw/._knn": ""}
    folder = write(
        tmp_path / "x",
        {
            "ash.ipynb": NB,
            "birch.zip": own,
            "cedar": {"knn.ipynb": NB, "knn (1).ipynb": NB, "Untitled2.ipynb": NB, "old/a.py": ""},
            "dogwood": {},
            "elm.pdf": "%PDF",
            "fir.zip": "not a zip",
            "gum.py": "x = 1",
            "hazel.ipynb": "",
            ".DS_Store": "",
            "Thumbs.db": "",
            ".ipynb_checkpoints/ash-checkpoint.ipynb": NB,
            "out/feedback/ash.html": "",
            "earlier": {"gradebook.sqlite": "", "grades.csv": ""},
        },
    )
    found = find(folder, folder / "ash.ipynb", ignore=[folder / "out"])
    assert " ".join(found) == "ash birch cedar dogwood elm fir gum hazel"
    assert names(found["birch"]) == ["birch.zip"]
    assert names(found["cedar"]) == ["Untitled2.ipynb", "knn (1).ipynb", "knn.ipynb", "old/a.py"]
    assert not any(s.warnings for s in found.values())
    assert list(find(folder / "birch.zip")) == ["birch"]


@pytest.mark.parametrize(
    ("files", "students"),
    [
        ({"a.ipynb": NB, "b.ipynb": NB}, "a b"),
        ({"w/a.ipynb": NB, "w/b.zip": zipped({"knn.ipynb": NB}), "w/c.pdf": ""}, "a b c"),
        ({"w/a/knn.ipynb": NB, "w/b/knn.ipynb": NB}, "a b"),
        ({"knn_a.ipynb": NB, "knn_b.ipynb": NB}, "knn_a knn_b"),
        ({"s1/a.ipynb": NB, "s1/b.ipynb": NB, "s2/c.ipynb": NB, "s2/d.ipynb": NB}, "a b c d"),
        ({f"{s}/{n}.ipynb": NB for s in "ab" for n in ("knn", "pca", "lda", "svm")}, "a b"),
        ({"knn.ipynb": NB, "knn_ash.ipynb": NB}, "x"),
        ({"knn.ipynb": NB, "knn_final.ipynb": NB, "Copy of knn.ipynb": NB}, "x"),
        ({"knn.py": "", "vote.py": "", "plot.py": "", "load.py": ""}, "x"),
    ],
)
def test_a_zip_is_a_class_or_a_student(tmp_path, files, students):
    assert " ".join(find(write(tmp_path / "x.zip", files))) == students


def test_a_zip_that_may_be_several_students_is_flagged(tmp_path):
    folder = write(tmp_path / "x", {"a.ipynb": NB, "b.zip": {"c.ipynb": NB, "d.ipynb": NB}})
    assert "taken for one student's" in find(folder)["b"].warnings[0]


def test_students_folders_given_one_by_one(tmp_path):
    folder = write(tmp_path / "x", {"a/knn.ipynb": NB, "b/knn.ipynb": NB, "b/util.py": ""})
    assert list(find(folder / "a", folder / "b")) == ["a", "b"]


def test_a_helper_belongs_to_those_who_import_it(tmp_path):
    files = {
        "ash.ipynb": notebook("import numpy as np, util\n"),
        "birch.ipynb": notebook("import cedar", kind="markdown"),
        "cedar.py": "from deeper import f",
        "util.py": "import deeper",
        "deeper.py": "",
        "numpy.py": "",
    }
    assert {student: names(s) for student, s in find(write(tmp_path / "x", files)).items()} == {
        "ash": ["ash.ipynb", "deeper.py", "util.py"],
        "birch": ["birch.ipynb"],
        "cedar": ["cedar.py", "deeper.py"],
        "numpy": ["numpy.py"],
    }


def test_files_never_merge(tmp_path):
    one = write(tmp_path / "one", {"a.ipynb": "1", "a.zip": "2", "a~2.ipynb": "3"})
    two = write(tmp_path / "two", {"a.ipynb": "4", "A.py": "5"})
    found = find(one, two)
    contents = {student: b"".join(read_files(s).values()) for student, s in found.items()}
    assert contents == {"a": b"1", "a~2": b"3", "a~3": b"4", "a~4": b"2", "A~5": b"5"}
    assert [student for student, s in found.items() if not s.warnings] == ["a~2"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such a name")
def test_a_name_that_is_not_unicode(tmp_path):
    write(tmp_path / os.fsdecode(b"jos\xe9.ipynb"), "a")
    (student,) = find(tmp_path).values()
    stored = msgspec.json.decode(msgspec.json.encode(student), type=type(student))
    assert [*read_files(stored).values()] == [b"a"]


def test_nothing_to_grade(tmp_path):
    with pytest.raises(UserError, match="no submissions"):
        find(tmp_path)
    with pytest.raises(UserError, match="no file or folder"):
        find(tmp_path / "typo")
