"""Laying two students' cells side by side."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from classmark.reports.fingerprints import Fingerprinter
from classmark.results import CodeCell


class ShownCell(NamedTuple):
    cell: CodeCell
    shared_lines: set[int]


def side_by_side(
    left: Sequence[CodeCell], right: Sequence[CodeCell], prints: Fingerprinter
) -> list[tuple[ShownCell | None, ShownCell | None]]:
    """Put each cell beside its closest match, and mark the statements that the two share."""
    ours, theirs = (
        {cell: marks for cell in cells if (marks := prints.fingerprints([cell.source]))}
        for cells in (left, right)
    )
    owner = {mark: cell for cell, marks in theirs.items() for mark in marks}
    votes = Counter(
        (cell, owner[mark]) for cell in ours for mark in sorted(ours[cell]) if mark in owner
    )
    partners: dict[CodeCell, CodeCell] = {}
    spare = set(theirs)
    for (cell, match), _ in votes.most_common():
        if cell not in partners and match in spare:
            partners[cell] = match
            spare.remove(match)

    def shown(cell: CodeCell, other: set[int]) -> ShownCell:
        shared = [s for s in prints.statements(cell.source) if s.shape in other]
        return ShownCell(
            cell, {line for s in shared for line in range(s.first_line, s.last_line + 1)}
        )

    rows: list[tuple[ShownCell | None, ShownCell | None]] = []
    for cell, marks in ours.items():
        if partner := partners.get(cell):
            rows.append((shown(cell, theirs[partner]), shown(partner, marks)))
        else:
            rows.append((ShownCell(cell, set()), None))
    return rows + [(None, ShownCell(cell, set())) for cell in theirs if cell in spare]
