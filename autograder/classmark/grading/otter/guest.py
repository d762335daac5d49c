"""Runs a notebook's cells and otter's tests in one sandboxed process.

Before each statement and each test case it tells the judge where it is, and waits for a time limit.
So the judge knows what hung or crashed, and in a new process can have that one step left out.
"""

import builtins
import contextlib
import copy
import filecmp
import os
import pickle
import shutil
import socket
import sys
import traceback
import warnings
from functools import partial
from pathlib import Path
from typing import Any

from classmark.grading.otter import escapes, preloading
from classmark.grading.otter.loading import load_otter
from classmark.grading.otter.shell import Shell, no_input
from classmark.kit.outcome import Outcome
from classmark.kit.responder import cell_filename, failure
from classmark.sandbox.channel import REPLY, frame, receive
from classmark.sandbox.guest import Guest, done

MAX_MESSAGE = 4_000


class OtterGuest(Guest):
    otter: Any
    shell: Shell

    @classmethod
    def prepare(cls) -> None:
        super().prepare()
        cls.shell = Shell.start()
        cls.otter = load_otter()

    @staticmethod
    def preload(module: str) -> None:
        preloading.preload(module)

    def __init__(self, channel: socket.socket, home: Path) -> None:
        super().__init__(channel, home)
        sys.modules["__main__"] = self.shell.user_module
        self.namespace = self.shell.user_ns
        self.shell.may_run = partial(self._ask, "statement")
        self.otter.execute.checker.create_test_file = self._read_test
        self.timer = contextlib.ExitStack()
        self.finishing = False

    def survey(self, path: str) -> bytes:
        """Describe a test file."""
        try:
            test = self._read_test(path, None)
        except ModuleNotFoundError as error:
            return failure(Outcome.RAISED, "ModuleNotFoundError", error.name or "")
        except Exception as error:
            return self.explain(error)
        cases = [[str(c.name), bool(c.hidden), float(c.points)] for c in test.test_cases]
        return done([str(test.name), float(test.possible), cases])

    def open(self, files: dict[str, bytes], confined: bool) -> bytes:
        """Lay the files out as otter does: a student's folder takes the place of the bundle's."""
        self.move_in({})
        for folder in {name.partition("/")[0] for name in files if "/" in name}:
            shutil.rmtree(folder, ignore_errors=True)
        self.add_files({"__init__.py": b""} | files)
        with contextlib.suppress(ValueError):
            warnings.filters.remove(("ignore", None, Warning, None, 0))  # type: ignore[attr-defined]
        builtins.input = no_input
        # otter's own first cells leave these names behind.
        self.namespace.update(sys=sys, logging=self.otter.logging)
        if confined:
            self.shell.blocked = self._blocked
            escapes.watch(self.namespace, self._blocked)
        return done()

    def cell(self, number: int, source: str, seconds: float) -> bytes:
        with self.timer:
            self._allow(seconds)
            error = self.shell.run_as(cell_filename(number), source)
            if error is None:
                return done(["done"])
            if isinstance(error, SyntaxError) and error.filename == cell_filename(number):
                place = number, error.lineno, (error.text or "").strip()
                kind = "IndentationError" if isinstance(error, IndentationError) else "SyntaxError"
                return failure(Outcome.RAISED, kind, error.msg, place)
            if error.__traceback__ is None:
                return failure(Outcome.RAISED, type(error).__name__, str(error))
            return self.explain(error)

    def finish(self, path: str, seconds: float) -> bytes:
        """Run a test that the notebook did not."""
        self.finishing = True
        with self.timer:
            self._allow(seconds)
            try:
                self.otter.execute.Checker.check_if_not_already_checked(f"./{path}", self.namespace)
            except BaseException as error:
                return self.explain(error)
        return done(["done"])

    def _allow(self, seconds: float) -> None:
        self.timer.close()
        self.timer.enter_context(self.limited(seconds))
        self._extended = True  # the limit is long enough for a flood of printing too

    def _ask(self, *event: object) -> bool:
        """Tell the judge what is happening. False if this step is to be left out."""
        self.timer.close()
        self.channel.sendall(frame(REPLY, done(list(event))))
        _, (go, seconds) = pickle.loads(receive(self.channel)[1])
        self._allow(seconds)
        return bool(go)

    def _blocked(self, what: str) -> None:
        self._ask("blocked", what[:200])

    def _read_test(self, path: str, config: object, test_name: str | None = None) -> Any:
        """From the bundle's copy, which the notebook cannot rewrite."""
        files, path = self.otter.test_files, Path(path).as_posix()
        original = self.handouts / path
        if not original.is_file():
            return files.create_test_file(path, config, test_name=test_name)
        try:
            test = files.create_test_file(str(original), config)
        except RuntimeError as error:
            if "OK_FORMAT" not in str(error):
                raise
            test = files.OKTestFile.from_file(str(original))  # otter's first format
        test.path, test.run = path, partial(self._run_test, test)
        return test

    def _run_test(self, test: Any, namespace: dict[str, Any]) -> None:
        copied = self.scratch / test.path
        intact = os.path.isfile(copied) and filecmp.cmp(copied, self.handouts / test.path, False)
        results = [self._run_case(test, n, namespace) for n in range(len(test.test_cases))]
        test.test_case_results = results
        verdicts = [[bool(result.passed), _told(result)] for result in results]
        self._ask("tested", test.path, float(test.score), verdicts, intact)

    def _run_case(self, test: Any, number: int, namespace: dict[str, Any]) -> Any:
        case, message = test.test_cases[number], ""
        if self._ask("case", test.path, number):
            single = copy.copy(test)
            single.test_cases = [case]
            try:
                type(test).run(single, namespace)
                return single.test_case_results[0]
            except BaseException as error:
                if not self.finishing:  # it ends the cell, and otter tries again at the end
                    raise
                message = "".join(traceback.format_exception_only(error))
        return self.otter.test_files.TestCaseResult(case, message, False)


def _told(result: Any) -> str:
    """otter's message, without its heading and doctest's log of the lines that passed."""
    case = result.test_case
    if result.passed:
        return str(case.success_message or "")[:MAX_MESSAGE]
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
