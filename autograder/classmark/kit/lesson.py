"""What a lesson's own cells use in the student's notebook."""

import inspect
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_waiting: set[str] = set()


@contextmanager
def when_ready() -> Iterator[None]:
    """Skip the rest of a block, without a traceback, if it needs an answer that is still a stub."""
    try:
        yield
    except NotImplementedError as error:
        name = (
            inspect.getinnerframes(error.__traceback__)[-1].function if error.__traceback__ else ""
        )
        _waiting.add(name)
        print(f"This cell needs {name}. Write it, run its cell, then run this one again.")
    except Exception as error:
        blank = [n for n, v in vars(sys.modules["__main__"]).items() if v is ... and n[0] != "_"]
        if blank and "ellipsis" in str(error).lower():
            print(f"This cell needs {', '.join(blank)}. Fill that in, then run this one again.")
        elif isinstance(error, NameError) and (_waiting or blank):
            print(f"This cell needs {error.name}, from an earlier cell that has not finished yet.")
        else:
            raise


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
