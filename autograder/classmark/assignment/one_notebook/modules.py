"""The reference, the checks, the mistakes and the other right answers, as Python modules."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from classmark.assignment.one_notebook.fragments import Fragment
from classmark.assignment.one_notebook.markers import ANSWERS, CHECKS
from classmark.assignment.one_notebook.parts import MarkedCell
from classmark.assignment.one_notebook.program import Program, line_using
from classmark.assignment.one_notebook.settings import Written
from classmark.notebooks.effects import modified_by
from classmark.notebooks.names import Definition

# What a notebook has without importing it.
_PROVIDED = {
    "display": "display = lambda *shown, **options: None",
    "when_ready": "from contextlib import nullcontext as when_ready",
}


def attributes_of(fixture: str, parts: Iterable[MarkedCell]) -> set[str]:
    """The NAME of each `student.NAME`, say."""
    return {name for p in parts for name in re.findall(rf"\b{fixture}\.(\w+)", p.text)}


def _module(
    fragments: Iterable[Fragment],
    imports: Iterable[str] = (),
    rewritten: dict[Fragment, list[Written]] | None = None,
) -> list[Written]:
    ordered = sorted(set(fragments), key=lambda fragment: fragment.position)
    futures = [f for f in ordered if any(m.startswith("__future__") for m in f.names.modules)]
    used = {name for fragment in ordered for name in fragment.names.uses}
    top = [*imports, *(line for name, line in _PROVIDED.items() if name in used)]
    lines = [line for fragment in futures for line in _lines(fragment)]
    lines += [(text, ordered[-1].part.number, 1) for text in top]
    for fragment in (fragment for fragment in ordered if fragment not in futures):
        lines += (rewritten or {}).get(fragment) or _lines(fragment)
    return lines or [("", 0, 1)]


def _lines(fragment: Fragment) -> list[Written]:
    return [(text, fragment.part.number, number) for number, text in fragment.lines.items()]


def _beside(fragment: Fragment, text: str) -> Written:
    return text, fragment.part.number, min(fragment.lines)


def _renamed(definition: list[Written], name: str, new_name: str) -> list[Written]:
    header = re.compile(rf"^(def|class) +{name}\b")
    return [(header.sub(rf"\1 {new_name}", text), cell, line) for text, cell, line in definition]


def reference_module(program: Program) -> list[Written]:
    chosen = {f for part in program.of if part.role in ANSWERS for f in program.needed_by(part)}
    for part in (part for part in program.of if part.role in CHECKS):
        if asked := attributes_of("(?:student|reference)", [part]):
            chosen.update(program.giving(asked, above=part))
    rewritten: dict[Fragment, list[Written]] = {}
    restored = []
    for part in (part for part in program.of if part.role == "question"):
        name, last = part.question, program.of[part][-1]
        below = (fragment for fragment in chosen if fragment.position > last.position)
        if any(name in f.names.binds | modified_by(f.nodes) for f in below):
            # An answer is graded as it is at its own check, whatever later questions do to it.
            kept = f"_{name}_at_its_check"
            copy = f"{kept} = __import__('copy').deepcopy({name})"
            rewritten[last] = [*_lines(last), _beside(last, copy)]
            restored.append(_beside(last, f"globals()[{name!r}] = {kept}"))
    return _module(chosen, rewritten=rewritten) + restored


def check_modules(program: Program, role: str) -> Iterator[list[Written]]:
    """One for all the cells, unless the notebook changes something that an earlier one uses."""
    groups: list[dict[MarkedCell, list[Fragment]]] = []
    marked: dict[Fragment, list[Written]] = {}
    fixtures, names = _fixtures(program), Counter[str]()
    for part in (part for part in program.of if part.role == role):
        if checks := _marked_checks(program, part):
            for fragment, lines in checks.items():
                # A cell may reuse a name, as Jupyter allows, but a check is known by its name.
                names[name := min(fragment.names.binds)] += 1
                is_new = names[name] == 1
                marked[fragment] = (
                    lines if is_new else _renamed(lines, name, f"{name}_{names[name]}")
                )
            needed = program.needed_by(part, fixtures)
            _refuse_answers(needed)
            if not groups or _would_disturb(groups[-1], needed):
                groups.append({})
            groups[-1][part] = needed
    for group in groups:
        fragments = {fragment for needed in group.values() for fragment in needed}
        rewritten = {
            f: marked[f] if f in marked and f.part in group else _as_helper(f) for f in fragments
        }
        yield _module(fragments, ["import pytest"], rewritten)


def _as_helper(fragment: Fragment) -> list[Written]:
    """pytest would take a lesson's `test_model` for a check."""
    node = fragment.nodes[0]
    if isinstance(node, Definition) and node.name.startswith(("test", "Test")):
        return [*_lines(fragment), _beside(fragment, f"{node.name}.__test__ = False")]
    return _lines(fragment)


def _marked_checks(program: Program, part: MarkedCell) -> dict[Fragment, list[Written]]:
    marked = {}
    for fragment in program.of[part]:
        node = fragment.nodes[0]
        if isinstance(node, ast.Assert) or {"student", "expect"} & fragment.names.reads:
            fix = "Put it in a function: `def test_NAME(student, expect):`."
            raise part.complain(node.lineno, f"this would not count as a check. {fix}")
        if not isinstance(node, Definition):
            continue
        decorators = " ".join(map(ast.unparse, node.decorator_list))
        arguments = {a.arg for a in node.args.args} if isinstance(node, ast.FunctionDef) else set()
        if "mark.question(" in decorators:
            marked[fragment] = _lines(fragment)
        elif node.name.startswith(("test", "Test")):
            options = "".join(f", {key}={value!r}" for key, value in part.marker.options.items())
            mark = f"@pytest.mark.question({part.question!r}{options})"
            marked[fragment] = [_beside(fragment, mark), *_lines(fragment)]
        elif "student" in arguments and not decorators and not _is_used(node.name, program):
            problem = f"{node.name} would never run. Start its name with test_."
            raise part.complain(node.lineno, problem)
    return marked


def _is_used(name: str, program: Program) -> bool:
    return any(name in fragment.names.uses for fragment in program.fragments)


def _fixtures(program: Program) -> set[str]:
    """A check asks for these as arguments, which does not show as a use of their names."""
    return {
        node.name
        for fragment in program.fragments
        if isinstance(node := fragment.nodes[0], ast.FunctionDef)
        if any("fixture" in ast.unparse(decorator) for decorator in node.decorator_list)
    }


def _refuse_answers(needed: list[Fragment]) -> None:
    """It would test the author's solution whoever is graded, and a public one would show it."""
    for source in reversed(needed):
        if source.uses_an_answer and source.part.role not in ("public", "hidden"):
            for user in reversed(needed):
                for name in sorted(source.names.binds & user.names.uses):
                    problem = f"a check cannot use {name} itself, since it comes from an answer."
                    fix = f"Write student.{name}, or in a hidden check also reference.{name}."
                    raise user.part.complain(line_using(user, name), f"{problem} {fix}")
            raise source.part.complain(min(source.lines), "a check below relies on this answer.")


def _would_disturb(group: dict[MarkedCell, list[Fragment]], needed: list[Fragment]) -> bool:
    new = set(needed).difference(*group.values())
    for earlier in group.values():
        relied_on = {name for f in earlier for name in f.names.uses | f.names.binds}
        below = (f for f in new if f.position > earlier[-1].position and not f.is_import)
        if any((f.names.binds | f.affects) & relied_on for f in below):
            return True
    return False


def mistake_module(program: Program, part: MarkedCell, ordinal: int) -> list[Written]:
    own = program.of[part]
    named = [f for f in own if part.question in f.names.binds]
    named = named or [f for f in own if f.names.binds and not f.is_import]
    if not named:
        raise part.complain(1, f"define the wrong {part.question} in this cell.")
    wrong = named[-1]
    name = part.question if part.question in wrong.names.binds else min(wrong.names.binds)
    label = f"{name}_mistake_{ordinal}" if name == part.question else name
    mark = _beside(wrong, f"@mistake({part.question!r}, hint={part.marker.hint!r})")
    imports, needed = ["from classmark import mistake"], program.needed_by(part)
    if not isinstance(wrong.nodes[0], Definition):
        value = _beside(wrong, f"def {label}(value={name}): return value")
        return [*_module(needed, imports), mark, value]
    return _module(needed, imports, {wrong: [mark, *_renamed(_lines(wrong), name, label)]})


def correct_module(program: Program, part: MarkedCell) -> list[Written]:
    if not any(part.question in fragment.names.binds for fragment in program.of[part]):
        raise part.complain(1, f"define {part.question} in this cell, or move it to its question.")
    return _module(program.needed_by(part))
