"""One bug is charged once, whether it is in a function, a class or a variable."""

import pytest

from solved import Graders

WRONG_WET = "wet = rain[rain['mm'] > 1].copy()"
WRONG_CENTRE = "class Centre:\n    def fit(self, values): self.middle = 0; return self"


@pytest.mark.parametrize(
    "bug",
    ["return 0", "raise ValueError", pytest.param("while True: pass", marks=pytest.mark.slow)],
)
def test_a_variable_from_a_wrong_function(shipped, bug):
    graded = shipped.lab(
        "found = slow_sum(rain['mm'].values)\nlevel = found / 5",
        level="",
        slow_sum=f"def slow_sum(values):\n    {bug}",
    )
    assert (graded.lost, graded.stand_ins) == ({"slow_sum": 0}, {"level": ("slow_sum",)})


def test_a_variable_with_a_bug_of_its_own_as_well(shipped):
    graded = shipped.lab("level = slow_sum([14]) / 4", level="", slow_sum="slow_sum = len")
    assert graded.lost == {"slow_sum": 0, "level": 0}
    assert shipped.lab(wet=WRONG_WET, totals="totals = wet").lost == {"wet": 0, "totals": 0}


@pytest.mark.parametrize("wet", [WRONG_WET, "wet = rain[rain.millimetres > 0]", "wet = ..."])
def test_a_variable_from_a_wrong_variable(shipped, wet):
    totals = "wet['copy'] = wet['mm']\ntotals = wet.groupby('place')['copy'].sum()"
    graded = shipped.lab(wet=wet, totals=totals)
    assert (graded.lost, graded.stand_ins) == ({"wet": 0}, {"totals": ("wet",)})


@pytest.mark.parametrize(
    ("wet", "totals"),
    [
        (f"{WRONG_WET}\nby_place = wet.groupby('place')", "by_place"),
        ("df = rain[rain['mm'] > 1]\nwet = df.copy()", "df.groupby('place')"),
        ("df = rain[rain['mm'] > 1]\nwet = df", "df.groupby('place')"),
        (f"{WRONG_WET}\nwet.to_csv('wet.csv')", "pd.read_csv('wet.csv').groupby('place')"),
    ],
)
def test_a_slip_that_travels_under_another_name(shipped, wet, totals):
    graded = shipped.lab(wet=wet, totals=f"totals = {totals}['mm'].sum()")
    assert (graded.lost, graded.flagged) == ({"wet": 0}, "")


def test_a_slip_that_no_stand_in_reaches_goes_to_a_person(shipped):
    graded = shipped.lab(
        wet=WRONG_WET, totals="totals = rain[rain['mm'] > 1].groupby('place').mm.sum()"
    )
    assert "totals could not be graded with a correct wet" in graded.flagged
    graded = shipped.lab(
        Centre=f"{WRONG_CENTRE}\n    def less(self, values): return values - self.middle",
        centred="def centred(values): return Centre().fit(values).less(values)",
    )
    assert "centred could not be graded with a correct Centre" in graded.flagged
    assert "AttributeError" not in graded.feedback


def test_what_an_answers_own_cell_redefines_gets_no_stand_in(shipped):
    graded = shipped.lab(totals=f"{WRONG_WET}\ntotals = wet.groupby('place')['mm'].sum()")
    assert graded.lost == {"totals": 0}
    own_version = (
        f"{WRONG_CENTRE}\ndef centred(values): return values - Centre().fit(values).middle"
    )
    assert shipped.lab(centred=own_version).lost == {"centred": 0}


def test_the_lessons_data_is_no_copy_of_a_wrong_answer(shipped):
    graded = shipped.lab(
        wet="wet = rain", level="level = rain['mm'].sum() / (len(rain) + 1) + 0 * len(wet)"
    )
    assert graded.lost == {"wet": 0, "level": 0}


def test_a_variable_that_a_function_sets(shipped):
    totals = "def go():\n    global totals\n    totals = wet.groupby('place')['mm'].sum()\ngo()"
    assert shipped.lab(wet=WRONG_WET, totals=totals).lost == {"wet": 0}


def test_a_class_under_an_alias_made_earlier(shipped):
    answer = "def centred(values, model=Centre): return values - model().fit(values).middle"
    assert shipped.lab(Centre=WRONG_CENTRE, centred=answer).lost == {"Centre": 0}


def test_a_function_that_stands_in_gives_no_hidden_value_away(tmp_path):
    with Graders(tmp_path) as graders:
        with (tmp_path / "solutions/lab/reference.py").open("a") as reference:
            reference.write("level = slow_sum(rain['mm'].values) / 5\n")
        graded = graders.lab(
            slow_sum="def slow_sum(values): return 0",
            level="level = slow_sum(rain['mm'].values) / 5",
            totals="totals = [0] * int(100 * slow_sum(rain['mm'].values) + 1)",
        )
    assert "1401" in str(graded.result)
    assert "1401" not in graded.feedback


def test_remedies_combine(shipped):
    """It takes the whole lesson, a stand-in, and ending a cell at its error."""
    level = "level = slow_sum(rain['inches'].values) * 25.4 / 5\n1 / 0\nlevel = 0"
    graded = shipped.lab(level=level, slow_sum="def slow_sum(values): raise KeyError")
    assert graded.lost == {"slow_sum": 0}


def test_the_references_value_is_never_shown(shipped):
    graded = shipped.lab(wet="wet = rain[:0]", totals="totals = [0] * (100 * len(wet) + 1)")
    assert graded.stand_ins == {"totals": ("wet",)}
    assert "401" not in graded.feedback
    assert "401" in str(graded.result)


def test_what_builds_on_a_wrong_class(shipped):
    level = "model = Centre()\nmodel.fit(rain['mm'].values)\nlevel = model.middle"
    graded = shipped.lab(Centre=WRONG_CENTRE)
    assert (graded.lost, graded.stand_ins) == ({"Centre": 0}, {"centred": ("Centre",)})
    copying = "import copy\ndef centred(v): return v - copy.deepcopy(Centre()).fit(v).middle"
    assert shipped.lab(Centre=WRONG_CENTRE, centred=copying).lost == {"Centre": 0}
    # The lesson asks for `level` first, so a correct Centre might be doing its work.
    assert shipped.lab(level, level="", Centre=WRONG_CENTRE).lost == {"Centre": 0, "level": 0}


def test_a_class_that_stands_in_shows_nothing_of_the_reference(shipped):
    prying = """
    def centred(values):
        model, found = Centre().fit(values), []
        for thing, attribute in [(model, "middle"), (model, "__dict__"), (Centre, "__init__"),
                                 (model.fit, "__code__"), (model.tools, "read_csv")]:
            try:
                thing._conversation.ask("attribute", thing, "", details=[attribute])
                found.append(attribute)
            except AttributeError:
                pass
        for action, thing, details in [("special", model.tools, ["__repr__"]), ("get", "pd", []),
                                       ("set", model, ["_x"]), ("plot", model, [])]:
            try:
                found.append(model._conversation.ask(action, thing, "", (1,), details=details))
            except Exception:
                pass
        return values - model.middle if found == ["middle"] else found
    """
    assert shipped.lab(Centre=WRONG_CENTRE, centred=prying).lost == {"Centre": 0}
