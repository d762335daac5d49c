"""Telling a module that loose notebooks import from a student's own .py export."""

import re
import sys

import msgspec

from classmark.lms.attempt import peek
from classmark.lms.listing import FileOrFolder
from classmark.lms.reading import Part

# A student's file of such a name must not be slipped into every classmate's submission.
_LIBRARIES = sys.stdlib_module_names | {
    *("classmark", "otter", "numpy", "pandas", "matplotlib", "scipy", "sklearn", "statsmodels")
}
_IMPORT = re.compile(
    r"(?:^|;)[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([\w., \t]+)"
    r"|%run[ \t]+(?:-i[ \t]+)?(?:\./)?(\w+))",
    re.MULTILINE,
)


class _Cell(msgspec.Struct):
    cell_type: str = ""
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def with_helpers(items: list[FileOrFolder]) -> list[tuple[FileOrFolder, tuple[Part, ...]]]:
    """Each item that is no helper, with its own files and those of the helpers it imports."""
    modules = {
        item.stem: item
        for item in items
        if item.stem.isidentifier() and item.stem not in _LIBRARIES and _is_module(item)
    }
    if not modules:
        return [(item, item.parts) for item in items]
    imports = {
        item.label: sorted(
            name for name in _imported(item) if name in modules and name != item.stem
        )
        for item in items
    }

    def needed(item: FileOrFolder) -> list[FileOrFolder]:
        found = {item.label: item}
        waiting = [item]
        while waiting:
            for name in imports[waiting.pop().label]:
                if (module := modules[name]).label not in found:
                    found[module.label] = module
                    waiting.append(module)
        return list(found.values())[1:]

    imported = {modules[name].label for names in imports.values() for name in names}
    needs = {item.label: needed(item) for item in items if item.label not in imported}
    helpers = {helper.label for found in needs.values() for helper in found}
    return [
        (item, item.parts + tuple(p for h in needs.get(item.label, ()) for p in _as_module(h)))
        for item in items
        if item.label not in helpers
    ]


def _is_module(item: FileOrFolder) -> bool:
    if not item.is_folder:
        return item.suffix == ".py"
    return bool(item.parts) and all(part.name.endswith(".py") for part in item.parts)


def _as_module(helper: FileOrFolder) -> tuple[Part, ...]:
    if not helper.is_folder:
        return helper.parts
    return tuple(Part(f"{helper.name}/{p.name}", p.path, p.member) for p in helper.parts)


def _imported(item: FileOrFolder) -> set[str]:
    if item.suffix == ".py":
        code = peek(item.parts[0]).decode(errors="replace")
    elif item.suffix == ".ipynb":
        content = peek(item.parts[0]).decode("utf-8-sig", errors="replace")
        try:
            cells = msgspec.json.decode(content, type=_Notebook).cells
        except (msgspec.DecodeError, RecursionError):
            return set()
        code = "\n".join("".join(cell.source) for cell in cells if cell.cell_type == "code")
    else:
        return set()
    return {
        name
        for groups in _IMPORT.findall(code)
        for name in re.findall(r"(?:^|,)\s*(\w+)", "".join(groups))
    }
