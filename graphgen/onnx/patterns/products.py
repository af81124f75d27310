"""Matrix products, with what can be folded into them or reordered around them."""

from tensorsmith.graphgen.onnx.building.composer import Composer, Expression
from tensorsmith.graphgen.onnx.dtypes import FLOATS, INT32, INT64, to_code
from tensorsmith.graphgen.onnx.patterns import pattern
from tensorsmith.graphgen.onnx.patterns.activations import activation
from tensorsmith.graphgen.onnx.patterns.normalisations import batch_norm
from tensorsmith.graphgen.onnx.values import between

PRODUCTS = (*FLOATS, INT32, INT64)
MATRICES = (2, 3, 4)


def _right(g: Composer, x: Expression, columns: int | None = None) -> list[int]:
    """A shape that `x` can be multiplied by. Square ones let more near misses through."""
    batch = x.shape[:-2] if g.chance(0.2) else []
    return [*batch, x.shape[-1], columns or (x.shape[-1] if g.chance(0.3) else g.size())]


def _swapped(g: Composer, x: Expression) -> Expression:
    *batch, rows, columns = range(x.rank)
    if batch and g.chance(0.3):  # ONNX Runtime also folds a rotation of the batch axes
        return g.Transpose(x, perm=g.choice([*batch[1:], rows, 0, columns], [*range(1, x.rank), 0]))
    return g.Transpose(x, perm=[*batch, columns, rows])


@pattern(rank=range(1, 5), dtypes=PRODUCTS, weight=2)
def linear(g: Composer, x: Expression) -> Expression:
    y = x @ g.weights(*_right(g, x))
    y = y + (g.bias(y) if g.chance(0.7) else g.operand(*y.shape))
    return activation(g, y) if g.chance(0.5) else y


@pattern(rank=[2], weight=1.5)
def gemm_and_more(g: Composer, x: Expression) -> Expression:
    y = g.random("Gemm", x)
    return g.choice(
        lambda: activation(g, y),
        lambda: activation(g, y),
        lambda: g.Sum(y, g.operand(*y.shape[g.choice(0, 1) :])),
        lambda: y + g.bias(y),
    )()


@pattern(rank=[2], weight=1.5)
def transposed_gemm(g: Composer, x: Expression) -> Expression:
    a = g.Transpose(x, perm=[1, 0]) if g.chance(0.6) else x
    flip_a, flip_b = g.choice(0, 1), g.choice(0, 1)
    shape = [a.shape[1 - flip_a], g.size()][:: -1 if flip_b else 1]
    b = g.Transpose(g.input(*shape[::-1])) if g.chance(0.5) else g.operand(*shape)
    bias = [g.weights(shape[1 - flip_b])] if g.chance(0.4) else []
    y = g.Gemm(a, b, *bias, transA=flip_a, transB=flip_b, alpha=g.choice(1.0, 0.5))
    return g.Transpose(y, perm=[1, 0]) if g.chance(0.5) else y


@pattern(rank=MATRICES, dtypes=PRODUCTS, weight=2.5)
def transposed_product(g: Composer, x: Expression) -> Expression:
    left = _swapped(g, x) if g.chance(0.5) else x
    if left is not x and g.chance(0.15):
        g.dtype = g.choice(*FLOATS)
        left = g.Cast(left, to=to_code(g.dtype))
    shape = _right(g, left)
    if left is not x and g.chance(0.6):
        return left @ g.operand(*shape)
    return left @ _swapped(g, g.operand(*shape[:-2], shape[-1], shape[-2]))


@pattern(rank=range(1, 5), dtypes=PRODUCTS, weight=2)
def scaled_product(g: Composer, x: Expression) -> Expression:
    def scaled(y: Expression) -> Expression:
        factor = g.choice(2, 3, -4, 0.3 if y.dtype in FLOATS else 5)
        return g.choice(lambda: y * factor, lambda: factor * y, lambda: y / factor)()

    places = g.rng.sample(range(3), g.choice(1, 1, 2))
    other = g.input(*_right(g, x))
    y = (scaled(x) if 0 in places else x) @ (scaled(other) if 1 in places else other)
    return scaled(y) if 2 in places else y


@pattern(rank=[2, 2, 3])
def product_and_batch_norm(g: Composer, x: Expression) -> Expression:
    y = x @ g.weights(x.shape[-1], g.size())
    if g.chance(0.4):
        y = g.Reshape(y, [-1, y.shape[-1]]) if g.chance(0.5) else _swapped(g, y)
    return batch_norm(g, y)


@pattern(rank=range(1, 5), dtypes=PRODUCTS, weight=1.5)
def chained_products(g: Composer, x: Expression) -> Expression:
    first = g.operand(*_right(g, x))
    if g.chance(0.5):
        y = x @ first
        return y @ g.operand(*_right(g, y))
    return x @ (first @ g.operand(*_right(g, first)))


@pattern(rank=range(1, 5), dtypes=PRODUCTS)
def product_of_sum(g: Composer, x: Expression) -> Expression:
    """As in a low-rank update of the weights."""
    shape = _right(g, x)
    update = g.operand(shape[-2], 2) @ g.operand(2, shape[-1]) if g.chance(0.3) else None
    return x @ (g.operand(*shape) + (update or g.input(*shape)))


@pattern(rank=[2], dtypes=PRODUCTS, weight=0.6)
def sum_of_products(g: Composer, x: Expression) -> Expression:
    first = x @ g.operand(*_right(g, x))
    other = g.input(x.shape[0], x.shape[1] if g.chance(0.6) else g.size())
    return first + other @ g.operand(other.shape[1], first.shape[1])


@pattern(rank=MATRICES, dtypes=PRODUCTS, weight=2)
def parallel_products(g: Composer, x: Expression) -> Expression:
    """Queries, keys and values: one tensor through several layers."""
    biased, last = g.chance(0.6), g.choice(None, None, "Relu", "Gelu", "Sigmoid")
    for _ in range(g.choice(2, 2, 3)):
        y = x @ g.operand(x.shape[-1], g.size(5))
        y = y + g.operand(y.shape[-1]) if biased else y
        y = g.node(last, y) if last else y
    return y


@pattern(rank=MATRICES, dtypes=PRODUCTS)
def product_with_taken_weights(g: Composer, x: Expression) -> Expression:
    count = g.size(5)
    if x.rank == 3 and g.chance(0.5):  # each of the batch picks its expert
        chosen = g.input(x.shape[0], dtype=INT64, domain=between(0, count - 1))
        return x @ g.Gather(g.operand(count, x.shape[-1], g.size(5)), chosen, axis=0)
    chosen = g.input(g.size(5), dtype=INT64, domain=between(-count * g.choice(0, 1), count - 1))
    return x @ g.Gather(g.operand(x.shape[-1], count), chosen, axis=g.choice(1, -1))
