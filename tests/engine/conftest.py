import pytest

from solved import Graders


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    with Graders(tmp_path_factory.mktemp("course")) as graders:
        yield graders
