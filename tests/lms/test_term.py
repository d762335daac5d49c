import csv
import io
from itertools import permutations

import pytest
from msgspec.structs import replace

from classmark.gradebook.people import Person
from classmark.gradebook.submission import Submission
from classmark.lms.term import term_table
from classmark.lms.totals import Total, Totals
from lms_files import OUTLINE


def total(name="", lms="", points=5, unmarked=(), status="graded", files=("a",), **ids):
    student = next(iter(ids.values()))
    person = Person(ids, name, {lms: student} if lms else {})
    return Total(Submission(student, person, "a", files), points, unmarked, status)


def table(**assignments):
    return term_table(
        {name: Totals(replace(OUTLINE, name=name), rows) for name, rows in assignments.items()}
    )


def rows(term):
    return list(csv.reader(io.StringIO(term.csv().removeprefix("\ufeff"))))


def test_what_is_unfinished_is_never_a_zero():
    term = table(
        knn=[total("Ash", id="a", email="a@example.edu"), total(id="b", unmarked=("why",))],
        trees=[
            total(id="a", points=0),
            total(id="b", points=None, status="not a notebook"),
            total(id="c", points=None, files=()),
            total(id="d", points=2.5),
        ],
    )
    assert rows(term) == [
        ["id", "name", "email", "knn", "trees", "total", "possible", "unfinished"],
        ["a", "Ash", "a@example.edu", "5", "0", "5", "40", ""],
        ["b", *[""] * 5, "40", "knn: unmarked (5 so far); trees: ungradable (not a notebook)"],
        ["c", *[""] * 5, "40", "knn: missing; trees: missing"],
        ["d", "", "", "", "2.5", "2.5", "40", "knn: missing"],
    ]


@pytest.mark.parametrize(
    ("first", "second", "lines"),
    [
        (total("Ash Oak", "canvas", id="7"), total("Ash Elm", "canvas", id="7"), 1),
        (total("Ash", "canvas", id="7"), total("Ash", "canvas", id="8"), 2),
        (total("Ash", "moodle", id="7"), total("Ash", "moodle", id="7"), 2),
        (total("Ash", "moodle", id="7"), total(id="7"), 2),
        (total("Ash", "moodle", id="7", mail="a@x"), total("Ash", "moodle", id="9", mail="A@x"), 1),
        (total("Ash", "moodle", id="7", mail="a@x"), total("Ash", "moodle", id="7", mail="b@x"), 2),
        (total("Ash Oak", id="s1"), total("Ash Oak", id="s2"), 2),
        (total("Ash Lee", id="lee", mail="a@x"), total("Elm Lee", id="lee", mail="e@x"), 2),
        (total("Ash Oak", id="1"), total("Birch Elm", id="1"), 2),
        (total(mail="a@example.edu"), total(mail="a@alumni.example.org"), 2),
    ],
    ids=range(10),
)
def test_only_ids_make_one_person(first, second, lines):
    assert len(table(knn=[first], trees=[second]).lines) == lines


def test_one_assignments_ids_link_two_others_in_any_order():
    known = [[total(user="ash")], [total(sid="007")], [total(user="ash", sid="007")]]
    for a, b, c in permutations(known):
        assert [row[6] for row in rows(table(a=a, b=b, c=c))] == ["total", "15"]


def test_an_id_that_two_share_proves_nothing():
    assert len(table(knn=[total(id="lee")], trees=[total(id="lee"), total(id="Lee")]).lines) == 3


def test_lines_that_may_be_one_person_are_listed():
    namesakes = [total("Elm Oak", id="e1"), total("Elm Oak", id="e2")]
    term = table(
        knn=[total("Ash Oak", "moodle", id="1"), *namesakes],
        trees=[total("Ash Oak", "moodle", id="9"), *namesakes],
    )
    assert "--roster" in term.summary()[1] and term.summary()[2:] == ["  Ash Oak"]


def test_text_stays_text():
    header, row = rows(table(**{"=knn": [total("@A\x1b[2J", id="=1+1", points=None)]}))
    assert (header[3], row[:2]) == ("'=knn", ["'=1+1", "'@A\\x1b[2J"])
    assert row[-1].startswith("'=knn")
