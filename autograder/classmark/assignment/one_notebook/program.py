"""The notebook as one program, and the statements of it that a cell relies on."""

import ast
import builtins
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator

from classmark.assignment.one_notebook.fragments import EffectFollower, Fragment
from classmark.assignment.one_notebook.markers import ANSWERS, CHECKS
from classmark.assignment.one_notebook.parts import MarkedCell
from classmark.notebooks.effects import as_python
from classmark.notebooks.names import ANY_NAME, first_line, names_in
from classmark.notebooks.statements import split_strictly

_SEES = {role: {"lesson", *ANSWERS} for role in ("lesson", *ANSWERS)}
_SEES |= {role: {"lesson", *ANSWERS, "staff"} for role in ("mistake", "correct", "staff")}
_SEES["public"] = {"lesson", *ANSWERS, "public"}
_SEES["hidden"] = {"lesson", *ANSWERS, "public", "hidden", "staff"}


class Program:
    def __init__(self, parts: list[MarkedCell]) -> None:
        self.fragments: list[Fragment] = []
        self.of: dict[MarkedCell, list[Fragment]] = {}
        for part in (part for part in parts if part.is_code and part.role in _SEES):
            start = len(self.fragments)
            if part.role in ("lesson", "staff") or part.tree.body:  # which reports bad syntax
                self._add(part)
            self.of[part] = self.fragments[start:]
        follower = EffectFollower()
        self._touching: dict[str, list[Fragment]] = defaultdict(list)
        for fragment in self.fragments:
            follower.work_out(fragment)
            is_future = any(module.startswith("__future__") for module in fragment.names.modules)
            for name in [ANY_NAME] if is_future else fragment.names.binds | fragment.affects:
                self._touching[name].append(fragment)

    def _add(self, part: MarkedCell) -> None:
        for statement in split_strictly(as_python(part.text)):
            if nodes := statement.nodes:
                lines = dict(enumerate(statement.text.split("\n"), first_line(nodes[0])))
                names, position = names_in(*nodes), len(self.fragments)
                self.fragments.append(Fragment(part, nodes, lines, names, position))

    def needed_by(self, part: MarkedCell, also: Iterable[str] = ()) -> list[Fragment]:
        """The cell's own statements and those above that they rely on, in order."""
        chosen = self._slice(self.of[part], also, part, part.role)
        self._refuse_unseen(part, chosen)
        return chosen

    def giving(self, names: Iterable[str], above: MarkedCell) -> list[Fragment]:
        """The statements of the lesson and the answers that give these names their values."""
        return self._slice([], names, above, "lesson")

    def _slice(
        self, own: list[Fragment], names: Iterable[str], part: MarkedCell, role: str
    ) -> list[Fragment]:
        end = max((fragment.position + 1 for fragment in self.of[part]), default=0)
        chosen: set[Fragment] = set()
        followed: set[tuple[str, Fragment]] = set()
        wanted, found = [(name, end) for name in (*names, ANY_NAME)], list(own)
        while wanted or found:
            if found:
                if (fragment := found.pop()) not in chosen:
                    chosen.add(fragment)
                    wanted += [(name, fragment.position) for name in fragment.needs]
                    # A function looks up its globals when it is called, which may be at the end.
                    wanted += [(name, end) for name in fragment.names.later]
                continue
            name, position = wanted.pop()
            for source in self._above(name, position):
                if source.part is not part and source.part.role not in _SEES[role]:
                    continue
                # A check runs without the answers, so what they do to its data is left out.
                if role in CHECKS and source.uses_an_answer and name not in source.names.binds:
                    continue
                if (name, source) in followed:
                    break
                followed.add((name, source))
                found.append(source)
                if name in source.replaces:
                    break
        return sorted(chosen, key=lambda fragment: fragment.position)

    def _above(self, name: str, position: int) -> Iterator[Fragment]:
        """The statements that bind or affect a name, nearest first."""
        touching = self._touching[name]
        count = bisect_left(touching, position, key=lambda fragment: fragment.position)
        return (touching[at] for at in reversed(range(count)))

    def _refuse_unseen(self, part: MarkedCell, chosen: list[Fragment]) -> None:
        seen = {name for fragment in chosen for name in fragment.names.binds}
        for user in self.of[part] if ANY_NAME not in seen else ():
            for name in sorted(n for n in user.names.uses - seen if not hasattr(builtins, n)):
                for other in self._above(name, user.position):
                    if name in other.names.binds:
                        problem = f"this uses {name}, which only a `# {other.part.role}` cell has."
                        fix = "Define it in this cell, or in the lesson."
                        raise part.complain(line_using(user, name), f"{problem} {fix}")


def line_using(fragment: Fragment, name: str) -> int:
    nodes = (node for top in fragment.nodes for node in ast.walk(top))
    lines = (node.lineno for node in nodes if isinstance(node, ast.Name) and node.id == name)
    return min(lines, default=min(fragment.lines))
