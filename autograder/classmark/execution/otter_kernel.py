"""The kernel for otter's bundles: otter's own classes run the tests, beside the student's code."""

import ast
import contextlib
import copy
import shutil
import socket
import sys
import traceback
import warnings
from functools import partial
from pathlib import Path
from typing import Any

from classmark.execution import escapes
from classmark.execution.kernel import Kernel, done
from classmark.execution.orders import (
    CaseStarts,
    DescribeTest,
    OpenForOtter,
    Order,
    RunTest,
    TestEnded,
)
from classmark.execution.otter_import import import_otter
from classmark.kit.outcome import Outcome
from classmark.kit.responder import failure

MAX_MESSAGE = 4_000


class OtterKernel(Kernel):
    otter: Any

    @classmethod
    def prepare(cls, modules: list[str]) -> None:
        super().prepare(modules)
        cls.otter = import_otter()

    def __init__(self, channel: socket.socket, home: Path) -> None:
        super().__init__(channel, home)
        self.otter.execute.checker.create_test_file = self._read_test
        self.tests: dict[str, bytes] = {}
        self.rewritten: set[str] = set()
        self.past_the_last_cell = False

    def obey(self, order: Order) -> bytes:
        match order:
            case OpenForOtter():
                self._open(order)
                return done()
            case RunTest():
                return self._run_unless_checked(order)
            case DescribeTest():
                return self._describe(order.path)
        return super().obey(order)

    def _open(self, order: OpenForOtter) -> None:
        """Lay the files out as otter does: a student's folder takes the place of the bundle's."""
        self.move_in({}, order.cells)
        for folder in {name.partition("/")[0] for name in order.files if "/" in name}:
            shutil.rmtree(folder, ignore_errors=True)
        self.tests, self.is_scored = order.tests, order.is_scored
        self.add_files({"__init__.py": b""} | order.files | order.tests)
        with contextlib.suppress(ValueError):
            warnings.filters.remove(("ignore", None, Warning, None, 0))  # type: ignore[attr-defined]
        # otter's own first cells leave these names behind.
        self.namespace.update(sys=sys, logging=self.otter.logging)
        if order.confined:
            self.shell.blocked = self.report_blocked
            escapes.watch(self.namespace, self.report_blocked)

    def _describe(self, path: str) -> bytes:
        try:
            test = self._read_test(path, None)
        except ModuleNotFoundError as error:
            return failure(Outcome.RAISED, "ModuleNotFoundError", error.name or "")
        except Exception as error:
            return self.explain(error)
        cases = [
            [str(c.name), bool(c.hidden), float(c.points), str(c.success_message or "")]
            for c in test.test_cases
        ]
        public = _without_hidden_cases(test, self.tests[path])
        return done([str(test.name), float(test.possible), cases, public])

    def _run_unless_checked(self, order: RunTest) -> bytes:
        self.past_the_last_cell = True
        with self.limited(order.seconds):
            try:
                self.shell.end_cell()
                checker = self.otter.execute.Checker
                checker.check_if_not_already_checked(f"./{order.path}", self.namespace)
            except BaseException as error:
                return self.explain(error)
        return done([])

    def _read_test(self, path: str, config: object, test_name: str | None = None) -> Any:
        """The bundle's version is put back first, in case the notebook has rewritten the file."""
        files, path = self.otter.test_files, Path(path).as_posix()
        if path not in self.tests:
            return files.create_test_file(path, config, test_name=test_name)
        file = self.scratch / path
        if not file.is_file() or file.read_bytes() != self.tests[path]:
            self.rewritten.add(path)
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(self.tests[path])
        try:
            test = files.create_test_file(str(file), config)
        except RuntimeError as error:
            if "OK_FORMAT" not in str(error):
                raise
            test = files.OKTestFile.from_file(str(file))  # otter's first format
        test.path, test.run = path, partial(self._run_test, test)
        return test

    def _run_test(self, test: Any, namespace: dict[str, Any]) -> None:
        results = [self._run_case(test, n, namespace) for n in range(len(test.test_cases))]
        test.test_case_results = results
        verdicts = [(bool(result.passed), _told(result)) for result in results]
        # A file without its hidden cases is run for its messages alone.
        score = float(test.score) if self.is_scored else 0.0
        ended = TestEnded(test.path, score, verdicts, test.path in self.rewritten)
        self.allow(self.request(ended))

    def _run_case(self, test: Any, number: int, namespace: dict[str, Any]) -> Any:
        case, message = test.test_cases[number], ""
        if seconds := self.request(CaseStarts(test.path, number)):
            self.allow(seconds)
            single = copy.copy(test)
            single.test_cases = [case]
            try:
                type(test).run(single, namespace)
                return single.test_case_results[0]
            except BaseException as error:
                if not self.past_the_last_cell:  # it ends the cell; otter tries again at the end
                    raise
                message = "".join(traceback.format_exception_only(error))
        return self.otter.test_files.TestCaseResult(case, message, False)


def _without_hidden_cases(test: Any, source: bytes) -> str:
    """The test file as students got it. Its points are of no use, and are left out."""
    if type(test).__name__ == "OKTestFile":
        cases = [
            {"code": c.body, "name": c.name, "hidden": False}
            | {"success_message": c.success_message, "failure_message": c.failure_message}
            for c in test.test_cases
            if not c.hidden
        ]
        description = {"name": test.name, "suites": [{"cases": cases}]}
        return f"OK_FORMAT = True\ntest = {description!r}"
    hidden = {case.body.test_func.__name__ for case in test.test_cases if case.hidden}
    tree = ast.parse(source)
    tree.body = [node for node in tree.body if getattr(node, "name", None) not in hidden]
    return f"{ast.unparse(tree)}\npoints = None\n"


def _told(result: Any) -> str:
    """otter's message, without its heading and doctest's log of the lines that passed."""
    case = result.test_case
    if result.passed:
        return ""
    text = result.message.removeprefix("❌ Test case failed\n")
    if "\nFailed example:\n" in text:
        text = "Failed example:\n" + text.split("\nFailed example:\n")[1].split("\nTrying:\n")[0]
        text = _without_doctest_frames(text)
    if len(text) > MAX_MESSAGE:
        text = f"{text[: MAX_MESSAGE // 2]}\n...\n{text[-MAX_MESSAGE // 2 :]}"
    return f"{case.failure_message or ''}\n{text}".strip()


def _without_doctest_frames(text: str) -> str:
    kept, skipping = [], False
    for line in text.split("\n"):
        if line.startswith('      File "'):
            skipping = not line.startswith('      File "<cell ')
        elif not line.startswith(" " * 8):
            skipping = False
        if not skipping:
            kept.append(line)
    return "\n".join(kept)
