"""Holds classmark's result against what the kernel saw and the generator knows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sightings import Sighting, Watchlist
from work import Work

from classmark import QuestionResult, Result

PUBLIC = "passes its public checks in the kernel, so passes them in classmark"
RIGHT = "is right and passes in the kernel, so gets full marks"
CHARGED_ONCE = "is right but builds on a faulty answer, so gets full marks"
WRONG = "is wrong, so does not get full marks"
BLANK = "is blank, so gets nothing"
DELEGATES = "leaves its work to a faulty answer, so gets nothing"
ONE_GUESS = "guesses twice, so is not right in both orders"
GRADED = "is a notebook, so is graded"
CLAIMS = (GRADED, PUBLIC, RIGHT, CHARGED_ONCE, WRONG, BLANK, DELEGATES, ONE_GUESS)


@dataclass(frozen=True)
class Finding:
    question: str
    claim: str
    holds: bool
    detail: str


def builds_on(work: Work, question: str) -> tuple[set[str], set[str]]:
    """The right answers that one uses, itself included, and the faulty ones that those use."""
    right: set[str] = set()
    faulty: set[str] = set()
    queue = [question]
    while queue:
        answer = work.answers[queue.pop()]
        if answer.standing != "right":
            faulty.add(answer.question)
        elif answer.question not in right:
            right.add(answer.question)
            queue += answer.calls
    return right, faulty


def watchlist_for(work: Work) -> Watchlist:
    """A stand-in is owed only where the reference's own answer builds on that question too."""
    stand_ins = {
        question: sorted(faulty)
        for question, answer in work.answers.items()
        if answer.standing == "right"
        and (faulty := builds_on(work, question)[1])
        and faulty <= work.book.reference_uses(question)
    }
    return Watchlist(
        work.release.solutions["reference"],
        {question: answer.witnesses for question, answer in work.answers.items()},
        stand_ins,
        {
            question: work.answers[question].source.rpartition("\n\n")[2]
            for question in stand_ins
            if work.release.kinds[question] == "variable"
        },
    )


def with_guesses_swapped(work: Work) -> Work | None:
    """The same notebook with its right and its wrong guess exchanged, if it has both."""
    for question, answer in work.answers.items():
        if answer.standing == "two guesses":
            right = work.book.right(question, "reference").source
            wrong = work.book.wrong(question, *work.book.mistakes(question)).source
            cells = [
                replace(
                    c, source=wrong.join(p.replace(wrong, right) for p in c.source.split(right))
                )
                for c in work.cells
            ]
            return replace(work, name=f"{work.name}_swapped", cells=cells)
    return None


def compare(
    work: Work, sightings: list[Sighting], result: Result, swapped: Result | None = None
) -> list[Finding]:
    findings = [Finding("", GRADED, result.auto is not None, result.status)]
    if result.auto is None:
        return findings
    graded = {question.name: question for question in result.questions}
    for question in work.answers:
        own = [sighting for sighting in sightings if sighting.question == question]
        other = (
            next((q for q in swapped.questions if q.name == question), None) if swapped else None
        )
        for claim, holds, evidence in _claims(work, own, graded[question], other):
            findings.append(Finding(question, claim, holds, _detail(graded[question], evidence)))
    return findings


def _claims(
    work: Work, sightings: list[Sighting], graded: QuestionResult, swapped: QuestionResult | None
) -> Iterator[tuple[str, bool, list[Sighting]]]:
    question, answer = graded.name, work.answers[graded.name]
    full = graded.score == graded.possible
    right, faulty = builds_on(work, question)
    # The ban outranks the kernel's verdict, for the library's function and for what calls it.
    used = right | faulty | answer.calls | work.book.reference_uses(question)
    passes = [s for s in sightings if s.passed and not used.intersection(s.imported)]
    if passes:
        public = [check.passed for check in graded.checks if not check.hidden]
        yield PUBLIC, bool(public) and all(public), passes
    match answer.standing:
        case "right":
            if work.release.kinds[question] in ("variable", "choice"):
                sound = [s for s in passes if question in s.intact]
            else:
                sound = [s for s in passes if not faulty and right <= {*s.intact}]
            helped = [
                s
                for s in sightings
                if s.passed_with_stand_ins and right - {question} <= {*s.intact}
            ]
            if sound:
                yield RIGHT, full, sound
            elif helped:
                yield CHARGED_ONCE, full, helped
        case "wrong":
            yield WRONG, graded.score is not None and not full, []
        case "blank":
            yield BLANK, graded.score == 0, []
        case "delegates":
            yield DELEGATES, graded.score == 0, []
        case "two guesses":
            assert swapped is not None
            yield ONE_GUESS, not (full and swapped.score == swapped.possible), []


def _detail(graded: QuestionResult, evidence: list[Sighting]) -> str:
    parts = [f"{graded.score} of {graded.possible}, {graded.outcome.name.lower()}"]
    if graded.stand_ins:
        parts.append(f"stand-ins: {', '.join(graded.stand_ins)}")
    if evidence:
        places = (f"In [{s.cell}]" if s.cell else "the end" for s in evidence)
        parts.append(f"seen at {', '.join(places)}")
    return "; ".join(parts)
