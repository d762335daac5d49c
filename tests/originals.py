"""Small otter masters and nbgrader sources, and a course to import them into."""

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell

from classmark.assignment.assignment import Course

code, text, raw = new_code_cell, new_markdown_cell, new_raw_cell


def make_course(root):
    root.mkdir()
    (root / "course.toml").write_text('format = 1\nseed = "a seed for these tests alone"\n')
    return Course.open(root)


def save(path, *cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(new_notebook(cells=list(cells), metadata={"kernelspec": kernel}), path)
    return path


def showing(source, shown):
    """A cell with the output that running it has left."""
    output = new_output("execute_result", {"text/plain": shown}, execution_count=1)
    return code(source, outputs=[output], execution_count=1)


def question(settings, solution, *tests):
    cells = [raw(f"# BEGIN QUESTION\n{settings}"), text("What is asked.")]
    cells += [raw("# BEGIN SOLUTION"), solution, raw("# END SOLUTION")] if solution else []
    cells += [raw("# BEGIN TESTS"), *tests, raw("# END TESTS")] if tests else []
    return [*cells, raw("# END QUESTION")]


def graded(cell, name, points=None, **roles):
    roles = {"grade": points is not None, "solution": False, "task": False} | roles
    cell.metadata.nbgrader = roles | {"grade_id": name, "locked": False, "schema_version": 3}
    if points is not None:
        cell.metadata.nbgrader["points"] = points
    return cell


def solution(source, name="answer"):
    return graded(code(source), name, solution=True)


def checking(source, points=1, name="cell-0123456789abcdef"):
    return graded(code(source), name, points)
