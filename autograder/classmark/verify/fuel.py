"""Stops runaway code by counting its work, so that it stops at the same point on every machine.

Each turn of a loop, call and operation burns a unit of fuel, and more if its result is large.
The few operations that can fill the memory in one step are sized up before they run.
"""

import ast
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from classmark.kit.outcome import Outcome
from classmark.kit.responder import failure
from classmark.kit.subject import Exchange

UNITS_PER_SECOND = 1_000_000  # roughly, for a loop over small arrays
_BYTES_PER_UNIT = 200
_MOST_BITS = 1 << 20  # arithmetic on longer integers takes seconds for one step
_TANK = "__tank__"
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


class OutOfFuel(BaseException):
    """Not an `Exception`, so that the code's own handlers let it through."""


class Tank:
    """Has no limits until they are set, and keeps the most that any one call has needed."""

    def __init__(self) -> None:
        self.capacity = self.room = math.inf  # units for a call, and bytes for one value
        self.burnt = self.most_burnt = self.largest = 0

    def run(self, code: str, namespace: dict[str, Any], flags: int = 0) -> None:
        tree = ast.fix_missing_locations(_Meter().visit(ast.parse(code)))
        namespace[_TANK] = self
        self._refill()
        exec(compile(tree, "<metered>", "exec", flags), namespace)
        self._refill()

    def metered(self, exchange: Exchange) -> Exchange:
        def answer(request: bytes) -> bytes:
            try:
                return exchange(request)
            except OutOfFuel:
                return failure(Outcome.TIMED_OUT)
            finally:
                self._refill()

        return answer

    def _refill(self) -> None:
        self.most_burnt, self.burnt = max(self.most_burnt, self.burnt), 0

    def burn(self, value: Any) -> Any:
        self.burnt += 1
        kind = type(value)
        if kind is np.ndarray:
            self.burnt += value.nbytes // _BYTES_PER_UNIT
        elif kind in (list, tuple, str, dict, set):
            self.burnt += 8 * len(value) // _BYTES_PER_UNIT
        elif kind is int and value.bit_length() > 64:
            self._hold_bits(value.bit_length())
        elif kind.__name__ in ("DataFrame", "Series"):
            self.burnt += 50 + 8 * value.size // _BYTES_PER_UNIT
        if self.burnt > self.capacity:
            raise OutOfFuel
        return value

    def operate(self, name: str, left: Any, right: Any) -> Any:
        if type(left) is type(right) is np.ndarray:
            if left.shape != right.shape:
                self._hold(math.prod(np.broadcast_shapes(left.shape, right.shape)))
        elif type(left) is type(right) is int:
            if name == "pow" and abs(left) > 1:
                self._hold_bits(left.bit_length() * right)
            elif name == "lshift":
                self._hold_bits(right)
        elif name == "mul":
            for items, times in (left, right), (right, left):
                if isinstance(items, list | tuple | str) and isinstance(times, int | np.integer):
                    self._hold(len(items) * int(times))
        return self.burn(getattr(operator, name)(left, right))

    def allocate(self, name: str, make: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        sizes = [_size(arg) for arg in args] or [_size(kwargs.get("shape"))]
        if name in _COUNTED:
            self._hold(max(sizes) * max(getattr(arg, "size", 1) for arg in (1, *args)))
        else:
            self._hold(sizes[0] ** (2 if name in _SQUARE else 1))
        return make(*args, **kwargs)

    def _hold(self, items: int) -> None:
        self.largest = max(self.largest, 8 * items)
        if 8 * items > self.room:
            raise OutOfFuel

    def _hold_bits(self, bits: int) -> None:
        if bits > _MOST_BITS and self.room < math.inf:
            raise OutOfFuel
        self.burnt += max(bits, 0) // 64


def _size(argument: object) -> int:
    lengths = argument if isinstance(argument, tuple) else (argument,)
    return math.prod(int(n) for n in lengths if isinstance(n, int | np.integer))


def _tank(method: str, *args: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Name(_TANK, ast.Load()), method, ast.Load()), list(args), [])


class _Meter(ast.NodeTransformer):
    def visit_While(self, node: ast.While | ast.For) -> ast.AST:
        self.generic_visit(node)
        node.body.insert(0, ast.Expr(_tank("burn", ast.Constant(True))))
        return node

    visit_For = visit_While

    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        node.ifs.insert(0, _tank("burn", ast.Constant(True)))
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if name := _OPERATORS.get(type(node.op)):
            return _tank("operate", ast.Constant(name), node.left, node.right)
        return _tank("burn", node)

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.stmt]:
        self.generic_visit(node)
        if isinstance(node.target, ast.Name):  # `rows += rows` doubles
            return [node, ast.Expr(_tank("burn", ast.Name(node.target.id, ast.Load())))]
        return [node]

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        if name in _SHAPED | _SQUARE | _COUNTED:
            sized = _tank("allocate", ast.Constant(name), node.func, *node.args)
            sized.keywords = node.keywords
            node = sized
        return _tank("burn", node)
