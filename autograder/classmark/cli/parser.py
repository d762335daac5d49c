"""Commands and options."""

import argparse
import os

from classmark import __version__

_SYSTEMS = ["canvas", "moodle", "brightspace", "blackboard"]


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _add_class_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", metavar="DIR", help="default: grades/NAME")
    add("--scheduler", metavar="ADDRESS", help="grade on a dask.distributed cluster")
    add = parser.add_argument_group("facts, which the gradebook keeps for later runs").add_argument
    add(
        "--roster",
        action="append",
        default=[],
        metavar="FILE",
        help="a sheet that adds names and groups, and shows who is missing",
    )
    add("--due", metavar="TIME", help='such as "2027-03-01 23:59", or none')
    add("--time-zone", metavar="ZONE", help="such as Europe/Berlin")
    add("--late-penalty", metavar="PERCENT", help="for each day begun")
    add(
        "--extensions",
        action="append",
        default=[],
        metavar="FILE",
        help="a sheet of students with later due dates",
    )
    add("--attempt", metavar="WHICH", help="which attempt counts: latest, first or on-time")
    add(
        "--choose",
        action="append",
        default=[],
        metavar="STUDENT=N",
        help="count this attempt of one student; STUDENT=auto takes that back",
    )
    add(
        "--same-name",
        choices=["one-student", "two-students"],
        help="whose the files are that bear one name in different places",
    )
    add(
        "--forget",
        action="append",
        default=[],
        metavar="PATH",
        help="take back a download, a file or a sheet that was given by mistake",
    )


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
        if "class" in shared:
            _add_class_options(sub)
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

    add = command("upgrade", "renew the shipped assignments in a course", "names").add_argument
    add("--dry-run", action="store_true", help="only show what would change")
    add("--diff", action="store_true", help="only show what would change, line by line")
    add("--merged", action="store_true", help="keep your edited files, and renew the rest")

    add = command("new", "add a small working assignment to edit").add_argument
    add("name", metavar="NAME")
    add("--notebook", action="store_true", help="write it as one notebook, not a folder of files")

    add = command("import", "convert an otter master or an nbgrader source notebook").add_argument
    add("file", metavar="FILE", help="the notebook with the solutions and tests")
    add("--name", required=True, metavar="NAME", help="of the new assignment")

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

    add = command("grade", "grade a class", "assignment", "jobs", "class").add_argument
    add("paths", nargs="*", metavar="PATH", help="notebooks, zips, folders or an LMS's download")
    layouts = [*_SYSTEMS, "gradescope", "files"]
    add("--from", dest="layout", type=str.lower, choices=layouts, help="where the files are from")

    add = command(
        "pull", "fetch a class from Canvas, and grade it", "assignment", "jobs", "class"
    ).add_argument
    add("--canvas", metavar="URL", help="the assignment's address (default: as last time)")

    add = command("attempts", "list what students handed in, and when", "grades").add_argument
    add("student", nargs="?", metavar="STUDENT", help="default: all who have several attempts")
    add("--save", metavar="DIR", help="write the student's files there")

    add = command("review", "mark written answers and override scores", "grades").add_argument
    add("--port", type=int, default=0, help="default: any free one")
    add("--who", metavar="NAME", help="who signs the marks (default: your login)")
    add("--no-browser", action="store_true", help="only print the address")

    add = command(
        "export", "fill in the LMS's grade sheet, or write its feedback zip or a term table"
    ).add_argument
    add("folder", metavar="DIR", help="a folder that `grade` wrote, or one that holds several")
    add("--to", type=str.lower, choices=_SYSTEMS, help="without it, a table of totals is written")
    add("--template", metavar="FILE", help="the sheet, as the LMS gave it")
    add(
        "--column",
        action="append",
        default=[],
        metavar="[NAME=]HEADING",
        help="an assignment's column, if it is not found",
    )
    add("--feedback", metavar="FILE.zip", help="write the feedback pages as the LMS takes them")
    add("--out", metavar="FILE", help="default: standard output")

    add = command("push", "post grades and feedback pages to Canvas", "grades").add_argument
    add("--canvas", metavar="URL", help="the assignment's address (default: that of `pull`)")
    add("--yes", action="store_true", help="do not ask first")
    return parser


def parse(argv: list[str] | None) -> argparse.Namespace:
    """argparse gives up on a list that may be empty at the first option, so paths are left over."""
    parser = make_parser()
    args, rest = parser.parse_known_args(argv)
    if hasattr(args, "paths") and not any(word.startswith("-") for word in rest):
        args.paths += rest
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return args
