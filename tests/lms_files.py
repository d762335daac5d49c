"""Synthetic downloads and sheets, laid out as each LMS lays them out."""

import io
import json
import zipfile

from classmark.gradebook.rows import Row
from classmark.results import Outline, Result

OUTLINE = Outline("knn", "Nearest neighbours", (), 20.0)
NAMES = ["Ash Synthetic", "Birch Synthétic", "Cedar Synthetic", "Elm Synthetic"]


def notebook(code="x = 1", kind="code"):
    cell = {"cell_type": kind, "metadata": {}, "source": code.splitlines(keepends=True)}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def write(path, content):
    """A file, or from a dict a folder, or a zip if the path says so."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, dict):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    elif path.suffix == ".zip":
        path.write_bytes(zipped(content))
    else:
        path.mkdir(exist_ok=True)
        for name, inner in content.items():
            write(path / name, inner)
    return path


def row(submission, total, unmarked=(), status="graded"):
    return Row(submission, Result(status), {}, {}, total, None, 0.0, total, unmarked, status, "")


def download(lms, a, b, c):
    """Three students' files. The fourth of NAMES hands in nothing."""
    if lms == "canvas":
        return {
            "syntheticash_101_9001_knn.ipynb": a,
            "synthéticbirch_LATE_102_9002_knn-1.ipynb": b,
            "syntheticcedar_103_9003_my_knn_2_3.ipynb": c,
        }
    if lms == "moodle":
        return {
            f"{name}_{101 + n}_assignsubmission_file/knn.ipynb": work
            for n, (name, work) in enumerate(zip(NAMES, (a, b, c), strict=False))
        }
    if lms == "blackboard":
        files = {}
        for n, work in enumerate((a, b, c)):
            head = f"HW_1 knn_s_{101 + n}_attempt_2027-03-{14 + n}-10-22-00"
            files[f"{head}.txt"] = f"Name: {NAMES[n]} (s_{101 + n})\r\nAssignment: HW_1 knn\r\n"
            files[f"{head}_knn.ipynb"] = work
        return files
    if lms == "brightspace":
        return {"index.html": "<html>"} | {
            f"{101 + n}-77 - {NAMES[n]} - Mar {14 + n}, 2027 922 PM/knn.ipynb": work
            for n, work in enumerate((a, b, c))
        }
    metadata = "---\n" + "".join(
        f"submission_{500 + n}:\n  :submitters:\n  - :name: {NAMES[n]}\n    :sid: '00{701 + n}'\n"
        f"    :email: s{101 + n}@example.edu\n"
        f"  :created_at: 2027-03-{14 + n} 21:22:00.123456000 Z\n  :score: 0.0\n"
        "  :results:\n    tests:\n    - name: a\n      tags: [b]\n  :history: []\n"
        for n in range(3)
    )
    return {"assignment_9_export/submission_metadata.yml": metadata} | {
        f"assignment_9_export/submission_{500 + n}/knn.ipynb": work
        for n, work in enumerate((a, b, c))
    }


def sheet(lms, grades=("", "", "", ""), maximum=20):
    people = [(101 + n, *name.split(), grades[n]) for n, name in enumerate(NAMES)]
    if lms == "canvas":
        return (
            "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),HW 1: KNN (8),Current Score\n"
            ",,,,,,Manual Posting,\n"
            f"    Points Possible,,,,,5.00,{maximum}.00,(read only)\n"
        ) + "".join(
            f'"{last}, {first}",{n},00{n + 600},s{n},ML,4.50,{grade},90.00\n'
            for n, first, last, grade in people
        )
    if lms == "moodle":
        return (
            '\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade",'
            '"Grade can be changed","Last modified (submission)","Last modified (grade)",'
            '"Feedback comments"\n'
        ) + "".join(
            f'"Participant {n}","{first} {last}",s{n}@example.edu,Submitted,{grade},{maximum}.00,'
            f'Yes,"Sunday, {n - 87} March 2027, 9:22 PM",-,"one\n""two"""\n'
            for n, first, last, grade in people
        )
    if lms == "blackboard":
        return (
            '"Last Name"\t"First Name"\t"Username"\t"Student ID"\t'
            f'"Total [Total Pts: up to 25 Score] |1"\t"knn [Total Pts: {maximum} Score] |2"\r\n'
        ) + "".join(
            f'"{last}"\t"{first}"\t"s_{n}"\t"00{n + 600}"\t"4.50"\t"{grade}"\r\n'
            for n, first, last, grade in people
        )
    return (
        "OrgDefinedId,Last Name,First Name,"
        f"KNN Points Grade <Numeric MaxPoints:{maximum} Weight:10>,End-of-Line Indicator\r\n"
    ) + "".join(f"#00{n + 600},{last},{first},{grade},#\r\n" for n, first, last, grade in people)
