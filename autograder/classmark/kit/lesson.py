"""What a lesson's own cells use in the student's notebook."""

import dis
import inspect
import json
import os
import sys
from pathlib import Path
from types import CodeType, TracebackType
from typing import Any

_ABSENT = object()
_unfinished: dict[str, object] = {}  # what a waiting block should have set, and what it left there


def _names(code: CodeType, *operations: str) -> set[str]:
    found = {step.argval for step in dis.get_instructions(code) if step.opname in operations}
    inner = (_names(c, *operations) for c in code.co_consts if isinstance(c, CodeType))
    return found.union(*inner)


def _reads(code: CodeType, namespace: dict[str, Any]) -> set[str]:
    """The notebook's names that `code` reads, itself or through the notebook's functions."""
    found: set[str] = set()
    queue = [code]
    while queue:
        new = _names(queue.pop(), "LOAD_NAME", "LOAD_GLOBAL") - found
        found |= new
        functions = [f for name in new if inspect.isfunction(f := namespace.get(name))]
        queue += [f.__code__ for f in functions if f.__globals__ is namespace]
    return found


def _open_figures() -> set[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return set(pyplot.get_fignums()) if pyplot else set()


class when_ready:
    """Skip the rest of a block, without a traceback, if it needs an answer that is still a stub.

    Any other error is the student's to see. `changes` names objects that the block works on, such
    as a model that it fits, so that later blocks wait for those too.
    """

    def __init__(self, *changes: str) -> None:
        self.changes = set(changes)

    def __enter__(self) -> None:
        frame = sys._getframe(1)  # a kernel compiles each statement alone, so this is the block
        self.namespace = namespace = frame.f_globals
        self.figures = _open_figures()
        self.sets = _names(frame.f_code, "STORE_NAME")
        reads = sorted(_reads(frame.f_code, namespace) - self.sets)
        values = {name: namespace.get(name, _ABSENT) for name in reads}
        self.blank = [name for name in reads if values[name] is ...]
        self.late = [n for n in reads if n in _unfinished and _unfinished[n] is values[n]]

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> bool:
        if error is not None and not isinstance(error, Exception):
            return False
        if error is None:
            self.late = [name for name in self.late if name not in self.changes]
        else:
            self.blank += [name for name in sorted(self.sets) if self.namespace.get(name) is ...]
        self.sets |= self.changes
        stub = self._stub(traceback) if isinstance(error, NotImplementedError) else ""
        if stub == "<module>":
            print("This cell has a blank. Fill that in, then run it again.")
        elif stub:
            print(f"This cell needs {stub}. Write it, run its cell, then run this one again.")
        elif self.blank:
            print(f"This cell needs {', '.join(self.blank)}. Fill that in, then run it again.")
        elif self.late:
            print(f"This cell needs {self.late[0]}, from an earlier cell that has not finished.")
        else:
            for name in self.sets:
                _unfinished.pop(name, None)
            return False
        for number in _open_figures() - self.figures:  # or they would show as empty frames
            sys.modules["matplotlib.pyplot"].close(number)
        _unfinished.update({name: self.namespace.get(name, _ABSENT) for name in self.sets})
        return True

    def _stub(self, traceback: TracebackType | None) -> str:
        while traceback and traceback.tb_next:
            traceback = traceback.tb_next
        if traceback is None or traceback.tb_frame.f_globals is not self.namespace:
            return ""  # a library's own NotImplementedError
        code = traceback.tb_frame.f_code
        return getattr(code, "co_qualname", code.co_name)  # new in Python 3.11


def in_jupyter() -> bool:
    """Jupyter can be asked to save the notebook; VS Code cannot."""
    return "JPY_SESSION_NAME" in os.environ


def this_notebook(handed_out_as: str) -> str:
    """The open notebook's file, even if it was renamed or copied. Warns of unsaved answers."""
    namespace = vars(sys.modules["__main__"])
    opened = namespace.get("__vsc_ipynb_file__") or namespace.get("__session__") or ""
    names = [
        Path(opened).name,
        handed_out_as,
        *sorted(path.name for path in Path().glob("*.ipynb")),
    ]
    name = next((n for n in names if Path(n).is_file()), handed_out_as)
    if not in_jupyter() and Path(name).is_file():
        cells = json.loads(Path(name).read_bytes())["cells"]
        saved = "".join("".join("".join(cell["source"]) for cell in cells).split())
        for key, value in namespace.items():
            if inspect.isfunction(value) and value.__globals__ is namespace and key[0] != "_":
                try:
                    source = inspect.getsource(value)
                except OSError:
                    continue
                if "".join(source.split()) not in saved:
                    print(f"Your latest {key} is not in {name}. Save, then run this cell again.")
    return name
