"""Short chains of the operators that optimisers match. The least tested come first."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from random import Random

import numpy as np

from tensorsmith.graphgen.onnx.building.builder import Stuck
from tensorsmith.graphgen.onnx.building.composer import Composer
from tensorsmith.graphgen.onnx.building.traced import Traced
from tensorsmith.graphgen.onnx.context import Reject
from tensorsmith.graphgen.onnx.directed import DirectedGenerator
from tensorsmith.graphgen.onnx.dtypes import FLOAT32
from tensorsmith.graphgen.onnx.site import Site
from tensorsmith.graphgen.onnx.values import Value

# What rewrites fuse, remove, or move other nodes past. Each is listed once for each share.
COMMON = (
    *("Add", "Mul", "Transpose", "Reshape", "Cast", "MatMul", "Conv", "Gemm") * 3,
    *("Sub", "Div", "Relu", "Clip", "Concat", "Slice", "Gather", "Squeeze", "Unsqueeze") * 2,
    *("QuantizeLinear", "DequantizeLinear", "Pad", "MaxPool", "AveragePool", "Split") * 2,
)
MATCHED = (
    *COMMON,
    *("BatchNormalization", "LayerNormalization", "InstanceNormalization", "Softmax", "Resize"),
    *("ReduceMean", "ReduceSum", "ReduceMax", "ArgMax", "GlobalAveragePool", "GlobalMaxPool"),
    *("Identity", "Dropout", "Expand", "Flatten", "Shape", "Tile", "Where", "Not", "Equal"),
    *("Sum", "Min", "Max", "Pow", "Sqrt", "Neg", "Reciprocal", "Erf", "ConvTranspose"),
    *("Sigmoid", "HardSigmoid", "Tanh", "LeakyRelu", "PRelu", "Gelu", "ScatterND"),
)
_CONTESTANTS, _ATTEMPTS = 4, 4
_WEIGHTS_SHARE = 0.6  # of the chains, whose other operands are constants, as most fusions want
Tested = Callable[[str], int]  # how often a campaign has met a trait


def traits_of(ops: Sequence[str]) -> list[str]:
    """Its pairs, and then its triples of common operators. All triples would be too many."""
    triples = filter(set(COMMON).issuperset, zip(ops, ops[1:], ops[2:], strict=False))
    return [f"chain {' '.join(run)}" for run in (*pairwise(ops), *triples)]


def next_operator(ops: Sequence[str], among: Sequence[str], tested: Tested, rng: Random) -> str:
    """Of a few, the one that makes the least tested triple, or else pair."""
    drawn = rng.choices(among, k=_CONTESTANTS)
    return min(drawn, key=lambda op: tested(traits_of([*ops[-2:], op])[-1]))


@np.errstate(all="ignore")
def chain(directed: DirectedGenerator, among: Sequence[str], length: int, tested: Tested) -> Traced:
    """Each operator's rule draws its attributes and its other operands. Raises Reject."""
    g, ops = Composer(directed.builder()), list[str]()
    g.builder.input_share *= not g.chance(_WEIGHTS_SHARE)
    x = _start(g)
    for _ in range(_ATTEMPTS * length):
        op = next_operator(ops, among, tested, g.rng) if ops else g.choice(*among)
        with suppress(Reject, Stuck):
            x = _link(g, op, x, is_first=not ops)
            ops.append(op)
        if len(g.builder.draft.nodes) >= length and ops[1:]:
            g.story.append("chain")
            return Traced.of(g)
    raise Reject


def _start(g: Composer) -> Value:
    """Mostly of float32, for which most rewrites are written."""
    is_usual = FLOAT32 in g.builder.dtypes and g.chance(0.65)
    dtype = FLOAT32 if is_usual else g.builder.random_dtype(g.builder.dtypes)
    rank = g.choice(1, 2, 2, 2, 3, 3, 4, 4, 4, 4)
    sizes = (
        [g.choice(2, 3, 4)] * rank if g.chance(0.2) else [g.size(20 // rank) for _ in range(rank)]
    )
    return g.input(*sizes, dtype=dtype).value


def _link(g: Composer, op: str, x: Value, is_first: bool) -> Value:
    """Now and then by a later slot: rewrites tend to assume that edges end in slot 0."""

    def reads_it_later(site: Site) -> bool:
        return any(each and each.value is x for each in site.operands[1:])

    if not is_first and g.chance(0.2):
        with suppress(Reject):
            return g.from_rule(op, [x], reads_it_later, attempts=2)[0]
    with suppress(Reject):
        return g.from_rule(op, [x], attempts=3)[0]
    g.require(is_first)
    return g.from_rule(op, [], attempts=3)[0]
