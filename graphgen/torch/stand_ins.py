"""Plain versions of the higher-order operators, which refuse what the compiled ones refuse.

Eager's own start dynamo, which takes longer than making a whole program.
"""

import inspect
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map

from .errors import RejectStatement
from .validity import shares_memory, tensors_in

Function = Callable[..., Any]


def cond(pred: Any, true_fn: Function, false_fn: Function, operands: Any = ()) -> Any:
    with _Purity() as purity:
        first, second = purity.call(true_fn, operands), purity.call(false_fn, operands)
    _require_alike(first, second)
    return first if pred else second


def while_loop(cond_fn: Function, body_fn: Function, carried_inputs: Any) -> Any:
    xs = carried_inputs
    with _Purity() as purity:
        purity.call(cond_fn, xs)
        _require_alike(xs, purity.call(body_fn, xs))
    while cond_fn(*xs):
        xs = body_fn(*xs)
    return tuple(x.clone() for x in xs)


def scan(combine_fn: Function, init: Any, xs: Any, *, dim: int = 0, reverse: bool = False) -> Any:
    if not (length := tensors_in(xs)[0].size(dim)):
        raise RejectStatement("nothing to scan")
    slices = [tree_map(lambda x, i=i: x.select(dim, i), xs) for i in range(length)]
    with _Purity() as purity:
        _require_alike(init, purity.call(combine_fn, (init, slices[0]))[0])
    order, ys = -1 if reverse else 1, []
    for each in slices[::order]:
        init, y = combine_fn(init, each)
        ys.append(y)
    return init, tree_map(lambda *steps: torch.stack(steps[::order]), *ys)


def flex_attention(
    query: Any,
    key: Any,
    value: Any,
    score_mod: Function | None = None,
    block_mask: Any = None,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Any:
    if any(x.dim() != 4 or x.requires_grad for x in (query, key, value)):
        raise RejectStatement("it takes four dimensions, and has no gradient on the CPU")
    if enable_gqa:
        key, value = (x.repeat_interleave(query.size(1) // key.size(1), 1) for x in (key, value))
    scores = query @ key.mT * (query.size(-1) ** -0.5 if scale is None else scale)
    places = torch.meshgrid(*map(torch.arange, scores.shape), indexing="ij")
    scores = score_mod(scores, *places) if score_mod else scores
    if block_mask is not None:
        scores = scores.where(block_mask.mask_mod(*places), -torch.inf)
    return scores.softmax(-1).to(value.dtype) @ value


STAND_INS: dict[str, Function] = {
    "torch.cond": cond,
    "torch.while_loop": while_loop,
    "torch._higher_order_ops.scan": scan,
    "torch.nn.attention.flex_attention.flex_attention": flex_attention,
}


class _Purity(TorchDispatchMode):
    """A body may not write to what it takes or captures, nor return an alias of it."""

    def __init__(self) -> None:
        super().__init__()
        self._made: dict[int, Any] = {}
        self._taken: dict[int, tuple[Any, int]] = {}  # each with its version

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if op is not torch.ops.aten.lift_fresh.default:
            self._take(tensors_in([args, kwargs]))
        results = op(*args, **(kwargs or {}))
        self._made |= {id(x): x for x in tensors_in(results)}
        return results

    def call(self, body: Function, operands: Sequence[Any]) -> Any:
        try:
            inspect.signature(body).bind(*operands)
        except TypeError as error:  # a mutation has changed their number
            raise RejectStatement(str(error)) from None
        is_transformed = torch._C._functorch.peek_interpreter_stack() is not None
        is_transformed |= torch.autograd.forward_ad._current_level >= 0
        if is_transformed or any(type(x) is not torch.Tensor for x in tensors_in(operands)):
            raise RejectStatement("it takes only plain tensors")
        if any(x is y for x, y in combinations(tensors_in(operands), 2)):
            raise RejectStatement("it takes a tensor twice")
        self._take(tensors_in(operands))
        results = body(*operands)
        if any(x._version != version for x, version in self._taken.values()):
            raise RejectStatement("a body writes to what it takes")
        tensors = [*(x for x, _ in self._taken.values()), *tensors_in(results)]
        if any(shares_memory(x, y) for x, y in combinations(tensors, 2)):
            raise RejectStatement("a body takes or returns aliases")
        return results

    def _take(self, tensors: Sequence[Any]) -> None:
        for x in tensors:
            if id(x) not in self._made:
                self._taken.setdefault(id(x), (x, x._version))


def _require_alike(xs: Any, ys: Any) -> None:
    def forms(values: Any) -> list[Any]:
        return [torch.is_tensor(x) and (x.shape, x.dtype, x.stride()) for x in tree_leaves(values)]

    if forms(xs) != forms(ys):
        raise RejectStatement("the two ways must give tensors that are alike")
