import io
from contextlib import contextmanager

import pytest
from msgspec.structs import replace
from PIL import Image as Picture
from playwright.sync_api import expect

from browser import PHONE, chromium, open_page
from classmark.results import Image, Result
from reviewing import reviewing
from small_book import OUTLINE, WHY, arrival, graded_book, mark, result, store, tell

MARKUP = '<img src="x" onerror="document.title=1"><script>document.title=1</script>'
STUDENTS = ("s001", "s002", "s003")

expect.set_options(timeout=15_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def book(tmp_path):
    # No formula, which would have every server import matplotlib.
    questions = (*OUTLINE.questions[:2], replace(WHY, prompt="Why **scale**?"))
    with graded_book(tmp_path, STUDENTS, replace(OUTLINE, questions=questions)) as book:
        for student in STUDENTS:
            store(book, student, result(text=f"Text {student[1:]}"))
        yield book


@pytest.fixture
def marking(browser, book, tmp_path):
    @contextmanager
    def marking(**options):
        with reviewing(tmp_path) as server, open_page(browser, **options) as page:
            page.goto(server.address)
            expect(page.locator("#workspace")).to_be_visible()
            page.server = server
            yield page

    return marking


def on_show(page):
    return "s" + page.inner_text("#work .prose").split()[1]


def saved(page):
    expect(page.locator("#saved")).to_have_text("Saved")


def test_a_class_is_marked_by_keyboard_alone(marking, book):
    with marking() as page:
        assert "token" not in page.url
        assert "Synthetic" not in page.content()
        expect(page.locator("#prompt strong")).to_have_text("scale")
        expect(page.locator("#model")).to_contain_text("widest range")
        first = on_show(page)
        page.keyboard.type("1n2n")  # faster than the answers load
        expect(page.locator("#queue option:checked")).to_contain_text("Answer 3")
        last = on_show(page)
        page.keyboard.type("p1,5")
        page.keyboard.press("Escape")
        page.keyboard.type("cfine, 1 flaw")
        page.keyboard.press("Control+Enter")
        expect(page.locator("#progress")).to_have_text("Nothing is left to mark.")
        page.reload()
        expect(page.locator("#comment")).to_have_value("fine, 1 flaw")
        assert sorted(row.manual for row in book.rows()) == [1, 1.5, 2]
        assert (book.row(first).manual, book.row(last).manual) == (2, 1.5)
        for key, points in (("f", "3"), ("0", "0"), ("2", "1")):
            page.keyboard.press(key)
            expect(page.locator("#points")).to_have_value(points)
        page.click("#clear")
        expect(page.locator("#state")).to_have_text("to mark")
    assert book.row(last).unmarked == ("why_scale",)


def test_rubric_items_are_added_edited_and_removed(marking, book):
    for student in STUDENTS:
        mark(book, student, items=(1,))
    with marking() as page:
        page.keyboard.type("aVague")
        page.keyboard.press("Tab")
        page.keyboard.type("-0,5\n")
        expect(page.locator("#items li")).to_have_count(3)
        page.get_by_label("Vague").first.check()
        expect(page.locator("#points")).to_have_value("1.5")
        page.get_by_label("Edit: Wide").click()
        page.click("#item-remove")
        expect(page.locator("#item-error")).to_contain_text("3 of the marks use this item")
        page.fill("#item-points", "1")
        page.keyboard.press("Enter")
        expect(page.locator("#points")).to_have_value("0.5")
        page.get_by_label("Edit: Scaling").click()
        page.click("#item-remove")
        expect(page.locator("#items li")).to_have_count(2)
    assert sorted(row.manual for row in book.rows()) == [0.5, 1, 1]


def test_an_override_shows_the_work_and_needs_a_reason(marking, book):
    store(book, "s003", Result("not a notebook"))
    with marking() as page:
        page.get_by_role("button", name="distance 1 ungraded").click()
        expect(page.locator("#work")).to_contain_text("Could not be graded: not a notebook")
        page.check("#names")
        page.fill("#find", "synthetic S002")
        page.keyboard.press("Enter")
        expect(page.locator("#work")).to_contain_text("expected 5.0, got 25.0")
        expect(page.locator("#work")).to_contain_text("def distance")
        page.fill("#points", "9")
        page.click("#override")
        expect(page.locator("#alert")).to_contain_text("between 0 and 4")
        page.fill("#points", "3")
        page.click("#next")
        expect(page.locator("#alert")).to_contain_text("needs a reason")
        assert book.row("s002").total == 4
        page.fill("#reason", "only the root is missing")
        page.keyboard.press("Enter")
        saved(page)
        expect(page.locator("#changes")).to_contain_text("1 → 3 only the root is missing")
    assert [row.total for row in book.rows()] == [4, 6, None]


def test_neither_another_tab_nor_a_grader_is_overwritten_in_silence(marking, book):
    with marking() as page:
        student = on_show(page)
        other = page.context.new_page()
        other.goto(page.url)
        expect(other.locator("#workspace")).to_be_visible()
        other.keyboard.press("1")
        saved(other)
        page.keyboard.type("2j")
        expect(page.locator("#alert")).to_contain_text("another tab or window. Stored now: 2 / 3")
        assert (book.row(student).manual, on_show(page)) == (2, student)
        page.get_by_text("Save mine instead").click()
        saved(page)
        assert book.row(student).manual == 1

        store(book, student, result(text="Rewritten."))
        page.keyboard.press("f")
        expect(page.locator("#alert")).to_contain_text("graded again")
        expect(page.locator("#work")).to_contain_text("Rewritten.")
        page.get_by_text("Discard my change").click()
        expect(page.locator("#stale")).to_be_visible()
        assert book.row(student).marks["why_scale"].stale
        page.keyboard.press("y")
        expect(page.locator("#state")).to_have_text("marked")
    assert (book.row(student).manual, book.row(student).unmarked) == (1, ())


def test_a_failed_save_is_shown_and_survives_a_restart(marking, book, tmp_path):
    with marking(expected=["ERR_CONNECTION_REFUSED", "403"]) as page:
        student = on_show(page)
        page.server.kill()
        page.server.wait()
        page.keyboard.type("1j")
        expect(page.locator("#alert")).to_contain_text(
            "Not saved. classmark review does not answer"
        )
        page.fill("#comment", "Kept.")
        with reviewing(tmp_path, page.server.port) as server:
            page.goto(server.address)
            page.get_by_text("Try again").click()
            saved(page)
    given = book.row(student).marks["why_scale"]
    assert (given.points, given.comment) == (2, "Kept.")


def test_markup_stays_text_and_the_page_fits_a_phone(marking, book):
    plot = io.BytesIO()
    Picture.new("RGB", (900, 300)).save(plot, "png")
    text = f"{MARKUP} ![a](/remote.png) {'long' * 100}"
    work = result(text=text, images=(Image("image/png", plot.getvalue()),), code=MARKUP)
    tell(book, *(arrival(student, name=MARKUP) for student in STUDENTS))
    for student in STUDENTS:
        store(book, student, work)
        mark(book, student, points=1, comment=MARKUP)
    with marking(viewport=PHONE, color_scheme="dark") as page:
        page.check("#names")
        for part in ("#work .prose", "#queue", "#changes"):
            expect(page.locator(part)).to_contain_text(MARKUP)
        expect(page.locator("img")).to_have_js_property("naturalWidth", 900)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        page.keyboard.press("]")
        expect(page.locator("#work .source")).to_contain_text(MARKUP)
        assert page.locator("img, body script").count() == 0
        assert page.title() == "Nearest neighbours: review"


def test_the_private_file_opens_the_page_and_the_bare_address_does_not(browser, book, tmp_path):
    env = {"BROWSER": "true", "PATH": "/usr/bin:/bin"}
    with (
        reviewing(tmp_path, browser="yes", env=env) as server,
        open_page(browser, expected=["403"]) as page,
    ):
        page.goto(f"http://127.0.0.1:{server.port}/")
        expect(page.locator("#alert")).to_contain_text("Open the whole address")
        (door,) = tmp_path.glob("open-review-*.html")
        page.goto(door.as_uri())
        expect(page.locator("#work")).to_contain_text("Text 00")
