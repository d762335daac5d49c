"""The files of autograder.zip: the engine, one assignment, and the scripts that Gradescope runs."""

import json
import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

import classmark
from classmark.assignment.assignment import Assignment
from classmark.assignment.config import FORMAT

COURSE = "course"
SCRIPTS = ("setup.sh", "run_autograder")
# What the engine needs to grade, and what a student's code finds installed wherever it is graded.
_NEEDED = """babel ipython jupytext matplotlib matplotlib-inline msgspec nbformat numpy pandas
pytest scikit-learn scipy statsmodels tqdm tzdata"""
_OTTER_CONFIG = {
    "plugins": ["classmark.jobs.otter_plugin.OtterPlugin"],
    "show_hidden": True,
    "show_stdout": False,
}
_TESTS_NOTE = "otter expects this folder. The checks are in course/assignments/.\n"


def course_files(assignment: Assignment) -> dict[str, bytes]:
    settings = (
        f"format = {FORMAT}\nseed = {json.dumps(assignment.course.seed, ensure_ascii=False)}\n"
    )
    files = assignment.sources | {"course.toml": settings.encode()}
    return {f"{COURSE}/{name}": content for name, content in files.items()}


def bundle_files(assignment: Assignment) -> dict[str, bytes]:
    package = Path(classmark.__file__).parent
    python = "{}.{}".format(*sys.version_info)
    texts = {
        "requirements.txt": "".join(f"{pin}\n" for pin in _pins(assignment)),
        "otter_config.json": json.dumps(_OTTER_CONFIG, indent=1),
        "tests/README.txt": _TESTS_NOTE,
    }
    for name in SCRIPTS:
        script = (package / "release/scripts" / name).read_text(encoding="utf-8")
        texts[name] = script.replace("@PYTHON@", python)
    engine = {
        path.relative_to(package.parent).as_posix(): path.read_bytes()
        for path in package.rglob("*.py")
        if path.relative_to(package).parts[0] not in ("shipped", "starter")
    }
    return {name: text.encode() for name, text in texts.items()} | engine | course_files(assignment)


def _pins(assignment: Assignment) -> Iterable[str]:
    """The installed version of everything that grading needs, directly or not."""
    from packaging.requirements import InvalidRequirement, Requirement
    from packaging.utils import canonicalize_name

    linux = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"}
    queue = [Requirement(name) for name in _NEEDED.split()]
    for text in assignment.config.packages:
        try:
            queue.append(wanted := Requirement(text))
            metadata.distribution(wanted.name)
        except (InvalidRequirement, metadata.PackageNotFoundError):
            problem = f"{text} is not installed. Install it beside classmark, or correct its name."
            raise assignment.error_at(problem, "packages", text) from None
    pins: dict[str, str] = {}
    while queue:
        requirement = queue.pop()
        if (name := canonicalize_name(requirement.name)) in pins and not requirement.extras:
            continue
        try:
            installed = metadata.distribution(name).metadata
        except metadata.PackageNotFoundError:  # needed only on Linux, which this is not
            continue
        pins[name] = installed["Version"].partition("+")[0]
        extras = ["", *requirement.extras]
        for text in installed.get_all("Requires-Dist") or ():
            if "extra" in text and not requirement.extras:
                continue
            marker = (needed := Requirement(text)).marker
            if marker is None or any(marker.evaluate(linux | {"extra": e}) for e in extras):
                queue.append(needed)
    return (f"{name}=={version}" for name, version in sorted(pins.items()))
