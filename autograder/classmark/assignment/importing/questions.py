"""Gives each test to a solution cell, and makes a question of each cell that has points."""

import keyword
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from classmark.assignment.assignment import RESERVED_NAMES
from classmark.assignment.importing.history import History
from classmark.assignment.importing.original import Original, SolvedPart, TestPart, Unconvertible
from classmark.assignment.importing.translation import Translation
from classmark.notebooks.names import Definition
from classmark.notebooks.statements import split_leniently

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,56}")


@dataclass
class Findings:
    """What building the notebook has shown about its tests so far."""

    problems: dict[TestPart, str] = field(default_factory=dict)
    pass_on_a_blank: set[TestPart] = field(default_factory=set)
    # Later cells may change in place what these look at. They get copies only if they need them.
    may_need_copies: set[TestPart] = field(default_factory=set)
    need_copies: set[TestPart] = field(default_factory=set)

    def fails_on_the_solution(self, test: TestPart, told: str) -> None:
        if test in self.may_need_copies - self.need_copies:
            self.need_copies.add(test)
        else:
            self.problems[test] = f"fails on the solution when it runs as a check ({told})"


@dataclass(eq=False)
class ImportedQuestion:
    host: SolvedPart
    name: str = ""
    points: float = 0
    checks: dict[TestPart, Translation] = field(default_factory=dict)
    spelling: dict[str, str] = field(default_factory=dict)  # where checks ask under another name
    added_lines: list[str] = field(default_factory=list)
    banned: list[str] = field(default_factory=list)


def hosts_of(original: Original, history: History) -> dict[TestPart, SolvedPart]:
    """A test belongs to its own question's last solution, or else to the last that it needs."""
    hosts: dict[TestPart, SolvedPart] = {}
    above: list[SolvedPart] = []
    for part in original.parts:
        if isinstance(part, SolvedPart):
            above.append(part)
        elif isinstance(part, TestPart) and above:
            uses = {name for s in split_leniently(part.code) for name in s.names.uses}
            inputs = uses - _set_first(part.code)
            needed = {event.part for event in history.behind(inputs, history.start[part])}
            own = [solved for solved in above if solved.label == part.label != ""]
            hosts[part] = (own or [solved for solved in above if solved in needed] or above)[-1]
    return hosts


def _set_first(code: str) -> set[str]:
    read: set[str] = set()
    bound: set[str] = set()
    for statement in split_leniently(code):
        read |= statement.inputs
        bound |= statement.names.binds - read
    return bound


class QuestionNames:
    """Hands out the names of questions, none of which the notebook uses for anything else."""

    def __init__(self, history: History) -> None:
        self._in_code = {name for e in history.events for name in e.names.binds | e.names.uses}
        self._taken = {name.lower() for name in RESERVED_NAMES}

    def is_free(self, name: str) -> bool:
        return bool(_NAME.fullmatch(name)) and name.lower() not in self._taken

    def take(self, name: str) -> str:
        self._taken.add(name.lower())
        return name

    def new(self, *words: str) -> str:
        stem = "_".join(re.findall(r"[A-Za-z0-9]+", " ".join(words)))[:50].rstrip("_")
        stem = stem if stem[:1].isalpha() and not keyword.iskeyword(stem) else f"q{stem}"
        name, count = stem, 1
        while name in self._in_code or not self.is_free(name):
            name = f"{stem}_{(count := count + 1)}"
        return self.take(name)


def short_label(label: str) -> str:
    """nbgrader makes up ids such as cell-4f9c2a7b1e0d3c55, which name nothing."""
    return "" if re.fullmatch(r"cell-[0-9a-f]{8,}", label) else label


def convert_tests(
    history: History,
    hosts: Mapping[TestPart, SolvedPart],
    files: Collection[str],
    findings: Findings,
) -> dict[SolvedPart, ImportedQuestion]:
    """The questions, still without names. Tests that cannot be converted go into `findings`."""
    questions: dict[SolvedPart, ImportedQuestion] = {}
    for test, host in hosts.items():
        question = questions.setdefault(host, ImportedQuestion(host))
        try:
            if test not in findings.problems:
                translation = Translation(history, test, host, files)
                if not translation.student_names:
                    raise Unconvertible("looks at no name that an answer sets")
                question.checks[test] = translation
        except Unconvertible as reason:
            findings.problems[test] = str(reason)
    spoilt = {test.label for test in findings.problems if test.all_or_nothing}
    for question in questions.values():
        earning = [t for t in question.checks if t.points and t not in findings.pass_on_a_blank]
        for test in list(question.checks):
            if test.label in spoilt and test.points:
                findings.problems[test] = "counts only together with one that is not converted"
            elif test.points and not earning:
                findings.problems[test] = "passes on a blank notebook"
            else:
                continue
            del question.checks[test]
        question.points = sum(test.points for test in question.checks)
    return {host: question for host, question in questions.items() if question.points}


def name_question(
    question: ImportedQuestion,
    history: History,
    names: QuestionNames,
    findings: Findings,
    number: int,
) -> None:
    """A question is named after something that only its cell sets.

    Checks see the end of the reference, so a name that is set again further down is also kept
    under a second one.
    """
    host, end = question.host, history.end[question.host]
    suffix = host.label or str(number)
    checks = question.checks
    asked = list(dict.fromkeys(name for check in checks.values() for name in check.student_names))
    copied: set[str] = set()
    for test, check in checks.items():
        changed = {name for name in check.student_names if history.in_notebook(name, after=end)}
        findings.may_need_copies.update([test] if changed else [])
        copied |= changed if test in findings.need_copies else set()

    def keep(name: str) -> str:
        second = question.spelling[name] = names.new(name, suffix)
        question.added_lines.append(f"{second} = {f'deepcopy({name})' if name in copied else name}")
        return second

    def merit(name: str) -> tuple[bool, bool, bool, int]:
        events = [event for event in history.in_notebook(name) if event.part is host]
        later = history.events[end:]
        is_built_on = any(name in e.names.uses and isinstance(e.part, SolvedPart) for e in later)
        position = events[-1].position if events else -1
        return any(event.is_hidden for event in events), bool(events), is_built_on, position

    solved = (event for event in history.events[:end] if isinstance(event.part, SolvedPart))
    in_answers = {name for event in solved for name in event.names.binds | event.names.uses}
    best = max(asked, key=merit)
    for name in asked:
        setters = [event for event in history.in_notebook(name) if name in event.names.binds]
        is_set_again = any(event.position >= end for event in setters)
        could_name_it = {event.part for event in setters} == {host} and names.is_free(name)
        is_out_of_reach = is_set_again or name in copied or name.startswith("_")
        # The grader skips what only the lesson sets, unless an answer's cell uses it.
        is_out_of_reach |= name not in in_answers
        if is_out_of_reach or (name == best and not could_name_it):
            keep(name)
    question.name = question.spelling.get(best) or names.take(best)
    last = [e for e in history.of(host) if question.name in e.names.binds][-1:]
    if any(isinstance(event.statement.nodes[0], Definition) for event in last):
        forbidden = {name for check in checks.values() for name in check.forbidden}
        question.banned = sorted(name for name in forbidden if "." in name)  # not the builtins
    if copied:
        question.added_lines.insert(0, "from copy import deepcopy")
