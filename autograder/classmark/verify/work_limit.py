"""Stops runaway code by counting its work, so that it stops at the same point on every machine.

Each turn of a loop, call and operation counts as a step, or as more if its result is large.
The few operations that can fill the memory in one step are sized up before they run.
"""

import ast
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from classmark.kit.outcome import Outcome
from classmark.kit.replies import CallRequest, Exchange
from classmark.kit.responder import failure

STEPS_PER_SECOND = 1_000_000  # roughly, for a loop over small arrays
_BYTES_PER_STEP = 200
_MOST_BITS = 1 << 20  # arithmetic on longer integers takes seconds for one step
_LIMIT = "__work_limit__"
_OPERATORS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Pow: "pow",
    ast.LShift: "lshift",
}
_SHAPED = {"zeros", "ones", "empty", "full"}
_SQUARE = {"eye", "identity"}
_COUNTED = {"range", "arange", "linspace", "permutation", "tile", "repeat"}


class TooMuchWork(BaseException):
    """Not an `Exception`, so that the code's own handlers let it through."""


class WorkLimit:
    """Has no limits until they are set, and keeps the most that any one call has needed."""

    def __init__(self) -> None:
        self.max_steps = self.max_bytes = math.inf  # steps for a call, and bytes for one value
        self.steps = self.most_steps = self.most_bytes = 0

    def run(self, code: str, namespace: dict[str, Any], flags: int = 0) -> None:
        tree = ast.fix_missing_locations(_InsertCounting().visit(ast.parse(code)))
        namespace[_LIMIT] = self
        self._start_afresh()
        exec(compile(tree, "<counted>", "exec", flags), namespace)
        self._start_afresh()

    def applied_to(self, exchange: Exchange) -> Exchange:
        def answer(request: CallRequest) -> bytes:
            try:
                return exchange(request)
            except TooMuchWork:
                return failure(Outcome.TIMED_OUT)
            finally:
                self._start_afresh()

        return answer

    def _start_afresh(self) -> None:
        self.most_steps, self.steps = max(self.most_steps, self.steps), 0

    def count(self, value: Any) -> Any:
        self.steps += 1
        kind = type(value)
        if kind is np.ndarray:
            self.steps += value.nbytes // _BYTES_PER_STEP
        elif kind in (list, tuple, str, dict, set):
            self.steps += 8 * len(value) // _BYTES_PER_STEP
        elif kind is int and value.bit_length() > 64:
            self._admit_bits(value.bit_length())
        elif kind.__name__ in ("DataFrame", "Series"):
            self.steps += 50 + 8 * value.size // _BYTES_PER_STEP
        if self.steps > self.max_steps:
            raise TooMuchWork
        return value

    def operate(self, name: str, left: Any, right: Any) -> Any:
        if type(left) is type(right) is np.ndarray:
            if left.shape != right.shape:
                self._admit(math.prod(np.broadcast_shapes(left.shape, right.shape)))
        elif type(left) is type(right) is int:
            if name == "pow" and abs(left) > 1:
                self._admit_bits(left.bit_length() * right)
            elif name == "lshift":
                self._admit_bits(right)
        elif name == "mul":
            for items, times in (left, right), (right, left):
                if isinstance(items, list | tuple | str) and isinstance(times, int | np.integer):
                    self._admit(len(items) * int(times))
        return self.count(getattr(operator, name)(left, right))

    def allocate(self, name: str, make: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        sizes = [_size(arg) for arg in args] or [_size(kwargs.get("shape"))]
        if name in _COUNTED:
            self._admit(max(sizes) * max(getattr(arg, "size", 1) for arg in (1, *args)))
        else:
            self._admit(sizes[0] ** (2 if name in _SQUARE else 1))
        return make(*args, **kwargs)

    def _admit(self, items: int) -> None:
        self.most_bytes = max(self.most_bytes, 8 * items)
        if 8 * items > self.max_bytes:
            raise TooMuchWork

    def _admit_bits(self, bits: int) -> None:
        if bits > _MOST_BITS and self.max_bytes < math.inf:
            raise TooMuchWork
        self.steps += max(bits, 0) // 64


def _size(argument: object) -> int:
    lengths = argument if isinstance(argument, tuple) else (argument,)
    return math.prod(int(n) for n in lengths if isinstance(n, int | np.integer))


def _call_limit(method: str, *args: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Name(_LIMIT, ast.Load()), method, ast.Load()), list(args), [])


class _InsertCounting(ast.NodeTransformer):
    def visit_While(self, node: ast.While | ast.For) -> ast.AST:
        self.generic_visit(node)
        node.body.insert(0, ast.Expr(_call_limit("count", ast.Constant(True))))
        return node

    visit_For = visit_While

    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        node.ifs.insert(0, _call_limit("count", ast.Constant(True)))
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if name := _OPERATORS.get(type(node.op)):
            return _call_limit("operate", ast.Constant(name), node.left, node.right)
        return _call_limit("count", node)

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.stmt]:
        self.generic_visit(node)
        if isinstance(node.target, ast.Name):  # `rows += rows` doubles
            return [node, ast.Expr(_call_limit("count", ast.Name(node.target.id, ast.Load())))]
        return [node]

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        if name in _SHAPED | _SQUARE | _COUNTED:
            sized = _call_limit("allocate", ast.Constant(name), node.func, *node.args)
            sized.keywords = node.keywords
            node = sized
        return _call_limit("count", node)
