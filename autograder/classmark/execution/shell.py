"""A real IPython shell that behaves like a Jupyter kernel to which nobody is listening."""

# IPython has few annotations.
# mypy: disable-error-code="no-untyped-call, no-any-return, arg-type"

import builtins
import contextlib
import linecache
import re
from collections.abc import Callable
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import StdinNotImplementedError
from IPython.core.formatters import DisplayFormatter
from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult, InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from classmark.execution import escapes
from classmark.execution.orders import RunStatement
from classmark.kit.responder import cell_filename

_AWAITS = re.compile(r"\b(await|async|asyncio|create_task)\b")
_OWN_LOOP = re.compile(r"asyncio\.run\(|run_until_complete\(")


class _Unformatted(DisplayFormatter):
    """Tables and plots are not drawn, which is most of what a kernel spends on a notebook."""

    def format(self, obj: Any, include: Any = None, exclude: Any = None) -> Any:
        # otter picks an emoji for a passed check, which moves `random` on for the next cell.
        if type(obj).__module__.startswith("otter.test_files.") and self.formatters:
            getattr(obj, "_repr_html_", str)()
        return {}, {}


class _Unprompted(DisplayHook):
    def write_output_prompt(self) -> None:
        pass


class _Unpublished(DisplayPublisher):
    def publish(self, *args: Any, **kwargs: Any) -> None:
        pass

    def clear_output(self, wait: bool = False) -> None:
        pass


class Shell(InteractiveShell):
    blocked: Callable[[str], None] | None = None  # None where programs can be started
    _cell: int | None = None  # the one that is running

    @classmethod
    def start(cls) -> "Shell":
        shell = cls.instance(
            config=Config({"HistoryManager": {"enabled": False, "hist_file": ":memory:"}}),
            display_page=True,
            displayhook_class=_Unprompted,
            display_pub_class=_Unpublished,
        )
        # Checks call the notebook's functions between cells, and those may `display` things too.
        shell.builtin_trap.__enter__()
        shell.display_trap.__enter__()
        builtins.input = _no_input
        return shell

    def init_display_formatter(self) -> None:
        self.display_formatter = _Unformatted(parent=self)
        self.configurables.append(self.display_formatter)

    def run_statement(self, statement: RunStatement) -> BaseException | None:
        """What `run_cell` does, but a statement at a time, so that each has its own fate."""
        filename, text = cell_filename(statement.cell), statement.text
        if statement.cell != self._cell:
            self.end_cell()
            self._cell = statement.cell
            self._awaits = bool(_AWAITS.search("".join(linecache.getlines(filename))))
            if statement.prompt:  # cells may have been skipped
                self.execution_count += statement.prompt - self.displayhook.prompt_count
            self.events.trigger("pre_execute")
            self.events.trigger("pre_run_cell", _about(statement.text))
        above = "\n" * (statement.line - 1)  # so that its lines have the cell's numbers
        try:
            python = self.transform_cell(text) if statement.is_raw else text
            tree: Any = self.compile.ast_parse(above + python, filename)
        except SyntaxError as error:
            # otter's seed, which is in line 0, is no part of what the student sees.
            error.filename, error.lineno = filename, (error.lineno or 1) - (statement.line == 0)
            return error
        except (ValueError, MemoryError, RecursionError) as error:
            return error
        shows = statement.is_last and not text.rstrip().endswith(";")
        result = ExecutionResult(None)
        running = self.run_ast_nodes(
            tree.body, filename, "last_expr" if shows else "none", self.compile, result
        )
        # Jupyter always has an event loop running. Starting one is slow, so only such cells get it.
        if self._awaits and not _OWN_LOOP.search(text):
            self.loop_runner(running)
        else:
            with contextlib.suppress(StopIteration):
                running.send(None)
        return result.error_before_exec or result.error_in_exec

    def end_cell(self) -> None:
        """Among other things, this closes the cell's figures."""
        if self._cell is not None:
            self._cell = None
            self.execution_count += 1
            self.events.trigger("post_execute")

    def system(self, cmd: str) -> None:
        if not self.blocked:
            return self.system_piped(cmd)
        command = self.var_expand(cmd, depth=1)
        if not (escapes.only_talks(command) or escapes.emulate(command)):
            self.blocked(f"the command `{command}`")

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        if not self.blocked:
            return super().getoutput(cmd, split, depth + 1)
        self.blocked(f"the command `{cmd}`")
        return SList() if split else ""

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        return super().run_line_magic(magic_name, _once(magic_name, line), _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        magic = getattr(self.find_cell_magic(magic_name), "__module__", "")
        if self.blocked and magic == "IPython.core.magics.script":
            self.blocked(f"a %%{magic_name} cell")
            return None
        return super().run_cell_magic(magic_name, _once(magic_name, line), cell)

    def ask_exit(self) -> None:
        raise SystemExit

    def _do_nothing(self, *args: Any, **kwargs: Any) -> None:
        pass

    showtraceback = showsyntaxerror = showindentationerror = enable_gui = _do_nothing


def _about(text: str) -> ExecutionInfo:
    return ExecutionInfo(text, False, False, True, None)


def _once(magic_name: str, line: str) -> str:
    """Left to itself, %timeit repeats its code for many seconds, and nobody reads the result."""
    chooses_repeats = line.lstrip().startswith(("-n", "-r"))
    return f"-n1 -r1 {line}" if magic_name == "timeit" and not chooses_repeats else line


def _no_input(prompt: object = "") -> str:
    raise StdinNotImplementedError("nobody is there to type while a notebook is graded")
