"""Makes `otter run` grade with the engine that the bundle carries."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from otter.plugins import AbstractOtterPlugin
from otter.run.run_autograder.utils import OtterRuntimeError
from otter.test_files import ExceptionTestFile, TestCase, TestCaseResult

_EMPTY_NOTEBOOK = '{"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}'


class OtterPlugin(AbstractOtterPlugin):  # type: ignore[misc]
    grading_module = "classmark.jobs.gradescope"  # in the engine that the bundle carries

    def before_grading(self, config: Any) -> None:
        """Grade, and then leave otter nothing of the student's to unpickle, import or run."""
        submission = Path(self.submission_path)
        root = submission.parents[1]
        shutil.rmtree(submission.parent / "tests")  # otter has just put the bundle's there
        subprocess.run(
            [sys.executable, "-P", "-m", self.grading_module, root, "--otter"],
            cwd=root,
            env=os.environ | {"PYTHONPATH": str(root / "source"), "PYTHONUTF8": "1"},
            check=True,
        )
        result = json.loads((root / "results/classmark.json").read_bytes())
        if result.get("auto") is None:
            print(result.get("staff_output", ""), file=sys.stderr)
            raise OtterRuntimeError(f"This submission has no score: {result['status']}.")
        self._questions = result.get("questions", [])
        aside = Path(tempfile.mkdtemp(dir=root))
        for path in list(submission.parent.iterdir()):
            path.rename(aside / path.name)
        (submission.parent / "tests").mkdir()
        submission.write_text(_EMPTY_NOTEBOOK if submission.suffix == ".ipynb" else "")

    def after_grading(self, results: Any) -> None:
        results.results = {question["name"]: _test_file(question) for question in self._questions}


def _test_file(question: dict[str, Any]) -> Any:
    outcomes = []
    for check in question["checks"]:
        case = TestCase(check["title"], "", check["hidden"], check["points"], None, None)
        message = check.get("message") or check["outcome"]
        outcomes.append(TestCaseResult(case, message, check["outcome"] == "passed"))
    cases = [outcome.test_case for outcome in outcomes]
    test_file = ExceptionTestFile(question["name"], question["name"], cases, all_or_nothing=False)
    test_file.test_case_results = outcomes
    test_file.update_score(question["score"])
    return test_file
