"""One part of a course in three versions: as it was given, as it is, and as it is shipped now."""

from dataclasses import dataclass, field
from pathlib import Path

from classmark.assignment.shipped import Digests, digest_of

# While this is in an assignment's folder, its checks refuse to load and so nothing is graded.
GUARD = "test_hidden_unfinished_upgrade.py"
GUARD_TEXT = b'raise RuntimeError("`classmark upgrade` was cut short. Run it again.")\n'


def bears_on_grades(path: str) -> bool:
    """Notes, and what only `verify` reads, can be of any version."""
    name = Path(path).name
    only_verified = path.startswith("solutions/") and name.startswith(("correct", "equivalent"))
    return not (only_verified or name.endswith(".md"))


def digests_on_disk(root: Path, paths: set[str]) -> Digests:
    return {
        path: digest_of(file.read_bytes()) if file.is_file() else "not a file"
        for path in paths
        if (file := root / path).exists()
    }


def _differing(one: Digests, other: Digests) -> list[str]:
    return sorted(path for path in one | other if one.get(path) != other.get(path))


def version_given(recorded: Digests | None, earlier: list[Digests], present: Digests) -> Digests:
    """What the course was given. An earlier version that is there whole outranks the record."""
    if present in earlier:
        return present
    if recorded is not None or not earlier:
        return recorded or {}
    # With no record, a file of any version is unedited, and the rest are of the nearest version.
    nearest = min(earlier, key=lambda version: len(_differing(version, present)))
    given = dict(nearest)
    for path in _differing(nearest, present):
        if any(version.get(path) == present.get(path) for version in earlier):
            given.pop(path, None)
            given |= {path: present[path]} if path in present else {}
    return given


@dataclass
class Renewal:
    name: str
    given: Digests
    present: Digests
    new: Digests
    unfinished: bool = False  # an earlier upgrade was cut short
    left_alone: str = ""  # why it is not the shipped assignment any more
    held: str = ""  # why none of it can be renewed yet
    merged: bool = False  # the instructor says that their edited files are ready
    kept: set[str] = field(default_factory=set)  # files that stay, though they are unedited

    @property
    def edited(self) -> list[str]:
        unlike_new = _differing(self.present, self.new)
        return [path for path in _differing(self.present, self.given) if path in unlike_new]

    @property
    def outdated(self) -> list[str]:
        """Files that have changed since the course got them, and that it lacks the change of."""
        unlike_new = [] if self.left_alone else _differing(self.present, self.new)
        return [path for path in _differing(self.given, self.new) if path in unlike_new]

    @property
    def clashes(self) -> list[str]:
        return [] if self.merged else [path for path in self.outdated if path in self.edited]

    @property
    def taken(self) -> list[str]:
        stay = {*self.edited, *self.kept}
        return [] if self.held else [path for path in self.outdated if path not in stay]

    @property
    def skipped(self) -> list[str]:
        if self.held:
            return self.outdated
        return [path for path in self.outdated if path in self.clashes or path in self.kept]

    @property
    def changes_grades(self) -> bool:
        return any(map(bears_on_grades, self.taken))

    def given_afterwards(self) -> Digests:
        if self.held or self.left_alone:
            return self.given
        renewed = {path: digest for path, digest in self.new.items() if path not in self.skipped}
        return renewed | {path: self.given[path] for path in self.skipped if path in self.given}
