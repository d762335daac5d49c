"""torch's tensors and scipy's sparse matrices as data. Neither library is ever required."""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

_MOST_CELLS = 8_000_000  # of a sparse matrix that is written out in full


def is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and issubclass(type(value), getattr(torch, "Tensor", ()))


def torch_generator() -> Any:
    """Where torch draws from by default, if it has been imported."""
    return getattr(sys.modules.get("torch"), "default_generator", None)


def is_sparse(value: object) -> bool:
    return type(value).__module__.startswith("scipy.sparse._") and hasattr(value, "tocoo")


def as_numpy(value: Any) -> Any:
    """Anything else is returned as it is."""
    if is_sparse(value):
        return value.toarray() if np.prod(value.shape, dtype=float) <= _MOST_CELLS else value
    if not is_tensor(value):
        return value
    tensor = value.detach().cpu().to_dense()
    return (tensor.float() if "bfloat" in str(tensor.dtype) else tensor).numpy(force=True)


def _gradient(tensor: Any) -> Any:
    return None if not tensor.is_leaf or tensor.grad is None else as_numpy(tensor.grad)


def tensor_parts(tensor: Any) -> list[Any]:
    is_parameter = isinstance(tensor, sys.modules["torch"].nn.Parameter)
    return [as_numpy(tensor), _gradient(tensor), tensor.requires_grad, is_parameter]


def tensor_from(array: np.ndarray, grad: Any, requires_grad: bool, is_parameter: bool) -> Any:
    """Where nothing has imported torch, the array is all that anyone could want."""
    if (torch := sys.modules.get("torch")) is None:
        return array
    tensor = torch.from_numpy(array).requires_grad_(requires_grad)
    tensor = torch.nn.Parameter(tensor, requires_grad) if is_parameter else tensor
    tensor.grad = None if grad is None else torch.from_numpy(grad)
    return tensor


def overwrite_tensor(tensor: Any, new: Any) -> None:
    if (tensor.shape, tensor.dtype) == (new.shape, new.dtype):
        tensor.data.copy_(new.data)
    else:
        tensor.grad, tensor.data = None, new.data
    if tensor.is_leaf:
        tensor.requires_grad_(new.requires_grad).grad = new.grad


def sparse_parts(matrix: Any) -> list[Any]:
    cells = matrix.tocoo()
    return [type(matrix).__name__, list(matrix.shape), cells.row, cells.col, cells.data]


def sparse_from(kind: str, shape: list[int], rows: Any, columns: Any, values: Any) -> Any:
    """Made from coordinates, since scipy checks only those against the shape."""
    from scipy import sparse

    layout, _, family = kind.partition("_")
    make = sparse.coo_array if family == "array" else sparse.coo_matrix
    where = (rows, columns) if len(shape) == 2 else (columns,)
    cells = make((values, where), shape=tuple(shape))
    return cells.asformat(layout if layout in ("coo", "csc") else "csr")


def leaves_of(tensor: Any) -> Iterator[Any]:
    """The tensors that its gradient would reach."""
    waiting, seen = [tensor.grad_fn], set()
    while waiting:
        if (node := waiting.pop()) is not None and node not in seen:
            seen.add(node)
            waiting += [following for following, _ in node.next_functions]
            if hasattr(node, "variable"):
                yield node.variable


def gradients_for(result: Any, gradient: Any, inputs: Sequence[Any]) -> list[Any]:
    """Run a backward pass. The inputs are copies, so their share is handed to the originals."""
    before = [tensor.grad for tensor in inputs]
    for tensor in inputs:
        tensor.grad = None
    result.backward(gradient, retain_graph=True)
    shares = [tensor.grad for tensor in inputs]
    for tensor, grad in zip(inputs, before, strict=True):
        tensor.grad = grad
    return shares


def backward_pass(result: object) -> Callable[[Any], list[Any]] | None:
    """For a tensor that was worked out from parameters, as a module's output is."""
    has_graph = is_tensor(result) and getattr(result, "grad_fn", None)
    return partial(gradients_for, result, inputs=()) if has_graph else None


def joined(result: Any, inputs: Sequence[Any], backward: Callable[[Any], Any]) -> Any:
    """A copy of a result, whose backward pass goes on where the original was worked out."""
    return _bridge().apply(backward, result, *inputs)


@cache
def _bridge() -> Any:
    def forward(context: Any, backward: Any, result: Any, *inputs: Any) -> Any:
        context.go_on = backward
        return result.clone()

    def backward(context: Any, gradient: Any) -> tuple[Any, ...]:
        return None, None, *context.go_on(gradient)

    methods = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    return type("AcrossTheBorder", (sys.modules["torch"].autograd.Function,), methods)
