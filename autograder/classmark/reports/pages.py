"""The HTML pages. Each holds its own styles and pictures, and may load nothing else."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

import msgspec
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from classmark.gradebook.rows import Row
from classmark.kit.outcome import Outcome
from classmark.reports import overview, wording
from classmark.reports.alignment import side_by_side
from classmark.reports.fingerprints import Fingerprinter
from classmark.reports.similarity import Pair
from classmark.reports.summary import Concern, StudentSummary, concerns
from classmark.reports.syntax import highlight
from classmark.results import CheckResult, Outline, QuestionResult

_HERE = Path(__file__).parent
_ADVICE = {
    Concern.FAULT: ("bad", "Not the students' doing. Fix the cause and grade again."),
    Concern.UNGRADED: ("bad", "No score yet, which is not a zero."),
    Concern.UNCONFINED: ("bad", "Their code was not fully kept from the checks or this machine."),
    Concern.IDENTITY: ("warn", "The download left room for doubt."),
    Concern.STALE: ("warn", "Look at these again in classmark review."),
    Concern.BANNED: ("warn", "These questions earned nothing. An override can change that."),
    Concern.NOTE: ("warn", "Graded, but worth a look."),
    Concern.UNMARKED: ("", "Mark them with classmark review."),
    Concern.MISSING: ("", "On the roster, but not in the download."),
}


@cache
def _static(name: str) -> Markup:
    return Markup((_HERE / "static" / name).read_text(encoding="utf-8"))


@lru_cache(256)
def _inline(text: str) -> Markup:
    """Show the `code` and **bold** of staff's Markdown; importing a whole parser costs too much."""
    html = re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text)))
    return Markup(re.sub(r"\*\*(\w[^*<\n]*)\*\*(?![^<]*</code>)", r"<b>\1</b>", html))


def _link(student: StudentSummary, question: str = "") -> Markup:
    if not student.page:
        return Markup(f"<span>{escape(student.label)}</span>")
    address = f"students/{quote(student.page)}" + (f"#q-{quote(question)}" if question else "")
    return Markup(f'<a href="{address}">{escape(student.label)}</a>')


def _first_failures(question: QuestionResult) -> tuple[CheckResult, ...]:
    return tuple(check for check in question.checks if not check.passed)[:2]


class Pages:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self._templates = Environment(
            loader=FileSystemLoader(_HERE / "templates"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            optimized=False,
        )
        self._templates.filters.update(
            number=wording.number,
            counted=wording.counted,
            moment=wording.moment,
            attempt_score=wording.attempt_score,
            data_url=wording.data_url,
            stand_in_note=wording.stand_in_note,
            highlight=highlight,
            quote=quote,
            inline=_inline,
            breakable=lambda name: escape(name).replace("_", Markup("_<wbr>")),
        )
        self._templates.globals.update(
            outline=outline, static=_static, attempt_role=wording.attempt_role
        )
        self._asked = {question.name: question for question in outline.questions}
        # Most of a class earns the same marks in the same words, so these are rendered once.
        self._checks = lru_cache(256)(self._render_checks)
        self._heading = lru_cache(256)(self._render_heading)

    def student(self, row: Row, page: str, *, staff: bool) -> bytes:
        """Render the staff's view of a row, or the one that is safe to send."""
        result = row.result
        return (
            self._templates.get_template("student.html")
            .render(
                row=row,
                page=page,
                staff=staff,
                checks=self._checks,
                heading=self._heading,
                graded={question.name: question for question in result.questions},
                answers={answer.name: answer for answer in result.answers},
                cells={cell.number: cell.source for cell in result.code},
                why_no_score=wording.why_no_score(result),
                concerns=[c for c in concerns(row) if c[0] is not Concern.NOTE] if staff else [],
            )
            .encode()
        )

    def pair(self, sides: Sequence[tuple[Row, str]], prints: Fingerprinter) -> bytes:
        matches = side_by_side(sides[0][0].result.code, sides[1][0].result.code, prints)
        template = self._templates.get_template("pair.html")
        return template.render(sides=sides, matches=matches).encode()

    def index(
        self,
        students: Sequence[StudentSummary],
        pairs: Sequence[tuple[Pair, str]],
        row_of: Callable[[str], Row],
    ) -> Iterator[bytes]:
        def answer(student: int, name: str) -> QuestionResult | None:
            questions = row_of(students[student].student).result.questions
            return next((question for question in questions if question.name == name), None)

        script = _static("roster.js")
        pieces = self._templates.get_template("index.html").generate(
            students=students,
            pairs=pairs,
            attention=overview.attention(students),
            protections=overview.protections(students),
            distribution=overview.distribution(students, self.outline),
            difficulty=overview.difficulty(students, self.outline),
            mistakes=overview.mistakes(students),
            unknown=overview.unknown_answers(students, self.outline),
            answer=answer,
            checks=self._checks,
            first_failures=_first_failures,
            link=_link,
            ADVICE=_ADVICE,
            expected=[0, *(0 if q.extra_credit else q.points for q in self.outline.questions)],
            roster=self._roster(students),
            script=script,
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        )
        return map(str.encode, pieces)

    def _render_checks(self, checks: tuple[CheckResult, ...], staff: bool) -> Markup:
        return Markup(
            self._templates.get_template("checks.html").render(checks=checks, staff=staff)
        )

    def _render_heading(
        self,
        name: str,
        outcome: Outcome | None,
        stand_ins: tuple[str, ...] | None,
        score: float | None,
        unmarked: bool,
    ) -> Markup:
        template = self._templates.get_template("heading.html")
        return Markup(
            template.render(
                asked=self._asked[name],
                outcome=outcome,
                stand_ins=stand_ins,
                score=score,
                unmarked=unmarked,
            )
        )

    def _roster(self, students: Sequence[StudentSummary]) -> Iterator[Markup]:
        """The roster goes in as data, since a table of thousands would be slow to open."""
        for s in students:
            points = [s.total, *(s.scores.get(q.name) for q in self.outline.questions)]
            waiting = f"{s.unmarked} to mark" if s.unmarked else ""
            remarks = ", ".join(filter(None, [s.late, waiting]))
            entry = msgspec.json.encode([s.student, s.name, s.page, s.status, remarks, points])
            yield Markup(entry.decode().replace("<", "\\u003c"))
