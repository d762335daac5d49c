"""Whose work is whose in each LMS's download. Every name is synthetic."""

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classmark.errors import UserError
from classmark.lms.canvas.names import readings
from classmark.lms.find import find_attempts
from classmark.lms.reading import read_files
from lms_files import NAMES, download, notebook, write

NB = notebook()
UUID = "0f8fad5b-d9cb-469f-a165-70867728950e"
IDS = {
    "canvas": ["101", "102", "103"],
    "moodle": ["101", "102", "103"],
    "blackboard": ["s_101", "s_102", "s_103"],
    "brightspace": ["101", "102", "103"],
    "gradescope": ["00701", "00702", "00703"],
}


def find(*paths, layout=None):
    attempts = find_attempts(paths, assignment="knn", layout=layout)
    return sorted(attempts, key=lambda attempt: attempt.student)


def students(*paths, layout=None):
    return [attempt.student for attempt in find(*paths, layout=layout)]


def names(attempt):
    return sorted(part.name for part in attempt.parts)


@pytest.fixture
def archive(tmp_path):
    """A zip of these files; a name alone stands for a notebook."""
    return lambda files: write(
        tmp_path / "x.zip", files if isinstance(files, dict) else dict.fromkeys(files, NB)
    )


@pytest.mark.parametrize("lms", IDS)
@pytest.mark.parametrize("stated", [False, True])
def test_a_download_reads_alike_however_it_is_given(tmp_path, lms, stated):
    files = download(lms, "a", "b", "c")
    zipped, folder = write(tmp_path / "in/x.zip", files), write(tmp_path / "in/x", files)
    wrapped = write(tmp_path / "w", {"README": "", "week/notes.md": "", "week/x.zip": files})
    for paths in ([zipped], [folder], sorted(folder.iterdir()), [wrapped]):
        found = find(*paths, layout=lms if stated else None)
        assert [(a.source, a.student) for a in found] == [(lms, known) for known in IDS[lms]]
        assert [[*read_files(a.parts).values()] for a in found] == [[b"a"], [b"b"], [b"c"]]
        assert not any(a.warnings for a in found)
        assert lms == "gradescope" or not any(a.team for a in found)
    assert lms == "canvas" or [a.name for a in found] == NAMES[:3]


@pytest.mark.parametrize("lms", IDS)
def test_a_download_beside_its_unzipped_copy(tmp_path, lms):
    files = download(lms, "a", "b", "c")
    beside = write(tmp_path / "beside", {"x.zip": files, "x": files})
    in_place = write(tmp_path / "in_place", files | {"x.zip": files})
    for folder in (beside, in_place):
        found = find(folder)
        assert [a.student for a in found] == sorted(2 * IDS[lms])
        assert len({(a.source, a.student, a.owner) for a in found}) == 3


@pytest.mark.parametrize("lms", IDS)
def test_a_download_of_one_student_gives_the_same_id(tmp_path, lms):
    whole = find(write(tmp_path / "whole.zip", download(lms, "a", "b", "c")))
    files = {name: work for name, work in download(lms, "a", None, None).items() if work}
    files = {n: work for n, work in files.items() if "s_102" not in n and "s_103" not in n}
    (alone,) = find(write(tmp_path / "x.zip", files))
    assert (alone.source, alone.student, alone.owner) == (lms, whole[0].student, whole[0].owner)


@pytest.mark.parametrize("lms", IDS)
def test_what_staff_drop_into_a_download(tmp_path, lms):
    files = download(lms, "a", "b", "c") | {"README": "", "roster.csv": "", "notes.txt": ""}
    folder = write(tmp_path / "x", files)
    assert students(folder) == IDS[lms]
    write(folder / "zed.ipynb", NB)
    assert students(folder, layout=lms) == [*IDS[lms], "zed"]
    if lms == "canvas":
        with pytest.raises(UserError, match=r"not x/zed\.ipynb\. Add --from canvas .* files"):
            find(folder)
    else:
        assert students(folder) == [*IDS[lms], "zed"]


def test_an_emailed_notebook_given_beside_a_download(tmp_path, archive):
    paths = archive(download("canvas", "a", "b", "c")), write(tmp_path / "zed.ipynb", NB)
    assert students(*paths) == [*IDS["canvas"], "zed"]


@pytest.mark.parametrize(
    ("name", "user"),
    [
        ("team_2_103_9003_knn.ipynb", "103"),
        ("team_2_LATE_103_9003_knn.ipynb", "103"),
        ("team_2027_LATE_103_9003_knn.ipynb", "103"),
        ("team2_103_9003_knn.ipynb", "103"),
        ("2_103_9003_knn.ipynb", "103"),
        ("_103_9003_knn.ipynb", "103"),
        ("wu_20310412_987654_knn.ipynb", "20310412"),
        ("wu_170000000012345_987654_knn.ipynb", "170000000012345"),
        ("परीक्षणनाम_103_9003_knn.ipynb", "103"),
        (unicodedata.normalize("NFD", "synthétic_103_9003_knn.ipynb"), "103"),
        ("birch--van_late_103_9003_knn.ipynb", "103"),
        ("birch_103_9003_20271234_knn.ipynb", "103"),
        ("birch_103_9003_1_2_knn.ipynb", "103"),
        ("birch_103_9003_LATE_4_5_knn.ipynb", "103"),
        ("birch_103_9003_knn.pdf", "103"),
        ("van_birch_103_text.html", "103"),
        ("LATE_anon_aB3xY_9003_knn.ipynb", "anon_aB3xY"),
    ],
)
def test_canvas_names_alone_and_among_others(archive, name, user):
    assert students(archive([name])) == [user]
    found = find(archive([name, "ash_101_9001_knn.ipynb"]))
    assert [a.student for a in found] == ["101", user]


WORD = st.text("abzéन्ि", min_size=1, max_size=5)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(WORD, min_size=1, max_size=3),
    st.sampled_from(["", "7", "_7", "_12"]),
    st.booleans(),
    st.integers(100, 10**15),
    st.integers(100, 10**12),
    st.lists(WORD | st.integers(0, 10**8).map(str), min_size=1, max_size=4),
)
def test_a_canvas_name_is_read_back(words, number, late, user, upload, file_words):
    person, file = "_".join(words) + number, "_".join(file_words) + ".ipynb"
    name = f"{person}{'_LATE' * late}_{user}_{upload}_{file}"
    assert readings(name)[0] == (person, str(user), str(upload), file, late)


def test_a_canvas_name_that_the_others_speak_against(archive):
    files = ["ash_10101_9000001_knn.ipynb", "team_300_10103_9000003_knn.ipynb"]
    with pytest.raises(UserError, match=r"user 300 or 10103\. .* team300_10103_9000003_work"):
        find(archive(files))


def test_a_canvas_attempt_with_several_files(archive):
    code = notebook("import helpers, util\nread('data.csv', 'fold-1.csv', 'fold.csv')")
    own = ["knn-2.ipynb", "helpers-1.py", f"helpers-{UUID}.py", "util-3.py", "data-1.csv"]
    own += ["fold-1.csv", "part-1.csv", f"plot-{UUID}.png"]
    files = {f"ash_LATE_101_{9001 + n}_{name}": name for n, name in enumerate(own)}
    (attempt,) = find(archive(files | {"ash_LATE_101_9001_knn-2.ipynb": code}))
    assert " ".join(names(attempt)) == (
        "data.csv fold-1.csv helpers-1.py helpers.py knn-2.ipynb part-1.csv plot.png util.py"
    )
    assert read_files(attempt.parts)["helpers.py"] == f"helpers-{UUID}.py".encode()
    assert (attempt.order, attempt.flagged_late, attempt.owner) == (9008, True, "")
    assert attempt.file == "x.zip/ash_LATE_101_9001_knn-2.ipynb"


def test_canvas_students_who_each_hand_in_two_notebooks(archive):
    files = ["ash_101_9001_knn", "ash_101_9002_pca", "elm_102_9003_knn", "elm_102_9004_pca"]
    assert students(archive(f"{stem}.ipynb" for stem in files)) == ["101", "102"]


@pytest.mark.parametrize(
    "stems",
    [
        ["CS_101_1001_knn", "CS_101_1002_knn", "CS_101_1003_knn"],
        ["CS_101_1001_ash", "CS_101_1002_birch"],
        ["cs_101_1001_knn", "cs_101_1002_knn"],
        ["cs_101_1001_knn", "cs_101_1002_knn", "cs_102_1003_knn"],
        ["ash_101_1001_knn", "birch_101_1002_knn"],
        ["ash_1001_2027_knn", "birch_1002_2027_knn"],
        [f"s{n}_{n}_101_knn" for n in range(1001, 1011)],
        ["ash", "birch", "cedar_1001_4455_knn"],
        ["knn_2027_03_14T10_22_33_123456", "knn_2027_10_14T10_22_34_654321"],
        ["ash_2027_10_14", "birch_2027_11_15"],
        ["ash_20270314_1022_knn", "birch_20270315_093000_knn"],
        ["ash_10_14_2027_knn", "birch_11_14_2027_knn"],
        ["hw_1_2_ash", "hw_1_2_birch"],
        ["hw_3_1001_knn", "hw_3_1002_knn"],
    ],
)
def test_numbers_in_a_name_do_not_make_it_canvas(archive, stems):
    found = find(archive(f"{stem}.ipynb" for stem in stems))
    assert [(a.source, a.student) for a in found] == [("", stem) for stem in stems]


@pytest.mark.parametrize(
    "stems",
    [
        ["cs_101_1001_ash", "cs_101_1002_birch"],
        ["mon_101_1001_knn", "mon_101_1002_knn", "tue_102_1003_knn"],
        ["mon_101_1001_a", "mon_101_1002_b", "tue_102_1003_c", "tue_102_1004_d"],
        ["ash_101_9001_a", "birch_101_9002_b", "cedar_103_9003_c"],
        ["ash/cs_101_1001_knn", "birch/cs_101_1002_knn", "cedar/cs_102_1003_knn"],
    ],
)
def test_canvas_is_not_assumed_where_it_would_merge_people(archive, stems):
    path = archive(f"{stem}.ipynb" for stem in stems)
    with pytest.raises(UserError, match=r"one student's\. Add --from canvas .* --from files"):
        find(path)
    assert len(set(students(path, layout="files"))) == len(stems)
    assert "101" in students(path, layout="canvas")


def test_numbered_data_does_not_make_a_students_folder_a_download(archive):
    files = ["ash/knn.py", "ash/cat_100_200_a.png", "ash/dog_101_201_b.png", "birch/knn.ipynb"]
    assert students(archive(files)) == ["ash", "birch"]


def test_moodles_teams_and_default_group(archive):
    folders = ["Team 2_5", "Ash Synthetic_5", "Default group", "Standardgruppe", "Participant_7"]
    found = find(archive(f"{folder}_assignsubmission_file/knn.ipynb" for folder in folders))
    assert [(a.student, a.name) for a in found] == [
        ("5", "Ash Synthetic"),
        ("5", "Team 2"),
        ("7", ""),
        ("Default group", "Default group"),
        ("Standardgruppe", "Standardgruppe"),
    ]
    assert found[0].owner != found[1].owner


def test_a_moodle_owner_outlasts_the_spelling_of_a_name(archive):
    spellings = ["Birch Synthétic", unicodedata.normalize("NFD", "SYNTHÉTIC, Birch")]
    first, second = find(archive(f"{name}_5_assignsubmission_file_/a.ipynb" for name in spellings))
    assert first.owner == second.owner


def test_flat_moodle_and_brightspace(archive):
    moodle, brightspace = find(
        archive(
            [
                "Ash_5_assignsubmission_file_knn.ipynb",
                "Ash_5_assignsubmission_onlinetext_onlinetext.html",
                "6-77 - Birch - 4 March 2027 2105 - knn - final.ipynb",
            ]
        )
    )
    assert names(moodle) == ["knn.ipynb", "onlinetext.html"]
    assert names(brightspace) == ["knn - final.ipynb"]
    assert brightspace.submitted.isoformat() == "2027-03-04T21:05:00"


@pytest.mark.parametrize(
    ("when", "moment"),
    [
        ("Oct 9, 2027 1222 AM", "2027-10-09T00:22:00"),
        ("Oct 9, 2027 9_22 p.m.", "2027-10-09T21:22:00"),
        ("9 okt 2027 1022", "2027-10-09T10:22:00"),
        ("11 okt. 2027 922", "2027-10-11T09:22:00"),
        ("11 octobre 2027 9 h 22", "2027-10-11T09:22:00"),
        ("2027-03-14 2359", "2027-03-14T23:59:00"),
    ],
)
def test_brightspaces_times(archive, when, moment):
    (attempt,) = find(archive([f"6-77 - Birch - {when}/knn.ipynb"]))
    assert (attempt.submitted.isoformat(), attempt.warnings) == (moment, ())


def test_brightspaces_attempts_are_never_ordered_as_text(archive):
    files = [f"6-77 - Birch - {day} xyzzy 2027 1022/knn.ipynb" for day in (9, 11)]
    assert "cannot be read" in find(archive(files[:1]))[0].warnings[0]
    with pytest.raises(UserError, match="which attempt came last"):
        find(archive(files))


def test_brightspace_is_not_assumed_where_it_would_merge_people(archive):
    path = archive(f"6-77 - {name} - Oct 9, 2027 922 PM/knn.ipynb" for name in ("Ash", "Birch"))
    with pytest.raises(UserError, match=r"--from brightspace .* --from files"):
        find(path)
    assert students(path, layout="brightspace") == ["6", "6"]
    assert len(set(students(path, layout="files"))) == 2


def test_blackboards_usernames_need_a_receipt_only_where_they_are_in_doubt(archive):
    when = "_attempt_2027-03-14-10-22-00"
    assert students(archive([f"HW 1_ash{when}_knn.ipynb"])) == ["ash"]
    files = {f"HW_1_s_10{n}{when}_knn.ipynb": NB for n in (1, 2)}
    with pytest.raises(UserError, match=r"receipts.*--from files"):
        find(archive(files))
    for receipt in ("Naam: Ash (Synthetic) (s_101)\r\n", "Name: s_101\nAssignment: HW_1\n"):
        assert students(archive(files | {f"HW_1_s_101{when}.txt": receipt})) == ["s_101", "s_102"]


GROUP = (
    "submission_1:\n  :submitters:\n  - :name: Ash\n    :sid: 007\n    :email: a@example.edu\n"
    "  - :name: Birch\n    :sid:\n    :email: b@example.edu\n"
    "  :created_at: 2027-03-14 10:00:00.000000000 -07:00\n  :history:\n  - :score: 1\n"
)


def export(metadata):
    return {"submission_metadata.yml": metadata} | {f"submission_{n}/knn.ipynb": NB for n in (1, 2)}


def test_each_member_of_a_gradescope_group_has_an_attempt(archive):
    ash, birch, unknown = find(archive(export(GROUP)))
    assert [ash.student, birch.student] == ["007", "b@example.edu"]
    assert (ash.parts, ash.team) == (birch.parts, birch.team) != (ash.parts, "")
    assert (ash.order, ash.earlier, birch.owner) == (1, 1, "")
    assert ash.submitted.isoformat() == "2027-03-14T10:00:00-07:00"
    assert "does not say whose" in unknown.warnings[0]
    with pytest.raises(UserError, match=r"submission_metadata\.yml"):
        find(archive(export("a: [b")))


@pytest.mark.parametrize("mark", ["...\n", "...\r\n", "...\n---\n", "---\n"])
def test_gradescopes_metadata_goes_on_after_a_document_mark(archive, mark):
    mistyped = "submission_2:\n  :submitters:\n  - :sid: 007\n    :email: c@example.edu\n"
    metadata = f"---\n{GROUP}    :output: |+\n      ...\n\n{mark}{mistyped}..."
    found = find(archive(export(metadata)))
    assert [(a.student, a.owner) for a in found] == [
        ("007", "a@example.edu"),
        ("007", "c@example.edu"),
        ("b@example.edu", ""),
    ]
