"""Modules with state and hooks, and the classes by which a program takes over torch's calls."""

from .blocks import definition, effect, function, returning, suite
from .builder import PythonBuilder, PythonFrame
from .classes import new_fields

PARTS = (
    ("self.weight = nn.Parameter(torch.tensor([1.0, 2.0, `3.0 -1.0`]))", "weight", "tensor"),
    ("self.register_buffer('total', torch.`zeros ones`(3))", "total", "tensor"),
    ("self.inner = {}", "inner", "module"),
)
HOLDERS = (
    ("nn.ModuleList([{}, {}])", "[each(<tensor>) for each in <Self>.parts]"),
    ("nn.Sequential({}, {})", "[each(<tensor>) for each in <Self>.parts[`: 1: ::-1`]]"),
    ("nn.ModuleDict(dict(b={}, a={}))", "[each(<tensor>) for each in <Self>.parts.values()]"),
    ("nn.ParameterList([torch.ones(3), torch.zeros(3)])", "[p * <int> for p in <Self>.parts]"),
    ("nn.ParameterDict(dict(a=torch.ones(3)))", "[<Self>.parts['a'] + <tensor>]"),
)
# How each is registered, its parameters, and what it returns.
HOOKS = (
    ("register_forward_hook({})", "module, arguments, <+tensor>", "<tensor>"),
    ("register_forward_hook({}, prepend=True)", "module, arguments, <+tensor>", "None"),
    ("register_forward_hook({}, with_kwargs=True)", "module, _, keywords, <+tensor>", "<tensor>"),
    ("register_forward_hook({}, always_call=True)", "module, arguments, <+tensor>", "None"),
    ("register_forward_pre_hook({})", "module, <+tuple[tensor]>", "(<tensor>,)"),
    ("register_forward_pre_hook({})", "module, <+tuple[tensor]>", "None"),
)


@definition("modules", 4, nested=0.05)
def module_class(b: PythonBuilder) -> str:
    """Dynamo does not guard on hooks, by design. So each is registered as its module is made."""
    name, fields = b.name("Net"), new_fields(b)
    lines = [f"self.{field} = {b.literal(kind)}" for field, kind in fields.items()]
    for line, field, kind in (part for part in PARTS if b.chance(0.5)):
        lines.append(b.code(line).format(b.literal("module")))
        fields[field] = kind
    b.fields[name] = fields
    if b.chance(0.5):
        holder, use = b.one_of(*HOLDERS)
        lines.append(f"self.parts = {holder.format(b.literal('module'), b.literal('module'))}")
        b.learn(f"list[tensor]: {use.replace('Self', name)}\nint: len(<{name}>.parts)")
    b.learn(f"{name}: {name}()", True)
    with b.scope():
        b.declare(name, "self")
        forward = returning(b, "def forward(self, <+tensor>)", "tensor")
    constructor = suite("def __init__(self)", "super().__init__()", *lines)
    texts = [suite(f"class {name}(nn.Module)", constructor, forward)]
    hooks = [_hook(b) for _ in range(b.one_of(0, 1, 1, 2))]
    instance = b.declare(name)
    b.learn(f"module: {instance}", True)
    b.learn(f"tensor: <{name}>(<tensor>)\n" * 3)
    registered = (f"{instance}.{call}" for _, call in hooks)
    return "\n".join([*texts, *(text for text, _ in hooks), f"{instance} = {name}()", *registered])


@definition("modules", 1, nested=0)
def autograd_function(b: PythonBuilder) -> str:
    """Its backward reads only what was saved, since dynamo traces that with the forward."""
    name, kind = b.name("Step"), b.one_of("int", "float", "bool")
    saved = b.one_of("context.save_for_backward(given)", "context.kept = given.detach()")
    kept = "context.kept" if "kept" in saved else "context.saved_tensors[0]"

    def body(b: PythonBuilder) -> str:
        result = b.code("given * factor `+ *` <int>")
        return "\n".join([saved, "context.factor = factor", effect(b), f"return {result}"])

    forward = function(b, "def forward(context, given, factor)", PythonFrame(), body)
    slope = b.one_of(kept, "context.factor", "len(context.needs_input_grad)")
    backward = suite("def backward(context, gradient)", f"return gradient * {slope}, None")
    b.learn(f"tensor: {name}.apply(<tensor>, <{kind}>)\n" * 2)
    b.learn(f"fn[tensor,tensor]: lambda given: {name}.apply(given, <{kind}>)")
    methods = (f"@staticmethod\n{each}" for each in (forward, backward))
    return suite(f"class {name}(torch.autograd.Function)", *methods)


def _hook(b: PythonBuilder) -> tuple[str, str]:
    name, (call, parameters, result) = b.name("hook"), b.one_of(*HOOKS)
    header = f"def {name}({parameters})"
    text = returning(b, header, "" if result == "None" else "tensor")
    return text + "," * result.startswith("("), call.format(name)


def _taking_over(b: PythonBuilder, first: str, rest: str) -> str:
    """Which of torch's getters come here is not promised, so it only changes one operator."""
    line = b.code(f"return {rest} `+ *` `2 3`")
    header = f"def __torch_function__({first}, called, kinds, arguments=(), keywords=None)"
    body = f"{suite('if called is torch.add', line)}\nreturn {rest}"
    b.learn("tensor: torch.add(<tensor>, <N>)")
    return function(b, header, PythonFrame(), lambda _: body)


@definition("overrides", 1, nested=0)
def function_mode(b: PythonBuilder) -> str:
    name = b.name("Mode")
    method = _taking_over(b, "self", "called(*arguments, **keywords or {})")
    b.learn(f"context: {name}()")
    return suite(f"class {name}(torch.overrides.TorchFunctionMode)", method)


@definition("overrides", 1, nested=0)
def tensor_subclass(b: PythonBuilder) -> str:
    name = b.name("Tagged")
    method = _taking_over(
        b, "cls", "super().__torch_function__(called, kinds, arguments, keywords)"
    )
    b.learn(f"tensor: <tensor>.as_subclass({name})\nbool: isinstance(<tensor>, {name})")
    b.learn(f"change: <=tensor> = <it>.detach().as_subclass({name})")
    text = suite(f"class {name}(torch.Tensor)", f"@classmethod\n{method}" * b.chance(0.7))
    value = f"{b.literal('tensor')}.as_subclass({name})"
    return f"{text}\n{b.declare('tensor')} = {value}"
