"""Renewing a course's copies of the shipped assignments: each one whole, or not at all."""

import itertools
import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import classmark
from classmark.assignment import config, shipped
from classmark.assignment.assignment import CONFIG, Assignment, Course
from classmark.assignment.renewal import (
    GUARD,
    GUARD_TEXT,
    Renewal,
    bears_on_grades,
    digests_on_disk,
    version_given,
)
from classmark.assignment.shipped import DATA, ShippedRecord, digest_of, put
from classmark.errors import UserError

Build = Callable[[Assignment, Path], object]


class Upgrade:
    """Making one decides everything, and writes nothing in the course. `carry_out` does."""

    def __init__(
        self, course: Course, build: Build, names: Sequence[str] = (), merged: bool = False
    ) -> None:
        self.course, self.root = course, course.root
        self.files = shipped.shipped_files()
        self.record = ShippedRecord.read(self.root)
        self._new, self._earlier = shipped.by_part(self.files), shipped.earlier_versions()
        known = sorted(self._new.keys() - {DATA})
        for name in set(names) - set(known):
            raise UserError(f"{name} is no shipped assignment. {config.suggestion(name, known)}")
        self.data = self._compare(DATA)
        self.assignments = [self._assignment(n, n in names) for n in known if n in (names or known)]
        for renewal in self.assignments:
            renewal.merged = merged
            renewal.held = self._clash(renewal)
        self._settle_data()
        for renewal in self.assignments:
            if self._is_untried(renewal):
                renewal.held = self._failure_to_build(renewal, build)
        self._settle_data()
        self.to_build = [
            renewal.name
            for renewal in self.assignments
            if not renewal.held and (renewal.unfinished or self._changes_grades(renewal))
        ]

    def _compare(self, name: str) -> Renewal:
        recorded = self.record.parts.get(name) if self.record else None
        earlier, new = self._earlier.get(name, []), self._new.get(name, {})
        paths = {path for version in [*earlier, recorded or {}, new] for path in version}
        present = digests_on_disk(self.root, paths)
        return Renewal(name, version_given(recorded, earlier, present), present, new)

    def _assignment(self, name: str, is_named: bool) -> Renewal:
        renewal, folder = self._compare(name), self.root / "assignments" / name
        renewal.unfinished = (folder / GUARD).exists()
        if renewal.unfinished:
            return renewal
        if name in self.course.names() or any(folder.glob("[!._]*")):
            ours = renewal.given.items() | renewal.new.items()
            if not ours & renewal.present.items():
                renewal.left_alone = "it is your own, with a shipped assignment's name"
        elif renewal.given and not is_named:
            renewal.left_alone = f"you deleted it. `classmark upgrade {name}` brings it back"
        else:
            renewal.given = {p: d for p, d in renewal.given.items() if p in renewal.present}
        return renewal

    def _clash(self, renewal: Renewal) -> str:
        if clashes := list(filter(bears_on_grades, renewal.clashes)):
            return f"you changed {', '.join(clashes)}, and so has classmark"
        # Its docstrings say what is asked, and no build can tell whether new checks ask for more.
        reference = f"solutions/{renewal.name}/reference.py"
        if reference in renewal.edited and renewal.changes_grades and not renewal.merged:
            return f"you changed {reference}, so the new checks may ask for what it does not"
        return ""

    def _data_of(self, name: str) -> set[str]:
        """The shared files that an assignment lists, before or after its upgrade."""
        path = f"assignments/{name}/{CONFIG}"
        texts = [file.read_bytes()] if (file := self.root / path).is_file() else []
        texts += [self.files[path]] if any(path in r.taken for r in self.assignments) else []
        # An assignment's settings may be in a notebook, or not valid, so the name is looked for.
        texts = texts or [p.read_bytes() for p in file.parent.glob("*.ipynb")]
        names = {p: p.removeprefix(DATA) for p in self.data.new}
        return {
            path
            for path, short in names.items()
            if any(short.encode() in text for text in texts)
            and not (file.parent / DATA / short).exists()
        }

    def _settle_data(self) -> None:
        """A data file and all the assignments that read it are renewed together, or not at all."""
        data, renewals = self.data, {renewal.name: renewal for renewal in self.assignments}
        reads = {name: self._data_of(name) for name in {*self.course.names(), *renewals}}
        for renewal in self.assignments:
            if renewal.changes_grades:  # it gets back a file that it needs, if that was deleted
                lacking = reads[renewal.name] - data.present.keys()
                data.given = {p: d for p, d in data.given.items() if p not in lacking}
        data.kept = set()
        # A file that is no longer shipped stays, as the instructor's own code may read it.
        data.given = {p: d for p, d in data.given.items() if p in data.new}
        for path in [p for p in data.outdated if p in data.present]:
            readers = sorted(name for name in reads if path in reads[name])
            going = [r for n in readers if (r := renewals.get(n)) and not (r.held or r.left_alone)]
            staying = sorted(set(readers) - {renewal.name for renewal in going})
            if path in data.edited or staying:
                data.kept.add(path)
                why = f"{', '.join(staying)} reads the old one" if staying else "you changed it"
                if waiting := [r for r in going if r.changes_grades and not r.merged]:
                    for renewal in waiting:
                        renewal.held = f"it goes with the new {path}, but {why}"
                    return self._settle_data()

    def _changes_grades(self, renewal: Renewal) -> bool:
        new_data = self._data_of(renewal.name) & set(self.data.taken)
        return not renewal.left_alone and (renewal.changes_grades or bool(new_data))

    def _is_untried(self, renewal: Renewal) -> bool:
        """Whether it would become a mixture of new files and the instructor's."""
        checks = (self.root / "assignments" / renewal.name).glob("test_*.py")
        own = {p.relative_to(self.root).as_posix() for p in checks if p.name != GUARD}
        own -= renewal.given.keys() | renewal.new.keys()
        own |= self._data_of(renewal.name) & {*self.data.edited, *self.data.kept}
        is_mixed = any(map(bears_on_grades, [*own, *renewal.edited]))
        return is_mixed and not renewal.held and self._changes_grades(renewal)

    def _failure_to_build(self, renewal: Renewal, build: Build) -> str:
        with tempfile.TemporaryDirectory(prefix="classmark-upgrade-") as scratch:
            trial, litter = Path(scratch).resolve(), shutil.ignore_patterns(".*", "__*__", GUARD)
            for folder in (f"assignments/{renewal.name}", f"solutions/{renewal.name}", DATA):
                if (self.root / folder).is_dir():
                    shutil.copytree(
                        self.root / folder, trial / folder, False, litter, shutil.copyfile
                    )
            self._write(trial, [*renewal.taken, *self.data.taken])
            try:
                build(Course(trial, self.course.seed).assignment(renewal.name), trial / "dist")
            except UserError as error:
                problem = str(error).replace(f"{trial}{os.sep}", "")
                return f"with your changes, the new version does not build:\n{problem}"
        return ""

    def _write(self, root: Path, paths: list[str]) -> None:
        for path in paths:
            if path in self.files:
                put(root / path, self.files[path])
            else:
                (root / path).unlink()

    def copy_of(self, path: str) -> str:
        """Where a skipped file's new version goes: never over a copy that has been worked on."""
        ours = self.record.copies if self.record else {}
        names = (f"{path}.new{number if number > 1 else ''}" for number in itertools.count(1))
        spare = (None, digest_of(self.files[path]))
        return next(n for n in names if self._digest(n) in (*spare, ours.get(n)))

    def _digest(self, path: str) -> str | None:
        return digests_on_disk(self.root, {path}).get(path)

    def carry_out(self) -> None:
        """After a kill, every file is whole, and running again ends as one run would have."""
        renewals = [*self.assignments, self.data]
        for renewal in renewals:
            for path in renewal.taken:
                if self._digest(path) != renewal.present.get(path):
                    raise UserError(f"{path} changed just now. Run the command again.")
        record = self.record or ShippedRecord("", {})
        record.classmark = classmark.__version__
        guards = [self.root / "assignments" / name / GUARD for name in self.to_build]
        record.parts |= {renewal.name: renewal.given for renewal in renewals}
        record.write(self.root)
        for guard in guards:
            put(guard, GUARD_TEXT)
        self._write(self.root, [path for renewal in renewals for path in renewal.taken])
        record.copies = self._leave_copies(renewals, record.copies)
        record.parts |= {renewal.name: renewal.given_afterwards() for renewal in renewals}
        record.write(self.root)
        for guard in guards:
            guard.unlink()

    def _leave_copies(self, renewals: list[Renewal], before: shipped.Digests) -> shipped.Digests:
        skipped = [path for renewal in renewals for path in renewal.skipped if path in self.files]
        copies = {self.copy_of(path): self.files[path] for path in skipped}
        names = {renewal.name for renewal in renewals}
        others = {p: digest for p, digest in before.items() if shipped.part_of(p) not in names}
        for path in before.keys() - others.keys() - copies.keys():
            if self._digest(path) == before[path]:
                (self.root / path).unlink()
        for path, content in copies.items():
            put(self.root / path, content)
        return others | {path: digest_of(content) for path, content in copies.items()}
