"""Canvas's "Download Submissions". Its names are mere words and numbers, so they need proof."""

import re
from collections import Counter, defaultdict
from functools import cache

from classmark.errors import UserError
from classmark.lms.attempt import Attempt, peek
from classmark.lms.canvas.names import CanvasName, original_names, readings
from classmark.lms.listing import FileOrFolder
from classmark.lms.naming import Recognised, gather, some

_Files = list[tuple[CanvasName, FileOrFolder]]

_LARGEST_GROUP = 8
# otter's exports and dated files have the look of Canvas's names: knn_2027_03_14T...
_DATED = re.compile(
    r"20\d\d_[01]?\d_|20\d\d[01]\d[0-3]\d_[0-2]\d[0-5]\d(?:[0-5]\d)?_|\d\d?_\d\d?_"
    r"|\d+_20[1-3]\d_"
)


def read(items: list[FileOrFolder], stated: bool) -> Recognised:
    found = [([] if item.is_folder else readings(item.name), item) for item in items]
    files = [(names[0], item) for names, item in found if names]
    rest = [item for names, item in found if not names]
    if not (stated or _is_download(files, rest)):
        return Recognised([], items)
    _check_readings(found)
    by_user: dict[str, _Files] = defaultdict(list)
    for name, item in files:
        by_user[name.user].append((name, item))
    if not stated:
        _check_nobody_is_merged(by_user)
    return Recognised([_attempt(user, own) for user, own in by_user.items()], rest)


def _is_code(item: FileOrFolder) -> bool:
    return item.holds_work or item.suffix == ".py"


def _is_marked(name: CanvasName) -> bool:
    """Whether it has a word that only Canvas puts there."""
    return name.late or name.user.startswith("anon_") or not name.upload


def _is_download(files: _Files, rest: list[FileOrFolder]) -> bool:
    """False where the names merely hold numbers, such as a course's and a student's."""
    names = [name for name, _ in files]
    if any(map(_is_marked, names)):
        return True
    # Canvas writes people's names in lower case.
    if all(
        name.person != name.person.lower() or _DATED.match(f"{name.user}_{name.upload}_")
        for name in names
    ):
        return False
    if sum(_is_code(item) for _, item in files) < sum(map(_is_code, rest)):
        return False
    users, people = {name.user for name in names}, {name.person for name in names}
    if len(users) > 1:
        # A group's members share an upload, and namesakes a name, but a whole class does not.
        one_upload = len(users) > _LARGEST_GROUP and len({name.upload for name in names}) == 1
        return not one_upload and 1 < len(people) < 2 * len(users)
    one_of_each = len({name.file for name in names}) == len({name.upload for name in names})
    return len(people) == 1 and len(names[0].user) > 2 and one_of_each


def _check_readings(found: list[tuple[list[CanvasName], FileOrFolder]]) -> None:
    """A user's id must not depend on who else was downloaded, so the others can only object."""

    def lengths(name: CanvasName) -> tuple[int, int]:
        return len(name.user), len(name.upload)

    usual = {lengths(names[0]) for names, _ in found if len(names) == 1}
    for names, item in found:
        if len(names) > 1 and lengths(names[0]) not in usual and lengths(names[1]) in usual:
            first, second = (f"{n.person.replace('_', '')}_{n.user}_{n.upload}" for n in names[:2])
            raise UserError(
                f"{item.label} may be from Canvas's user {names[0].user} or {names[1].user}. "
                f"Rename it to {first}_work{item.suffix} or to {second}_work{item.suffix}."
            )


def _check_nobody_is_merged(by_user: dict[str, _Files]) -> None:
    work = {
        user: [(name, item) for name, item in own if _is_code(item)]
        for user, own in by_user.items()
    }
    # Where several notebooks are asked for, the students' file names recur.
    senders = Counter(file for own in work.values() for file in {name.file for name, _ in own})
    proven = any(count > 1 for count in senders.values()) or any(
        _is_marked(name) for own in by_user.values() for name, _ in own
    )
    counts = {user: _pieces(own) for user, own in work.items()}
    mostly_several = 2 * sum(count > 1 for count in counts.values()) > len(counts)
    for user, own in by_user.items():
        if (
            len({name.person for name, _ in own}) > 1
            or len({name.file for name, _ in work[user]}) < len(work[user])
            or len({name.upload for name, _ in work[user]}) < len(work[user])
            or (not proven and counts[user] > (1 if mostly_several else _LARGEST_GROUP))
        ):
            raise UserError(
                f"As a download from Canvas, {some(item.label for _, item in own)} would all be "
                "one student's. Add --from canvas if they are, or --from files if each file is "
                "another student's."
            )


def _pieces(files: _Files) -> int:
    """How many students' work these might be. Scripts beside a notebook are its helpers."""
    kinds = Counter(item.suffix for _, item in files if item.holds_work)
    return max(kinds.values(), default=len(files))


def _attempt(user: str, files: _Files) -> Attempt:
    @cache
    def code() -> bytes:
        scripts = (item for _, item in files if item.suffix in (".ipynb", ".py"))
        return b"\n".join(peek(item.parts[0]) for item in scripts)

    files = sorted(files, key=lambda file: int(file[0].upload or 0))
    own_names = original_names([name.file for name, _ in files], code)
    items = [item for _, item in files]
    attempt = gather("canvas", user, list(zip(own_names, items, strict=True)))
    attempt.name = files[-1][0].person
    attempt.order = int(files[-1][0].upload or 0)
    attempt.flagged_late = any(name.late for name, _ in files)
    return attempt
