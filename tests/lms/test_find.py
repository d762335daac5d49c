"""Plain files: what is a class, and what is one student."""

import io
import os
import sys
import tarfile

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classmark.errors import UserError
from classmark.lms.find import find_attempts
from classmark.lms.reading import Part, read_files
from lms_files import notebook, write, zipped

NB = notebook()


def find(*paths, **options):
    return find_attempts(paths, assignment="knn", **options)


def students(*paths, **options):
    return " ".join(sorted(attempt.student for attempt in find(*paths, **options)))


def names(attempt):
    return sorted(part.name for part in attempt.parts)


def notebooks(stems):
    return {f"{stem}.ipynb": NB for stem in stems}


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
            "ivy.tar.xz": "damaged",
            ".DS_Store": "",
            "Thumbs.db": "",
            ".ipynb_checkpoints/ash-checkpoint.ipynb": NB,
            "out/feedback/ash.html": "",
            "earlier": {"gradebook.sqlite": "", "grades.csv": ""},
        },
    )
    attempts = find(folder, folder / "ash.ipynb", ignore=[folder / "out"])
    assert " ".join(a.student for a in attempts) == "ash birch cedar dogwood elm fir gum hazel ivy"
    assert (attempts[1].file, names(attempts[1])) == ("x/birch.zip", ["birch.zip"])
    assert names(attempts[2]) == ["Untitled2.ipynb", "knn (1).ipynb", "knn.ipynb", "old/a.py"]
    assert not any(attempt.warnings for attempt in attempts)
    assert students(folder / "birch.zip") == "birch"


@pytest.mark.parametrize(
    "pattern",
    ["V009123{:02}", "v{:03}", "test1{:02}", "data_{}", "knn_{}", "1{:02}", "final_10{:02}"],
)
@pytest.mark.parametrize("count", [2, 30])
def test_an_id_is_never_taken_for_a_version(tmp_path, pattern, count):
    stems = [pattern.format(n) for n in range(count)]
    assert students(write(tmp_path / "x.zip", notebooks(stems))) == " ".join(sorted(stems))


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (notebooks("ab"), "a b"),
        ({"w/a.ipynb": NB, "w/b.zip": zipped({"knn.ipynb": NB}), "w/c.pdf": ""}, "a b c"),
        (notebooks(["w/a/knn", "w/b/knn"]), "a b"),
        (notebooks(["knn_a", "knn_b"]), "knn_a knn_b"),
        (notebooks(["s1/a", "s1/b", "s2/a", "s2/d"]), "a a b d"),
        (notebooks(["all/a", "all/b"]) | {"c.pdf": ""}, "a b c"),
        (notebooks(f"{s}/{n}" for s in "ab" for n in ("knn", "pca", "lda", "svm")), "a b"),
        ({"a.py": "", "b.py": ""}, "a b"),
        (notebooks(["knn", "knn_ash"]), "x"),
        (notebooks(["ash", "ash final"]) | {"utils/plot.py": ""}, "x"),
        (notebooks(["knn", "knn_final", "Copy of knn", "old/knn v2", "Untitled12"]), "x"),
        (notebooks(["mine", ".ipynb_checkpoints/mine-checkpoint"]), "x"),
        ({"mine.ipynb": NB, "iris.zip": zipped({"iris.csv": ""})}, "x"),
        ({"knn.py": "", "vote.py": "", "plot.py": "", "load.py": ""}, "x"),
    ],
)
def test_a_zip_is_a_class_or_a_student(tmp_path, files, expected):
    assert students(write(tmp_path / "x.zip", files)) == expected


@pytest.mark.parametrize(
    ("files", "entries"),
    [
        (notebooks(["knn", "a", "b"]), 3),
        (notebooks(f"knn ({n})" for n in range(30)), 30),
        (notebooks(f"v{n}" for n in range(30)), 30),
        (notebooks(["a", "b/c", "b/d"]), 2),
        (notebooks(["knn", "all/a", "all/b"]), 2),
        (notebooks(f"{s}/part_{n}" for s in "abc" for n in "ab"), 3),
        ({f"{stem}.py": "" for stem in ["knn", *"abcdefg"]}, 8),
    ],
)
def test_in_doubt_it_stops_and_from_files_settles_it(tmp_path, files, entries):
    archive = write(tmp_path / "x.zip", files)
    with pytest.raises(UserError, match=r"x\.zip.*--from files"):
        find(archive)
    assert len(find(archive, layout="files")) == entries


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(
        st.sampled_from(["V", "v", "cs_101_", "CS_101_", "knn", "final", "_", "("]), max_size=3
    ),
    st.sampled_from([0, 100, 20270301, 912300]),
    st.sampled_from(["", ")", "_knn", "_1_knn", "_4455_knn", " copy"]),
    st.sampled_from([".ipynb", "/knn.ipynb", "/my work/a.ipynb"]),
    st.integers(6, 14),
)
def test_a_class_never_becomes_fewer_students(tmp_path_factory, start, first, end, inner, count):
    files = {f"{''.join(start)}{first + n}{end}{inner}": NB for n in range(count)}
    archive = write(tmp_path_factory.getbasetemp() / "class.zip", files)
    assert len({attempt.student for attempt in find(archive, layout="files")}) == count
    try:
        attempts = find(archive)
    except UserError:
        return
    assert len({attempt.student for attempt in attempts}) == count


def test_a_students_zip_with_many_notebooks_can_be_declared_so(tmp_path):
    folder = write(tmp_path / "x", {"ash.zip": notebooks(["knn", "pca", "lda"])})
    (attempt,) = find(folder, layout="files")
    assert attempt.student == "ash"
    assert "taken for one student's" in attempt.warnings[0]


def test_a_class_beside_an_emailed_notebook_or_its_own_copy(tmp_path):
    archive = write(tmp_path / "x.zip", notebooks("abc"))
    assert students(archive, write(tmp_path / "d.ipynb", NB)) == "a b c d"
    assert students(archive, write(tmp_path / "x", notebooks("abc"))) == "a a b b c c"


@pytest.mark.parametrize("layout", [None, "files"])
def test_students_folders_given_one_by_one(tmp_path, layout):
    files = {"a/knn.ipynb": NB, "b/knn.ipynb": NB, "b/util.py": ""}
    folder = write(tmp_path / "x", files | {"c/knn_hand_in.zip": notebooks(["knn"])})
    assert students(*folder.iterdir(), layout=layout) == students(folder, layout=layout) == "a b c"


def test_a_class_of_one(tmp_path):
    assert students(write(tmp_path / "x", notebooks(["ash/knn"]))) == "ash"
    assert students(write(tmp_path / "late.zip", notebooks(["ash"])), layout="files") == "ash"
    assert students(write(tmp_path / "ash.zip", notebooks(["knn"])), layout="files") == "ash"


def test_a_class_that_cannot_be_read_in_place_must_be_unpacked(tmp_path):
    with tarfile.open(tmp_path / "x.tar.gz", "w:gz") as archive:
        for name in ("./x/a.ipynb", "./x/b.ipynb"):
            archive.addfile(tarfile.TarInfo(name), io.BytesIO())
    sections = {"s1.zip": zipped(notebooks("ab")), "s2.zip": zipped(notebooks("cd"))}
    wrapped = {"all.zip": zipped(notebooks("ab"))}
    for path in (write(tmp_path / "y.zip", sections), write(tmp_path / "z.zip", wrapped)):
        with pytest.raises(UserError, match="Unpack it"):
            find(path)
    with pytest.raises(UserError, match=r"x\.tar\.gz.* Unpack it"):
        find(tmp_path / "x.tar.gz")


def test_a_helper_belongs_to_those_who_import_it(tmp_path):
    files = {
        "ash.ipynb": notebook("import numpy as np, util\n"),
        "birch.ipynb": notebook("import cedar", kind="markdown"),
        "cedar.py": "from deeper import f",
        "util.py": "import deeper",
        "deeper.py": "",
        "numpy.py": "",
    }
    assert {a.student: names(a) for a in find(write(tmp_path / "x", files))} == {
        "ash": ["ash.ipynb", "deeper.py", "util.py"],
        "birch": ["birch.ipynb"],
        "cedar": ["cedar.py", "deeper.py"],
        "numpy": ["numpy.py"],
    }


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    root = tmp_path_factory.mktemp("tree")
    write(root / "one", {"a.ipynb": "1", "a.zip": "2", "late/b.ipynb": "3", "late/c.ipynb": "4"})
    write(root / "two", {"a.ipynb": "5", "A.py": "6"})
    (root / "link").symlink_to(root / "two")
    return root


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.permutations(["one", "two", "link", "one/late", "one/a.ipynb", "one/../two", "one"]))
def test_each_file_comes_once_in_whatever_order_the_paths_come(tree, order):
    attempts = find(*(tree / path for path in order))
    assert attempts == find(*(tree / path for path in sorted(order)))
    assert (
        sorted(b"".join(read_files(a.parts).values()) for a in attempts) == b"1 2 3 4 5 6".split()
    )


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such a name")
def test_a_name_that_is_not_unicode(tmp_path):
    write(tmp_path / os.fsdecode(b"jos\xe9.ipynb"), "a")
    (attempt,) = find(tmp_path)
    stored = msgspec.json.decode(msgspec.json.encode(attempt.parts), type=list[Part])
    assert [*read_files(stored).values()] == [b"a"]


def test_nothing_to_grade(tmp_path):
    with pytest.raises(UserError, match="no submissions"):
        find(tmp_path)
    with pytest.raises(UserError, match="no file or folder"):
        find(tmp_path / "typo")
