"""Lays the original out as the cells of an assignment in one notebook."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import partial

import tomlkit

from classmark.assignment.importing.check_cells import CheckCell, CheckWriter, number_text
from classmark.assignment.importing.files import packages_of
from classmark.assignment.importing.history import History
from classmark.assignment.importing.lesson_cells import (
    as_lesson,
    with_plain_comments,
    without_idle_nose,
)
from classmark.assignment.importing.original import (
    GivenPart,
    Original,
    Part,
    Remark,
    SolvedPart,
    StaffPart,
    TestPart,
    WrittenPart,
)
from classmark.assignment.importing.questions import (
    Findings,
    ImportedQuestion,
    QuestionNames,
    convert_tests,
    hosts_of,
    name_question,
    short_label,
)
from classmark.assignment.importing.translation import Translation
from classmark.notebooks.cells import Cell

_KEPT_METADATA = ("slideshow", "jupyter", "scrolled", "collapsed")
_FOR_CODE = (
    "*The code above is marked by hand. Copy it into the next cell, with any plot that it makes.*"
)


class Conversion:
    """Made afresh whenever `findings` grow."""

    def __init__(self, original: Original, files: Mapping[str, bytes], findings: Findings) -> None:
        self.original, self._files, self._findings = original, files, findings
        self._history = history = History(original)
        hosts = hosts_of(original, history)
        self.tests = [part for part in original.parts if isinstance(part, TestPart)]
        for test in (test for test in self.tests if test not in hosts):
            findings.problems[test] = "has no marked solution above it"
        self.questions = convert_tests(history, hosts, files, findings)
        self._names = QuestionNames(history)
        self._writers: dict[TestPart, tuple[ImportedQuestion, CheckWriter]] = {}
        for number, question in enumerate(self.questions.values(), 1):
            name_question(question, history, self._names, findings, number)
            visible = partial(Translation, history, host=question.host, files=files, public=True)
            writer = CheckWriter(question, findings, visible)
            self._writers |= dict.fromkeys(question.checks, (question, writer))
        self.remarks = list(dict.fromkeys(original.remarks))
        self.checks: dict[str, CheckCell] = {}
        self.by_hand: dict[str, float] = {}
        self.cells: list[Cell] = []
        self.origins: list[int] = []  # for each cell, the original's that it came from
        self._above: ImportedQuestion | None = None
        self._unconverted: list[TestPart] = []
        code = (event for event in history.events if not isinstance(event.part, TestPart))
        self._used = {name for event in code for name in event.names.uses}
        for part, following in zip(original.parts, [*original.parts[1:], None], strict=True):
            cells = list(self._cells(part))
            if not isinstance(following, TestPart):
                cells += self._marked_instead()
            self.cells += cells
            self.origins += [part.number] * len(cells)
        self.cells[:0] = [Cell("code", "%load_ext classmark"), self._settings()]
        self.origins[:0] = [0, 0]

    def _cells(self, part: Part) -> Iterator[Cell]:
        match part:
            case GivenPart():
                cell = _plain(part.cell)
                if cell.kind == "code":
                    cell = cell._replace(source=without_idle_nose(cell.source, self._used))
                if cell.source.strip():
                    yield as_lesson(cell)
            case SolvedPart():
                yield self._solution(part)
            case StaffPart():
                yield Cell("raw", f"# staff\n{part.text}")
            case WrittenPart():
                yield from self._written(part)
            case TestPart():
                yield from self._test(part)

    def _solution(self, part: SolvedPart) -> Cell:
        source = with_plain_comments(without_idle_nose(part.cell.source, self._used))
        lines = ["# exercise", source.strip("\n")]
        if question := self.questions.get(part):
            self._above = question
            lines[0] = f"# question: {question.name}, points={number_text(question.points)}"
            lines[0] += f", banned={json.dumps(question.banned)}" * bool(question.banned)
            if question.added_lines:
                lines += ["", "# Leave this as it is: the checks use it.", *question.added_lines]
        return _plain(part.cell)._replace(source="\n".join(lines))

    def _written(self, part: WrittenPart) -> Iterator[Cell]:
        if not part.points:
            if not part.is_for_code:
                yield Cell("markdown", "*Type your answer here.*")
            if part.answer:
                yield Cell("markdown", f"# staff\n{part.answer}", attachments=part.attachments)
            self.remarks.append(Remark(part.number, "This has no points, so nobody marks it."))
            return
        last = self.cells[-1] if self.cells else Cell("code", "")
        if part.is_for_code:
            yield Cell("markdown", _FOR_CODE)
        elif last.kind != "markdown" or re.match("# (question:|staff)", last.source):
            yield Cell("markdown", "*Answer the question above in the next cell.*")
        name = self._names.new(short_label(part.label) or "written")
        self.by_hand[name] = part.points
        marker = f"# question: {name}, points={number_text(part.points)}"
        # The other tools' rubrics are free text, which ours are not.
        answer = re.sub(r"(?im)^([#*_ ]*)rubric(?=[*_: ]*$)", r"\1Marking", part.answer)
        yield Cell("markdown", f"{marker}\n{answer}".strip(), attachments=part.attachments)

    def _test(self, test: TestPart) -> Iterator[Cell]:
        if test in self._writers:
            question, writer = self._writers[test]
            for check in writer.cells(test, question is self._above):
                self.checks[check.name] = check
                yield Cell("code", check.source)
            if free := [n for n in question.checks[test].forbidden if n not in question.banned]:
                text = f"The test kept answers from using {', '.join(free)}. Its check does not."
                self.remarks.append(Remark(test.number, text))
            if test in self._findings.pass_on_a_blank:
                text = (
                    "The test passes on a blank notebook, so the question's others get its points."
                )
                self.remarks.append(Remark(test.number, text))
            return
        problem = self._findings.problems.get(test, "is for a cell with no checks that earn points")
        fate = f"Its {number_text(round(test.points, 4))} points are now marked by hand."
        fate = fate.replace("1 points are", "1 point is") if test.points == 1 else fate
        text = f"Not converted: the test {problem}. {fate if test.points else 'It had no points.'}"
        self.remarks.append(Remark(test.number, text))
        self._unconverted += [test] * bool(test.points)
        comment = "\n".join(f"# {line}" for line in text.split("\n"))
        yield Cell("raw", f"# staff\n{comment}\n{test.source}")

    def _marked_instead(self) -> Iterator[Cell]:
        """The points of the tests just above that could not be converted."""
        tests, self._unconverted = self._unconverted, []
        if tests:
            name = self._names.new(short_label(tests[0].label) or "code", "by hand")
            self.by_hand[name] = points = sum(test.points for test in tests)
            code = "\n\n".join(f"````python\n{test.source}\n````" for test in tests)
            answer = f"The answer should pass this:\n\n{code}"
            yield Cell("markdown", _FOR_CODE.replace("is marked", "is also marked"))
            yield Cell("markdown", f"# question: {name}, points={number_text(points)}\n{answer}")

    def _settings(self) -> Cell:
        code: dict[int, str] = {}
        for number, cell in zip(self.origins, self.cells, strict=True):
            if cell.kind == "code":
                code[number] = f"{code.get(number, '')}\n{cell.source}"
        settings = {
            "data": [file[5:] for file in self._files if file.startswith("data/")],
            "files": [file for file in self._files if not file.startswith("data/")],
            "packages": packages_of(self.original, code, self._files),
        }
        text = tomlkit.dumps({key: value for key, value in settings.items() if value})
        return Cell("raw", f"# settings\n{text}".strip())


def _plain(cell: Cell) -> Cell:
    """Without the other tool's metadata, which also locked cells that the author now edits."""
    metadata = {key: v for key, v in (cell.metadata or {}).items() if key in _KEPT_METADATA}
    tags = tuple(tag for tag in cell.tags if not tag.startswith("otter_"))
    return Cell(cell.kind, cell.source, "", tags, metadata=metadata, attachments=cell.attachments)
