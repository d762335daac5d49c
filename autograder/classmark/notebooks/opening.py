"""Finds the one notebook to grade among the files that a student handed in."""

import io
import posixpath
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from classmark.errors import Refused
from classmark.notebooks.cells import Notebook
from classmark.notebooks.reading import read_notebook, what_is
from classmark.notebooks.tars import TAR_ENDING, read_tar
from classmark.notebooks.zips import Allowance, read_zip
from classmark.results import Note

MAX_ZIP_DEPTH = 3
MAX_NOTEBOOKS = 50
MAX_SUPPORT = 64 << 20
_UNOPENED = {b"7z\xbc\xaf\x27\x1c": ".7z", b"Rar!\x1a\x07": ".rar"}

# How many questions a notebook answers, and something that is equal for equal work.
Rating = Callable[[Notebook], tuple[int, Hashable]]


class Opened(NamedTuple):
    name: str
    notebook: Notebook
    files: dict[str, bytes]  # what lay beside it
    notes: list[Note]
    content: bytes  # the notebook's file


class _Candidate(NamedTuple):
    name: str
    notebook: Notebook
    answered: int
    work: Hashable


def is_work(name: str) -> bool:
    """Whether a file is a notebook, or an archive that may hold one."""
    return name.lower().endswith((".ipynb", ".zip", ".7z", ".rar")) or bool(TAR_ENDING.search(name))


def _unpacked(
    files: dict[str, bytes], allowance: Allowance, depth: int
) -> Iterator[tuple[str, bytes]]:
    # Beside a notebook, a tar archive is data that the notebook opens itself.
    has_notebook = any(name.lower().endswith(".ipynb") for name in files)
    for name, content in files.items():
        is_tar = not has_notebook and bool(TAR_ENDING.search(name))
        is_zip = content.startswith(b"PK") and (
            name.lower().endswith((".zip", ".ipynb")) or "." not in name or is_tar
        )
        if not (is_zip or is_tar):
            yield name, content
        elif depth == MAX_ZIP_DEPTH:
            raise Refused(f"zips inside zips, more than {MAX_ZIP_DEPTH} deep")
        else:
            members = dict((read_zip if is_zip else read_tar)(io.BytesIO(content), allowance))
            inside = _unpacked(members, allowance, depth + 1)
            yield from ((f"{name}/{inner}", data) for inner, data in inside)


def _rank(name: str, content: bytes) -> int | None:
    """Notebooks come first, then scripts, then Jupyter's own backups. None is none of those."""
    lower = name.lower()
    if ".ipynb_checkpoints/" in lower:
        return 2 if lower.endswith(".ipynb") else None
    if lower.endswith(".py"):
        return None if "coursekit/" in lower else 1
    # A browser or a mail program may add its own ending.
    looks_like_one = b'"cell_type"' in content[:3000] and content.lstrip()[:1] == b"{"
    return 0 if lower.endswith(".ipynb") or looks_like_one else None


def open_submission(files: dict[str, bytes], expected: str, rate: Rating) -> Opened:
    """`expected` is the name that the notebook was handed out under."""
    handed_in = list(files)
    files = dict(_unpacked(files, Allowance(), 0))
    ranks = {n: rank for n, content in files.items() if (rank := _rank(n, content)) is not None}
    if sum(rank == 0 for rank in ranks.values()) > MAX_NOTEBOOKS:
        raise Refused(f"more than {MAX_NOTEBOOKS} notebooks in one submission")
    candidates: list[_Candidate] = []
    unreadable: dict[str, Refused] = {}
    for rank in (0, 1, 2):
        for name in [n for n in ranks if ranks[n] == rank][:MAX_NOTEBOOKS]:
            try:
                notebook = read_notebook(name, files[name])
                candidates.append(_Candidate(name, notebook, *rate(notebook)))
            except Refused as refusal:
                if rank == 0 or len(files) == 1:
                    unreadable[name] = refusal
        if any(candidate.answered for candidate in candidates):
            break
    else:  # nothing is answered, so a damaged notebook may well be the real one
        if unreadable:
            raise next(iter(unreadable.values()))
    if not candidates:
        for magic, ending in _UNOPENED.items():
            if any(content.startswith(magic) for content in files.values()):
                raise Refused(f"a {ending} archive, which is not opened; a zip is needed")
        if len(files) == 1 and len(handed_in) == 1 and handed_in[0] in files:
            is_zip = handed_in[0].lower().endswith(".zip") and files[handed_in[0]]
            raise Refused("damaged zip" if is_zip else what_is(files[handed_in[0]]))
        raise Refused("no notebook in the submission")

    def preference(c: _Candidate) -> tuple[object, ...]:
        as_expected = posixpath.basename(c.name).lower() == expected.lower()
        return -c.answered, ranks[c.name], not as_expected, c.name.count("/")

    best = min(candidates, key=preference)
    notes = _notes(best, candidates, ranks[best.name])
    notes += [Note(f"{n} was passed over: {why}.", attention=True) for n, why in unreadable.items()]
    folder = best.name[: best.name.rfind("/") + 1]
    beside, room = {}, MAX_SUPPORT
    code = "\n".join(
        c.source for c in best.notebook.cells if c.kind == "code" and "run" in c.source
    )
    for name in sorted(files, key=lambda name: len(files[name])):
        # Another notebook is of use only to one that names it, as `%run helpers.ipynb` does.
        is_named = posixpath.basename(name) in code
        useful = (
            (ranks.get(name, 1) == 1 or is_named)
            and "coursekit/" not in name
            and not name.endswith(".pdf")
        )
        if useful and name.startswith(folder) and name != best.name:
            if (room := room - len(files[name])) >= 0:
                beside[name.removeprefix(folder)] = files[name]
            else:
                notes.append(
                    Note(f"{name} was left out: other files may take {MAX_SUPPORT >> 20} MB.")
                )
    return Opened(best.name, best.notebook, beside, notes, files[best.name])


def _notes(best: _Candidate, candidates: list[_Candidate], rank: int) -> list[Note]:
    rivals = [c.name for c in candidates if c.answered and c.work != best.work]
    if rivals and rank != 1:  # a script's rivals are its helpers
        text = f"Several notebooks hold different answers. {best.name} was graded, and not "
        return [Note(f"{text}{', '.join(rivals[:5])}.", attention=True)]
    if rank == 2:
        return [Note(f"Only Jupyter's backup {best.name} holds answers.", attention=True)]
    return [Note(f"{best.name} was graded.")] if len(candidates) > 1 else []
