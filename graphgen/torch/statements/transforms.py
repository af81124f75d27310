"""Code that AOTAutograd treats in a way of its own: transforms, grad modes and users' operators."""

from ..builder import ScopedTensor
from ..errors import RejectStatement
from ..operands import SOME_RANK, Operands
from ..profile import FLOATS
from ..registry import generator
from .views import subscript, view_of

CUSTOM_OPERATOR = """\
@torch.library.custom_op("example::add_into", mutates_args=["first", "second"])
def add_into(first: torch.Tensor, second: torch.Tensor, step: int) -> None:
    first.add_(step)
    second.mul_(step)"""
CUSTOM_FUNCTION = """\
class Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx, a, b):
        ctx.save_for_backward(a, b)
        return a * b

    @staticmethod
    def backward(ctx, gradient):
        a, b = ctx.saved_tensors
        return gradient * b, gradient * a"""


def _of_a(b: Operands) -> str:
    """An expression that has a gradient."""
    exact = ("a * a", "a.flip(-1) * a", "a.cumsum(-1) * a", "a[..., 1:] * 2", "(a * a).sum(-1)")
    inexact = ("a.sin() * a", "a.softmax(-1) * a", "F.gelu(a)", "a.var(-1)", "a.logsumexp(-1)")
    return b.one_of(*exact, *(() if b.profile.whole else inexact))


@generator("transform", 2)
def mapped(b: Operands) -> None:
    x = b.tensor((2, 3, 4))
    dims = f"in_dims={b.dim(x)}, out_dims={b.between(0, 1)}"
    b.let(f"torch.vmap(lambda a: {_of_a(b)}, {dims})({x})")


@generator("transform", 2)
def differentiated(b: Operands) -> None:
    x, function = b.tensor(SOME_RANK, FLOATS), _of_a(b)
    if b.chance(0.6):
        b.let(f"torch.func.grad(lambda a: ({function}).sum())({x})")
    else:
        b.let_all(f"torch.func.jvp(lambda a: {function}, ({x},), ({b.like(x.shape, x.dtype)},))")


@generator("transform", 2)
def checkpointed(b: Operands) -> None:
    x = _needing_a_gradient(b)
    b.let(f"checkpoint(lambda a: {_of_a(b)}, {x}, use_reentrant=False)")


@generator("transform")
def custom_function(b: Operands) -> None:
    x = _needing_a_gradient(b)
    b.define(CUSTOM_FUNCTION)
    b.let(f"Product.apply({x}, {b.like(x.shape, x.dtype, other_than=[x])})")


@generator("transform", 2)
def updated_without_gradient(b: Operands) -> None:
    """As an optimiser does."""
    x = _needing_a_gradient(b)
    b.do(f"with torch.no_grad():\n    {x}.{b.one_of('add_', 'mul_', 'copy_')}({b.partner(x)})")


@generator("transform", 3)
def custom_operator(b: Operands) -> None:
    x = b.target(SOME_RANK)
    dim = b.dim(x)
    if b.chance(0.5):
        parts = b.one_of((":1", "1:"), ("::2", "1::2"), ("0", "-1"))
        first, second = (b.let(subscript(x, dim, part)) for part in parts)
    else:
        first, second = view_of(b, x) if b.chance(0.6) else x, b.target()
    b.define(CUSTOM_OPERATOR)
    b.do(f"add_into({first}, {second}, {b.between(2, 3)})")


@generator("transform")
def graph_break(b: Operands) -> None:
    """What is in scope becomes the inputs of a second graph, views and all."""
    if not b.draft.unread:
        raise RejectStatement("nothing would cross it")
    b.do("torch._dynamo.graph_break()")


def _needing_a_gradient(b: Operands) -> ScopedTensor:
    if not b.profile.grad:
        raise RejectStatement("the program has no gradients")
    return b.find(lambda x: x.rank > 0 and x.tensor.requires_grad) or b.tensor(SOME_RANK, FLOATS)
