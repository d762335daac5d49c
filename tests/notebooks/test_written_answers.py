"""A written answer reaches a marker wherever it was typed, and the lesson's text never does."""

import base64
import json
import re
import textwrap
import zipfile
from contextlib import closing
from pathlib import Path

import jupytext
import nbformat
import pytest
from nbconvert import PythonExporter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

from classmark.assignment.assignment import Course
from classmark.assignment.template import Template
from classmark.grading.grader import Grader
from classmark.jobs.autograders import open_autograder
from classmark.notebooks.reading import read_notebook

REPOSITORY = Path(__file__).parents[2]
COURSE = Course.open(REPOSITORY)
ANSWER = "Synthetic answer: each point is its own nearest neighbour, so the score flatters it."
OTHER = "Another synthetic answer, which is long enough to stand by itself in its cell."


class Handout:
    """A notebook to type in. `at` is the index of the cell for the question's answer."""

    def __init__(self, content, at):
        self.document, self.at = json.loads(content), at
        self.cells = self.document["cells"]
        for cell in self.cells:
            cell["source"] = "".join(cell["source"])

    def edit(self, offset, pattern, **changes):
        cell = self.cells[self.at + offset]
        cell.update(source=pattern.replace("@", cell["source"]), **changes)
        return self

    def replace(self, offset, old, new):
        cell = self.cells[self.at + offset]
        assert old in cell["source"]
        cell["source"] = cell["source"].replace(old, new, 1)
        return self

    def insert(self, offset, cell):
        self.cells.insert(self.at + offset, cell)
        return self

    def delete(self, offset):
        del self.cells[self.at + offset]
        return self

    def merge(self, offset):
        following = self.cells.pop(self.at + offset + 1)
        return self.edit(offset, f"@\n\n{following['source']}")

    def after_first_sentence(self, offset, text):
        end = re.search(r"[a-z][.?]\s", self.cells[self.at + offset]["source"])[0]
        return self.replace(offset, end, f"{end}{text} ")

    def saved(self, keep_ids=True, keep_metadata=True):
        cells = [cell if keep_ids else {**cell, "id": ""} for cell in self.cells]
        metadata = self.document["metadata"] if keep_metadata else {}
        return json.dumps({**self.document, "cells": cells, "metadata": metadata}).encode()


ODD_PLACES = {
    "before the prompt": lambda h: h.edit(-1, f"{ANSWER}\n\n@"),
    "after the prompt": lambda h: h.edit(-1, f"@ {ANSWER}"),
    "within the prompt": lambda h: h.after_first_sentence(-1, ANSWER),
    "over the prompt": lambda h: h.edit(-1, ANSWER),
    "over the prompt, with no answer cell": lambda h: h.edit(-1, ANSWER).delete(0),
    "atop the next cell": lambda h: h.edit(1, f"{ANSWER}\n@"),
    "at the foot of the next cell": lambda h: h.edit(1, f"@\n\n{ANSWER}"),
    "in a cell above the prompt": lambda h: h.insert(-1, new_markdown_cell(ANSWER)),
    "in a raw cell above the prompt": lambda h: h.insert(-1, new_raw_cell(ANSWER)),
    "in comments above the prompt": lambda h: h.insert(-1, new_code_cell(f"# {ANSWER}")),
    "in a cell below the next": lambda h: h.insert(2, new_markdown_cell(ANSWER)),
    "at the end of the notebook": lambda h: h.insert(1000, new_markdown_cell(ANSWER)),
}
FAIR_PLACES = {
    "with the label deleted": lambda h: h.edit(0, ANSWER),
    "below the placeholder": lambda h: h.edit(0, f"@\n\n{ANSWER}"),
    "in a raw cell": lambda h: h.edit(0, ANSWER, cell_type="raw"),
    "in comments": lambda h: h.insert(1, new_code_cell(f"# {ANSWER}")),
    "between the prompt and its cell": lambda h: h.insert(0, new_markdown_cell(ANSWER)),
}
MERGED = {
    "merged with the prompt": lambda h: h.edit(0, f"@\n\n{ANSWER}").merge(-1),
    "merged with the next cell": lambda h: h.edit(0, f"@\n\n{ANSWER}").merge(0),
}
PLACES = ODD_PLACES | FAIR_PLACES | MERGED


def bare(text):
    return text.removeprefix("````python\n# ").removesuffix("\n````")


def handouts(template):
    content = template.notebook()
    for at, cell in enumerate(template.cells):
        if (name := template.question_of(cell)) in template.prompts:
            yield name, lambda at=at: Handout(content, at)


def found(template, content, name="x.ipynb"):
    answers, notes = template.written_answers(read_notebook(name, content))
    return {answer.name: bare(answer.text) for answer in answers}, notes


@pytest.fixture(scope="module", params=COURSE.names())
def template(request):
    return Template(COURSE.assignment(request.param))


@pytest.fixture(scope="module")
def knn():
    return Template(COURSE.assignment("knn"))


@pytest.mark.parametrize("intact", [True, False], ids=["as saved", "ids and metadata lost"])
def test_every_place_in_every_assignment(template, intact):
    for name, fresh in handouts(template):
        for place, type_in in PLACES.items():
            handout = fresh()
            following = handout.cells[handout.at + 1]["source"]
            if following in template.prompts.values() and (
                "foot" in place or "below the n" in place
            ):
                continue  # there it answers the next question
            above = handout.cells[handout.at - 2]["id"].removeprefix("answer-")
            if above in template.prompts and ("above the p" in place or "no answer cell" in place):
                handout.edit(-2, f"@\n\n{OTHER}")  # or else it answers that question
            texts, notes = found(template, type_in(handout).saved(intact, intact))
            assert texts[name] == ANSWER, (name, place)
            if place not in MERGED:
                flagged = any(note.attention and name in note.text for note in notes)
                assert flagged == (place in ODD_PLACES), (name, place)


def rewrapped(handout):
    for cell in handout.cells:
        if cell["cell_type"] == "markdown":
            lines = (
                textwrap.fill(line, 40, break_long_words=False, break_on_hyphens=False)
                for line in cell["source"].split("\n")
            )
            cell["source"] = "\r\n".join(lines).replace("*", "_") + "\n"
    return handout


def test_the_lesson_is_no_answer_however_it_was_saved(template):
    blank = dict.fromkeys(template.prompts, "")
    for _, fresh in handouts(template):
        for handout in (
            fresh(),
            rewrapped(fresh()),
            fresh().replace(-1, "points)", "marks)"),
            fresh().merge(-1),
            fresh().merge(0),
            fresh().delete(0),
            fresh().insert(0, fresh().cells[fresh().at - 1]),
            fresh().insert(
                1000, new_code_cell("# see if it has the shape that I think\nprint(X.shape)")
            ),
        ):
            for keep_ids in (True, False):
                assert found(template, handout.saved(keep_ids, False)) == (blank, [])


def test_a_handout_remembers_its_own_wording(own_course):
    """The lesson is rewritten after students have their notebooks."""
    old = Template(Course.open(own_course).assignment("knn"))
    path = own_course / "assignments/knn/lesson.py"
    text = path.read_text("utf-8")
    for sentence in ("Explain both ends of this plot.", "## 7. Real data: units matter"):
        assert sentence in text
        text = text.replace(sentence, "")
    path.write_text(text.replace("# %%", "# %% [markdown]\n# A new start.\n\n# %%", 1), "utf-8")
    new = Template(Course.open(own_course).assignment("knn"))
    assert found(new, old.notebook()) == ({"effect_of_k": "", "effect_of_scale": ""}, [])
    answers = {"effect_of_k": ANSWER, "effect_of_scale": "No."}
    assert found(new, old.notebook(answers)) == (answers, [])
    # Without that record, the missing sentence cannot be told from an answer.
    texts, notes = found(new, Handout(old.notebook(), 0).saved(keep_metadata=False))
    assert "Explain both ends" in texts["effect_of_k"] and notes[0].attention


def test_an_answer_in_two_places_is_shown_whole(knn):
    name, fresh = next(handouts(knn))
    texts, notes = found(knn, fresh().edit(-1, f"@\n\n{ANSWER}").edit(0, OTHER).saved())
    assert texts == {name: f"{ANSWER}\n\n{OTHER}", "effect_of_scale": ""}
    assert [(note.cell, note.attention) for note in notes] == [(fresh().at, False)]


@pytest.mark.parametrize(
    "answer",
    ["1", "因为每个点都是自己的最近邻。", "Why is the accuracy highest at $k = 1$? Overfitting."],
)
def test_short_foreign_and_echoing_answers_in_the_prompt(knn, answer):
    name, fresh = next(handouts(knn))
    assert found(knn, fresh().edit(-1, f"@\n{answer}").saved(False, False))[0][name] == answer


def test_a_picture_pasted_into_the_prompt(knn):
    _, fresh = next(handouts(knn))
    pictures = {n: {"image/png": base64.b64encode(n.encode()).decode()} for n in ("mine", "old")}
    content = fresh().edit(-1, "@\n![](attachment:mine)", attachments=pictures).saved()
    answers, _ = knn.written_answers(read_notebook("x.ipynb", content))
    assert [image.data for image in answers[0].images] == [b"mine"]


def test_comments_at_the_foot_of_the_code_above(knn):
    name, fresh = next(handouts(knn))
    assert fresh().cells[fresh().at - 2]["cell_type"] == "code"
    for keep in (True, False):
        assert found(knn, fresh().edit(-2, f"@\n# {ANSWER}").saved(keep, keep))[0][name] == ANSWER


def test_a_question_that_was_deleted_is_left_to_a_person(knn):
    name, fresh = next(handouts(knn))
    texts, [note] = found(knn, fresh().delete(0).delete(-1).saved())
    assert name not in texts and f"{name} was not found" in note.text


@pytest.mark.parametrize("export", ["percent", "jupyter"])
def test_scripts(knn, export):
    notebook = nbformat.reads(knn.notebook({"effect_of_k": ANSWER}), 4)
    if export == "percent":
        script = jupytext.writes(notebook, "py:percent")
    else:
        script = PythonExporter().from_notebook_node(notebook)[0]
    texts, _ = found(knn, script.encode(), "knn.py")
    assert ANSWER in texts["effect_of_k"] and len(texts["effect_of_k"]) < len(ANSWER) + 30
    assert texts["effect_of_scale"] == ""


@pytest.mark.parametrize("name", ["lda", "soft_set"])
def test_through_grading(name):
    question, fresh = next(handouts(Template(COURSE.assignment(name))))
    with (
        open_autograder(REPOSITORY / "assignments" / name) as autograder,
        closing(Grader(autograder, True)) as grader,
    ):
        for place in ("after the prompt", "over the prompt", "atop the next cell"):
            content = ODD_PLACES[place](fresh()).saved()
            result = grader.grade(lambda content=content: {f"{name}.ipynb": content})
            assert [answer.text for answer in result.answers] == [ANSWER, ""]
            assert any(note.attention and question in note.text for note in result.notes)


def test_through_an_otter_bundle(tmp_path):
    begin, end = "<!-- BEGIN QUESTION -->\n\n", "<!-- END QUESTION -->\n\n"
    placeholder = "_Type your answer here, replacing this text._"
    prompt = "Look at the two scores. Why is the first one higher than the second?"
    cells = [
        new_code_cell("x = 1"),
        new_markdown_cell(begin + prompt),
        new_markdown_cell(placeholder),
        new_markdown_cell(f"{end}## Part two\n\nNow we turn to data that is harder to separate."),
        new_code_cell("y = 2"),
        new_markdown_cell(begin + prompt),
        new_markdown_cell(OTHER),
        new_markdown_cell(end),
    ]
    work = nbformat.writes(new_notebook(cells=cells))
    for folder in ("student", "autograder"):
        (tmp_path / folder).mkdir()
    (tmp_path / "student/hw.ipynb").write_text(work.replace(OTHER, placeholder))
    test = {"name": "q", "points": 1, "suites": [{"cases": [{"code": ">>> x\n1"}]}]}
    with zipfile.ZipFile(bundle := tmp_path / "autograder/hw-autograder.zip", "w") as archive:
        archive.writestr("otter_config.json", "{}")
        archive.writestr("tests/q.py", f"OK_FORMAT = True\ntest = {test!r}")
    with open_autograder(bundle) as autograder, closing(Grader(autograder, True)) as grader:

        def graded(handout):
            result = grader.grade(lambda: {"hw.ipynb": handout.saved(False)})
            assert result.auto == 1
            flagged = any(note.attention for note in result.notes)
            return [bare(answer.text) for answer in result.answers], flagged

        for place, type_in in PLACES.items():
            texts, flagged = graded(type_in(Handout(work, 2)))
            assert texts == [ANSWER, OTHER], place
            assert place in MERGED or flagged == (place in ODD_PLACES), place
        for blank in (
            Handout(work, 2),
            rewrapped(Handout(work, 2)),
            Handout(work, 2).replace(-1, "higher", "larger"),
        ):
            texts, flagged = graded(blank)
            assert (texts[0], flagged) == ("", False)
        echo = "Look at the two scores. The first one is higher than the second."
        assert graded(Handout(work, 2).edit(-1, begin + echo))[0][0] == echo
