import pytest

from canvas_server import TOKEN, StandIn
from classmark.gradebook.database import Database
from classmark.gradebook.people import Person
from classmark.gradebook.postings import Journal
from classmark.gradebook.rows import AttemptRow, Row
from classmark.gradebook.submission import Submission
from classmark.lms.canvas import transport
from classmark.lms.canvas.address import read_address
from classmark.lms.canvas.api import CanvasClient
from classmark.lms.canvas.finished import graded_class
from classmark.lms.canvas.planning import EarlierTransfers, make_plan
from classmark.lms.canvas.pull import pull
from classmark.lms.canvas.push import Poster
from classmark.results import GRADED, Outline, Result


@pytest.fixture
def waits(monkeypatch):
    """The seconds that a throttled client would have slept."""
    slept = []
    monkeypatch.setattr(transport, "sleep", slept.append)
    monkeypatch.setattr(transport, "RETRY", transport.RETRY.new(backoff_factor=0))
    return slept


@pytest.fixture
def canvas(waits):
    server = StandIn()
    yield server
    server.close()
    assert not server.token_reached_store()


@pytest.fixture
def pulled(canvas, tmp_path):
    return lambda known=(): pull(canvas.url, tmp_path / "fetched", known, TOKEN)


class Staff:
    """Pushes rows that are made by hand, as if from Canvas's download, with a real journal."""

    def __init__(self, canvas, database):
        self.canvas, self.database = canvas, database
        self.rows, self.remarks, self.pulled = {}, {}, False

    def add(self, user, total, **enrolment):
        self.canvas.enrol(user, **enrolment)
        self.canvas.hand_in(user, {"knn.ipynb": b"{}"})
        self.grade(user, total)

    def grade(self, user, total, *, unmarked=(), **fields):
        versions = self.canvas.students[user]["versions"]
        names = [f"download.zip/synthetic_{user}_{v['files'][0]}_knn.ipynb" for v in versions]
        attempts = tuple(
            AttemptRow(0, (), "", name, "", version["at"] if self.pulled else None)
            for name, version in zip(names, versions, strict=True)
        )
        given = {
            "person": Person({"id": str(user)}, lms_ids={"canvas": str(user)}),
            "file": names[0],
            "files": ("knn.ipynb",),
            "source": "canvas",
            "sender": str(user),
        }
        submission = Submission(str(user), **given | fields)
        status = "damaged notebook" if total is None else GRADED
        self.rows[str(user)] = Row(
            submission, Result(status), {}, {}, total, 0, 0, total, unmarked, status, "", attempts
        )

    def page(self, student):
        student = str(student)
        return f"{student} has {self.rows[student].total}{self.remarks.get(student, '')}".encode()

    def push(self, meanwhile=lambda: None):
        """Give the preview, and keep the reasons of what then failed in `failures`."""
        journal = Journal(self.database, self.canvas.url)
        outline = Outline("knn", "Nearest neighbours", (), possible=10)
        graded = graded_class(
            outline, self.rows.values(), lambda r: self.page(r.submission.student)
        )
        with CanvasClient(read_address(self.canvas.url), TOKEN) as client:
            plan = make_plan(client, graded, EarlierTransfers(journal, pulled=self.pulled))
            meanwhile()
            outcomes = Poster(client, journal, self.page, "knn").post(plan)
            self.failures = {update.seen.user_id: why for update, why in outcomes if why}
        return "\n".join(plan.preview())


@pytest.fixture
def staff(canvas, tmp_path):
    database = Database(tmp_path / "gradebook.sqlite", create=True)
    yield Staff(canvas, database)
    database.close()
