import subprocess
import sys
from pathlib import Path

import classmark


def test_importing_classmark_imports_no_library():
    code = "import sys; old = set(sys.modules); import classmark; print(*set(sys.modules) - old)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    foreign = [name for name in imported if name.partition(".")[0] not in sys.stdlib_module_names]
    assert foreign == ["classmark"]


def test_every_public_name_exists_and_is_documented():
    page = (Path(__file__).parents[2] / "docs/api.md").read_text(encoding="utf-8")
    for name in classmark.__all__:
        assert getattr(classmark, name).__name__ == name
        assert f"`{name}" in page
