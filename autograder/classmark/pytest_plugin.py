"""Makes `pytest assignments/NAME` run the checks on the reference, or on a notebook.

pytest loads this in every project, so it does nothing until it meets an assignment.
"""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from classmark.assignment.check_setup import CheckSetup
    from classmark.kit.replies import Exchange

_OPEN = pytest.StashKey[dict[Path, "tuple[CheckSetup, Exchange]"]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("classmark").addoption(
        "--notebook", type=Path, help="run an assignment's checks on this notebook or zip"
    )
    parser.getgroup("classmark").addoption(
        "--unconfined", action="store_true", help="run the notebook even if it cannot be confined"
    )


class _NotebookChecks(pytest.File):
    """The checks of an assignment that is one notebook."""

    def collect(self) -> Iterator[pytest.Module]:
        for path in _open(self.path.parent, self.config)[0].assignment.check_files:
            nodeid = f"{self.nodeid}::{path.stem.removeprefix('test_')}"
            yield pytest.Module.from_parent(self, path=path, nodeid=nodeid)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    folder = file_path.parent
    if file_path.stem != folder.name or not (folder.parent.parent / "course.toml").is_file():
        return None
    from classmark.assignment.assignment import notebook_in

    is_whole = notebook_in(folder) == file_path
    return _NotebookChecks.from_parent(parent, path=file_path) if is_whole else None


def _open(folder: Path, config: pytest.Config) -> "tuple[CheckSetup, Exchange]":
    opened = config.stash.setdefault(_OPEN, {})
    if folder in opened:
        return opened[folder]
    from classmark.assignment.assignment import Course
    from classmark.assignment.check_setup import CheckSetup
    from classmark.errors import Refused, UserError
    from classmark.kit import fixtures

    if not config.pluginmanager.is_registered(fixtures):
        config.pluginmanager.register(fixtures)
        config.addinivalue_line("markers", fixtures.MARK)
    stack = ExitStack()
    config.add_cleanup(stack.close)
    try:
        assignment = Course.find(folder).assignment(folder.name)
        setup = stack.enter_context(closing(CheckSetup(assignment)))
        student = setup.local(setup.solutions.reference)
        if notebook := config.getoption("notebook"):
            from classmark.jobs.one_notebook import running_notebook

            student = stack.enter_context(
                running_notebook(assignment, notebook, unconfined=config.getoption("unconfined"))
            )
    except (UserError, Refused) as error:
        pytest.exit(str(error), returncode=pytest.ExitCode.USAGE_ERROR)
    opened[folder] = opened[assignment.checks_folder] = setup, student
    return opened[folder]


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    folder = collector.path.parent
    if not isinstance(collector, pytest.Module) or not (folder / "assignment.toml").is_file():
        return (yield)
    with _open(folder, collector.config)[0].solutions.importable():
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed and item.getparent(_NotebookChecks):
        from classmark.assignment.origins import with_origins

        report.longrepr = with_origins(report.longreprtext)
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if opened := item.config.stash.get(_OPEN, {}).get(item.path.parent):
        from classmark.kit.fixtures import TRIAL, is_hidden

        setup, student = opened
        item.stash[TRIAL] = trial = setup.trial(is_hidden(item), student)
        trial.begin(setup.terms_for_one_run(item.path, item.name), vars(item.module))  # type: ignore[attr-defined]
