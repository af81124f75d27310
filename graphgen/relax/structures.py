"""What a Relax function holds besides calls of operators, and what its passes look for."""

import ast
from collections.abc import Callable, Sequence
from math import prod

from tensorsmith.graphgen.relax.builder import FLOATS, FunctionBuilder, Var, call
from tensorsmith.graphgen.relax.syntax import Binding, Function, expression, names_in
from tensorsmith.graphgen.relax.tracing import require

STRUCTURES: list[Callable[[FunctionBuilder], object]] = []
structure = STRUCTURES.append


@structure
def through_a_tuple(b: FunctionBuilder) -> None:
    items = tuple(b.tensor() for _ in range(b.rng.randint(1, 3)))
    b.bind(b.spelled((items, b.tensor()) if b.chance(0.3) else items))


@structure
def alias(b: FunctionBuilder) -> None:
    b.bind(b.tensor().text)


@structure
def match_cast(b: FunctionBuilder) -> None:
    b.cast(b.tensor().text)


@structure
def repeated_binding(b: FunctionBuilder) -> None:
    value = b.choice(*b.module.main.bindings).value
    require(not isinstance(value, ast.IfExp))
    (b.cast if "dynamic" in ast.unparse(value) else b.bind)(ast.unparse(value))


@structure
def branch(b: FunctionBuilder) -> None:
    x, condition = b.tensor(), b.new("bool", [], constant=0.1)
    yes = b.text(b.choice("add", "multiply", "maximum"), call(x, b.like(x.dtype, x.shape)))
    require(x.dtype != "bool")
    b.block = 0
    b.bind(f"{yes} if {condition.text} else {b.like(x.dtype, x.shape).text}")


@structure
def shape_at_run_time(b: FunctionBuilder) -> None:
    x = b.tensor(ranks=range(1, 4))
    other = b.like(x.dtype, b.rng.sample(x.shape, x.rank))
    shape = b.op("shape_of", other)
    if b.chance(0.5):
        shape = b.cast(b.text("tensor_to_shape", call(b.op("shape_to_tensor", shape))))
    b.cast(b.text("reshape", call(x, shape if b.chance(0.15) else tuple(shape.shape))))


@structure
def matmul_chain(b: FunctionBuilder) -> None:
    x = b.tensor(FLOATS, (1, 2, 3))
    for _ in range(2):
        weights = _matrix(b, x)
        x = b.op("matmul", x, weights, out_dtype=b.choice(None, None, None, "float32"))


@structure
def parallel_matmuls(b: FunctionBuilder) -> None:
    x, activation = b.tensor(FLOATS, (2, 3)), b.maybe("nn.relu", "nn.gelu", "nn.silu")
    has_bias = b.chance(0.6)
    for _ in range(b.rng.randint(2, 3)):
        y = b.op("matmul", x, _matrix(b, x))
        y = b.op("add", y, b.broadcast(y)) if has_bias else y
        if activation:
            b.op(activation, y)


def _matrix(b: FunctionBuilder, x: Var) -> Var:
    """A right operand for `x`, computed in one of the ways that a pass rewrites."""
    rows, columns = x.shape[-1], b.size()
    batch = x.shape[:-2] if b.chance(0.3) else []

    def plain(*shape: object) -> Var:
        return b.like(x.dtype, [*batch, *shape])  # type: ignore[list-item]

    swap = [*range(len(batch)), -1, -2] if batch or b.chance(0.3) else None
    match b.rng.randrange(7):
        case 0:
            first = plain(rows, columns)
            return b.op("add", first, b.broadcast(first))
        case 1:
            return b.op("permute_dims", plain(columns, rows), axes=swap)
        case 2:
            return b.op("take", plain(rows, 4), b.indices([columns], 4), axis=len(batch) + 1)
        case 3:
            parts = [b.op("permute_dims", plain(b.size(), rows), axes=swap) for _ in range(2)]
            return b.op("concat", tuple(parts), axis=b.choice(-1, len(batch) + 1))
        case 4:
            return b.op("matmul", plain(rows, columns), plain(columns, b.size()))
    return plain(rows, columns)


def _kernel(b: FunctionBuilder) -> None:
    """A call of a TensorIR function, with index arithmetic for the simplifier."""
    x = b.tensor((*FLOATS, "int32", "int64"), range(1, 4))
    shape, count = [*map(b.static, x.shape)], b.rng.randint(1, 3)
    extents = b.choice(shape, shape[::-1], [prod(shape)], b.rng.choices(b.sizes, k=count))
    kinds = "S" * len(extents) + "R" * b.chance(0.3)
    extents = [*extents, *b.rng.choices(b.sizes, k=kinds.count("R"))]
    require(prod(extents) <= b.most)
    axes = [f"a{number}" for number in range(len(extents))]

    def load() -> str:
        if b.chance(0.4):  # as a reshape reads, or nearly
            flat = " + ".join(f"{a} * {prod(extents[k + 1 :])}" for k, a in enumerate(axes))
            flat = f"({flat}{b.choice('', '', ' + 1')})"
            at = [f"{flat} // {prod(shape[k + 1 :])} % {size}" for k, size in enumerate(shape)]
        else:
            at = [_index(b, axes, extents, size) for size in shape]
        return f"a[{', '.join(at)}]"

    limit = f"{_index(b, axes, extents, 8)} < {b.rng.randint(1, 6)}"
    forms = ["{}", "{}", "{} + {}", "{} * {}", "T.max({}, {})", "T.if_then_else({2}, {0}, {1})"]
    value = b.choice(*forms).format(load(), load(), limit)
    place = f"out[{', '.join(axes[: kinds.count('S')])}]"
    store = f"{place} = {value}"
    if "R" in kinds:
        store = f"with T.init(): {place} = 0\n   {place} = {place} + ({value})"
    name, loops = (
        f"kernel{len(b.module.main.bindings)}",
        ", ".join(a.replace("a", "i") for a in axes),
    )
    result = f"({tuple(extents[: kinds.count('S')])}, '{x.dtype}')"
    (kernel,) = ast.parse(f"""
@T.prim_func(private=True, s_tir=True)
def {name}(a: T.Buffer({tuple(shape)}, '{x.dtype}'), out: T.Buffer{result}):
 for {loops} in T.grid({str(extents)[1:-1]}):
  with T.sblock('out'):
   {", ".join(axes)} = T.axis.remap('{kinds}', [{loops}])
   {store}""").body
    assert isinstance(kernel, ast.FunctionDef)
    b.module.kernels[name] = kernel
    b.bind(b.text("call_tir", call(Var(f"Module.{name}"), (x,), Var(f"R.Tensor{result}"))))


STRUCTURES += [_kernel] * 3


def _index(b: FunctionBuilder, axes: Sequence[str], extents: Sequence[int], size: int) -> str:
    """An index from 0 to below `size`."""
    a, other = b.choice(*axes), b.choice(*axes)
    if extents[axes.index(a)] <= size and b.chance(0.4):
        return b.choice(a, a, f"{size - 1} - {a}")
    i, j = b.rng.randint(2, 5), b.rng.randint(1, 7)
    term = b.choice(
        *(f"{a} * {i} + {other}", f"{a} - {j}", f"({a} - {j}) // {i}", f"{j} - {a} * {i}"),
        *(f"{a} % {i} * {j} + {other} // {i}", f"({a} * {i} + {j}) // {j} - {other}"),
    )
    return b.choice(f"({term}) % {size}", f"T.min(T.max({term}, 0), {size - 1})")


def outline(b: FunctionBuilder) -> None:
    """Moves a run of main's bindings into a private function. Main's result is already chosen."""
    main, name = b.module.main, f"function{len(b.module.functions)}"
    start = b.rng.randrange(len(main.bindings))
    end = b.rng.randint(start + 1, min(start + 4, len(main.bindings)))
    moved = main.bindings[start:end]
    made = [binding.name for binding in moved]
    read = dict.fromkeys(x for binding in moved for x in names_in(binding.value) if x not in made)
    require(len(b.symbols.names) <= 1)  # a later one is bound by a match_cast, in one function
    require(all(each in b.frames[0].scope for each in (*made, *read)))
    given = [x for x in read if x != "n"] + [*main.parameters][: b.chance(0.3)]
    parameters = {x: expression(b.symbols.annotation(b.values(x))) for x in given}
    require(len(b.symbols.names) <= 1)
    arguments = [*parameters, *(["R.shape([n])"] if b.n else [])]
    parameters |= {"size": expression("R.Shape(['n'])")} if b.n else {}
    results = [x for x in made if x in main.read_from(end) or b.chance(0.3)] or made[-1:]
    called, block = f"Module.{name}({', '.join(arguments)})", moved[0].block
    if len(results) == 1 and b.chance(0.7):
        returned, calls = results[0], [Binding(results[0], expression(called), block)]
    else:
        returned, calls = (
            f"({', '.join(results)},)",
            [Binding(f"r{name}", expression(called), block)],
        )
        calls += [Binding(x, expression(f"r{name}[{k}]"), block) for k, x in enumerate(results)]
    callee = {name: Function(parameters, moved, expression(returned))}
    b.module.functions = {n: f for n, f in b.module.functions.items() if n != "main"} | callee
    b.module.functions["main"] = main
    main.bindings[start:end] = calls
