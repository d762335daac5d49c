"""What an export needs from the folders that `grade` wrote."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from classmark.errors import UserError
from classmark.gradebook.database import FILE_NAME, no_gradebook
from classmark.gradebook.facts import stored_facts
from classmark.gradebook.places import is_within
from classmark.gradebook.store import Gradebook
from classmark.jobs.intake import place_named
from classmark.lms.totals import Totals, totals_of


def find_assignments(folder: Path) -> dict[str, Path]:
    """The folder if it has a gradebook, and else those in it that have one, by their names."""
    if (folder / FILE_NAME).is_file():
        with Gradebook.open(folder) as book:
            return {book.outline.name: folder}
    books = sorted(folder.glob(f"*/{FILE_NAME}"))
    found = {path.parent.name: path.parent for path in books if path.parent.name[0] != "."}
    if not found:
        raise no_gradebook(folder)
    return found


def read_totals(folders: Mapping[str, Path]) -> dict[str, Totals]:
    totals = {}
    for name, folder in folders.items():
        with Gradebook.open(folder) as book:
            totals[name] = totals_of(book.outline, book.rows(brief=True))
    return totals


def refuse_copies(totals: Mapping[str, Totals]) -> None:
    """A backup beside the gradebook would be added into the term's sum."""
    first: dict[str, str] = {}
    for name, (outline, _) in totals.items():
        if (other := first.setdefault(outline.name, name)) != name:
            raise UserError(
                f"{other} and {name} both hold the grades of {outline.name}. Move one elsewhere."
            )


def given_files(folders: Mapping[str, Path]) -> set[str]:
    """The places of the downloads and sheets that these gradebooks were made from."""
    places: set[str] = set()
    for folder in folders.values():
        with Gradebook.open(folder) as book:
            if facts := stored_facts(book.database):
                places.update(receipt.received.place for receipt in facts.receipts.values())
                places.update(
                    (line.sheet for line in facts.roster.values()), facts.rules.extensions
                )
    return places


def read_headings(options: Iterable[str], names: Collection[str]) -> dict[str, str]:
    """The headings of `--column [NAME=]HEADING`, by assignment. An empty one leaves it out."""
    headings = {}
    for option in options:
        name, equals, heading = (part.strip() for part in option.partition("="))
        if not equals or name not in names:
            if len(names) > 1:
                raise UserError(
                    f"--column {option!r} does not name its assignment. Write NAME=HEADING, "
                    f"where NAME is one of {', '.join(names)}."
                )
            (name,), heading = names, option.strip()
        if name in headings:
            raise UserError(f"--column is given twice for {name}.")
        headings[name] = heading
    if all(headings.get(name) == "" for name in names):
        raise UserError("--column leaves no assignment to fill in. Give it a column's heading.")
    return headings


def check_target(
    option: str, target: Path, spared: Mapping[str, Path | None], given: Collection[str]
) -> None:
    """Refuse a file that cannot be written, or that would replace a gradebook or one `spared`."""
    if not target.parent.is_dir():
        raise UserError(f"{option} {target}: there is no folder {target.parent}.")
    if target.exists() and not target.is_file():
        raise UserError(f"{option} {target} is not a file. Give a file's name.")
    for what, path in spared.items():
        if path and _same_file(target, path):
            raise UserError(f"{option} {target} would overwrite {what}. Choose another name.")
    own = place_named(target)
    if target.exists() and any(is_within(place, own) for place in given):
        raise UserError(f"{option} {target} would overwrite what was graded. Choose another name.")
    for path in (target, target.resolve()):
        # A gradebook's journal and its backups share its stem.
        name = path.name.casefold()
        ours = name == "grades.csv" or (
            name.startswith(Path(FILE_NAME).stem) and ".csv" not in name
        )
        if name == FILE_NAME or (ours and path.with_name(FILE_NAME).exists()):
            raise UserError(
                f"{option} {target} would overwrite a file of the gradebook. Choose another name."
            )


def _same_file(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return first.resolve() == second.resolve()
