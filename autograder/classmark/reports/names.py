"""File names for students' pages that are safe, and distinct, on every system."""

import re
from collections import Counter
from collections.abc import Collection
from hashlib import sha256
from unicodedata import normalize

_LONGEST = 120  # bytes; leaves room for a suffix and for the name of a draft
_UNSAFE = re.compile(r'[<>:"/\\|?*~]|^[. ]')  # "~" is kept for the suffix
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


def page_names(students: Collection[str]) -> dict[str, str]:
    """Give `<student>.html` where that will do, or else a readable stem and a hash of the id."""
    spellings = Counter(map(_as_disks_compare, students))
    names = {}
    for student in students:
        if _is_ordinary(student) and spellings[_as_disks_compare(student)] == 1:
            names[student] = f"{student}.html"
        else:
            stem = "_".join(re.findall(r"\w+", student))[:30]
            names[student] = f"{stem}~{short_hash(student)}.html"
    return names


def short_hash(*texts: str) -> str:
    return sha256(ascii(texts).encode()).hexdigest()[:16]


def _as_disks_compare(name: str) -> str:
    """macOS and Windows take "Ann" and "ann" for one file, and macOS both encodings of "é"."""
    return normalize("NFKD", name.upper().casefold())


def _is_ordinary(student: str) -> bool:
    return (
        student.isprintable()
        and 0 < len(student.encode()) <= _LONGEST
        and not _UNSAFE.search(student)
        and not _WINDOWS_DEVICE.match(student)
    )
