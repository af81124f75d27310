"""Matrix products and determinants."""

from math import prod

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import COMPOSITE, SUMMED, Call, accumulating
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.definition import define, operator, reads
from tensorsmith.graphgen.onnx.dtypes import Array, is_float
from tensorsmith.graphgen.onnx.shapes.sizes import Dim, Shape, same
from tensorsmith.graphgen.onnx.site import MAX_RANK, Site, broadcast, from_rank
from tensorsmith.graphgen.onnx.values import ANY, Domain


def matmul_shapes(site: Site, left: str = "A", right: str = "B", weights: Domain = ANY) -> Shape:
    """Two operands that fit numpy's matmul. Either may be the one that the graph already has."""
    flipped = weights is ANY and site.chance(0.25)
    x = site.operand(right if flipped else left, rank=from_rank(1), empty=weights is ANY)
    batch, matrix = list(x.shape[:-2]), list(x.shape[-2:])[:: -1 if flipped else 1]
    other: list[Dim] = [matrix[-1]]
    if site.chance(0.9):
        other = [None, *other] if flipped else [*other, None]
        if site.chance(0.4):
            shared = [
                site.size(1, 3) if same(dim, 1) else dim if site.chance(0.7) else 1 for dim in batch
            ]
            shared = shared[site.choice((0, 0, 0, 1)) :]
            if not batch or (len(shared) == len(batch) < MAX_RANK - 2 and site.chance(0.15)):
                shared.insert(0, site.size(1, 3))
            other = [*shared, *other]
    y = site.operand(left if flipped else right, shape=other, domain=weights)
    a, b = (y, x) if flipped else (x, y)
    columns = b.shape[-1:] if b.rank > 1 else []
    return [*broadcast(a.shape[:-2], b.shape[:-2]), *a.shape[-2:-1], *columns]


def matmul(a: Array, b: Array, fp: Arithmetic) -> Array:
    return fp.matmul(a, b)


define(
    "MatMul",
    matmul_shapes,
    matmul,
    SUMMED,
    weight=3,
    self_checking=True,
    absorbs_scales=True,
    parallel=True,
)


@reads("alpha", "beta", "transA", "transB")
def gemm(a: Array, b: Array, c: Array | None = None, *, call: Call, fp: Arithmetic) -> Array:
    alpha, beta, flip_a, flip_b = map(call.node.get, ("alpha", "beta", "transA", "transB"))
    y = fp.matmul(a.swapaxes(-1, -2) if flip_a and a.ndim > 1 else a, b.T if flip_b else b)
    if alpha != 1:
        y = fp.rounded(alpha * y)
    return y if c is None else fp.add(y, np.broadcast_to(c if beta == 1 else beta * c, y.shape))


@operator("Gemm", gemm, SUMMED, weight=3, signed_factors=True, absorbs_scales=True, parallel=True)
def gemm_shapes(site: Site) -> Shape:
    a = site.operand(rank=[2], empty=True)
    rows, inner = a.shape[:: -1 if site.flag("transA") else 1]
    order = -1 if site.flag("transB") else 1
    columns = site.operand(shape=[inner, None][::order]).shape[::order][1]
    factors = (0.5, 2.0, -1.0, 0.3, 0.0) if is_float(a.dtype) else (1.0, 2.0, 3.0)
    site.option("alpha", *factors)
    site.option("beta", *factors)
    if site.opset < 11 or site.maybe("C", 0.7):
        site.broadcast_operand([rows, columns], grows=False)
    return [rows, columns]


def einsum(*operands: Array, equation: str) -> Array:
    large = prod(x.size for x in operands) > 2**16  # planning costs more than a small sum
    return np.asarray(np.einsum(equation.replace(" ", ""), *operands, optimize=large))


def _einsum_terms(call: Call) -> int:
    terms, _, result = call.node.get("equation").replace(" ", "").partition("->")
    sizes: dict[str, int] = {}
    for term, x in zip(terms.split(","), call.operands, strict=True):
        front, _, back = term.partition("...")
        sizes |= dict(zip(front, x.shape, strict=False))
        sizes |= dict(zip(back[::-1], x.shape[::-1], strict=False))
    if not result:
        result = "".join(letter for letter in sizes if terms.count(letter) == 1)
    return len(call.operands) + prod(size for key, size in sizes.items() if key not in result)


@operator("Einsum", einsum, accumulating(_einsum_terms).but(finite_only=True), weight=1.5)
def _einsum(site: Site) -> Shape:
    x = site.operand(rank=range(1, 5))
    sizes = dict(zip("ijkl", x.shape, strict=False))
    terms = ["".join(sizes)]
    for extra in "mn"[: site.choice((0, 1, 1, 1, 2))]:
        letters = site.rng.sample(list(sizes), site.rng.randint(0, min(len(sizes), 3)))
        if not letters or site.chance(0.6):
            letters.insert(site.rng.randint(0, len(letters)), extra)
            sizes[extra] = site.size()
        if site.chance(0.1):  # a diagonal
            letters.insert(site.rng.randint(0, len(letters)), site.choice(letters))
        site.operand(shape=[sizes[letter] for letter in letters])
        terms.append("".join(letters))
    equation = ",".join(terms)
    if site.chance(0.15):  # the implicit form keeps the letters that occur once
        result = sorted(letter for letter in sizes if equation.count(letter) == 1)
    else:
        result = [letter for letter in sizes if site.chance(0.7)]
        if site.chance(0.5):
            site.rng.shuffle(result)
        equation += "->" + "".join(result)
        if equation.count("i") == 2 and "i" in result and site.chance(0.4):
            equation = equation.replace("i", "...")
        if site.chance(0.15):
            equation = equation.replace("j", "I").replace(",", ", ").replace("->", " -> ")
    site.attribute("equation", equation)
    return [sizes[letter] for letter in result]


def det(x: Array, fp: Arithmetic) -> Array:
    n = x.shape[-1]
    y = np.where(np.isnan(x).any((-2, -1)), np.nan, np.linalg.det(x))

    def hadamard() -> Array:  # elimination mixes the rows, so the longest one bounds them all
        return np.asarray(np.linalg.norm(x, axis=-1).max(-1, initial=0) ** n)

    return fp.disturb(y, lambda: 2 * n * hadamard(), hadamard)


@operator("Det", det, COMPOSITE, weight=3)
def _det(site: Site) -> Shape:
    *batch, rows, columns = site.operand(rank=from_rank(2)).shape
    site.require((rows == columns) & (rows <= 5))
    return batch
