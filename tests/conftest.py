import shutil

import pytest

pytest.register_assert_rewrite("journey", "kernels", "term")

from journey import classmark  # noqa: E402
from term import Term  # noqa: E402


@pytest.fixture(scope="session")
def built_course(tmp_path_factory):
    """A folder from `classmark init`, with knn built. It is shared, so leave it as it is."""
    root = tmp_path_factory.mktemp("instructor") / "course"
    classmark("init", root)
    # With a new seed for each run, a test that fails could not be repeated.
    (root / "course.toml").write_text('format = 1\nseed = "5f0c3d1e9b7a42c68e1d04b3a9c7f216"\n')
    classmark("build", "knn", cwd=root)
    return root


@pytest.fixture(scope="session")
def knn_release(built_course):
    """The folder with student.zip, autograder.zip and solution.ipynb."""
    return built_course / "dist/knn"


@pytest.fixture
def own_course(built_course, tmp_path):
    """A copy of that course, to change."""
    litter = shutil.ignore_patterns("dist", "__pycache__")
    return shutil.copytree(built_course, tmp_path / "our course", ignore=litter)


@pytest.fixture
def term(tmp_path):
    return Term(tmp_path)
