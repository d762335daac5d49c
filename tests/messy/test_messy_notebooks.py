"""A quick sample of benchmarks/messy, where a real kernel says what classmark must find."""

import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from classmark import Outcome

BENCHMARK = Path(__file__).parents[2] / "benchmarks/messy"
SAMPLE = ["--only", "parcels_0000", "parcels_0002", "parcels_0009", "parcels_0010", "knn_0003"]


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("messy")
    command = [sys.executable, BENCHMARK, *SAMPLE, "--keep", folder]
    return folder, subprocess.run(command, capture_output=True, text=True)


def test_classmark_agrees_with_the_kernel(sample):
    _, run = sample
    assert run.returncode == 0, run.stdout + run.stderr
    assert "0 of 5 synthetic notebooks disagree" in run.stdout


def doctored(result, outcome):
    """The result with full marks for everything, or with none."""
    questions = [
        replace(
            question,
            score=question.possible if outcome is Outcome.PASSED else 0,
            checks=[replace(check, outcome=outcome) for check in question.checks],
        )
        for question in result.questions
    ]
    return replace(result, questions=questions)


def test_every_claim_reports_a_doctored_result(sample, monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARK)
    import claims
    from answers import AnswerBook
    from generator import generate
    from oracle import sightings_of
    from releases import build
    from trial import read_results

    folder, _ = sample
    release, results = build("parcels", folder / "dist"), read_results(folder / "parcels")
    works = [
        generate(release, AnswerBook(release), 0, int(name.removeprefix("parcels_")))
        for name in results
        if not name.endswith("swapped")
    ]

    def broken_by(doctor):
        return {
            finding.claim
            for work in works
            for result in [doctor(results[work.name])]
            for finding in claims.compare(
                work, sightings_of(work, folder / "verdicts"), result, swapped=result
            )
            if not finding.holds
        }

    too_harsh = {claims.PUBLIC, claims.RIGHT, claims.CHARGED_ONCE}
    too_kind = {claims.WRONG, claims.BLANK, claims.DELEGATES, claims.ONE_GUESS}
    assert broken_by(lambda result: doctored(result, Outcome.WRONG)) == too_harsh
    assert broken_by(lambda result: doctored(result, Outcome.PASSED)) == too_kind
    assert broken_by(lambda result: replace(result, auto=None)) == {claims.GRADED}
