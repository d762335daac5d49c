import threading
from datetime import timedelta

import pytest

from canvas_server import DUE, HANG_UP, Reply
from classmark.errors import Refused, UserError
from classmark.gradebook.people import Person
from classmark.lms.reading import read_files

DAY = timedelta(days=1)


def downloads(canvas):
    return [request.path for request in canvas.requests if request.to_store]


def test_every_attempt_comes_with_its_time_and_files(canvas, pulled):
    canvas.enrol(101, "Synthetic O'Öne")
    canvas.hand_in(101, {"knn.ipynb": b"first"}, at=DUE - DAY)
    _, notebook, last = canvas.hand_in(
        101, {"helpers-1.py": b"help", "knn-1.ipynb": b"second", "a.csv": b""}, at=DUE + DAY
    )
    delivery = pulled()
    first, second = delivery.attempts
    assert delivery.origin == canvas.url
    assert (first.source, first.student, first.team) == ("canvas", "101", "")
    assert (first.submitted, read_files(first.parts)) == (DUE - DAY, {"knn.ipynb": b"first"})
    assert (second.submitted, second.order) == (DUE + DAY, last)
    assert second.file == f"oönesynthetic_LATE_101_{notebook}_knn-1.ipynb"
    assert read_files(second.parts) == {
        "helpers.py": b"help",
        "knn-1.ipynb": b"second",
        "a.csv": b"",
    }


def test_the_roster_has_those_who_were_set_the_assignment(canvas, pulled):
    canvas.enrol(101)
    canvas.enrol(102, due=DUE + 3 * DAY)
    canvas.enrol(103, due=None)
    canvas.students[103]["excused"] = True
    canvas.enrol(104)
    canvas.students[104]["assigned"] = False
    canvas.enrol(105, state="inactive")
    canvas.enrol(106, state="inactive")
    for user in (99, 106):
        canvas.hand_in(user, {"knn.ipynb": b"{}"})
    delivery = pulled()
    assert [attempt.student for attempt in delivery.attempts] == ["106"]
    ids = {"ID": "101", "SIS User ID": "V00000101", "SIS Login ID": "s101"}
    assert delivery.roster[0].person == Person(
        ids | {"Email": "s101@example.edu"}, "Synthetic 101", {"canvas": "101"}
    )
    assert [(entry.person.ids["ID"], entry.due, entry.warnings) for entry in delivery.roster] == [
        ("101", DUE, ()),
        ("102", DUE + 3 * DAY, ()),
        ("103", None, ("Excused in Canvas.",)),
        ("106", DUE, ("No longer an active student in Canvas.",)),
    ]


def test_every_page_of_a_list_is_read(canvas, pulled):
    canvas.page_size = 3
    for user in range(101, 111):
        canvas.enrol(user)
        canvas.hand_in(user, text="first", at=DUE - DAY)
        canvas.hand_in(user, link="https://example.edu/?a&b", at=DUE)
    delivery = pulled()
    assert (len(delivery.roster), len(delivery.attempts)) == (10, 20)
    assert [(attempt.file, read_files(attempt.parts)) for attempt in delivery.attempts[-2:]] == [
        ("110synthetic_110_text.html", {"text.html": b"first"}),
        ("110synthetic_110_link.html", {"link.html": b"https://example.edu/?a&amp;b"}),
    ]


@pytest.mark.parametrize("listed_for_all", [True, False])
def test_a_groups_attempt_is_shared_and_fetched_once(canvas, pulled, listed_for_all):
    for user, group in {101: 1, 102: 1, 103: 2, 104: None}.items():
        canvas.enrol(user, group=group)
    for user in (101, 103, 104):
        canvas.hand_in(user, {"knn.ipynb": b"{}"})
    copy = canvas.students[102]["versions"][0]
    copy.update(at=copy["at"] + timedelta(seconds=1), files=copy["files"] * listed_for_all)
    delivery = pulled()
    a, b, c, d = delivery.attempts
    assert a.team == b.team != c.team != d.team == ""
    assert a.parts == b.parts and len(downloads(canvas)) == 3
    assert {entry.person.group for entry in delivery.roster} == {""}


def test_known_attempts_are_left_out(canvas, pulled):
    canvas.enrol(101)
    canvas.hand_in(101, {"knn.ipynb": b"old"}, at=DUE - DAY)
    (new,) = canvas.hand_in(101, {"knn.ipynb": b"new"}, at=DUE)
    (attempt,) = pulled({("101", DUE - DAY)}).attempts
    assert (attempt.submitted, downloads(canvas)) == (DUE, [f"/content/{new}"])


@pytest.mark.parametrize(
    "failure", [HANG_UP, Reply(503), Reply(200, b"{", {"Content-Length": 2, "Connection": "close"})]
)
def test_files_are_not_fetched_again_after_a_failure(canvas, pulled, tmp_path, failure):
    for user in range(101, 111):
        canvas.enrol(user)
        (last,) = canvas.hand_in(user, {"knn.ipynb": b"{}"})
    canvas.before = lambda request: request.path == f"/content/{last}" and failure
    with pytest.raises(UserError, match="again"):
        pulled()
    kept = list((tmp_path / "fetched").iterdir())
    canvas.before, canvas.requests = lambda request: None, []
    assert [read_files(a.parts) for a in pulled().attempts] == [{"knn.ipynb": b"{}"}] * 10
    assert len(downloads(canvas)) == 10 - len(kept) <= 4


@pytest.mark.parametrize("damage", [{"content": None}, {"url": ""}, {"content": b"<p>Log in</p>"}])
def test_a_file_that_cannot_be_had_holds_up_nobody_else(canvas, pulled, damage):
    for user in (101, 102):
        canvas.enrol(user)
        (last,) = canvas.hand_in(user, {"knn.ipynb": b"{}"})
    canvas.files[last].update(damage)
    delivery = pulled()
    assert [attempt.student for attempt in delivery.attempts] == ["101"]
    assert "not fetched: knn.ipynb" in delivery.roster[1].warnings[0]


@pytest.mark.parametrize("sizes", [[2, 10**12], [150_000_000, 50_000_001]])
def test_work_past_the_limit_is_refused_without_being_fetched(canvas, pulled, sizes):
    canvas.enrol(101)
    for file, size in zip(canvas.hand_in(101, {"a.ipynb": b"", "b.csv": b""}), sizes, strict=True):
        canvas.files[file]["size"] = size
    (attempt,) = pulled().attempts
    assert downloads(canvas) == []
    with pytest.raises(Refused, match="too large: over 200 MB"):
        read_files(attempt.parts)


def test_no_name_from_the_server_leads_out_of_the_folder(canvas, pulled, tmp_path):
    names = ["../../up.ipynb", str(tmp_path / "there"), "..", "C:\\x", "a\0b", "a/b", "", "n" * 300]
    canvas.enrol(101, "../..")
    canvas.hand_in(101, {name: name.encode() for name in names})
    (attempt,) = pulled().attempts
    files = read_files(attempt.parts)
    assert sorted(files.values()) == sorted(name.encode() for name in names)
    assert not any({"", ".."} & set(name.split("/")) or "\\" in name for name in files)
    assert [path.name for path in tmp_path.iterdir()] == ["fetched"] and "/" not in attempt.file


def test_several_files_are_fetched_at_once(canvas, pulled):
    together = threading.Barrier(4, timeout=20)
    canvas.before = lambda request: request.to_store and together.wait() is None
    canvas.enrol(101)
    canvas.hand_in(101, {f"{n}.csv": b"1" for n in range(8)})
    assert len(pulled().attempts[0].parts) == 8 and not together.broken
