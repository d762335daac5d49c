"""What a check is given when it runs: the reference, the data, the seed and its terms."""

import contextlib
import inspect
import warnings
from pathlib import Path
from typing import Any

from classmark.assignment.assignment import Assignment
from classmark.assignment.figures import read_figures
from classmark.assignment.solutions import Solutions
from classmark.assignment.source import Source
from classmark.kit.conversation import Conversation, Terms
from classmark.kit.fixtures import PUBLIC_SEED, Data, Trial
from classmark.kit.replies import CallRequest, Exchange
from classmark.kit.responder import Responder, leaves_nothing
from classmark.kit.suite import Check, collect
from classmark.kit.tensors import torch_generator

_CACHE_BYTES = 64 << 20
_CLOCKS = {"time", "timeit", "datetime", "resource", "cProfile", "profile", "psutil"}


def _imports_a_clock(assignment: Assignment) -> bool:
    """If so, a verdict may depend on more than the replies, and nothing can be remembered."""
    unused = {path.stem: path for path in assignment.folder.glob("*.py")}
    unused["reference"] = assignment.solutions / "reference.py"
    queue = list(assignment.check_files)
    while queue:
        pieces = Source.read(queue.pop()).pieces
        imported = {name.partition(".")[0] for piece in pieces for name in piece.names.modules}
        if imported & _CLOCKS:
            return True
        queue += [unused.pop(name) for name in imported & unused.keys()]
    return False


class CheckSetup:
    """Sets up trials: the reference, the data and the seed that a check is given."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.solutions = Solutions(assignment)
        self.data = Data(self.solutions.folder / "data")
        self.figures = {n: (f.printed, f.tolerance) for n, f in read_figures(assignment).items()}
        # `student.NAME` is the value of these, and for any other name a function or class to call.
        self.values = assignment.variables | {
            name
            for name, value in self.solutions.reference.items()
            if not (callable(value) or inspect.ismodule(value) or name in assignment.questions)
        }
        self._collected: dict[Path, dict[str, Check]] = {}
        self._terms: dict[Check, Terms] = {}
        self._replies: dict[bytes, bytes] = {}
        self._cached_bytes = 0
        self.may_measure_time = _imports_a_clock(assignment)

    def close(self) -> None:
        self.solutions.close()

    def local(self, namespace: dict[str, Any]) -> Exchange:
        """Trusted code, called in this process through the same border as a student's."""
        responder = Responder(namespace)

        own_chance = None

        def exchange(request: CallRequest) -> bytes:
            nonlocal own_chance
            # As in a kernel, what it draws from torch must not change what the check draws.
            if generator := torch_generator():
                checks_chance = generator.get_state()
                is_fresh = own_chance is None or request.message.startswith(b"[true", 4)
                generator.manual_seed(0) if is_fresh else generator.set_state(own_chance)
            try:
                with (
                    contextlib.chdir(self.solutions.folder),
                    warnings.catch_warnings(action="ignore"),
                ):
                    return responder.answer(request)
            finally:
                if generator:
                    own_chance = generator.get_state()
                    generator.set_state(checks_chance)

        return exchange

    @property
    def reference(self) -> Exchange:
        """For one party to one trial. What leaves nothing behind is worked out only once."""
        local = self.local(self.solutions.reference)
        holds_nothing = not torch_generator()  # or else it keeps at least its place in a stream

        def exchange(request: CallRequest) -> bytes:
            nonlocal holds_nothing
            message = request.message
            if holds_nothing and (reply := self._replies.get(message)) is not None:
                return reply
            reply = local(request)
            holds_nothing = (
                holds_nothing
                and not request.call_back
                and b'{"parcel":' not in message
                and leaves_nothing(reply)
            )
            if holds_nothing and not self.may_measure_time and self._cached_bytes < _CACHE_BYTES:
                self._replies[message] = reply
                self._cached_bytes += len(message) + len(reply)
            return reply

        return exchange

    def trial(self, hidden: bool, student: Exchange, seed: str | None = None) -> Trial:
        values = self.values, self.assignment.choices
        if not hidden:
            return Trial(
                Conversation(student, *values), None, PUBLIC_SEED, self.data, {}, self.terms
            )
        seed = self.assignment.seed if seed is None else seed
        conversations = Conversation(student, *values), Conversation(self.reference, *values)
        return Trial(*conversations, seed, self.data, self.figures, self.terms)

    def terms(self, check: Check) -> Terms:
        if check not in self._terms:
            self._terms[check] = check.learn_terms(self.trial(check.hidden, self.reference))
        return self._terms[check]

    def terms_for_one_run(self, file: Path, name: str) -> Terms:
        """For plain pytest, which cannot run a check again."""
        if file not in self._collected:
            with self.solutions.importable():
                self._collected[file] = {check.item.name: check for check in collect([file])}
        check = self._collected[file][name]
        return Terms(None, None) if check.looks_at_arguments else self.terms(check)
