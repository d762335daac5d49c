"""A helper's mistakes and mutants cost points inside each question that builds on the helper."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from textwrap import indent
from typing import NamedTuple

from classmark.assignment.checks import Checks
from classmark.assignment.hints import Hints, only_raises
from classmark.assignment.planting import helpers_of, planted_in
from classmark.notebooks.names import reach
from classmark.verify.equivalent import (
    Equivalents,
    MistakeKey,
    MutantKey,
    equivalents_path,
    key_of,
    mistake_entry,
    mutant_entry,
    read_equivalents,
)
from classmark.verify.findings import Finding, is_caught, place
from classmark.verify.mistakes import twin_of
from classmark.verify.mutants import Mutant, mutants_of
from classmark.verify.sharpness import LEAST_PERCENT, judge_for
from classmark.verify.workers import shared_map


class _Unnoticed(NamedTuple):
    """A planted bug that the caller's checks take for the right answer, or for another mistake."""

    key: MutantKey | MistakeKey
    caller: str
    helpers: tuple[str, ...]  # the questions whose answers hold the bug, and its twin
    mutant: Mutant | None = None


def verify_callers(checks: Checks, jobs: int | None) -> Finding:
    entries = read_equivalents(checks.assignment)
    callers = [question for question in checks.by_question if helpers_of(checks, question)]
    if not callers and not entries.planted:
        return Finding("callers", "no function or class builds on another question")
    if not judge_for(checks).sound:
        return Finding("callers", "not tried", ["The reference must pass its own checks first."])

    tally, unnoticed = _try_mistakes(checks, callers)
    mutants_caught, survivors = _try_mutants(checks, callers, entries, jobs)
    mistakes_open = [bug for bug in unnoticed if not _is_covered(checks, bug, entries.planted)]
    mutants_open = [bug for bug in survivors if not _is_covered(checks, bug, entries.planted)]
    equivalent = len(unnoticed + survivors) - len(mistakes_open + mutants_open)
    mutants_counted = mutants_caught + len(mutants_open)
    finding = Finding(
        "callers",
        f"{tally.total()} of {tally.total() + len(mistakes_open)} planted mistakes and "
        f"{mutants_caught} of {mutants_counted} planted mutants are caught",
    )
    if tally["raises"]:
        finding.summary += f"; {tally['raises']} with an error and no hint"
    if equivalent:
        finding.summary += f"; {equivalent} more shown equivalent"

    file = equivalents_path(checks.assignment)
    current = {(bug.key, bug.caller) for bug in unnoticed + survivors}
    for (key, caller), line in entries.planted.items():
        if (key, caller) not in current:
            what = key.name if isinstance(key, MistakeKey) else "the mutant"
            finding.problems.append(
                f"{place(checks, file, line)} is stale: {what} is not planted inside {caller}, "
                "or does not do there what the entry says. Take it out."
            )
    finding.problems += _mistake_reports(_innermost(checks, mistakes_open))
    if 100 * mutants_caught < LEAST_PERCENT * mutants_counted:
        finding.problems.append(f"At least {LEAST_PERCENT}% of planted mutants must be caught.")
    finding.notes += _mutant_reports(checks, _innermost(checks, mutants_open))
    if mistakes_open or mutants_open:
        finding.notes.append(
            "A student who does not call a helper can make its mistakes in the caller.\n"
            "Add a check of the caller that shows each. If no allowed input could, paste\n"
            f"its entry into {place(checks, file)} and give the reason."
        )
    if finding.problems and not entries.covers_callers:
        finding.advisory = True
        finding.notes.append(
            f"This part fails the assignment once {place(checks, file)} begins with `format = 2`."
        )
    return finding


def _try_mistakes(checks: Checks, callers: list[str]) -> tuple[Counter[str], list[_Unnoticed]]:
    """How many get their hint and how many only raise, and the others."""
    hints = Hints(checks)
    tally: Counter[str] = Counter()
    unnoticed = []
    for caller in callers:
        for mistake in planted_in(checks, caller):
            verdicts = hints.verdicts(mistake, caller)
            if not is_caught(checks, caller, verdicts):
                unnoticed.append(_Unnoticed(MistakeKey(mistake.name), caller, (mistake.question,)))
            elif only_raises(verdicts):
                tally["raises"] += 1
            elif (match := hints.match(caller, verdicts)) and match.name == mistake.name:
                tally["hinted"] += 1
            else:
                twin = match or twin_of(hints, mistake, caller)
                key = MistakeKey(mistake.name, twin.name if twin else "")
                helpers = mistake.question, (twin or mistake).question
                unnoticed.append(_Unnoticed(key, caller, helpers))
    return tally, unnoticed


def _try_mutants(
    checks: Checks, callers: list[str], entries: Equivalents, jobs: int | None
) -> tuple[int, list[_Unnoticed]]:
    """How many are caught, and the others."""
    source = checks.solutions.source
    helpers = {caller: set(helpers_of(checks, caller)) for caller in callers}
    planted = [
        (mutant, caller)
        for mutant in mutants_of(checks.assignment, source)
        if key_of(mutant) not in entries.mutants
        for caller in callers
        if caller not in mutant.questions and helpers[caller].intersection(mutant.questions)
    ]
    alive = shared_map(_survives_inside, checks, planted, jobs)
    survivors = [
        _Unnoticed(key_of(mutant), caller, mutant.questions, mutant)
        for (mutant, caller), survives in zip(planted, alive, strict=True)
        if survives
    ]
    return len(planted) - len(survivors), survivors


def _survives_inside(checks: Checks, planted: tuple[Mutant, str]) -> bool:
    mutant, caller = planted
    return not is_caught(checks, caller, judge_for(checks).verdicts(mutant, caller))


def _is_covered(
    checks: Checks, bug: _Unnoticed, entries: Collection[tuple[MutantKey | MistakeKey, str]]
) -> bool:
    """What cannot show in one caller cannot show in those that reach the helper only through it."""
    keys = {bug.key}
    if isinstance(bug.key, MistakeKey) and bug.key.same_as:  # one entry serves both twins
        keys.add(MistakeKey(bug.key.same_as, bug.key.name))
    recorded = {caller for key, caller in entries if key in keys}
    reached = reach([bug.caller], checks.solutions.source.uses, stop=recorded)
    return bug.caller in recorded or (reached - recorded).isdisjoint(bug.helpers)


def _innermost(checks: Checks, bugs: list[_Unnoticed]) -> list[_Unnoticed]:
    """Leaves out those that an entry for another of them would cover."""
    kept = list(bugs)
    for bug in reversed(bugs):
        if _is_covered(checks, bug, [(other.key, other.caller) for other in kept if other != bug]):
            kept.remove(bug)
    return kept


def _mistake_reports(bugs: list[_Unnoticed]) -> Iterator[str]:
    groups = defaultdict(list)
    for bug in bugs:
        if isinstance(bug.key, MistakeKey):
            groups[bug.helpers[0], bug.caller, bug.key.same_as].append(bug.key.name)
    for (helper, caller, twin), names in groups.items():
        result = f"cannot be told from {twin}" if twin else "full marks"
        head = f"{', '.join(names)} (of {helper}) inside {caller}: {result}"
        yield f"{head}\n{indent(mistake_entry(names, caller, twin), '  ')}"


def _mutant_reports(checks: Checks, bugs: list[_Unnoticed]) -> Iterator[str]:
    groups = defaultdict(list)
    for bug in bugs:
        if mutant := bug.mutant:
            groups[bug.caller, mutant.owner, mutant.was, mutant.occurrence].append(mutant)
    for (caller, *_), mutants in groups.items():
        where = place(checks, checks.solutions.source.path, mutants[0].line)
        yield f"{where} survives inside {caller}\n{indent(mutant_entry(mutants, caller), '  ')}"
