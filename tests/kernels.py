"""Running a notebook in a real Jupyter kernel."""

import json
from contextlib import contextmanager

import nbformat
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient

from journey import environment


class OpenNotebook:
    def __init__(self, path, client):
        self.path, self.client, self.cells = path, client, client.nb.cells

    def cell(self, name):
        (found,) = (cell for cell in self.cells if cell.id == name)
        return found

    def run(self, name):
        """What the cell shows. A traceback fails the test."""
        cell = self.cell(name)
        self.client.execute_cell(cell, self.cells.index(cell))
        return shown(cell)

    def run_all(self):
        return {cell.id: self.run(cell.id) for cell in self.cells if cell.cell_type == "code"}

    def evaluate(self, code):
        """Run code in a scratch cell, which is then deleted."""
        self.cells.append(scratch := nbformat.v4.new_code_cell(code))
        try:
            return self.run(scratch.id)
        finally:
            self.cells.pop()

    def save(self):
        nbformat.write(self.client.nb, self.path)


def shown(cell):
    return "\n".join(out.get("text") or out.data.get("text/plain", "") for out in cell.outputs)


@contextmanager
def open_notebook(path, python, scratch):
    """The notebook, with a kernel of that Python in its folder."""
    spec = scratch / "kernels/student/kernel.json"
    spec.parent.mkdir(parents=True, exist_ok=True)
    command = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec.write_text(json.dumps({"argv": command, "display_name": "Student", "language": "python"}))
    specs = KernelSpecManager(kernel_dirs=[str(spec.parents[1])])
    manager = AsyncKernelManager(kernel_name="student", kernel_spec_manager=specs)
    client = NotebookClient(
        nbformat.read(path, 4), manager, timeout=600, startup_timeout=300, record_timing=False
    )
    variables = environment(IPYTHONDIR=scratch / "ipython", MPLBACKEND=None)
    with client.setup_kernel(cwd=str(path.parent), env=variables, cleanup_kc=True):
        yield OpenNotebook(path, client)
