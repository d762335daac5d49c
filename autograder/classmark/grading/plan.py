"""Decides which statements of a notebook to run: all of the student's, and of the lesson's only
those that they use."""

import ast
import re
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain

from classmark.assignment.template import Template
from classmark.errors import Refused
from classmark.kit.show import clip
from classmark.notebooks.cells import Notebook
from classmark.notebooks.names import Names, names_in, reach
from classmark.notebooks.statements import Broken, Statement, parse_cell
from classmark.results import CodeCell, Note

MAX_STATEMENTS = 10_000
_LOOKS_UP_NAMES = {"eval", "exec", "globals", "locals", "vars", "get_ipython"}


@dataclass(eq=False)
class Step:
    statement: Statement
    cell: int  # 0 for a part of the lesson that the notebook has lost
    lessons: bool
    group: Hashable = None  # the lesson's statements of one cell run together
    spare: bool = False  # the notebook has it too, but a lost statement may need it earlier
    needed: bool = False  # an answer depends on it

    @property
    def names(self) -> Names:
        return self.statement.names


@dataclass
class Plan:
    steps: list[Step] = field(default_factory=list)
    broken: list[tuple[int, Broken]] = field(default_factory=list)
    uses: dict[str, set[str]] = field(default_factory=dict)
    imports: set[str] = field(default_factory=set)
    needed_imports: set[str] = field(default_factory=set)
    code: list[CodeCell] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


def _is_stub(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef() | ast.ClassDef():
            return all(map(_is_stub, node.body))
        case ast.Assign(value=ast.Constant(value=value)):
            return value is ...
        case ast.Raise(exc=ast.Name(id=name) | ast.Call(func=ast.Name(id=name))):
            return name == "NotImplementedError"
    return isinstance(node, ast.Pass) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    )


def _stub_left_in(node: ast.stmt) -> int | None:
    """The line at which a function that has been worked on still gives up."""
    for inner in node.body if isinstance(node, ast.FunctionDef) else ():
        if isinstance(inner, ast.Raise) and _is_stub(inner):
            before = (n for n in ast.walk(node) if isinstance(n, ast.Return))
            return None if any(n.lineno < inner.lineno for n in before) else inner.lineno
    return None


def _statements(source: str) -> list[Statement]:
    return [found for found in parse_cell(source) if isinstance(found, Statement)]


def _module_statements(files: Mapping[str, bytes]) -> dict[str, list[Statement]]:
    return {
        name.removesuffix(".py").replace("/", "."): _statements(data.decode("utf-8-sig", "replace"))
        for name, data in files.items()
        if name.endswith(".py") and len(data) < 200_000 and not name.startswith("tests/")
    }


class Planner:
    def __init__(self, template: Template) -> None:
        self.assignment = template.assignment
        self.questions = set(self.assignment.automatic)
        self.stubs: dict[str, Statement] = {}
        self.lesson: dict[str, list[Statement]] = {}  # by the cell's source
        self.given = {cell.source for cell in template.cells}
        # What any assignment's notebook has says nothing about which one this is.
        self.own = {cell.source for cell in template.cells if cell.id.startswith("lesson-")}
        for cell in template.cells:
            if cell.kind == "code" and (name := template.question_of(cell)):
                self.stubs[name] = _statements(cell.source)[0]
            elif cell.kind == "code":
                self.lesson[cell.source] = _statements(cell.source)
        statements = [s for cell in self.lesson.values() for s in cell]
        self.texts = {s.text for s in statements}
        self.modules = {name for s in statements if s.is_import for name in s.names.binds}
        self.handouts = _module_statements(self.assignment.handouts)
        names = "|".join(self.questions) or "(?!)"
        self.in_prose = re.compile(rf"(?m)^[ \t]*(?:def|class) +({names})\b")

    def _own_statements(self, notebook: Notebook) -> Iterator[Statement | Broken]:
        for cell in notebook.cells:
            if cell.kind == "code" and cell.source not in self.given:
                yield from parse_cell(cell.source)

    def _answers(self, found: Statement | Broken) -> set[str]:
        if isinstance(found, Broken):
            return {found.name} & self.questions
        return set() if _is_stub(found.node) else found.names.binds & self.questions

    def rate(self, notebook: Notebook) -> tuple[int, Hashable]:
        """How many questions the notebook answers, and its own work."""
        own = list(self._own_statements(notebook))
        prose = [
            c.source for c in notebook.cells if c.kind != "code" and c.source not in self.given
        ]
        answered = {name for found in own for name in self._answers(found)}
        imports_all = any(isinstance(s, Statement) and "*" in s.names.binds for s in own)
        count = len(answered) or int(imports_all and self.recognises(notebook))
        return count, (*(found.text for found in own), *prose)

    def recognises(self, notebook: Notebook) -> bool:
        return sum(cell.source in self.own for cell in notebook.cells) > len(self.own) // 3

    def mentions(self, notebook: Notebook) -> bool:
        """Whether it defines any question, well or badly, as code or not."""
        for cell in notebook.cells:
            if self.in_prose.search(cell.source):
                return True
            if cell.kind == "code" and any(
                statement.names.binds & self.questions for statement in _statements(cell.source)
            ):
                return True
        return False

    def plan(self, notebook: Notebook, files: Mapping[str, bytes]) -> Plan:
        plan = Plan()
        steps = list(self._steps(notebook, plan))
        if len(steps) > MAX_STATEMENTS:
            raise Refused(f"the notebook has more than {MAX_STATEMENTS:,} statements")
        own = [step for step in steps if not step.lessons]
        answered = {name for step in own for name in step.names.binds & self.questions}
        self._note_prose(notebook, answered, plan)
        lost = self._lost({step.statement.text for step in steps if step.lessons})
        helpers = _module_statements(files)
        for statement in chain((step.statement for step in lost + steps), *helpers.values()):
            for name in self._touches(statement):
                plan.uses.setdefault(name, set()).update(statement.names.uses)
        chosen = self._choose(lost + steps, plan.uses)
        if restored := sorted(self._restored(chosen, own)):
            text = (
                f"The lesson's own code for {', '.join(restored)} was missing, so it was put back."
            )
            plan.notes.append(Note(text))
        blank = self.questions - answered - self.assignment.variables
        plan.steps = [
            Step(self.stubs[name], 0, True, needed=True) for name in sorted(blank)
        ] + chosen
        wanted = self.questions | reach(self.questions, plan.uses) | {"*"}
        setters = {
            n for s in own if s.names.declared & wanted - self.modules for n in s.names.binds
        }
        for step in chosen:
            touched = self._touches(step.statement) & wanted or step.names.reads & setters
            step.needed = bool(touched or step.names.reads & _LOOKS_UP_NAMES)
        local = helpers | self.handouts
        plan.imports = self._imports(chosen, local)
        plan.needed_imports = self._imports([step for step in chosen if step.needed], local)
        return plan

    def _steps(self, notebook: Notebook, plan: Plan) -> Iterator[Step]:
        for number, cell in enumerate(notebook.cells, 1):
            if cell.kind != "code":
                continue
            if cell.source in self.given:
                yield from (Step(s, number, True, number) for s in self.lesson.get(cell.source, ()))
                continue
            plan.code.append(CodeCell(number, clip(cell.source, 100_000)))
            for found in parse_cell(cell.source):
                if isinstance(found, Broken):
                    plan.broken.append((number, found))
                elif not (found.names.binds & self.questions and _is_stub(found.node)):
                    if found.names.binds & self.questions and (line := _stub_left_in(found.node)):
                        text = (
                            "The stub's `raise NotImplementedError` stops this function. Delete it."
                        )
                        plan.notes.append(Note(text, number, line))
                    lessons = found.text in self.texts
                    yield Step(found, number, lessons, found if lessons else None)

    def _lost(self, present: set[str]) -> list[Step]:
        """The lesson's statements that the notebook lacks, with those that they depend on."""
        lost: list[Step] = []
        wanted: set[str] = set()
        for source, statements in reversed(self.lesson.items()):
            for statement in reversed(statements):
                if "when_ready" not in statement.names.reads and (
                    statement.text not in present or self._touches(statement) & wanted
                ):
                    lost.append(Step(statement, 0, True, source, spare=statement.text in present))
                    wanted |= statement.names.reads
        return lost[::-1]

    def _touches(self, statement: Statement) -> set[str]:
        return statement.names.binds | (statement.names.changes - self.modules)

    def _choose(self, steps: list[Step], uses: Mapping[str, set[str]]) -> list[Step]:
        """Go backwards, keeping track of the names that something further down will read."""
        own = [step for step in steps if not step.lessons]
        theirs = {name for step in own for name in step.names.binds}
        always = {name for step in own for name in step.names.later}
        # A value may depend on all that went before it, such as draws from one random generator.
        everything = bool(reach(self.assignment.variables, uses)) or any(
            step.names.uses & (_LOOKS_UP_NAMES - {"get_ipython"}) for step in own
        )
        live: set[str] = set()
        read: set[str] = set()  # whatever the student set it to, since that may not run here
        groups: set[Hashable] = set()
        chosen = []
        for step in reversed(steps):
            statement, touched = step.statement, self._touches(step.statement)
            if step.lessons:
                shows = "when_ready" in step.names.reads
                wanted = live if step.cell else read
                used = touched & (wanted | (always - theirs if shows else always))
                sets_up = everything and not shows and (touched or "seed" in statement.text)
                follows = step.group in groups and not statement.defines
                if not (used or sets_up or follows or "*" in touched):
                    continue
                if not statement.defines:
                    groups.add(step.group)
                always |= step.names.later
            elif statement.defines or isinstance(statement.node, ast.Assign | ast.For):
                live -= step.names.binds
            live |= step.names.reads - _loop_variables(statement)
            read |= live
            chosen.append(step)
        return chosen[::-1]

    @staticmethod
    def _restored(chosen: list[Step], own: list[Step]) -> set[str]:
        lost = [step for step in chosen if step.cell == 0 and not step.spare]
        restored = {name for step in lost for name in step.names.binds}
        read = {name for step in own for name in step.names.uses}
        return (restored & read) - {name for step in own for name in step.names.binds}

    def _imports(self, steps: list[Step], local: Mapping[str, list[Statement]]) -> set[str]:
        """What the steps import, directly or through handouts and helpers."""
        found = {name for step in steps for name in step.names.modules}
        for _ in range(3):
            used = [m for m in local if any(f"{name}.".startswith(f"{m}.") for name in found)]
            found.update(name for m in used for s in local[m] for name in s.names.modules)
        return found

    def _note_prose(self, notebook: Notebook, answered: set[str], plan: Plan) -> None:
        for number, cell in enumerate(notebook.cells, 1):
            if cell.kind != "code" and cell.source not in self.given:
                for name in sorted(set(self.in_prose.findall(cell.source)) - answered):
                    kind = "Markdown" if cell.kind == "markdown" else "raw"
                    text = f"{name} is in a {kind} cell, not a code cell, so it was not run."
                    plan.notes.append(Note(text, number, attention=True))


def _loop_variables(statement: Statement) -> set[str]:
    node = statement.node
    return names_in(node.target).binds if isinstance(node, ast.For) else set()
