"""The shapes that operators require, where neither ONNX's inference nor our kernel insists."""

from collections.abc import Callable
from math import prod
from typing import Any

from tensorsmith.graphgen.onnx.conformance.patterns import ONE
from tensorsmith.graphgen.onnx.graph import Node

_GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}
_SCALED = f"...; {ONE}; {ONE}"  # a tensor with its scale and its zero point
_LEFT = "... M _ | _"
_COLUMNS = f"{ONE} | N | ... 1 N"  # a right factor's scales or zero points
_ROWS = f"{ONE} | M | ... M 1"
_SCORES = "B? _ L _"


def _written(shape: Any) -> str:
    return " ".join(map(str, shape)) or "()"


def _broadcasting_to(shape: Any) -> str:
    """In one direction: it may not make the result larger."""
    return " | ".join(_written(f"{n}?" for n in shape[at:]) for at in range(len(shape) + 1))


def _variadic(node: Node, *operands: Any) -> str:
    return "; ".join(["...S" if node.opset < 8 else "..."] * len(operands))


def _normalisation(node: Node, x: Any, *_: Any) -> str:
    return f"...; {_broadcasting_to(x.shape)}; {_broadcasting_to(x.shape)}"


def _batch_normalisation(node: Node, x: Any, *_: Any) -> str:
    each = "C | C ...S" if node.get("spatial") == 0 else "C" if x.ndim > 1 else "1"
    return f"N C ...S | N{f'; {each}' * 4}"


def _group_normalisation(node: Node, *_: Any) -> str:
    each = "C" if node.opset >= 21 else f"C | {node.get('num_groups')}"
    return f"N C ...; {each}; {each}"


def _weights(node: Node, first: str = "M _") -> str:
    return f"{first} {_written(node.get('kernel_shape') or ['...'])}"


def _transposed_convolution(node: Node, x: Any, w: Any, *_: Any) -> str:
    return f"N C _ ...; {_weights(node, 'C _')}; {prod(w.shape[1:2]) * node.get('group')}"


def _deformed_convolution(node: Node, x: Any, w: Any, *_: Any) -> str:
    taps = node.get("offset_group") * prod(w.shape[2:])
    return f"N C _ ...; {_weights(node)}; N {taps * (x.ndim - 2)} ...S; M; N {taps} ...S"


def _recurrent(node: Node, x: Any, w: Any, r: Any, *_: Any) -> str:
    ways = 1 + (node.get("direction") == "bidirectional")
    hidden = node.get("hidden_size", prod(r.shape[-1:]))
    rows = _GATES[node.op] * hidden
    data, state = ("B _ I", f"B {ways}") if node.get("layout") else ("_ B I", f"{ways} B")
    weights = f"{ways} {rows} I; {ways} {rows} {hidden}; {ways} {2 * rows}"
    return f"{data}; {weights}; B; {state} {hidden}; {state} {hidden}; {ways} {3 * hidden}"


def _quantisation(node: Node, x: Any, scale: Any, *_: Any) -> str:
    axis, block = node.get("axis", 1), node.get("block_size")
    if (scale.size == 1 and scale.ndim < 2) or not -x.ndim <= axis < x.ndim:
        return _SCALED
    blocks = list(x.shape)
    blocks[axis] = -(-blocks[axis] // max(block or 1, 1))
    each = _written(blocks if block else [x.shape[axis]])
    return f"...; {each} | {ONE}; {each}"


def _scatter_nd(node: Node, data: Any, indices: Any, *_: Any) -> str:
    slices = data.shape[prod(indices.shape[-1:]) :]
    return f"_ ...; _ ...; {_written([*indices.shape[:-1], *slices])}"


def _of_the_same_rank(node: Node, data: Any, *_: Any) -> str:
    return f"_ ...; {_written('abcdefghijklmnopqrstuvwxyz'[: data.ndim])}"


def _gather_nd(node: Node, data: Any, *_: Any) -> str:
    batch = " ".join(map(str, data.shape[: node.get("batch_dims", 0)]))
    return f"_ ...; {batch} ... _"


def _attention(node: Node, q: Any, *_: Any) -> str:
    if q.ndim == 4:
        return "B _ L E; B H S E; B H S V; () | _ | ... L? _; B H P E; B H P V; B"
    return "B L _; B S _; B S _; () | _ | ... L? _; B H P _; B H P _; B"


def _packed_attention(node: Node, x: Any, *others: Any) -> str:
    """Its mask covers the past too, unless the past is a buffer of a fixed length."""
    past = [*others[3:], None][0]
    keys = prod(x.shape[1:2]) + (0 if past is None else prod(past.shape[3:4]))
    total = "_" if node.get("past_present_share_buffer") else keys
    mask = f"_ | B? {total}? | B L {total} | B 1 _ _"
    return f"B L I; I W; W; {mask}; 2 B {node.get('num_heads', '_')} _ _; B? _ L {total}"


def _rotary(node: Node, x: Any, cos: Any, sin: Any, positions: Any = None) -> str:
    table = "B L R" if positions is None else "P R"
    return f"B _ L _ | B L _; {table}; {table}; B L"


def _scatter(node: Node, data: Any, indices: Any, *_: Any) -> str:
    return f"{_of_the_same_rank(node, data)}; {_written(indices.shape)}"


def _quantised_gemm(node: Node, *_: Any) -> str:
    a, b = "K M" if node.get("transA") else "M K", "N K" if node.get("transB") else "K N"
    return f"{a}; {ONE}; {ONE}; {b}; {ONE} | N; {ONE} | N; () | N? | M? N?; {ONE}; {ONE}"


def _in_blocks(node: Node, *_: Any) -> str:
    k, n, bits, size = (node.get(name, 1) for name in ("K", "N", "bits", "block_size"))
    blocks = -(-k // size)
    each, packed = f"{n} {blocks} | {n * blocks}", -(-blocks * bits // 8)
    zeros = f"{each} | {n} {packed} | {n * packed}"
    return f"... {k}; {n} {blocks} {size * bits // 8}; {each}; {zeros}; ...; {n}"


def _gathered_blocks(node: Node, data: Any, *_: Any) -> str:
    """Bytes may hold several values each, along the last axis."""
    each = max(8 // node.get("bits", 4), 1) if data.dtype == "uint8" else 1
    scales, zeros, axis = list(data.shape), list(data.shape), node.get("quantize_axis")
    if -data.ndim <= axis < data.ndim:
        scales[axis] = -(-data.shape[axis] * each // node.get("block_size"))
        zeros[axis] = -(-scales[axis] // each)
    return f"_ ...; ...; {_written(scales)}; {_written(zeros)}"


def _skip_normalisation(node: Node, x: Any, *_: Any) -> str:
    return f"B L H | L H; {'B? L H | ' * (x.ndim == 3)}L H; H; H; H"


def _multi_head_attention(node: Node, q: Any, k: Any = None, v: Any = None, *_: Any) -> str:
    is_plain = all(x is not None and x.ndim == 3 for x in (q, k, v))
    bias = q.shape[2] + k.shape[2] + v.shape[2] if is_plain else "_"
    return (
        f"B L _ | B L _ 3 _; B S _ | B _ S _ | B S _ 2 _; B S _ | B _ S _; {bias}; "
        f"_ | B _ | B L _; {_SCORES}; B H P _; B H P _"
    )


def _grouped_attention(node: Node, *_: Any) -> str:
    return (
        f"B L _; B S K; B S K; B H P E; B H P E; B | B 1 | (); {ONE}; T R; T R; "
        f"...; {_SCORES}; {node.get('num_heads', '_')}"
    )


SHAPES: dict[str, str | Callable[..., str]] = {
    "AffineGrid": "_ 2 3 | _ 3 4; 4 | 5",
    "Attention": _attention,
    "BatchNormalization": _batch_normalisation,
    "CenterCropPad": "...; _",
    "Clip": f"...; {ONE}; {ONE}",
    "Compress": "_ ...; _",
    "ConstantOfShape": "_",
    "Conv": lambda node, *_: f"N C _ ...; {_weights(node)}; M",
    "ConvInteger": lambda node, *_: f"N C _ ...; {_weights(node)}; {ONE}; {ONE} | M",
    "ConvTranspose": _transposed_convolution,
    "CumSum": f"_ ...; {ONE}",
    "DeformConv": _deformed_convolution,
    "DequantizeLinear": _quantisation,
    "Dropout": f"...; {ONE}; {ONE}",
    "GatherElements": _of_the_same_rank,
    "GatherND": _gather_nd,
    "Imputer": "_ ...",
    "GridSample": "N C _ ...; N _ _ ...",
    "GroupNormalization": _group_normalisation,
    "InstanceNormalization": "N C _ ...; C; C",
    "LayerNormalization": _normalisation,
    "MatMulInteger": f"{_LEFT}; ... N; {_ROWS}; {_COLUMNS}",
    "MaxUnpool": "...S; ...S; _",
    "MelWeightMatrix": "; ".join([ONE] * 5),
    "NonMaxSuppression": f"B S 4; B _ S; {ONE}; {ONE}; {ONE}",
    "PRelu": lambda node, x, _: f"...; {_broadcasting_to(x.shape) if node.opset > 6 else '...'}",
    "Pad": f"...; _ | 1 _; {ONE}; _",
    "QLinearConv": lambda node, *_: (
        f"N C _ ...; {ONE}; {ONE}; {_weights(node)}; {ONE} | M; {ONE} | M; {ONE}; {ONE}; M"
    ),
    "QLinearMatMul": f"{_LEFT}; {_ROWS}; {_ROWS}; ... N; {_COLUMNS}; {_COLUMNS}; {_ROWS}; {_ROWS}",
    "QuantizeLinear": _quantisation,
    "RMSNormalization": _normalisation,
    "Reshape": "...; _",
    "Resize": "...; _; _; _",
    "ReverseSequence": lambda node, *_: f"{'_ B' if node.get('batch_axis') else 'B _'} ...; B",
    "RoiAlign": "_ _ _ _; R 4; R",
    "RotaryEmbedding": _rotary,
    "Scaler": lambda node, _: "_ ..." if len(node.get("scale", ())) < 2 else "_ | _ F | _ F ... F",
    "ScatterND": _scatter_nd,
    "Slice": "...; K; K; K; K",
    "Split": "...; _",
    "Squeeze": "...; _",
    "Unsqueeze": "...; () | _",
    "Upsample": lambda node, x, *_: f"...; {x.ndim}",
    **dict.fromkeys(_GATES, _recurrent),
    **dict.fromkeys(("GlobalAveragePool", "GlobalLpPool", "GlobalMaxPool"), "N C _ ..."),
    **dict.fromkeys(("Max", "Mean", "Min", "Sum"), _variadic),
    **dict.fromkeys(("TreeEnsembleClassifier", "TreeEnsembleRegressor"), "_ _ ... | 1"),
    **dict.fromkeys(("Scatter", "ScatterElements"), _scatter),
    **{
        f"Reduce{name}": "...; _"
        for name in "L1 L2 LogSum LogSumExp Max Mean Min Prod Sum SumSquare".split()  # noqa: SIM905
    },
    # ONNX Runtime's own.
    "BiasGelu": "... C; C",
    "CDist": "_ K; _ K",
    "DynamicQuantizeMatMul": f"{_LEFT}; ... N; {_COLUMNS}; {_COLUMNS}; N | 1 N",
    "EmbedLayerNormalization": "B L; B L; _ H; _ H; _ H; H; H; B L; B? L",
    "FastGelu": "... C; C",
    "FusedConv": lambda node, *_: f"N C _ ...; {_weights(node)}; M; N M ...",
    "FusedGemm": "_ _; _ _",
    "GatedAdd": "...S H; ...S H; ...S 1",
    "GatedRMSNorm": "...S H; _; ...S H",
    "GatherBlockQuantized": _gathered_blocks,
    "GroupQueryAttention": _grouped_attention,
    "Inverse": "... N N",
    "MatMulIntegerToFloat": f"{_LEFT}; ... N; {_ROWS}; {_COLUMNS}; {_ROWS}; {_COLUMNS}; N | 1 N",
    "MatMulNBits": _in_blocks,
    "MoE": lambda node, x, *_: (
        f"_ H | _ _ H; {prod(x.shape[:-1])} E; E I H | E H I; E I; E H _ | E _ H; E H"
    ),
    "MultiHeadAttention": _multi_head_attention,
    "QGemm": _quantised_gemm,
    "QLinearConcat": f"{ONE}; {ONE}; {_SCALED}; {_SCALED}",
    "QLinearSoftmax": f"_ {_SCALED}; {ONE}; {ONE}",
    "QLinearWhere": f"...; {_SCALED}; {_SCALED}; {ONE}; {ONE}",
    "ScaledSiLU": f"...; {ONE}",
    "SkipLayerNormalization": _skip_normalisation,
    "SkipSimplifiedLayerNormalization": _skip_normalisation,
    "com.microsoft.Attention": _packed_attention,
    "com.microsoft.RotaryEmbedding": f"B _ L _ | B L _; B L | {ONE}; P R; P R",
    **dict.fromkeys(("QLinearAdd", "QLinearMul"), f"{_SCALED}; {_SCALED}; {ONE}; {ONE}"),
    **dict.fromkeys(("QLinearLeakyRelu", "QLinearSigmoid"), f"{_SCALED}; {ONE}; {ONE}"),
    **dict.fromkeys(
        ("QLinearAveragePool", "QLinearGlobalAveragePool"), f"_ _ _ {_SCALED}; {ONE}; {ONE}"
    ),
}
