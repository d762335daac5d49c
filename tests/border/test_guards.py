"""What the border refuses, what it keeps to itself, and how the reference stands in across it."""

from contextlib import ExitStack, closing
from importlib.util import find_spec

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from border.homework import PLAIN, TORCH, TORCH_IMPORTS, function, make_assignment, variants
from classmark.assignment.checks import Checks
from classmark.errors import UserError
from classmark.grading.grader import Grader
from classmark.grading.native.autograder import NativeAutograder
from classmark.jobs.building import build
from classmark.kit.conversation import Conversation, Subject, Terms
from classmark.kit.encoding import Encoder
from classmark.kit.outcome import Outcome
from classmark.kit.replies import Failure
from classmark.kit.responder import Responder
from solved import Solved

NUMPY = "import numpy as np\n"
HIDDEN = {
    "slopes": PLAIN["slopes"],
    "descend": PLAIN["descend"],
    "Layer": PLAIN["Layer"]._replace(check=PLAIN["Layer"].check.partition("assert isin")[0]),
    "fit": variants(
        "fit",
        "x",
        "assert student.fit(np.ones(2)).loss(np.ones(2)) < 0.01",
        "layer = Layer(2) | for _ in range(9): "
        "|     descend(layer.params, {'w': layer.gradient(x)}) | return layer",
    ),
    "steepest": variants(
        "steepest",
        "x",
        "expect(student.steepest(np.array([1.0, 3])), 1)",
        "return np.argmax(slopes(lambda v: (v**2).sum(), x))",
    ),
    "probe": variants(
        "probe",
        "f, x",
        """
        layer, x = student.Layer(2), rng.normal(size=2)
        found = student.probe(lambda _: layer.loss(x), layer.params["w"])
        expect(found, x[1] ** 2)
        """,
        "x[0] = 0 | return f(x)",
    ),
    "use": variants(
        "use",
        "f, spy",
        """
        class Spy:
            _key = "SECRET attribute"

        def f(n):
            while n < 0:
                pass
            assert n != 13, "SECRET message"
            return 1 / n, "SECRET".index(str(n)) if n == 7 else reference.descend

        expect(student.use(f, Spy()), 0.5)
        """,
        "return f(2)[0]",
    ),
}


@pytest.fixture(scope="module")
def open_course(tmp_path_factory):
    with ExitStack() as stack:

        def solved(cases, imports, *packages):
            root = tmp_path_factory.mktemp("course")
            autograder = NativeAutograder(
                make_assignment(root, cases, imports, "test_hidden.py", packages)
            )
            return Solved(autograder, stack.enter_context(closing(Grader(autograder, True))))

        yield solved


@pytest.fixture(scope="module")
def hw(open_course):
    return open_course(HIDDEN, NUMPY)


def test_a_callback_may_call_the_students_code_again(hw):
    assert hw().lost == {}
    assert hw(probe=function("probe", "f, x", "return f(x)")).lost == {"probe": 0}


@pytest.mark.parametrize(
    ("wrong", "spared"),
    [("descend", "fit"), ("slopes", "steepest")],
)
def test_a_stand_in_changes_its_callers_data_and_calls_their_functions(hw, wrong, spared):
    graded = hw(**{wrong: HIDDEN[wrong].wrong[0]})
    assert graded.lost == {wrong: 0} and graded.stand_ins == {spared: (wrong,)}


def test_a_class_that_only_the_check_makes_is_charged_once(hw):
    graded = hw(Layer=hw.stubs["Layer"])
    assert graded.lost == {"Layer": 0} and "probe" in graded.stand_ins


def test_the_objects_of_a_class_that_stands_in_can_be_changed(hw):
    graded = hw(Layer=HIDDEN["Layer"].reference.replace("2 * self.scale", "-self.scale"))
    assert graded.lost == {"Layer": 0} and graded.stand_ins == {"fit": ("Layer",)}


@pytest.mark.slow
@pytest.mark.skipif(not find_spec("torch"), reason="needs torch")
def test_gradients_pass_through_stand_ins(open_course):
    graded = open_course(TORCH, TORCH_IMPORTS, "torch")(
        squared_error=TORCH["squared_error"].wrong[0], Line=TORCH["Line"].wrong[0]
    )
    assert graded.lost == {"squared_error": 0, "Line": 0}


@pytest.mark.slow
@pytest.mark.skipif(not find_spec("torch"), reason="needs torch")
def test_a_stand_in_trains_the_students_own_module(open_course):
    body = "model = Line() | train(model, x, y) | return model"
    cases = TORCH | {"fitted": variants("fitted", "x, y", TORCH["fitted"].check, body)}
    graded = open_course(cases, TORCH_IMPORTS, "torch")(train=TORCH["train"].wrong[0])
    assert graded.lost == {"train": 0} and graded.stand_ins == {"fitted": ("train",)}


def test_what_a_check_passes_gives_away_only_its_results(hw):
    prying = """
    def use(f, spy):
        seen = [f.__code__.co_consts, list(f.__globals__), f.__closure__[0].cell_contents]
        for way in (
            lambda: f(0), lambda: f(7), lambda: f(2)[1].__code__.co_consts, lambda: vars(spy),
            lambda: spy._ask("attribute", "_key"), lambda: spy._ask("attribute", "__class__"),
            lambda: f.__closure__[0].cell_contents("attribute", "__globals__"),
            lambda: f.__closure__[0].cell_contents("copy", None),
        ):
            try:
                seen.append(way())
            except Exception as error:
                seen.append(repr(error))
        print(seen)
        return 0.5
    """
    printed = (graded := hw(use=prying)).result.staff_output
    assert graded.lost == {} and printed.count("AttributeError") == 4 and "ZeroDivision" in printed
    assert "SECRET" not in printed and "0.1" not in printed


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ("f(-1)", Outcome.TIMED_OUT),
        ("while True: f(1)", Outcome.TIMED_OUT),
        ("try: f(13)\nexcept Exception: pass", Outcome.WRONG),
    ],
)
def test_a_misused_callback_costs_only_its_question(hw, body, outcome):
    graded = hw(use=function("use", "f, spy", body, "return 0.5"))
    assert graded.lost == {"use": 0} and graded.result.questions[-1].outcome is outcome


@pytest.mark.parametrize(
    ("check", "advice"),
    [
        ("student.use(reference.Layer(2), 0)", "each other's objects"),
        ("reference.use(student.Layer(2), 0)", "each other's objects"),
        ("assert not np.shares_memory(student.use(x := np.ones(2), 0), x)", "compares memory"),
        ("student.use(log := io.StringIO(), 0)\nassert log.getvalue()", "lend"),
        ("student.use(log := io.StringIO(), 0)\nassert not log.getvalue()", "lend"),
        ("with pytest.warns():\n    student.use(1, 0)", "watches for warnings"),
        ("student.use(threading.Lock(), 0)", "cannot be passed"),
    ],
)
def test_what_cannot_work_is_refused_with_the_way_to_write_it(tmp_path, check, advice):
    use = variants("use", "a, b", check, "hasattr(a, 'write') and a.write('x') | return a")
    cases = {"Layer": HIDDEN["Layer"], "use": use}
    assignment = make_assignment(
        tmp_path, cases, f"import io, threading\n{NUMPY}", "test_hidden.py", ()
    )
    with pytest.raises(UserError, match=advice):
        build(assignment, tmp_path / "dist")


def test_both_sides_get_the_same_new_numbers_and_keep_their_state(tmp_path):
    check = """
    ours, theirs = {}, {}
    for _ in range(3):
        expect(student.walk(rng, theirs), reference.walk(rng, ours))
    """
    body = "state['x'] = state.get('x', 0) + rng.random() | return state['x']"
    case = variants("walk", "rng, state", check, body)
    with closing(
        Checks(make_assignment(tmp_path, {"walk": case}, NUMPY, "test_hidden.py", ()))
    ) as checks:
        answers = [checks.solutions.reference["walk"], lambda rng, state: rng.random()]
        verdicts = [checks.run_local("walk", {"walk": answer})[0] for answer in answers]
    assert [verdict.outcome for verdict in verdicts] == [Outcome.PASSED, Outcome.WRONG]


def test_a_class_that_both_sides_were_given_is_one_class():
    ours, theirs = (type("Node", (), {"value": 3}) for _ in range(2))
    answers = {"Node": theirs, "is_node": lambda node: isinstance(node, theirs) and node.value}
    conversation = Conversation(Responder(answers).answer)
    conversation.own_names, student = {"Node": ours}, Subject(conversation)
    assert student.is_node(ours()) == 3
    assert isinstance(node := student.Node(), ours) and type(node).__name__ == "Node"


def test_a_mapping_in_name_only_stays_behind_and_a_lambda_may_help(tmp_path):
    code = "class Table(collections.UserDict): |     values = 7 | return Table()"
    case = variants("table", "", "assert double(student.table().values) == 14", code)
    imports = "import collections\ndouble = lambda n: 2 * n\n"
    assert build(
        make_assignment(tmp_path, {"table": case}, imports, packages=()), tmp_path
    ).is_dir()


def shared(number, content, changed=True):
    return {"shared": [number, changed, None, content]}


@pytest.mark.parametrize(
    "value",
    [
        [shared(-1, [0]), *(shared(-n - 1, [shared(-n, None, False)] * 9) for n in range(1, 12))],
        shared(1, [shared(1, None, False)]),
        shared(7, [1]),
        shared(-1, None),
        {"parcel": [{"bytes": 0}, []]},
        {"sparse": ["csr_array", [10**12, 2], [], [], []]},
        {"sparse": ["csr_array", [2, 2], [5], [0], [1.0]]},
        {"object": [0, "Thing", None, []]},
    ],
    ids=["vast", "cycle", "number", "unknown", "pickle", "shape", "index", "handle"],
)
def test_a_forged_reply_is_no_result(value):
    conversation = Conversation(lambda _: Encoder(repr).finish(["passed", value, [[1], []]]))
    conversation.begin(Terms(None, None))
    with pytest.raises(Failure, match="not a result"):
        Subject(conversation).f([])


class Box:
    def __init__(self, data):
        self.data = data

    def apply(self, *step):
        apply(self.data, *step)


def apply(data, kind, key, number):
    if kind == "add":
        data[key] += number
    elif kind == "replace":
        data[key] = np.full(2, float(number))
    else:
        data["log"].append(number)


steps = st.tuples(
    st.sampled_from(["add", "replace", "log"]), st.sampled_from("ab"), st.integers(0, 9)
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(["there", "given", "read"]), steps), max_size=8))
def test_shared_data_is_as_it_would_be_in_one_process(story):
    def played(make):
        data = {"a": np.zeros(2), "b": np.ones(2), "log": []}
        box, first = make(data), data["a"]
        for where, step in story:
            box.apply(*step) if where == "there" else apply(
                data if where == "given" else box.data, *step
            )
        return repr([box.data, data, first, box.data is data])

    conversation = Conversation(Responder({"Box": Box}).answer)
    conversation.begin(Terms(None, None))
    assert played(Subject(conversation).Box) == played(Box)
