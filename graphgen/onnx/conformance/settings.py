"""The values that operators allow in their attributes, and in operands that are positions."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.graph import Node

_FLAG, _MANY = (0, 1), 2**31
_POSITIVE, _NATURAL = range(1, _MANY), range(_MANY)
_INTERPOLATIONS = ("nearest", "linear", "cubic", "bilinear", "bicubic")
_BLOCKS: dict[str, Sequence[Any]] = {
    "bits": (2, 4, 8),
    "block_size": [2**power for power in range(4, 20)],
}
_ACTIVATIONS = ("Relu", "Tanh", "Sigmoid", "LeakyRelu", "HardSigmoid")

# What an attribute, or each of its items, may be: on any operator, and then on particular ones.
_USUAL: dict[str, Sequence[Any]] = {
    "auto_pad": ("NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID", ""),
    "approximate": ("none", "tanh"),
    "direction": ("forward", "reverse", "bidirectional"),
    "reduction": ("none", "add", "mul", "max", "min", "mean", "sum"),
    **dict.fromkeys(("kernel_shape", "strides", "dilations", "group", "offset_group"), _POSITIVE),
    **dict.fromkeys(("hidden_size", "num_groups", "qkv_hidden_sizes"), _POSITIVE),
    **dict.fromkeys(("num_heads", "rotary_embedding_dim", "sampling_ratio"), _NATURAL),
    **dict.fromkeys(("scan_input_directions", "scan_output_directions", "do_rotary"), _FLAG),
}
_PARTICULAR: dict[str, dict[str, Sequence[Any]]] = {
    "BitShift": {"direction": ("LEFT", "RIGHT")},
    "CumSum": {"exclusive": _FLAG, "reverse": _FLAG},
    "DepthToSpace": {"mode": ("DCR", "CRD")},
    "FusedConv": {"activation": (*_ACTIVATIONS, "Clip", "HardSwish")},
    "FusedGemm": {
        "activation": (
            *_ACTIVATIONS,
            *("Elu", "Selu", "Softplus", "Softsign", "ThresholdedRelu"),
            *("ScaledTanh", "ParametricSoftplus"),
        )
    },
    "GatherBlockQuantized": _BLOCKS,
    "GridSample": {"mode": _INTERPOLATIONS, "padding_mode": ("zeros", "border", "reflection")},
    "LpNormalization": {"p": (1, 2)},
    "MatMulNBits": _BLOCKS | {"K": _POSITIVE, "N": _POSITIVE},
    "Mod": {"fmod": _FLAG},
    "Pad": {"mode": ("constant", "reflect", "edge", "wrap")},
    "Resize": {
        "mode": _INTERPOLATIONS,
        "nearest_mode": ("round_prefer_floor", "round_prefer_ceil", "floor", "ceil"),
        "keep_aspect_ratio_policy": ("stretch", "not_larger", "not_smaller"),
        "coordinate_transformation_mode": (
            *("half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners"),
            *("asymmetric", "tf_crop_and_resize", "tf_half_pixel_for_nn"),
        ),
    },
    "ReverseSequence": {"batch_axis": _FLAG, "time_axis": _FLAG},
    "RoiAlign": {
        "mode": ("avg", "max"),
        "coordinate_transformation_mode": ("half_pixel", "output_half_pixel"),
    },
    "TensorScatter": {"mode": ("linear", "circular")},
    "TfIdfVectorizer": {
        "mode": ("TF", "IDF", "TFIDF"),
        "min_gram_length": _POSITIVE,
        "max_skip_count": _NATURAL,
    },
    "Upsample": {"mode": _INTERPOLATIONS},
}
_ALONG_AN_AXIS = {"ArgMax", "ArgMin", "LayerNormalization", "LpNormalization", "RMSNormalization"}


def wrong_attributes(node: Node, operands: Sequence[Any]) -> Iterator[str]:
    allowed = _USUAL | _PARTICULAR.get(node.op, {})
    for name in (name for name in node.attributes if name in allowed):
        value, choices = node.attributes[name], allowed[name]
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, int | str) and item in choices for item in items):
            listed = ", ".join(repr(choice) for choice in choices[:12] if choice != "")
            words = f"at least {choices[0]}" if isinstance(choices, range) else f"one of {listed}"
            yield f"its {name} is {value!r}, but must be {words}"
    rank = np.ndim(operands[0]) if operands and isinstance(operands[0], np.ndarray) else 0
    if node.op in _ALONG_AN_AXIS and not -rank <= node.get("axis") < rank:
        yield f"its axis is {node.get('axis')}, but must be one of its operand's {rank}"
    if node.schema and node.schema.has("auto_pad"):
        if node.op != "ConvTranspose" and min(node.attributes.get("pads") or [0]) < 0:
            yield f"its pads are {node.attributes['pads']}, but must not be negative"
        for name, each in (("kernel_shape", 1), ("strides", 1), ("dilations", 1), ("pads", 2)):
            if len(items := node.attributes.get(name, ())) not in (0, each * (rank - 2)):
                yield f"its {name} is {items}, but must have {each * (rank - 2)} items"


def _within(positions: Any, low: int, end: int) -> bool:
    return positions is None or bool(np.all((low <= positions) & (positions < end)))


def _are_single(node: Node, *operands: Any) -> bool:
    return all(x is None or np.size(x) == 1 for x in operands[: 1 + (node.op == "Loop")])


def _fits_the_cache(node: Node, cache: Any, update: Any, starts: Any = None) -> bool:
    axis = node.get("axis")
    return update.shape[axis] <= cache.shape[axis] and _within(starts, 0, _MANY)


def _has_its_directions(node: Node, *operands: Any) -> bool:
    scanned = node.get("num_scan_inputs")
    stacked = len(node.outputs) - (len(operands) - scanned)
    counts = {"scan_input_directions": scanned, "scan_output_directions": stacked}
    return all(len(node.attributes.get(name, range(n))) == n for name, n in counts.items())


def _has_its_grams(node: Node, x: Any) -> bool:
    counts, pool = node.get("ngram_counts"), node.get("pool_int64s") or node.get("pool_strings", ())
    weights = node.get("weights") or node.get("ngram_indexes")
    return (
        node.get("min_gram_length") <= node.get("max_gram_length") <= len(counts)
        and [*counts, len(pool)] == sorted([*counts, len(pool)])
        and len(weights) == len(node.get("ngram_indexes"))
    )


def _sums_the_lengths(node: Node, query: Any, *others: Any) -> bool:
    lengths, total = [*others[4:], None, None][:2]
    return (
        total is not None and query.shape[1] <= total.item() and _within(lengths, 0, total.item())
    )


# Each is asked about a node and its operands, once their shapes are known to be right.
CONDITIONS: dict[str, tuple[str, Callable[..., Any]]] = {
    "AffineGrid": (
        "its size must be for as many images and axes as theta is",
        lambda node, theta, size: (size[0], len(size) - 2) == theta.shape[:2],
    ),
    "Attention": (
        "its query's heads must be a multiple of its keys'",
        lambda node, q, k, *_: q.ndim < 4 or not q.shape[1] % max(k.shape[1], 1),
    ),
    "Col2Im": (
        "its image_shape and block_shape must be positive",
        lambda node, x, *sizes: all(_within(each, 1, _MANY) for each in sizes),
    ),
    "Dropout": (
        "its ratio must be at least 0 and below 1",
        lambda node, x, ratio=None, *_: _within(ratio, 0, 1),
    ),
    "GroupQueryAttention": (
        "its total_sequence_length must hold the query and each of seqlens_k",
        _sums_the_lengths,
    ),
    "If": ("its condition must be a single element", _are_single),
    "Loop": ("its count and its condition must be single elements", _are_single),
    "MaxUnpool": (
        "its indices must not be negative",
        lambda _, x, at, *size: np.all(at >= 0),
    ),
    "MelWeightMatrix": (
        "its counts and frequencies must not be negative",
        lambda node, *operands: all(x >= 0 for x in operands),
    ),
    "ReverseSequence": (
        "its batch_axis and time_axis must differ",
        lambda node, *_: node.get("batch_axis") != node.get("time_axis"),
    ),
    "RoiAlign": (
        "its batch_indices must lie within the batch",
        lambda node, x, rois, images: _within(images, 0, len(x)),
    ),
    "STFT": (
        "its frames must be no longer than the signal",
        lambda node, x, step, window=None, length=None: (
            (window is None or window.size <= x.shape[1]) and _within(length, 0, x.shape[1] + 1)
        ),
    ),
    "Scan": ("it must have one direction for each scanned tensor", _has_its_directions),
    "Split": (
        "its num_outputs must be the number of its results",
        lambda node, *_: node.get("num_outputs") in (None, len(node.outputs)),
    ),
    "TensorScatter": ("its update must lie within the cache", _fits_the_cache),
    "TfIdfVectorizer": ("its lengths, counts and weights must fit its pool", _has_its_grams),
    "com.microsoft.Attention": (
        "its qkv_hidden_sizes must be three, which add up to the weights' columns",
        lambda node, x, w, *_: (
            len(sizes := node.get("qkv_hidden_sizes", [w.shape[1] // 3] * 3)) == 3
            and sum(sizes) == w.shape[1]
        ),
    ),
    "com.microsoft.RotaryEmbedding": (
        "what it rotates of each head must be of even size",
        lambda node, x, *_: not (node.get("rotary_embedding_dim") or x.shape[-1]) % 2,
    ),
}
