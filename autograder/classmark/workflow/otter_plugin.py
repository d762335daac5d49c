"""Makes `otter run` grade with the engine that the bundle carries."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import nbformat
from otter.plugins import AbstractOtterPlugin
from otter.run.run_autograder.utils import OtterRuntimeError
from otter.test_files import ExceptionTestFile, TestCase, TestCaseResult


class Classmark(AbstractOtterPlugin):  # type: ignore[misc]
    def before_execution(self, submission: Any) -> Any:
        """Otter gets an empty notebook, so it runs none of the student's code."""
        return nbformat.v4.new_notebook()  # type: ignore[no-untyped-call]

    def after_grading(self, results: Any) -> None:
        root = Path(self.submission_path).parents[1]
        subprocess.run(
            [sys.executable, "-P", "-m", "classmark.workflow.gradescope", root, "--otter"],
            env=os.environ | {"PYTHONPATH": str(root / "source")},
            check=True,
        )
        result = json.loads((root / "results/classmark.json").read_bytes())
        if result.get("auto") is None:
            raise OtterRuntimeError(f"This submission has no score: {result['status']}.")
        results.results = {q["name"]: _test_file(q) for q in result.get("questions", [])}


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
