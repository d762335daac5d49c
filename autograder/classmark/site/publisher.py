"""Keeps grades.csv, the report and the feedback in step with the marks."""

import sys
import threading
from pathlib import Path

from classmark.errors import UserError
from classmark.gradebook.lock import being_graded
from classmark.gradebook.store import Gradebook
from classmark.reports.write import write_reports

PAUSE = 1.0  # seconds; a burst of saves is written once


class Publisher(threading.Thread):
    def __init__(self, folder: Path) -> None:
        super().__init__(daemon=True)
        self.problem = ""  # why the files lag behind, for the page to show
        self._folder = folder
        self._written = ""  # unknown at first: an earlier review may have been killed
        self._stopping = threading.Event()

    def run(self) -> None:
        while not self._stopping.wait(PAUSE):
            self._publish()

    def finish(self) -> None:
        self._stopping.set()
        self.join()
        self._publish(last=True)
        if self.problem:
            raise UserError(self.problem)

    def _publish(self, last: bool = False) -> None:
        try:
            with Gradebook.open(self._folder) as book:
                revision = book.revision
                # A grader changes the book all the time, and writes the files itself when it ends.
                if revision != self._written and (last or not being_graded(self._folder)):
                    write_reports(book, self._folder)
                    self._written = revision
            self.problem = ""
        except Exception as error:  # marking goes on whatever happens here, and the page says so
            problem = f"The marks are saved, but grades.csv and feedback/ are out of date: {error}"
            if problem != self.problem and not last:
                print(problem, file=sys.stderr, flush=True)
            self.problem = problem
