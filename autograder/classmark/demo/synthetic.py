"""Writes a synthetic class for any assignment, and says what was planted in each notebook."""

import random
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from classmark.assignment.assignment import Assignment
from classmark.assignment.checks import Checks
from classmark.assignment.template import Template
from classmark.demo.catalogue import Answer, Catalogue
from classmark.demo.handwriting import Draft, commented
from classmark.demo.prose import Effort, written_answer
from classmark.files import write_whole
from classmark.notebooks.cells import Cell
from classmark.notebooks.writing import write_notebook
from classmark.verify.workers import opened

_FULLY_RIGHT = 0.65
_LOOP_STYLE = 0.25
_BORROWS = 0.3  # an answer in another style than the student's own
_SECOND_FLAW = 0.35
_FLAWS = {"mistake": 70, "mutant": 15, "unfinished": 15}
_SCRATCH = 0.15
_DEBUG_PRINT = 0.08
_STUDENTS_PER_COPY = 100
_DRAFTS = 100  # rewritings of one statement; they cost far more to make than to fill in
_SCRATCH_CELLS = (
    "# trying things out\nprint({n} * 3)",
    "numbers_to_try = list(range({n}))\nlen(numbers_to_try)",
    "print('so far so good', {n})",
    "import math\n\nmath.sqrt({n})",
    "%pwd",
)


class Planted(Struct, frozen=True):
    """What one notebook holds. An automatic question that is not named here is answered rightly."""

    file: str
    style: str  # the file of solutions that the student mostly follows
    loops: bool
    mistakes: dict[str, str]  # question: the known mistake's name
    mutants: dict[str, str]  # question: the changed code, for which there is no hint
    unfinished: tuple[str, ...]
    written: dict[str, Effort]
    scratch: bool
    debug_print: bool
    copy_of: str | None = None  # the student whose code this is, with other names and comments

    @property
    def wrong(self) -> set[str]:
        """The questions that should lose points."""
        return {*self.mistakes, *self.mutants, *self.unfinished}


class _Work(NamedTuple):
    style: str
    answers: dict[str, Answer]
    drafts: int  # a seed, which a copy shares


def write_class(assignment: Assignment, folder: Path, size: int, seed: int) -> dict[str, Planted]:
    """Write synthetic-0001.ipynb and so on. The keys are the files' names without the suffix."""
    folder.mkdir(parents=True, exist_ok=True)
    names = [f"synthetic-{number:04}" for number in range(1, size + 1)]
    rng = random.Random(f"class {seed}")
    pairs = iter(rng.sample(names, 2 * min(size // 10, 2 + size // _STUDENTS_PER_COPY)))
    copies = {max(pair): min(pair) for pair in zip(pairs, pairs, strict=True)}
    planted = {}
    works: dict[str, _Work] = {}
    with opened(assignment) as checks:
        writer = _Writer(checks)
        for name in names:
            original = copies.get(name)
            works[name] = works[original] if original else writer.plan(rng)
            planted[name], notebook = writer.type_up(name, works[name], original, rng)
            write_whole(folder / planted[name].file, notebook)
    return planted


class _Writer:
    def __init__(self, checks: Checks) -> None:
        self._assignment = checks.assignment
        self._template = Template(checks.assignment)
        self._catalogue = Catalogue(self._template, checks)
        self._places = {
            question: number
            for number, cell in enumerate(self._template.cells)
            if (question := self._template.question_of(cell))
        }
        self._questions = [name for name in self._places if name in self._assignment.automatic]
        self._draft = cache(lambda text, number: Draft(text, random.Random(f"{number} {text}")))
        self._seen: set[int] = set()

    def plan(self, rng: random.Random) -> _Work:
        catalogue, questions = self._catalogue, self._questions
        others = [style for style in catalogue.styles if style != catalogue.loop_style]
        loops = not others or rng.random() < _LOOP_STYLE
        style = catalogue.loop_style if loops else rng.choice(others)
        answers = {}
        for name in questions:
            borrowed_from = rng.choice(others) if others and rng.random() < _BORROWS else None
            answers[name] = catalogue.right(name, style, borrowed_from)
        if rng.random() >= _FULLY_RIGHT:
            flaws = min(len(questions), 1 + (rng.random() < _SECOND_FLAW))
            for name in rng.sample(questions, flaws):
                answers[name] = self._flawed(name, style, rng)
            self._settle_dependents(answers, style)
        return _Work(style, answers, rng.getrandbits(64))

    def _flawed(self, question: str, style: str, rng: random.Random) -> Answer:
        (kind,) = rng.choices(list(_FLAWS), list(_FLAWS.values()))
        for attempt in () if kind == "unfinished" else (kind, "mistake", "mutant"):
            if answer := self._catalogue.wrong(question, attempt, style, rng):
                return answer
        return Answer(question, "unfinished", "")

    def _settle_dependents(self, answers: dict[str, Answer], style: str) -> None:
        """Keep an answer that uses a wrong one only if its own result can still be foretold."""
        spoilt: set[str] = set()
        for _ in answers:  # as many passes as a chain of answers can be long
            for name, answer in answers.items():
                if self._catalogue.needs(answer) & spoilt:
                    spoilt.add(name)
                    if name in self._assignment.variables:
                        answers[name] = Answer(name, "unfinished", "")
                    elif answer.kind == "right":
                        answers[name] = self._catalogue.fit_for_stand_ins(answer, style)
                elif answer.kind != "right":
                    spoilt.add(name)

    def type_up(
        self, name: str, work: _Work, copy_of: str | None, rng: random.Random
    ) -> tuple[Planted, bytes]:
        texts, debug_print = self._code(work, rng)
        code = hash(re.sub(r"(?m)^ *#.*\n", "", "\n".join(texts.values())))
        repeated = code in self._seen  # short answers can be typed in only so many ways
        self._seen.add(code)
        efforts = {}
        for question in self._template.prompts:
            efforts[question], text = written_answer(self._assignment.questions[question], rng)
            if text:
                texts[question] = text
        cells = self._template.filled(texts)
        if scratch := bool(self._questions) and (repeated or rng.random() < _SCRATCH):
            text = rng.choice(_SCRATCH_CELLS).format(n=rng.randrange(2, 50))
            text = f"print({name!r})" if repeated else text
            after_check = self._places[rng.choice(self._questions)] + 2
            cells.insert(after_check, Cell("code", text, "scratch"))

        def origins(kind: str) -> dict[str, str]:
            return {q: answer.origin for q, answer in work.answers.items() if answer.kind == kind}

        planted = Planted(
            file=f"{name}.ipynb",
            style=work.style,
            loops=work.style == self._catalogue.loop_style,
            mistakes=origins("mistake"),
            mutants=origins("mutant"),
            unfinished=tuple(origins("unfinished")),
            written=efforts,
            scratch=scratch,
            debug_print=debug_print,
            copy_of=copy_of,
        )
        return planted, write_notebook(cells, self._assignment.name)

    def _code(self, work: _Work, rng: random.Random) -> tuple[dict[str, str], bool]:
        """The answer cells, where a helper comes with its first user, and whether one prints."""
        drafts, typed = random.Random(work.drafts), set()
        # A print in a function that others call in a loop would flood the notebook.
        outermost = [name for name in self._questions if name not in self._catalogue.needed]
        noisy = rng.choice(outermost) if outermost and rng.random() < _DEBUG_PRINT else None
        texts = {}
        for name, answer in work.answers.items():
            new = [statement for statement in answer.statements if statement not in typed]
            typed.update(new)
            if new:
                parts = [self._draft(text, drafts.randrange(_DRAFTS)).typed(rng) for text in new]
                texts[name] = commented("\n\n\n".join(parts), rng, name == noisy)
        return texts, "print('got here')" in texts.get(noisy or "", "")
