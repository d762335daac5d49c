"""Makes one synthetic messy notebook from a seed."""

import random
from collections.abc import Callable

from answers import AnswerBook, witnesses_of
from habits import HABITS
from releases import Release
from scratch import SCRATCH
from shuffles import SHUFFLES
from standings import choose_answers
from work import Work, template_cells


def generate(release: Release, book: AnswerBook, seed: int, number: int) -> Work:
    rng = random.Random(f"{seed} {number}")
    name = f"{release.name}_{number:04}"
    work = Work(name, release, book, rng, rng.choice(book.styles), template_cells(release))
    choose_answers(work)
    _apply(work, HABITS, rng.randint(1, 4))
    for question, answer in work.answers.items():
        if release.kinds[question] in ("variable", "choice"):
            answer.witnesses = [f"equals_reference({question!r})"]
        else:
            answer.witnesses += witnesses_of(answer.body)
        if answer.body:
            work.cell("answer", question).source = _without_lesson_imports(work, answer.source)
    _apply(work, SCRATCH, rng.randint(1, 5))
    _delete_displays(work)
    _apply(work, SHUFFLES, rng.randint(0, 3))
    return work


def _apply(work: Work, messes: dict[Callable[[Work], None], float], count: int) -> None:
    """Some messes need a kind of question that the assignment lacks, and so do not count."""
    for mess in work.rng.choices(list(messes), list(messes.values()), k=10 * count):
        before = _state(work)
        mess(work)
        if _state(work) != before:
            work.messes.append(mess.__name__)
            count -= 1
        if not count:
            return


def _state(work: Work) -> list[object]:
    return [(c.id, c.source) for c in work.cells] + [a.source for a in work.answers.values()]


def _without_lesson_imports(work: Work, source: str) -> str:
    given = work.code_cells("lesson")[0].source.splitlines()
    return "\n".join(line for line in source.splitlines() if line not in given).strip()


def _delete_displays(work: Work) -> None:
    """The lesson's pictures take far longer than all the rest, and with loops take minutes."""
    displays = work.code_cells("display")
    kept = work.rng.choices([0, 1, len(displays)], [70, 25, 5])[0]
    if work.release.name == "parcels":
        kept = work.rng.randint(0, len(displays))
    elif "loops" in work.style:
        kept = 0
    for cell in work.rng.sample(displays, len(displays) - kept):
        work.cells.remove(cell)
