"""Turns a test, which ran among the student's names, into the body of a check, which does not."""

import ast
import re
from collections.abc import Collection, Mapping
from importlib.util import find_spec

from classmark.assignment.importing import tidying
from classmark.assignment.importing.editing import Editor, parse
from classmark.assignment.importing.history import Event, History, is_repeatable
from classmark.assignment.importing.original import GivenPart, SolvedPart, TestPart, Unconvertible
from classmark.assignment.importing.sabotage import full_names, without_sabotage
from classmark.notebooks.names import inputs_of, names_in

_OUT_OF_REACH = {
    r"\bget(?:source\w*|members)\(|\.__code__\b|\bdis\.": "reads the student's source code",
    r"\b(?:globals|locals|vars|dir)\(\)|\b__main__\b": "looks into the student's whole namespace",
    r"\bget_ipython\(|\b(?:In|Out)\[": "asks IPython about the notebook",
    r"\b(?:mock\.)?patch(?:\.object)?\(": "patches something in the student's process",
    r"\bredirect_std|\bcapture_output\(|\bsys\.stdout\b": "reads what is printed",
    r"\bplt\.(?:gc[af]|get_fignums)\(": "looks at the notebook's current figure",
}
_SEED = re.compile(r"(\w+)(?:\.random)?\.(?:manual_)?seed\(\d+\)")
_PROVIDED = {"pytest": "import pytest", "unittest": "import unittest"}


class Translation:
    """One test's code, with the statements above it that it needs, and where its names are from."""

    def __init__(
        self,
        history: History,
        test: TestPart,
        host: SolvedPart,
        files: Collection[str],
        public: bool = False,
    ) -> None:
        if test.problem:
            raise Unconvertible(test.problem)
        self._history, self._files, self._public = history, files, public
        self._position, self._host_end = history.start[test], history.end[host]
        self._copied: set[Event] = set()
        self._asked: set[tuple[str, int]] = set()
        self.imports: dict[str, None] = {}
        self.student_names: dict[str, None] = {}
        self.forbidden: dict[str, None] = {}  # what it keeps the answer from using, by full name
        own = tidying.without_magics(test.visible if public else test.code)
        self.docstring = ast.get_docstring(parse(own)) or ""
        own = tidying.with_message(self._tidied(own), test.message)
        self._resolve_all(own, self._position)
        above = sorted(self._copied, key=lambda event: event.position)
        self.code = self._tidied("\n".join([*(event.statement.text for event in above), own]))
        behind = history.behind(self.student_names, self._position)
        self._functions = [event for event in behind if event.names.later]
        self._refuse_what_cannot_cross(parse(own))

    def _tidied(self, code: str) -> str:
        editor = Editor(code)
        stars = [e for e in self._history.touching.get("*", []) if e.position < self._position]
        above = [e for e in self._history.events[: self._position] if e.statement.is_import]
        spellings: dict[str, str] = {}
        for node in [*(n for event in above for n in event.statement.nodes), *editor.tree.body]:
            spellings |= tidying.nose_spellings(node) if tidying.is_nose(node) else {}
        for event in stars:
            if not isinstance(event.part, GivenPart):
                self._import(event.statement.nodes[0])
        for node in editor.tree.body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._import(node)
                editor.remove(node)
            elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                editor.remove(node)
        imported = full_names([*(e.statement.nodes[0] for e in above), *editor.tree.body])
        code, forbidden = without_sabotage(editor.result(), imported)
        self.forbidden |= dict.fromkeys(forbidden)
        code = tidying.without_nose(code, spellings)
        code = tidying.with_isinstance(tidying.without_prints(code))
        return tidying.without_namespace_probes(code).strip("\n")

    def _import(self, node: ast.stmt) -> None:
        if tidying.is_nose(node):
            return
        for module in {name.partition(".")[0] for name in names_in(node).modules}:
            is_ours = any(re.match(rf"{module}(?:\.py$|/)", file) for file in self._files)
            if not (is_ours or find_spec(module)):
                raise Unconvertible(f"imports {module}, which is not installed beside classmark")
        self.imports[ast.unparse(node)] = None

    def _resolve_all(self, code: str, position: int) -> None:
        body = parse(code).body
        names = names_in(*body)
        imported = names_in(parse("\n".join(self.imports))).binds
        for name in sorted((inputs_of(body) | (names.later - names.binds)) - imported):
            self._resolve(name, position)

    def _resolve(self, name: str, position: int) -> None:
        if (name, position) in self._asked:
            return
        self._asked.add((name, position))
        history = self._history
        chain = history.chain(name, position, self._public)
        if not chain:
            self.imports |= {_PROVIDED[name]: None} if name in _PROVIDED else {}
        elif chain[0].statement.is_import:
            self._resolve_import(name, position)
        elif not self._is_the_lessons(name, position):
            for event in chain:
                is_given = isinstance(event.part, GivenPart) and (
                    event.position >= self._host_end or history.is_pure(name, event.position + 1)
                )
                if not (is_given or isinstance(event.part, TestPart)):
                    self.student_names[name] = None
                    break
                self._copied.add(event)
                for needed in sorted(event.statement.inputs - {name}):
                    self._resolve(needed, event.position)
                for needed in sorted(event.names.later):
                    self._resolve(needed, self._position)

    def _resolve_import(self, name: str, position: int) -> None:
        """Checks have the lesson's imports anyway. `import a.b` and `import a.c` both count."""
        events = [e for e in self._history.touching[name] if name in e.names.binds]
        imports = [e for e in events if e.statement.is_import and e.position < position]
        texts = {e.statement.text for e in imports if isinstance(e.part, GivenPart)}
        is_reused = not all(event.statement.is_import for event in events)
        for event in imports:
            if is_reused or event.statement.text not in texts:
                self._import(event.statement.nodes[0])

    def _is_the_lessons(self, name: str, position: int) -> bool:
        """A check may use a name of the lesson as it is, if that keeps one value for everyone."""
        history = self._history
        is_final = not history.in_notebook(name, after=position)
        is_fixture = name in ("student", "data", "expect")
        # The build reads a check's helpers, and takes each for a `def`.
        is_lambda = any("= lambda" in e.statement.text for e in history.behind([name], position))
        return is_final and not (is_fixture or is_lambda) and history.is_pure(name, position)

    def _refuse_what_cannot_cross(self, own: ast.Module) -> None:
        code = ast.unparse(parse(self.code))
        for pattern, reason in _OUT_OF_REACH.items():
            if re.search(pattern, code):
                raise Unconvertible(reason)
        read = {name for event in self._functions for name in event.names.later}
        for node in own.body if self._history.tests_are_cells else ():
            for name in sorted(names_in(node).binds & read):
                nodes = (n for e in self._history.in_notebook(name) for n in e.statement.nodes)
                if ast.dump(node) not in map(ast.dump, nodes):
                    raise Unconvertible(f"sets or deletes {name}, which the answer reads")

    @property
    def summary(self) -> str:
        """The condition that it asserts, or if there are several, the names that it looks at."""
        match [n for n in parse(self.code).body if not isinstance(n, ast.Assign)]:
            case [ast.Assert(test=condition)]:
                return ast.unparse(condition)
            case [ast.Expr(ast.Call(ast.Name("expect"), [got, want]))]:
                return f"{ast.unparse(got)} is {ast.unparse(want)}"
        return f"Tests of {', '.join(self.student_names)}"

    def body(self, spelling: Mapping[str, str]) -> tuple[str, list[str]]:
        """The check's code and its fixtures. `spelling` has the names under which to ask."""
        editor = Editor(self.code)
        nodes = list(ast.walk(editor.tree))
        paths = [n for n in nodes if isinstance(n, ast.Constant) and self._file(n.value)]
        fixtures = ["student", *["data"] * bool(paths)]
        local = {n.id for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is not ast.Load}
        local |= {n.arg for n in nodes if isinstance(n, ast.arg)}
        local |= {name for node in editor.tree.body for name in names_in(node).binds}
        # Each `student.x` is fetched anew, so a value that the test changes is fetched once.
        local |= names_in(editor.tree).changes
        uses = [n for n in nodes if isinstance(n, ast.Name)]
        local |= {n.id for n in uses if editor.text_of(n) != n.id}  # in an f-string, before 3.12
        asked = {name: f"student.{spelling.get(name, name)}" for name in self.student_names}
        for node in uses:
            if node.id in asked.keys() - local:
                editor.replace(node, asked[node.id])
            elif node.id in fixtures and editor.text_of(node) == node.id:
                editor.replace(node, f"{node.id}_")
        for own in (n for n in nodes if isinstance(n, ast.arg) and n.arg in fixtures):
            editor.replace(own, editor.text_of(own).replace(own.arg, f"{own.arg}_", 1))
        for path in paths:
            top, _, rest = (file := self._file(path.value)).partition("/")
            found = f"data.path({rest!r})" if top == "data" else f"(data.folder.parent / {file!r})"
            editor.replace(path, found)
        for seed in self._seeds(nodes):
            indent = self.code.split("\n")[seed.lineno - 1][: seed.col_offset]
            between = "; " if indent.strip() else f"\n{indent}"
            editor.replace(seed, f"{editor.text_of(seed)}{between}student.{editor.text_of(seed)}")
        first = [f"{n}{'_' * (n in fixtures)} = {asked[n]}" for n in asked if n in local]
        fixtures += ["expect"] * any(node.id == "expect" for node in uses)
        return "\n".join([*first, editor.result()]), fixtures

    def _seeds(self, nodes: list[ast.AST]) -> list[ast.stmt]:
        """Statements such as `np.random.seed(0)`, if the student's code draws numbers too."""
        drawing = [e for e in self._functions if not is_repeatable(e.statement.text)]
        used = {name for event in drawing for name in event.names.later}
        found = ((n, _SEED.fullmatch(ast.unparse(n))) for n in nodes if isinstance(n, ast.Expr))
        return [node for node, seed in found if seed and seed[1] in used]

    def _file(self, value: object) -> str:
        """Checks do not run in the student's folder, so they ask where its files are."""
        name = value.removeprefix("./") if isinstance(value, str) else ""
        return name if name in self._files else ""
