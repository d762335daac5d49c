"""Cuts a notebook down to the cells that one disagreement needs."""

from dataclasses import replace
from pathlib import Path

from claims import Finding
from trial import try_out
from work import Cell, Work


def reduce(work: Work, finding: Finding, scratch: Path, cache: Path) -> Work:
    """No single cell can be taken from what is returned. The first cell of code always stays."""

    def keeping(cells: list[Cell]) -> Work:
        return replace(work, cells=[c for c in work.cells if c.role == "start" or c in cells])

    def still_disagrees(cells: list[Cell]) -> bool:
        (found,) = try_out([keeping(cells)], scratch, cache, jobs=1).values()
        return (finding.question, finding.claim) in {
            (other.question, other.claim) for other in found if not other.holds
        }

    cells = [cell for cell in work.cells if cell.role not in ("text", "start")]
    size = len(cells) // 2
    while size:
        before = len(cells)
        for end in range(len(cells), 0, -size):
            fewer = cells[: max(0, end - size)] + cells[end:]
            if still_disagrees(fewer):
                cells = fewer
        size = 1 if size == 1 and len(cells) < before else size // 2
    return keeping(cells)
