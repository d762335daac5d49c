"""Writes the cells of checks that a question's tests become."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from classmark.assignment.importing.editing import shifted
from classmark.assignment.importing.original import TestPart, Unconvertible
from classmark.assignment.importing.questions import Findings, ImportedQuestion
from classmark.assignment.importing.translation import Translation

_LONGEST_TITLE = 90


class CheckCell(NamedTuple):
    name: str  # of its function
    source: str
    tests: tuple[TestPart, ...]  # that it is made of
    is_public: bool


def number_text(points: float) -> str:
    return f"{points:.12g}"


class CheckWriter:
    def __init__(
        self,
        question: ImportedQuestion,
        findings: Findings,
        translate_visible: Callable[[TestPart], Translation],
    ) -> None:
        self._question, self._findings = question, findings
        self._translate_visible = translate_visible
        self._count = 0

    def cells(self, test: TestPart, is_below_question: bool) -> Iterator[CheckCell]:
        """A test that is partly hidden earns its points as a whole, so its public part has none."""
        checks = self._question.checks
        group = [t for t in checks if t.label == test.label] if test.all_or_nothing else [test]
        visible = self._visible(test)
        is_whole = visible and visible.code == checks[test].code and len(group) == 1
        earning = [t for t in group if t not in self._findings.pass_on_a_blank]
        points = sum(t.points for t in group) if earning else 0
        if visible:
            title = _public_title(visible)
            yield self._cell([test], [visible], points * bool(is_whole), title, is_below_question)
        if not is_whole and test is group[-1]:
            title = "All tests together" if len(group) > 1 else ""
            translations = [checks[t] for t in group]
            yield self._cell(group, translations, points, title, is_below_question, hidden=True)

    def _visible(self, test: TestPart) -> Translation | None:
        try:
            visible = self._translate_visible(test)
        except Unconvertible:  # hidden lines may have been the body of a visible loop
            return None
        whole = self._question.checks[test]
        is_sound = visible.student_names.keys() <= whole.student_names.keys()
        is_a_test = visible.code == whole.code or re.search(r"assert|raise|expect\(", visible.code)
        return visible if visible.student_names and is_sound and is_a_test else None

    def _cell(
        self,
        tests: Sequence[TestPart],
        translations: Sequence[Translation],
        points: float,
        title: str,
        is_below_question: bool,
        hidden: bool = False,
    ) -> CheckCell:
        question = self._question
        self._count += 1
        name = f"test_{question.name}_{self._count}"
        if not title:  # students read a hidden check's title, so it is made of nothing secret
            said = translations[0].docstring
            is_known = said and said.partition("\n")[0] in tests[0].visible
            title = f"{said.rstrip('.')} (with hidden tests)" if is_known else "Hidden test"
            title += "" if is_known else f" {self._count}"
        bodies = [translation.body(question.spelling) for translation in translations]
        code = "\n\n".join(body for body, _ in bodies)
        fixtures = dict.fromkeys(fixture for _, used in bodies for fixture in used)
        imports = dict.fromkeys(line for one in translations for line in one.imports)
        options = [question.name] * (not is_below_question)
        options += [f"points={number_text(points)}"] * (points != 1)
        marker = f"# {'hidden' if hidden else 'public'}{': ' * bool(options)}{', '.join(options)}"
        title = " ".join(title.split()).replace("\\", "\\\\").replace('"""', "'''")
        title += " " * title.endswith('"')
        lines = [
            marker,
            *imports,
            *["\n"] * bool(imports),
            f"def {name}({', '.join(fixtures)}):",
            f'    """{title}"""',
            shifted(code, 4).rstrip(),
        ]
        return CheckCell(name, "\n".join(lines), tuple(tests), not hidden)


def _public_title(visible: Translation) -> str:
    """Students used to read the test itself, so without a docstring they get its assertion."""
    if visible.docstring:
        return visible.docstring.partition("\n\n")[0]
    title = visible.summary
    return title if len(title) <= _LONGEST_TITLE else f"{title[: _LONGEST_TITLE - 4]} ..."
