"""Code that knows the public examples by heart, and nothing else."""

import ast
import contextlib
import inspect
import math
import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from classmark.assignment.checks import Checks
from classmark.kit.conversation import Conversation
from classmark.kit.handles import Handle
from classmark.kit.show import is_table, show
from classmark.kit.suite import Check
from classmark.verify.findings import passed

# A trail is all that an object has been asked so far; for a function, one call's arguments.
_RECALL = """\
import numpy as np


def _plain(value):
    if hasattr(value, "to_dict"):
        return _plain(value.to_dict())
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, dict):
        return [(key, _plain(item)) for key, item in value.items()]
    if isinstance(value, (list, tuple)):
        return [_plain(item) for item in value]
    return value if isinstance(value, (int, float, str, type(None))) else "?"


class _ByHeart:
    def __init__(self, notes, name, trail):
        self._notes, self._name, self._trail = notes, name, trail

    def _recall(self, name, step):
        answers, objects, fallback = self._notes
        self._trail.append(step)
        if name in objects:
            return _ByHeart(self._notes, name, self._trail)
        return answers.get(repr(self._trail), fallback)

    def __call__(self, *args, **kwargs):
        return self._recall(self._name + "()", _plain([args, kwargs]))

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return self._recall(name, name)
"""
_ANSWER = """\
{recall}

def {name}(*args, **kwargs):
    answers = {{{answers}}}
    return _ByHeart((answers, {objects}, {fallback}), "", [])(*args, **kwargs)"""


class HardCoded(NamedTuple):
    code: str  # an answer cell
    fallback: str  # what it answers when the input is new
    passes: list[Check]
    points: float


def hard_coded_answers(checks: Checks) -> dict[str, str]:
    """The most rewarding hard-coded cell for each question, ready for `Template.notebook`."""
    return {name: best_hard_coding(checks, name).code for name in checks.by_question}


def best_hard_coding(checks: Checks, question: str) -> HardCoded:
    attempts = []
    for code, fallback in hard_codings(checks, question).items():
        namespace: dict[str, Any] = {}
        exec(code, namespace)
        passes = passed(checks, question, checks.run_local(question, namespace))
        attempts.append(HardCoded(code, fallback, passes, sum(checks.points[c] for c in passes)))
    return max(attempts, key=lambda attempt: attempt.points)


def hard_codings(checks: Checks, question: str) -> dict[str, str]:
    """Answer cells that fall back on None or on one of the public answers, and on which."""
    public = [check for check in checks.by_question[question] if not check.hidden]
    if question in checks.assignment.variables:
        values = [None, *(value for check in public for value in _expected_in(check))]
        return {f"import numpy as np\n\n{question} = {_literal(v)}": show(v) for v in values}
    listener = _Listener(checks)
    for check in public:
        trial = checks.trial(False, listener.exchange)
        trial.student = listener
        check.run(trial)
    answers = ", ".join(f"{trail!r}: {_literal(v)}" for trail, v in listener.answers.items())
    parts = {"recall": _RECALL, "answers": answers, "objects": sorted(listener.objects)}
    return {
        _ANSWER.format(name=question, fallback=_literal(value), **parts): show(value)
        for value in [None, *listener.answers.values()]
    }


class _Listener(Conversation):
    """Takes notes, in the form that `_ByHeart` reads, while the reference answers."""

    def __init__(self, checks: Checks) -> None:
        super().__init__(checks.local(checks.solutions.reference), checks.values)
        self.answers: dict[str, object] = {}
        self.objects: set[str] = set()
        self._origins: dict[object, tuple[str, list[object]]] = {}
        self._recall: dict[str, Any] = {}
        exec(_RECALL, self._recall)

    def ask(
        self,
        action: str,
        target: object,
        name: str | None,
        args: tuple[Any, ...] | None = None,
        kwargs: dict[str, Any] | None = None,
        details: Sequence[Any] = (),
    ) -> Any:
        if action not in ("attribute", "call"):
            return super().ask(action, target, name, args, kwargs, details)
        known, trail = self._origins.get(target, ("", []))
        known = details[0] if action == "attribute" else f"{known}()"
        trail.append(known if action == "attribute" else self._recall["_plain"]([args, kwargs]))
        value = super().ask(action, target, name, args, kwargs, details)
        if isinstance(value, Handle):
            self.objects.add(known)
            self._origins[value] = known, trail
        else:
            self.answers[repr(trail)] = value
        return value


def _expected_in(check: Check) -> list[object]:
    """What a reader of a variable's check sees it compared with."""
    function = inspect.unwrap(check.item.function)
    parameters = check.item.callspec.params if hasattr(check.item, "callspec") else {}
    names = function.__globals__ | dict(parameters)
    expressions: list[ast.expr] = []
    for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(function)))):
        match node:
            case ast.Call(func=ast.Name("expect" | "approx") | ast.Attribute(attr="approx")):
                expressions += node.args
            case ast.Compare(ops=[ast.Eq() | ast.Is()]):
                expressions += [node.left, *node.comparators]
            case ast.BinOp(op=ast.Sub()):  # abs(student.x - 0.5) < 0.01
                expressions += [node.left, node.right]
    values = []
    for expression in expressions:
        with contextlib.suppress(Exception):  # it needs the fixtures, so it is no fixed answer
            values.append(eval(ast.unparse(expression), names))
    return values


def _literal(value: Any) -> str:
    """Code that makes `value`."""
    if isinstance(value, np.ndarray):
        return f"np.array({_literal(value.tolist())}, dtype={value.dtype.str!r})"
    if isinstance(value, np.generic):
        return _literal(value.item())
    if is_table(value):
        pandas = "__import__('pandas')"
        if value.ndim == 2:
            return f"{pandas}.DataFrame.from_dict({_literal(value.to_dict('tight'))}, 'tight')"
        labels = f"{pandas}.Index({_literal(list(value.index))})"
        return f"{pandas}.Series({_literal(value.to_numpy())}, {labels})"
    if isinstance(value, dict):
        return f"dict({_literal(list(value.items()))})"
    if isinstance(value, list | tuple | set):
        items = f"[{', '.join(map(_literal, value))}]"
        return items if isinstance(value, list) else f"{type(value).__name__}({items})"
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    return repr(value) if isinstance(value, int | float | complex | str | bytes) else "None"
