"""What students do to whole cells: copy, move, merge, delete and break them."""

from collections.abc import Callable
from dataclasses import replace

from work import Cell, Work


def _any_cell(work: Work) -> Cell:
    return work.rng.choice(work.code_cells("lesson", "answer", "check", "scratch"))


def _near(work: Work, index: int) -> int:
    """A place close by, or any place below the first cell of code."""
    first = work.cells.index(work.code_cells("start")[0]) + 1
    place = work.rng.choice([index + work.rng.randint(-4, 4), work.rng.randint(0, len(work.cells))])
    return max(first, place)


def copied(work: Work) -> None:
    cell = _any_cell(work)
    index = work.cells.index(cell)
    block = [
        replace(c, id=work.new_id()) for c in work.cells[index : index + work.rng.randint(1, 3)]
    ]
    place = _near(work, index)
    work.cells[place:place] = block


def moved(work: Work) -> None:
    cell = _any_cell(work)
    place = _near(work, work.cells.index(cell))
    work.cells.remove(cell)
    work.cells.insert(place, cell)


def merged(work: Work) -> None:
    cell = _any_cell(work)
    for _ in range(work.rng.randint(1, 2)):
        later = [c for c in work.cells[work.cells.index(cell) + 1 :] if c.role != "text"]
        if later:
            cell.source += "\n\n" + later[0].source
            work.cells.remove(later[0])


def deleted(work: Work) -> None:
    work.cells.remove(_any_cell(work))


def checks_at_the_end(work: Work) -> None:
    checks = work.code_cells("check")
    lines = "\n".join(f'print(grader.check("{name}"))' for name in work.answers)
    if work.chance(0.3):
        work.cells = [cell for cell in work.cells if cell not in checks]
    loop = f"for question in {list(work.answers)}:\n    print(grader.check(question))"
    work.insert(len(work.cells), work.pick(lines, loop, "grader.check_all()"))


def error_in_a_cell(work: Work) -> None:
    cell = work.rng.choice(work.code_cells("answer", "scratch"))
    error = work.pick("print(reslt)", "[1, 2][2]", "assert False, 'look at this again'")
    if not cell.source.startswith("%%"):
        tail = work.pick("", "\nprint('done')", "\nnp = None")
        cell.source = work.pick(*[f"{cell.source}\n\n{error}{tail}"] * 3, f"{error}\n{cell.source}")


def under_a_magic(work: Work) -> None:
    cell = _any_cell(work)
    cell.source = f"{work.pick('%%time', '%%time', '%%capture', '!ls')}\n{cell.source}"


def ids_lost(work: Work) -> None:
    """Some editors give every cell a new id."""
    for cell in work.cells:
        cell.id = work.new_id()


SHUFFLES: dict[Callable[[Work], None], float] = {
    copied: 4,
    moved: 4,
    merged: 4,
    deleted: 3,
    checks_at_the_end: 1,
    error_in_a_cell: 3,
    under_a_magic: 4,
    ids_lost: 1,
}
