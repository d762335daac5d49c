"""grades.csv: one row per student."""

import csv
import io
from collections.abc import Iterable

from classmark.reports.summary import StudentSummary
from classmark.results import Outline
from classmark.terminal import spreadsheet_number, spreadsheet_text


def grades_csv(outline: Outline, students: Iterable[StudentSummary]) -> bytes:
    questions = [question.name for question in outline.questions]
    text = io.StringIO()
    sheet = csv.writer(text)
    totals = ["auto", "manual", "penalty", "total", "possible"]
    sheet.writerow(["student", "file", *map(spreadsheet_text, questions), *totals, "status"])
    for student in students:
        points = [student.scores.get(question) for question in questions]
        points += [student.auto, student.manual, student.penalty, student.total, outline.possible]
        sheet.writerow(
            [
                spreadsheet_text(student.student),
                spreadsheet_text(student.file),
                *map(spreadsheet_number, points),
                spreadsheet_text(student.status),
            ]
        )
    return text.getvalue().encode()
