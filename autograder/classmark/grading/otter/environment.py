"""The Python that a bundle is graded in, and whether it has the packages that the bundle lists."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib.machinery import PathFinder
from importlib.metadata import distributions
from pathlib import Path

import yaml
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from classmark.errors import UserError
from classmark.grading.otter.bundle import SETTINGS, Bundle

_OURS = ("otter-grader>=6,<8", "ipython>=8", "numpy")
# otter lists these for its own sake: to run a kernel, to make PDFs, and for its plugins.
_PLUMBING = re.compile(
    r"python|pip|setuptools|wheel|otter-grader|jupyter.*|notebook|ipykernel|nb(convert|format|-.*)"
    r"|gspread|pypdf2?|pdfkit|pandoc|playwright|.*-compiler|g(cc|xx).*"
)
# Names that courses list, and that pip does not install the package by.
_PIP_NAMES = {
    "sklearn": "scikit-learn",
    "skimage": "scikit-image",
    "pil": "pillow",
    "yaml": "pyyaml",
    "dateutil": "python-dateutil",
    "cv2": "opencv-python",
    "opencv": "opencv-python",
    "py-opencv": "opencv-python",
    "pytorch": "torch",
    "matplotlib-base": "matplotlib",
    "python-graphviz": "graphviz",
    "pytables": "tables",
}
# Packages that come in several builds, any of which will do.
_BUILD = re.compile(r"-(headless|binary|cpu|gpu|macos)$")
# conda marks a binding, or a package without its optional parts: py-xgboost, seaborn-base.
_CONDA_AFFIX = re.compile(r"^py(thon)?-|-(base|core|python)$")
_PROBE = "import json, sys; print(json.dumps([sys.version_info[:2], sys.path]))"


class Environment:
    def __init__(self, python: str | None) -> None:
        self.python = _executable(python) if python else sys.executable
        version, paths = _probe(self.python) if python else (sys.version_info[:2], sys.path)
        self.version, self.paths = tuple(version), [path for path in paths if os.path.isabs(path)]
        if self.version < (3, 10):
            raise UserError(f"{python} is older than Python 3.10, which classmark needs.")

    def installed(self, name: str) -> str | None:
        return next((found.version for found in distributions(name=name, path=self.paths)), None)

    def provides(self, name: str) -> bool:
        """Whether a package that is not installed under this name is here under another."""
        module = name.replace("-", "_")
        found = PathFinder.find_spec(module, self.paths) if module.isidentifier() else None
        if module in sys.stdlib_module_names or (found and found.origin):
            return True
        others = (found.name or "" for found in distributions(path=self.paths))
        names = {_any_build(name), _CONDA_AFFIX.sub("", _any_build(name))}
        return not names.isdisjoint(map(_any_build, others))

    def contents(self) -> str:
        """Changes when any package does."""
        found = (p.name for folder in self.paths for p in Path(folder).glob("*.dist-info"))
        return ascii([self.version, sorted(found)])

    def lacks(self, bundle: Bundle, names: list[str]) -> UserError:
        return UserError(
            f"{bundle.path.name} needs packages that {self.python} lacks: {', '.join(names)}. "
            "Install them, or name another environment with --python. If grading does not need "
            f"one that the bundle lists, add it to ignore_packages in {SETTINGS}."
        )

    def check(self, bundle: Bundle) -> list[str]:
        """Raises UserError for missing packages. Returns those at another version than asked."""
        missing, different = [], []
        for needed in map(Requirement, _OURS):
            version = self.installed(needed.name)
            if version is None or not needed.specifier.contains(version, prereleases=True):
                missing.append(str(needed))
        for needed in requirements(bundle):
            if (version := self.installed(needed.name)) is None:
                if not self.provides(needed.name):
                    missing.append(f"{needed.name}{needed.specifier}")
            elif not needed.specifier.contains(version, prereleases=True):
                different.append(f"{needed.name} {version} (not {needed.specifier})")
        if missing:
            raise self.lacks(bundle, list(dict.fromkeys(missing)))
        return different


def _any_build(name: str) -> str:
    return _BUILD.sub("", canonicalize_name(name))


def _executable(python: str) -> str:
    folder = Path(python).expanduser()
    inside = (folder / "bin/python", folder / "Scripts/python", folder.absolute() / "python")
    for choice in (*inside, os.path.expanduser(python)):
        if found := shutil.which(choice):
            return os.path.abspath(found)  # a virtual environment's link must not be followed
    raise UserError(f"--python {python} is neither a Python nor the folder of an environment.")


def _probe(python: str) -> tuple[list[int], list[str]]:
    try:
        printed = subprocess.run(
            [python, "-I", "-c", _PROBE], stdin=subprocess.DEVNULL, capture_output=True, timeout=60
        )
        version, paths = json.loads(printed.stdout.splitlines()[-1])
    except (OSError, ValueError, TypeError, IndexError, subprocess.TimeoutExpired):
        raise UserError(f"--python {python} does not run as a Python.") from None
    return version, paths


def requirements(bundle: Bundle) -> list[Requirement]:
    ignored = set(map(canonicalize_name, bundle.settings.ignore_packages))
    found = {}
    for line in _listed(bundle):
        try:
            needed = Requirement(line.partition(" #")[0].strip())
        except InvalidRequirement:  # a comment, an option for pip, or an address
            continue
        applies = needed.marker is None or needed.marker.evaluate()
        listed_as = canonicalize_name(needed.name)
        if pip_name := _PIP_NAMES.get(listed_as):
            # `sklearn` has versions of its own, from 0.0, that say nothing of scikit-learn's.
            is_alias = str(needed.specifier).startswith("==0.0")
            needed = Requirement(pip_name + ("" if is_alias else str(needed.specifier)))
        name = canonicalize_name(needed.name)
        if applies and not ignored & {name, listed_as} and not _PLUMBING.fullmatch(name):
            found[name] = needed
    return list(found.values())


def _listed(bundle: Bundle) -> Iterator[str]:
    yield from bundle.files.get("requirements.txt", b"").decode(errors="replace").splitlines()
    try:
        document = yaml.safe_load(bundle.files.get("environment.yml", b"")) or {}
        for entry in document.get("dependencies") or ():
            if isinstance(entry, dict):
                yield from map(str, entry.get("pip") or ())
            elif conda := re.match(r"(?:.*::)?([\w.-]+)(?:==?([\d.]*\d))?", str(entry)):
                yield conda[1] + (f"=={conda[2]}.*" if conda[2] else "")
    except (yaml.YAMLError, AttributeError, TypeError):
        raise UserError(f"The environment.yml in {bundle.path} cannot be read.") from None
