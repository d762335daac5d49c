"""Mends the lesson for life without the other tool, and without its test cells."""

import re
from collections.abc import Callable, Iterator

from classmark.assignment.importing import tidying
from classmark.assignment.importing.history import Event, History
from classmark.assignment.importing.original import (
    GivenPart,
    Original,
    Part,
    Remark,
    SolvedPart,
    StaffPart,
    TestPart,
)
from classmark.assignment.importing.questions import hosts_of
from classmark.assignment.one_notebook.markers import (
    read_marker,
    refuse_late_marker,
    refuse_lookalike,
)
from classmark.assignment.solution_marks import refuse_mistyped_mark
from classmark.errors import UserError
from classmark.notebooks.cells import Cell
from classmark.notebooks.statements import split_strictly

_WITHHELD = "*(code left out)*"
_OTTERS = re.compile(r"import otter\b|grader *= *otter\.|grader\.(?:check|export|to_pdf)\(")


def mend_lesson(original: Original) -> None:
    if original.tests_are_cells:
        original.parts = list(_with_practice_tests_given(original))
    history = History(original)
    needed = _left_by_tests(history)
    parts: list[Part] = []
    for part in original.parts:
        if isinstance(part, GivenPart | SolvedPart) and part.cell.kind == "code":
            part.cell = _runnable(original, part)
        parts.append(part)
        if kept := [event.statement.text for event in history.of(part) if event in needed]:
            parts.append(GivenPart(part.number, Cell("code", "\n".join(kept))))
    solved = [event for event in history.events if isinstance(event.part, SolvedPart)]
    if any("display" in e.names.uses for e in solved) and not history.in_notebook("display"):
        # The build wants to see where each name in starter code comes from.
        at = next(at for at, part in enumerate(parts) if part is history.events[0].part)
        parts.insert(at, GivenPart(0, Cell("code", "from IPython.display import display")))
    original.parts = parts


def _with_practice_tests_given(original: Original) -> Iterator[Part]:
    """A question must have points. The tests of a cell with none stay cells for students to run."""
    hosts = hosts_of(original, History(original))
    graded = {host for test, host in hosts.items() if test.points}
    for part in original.parts:
        if not isinstance(part, TestPart) or part.points or hosts.get(part) in graded:
            yield part
            continue
        yield GivenPart(part.number, Cell("code", part.visible))
        text = "The test has no points, so it stays a cell of the lesson."
        if part.visible != part.code:
            yield StaffPart(part.number, part.source)
            text += " Its hidden lines are for staff."
        original.remarks.append(Remark(part.number, text))


def _left_by_tests(history: History) -> set[Event]:
    """The statements of test cells that later cells rely on, such as an import."""
    needed: set[Event] = set()
    queue = [event for event in history.events if not isinstance(event.part, TestPart)]
    while queue:
        event = queue.pop()
        wanted = [(name, event.position) for name in event.statement.inputs]
        unset = [name for name in event.names.later if not history.in_notebook(name)]
        for name, position in [*wanted, *((name, len(history.events)) for name in unset)]:
            chain = history.chain(name, position, public=True)
            if chain and isinstance(chain[-1].part, TestPart):
                new = {step for step in chain if isinstance(step.part, TestPart)} - needed
                needed |= new
                queue += new
    return needed


def _runnable(original: Original, part: GivenPart | SolvedPart) -> Cell:
    cell = part.cell
    statements = split_strictly(cell.source)
    if isinstance(part, GivenPart) and any(not statement.nodes for statement in statements):
        original.remarks.append(Remark(part.number, "This is not valid Python, so it is now text."))
        return Cell("markdown", f"````python\n{cell.source}\n````")
    lines: list[str | None] = list(cell.source.split("\n"))
    for statement in statements:
        if original.tool == "otter" and _OTTERS.match(statement.text):
            span = range(statement.line - 1, statement.line + statement.text.count("\n"))
            lines = [None if number in span else line for number, line in enumerate(lines)]
    return cell._replace(source="\n".join(line for line in lines if line is not None))


def without_idle_nose(source: str, used: set[str]) -> str:
    """Only the tests needed nose, unless the lesson itself uses what it imports."""
    statements = split_strictly(source)
    idle = [
        statement
        for statement in statements
        if any(map(tidying.is_nose, statement.nodes)) and not statement.names.binds & used
    ]
    for statement in idle:
        source = source.replace(f"{statement.text}\n", "").replace(statement.text, "")
    return source


def withhold_quotation(original: Original, number: int, line: str) -> bool:
    """Move a solution that a text cell spells out, from this line on, to a cell for staff."""
    start = re.escape(line)
    fenced = rf"^ *```.*\n(?:(?! *```).*\n)*?{start}\n(?:.*\n)*? *``` *$"
    for at, part in enumerate(original.parts):
        if isinstance(part, GivenPart) and part.number == number and part.cell.kind == "markdown":
            source = part.cell.source
            found = re.search(fenced, source, re.M) or re.search(rf"^{start}$", source, re.M)
            if found and line != _WITHHELD:
                part.cell = part.cell._replace(source=source.replace(found[0], _WITHHELD))
                original.parts.insert(at + 1, StaffPart(number, found[0]))
                text = (
                    "This spelt out a solution, which the build refuses. That code is now in a "
                    "`# staff` cell. To hand it out, make it a given line of its answer."
                )
                original.remarks.append(Remark(number, text))
                return True
    return False


def as_lesson(cell: Cell) -> Cell:
    """The other tool handed this cell out, so what looks like one of our markers is not one."""
    lines, is_code = cell.source.strip("\n").split("\n"), cell.kind == "code"

    def read() -> None:
        refuse_lookalike(lines[0], 1, is_code, _complain)
        for line in lines:
            refuse_late_marker(line, 1, _complain)
        read_marker(lines[0], is_code, _complain)

    return cell._replace(source=f"# lesson\n{cell.source}") if _is_refused(read) else cell


def with_plain_comments(source: str) -> str:
    """Rewords the comments that the build would take for a marker or a mistyped mark."""

    def reword(comment: re.Match[str]) -> str:
        def read() -> None:
            refuse_late_marker(comment[0], 1, _complain)
            if not re.search(r"# (?:BEGIN|END) (?:SOLUTION|PROMPT)|# ?SOLUTION", comment[0]):
                refuse_mistyped_mark(comment[0], 1, _complain)

        return f"{comment[1]}# Comment: {comment[2]}" if _is_refused(read) else comment[0]

    return re.sub(r"(?m)^([ \t]*)#+ *(.*)", reword, source)


def _complain(line: int, problem: str) -> UserError:
    return UserError(problem)


def _is_refused(read: Callable[[], None]) -> bool:
    try:
        read()
    except UserError:
        return True
    return False
