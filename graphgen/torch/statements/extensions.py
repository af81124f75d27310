"""What users add to torch: `autograd.Function`s, custom operators and tensor subclasses."""

import re
from textwrap import indent

from ..bodies import FunctionBody
from ..builder import ScopedTensor
from ..errors import RejectStatement
from ..operands import SOME_RANK, Operands
from ..registry import generator
from .transforms import function_of, needing_a_gradient
from .views import subscript, view_of

SUBCLASS = """\
class {name}(torch.Tensor):
    @classmethod
    def __torch_function__(cls, func, types, args=(), kwargs=None):
        result = super().__torch_function__(func, types, args, kwargs or {{}})
        return result + result if func in ({functions},) else result"""


def _backward(b: Operands, name: str, xs: list[ScopedTensor]) -> str:
    """It is no true derivative, so that a compiler which ignores it is caught.

    A zero gradient gives zero, since a compiler may pass zeros where eager makes no call.
    """
    body = FunctionBody(b, *(x.tensor for x in xs), is_closed=True)
    gradient = b.one_of("gradient", "gradient", "gradient.clamp(-1, 2)", "gradient.flip(0)")
    results = [f"{gradient} * ({body.result_like(number)})" for number in range(len(xs))]
    results[1:] = (b.one_of(each, each, "None", "gradient") for each in results[1:])
    _, rest = body.definition(name, f"return {', '.join(results)}").split("\n", 1)
    saved = f"    ({', '.join(body.parameters)},) = ctx.saved_tensors"
    return "\n".join([f"def {name}(ctx, gradient):", saved, rest])


def _operands(b: Operands, x: ScopedTensor) -> list[ScopedTensor]:
    return [x, b.like(x.shape, x.dtype, other_than=[x])] if b.chance(0.6) else [x]


@generator("transform", 3)
def custom_function(b: Operands) -> None:
    xs, (name,) = _operands(b, needing_a_gradient(b)), b.unused_names("Function", 1)
    body = FunctionBody(b, *(x.tensor for x in xs), is_closed=True)
    parameters, result = ", ".join(body.parameters), f"result = {body.result_like()}"
    saved = ", ".join([*body.parameters[:-1], b.one_of(body.parameters[-1], "result")])
    if b.chance(0.7):
        lines = result, f"ctx.save_for_backward({saved})", "return result"
        methods = [body.definition("", *lines, header=f"def forward(ctx, {parameters})")]
    else:
        methods = [body.definition("forward", result, "return result"), _saving("setup_context")]
    methods.append(_backward(b, "backward", xs))
    members = "\n\n".join(f"@staticmethod\n{method}" for method in methods)
    b.define(f"class {name}(torch.autograd.Function):\n{indent(members, '    ')}")
    b.let(f"{name}.apply({', '.join(xs)})")


def _saving(name: str) -> str:
    return f"def {name}(ctx, inputs, output):\n    ctx.save_for_backward(*inputs)"


def _operator(body: FunctionBody, name: str, *last_lines: str) -> str:
    written = [f'"{each}"' for each in body.parameters] if body.writes else []
    decorator = f'@torch.library.custom_op("example::{name}", mutates_args=[{", ".join(written)}])'
    parameters = ", ".join(f"{each}: torch.Tensor" for each in body.parameters)
    header = f"def {name}({parameters}) -> {'None' if body.writes else 'torch.Tensor'}"
    return f"{decorator}\n{body.definition(name, *last_lines, header=header)}"


@generator("transform", 2)
def custom_operator(b: Operands) -> None:
    xs, (name,) = _operands(b, b.tensor(SOME_RANK)), b.unused_names("custom", 1)
    body = FunctionBody(b, *(x.tensor for x in xs), is_closed=True)
    parts = [_operator(body, name, f"return {body.result_like()}")]
    registrations = f"{name}.register_fake(lambda a, *_: a.new_empty(a.shape))"
    if any(x.tensor.requires_grad for x in xs):
        parts += [_saving(f"{name}_save"), _backward(b, f"{name}_backward", xs)]
        registrations += f"\n{name}.register_autograd({name}_backward, setup_context={name}_save)"
    b.define("\n\n\n".join([*parts, registrations]))
    b.let(f"torch.ops.example.{name}({', '.join(xs)})")


@generator("transform", 3)
def writing_operator(b: Operands) -> None:
    x, (name,) = b.target(SOME_RANK), b.unused_names("custom", 1)
    dim = b.dim(x)
    if b.chance(0.5):
        parts = b.one_of((":1", "1:"), ("::2", "1::2"), ("0", "-1"))
        first, second = (b.let(subscript(x, dim, part)) for part in parts)
    else:
        first, second = view_of(b, x) if b.chance(0.6) else x, b.target()
    if first.tensor.requires_grad or second.tensor.requires_grad:
        raise RejectStatement("autograd would not know of the write")
    b.define(
        _operator(FunctionBody(b, first.tensor, second.tensor, is_closed=True, writes=True), name)
    )
    b.do(f"torch.ops.example.{name}({first}, {second})")


@generator("transform", 1.5)
def overriding_subclass(b: Operands) -> None:
    x, (name,) = b.tensor(SOME_RANK), b.unused_names("Subclass", 1)
    body = FunctionBody(b, x.tensor)
    calls = re.findall(r"\b(torch|F|[at]\d+)\.(\w+)\(", "\n".join(body.draft.body))
    functions = [f"{owner if owner.isalpha() else 'torch.Tensor'}.{own}" for owner, own in calls]
    function = body.define_locally(body.result())
    b.define(SUBCLASS.format(name=name, functions=b.one_of(*functions or ["torch.Tensor.sum"])))
    operand = f"{x}.as_subclass({name})"
    if x in b.draft.arguments and not x.tensor.requires_grad and b.chance(0.7):
        operand = b.python_input(f"{x}.clone().as_subclass({name})")
    b.let(f"{function}({operand}).as_subclass(torch.Tensor)")


@generator("transform", 1.5)
def wrapper_subclass(b: Operands) -> None:
    """AOTAutograd takes it apart into the two tensors that it holds."""
    if b.profile.grad:
        raise RejectStatement("its gradient would have to be of its own class")
    x = b.new(b.shape(b.between(1, 3)), b.dtype())
    function, made = function_of(b, x), f"TwoTensor({x}.clone(), {x} + {x})"
    result = b.let_python(f"{function}({b.python_input(made) if b.chance(0.7) else made})")
    b.let_all(f"{result}.a, {result}.b")
