"""A real IPython shell that behaves like a Jupyter kernel to which nobody is listening."""

# IPython has few annotations.
# mypy: disable-error-code="no-untyped-call, no-any-return, arg-type"

import os
from collections.abc import Callable
from types import CodeType
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import StdinNotImplementedError
from IPython.core.formatters import DisplayFormatter
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from classmark.grading.otter import escapes


class _Compiler(CachingCompiler):
    next_name = ""  # used once: a cell magic may run its body as another cell

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> Any:
        name, self.next_name = self.next_name, ""
        return name or super().get_code_name(raw_code, transformed_code, number)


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
    compile: _Compiler
    may_run: Callable[[int], bool]  # asked with the line of each statement
    blocked: Callable[[str], None] | None = None  # None where programs can be started

    @classmethod
    def start(cls) -> "Shell":
        os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"  # closes figures
        config = Config({"HistoryManager": {"enabled": False, "hist_file": ":memory:"}})
        return cls.instance(
            config=config,
            display_page=True,
            compiler_class=_Compiler,
            displayhook_class=_Unprompted,
            display_pub_class=_Unpublished,
        )

    def init_display_formatter(self) -> None:
        self.display_formatter = _Unformatted(parent=self)
        self.configurables.append(self.display_formatter)

    def run_as(self, filename: str, source: str) -> BaseException | None:
        self.compile.next_name = filename
        result = self.run_cell(source, store_history=True)
        return result.error_before_exec or result.error_in_exec

    async def run_code(self, code_obj: CodeType, result: Any = None, **options: Any) -> Any:
        line = next((line for _, _, line in code_obj.co_lines() if line), 1)
        if not self.may_run(line):
            return True  # as after an error
        return await super().run_code(code_obj, result, **options)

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

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        magic = getattr(self.find_cell_magic(magic_name), "__module__", "")
        if self.blocked and magic == "IPython.core.magics.script":
            self.blocked(f"a %%{magic_name} cell")
            return None
        return super().run_cell_magic(magic_name, line, cell)

    def _format_exception_for_storage(
        self, exception: BaseException, *_: Any, **__: Any
    ) -> dict[str, Any]:
        return {"ename": type(exception).__name__, "evalue": "", "traceback": []}

    def _do_nothing(self, *args: Any, **kwargs: Any) -> None:
        pass

    showtraceback = showsyntaxerror = showindentationerror = enable_gui = ask_exit = _do_nothing


def no_input(prompt: object = "") -> str:
    raise StdinNotImplementedError("nobody is there to type while a notebook is graded")
