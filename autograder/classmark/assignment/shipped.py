"""The course that comes with classmark, new courses made from it, and their record of it."""

import codecs
import hashlib
import secrets
from pathlib import Path

import msgspec
from packaging.version import Version

import classmark
from classmark.assignment.assignment import Course
from classmark.assignment.config import FORMAT, read_text
from classmark.errors import UserError
from classmark.files import write_whole

FOLDERS = ("assignments", "solutions", "data")
DATA = "data/"  # the part that assignments share; no assignment can have this name
RECORD = "shipped.json"
EARLIER = Path(__file__).with_name("earlier_versions.json")
_SETTINGS = """\
# Hidden checks draw their inputs from this seed. Keep it, and this folder, from students.
format = {format}
seed = "{seed}"
"""

Digests = dict[str, str]  # by path in a course folder


class ShippedRecord(msgspec.Struct):
    """What a course was given, so that an edit can be told from an older version."""

    classmark: str
    parts: dict[str, Digests]
    copies: Digests = {}  # new versions that were left for the instructor to merge

    @classmethod
    def read(cls, root: Path) -> "ShippedRecord | None":
        if not (path := root / RECORD).exists():
            return None
        try:
            record = msgspec.json.decode(read_text(path), type=cls)
            is_newer = Version(record.classmark) > Version(classmark.__version__)
        except (msgspec.DecodeError, ValueError) as error:
            raise UserError(f"{path} is damaged: {error}. Restore it, or delete it.") from None
        if is_newer:
            raise UserError(
                f"This course has the assignments of classmark {record.classmark}, which is newer "
                f"than this one, {classmark.__version__}. Upgrade classmark first."
            )
        names = [*record.copies, *(name for part in record.parts.values() for name in part)]
        if any(n.split("/")[0] not in FOLDERS or ".." in Path(n).parts for n in names):
            raise UserError(f"{path} names a file outside the course. Restore it, or delete it.")
        return record

    def write(self, root: Path) -> None:
        write_whole(root / RECORD, as_json(self))


def as_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value, order="deterministic"), indent=1) + b"\n"


def plain_text(content: bytes) -> bytes:
    """Line endings and a BOM are changed by editors and by git, and are nobody's edit."""
    if b"\0" in content:
        return content
    return b"\n".join(content.removeprefix(codecs.BOM_UTF8).splitlines())


def digest_of(content: bytes) -> str:
    return hashlib.sha256(plain_text(content)).hexdigest()[:20]


def part_of(path: str) -> str:
    """An assignment's folder and its solutions are one part of a course."""
    return DATA if path.startswith(DATA) else path.split("/")[1]


def by_part(files: dict[str, bytes]) -> dict[str, Digests]:
    parts: dict[str, Digests] = {}
    for path, content in sorted(files.items()):
        parts.setdefault(part_of(path), {})[path] = digest_of(content)
    return parts


def is_litter(path: str) -> bool:
    return any(p.startswith(".") or p == "__pycache__" or p.endswith("~") for p in path.split("/"))


def shipped_files() -> dict[str, bytes]:
    package = Path(classmark.__file__).parent
    root = package / "shipped" if (package / "shipped").is_dir() else package.parents[1]
    paths = (path for folder in FOLDERS for path in (root / folder).rglob("*") if path.is_file())
    names = sorted(path.relative_to(root).as_posix() for path in paths)
    return {name: (root / name).read_bytes() for name in names if not is_litter(name)}


def earlier_versions() -> dict[str, list[Digests]]:
    """Each part as it was shipped before courses kept a record, oldest first."""
    return msgspec.json.decode(EARLIER.read_bytes(), type=dict[str, list[Digests]])


def put(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, content)


def create_course(root: Path) -> Course:
    if taken := [name for name in ("course.toml", RECORD, *FOLDERS) if (root / name).exists()]:
        advice = "Choose a new or empty folder."
        if taken[0] == "course.toml":
            advice += " To renew that course's assignments, run `classmark upgrade` in it."
        raise UserError(f"{root / taken[0]} is already there. {advice}")
    files = shipped_files()
    for name, content in files.items():
        put(root / name, content)
    ShippedRecord(classmark.__version__, by_part(files)).write(root)
    if not (root / ".gitignore").exists():
        (root / ".gitignore").write_text("dist/\ngrades/\n__pycache__/\n.pytest_cache/\n")
    (root / "course.toml").write_text(_SETTINGS.format(format=FORMAT, seed=secrets.token_hex(16)))
    return Course.open(root)
