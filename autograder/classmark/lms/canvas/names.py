"""The names that Canvas gives to files: name[_LATE]_user_upload_file."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from classmark.lms.naming import MAX_NAME
from classmark.notebooks.opening import is_work

_IDS = re.compile(
    r"(?P<late>LATE_|late_)?(?:anon_(?P<anon>[A-Za-z0-9]+)|(?P<user>[1-9][0-9]{0,18}))_"
    r"(?:(?P<upload>[1-9][0-9]{0,17})_(?P<file>.+)|(?P<entry>(?:text|link)\.html))"
)
# Canvas keeps the letters, marks and digits of any script, and joins up a number between words.
_PERSON = re.compile(r"(?!.*_[0-9]+_)[\w\x80-\U0010ffff-]*")
# A second upload of one name gets -1, -2 and so on, and from the eighth a random ending.
_RENAMED = re.compile(
    r"(?P<stem>.+)-(?:[1-9]\d?|(?P<random>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}))"
    r"(?P<ending>(?:\.[A-Za-z0-9]+)+)"
)


class CanvasName(NamedTuple):
    person: str  # or the group; empty under anonymous grading
    user: str
    upload: str  # empty for text or a link typed into Canvas
    file: str
    late: bool


def readings(name: str) -> list[CanvasName]:
    """Each way to read a name, the likeliest first.

    A group's name may end in a number, and a file's may begin with one.
    """
    starts = [0, *(joint.end() for joint in re.finditer("_", name))]
    found: list[CanvasName] = []
    for start in starts if len(name) <= MAX_NAME else ():
        ids, person = _IDS.fullmatch(name, start), name[: max(start - 1, 0)]
        if not ids or bool(start) == bool(ids["anon"]) or not _PERSON.fullmatch(person):
            continue
        user = ids["user"] or f"anon_{ids['anon']}"
        file = ids["file"] or ids["entry"]
        reading = CanvasName(person, user, ids["upload"] or "", file, bool(ids["late"]))
        if ids["late"] or ids["anon"]:
            return [reading]
        found.append(reading)
    # Groups are numbered from 1, whereas hardly any student is among a site's first 99 users.
    if len(found) > 1 and len(found[0].user) <= 2 < len(found[1].upload or found[1].user):
        found.reverse()
    return found


def original_names(names: Sequence[str], code: Callable[[], bytes]) -> list[str]:
    """Undo the renaming of helpers and data, so that the notebook finds them.

    `names` are one attempt's, oldest first. `code` gives its notebooks and scripts.
    """
    restored = list(names)
    for place, name in reversed(list(enumerate(names))):
        if is_work(name) or not (found := _RENAMED.fullmatch(name)):
            continue
        original = found["stem"] + found["ending"]
        if original in restored:
            continue
        # No module's name holds a hyphen, but data may really be called fold-1.csv.
        certain = found["random"] or name.endswith(".py")
        if certain or (original.encode() in (text := code()) and name.encode() not in text):
            restored[place] = original
    return restored
