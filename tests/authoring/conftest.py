import pytest

from classmark.assignment.assignment import Course
from classmark.assignment.starter import create_assignment


class Draft:
    """An assignment named `draft`, as `classmark new` leaves it, and ways to edit it."""

    def __init__(self, root):
        self.root = root
        (root / "course.toml").write_text('format = 1\nseed = "a seed that is secret"\n')
        self.folder = create_assignment(Course.open(root), "draft").folder

    def path(self, name):
        is_solution = name.startswith(("reference", "mistakes", "correct"))
        return self.root / ("solutions" if is_solution else "assignments") / "draft" / name

    def edit(self, name, old, new):
        """With no `old`, add to the end."""
        path = self.path(name)
        path.parent.mkdir(exist_ok=True)
        text = path.read_text(encoding="utf-8") if path.exists() else ""
        assert old in text
        path.write_text(text.replace(old, new, 1) if old else text + new, encoding="utf-8")


@pytest.fixture
def draft(tmp_path):
    return Draft(tmp_path)


@pytest.fixture(scope="module")
def shared_draft(tmp_path_factory):
    return Draft(tmp_path_factory.mktemp("course"))
