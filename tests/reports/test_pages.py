"""The pages in real Chromium."""

import pytest
from msgspec.structs import replace

from browser import PHONE, chromium, open_page
from classmark.kit.outcome import Outcome
from classmark.reports.write import write_reports
from classmark.results import CheckResult, CodeCell, Note, Result, WrittenAnswer
from reports.classroom import FAULT, NO_ROOT, NOTE, fill, graded, mark, question, submission
from small_book import store

MARKUP = '</script></title><!--<img src=x onerror="document.body.remove()">{{ 7*7 }}&amp;#?%'
COPIED = "\n".join(f"x = x * {n} + {n * n}" for n in range(20)) + f"\n# {MARKUP}"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grades")
    raised = CheckResult("The example", False, 2, Outcome.RAISED, f"ValueError: {MARKUP}")
    marked_up = graded(
        question("vote", 2, Outcome.RAISED, checks=(raised,), code=MARKUP, example=MARKUP),
        answers=(WrittenAnswer("why", MARKUP),),
        notes=(Note(MARKUP, attention=True),),
        code=(CodeCell(1, COPIED),),
        staff_output=MARKUP,
    )
    results = [graded(NO_ROOT)] * 5
    results += [graded(question("vote", 2, Outcome.WRONG, behaviour=way)) for way in "aaaab"]
    results += [
        FAULT,
        Result("no notebook"),
        graded(question("distance", 4, Outcome.BANNED, Outcome.BANNED, behaviour="c")),
        graded(protections=()),
        graded(notes=(NOTE,), code=(CodeCell(1, COPIED.replace("x", "y")),)),
    ]
    results += [graded(protections=("limits",))] + [graded()] * 99
    entries = [(submission(f"s{n}", name=f"Synthetic {n}"), r) for n, r in enumerate(results)]
    entries += [
        (submission(MARKUP, name=f"Zoë {MARKUP}", warnings=(MARKUP,)), marked_up),
    ]
    with fill(folder, entries, absent=["absent #1"]) as book:
        mark(book, MARKUP, "why", 1, comment=MARKUP)
        mark(book, "s20", "why", 3)
        store(book, "s20", replace(graded(), answers=(WrittenAnswer("why", "New."),)))
        return write_reports(book, folder).as_uri()


@pytest.fixture
def page(browser, index):
    with open_page(browser, offline=True) as page:
        page.goto(index)
        yield page


def roster(page):
    return page.locator("#roster tbody th > :first-child").all_text_contents()


def test_attention_comes_first_and_counts_each_kind(page):
    assert page.locator("h2").first.text_content() == "Needs attention"
    kinds = page.locator("#attention h3").all_text_contents()
    counts = page.locator("#attention summary .pill").all_text_contents()
    assert list(zip(kinds, map(int, counts), strict=True)) == [
        ("Grader faults", 1),
        ("Could not be graded", 1),
        ("Graded with weak confinement", 2),
        ("Check who handed in, or when", 1),
        ("Answers changed after marking", 1),
        ("Banned libraries", 1),
        ("Notes from the grader", 2),
        ("Waiting for marks", 112),
        ("Nothing handed in", 1),
        ("Similar pairs", 1),
    ]
    assert sum(map(int, page.locator(".histogram span").all_text_contents())) == 114


def test_groups_of_wrong_answers_lead_to_their_students(page):
    assert page.locator("#unknown .group b").all_text_contents() == [
        "1 student",
        "4 students",
        "1 student",
        "1 student",
    ]
    page.click("#mistakes [data-rows]")
    assert roster(page) == [f"Synthetic {n}" for n in range(5)]
    page.click("#filter")
    assert len(roster(page)) == 100
    page.click("#more")
    assert len(roster(page)) == 117


def test_the_roster_works_by_keyboard(page):
    page.locator("#roster th button", has_text="Total").press("Enter")
    assert roster(page)[:2] == ["Synthetic 0", "Synthetic 1"]  # no score is not the lowest score
    page.keyboard.press("Enter")
    assert roster(page)[0] == "Synthetic 20"
    page.keyboard.type("/no notebook")
    assert roster(page) == ["Synthetic 11"]
    page.fill("#search", "absent")
    assert roster(page) == ["absent #1"] and not page.locator("#roster tbody a").count()
    page.fill("#search", "Zoë")
    page.locator("#roster tbody a").press("Enter")
    page.wait_for_url("**/students/*")
    assert page.text_content("h1") == f"Zoë {MARKUP}"


def test_code_stands_beside_its_failed_checks(page):
    page.click("#mistakes .who a")
    checks, code = (page.locator(f"#q-distance .{part}") for part in ("checks", "code"))
    assert "expected 5, got 25" in checks.inner_text()
    assert "return abs(a - b)" in code.inner_text()
    left, right = checks.bounding_box(), code.bounding_box()
    assert left["x"] + left["width"] <= right["x"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_markup_stays_text_and_every_page_fits_a_phone(browser, index, scheme):
    def look(page, times):
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        assert page.inner_text("body").count(MARKUP) >= times
        assert page.locator("img[onerror]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert (int(paper[4:].split(",")[0]) < 64) == (scheme == "dark")

    with open_page(browser, viewport=PHONE, color_scheme=scheme) as page:
        page.goto(index)
        page.fill("#search", "zoe")
        look(page, 8)
        page.click("#similar a[href^=pairs]")
        page.wait_for_url("**/pairs/*")
        look(page, 3)
        assert page.locator("mark").count() == 40
        page.click("h2 a:has-text('Zoë')")
        page.wait_for_url("**/students/*")
        look(page, 10)
        page.click("text=The student's copy")
        page.wait_for_url("**/feedback/*")
        look(page, 8)
