"""An otter bundle as something that a class can be graded against."""

import hashlib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from math import inf

from classmark.errors import UserError
from classmark.execution.budget import TimeBudget
from classmark.execution.orders import DescribeTest, OpenForOtter
from classmark.execution.preloading import Preloads
from classmark.execution.remote import RemoteKernel
from classmark.execution.steps import imports_of, modules_among
from classmark.grading.autograder import Scorer
from classmark.grading.otter.bundle import Bundle
from classmark.grading.otter.environment import Environment, requirements
from classmark.grading.otter.scorer import OtterScorer
from classmark.grading.otter.tests import Case, Test
from classmark.grading.otter.written import WrittenQuestions
from classmark.kit.replies import Problem, read_reply
from classmark.notebooks.statements import split_strictly
from classmark.release.zipping import make_zip
from classmark.results import Outline, QuestionOutline
from classmark.sandbox.client import Sandbox, Setup

# Slow imports that otter courses use without always listing them.
_COMMON = ("datascience", "babypandas", "altair", "plotly", "ipywidgets", "sympy", "networkx")


class OtterAutograder:
    """Raises UserError if the bundle cannot be graded in that Python."""

    def __init__(self, source: Bundle, python: str | None = None) -> None:
        self.source, self.environment = source, Environment(python)
        self.deadline, self.folder = source.settings.deadline, source.path.parent
        self.other_versions = self.environment.check(source)
        local = modules_among(source.handouts)
        given = (
            (cell.source for cell in source.handout.cells if cell.kind == "code")
            if source.handout
            else ()
        )
        code = [*map(split_strictly, given), *modules_among(source.test_files).values()]
        self.imports = imports_of((statement for part in code for statement in part), local)
        listed = {*_COMMON, *(needed.name for needed in requirements(source))}
        self.preloads = Preloads(listed - local.keys(), self.imports)
        self.tests = self._survey()
        self.written = WrittenQuestions(source, {test.name for test in self.tests.values()})

    def _survey(self) -> dict[str, Test]:
        """Have otter read the test files. They are the instructor's, so need no confinement."""
        tests = {}
        with closing(Sandbox(replace(self.setup(False, ()), usual_modules=frozenset()))) as sandbox:
            try:
                kernel = RemoteKernel(sandbox, frozenset(), TimeBudget(inf))
            except (ConnectionError, UserError) as error:
                python = self.environment.python
                raise UserError(f"otter and IPython do not start in {python}: {error}") from None
            kernel.must(OpenForOtter({}, {}, self.source.test_files, confined=False))
            for path in self.source.tests:
                reply = read_reply(kernel.order(DescribeTest(path), self.source.settings.seconds))
                if not isinstance(reply, Problem):
                    name, possible, cases, public = reply[0]
                    cases = tuple(Case(*case) for case in cases)
                    tests[path] = Test(path, name, possible, cases, public)
                elif reply.kind == "ModuleNotFoundError":
                    raise self.environment.lacks(self.source, [f"{reply.message} (for {path})"])
                else:
                    what = f"{path} in {self.source.path}"
                    raise UserError(f"otter cannot read {what}: {reply.summary()}")
            kernel.close()
        return tests

    @property
    def outline(self) -> Outline:
        source, written = self.source, self.written.outline
        points = {test.name: test.possible for test in self.tests.values()}
        automatic = [QuestionOutline(n, "function", round(p, 6)) for n, p in points.items()]
        possible = source.config.points_possible or sum(points.values())
        cells = source.handout.cells if source.handout else ()
        return Outline(
            source.name,
            source.config.assignment_name or source.name,
            (*automatic, *written),
            round(possible + sum(question.points for question in written), 6),
            tuple(cell.source for cell in cells if cell.kind == "code"),
        )

    def digest(self) -> str:
        digest = hashlib.sha256(self.environment.contents().encode())
        for name, content in sorted(self.source.files.items()):
            digest.update(f"{name!a} {len(content)}\n".encode() + content)
        return digest.hexdigest()

    def bundle(self) -> bytes:
        return make_zip(self.source.files)

    def setup(self, confined: bool, secrets: Sequence[str]) -> Setup:
        return Setup(
            "classmark.execution.otter_kernel.OtterKernel",
            self.source.handouts,
            self.source.settings.memory_mb,
            confined,
            tuple(secrets),
            self.environment.python,
            self.preloads.packages,
            self.preloads.serving(self.imports),
        )

    def scorer(self) -> Scorer:
        return OtterScorer(self.source, self.tests, self.written, self.preloads)
