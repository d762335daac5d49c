"""The rules that turn a result and the staff's marks into a student's scores."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from math import fsum

from msgspec import Struct, msgpack

from classmark.gradebook.rows import AttemptRow, Mark, Row
from classmark.gradebook.submission import Submission
from classmark.results import GRADED, Outline, QuestionOutline, Result

MISSING = "missing"
NOT_GRADED_YET = "not graded yet"


class RubricEntry(Struct, frozen=True):
    """A rubric item as it stands now. Marks refer to it by id, so that an edit reaches them all."""

    id: int
    text: str
    points: float


class Judgement(Struct, frozen=True, forbid_unknown_fields=True):
    """What a marker entered. With neither items nor points it is a draft, and does not count."""

    items: tuple[int, ...] = ()
    points: float | None = None  # on top of the items
    comment: str = ""
    reason: str = ""

    @property
    def counts(self) -> bool:
        return bool(self.items) or self.points is not None


class StoredMark(Struct, frozen=True):
    judgement: Judgement = Judgement()
    basis: str = ""  # what was judged; see `basis_of`
    who: str = ""
    when: str = ""
    version: int = 0  # grows with every mark in the book
    from_full: bool = False  # the ticked items come off full points; see `starts_from_full`
    work: str = ""  # the files that it was given on, which it follows if they were misfiled


class AnswerDigest(Struct, frozen=True, array_like=True):
    """Enough about the answer to one question to queue it without loading it."""

    fingerprint: str
    score: float | None  # without a person: 0 for a blank written answer


def summarise(result: Result) -> dict[str, AnswerDigest]:
    summary = {}
    for question in result.questions:
        score = None if question.score is None else float(question.score)
        summary[question.name] = AnswerDigest(_fingerprint(question.code, score), score)
    for answer in result.answers:
        text = answer.text.strip()
        blank = not text and not answer.images
        summary[answer.name] = AnswerDigest(
            _fingerprint(text, answer.images), 0.0 if blank else None
        )
    return summary


def _fingerprint(*parts: object) -> str:
    return sha256(msgpack.encode(parts)).hexdigest()[:20]


def basis_of(question: QuestionOutline, work: AnswerDigest | None, submission: Submission) -> str:
    """What a mark rests on. Once this changes, the mark is stale."""
    # Of work that could not be read, all we know is which files were handed in.
    return f"{work.fingerprint if work else submission.work}/{question.points:g}"


def starts_from_full(
    items: Sequence[int], before: StoredMark, rubric: Mapping[int, RubricEntry]
) -> bool:
    """Deductions alone come off full points.

    That is settled as they are ticked, so that editing an item later moves a mark only by as much.
    """
    added = [rubric[item].points for item in items if item not in before.judgement.items]
    if len(added) < len(items) and before.from_full:
        return all(points <= 0 for points in added)
    ticked = [rubric[item].points for item in items]
    unchanged = set(items) == set(before.judgement.items)
    return not unchanged and bool(ticked) and max(ticked) <= 0 and min(ticked) < 0


def points_for(
    question: QuestionOutline, mark: StoredMark, rubric: Mapping[int, RubricEntry]
) -> float | None:
    judgement = mark.judgement
    if not judgement.counts:
        return None
    start = judgement.points
    if start is None:
        start = question.points if mark.from_full else 0.0
    ticked = [rubric[item].points for item in judgement.items]
    return min(max(_sum([start, *ticked]), 0.0), float(question.points))


def _sum(points: Iterable[float | None]) -> float:
    return round(fsum(value or 0.0 for value in points), 6)


def build_row(
    outline: Outline,
    submission: Submission,
    result: Result,
    summary: Mapping[str, AnswerDigest],
    marks: dict[str, Mark],
    revision: str,
    attempts: tuple[AttemptRow, ...],
) -> Row:
    """Of the result, only the status and the automatic total are used."""
    unaided = {name: work.score for name, work in summary.items()}
    scores = {
        name: marks[name].points if name in marks else unaided.get(name)
        for name in (question.name for question in outline.questions)
    }
    auto = _automatic_total(outline, result, scores, unaided)
    if auto is None or result.status == NOT_GRADED_YET:
        unscored = None, None, None, None
        return Row(
            submission, result, marks, scores, *unscored, (), result.status, revision, attempts
        )

    written = {q.name: scores[q.name] for q in outline.questions if q.kind == "written"}
    nothing_marked = written and all(score is None for score in written.values())
    manual = None if nothing_marked else _sum(written.values())
    earned = _sum([auto, manual])
    penalty = round(earned * submission.penalty, 6)
    unmarked = tuple(
        name
        for name, score in scores.items()
        if (marks[name].stale if name in marks else name in written and score is None)
    )
    sums = auto, manual, penalty, _sum([earned, -penalty])
    return Row(submission, result, marks, scores, *sums, unmarked, GRADED, revision, attempts)


def _automatic_total(
    outline: Outline,
    result: Result,
    scores: Mapping[str, float | None],
    unaided: Mapping[str, float | None],
) -> float | None:
    automatic = [question for question in outline.questions if question.kind != "written"]
    required = [question for question in automatic if not question.extra_credit]
    # An otter bundle may rescale its tests to another total; an override is rescaled with them.
    listed = _sum(question.points for question in required)
    by_hand = _sum(
        q.points for q in outline.questions if q.kind == "written" and not q.extra_credit
    )
    scale = (outline.possible - by_hand) / listed if listed and outline.possible > by_hand else 1.0
    earned = _sum(scores[question.name] for question in automatic)

    if result.auto is None:
        # Ungradable work gets a total only when staff have filled every gap.
        complete = all(scores[question.name] is not None for question in required)
        touched = any(score != unaided.get(name) for name, score in scores.items())
        return round(earned * scale, 6) if complete and touched else None
    shift = earned - _sum(unaided.get(question.name) for question in automatic)
    ceiling = max(result.auto, scale * _sum(question.points for question in automatic))
    return round(min(max(result.auto + shift * scale, 0.0), ceiling), 6) if shift else result.auto
