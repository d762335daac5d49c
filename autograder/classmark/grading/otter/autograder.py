"""An otter bundle as something that a class can be graded against."""

import hashlib
from collections.abc import Sequence
from contextlib import closing

from classmark.errors import UserError
from classmark.grading.autograder import Grades
from classmark.grading.otter.bundle import Bundle
from classmark.grading.otter.environment import Environment, requirements
from classmark.grading.otter.judge import OtterJudge
from classmark.grading.otter.running import Case, Test
from classmark.grading.otter.written import WrittenQuestions
from classmark.kit.subject import Problem, read_reply
from classmark.release.zipping import make_zip
from classmark.results import Outline, QuestionOutline
from classmark.sandbox.client import Sandbox, Setup, importable

# Slow imports that otter courses use without always listing them.
_COMMON = ("datascience", "babypandas", "altair", "plotly", "ipywidgets", "sympy", "networkx")


class OtterAutograder:
    """Raises UserError if the bundle cannot be graded in that Python."""

    def __init__(self, source: Bundle, python: str | None = None) -> None:
        self.source, self.environment = source, Environment(python)
        self.deadline, self.folder = source.settings.deadline, source.path.parent
        self.other_versions = self.environment.check(source)
        self.tests = self._survey()
        self.written = WrittenQuestions(source, {test.name for test in self.tests.values()})

    def _survey(self) -> dict[str, Test]:
        """Have otter read the test files. They are the instructor's, so need no confinement."""
        tests = {}
        with closing(Sandbox(self.setup(False, ()))) as sandbox:
            try:
                process = sandbox.start()
            except (ConnectionError, UserError) as error:
                python = self.environment.python
                raise UserError(f"otter and IPython do not start in {python}: {error}") from None
            process.order("move_in", {})
            for path in self.source.tests:
                reply = read_reply(
                    process.order("survey", path, seconds=self.source.settings.seconds)
                )
                if not isinstance(reply, Problem):
                    name, possible, cases = reply[0]
                    tests[path] = Test(path, name, possible, tuple(Case(*case) for case in cases))
                elif reply.kind == "ModuleNotFoundError":
                    raise self.environment.lacks(self.source, [f"{reply.message} (for {path})"])
                else:
                    what = f"{path} in {self.source.path}"
                    raise UserError(f"otter cannot read {what}: {reply.summary()}")
            process.close()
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
        handouts = self.source.handouts
        packages = importable([*_COMMON, *(needed.name for needed in requirements(self.source))])
        return Setup(
            "classmark.grading.otter.guest.OtterGuest",
            handouts,
            self.source.settings.memory_mb,
            confined,
            tuple(secrets),
            self.environment.python,
            packages=packages - {name.partition("/")[0].removesuffix(".py") for name in handouts},
            one_server=True,
        )

    def judge(self) -> Grades:
        return OtterJudge(self.source, self.tests, self.written)
