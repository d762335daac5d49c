"""The files and packages that the original needs."""

import ast
import re
import sys
from collections.abc import Iterator, Mapping
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote

from classmark.assignment.importing.original import Original, Remark, StaffPart, TestPart
from classmark.notebooks.statements import split_leniently

MAX_FILES = 2_000
MAX_BYTES = 200 << 20
_EVERYONE_HAS = {"IPython", "google", "matplotlib", "mpl_toolkits", "numpy", "otter", "pandas"}
_EVERYONE_HAS |= {"pytest", *sys.stdlib_module_names}
_PICTURE = re.compile(r"""(?:!\[[^\]]*\]\(|<img [^>]*src=["'])([^\s:()"'<>]+)""")


def files_of(original: Original) -> dict[str, bytes]:
    """What students get beside the notebook, by its path there."""
    folder = original.path.parent
    text = unquote("\n".join(_texts(original)))
    pictures = [name for name in _PICTURE.findall(text) if (folder / name).is_file()]
    named = original.files if original.tool == "otter" else _mentioned(original, text)
    found: dict[str, bytes] = {}
    size = 0
    for name in [*named, *pictures]:
        if Path(name).is_absolute() or ".." in Path(name).parts:
            fix = "Move it into that folder, and change the path."
            raise original.error_at(0, f"{name} is outside the notebook's folder. {fix}")
        if not (folder / name).exists():
            raise original.error_at(0, f"its settings list {name}, but {folder / name} is missing.")
        for path in _files_in(folder / name):
            if (relative := path.relative_to(folder).as_posix()) not in found:
                size += path.stat().st_size
                if size > MAX_BYTES or len(found) == MAX_FILES:
                    limit = f"{MAX_FILES:,} files or {MAX_BYTES >> 20} MB"
                    raise original.error_at(0, f"with {name}, students would get over {limit}.")
                found[relative] = path.read_bytes()
    for name in ("README.md", "requirements.txt"):
        if found.pop(name, None) is not None:
            text = f"{name} is not copied, since the build writes one for students."
            original.remarks.append(Remark(0, text))
    for name in original.secret_files:
        text = (
            f"{name} was for the autograder alone. It is not copied, since students would get it."
        )
        original.remarks.append(Remark(0, text))
    return dict(sorted(found.items()))


def _texts(original: Original) -> Iterator[str]:
    for part in original.parts:
        if isinstance(part, TestPart):
            yield part.code
        elif not isinstance(part, StaffPart) and hasattr(part, "cell"):
            yield part.cell.source


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name == "__pycache__"


def _files_in(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir():
        for inner in sorted(path.iterdir()):
            if not _is_clutter(inner.name) and not (inner.is_symlink() and inner.is_dir()):
                yield from _files_in(inner)


def _mentioned(original: Original, text: str) -> list[str]:
    """nbgrader hands out the whole folder. But this one may be any folder, such as Downloads."""
    entries = sorted(original.path.parent.iterdir())
    left = [p for p in entries if not _is_clutter(p.name) and p.suffix != ".ipynb"]
    taken: list[str] = []
    while new := [path for path in left if _is_named_in(path, text)]:
        taken += [path.name for path in new]
        left = [path for path in left if path not in new]
        modules = [file for path in new for file in _files_in(path) if file.suffix == ".py"]
        text = "\n".join(file.read_text("utf-8", "replace") for file in modules)
    if left:
        names = ", ".join(path.name for path in left[:8]) + ", ..." * (len(left) > 8)
        remark = f"The notebook never names these, so they are not copied: {names}"
        original.remarks.append(Remark(0, remark))
    return taken


def _is_named_in(path: Path, text: str) -> bool:
    name, module = re.escape(path.name), re.escape(path.name.removesuffix(".py"))
    as_path = (
        rf"""(?<![\w.-]){name}/|["']{name}["']""" if path.is_dir() else rf"(?<!\w){name}(?!\w)"
    )
    return bool(re.search(rf"(?m){as_path}|^\s*(?:from|import) +{module}\b", text))


def packages_of(
    original: Original, code: Mapping[int, str], files: Mapping[str, bytes]
) -> list[str]:
    """The distributions behind the imports in this code, by cell, and in the support files."""
    providers = metadata.packages_distributions()
    local = {Path(name).parts[0].removesuffix(".py") for name in files}
    modules = [data.decode(errors="replace") for n, data in files.items() if n.endswith(".py")]
    found: set[str] = set()
    for number, source in [*code.items(), *((0, module) for module in modules)]:
        for statement in split_leniently(source):
            tops = {name.partition(".")[0] for name in statement.names.modules}
            for top in sorted(tops - _EVERYONE_HAS - local):
                found.update(providers.get(top, [])[:1])
                is_optional = any(isinstance(node, ast.Try) for node in statement.nodes)
                if top not in providers and number and not is_optional:
                    fix = "Install it beside classmark, or put its file beside the notebook."
                    raise original.error_at(number, f"this imports {top}, which is missing. {fix}")
    return sorted(found)
