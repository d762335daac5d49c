"""Commands and options."""

import argparse
import os

from classmark import __version__


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "classmark", description="Build, verify and grade notebook assignments."
    )
    parser.add_argument("--version", action="version", version=f"classmark {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()

    def command(name: str, summary: str, *shared: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        add = sub.add_argument
        if "names" in shared:
            add("names", nargs="*", metavar="NAME", help="assignments (default: all)")
        if "jobs" in shared:
            add("-j", "--jobs", type=_count, default=cores or 1, metavar="N", help="processes")
        if "assignment" in shared:
            add("assignment", metavar="NAME_OR_ZIP", help="an assignment, or an autograder.zip")
            add("--python", metavar="PATH", help="the Python to run a bundle made by otter in")
            add("--unconfined", action="store_true", help="run student code with your own rights")
        if "grades" in shared:
            add("folder", metavar="DIR", help="the folder that `grade` wrote")
        return sub

    add = command(
        "demo", "grade a synthetic class, and show where the report is", "jobs"
    ).add_argument
    add("--out", default="classmark-demo", metavar="DIR", help="default: %(default)s")
    add("--students", type=_count, default=60, metavar="N", help="default: %(default)s")

    add = command("init", "make a course folder with the shipped assignments").add_argument
    add("folder", metavar="DIR")

    command("new", "add a small working assignment to edit").add_argument("name", metavar="NAME")

    add = command(
        "build", "make student.zip, autograder.zip and solution.ipynb", "names"
    ).add_argument
    add("--out", metavar="DIR", help="default: dist in the course folder")

    add = command(
        "verify", "prove that the checks are fair and sharp", "names", "jobs"
    ).add_argument
    add("--seeds", type=_count, default=5, metavar="N", help="default: %(default)s")

    add = command("tolerances", "derive the bands in figures.toml", "names", "jobs").add_argument
    add("--seeds", type=_count, default=2000, metavar="N", help="default: %(default)s")

    add = command(
        "check", "grade one submission, and show what its student sees", "assignment"
    ).add_argument
    add("path", metavar="PATH", help="a notebook, a zip or one student's folder")
    add("--staff", action="store_true", help="also show hidden inputs and printed output")

    add = command("grade", "grade a class", "assignment", "jobs").add_argument
    add("paths", nargs="+", metavar="PATH", help="notebooks, zips, folders or an LMS's download")
    add("--out", metavar="DIR", help="default: grades/NAME")
    add("--roster", metavar="FILE", help="a sheet that adds names and shows who is missing")
    add("--due", metavar="TIME", help='such as "2027-03-01 23:59"')
    add("--time-zone", metavar="ZONE", help="such as Europe/Berlin")
    add("--late-penalty", metavar="PERCENT", help="for each day begun")
    add("--extensions", metavar="FILE", help="a sheet of students with later due dates")
    add("--attempt", metavar="WHICH", help="which attempt counts (default: latest)")
    add("--scheduler", metavar="ADDRESS", help="grade on a dask.distributed cluster")

    add = command("review", "mark written answers and override scores", "grades").add_argument
    add("--port", type=int, default=0, help="default: any free one")
    add("--who", metavar="NAME", help="who signs the marks (default: your login)")
    add("--no-browser", action="store_true", help="only print the address")

    add = command("export", "fill in the LMS's own grade sheet", "grades").add_argument
    systems = ["canvas", "moodle", "brightspace", "blackboard"]
    add("--to", required=True, type=str.lower, choices=systems)
    add("--template", required=True, metavar="FILE", help="the sheet, as the LMS gave it")
    add("--column", metavar="HEADING", help="the assignment's column, if it is not found")
    add("--out", metavar="FILE", help="default: standard output")
    return parser
