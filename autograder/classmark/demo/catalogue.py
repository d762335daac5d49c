"""The answers that synthetic students draw from. Each is tried on the checks before it is used."""

import ast
import random
from functools import cache
from typing import Literal, NamedTuple

from classmark.assignment.checks import Checks
from classmark.assignment.hints import Hints
from classmark.assignment.source import Source
from classmark.assignment.template import Template
from classmark.demo.lifting import Lifter, Statements
from classmark.errors import UserError
from classmark.kit.outcome import Outcome
from classmark.kit.replies import Verdict
from classmark.notebooks.names import names_in, reach
from classmark.verify.fairness import correct_sources
from classmark.verify.findings import is_caught
from classmark.verify.mutants import Mutant, mutants_of
from classmark.verify.sharpness import MutantJudge

_MUTANTS = 3  # for each question
_MUTANTS_TRIED = 12


class Answer(NamedTuple):
    question: str
    kind: Literal["right", "mistake", "mutant", "unfinished"]
    origin: str  # the solution's file, the mistake's name or the mutant's change
    statements: Statements = ()


class Catalogue:
    """A style is the file of solutions that a student mostly follows."""

    def __init__(self, template: Template, checks: Checks) -> None:
        assignment, solutions = checks.assignment, checks.solutions
        self._checks = checks
        self._questions = assignment.automatic
        self._lifter = Lifter(assignment, solutions.source, _assigned_in_lesson(template))
        sources = [solutions.source, *correct_sources(assignment)]
        self.styles = [source.path.name for source in sources]
        self.loop_style = max(sources, key=_loopiness).path.name
        self._namespaces = {
            s.path.name: solutions.reference | vars(solutions.run(s)) for s in sources
        }
        self._right = {
            (source.path.name, name): Answer(name, "right", source.path.name, statements)
            for source in sources
            for name in self._questions
            if (statements := self._lifter.answer(source, name))
        }
        self._mistakes = []
        for source in map(Source.read, assignment.mistake_files):
            self._mistakes += [
                Answer(mistake.question, "mistake", mistake.name, statements)
                for mistake in solutions.mistakes
                if source.defining([mistake.name])
                if (statements := self._lifter.mistake(source, mistake))
            ]
        self._hints = Hints(checks)
        self._verdicts = cache(self._try)
        self._mutants = cache(self._find_mutants)
        self._judge = cache(lambda: MutantJudge(checks))
        self._all_mutants = cache(lambda: mutants_of(assignment, solutions.source))
        self.needs = cache(self._needs)
        self.needed = {q for a in [*self._right.values(), *self._mistakes] for q in self.needs(a)}

    def right(self, question: str, style: str, borrowed_from: str | None = None) -> Answer:
        """An answer in the student's own style, unless the borrowed one works with the rest."""
        # One style may return a list where another's callers need an array.
        for origin in None if question in self.needed else borrowed_from, style, self.styles[0]:
            answer = self._right.get((origin or "", question))
            if answer and self._passes(answer, style):
                return answer
        name = self._checks.assignment.name
        raise UserError(
            f"No solution of {question} passes its checks. Run `classmark verify {name}`."
        )

    def fit_for_stand_ins(self, answer: Answer, style: str) -> Answer:
        """A right answer that stays right when the reference replaces what it calls."""
        for candidate in answer, self._right[self.styles[0], answer.question]:
            if self._passes(candidate, style) and self._passes(candidate, self.styles[0]):
                return candidate
        return Answer(answer.question, "unfinished", "")

    def wrong(self, question: str, kind: str, style: str, rng: random.Random) -> Answer | None:
        """A known mistake, where those listed first are the commonest; or else a mutant."""
        if kind == "mistake":
            answers = [answer for answer in self._mistakes if answer.question == question]
        else:
            answers = self._mutants(question)
        ranked = sorted(enumerate(answers, 1), key=lambda pair: pair[0] * rng.expovariate(1))
        return next((answer for _, answer in ranked if self._fails_as_said(answer, style)), None)

    def _needs(self, answer: Answer) -> frozenset[str]:
        """The other questions whose answers this one uses."""
        uses = names_in(ast.parse("\n".join(answer.statements))).uses
        return frozenset(uses & self._questions.keys() - {answer.question})

    def _passes(self, answer: Answer, style: str) -> bool:
        return all(verdict.outcome is Outcome.PASSED for verdict in self._run(answer, style))

    def _fails_as_said(self, answer: Answer, style: str) -> bool:
        verdicts = self._run(answer, style)
        match = self._hints.match(answer.question, verdicts)
        hint = match.name if match else None
        expected = answer.origin if answer.kind == "mistake" else None
        return is_caught(self._checks, answer.question, verdicts) and hint == expected

    def _run(self, answer: Answer, style: str) -> list[Verdict]:
        return self._verdicts(answer, style if self.needs(answer) else self.styles[0])

    def _try(self, answer: Answer, style: str) -> list[Verdict]:
        namespace = dict(self._namespaces[style])
        try:
            with self._checks.solutions.importable():
                exec("\n".join(answer.statements), namespace)
        except Exception:  # it was never meant to be lifted from its file
            return [Verdict(Outcome.FAULT)] * len(self._checks.by_question[answer.question])
        return self._checks.run_local(answer.question, namespace)

    def _find_mutants(self, question: str) -> list[Answer]:
        source = self._checks.solutions.source
        pieces = source.answer(question, self._questions)
        # What ends on the checks' inputs might not end on the lesson's.
        if any(isinstance(node, ast.While) for p in pieces for node in ast.walk(p.node)) or any(
            name in reach([name], source.uses)
            for p in pieces
            for name in p.names.binds
            if p.names.later
        ):
            return []
        # A changed helper would spoil the other answers that share it.
        mutants = [mutant for mutant in self._all_mutants() if mutant.questions == (question,)]
        random.Random(question).shuffle(mutants)
        found: list[Answer] = []
        for mutant in mutants[:_MUTANTS_TRIED]:
            if len(found) < _MUTANTS and self._is_quietly_wrong(mutant, question):
                statements = self._lifter.mutant(question, mutant.piece, mutant.code, source)
                found.append(Answer(question, "mutant", mutant.becomes, statements))
        return found

    def _is_quietly_wrong(self, mutant: Mutant, question: str) -> bool:
        """Few students hand in code that raises."""
        wrong = False
        for verdict in self._judge().verdicts(mutant, question):
            if verdict.outcome not in (Outcome.PASSED, Outcome.WRONG):
                return False
            wrong |= verdict.outcome is Outcome.WRONG
        return wrong


def _loopiness(source: Source) -> tuple[bool, int]:
    loops = [
        n for p in source.pieces for n in ast.walk(p.node) if isinstance(n, ast.For | ast.While)
    ]
    return "loop" in source.path.stem, len(loops)


def _assigned_in_lesson(template: Template) -> set[str]:
    names: set[str] = set()
    for cell in template.cells:
        if cell.kind == "code" and not template.question_of(cell):
            try:
                body = ast.parse(cell.source).body
            except SyntaxError:  # magics
                continue
            names |= names_in(
                *(n for n in body if not isinstance(n, ast.Import | ast.ImportFrom))
            ).binds
    return names
