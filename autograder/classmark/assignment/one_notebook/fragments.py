"""What each statement of the author's notebook needs and affects, worked out without running it."""

import ast
import re
from collections.abc import Set
from dataclasses import dataclass, field

from classmark.assignment.one_notebook.markers import ANSWERS
from classmark.assignment.one_notebook.parts import MarkedCell
from classmark.notebooks.changes import ChangeFollower
from classmark.notebooks.effects import GENERATOR_MAKERS, SHOWS, modified_by, root_of, running
from classmark.notebooks.names import Definition, Names

_PLOTTING = ("matplotlib", "seaborn", "plotly", "altair", "bokeh", "IPython")
_SEEDS = re.compile(r"seed|manual_seed")
_DRAWS = re.compile(r"random|rand[a-z_]*|sample|shuffle|rvs|nn|train_test_split")
_NUMPY_STATE = "the random state of numpy"  # which pandas, scipy and scikit-learn draw from too
_HAS_A_POSITION = re.compile(f"{GENERATOR_MAKERS}|iter|open")


@dataclass(eq=False)
class Fragment:
    """A top-level statement, and what it does once the functions that it calls are counted in."""

    part: MarkedCell
    nodes: list[ast.stmt]  # several, if they share a line
    lines: dict[int, str]  # by their numbers in the cell
    names: Names
    position: int
    needs: set[str] = field(default_factory=set)
    affects: set[str] = field(default_factory=set)  # besides the names that it binds
    calls: set[str] = field(default_factory=set)
    seeds: set[str] = field(default_factory=set)  # the random states that it starts anew
    uses_an_answer: bool = False

    @property
    def is_import(self) -> bool:
        return isinstance(self.nodes[0], ast.Import | ast.ImportFrom)

    @property
    def replaces(self) -> set[str]:
        """The names whose earlier values no longer matter after it."""
        is_sure = isinstance(self.nodes[0], Definition | ast.Assign | ast.AnnAssign)
        return self.names.binds if is_sure else self.seeds


class EffectFollower:
    """Is shown the statements in order."""

    def __init__(self) -> None:
        # The statement that gave each name its meaning, as the notebook runs from the top.
        self._meaning: dict[str, Fragment] = {}
        self._drawn_on: set[str] = set()
        self._changes = ChangeFollower()
        self._aside: dict[MarkedCell, ChangeFollower] = {}

    def work_out(self, fragment: Fragment) -> None:
        names, nodes = fragment.names, fragment.nodes
        used, called = self._through_functions(names.reads)
        within = [*running(nodes), *(n for f in called for n in ast.walk(f.nodes[0]))]
        fragment.calls = {w for n in within if isinstance(n, ast.Call) for w in _words(n.func)}
        sources = {name: self._meaning[name] for name in used if name in self._meaning}
        modules = {name for name, source in sources.items() if source.is_import}
        plotting = {name for name in modules if _imports_plotting(sources[name])}
        is_shown = bool(plotting or used & self._drawn_on)
        is_shown |= any(map(SHOWS.fullmatch, fragment.calls))

        fragment.needs = set(used)
        fragment.affects = modified_by(nodes).union(*(f.names.declared for f in called)) - modules
        if not is_shown:
            fragment.affects |= (names.changes | _first_arguments(nodes)) - modules
        # What a staff cell defines must not replace the meaning that the lesson gave a name.
        is_seen = fragment.part.role in ("lesson", *ANSWERS)
        changes = self._changes if is_seen else self._changes_in(fragment.part)
        fragment.affects |= changes.follow(nodes, fragment.affects)
        if isinstance(nodes[0], ast.Expr | ast.Assign) and not is_shown and used <= modules:
            fragment.affects |= names.changes  # a library's settings
        fragment.affects |= {
            name
            for name in used - modules
            if name in sources and _is_generator(sources[name].nodes[0])
        }
        states = {_random_state(sources[name]) for name in modules - plotting} or {_NUMPY_STATE}
        if any(map(_SEEDS.fullmatch, fragment.calls)):
            fragment.affects = fragment.affects - modules | states
            fragment.seeds = states if isinstance(nodes[0], ast.Expr) else set()
        elif any(map(_DRAWS.fullmatch, fragment.calls)) and not _has_own_seed(within):
            fragment.affects |= states
            fragment.needs |= states
        fragment.uses_an_answer = not fragment.is_import and (
            fragment.part.role in ANSWERS or any(s.uses_an_answer for s in sources.values())
        )
        if is_seen:
            self._meaning |= dict.fromkeys(names.binds, fragment)
            self._drawn_on -= names.binds
            self._drawn_on |= names.binds if plotting and "subplots" in fragment.calls else set()
        else:
            for name in names.binds:
                self._meaning.setdefault(name, fragment)

    def _changes_in(self, part: MarkedCell) -> ChangeFollower:
        if part not in self._aside:
            self._aside = {part: self._changes.branch()}
        return self._aside[part]

    def _through_functions(self, names: Set[str]) -> tuple[set[str], list[Fragment]]:
        used, called, queue = set(names), [], list(names)
        while queue:
            source = self._meaning.get(queue.pop())
            if source and isinstance(source.nodes[0], Definition) and source not in called:
                called.append(source)
                queue += source.names.later - used
                used |= source.names.later
        return used, called


def _words(function: ast.expr) -> list[str]:
    """The parts of `np.random.normal`."""
    if isinstance(function, ast.Attribute):
        return [*_words(function.value), function.attr]
    return [function.id] if isinstance(function, ast.Name) else []


def _imports_plotting(fragment: Fragment) -> bool:
    return any(module.startswith(_PLOTTING) for module in fragment.names.modules)


def _has_own_seed(nodes: list[ast.AST]) -> bool:
    return any(
        getattr(node, "arg", "") == "random_state"
        or getattr(node, "attr", "") in ("default_rng", "RandomState")
        for node in nodes
    )


def _random_state(imported: Fragment) -> str:
    """A name for the global generator that a library draws from, to follow as if a variable."""
    library = min(imported.names.modules).partition(".")[0]
    return f"the random state of {library}" if library in ("random", "torch") else _NUMPY_STATE


def _is_generator(node: ast.stmt) -> bool:
    """Whether each use of it moves it on, as with a random generator or an open file."""
    match node:
        case ast.Assign(value=ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name))):
            return bool(_HAS_A_POSITION.fullmatch(name))
    return False


def _first_arguments(nodes: list[ast.stmt]) -> set[str]:
    """A call whose result is dropped is made for what it does, as `shuffle(X)` is."""
    calls = (n.value for n in running(nodes) if isinstance(n, ast.Expr))
    return {root_of(call.args[0]) for call in calls if isinstance(call, ast.Call) and call.args}
