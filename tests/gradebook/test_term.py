"""A term played in any order gives the grades of one run on the same facts."""

import itertools
import os
import re
import shutil
import signal
import tempfile
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from classmark.errors import UserError
from classmark.gradebook.database import Database
from journey import grades
from term import POLICY, Term, blackboard, work

STUDENTS = ["ash", "birch", "cedar"]
NUMBERS = {student: str(101 + n) for n, student in enumerate(STUDENTS)}
students = st.sampled_from(STUDENTS)
# The step of the command, a query or a file's replacement, at which it is killed.
kills = st.none() | st.integers(1, 160)


class HandIn(NamedTuple):
    day: int  # of March; no two are alike
    score: int | str  # text stands for a damaged notebook
    answer: str
    name: str


hand_ins = st.lists(
    st.tuples(
        st.integers(0, 22) | st.just("{"),
        st.sampled_from(["one", "two"]),
        st.sampled_from(["knn.ipynb", "knn.ipynb", "knn.ipynb", "knn.pdf"]),
    ),
    min_size=1,
    max_size=3,
)


def files_of(lms, student, stem, hand_in):
    day, score, answer, name = hand_in
    answer = f"{student} says {answer}"
    number, text = NUMBERS[student], work(score, f"{answer}{' ' * day}")
    if lms == "blackboard":
        return blackboard(number, day, score, answer, name)
    if lms == "canvas":
        return {f"{student}_{number}_{9000 + 10 * day + int(number[-1])}_{name}": text}
    if lms == "moodle":
        return {f"Synthetic {student}_{number}_assignsubmission_file/{name}": text}
    if lms == "brightspace":
        return {f"{number}-7 - Synthetic {student} - Mar {day}, 2027 1200 PM/{name}": text}
    return {stem + Path(name).suffix: text}


class Play(RuleBasedStateMachine):
    lms = ""

    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp(prefix="classmark-term-"))
        self.term = Term(self.root)
        self.downloads, self.sheets, self.rule = [], {}, "latest"
        self.stems = dict(NUMBERS)  # of plain files
        self.marks = {student: {} for student in STUDENTS}  # points by answer, the newest last
        self.chosen = {}  # a digest of the work, by student

    def teardown(self):
        shutil.rmtree(self.root)

    @initialize(histories=st.tuples(*[hand_ins] * len(STUDENTS)))
    def hand_in(self, histories):
        self.histories = {
            student: [HandIn(13 + n, *facts) for n, facts in enumerate(history)]
            for student, history in zip(STUDENTS, histories, strict=True)
        }
        self.download(STUDENTS[:2], 14, None, *POLICY)

    @rule(who=st.lists(students, min_size=1, unique=True), day=st.integers(13, 15), kill=kills)
    def another_download(self, who, day, kill):
        self.download(who, day, kill)

    def download(self, who, day, kill, *options):
        """Some students' work as it stood on that day, which may be before the last download's."""
        name = f"download{len(self.downloads)}"
        for student in who:
            current = [one for one in self.histories[student] if one.day <= day][-1]
            for file, text in files_of(self.lms, student, self.stems[student], current).items():
                self.term.write(f"{name}/{file}", text, date=current.day)
        self.downloads.append(name)
        self.grade(name, "--same-name", "one-student", "--from", self.lms, *options, kill=kill)

    @rule(data=st.data(), kill=kills)
    def repeat(self, data, kill):
        again = data.draw(st.lists(st.sampled_from(self.downloads), min_size=1, unique=True))
        self.grade(*again, "--from", self.lms, kill=kill)

    @precondition(lambda self: self.lms == "files")
    @rule(student=students, ending=st.sampled_from(["x", "X", "y"]))
    def rename(self, student, ending):
        old, self.stems[student] = self.stems[student], NUMBERS[student] + ending
        for path in self.root.glob(f"download*/{old}.*"):
            path.rename(path.with_stem(self.stems[student]))
        self.grade(*self.downloads, "--same-name", "one-student", "--from", "files")

    @rule(student=students, days=st.integers(0, 2), kill=kills)
    def extend(self, student, days, kill):
        sheet = self.term.write(f"{student}.csv", f"student,days\n{NUMBERS[student]},{days}\n")
        self.sheets[sheet] = "--extensions"
        self.grade("--extensions", sheet, kill=kill)

    @precondition(lambda self: self.lms != "files")
    @rule(who=st.lists(students, min_size=1, unique=True), kill=kills)
    def roster(self, who, kill):
        lines = "".join(f"{NUMBERS[student]},Synthetic {student}\n" for student in who)
        self.sheets[self.term.write("roster.csv", f"id,name\n{lines}")] = "--roster"
        self.grade("--roster", "roster.csv", kill=kill)

    @rule(strictness=st.integers(0, 3), kill=kills)
    def regrade(self, strictness, kill):
        self.term.checks.strictness = strictness
        self.grade(kill=kill)

    @rule(which=st.sampled_from(["latest", "first", "on-time"]), kill=kills)
    def change_the_rule(self, which, kill):
        self.rule = which
        self.grade("--attempt", which, kill=kill)

    @rule(student=students, place=st.integers(0, 2))
    def choose(self, student, place):
        if (row := self.by_student(self.term).get(student)) and row.attempts[place:]:
            self.chosen[student] = self.identity(row.attempts[place])
            self.grade("--choose", f"{row.submission.student}={row.attempts[place].number}")

    @rule(student=students, points=st.integers(0, 3))
    def mark(self, student, points):
        if (row := self.by_student(self.term).get(student)) and row.result.answers:
            answer = row.result.answers[0].text.strip()
            self.term.mark(row.submission.student, points, f"On what {answer}")
            if self.marks[student].get(answer) != points:
                self.marks[student].pop(answer, None)
                self.marks[student][answer] = points

    def identity(self, attempt):
        """An attempt's day, which its files' date has too."""
        folder = attempt.place if os.path.isdir(attempt.place) else None
        found = next(Path(folder).iterdir()) if folder else Path(attempt.place)
        return found.stat().st_mtime

    def grade(self, *args, kill=None):
        before = self.by_student(self.term) if self.term.out.exists() else {}
        if kill:
            self.kill(args, kill)
        said = self.term.grade(*args)
        # A killed run may have printed its moves, but not have noted that it did.
        told = set(re.findall(r"^  (\S+): .* -> ", said + self.printed(), re.MULTILINE))
        for student, row in self.by_student(self.term).items():
            if student in before and before[student].attempts:
                assert before[student].total == row.total or row.submission.student in told
                if before[student].total != row.total:
                    assert self.term.history(row.submission.student)[-1][1] == row.total

    def printed(self):
        log = self.root / "killed.log"
        text = log.read_text() if log.exists() else ""
        log.unlink(missing_ok=True)
        return text

    def kill(self, args, step):
        if (child := os.fork()) == 0:
            steps = itertools.count(1)

            def dying(function):
                def counted(*args):
                    if next(steps) == step:
                        os.kill(os.getpid(), signal.SIGKILL)
                    return function(*args)

                return counted

            try:
                mock.patch.object(Database, "run", dying(Database.run)).start()
                mock.patch.object(Path, "replace", dying(Path.replace)).start()
                (self.root / "killed.log").write_text(self.term.grade(*args))
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        if (self.term.out / "grades.csv").exists():
            shown = {s: float(r["total"]) for s, r in grades(self.term.out).items() if r["total"]}
            assert shown.items() <= self.term.totals().items(), "an outdated score is on show"

    def by_student(self, term):
        try:
            rows = term.rows()
        except UserError:
            return {}
        found = {s: row for s in STUDENTS for name, row in rows.items() if name[:3] == NUMBERS[s]}
        assert len(found) == len(rows), "one student has two rows"
        return found

    @invariant()
    def grades_are_those_of_one_run(self):
        once = Term(self.root)
        once.checks, once.out = self.term.checks, self.root / "once"
        options = ["--out", "once", "--attempt", self.rule, "--same-name", "one-student"]
        options += [word for sheet, option in self.sheets.items() for word in (option, sheet)]
        once.grade(*self.downloads, "--from", self.lms, *POLICY, *options)
        for student, row in self.by_student(once).items():
            for attempt in row.attempts:
                if self.identity(attempt) == self.chosen.get(student):
                    once.grade(
                        "--out", "once", "--choose", f"{row.submission.student}={attempt.number}"
                    )
        expected, played = self.by_student(once), self.by_student(self.term)
        shutil.rmtree(once.out)
        assert expected.keys() == played.keys()
        for student, row in played.items():
            fresh, marks = expected[student], self.marks[student]
            assert (row.auto, row.status, row.submission.penalty, row.submission.attempts) == (
                (fresh.auto, fresh.status, fresh.submission.penalty, fresh.submission.attempts)
            )
            assert ("why" in row.marks) == bool(marks)
            if marks and row.result.answers:
                own = row.result.answers[0].text.strip()
                judged = own if own in marks else [*marks][-1]
                given = row.marks["why"]
                assert (given.comment, given.stale) == (f"On what {judged}", judged != own)
                earned = (fresh.auto + marks[judged]) * (1 - fresh.submission.penalty)
                assert row.total == pytest.approx(earned)
            elif not marks:
                assert row.total == fresh.total


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("terms", [3, pytest.param(25, marks=pytest.mark.slow)])
@pytest.mark.parametrize("lms", ["blackboard", "canvas", "moodle", "brightspace", "files"])
def test_any_order_gives_the_grades_of_one_run(lms, terms):
    how = settings(
        derandomize=True,
        deadline=None,
        max_examples=terms,
        phases=[Phase.generate],  # shrinking a term takes many minutes
        stateful_step_count=12,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(type("Play", (Play,), {"lms": lms}), settings=how)
