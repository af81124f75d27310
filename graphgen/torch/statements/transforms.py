"""Code that AOTAutograd treats in a way of its own: transforms, dual tensors and grad modes."""

import torch

from ..bodies import FunctionBody
from ..builder import ScopedTensor
from ..errors import RejectStatement
from ..operands import SOME_RANK, Operands
from ..profile import FLOATS
from ..registry import generator
from ..spelling import listed

MOST_FOR_A_JACOBIAN = 40  # elements
# Each optimiser's settings, of which some are drawn.
OPTIMISERS: dict[str, dict[str, object]] = {
    "SGD": {"momentum": 0.9, "dampening": 0.5, "nesterov": True},
    "Adam": {"amsgrad": True},
    "AdamW": {"amsgrad": True, "eps": 0.1},
    "Adamax": {"eps": 0.1},
    "NAdam": {"decoupled_weight_decay": True, "momentum_decay": 0.5},
    "RAdam": {"decoupled_weight_decay": True},
    "RMSprop": {"centered": True, "momentum": 0.5},
    "Adagrad": {"lr_decay": 0.5, "initial_accumulator_value": 1.0},
    "Adadelta": {"rho": 0.5},
    "ASGD": {"t0": 0, "lambd": 0.1},
}
COMMON_SETTINGS = {"weight_decay": 0.25, "maximize": True, "foreach": True}
WITH_A_DUAL = """\
def {name}(primal, tangent):
    with torch.autograd.forward_ad.dual_level():
        dual = torch.autograd.forward_ad.make_dual(primal, tangent){between}
        return tuple(torch.autograd.forward_ad.unpack_dual({function}(dual)))"""


def function_of(b: Operands, *xs: ScopedTensor) -> str:
    body = FunctionBody(b, *(x.tensor for x in xs))
    return body.define_locally(body.result())


@generator("transform", 3)
@generator("nested")
def mapped(b: Operands) -> None:
    x = b.tensor((1, 2, 3, 4))
    dim = b.dim(x)
    if not x.shape[dim]:
        raise RejectStatement("nothing to map")
    operands: list[tuple[ScopedTensor, int | None]] = [(x, dim)]
    if b.chance(0.5):
        other = b.new([x.shape[dim], *b.shape(b.between(0, 2))], b.dtype())
        operands.append(b.one_of((other, 0), (other, None), (b.like(x.shape, x.dtype), dim)))
    xs, dims = zip(*operands, strict=True)
    body = FunctionBody(b, *(y.tensor if d is None else y.tensor.select(d, 0) for y, d in operands))
    how = listed([], in_dims=dims, out_dims=b.one_of(0, 0, -1))
    b.let(f"torch.vmap({body.define_locally(body.result())}, {how})({listed(xs)})")


@generator("transform", 4)
@generator("nested")
def differentiated(b: Operands) -> None:
    x = b.tensor(SOME_RANK, FLOATS)
    body, other = FunctionBody(b, x.tensor), b.one_of("tangent", "cotangent", "", "", "")
    if other == "tangent":
        function = body.define_locally(body.result())
        b.let_all(f"torch.func.jvp({function}, ({x},), ({b.like(x.shape, x.dtype)},))")
    elif other:
        function = body.define_locally(body.result_like())
        b.let_all(f"torch.func.vjp({function}, {x})[1]({b.like(x.shape, x.dtype)})")
    else:
        jacobians = ("jacrev", "jacfwd", "hessian") * (x.tensor.numel() <= MOST_FOR_A_JACOBIAN)
        name = b.one_of("grad", "grad", "grad_and_value", *jacobians)
        result = body.result() if name.startswith("jac") else f"({body.result()}).sum()"
        b.let_all(f"torch.func.{name}({body.define_locally(result)})({x})")


@generator("transform", 1.5)
def dual_tensor(b: Operands) -> None:
    x = b.tensor(SOME_RANK, FLOATS)
    function, (name,) = function_of(b, x), b.unused_names("f", 1)
    between = "\n        torch._dynamo.graph_break()" * b.chance(0.15)
    b.do(WITH_A_DUAL.format(name=name, between=between, function=function))
    b.let_all(f"{name}({x}, {b.like(x.shape, x.dtype, other_than=[x])})")


@generator("transform", 3)
@generator("nested")
def checkpointed(b: Operands) -> None:
    x = needing_a_gradient(b)
    xs = [x, b.partner(x)] if b.chance(0.4) else [x]
    b.let(f"checkpoint({function_of(b, *xs)}, {listed(xs)}, use_reentrant=False)")


@generator("transform", 1.5)
def updated_without_gradient(b: Operands) -> None:
    x = needing_a_gradient(b)
    b.do(f"with torch.no_grad():\n    {x}.{b.one_of('add_', 'mul_', 'copy_')}({b.partner(x)})")


@generator("transform", 0.7)
def optimiser_step(b: Operands) -> None:
    """Compiled, it works out its rates in float32. Eager's are Python's floats."""
    dtypes = (torch.float32, torch.bfloat16, torch.float16)
    weights = [b.new(b.shape(), b.dtype(dtypes), grad=False) for _ in range(b.between(1, 2))]
    name = b.one_of(*OPTIMISERS)
    drawn = {k: v for k, v in (OPTIMISERS[name] | COMMON_SETTINGS).items() if b.chance(0.4)}
    drawn |= {"betas": (0.5, 0.75)} if "Adam" in name else {}  # 1 - 0.999 would lose digits
    rate = b.one_of("0.25", "0.25", "torch.tensor(0.25)")
    made = f"torch.optim.{name}({listed([weights], **drawn)}, lr={rate})"
    optimiser = b.python_input(made, *(f"{x}.grad = torch.randn_like({x})" for x in weights))
    b.note(f"optimiser {name}", *(f"optimiser {name} with {key}" for key in drawn))
    for _ in range(b.between(1, 2)):
        b.do(f"{optimiser}.step()")
    b.let(f"{weights[0]} + 1")


@generator("transform")
def graph_break(b: Operands) -> None:
    """What is in scope becomes the inputs of a second graph, views and all."""
    if not b.draft.unread:
        raise RejectStatement("nothing would cross it")
    b.do("torch._dynamo.graph_break()")


def needing_a_gradient(b: Operands) -> ScopedTensor:
    if not b.profile.grad:
        raise RejectStatement("the program has no gradients")
    return b.find(lambda x: x.rank > 0 and x.tensor.requires_grad) or b.tensor(SOME_RANK, FLOATS)
