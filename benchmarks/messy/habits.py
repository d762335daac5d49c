"""Ways of writing an answer that leave it as right as it was, but tie it to other cells.

Most of them also add a later cell that cuts the tie, which in Jupyter costs nothing.
"""

import ast
import copy
from collections.abc import Callable

from answers import Answer, Definition, names_read, set_docstring, witnesses_of
from work import Work

# A whole number that the lesson's first cells settle, and what students do to its variable later.
LESSON_FACTS = {
    "knn": ("len(species)", 3, ["species.append('other')", "species = iris['species']"]),
    "perceptron": ("X_easy.shape[1]", 2, ["X_easy = X_easy[:, :1]", "del X_easy"]),
    "lda": ("len(gap)", 2, ["gap = 0.5", "gap = np.append(gap, 1)"]),
    "naive_bayes": ("len(features)", 4, ["features.pop()", "features = X_iris"]),
    "soft_set": ("iris.shape[1]", 5, ["iris['guess'] = 0", "iris.pop('species')"]),
    "evaluation": ("X.ndim", 2, ["X = X[:, 0]", "for X in range(3):\n    print(X)"]),
    "parcels": ("len(towns)", 3, ["towns.remove('Cork')", "towns += ['Oslo']"]),
}
SLOW = (
    "time.sleep(3)",
    "time.sleep(3)",
    "began = time.process_time()\n    while time.process_time() < began + 3:\n        pass",
)


def _right_code(work: Work) -> list[Answer]:
    return work.some(["function", "class"], ["right"])


def _fresh(work: Work, *names: str) -> str:
    """One of the names, which no function of the answers uses for a local or a parameter."""
    parts = [n for a in work.answers.values() for node in a.body for n in ast.walk(node)]
    taken = {n.arg for n in parts if isinstance(n, ast.arg)}
    taken |= {n.id for n in parts if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return work.pick(*([name for name in names if name not in taken] or [f"my_{names[0]}"]))


def _lift_number(work: Work, spelling: Callable[[int], str]) -> tuple[Answer, int] | None:
    """Spell one whole number of a right answer in another way."""
    for answer in _right_code(work):
        parts = list(ast.walk(answer.body[-1]))
        inside = [n for f in parts if isinstance(f, ast.FunctionDef) for n in f.body]
        numbers = [
            part
            for statement in inside
            for part in ast.walk(statement)
            if isinstance(part, ast.Constant) and type(part.value) is int
        ]
        # With another number, a `while` loop might never end.
        if numbers and not any(isinstance(part, ast.While) for part in parts):
            number = work.rng.choice(numbers)
            value = int(ast.unparse(number))
            _Replace(number, spelling(value)).visit(answer.body[-1])
            answer.witnesses.append(f"{spelling(value)} == {value}")
            return answer, value
    return None


class _Replace(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: str) -> None:
        self._old, self._new = old, ast.parse(new, mode="eval").body

    def visit(self, node: ast.AST) -> ast.AST:
        return self._new if node is self._old else self.generic_visit(node)


def _move_body(answer: Answer, name: str, called_as: str) -> ast.FunctionDef | None:
    """Make the answer call a helper that holds its old body, and return the helper."""
    function = answer.body[-1]
    if not isinstance(function, ast.FunctionDef):
        return None
    helper = copy.deepcopy(function)
    helper.name, helper.decorator_list = name, []
    set_docstring(helper, f"Does the work of {answer.question}.")
    arguments = ", ".join(argument.arg for argument in function.args.args)
    kept = function.body[: ast.get_docstring(function) is not None]
    function.body = kept + ast.parse(f"return {called_as}({arguments})").body
    return helper


def _stands_alone(answer: Answer) -> bool:
    """Whether its cell would run as a module of its own."""
    return not (answer.calls or answer.witnesses)


def helpers_of_one_name(work: Work) -> None:
    name = _fresh(work, "helper", "dist", "compute", "step")
    for answer in work.some(["function"], ["right", "wrong"])[: work.rng.randint(2, 3)]:
        if name not in names_read(*answer.body) and (helper := _move_body(answer, name, name)):
            answer.body.insert(-1, helper)


def helper_named_like_the_lesson(work: Work) -> None:
    name = _fresh(work, *sorted(work.release.lesson_names() - {"_"}))
    for answer in work.some(["function"], ["right"])[:1]:
        if name not in names_read(*answer.body) and (helper := _move_body(answer, name, name)):
            answer.body.insert(-1, helper)
            work.below(answer.question, f"print({work.pick(*sorted(work.release.lesson_names()))})")


def helper_in_a_file(work: Work) -> None:
    for answer in work.some(["function"], ["right"]):
        if not _stands_alone(answer):
            continue
        module, imported = f"my_{answer.question}", work.chance(0.6)
        called_as = f"{module}.solve" if imported else "solve"
        if helper := _move_body(answer, "solve", called_as):
            support, answer.body = [*answer.body[:-1], helper], answer.body[-1:]
            answer.witnesses += witnesses_of(support) if not imported else []
            answer.witnesses.append(f"docstring_of({called_as}) == {ast.get_docstring(helper)!r}")
            text = "\n\n".join(map(ast.unparse, support))
            load = f"import {module}" if imported else f"%run {module}.py"
            work.above(answer.question, f"%%writefile {module}.py\n{text}", load)
            if work.chance(0.6):
                again = f"import importlib\nimportlib.reload({module})" if imported else load
                other = f"%%writefile {module}.py\ndef solve(*arguments):\n    return 0"
                work.below(answer.question, other, *[again][: work.rng.randint(0, 1)])
        return


def global_constant(work: Work) -> None:
    name = _fresh(work, "axis", "n", "i", "N", "size", "power", "value")
    if lifted := _lift_number(work, lambda _: name):
        answer, value = lifted
        setting = work.pick(
            f"{name} = {value}",
            f"{name} = 0\nfor _ in range({value}):\n    {name} += 1",
            f"def set_up():\n    global {name}\n    {name} = {value}\n\nset_up()",
            f"%time {name} = {value}",
            f"print({name} := {value})",
            f"globals().update({name}={value})",
        )
        if work.chance(0.2):
            work.below(answer.question, setting)  # so it is right only from there on
            return
        work.above(answer.question, setting)
        reuse = work.pick(
            f"import matplotlib.pyplot as plt\nfig, {name} = plt.subplots(figsize=(1, 1))",
            f"for {name} in range(9):\n    pass",
            f"{name} += 1",
            f"{name} = 'done'",
            f"del {name}",
            f"%reset_selective -f ^{name}$",
            f"def experiment():\n    global {name}\n    {name} = 7\n\nexperiment()",
        )
        work.below(answer.question, reuse)


def settings_changed_in_place(work: Work) -> None:
    name = _fresh(work, "settings", "config", "options")
    if lifted := _lift_number(work, lambda _: f"{name}['n']"):
        answer, value = lifted
        filling = work.pick(
            f"{name}['n'] = {value}",
            f"print({name}.setdefault('n', {value}))",
            f"same = {name}\nsame.update(n={value})",
            f"def fill(table):\n    table['n'] = {value}\n\nfill({name})",
        )
        work.above(answer.question, f"{name} = {{}}", filling)
        change = work.pick(
            f"{name}['n'] += 1",
            f"{name}.clear()",
            f"trial = {name}\ntrial['n'] = 5",
            f"print({name}.pop('n'))",
        )
        work.below(answer.question, change)


def number_from_the_lesson(work: Work) -> None:
    fact, worth, changes = LESSON_FACTS[work.release.name]
    (variable,) = names_read(ast.parse(fact)) - {"len"}
    if _fresh(work, variable) != variable:
        return
    if lifted := _lift_number(work, lambda value: f"{fact} - {worth - value}"):
        work.below(lifted[0].question, work.pick(*changes, "pass"))


def number_from_a_file(work: Work) -> None:
    path = work.pick("number.txt", "saved.txt")
    if lifted := _lift_number(work, lambda _: f"int(open({path!r}).read())"):
        answer, value = lifted
        writings = [
            f"%%writefile {path}\n{{}}",
            f"with open({path!r}, 'w') as file:\n    print({{}}, file=file)",
            f"np.savetxt({path!r}, [{{}}], fmt='%d')",
        ]
        work.above(answer.question, work.pick(*writings).format(value))
        removal = f"import os\nos.remove({path!r})"
        work.below(answer.question, work.pick(*writings, removal, "pass").format(value + 1))


def number_from_an_output(work: Work) -> None:
    name = _fresh(work, "last", "found")
    if lifted := _lift_number(work, lambda _: name):
        work.above(lifted[0].question, f"{lifted[1] + 5} - 5", f"{name} = _")


def number_from_slow_training(work: Work) -> None:
    if lifted := _lift_number(work, lambda _: "learned[0]"):
        training = f"def train_up():\n    {work.pick(*SLOW)}\n    learned.append({lifted[1]})"
        cells = [f"import time\n\nlearned = []\n\n{training}", "history = train_up()"]
        work.above(lifted[0].question, *cells)


def counts_its_calls(work: Work) -> None:
    for answer in work.some(["function"], ["right"])[:1]:
        function = answer.body[-1]
        assert isinstance(function, ast.FunctionDef)
        name, start, step = work.rng.choice(
            [("calls", "0", "global calls\ncalls += 1"), ("log", "[]", "log.append(1)")]
        )
        if name not in ast.unparse(function):
            function.body[1:1] = ast.parse(step).body
            answer.witnesses.append(f"type({name}) is type({start})")
            work.above(answer.question, f"{name} = {start}")
            work.below(answer.question, work.pick(f"del {name}", f"{name} = str({name})", name))


def decorated(work: Work) -> None:
    for answer in work.some(["function"], ["right", "wrong"])[:1]:
        assert isinstance(answer.body[-1], Definition)
        answer.body[-1].decorator_list.append(ast.Name("traced", ast.Load()))
        decorator = (
            "import functools\n\ndef traced(function):\n    @functools.wraps(function)\n"
            "    def wrapper(*args, **kwargs):\n        return function(*args, **kwargs)\n"
            "    return wrapper"
        )
        work.above(answer.question, decorator)


def imported_by_short_name(work: Work) -> None:
    for answer in _right_code(work):
        uses = [
            node
            for node in ast.walk(answer.body[-1])
            if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "np"
        ]
        if uses and _fresh(work, (use := work.rng.choice(uses)).attr) == use.attr:
            _Replace(use, use.attr).visit(answer.body[-1])
            answer.witnesses.append(f"{use.attr} is imported('numpy.{use.attr}')")
            work.above(answer.question, f"from numpy import {use.attr}")
            work.below(answer.question, work.pick("from math import *", f"{use.attr} = [1, 2]"))
            return


def variable_in_steps(work: Work) -> None:
    for answer in work.some(["variable"], ["right"])[:1]:
        name, last = answer.question, answer.body[-1]
        assert isinstance(last, ast.Assign)
        value = ast.unparse(last.value)
        steps, result = work.rng.choice(
            [
                ([value], "_"),
                ([f"%time result = {value}"], "result"),
                ([f"%%capture\nresult = {value}\nprint(result)"], "result"),
                (["results = []", f"results.append({value})"], "results[-1]"),
                (
                    [f"pd.to_pickle({value}, 'result.pkl')"],
                    "pd.read_pickle('result.pkl')",
                ),
            ]
        )
        work.insert(work.cells.index(work.cell("answer", name)), *steps)
        last.value = ast.parse(result, mode="eval").body
        work.below(name, work.pick("result = None", "results = []", "pass"))


HABITS: dict[Callable[[Work], None], float] = {
    helpers_of_one_name: 5,
    helper_named_like_the_lesson: 3,
    helper_in_a_file: 3,
    global_constant: 6,
    settings_changed_in_place: 3,
    number_from_the_lesson: 3,
    number_from_a_file: 2,
    number_from_an_output: 1,
    number_from_slow_training: 0.5,
    counts_its_calls: 2,
    decorated: 1,
    imported_by_short_name: 2,
    variable_in_steps: 5,
}
