import subprocess
import sys
from pathlib import Path

import classmark


def test_importing_classmark_imports_nothing_else():
    code = "import sys; old = set(sys.modules); import classmark; print(*set(sys.modules) - old)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["classmark"]


def test_every_public_name_exists_and_is_documented():
    page = (Path(__file__).parents[2] / "docs/api.md").read_text(encoding="utf-8")
    for name in classmark.__all__:
        assert getattr(classmark, name).__name__ == name
        assert f"`{name}" in page
