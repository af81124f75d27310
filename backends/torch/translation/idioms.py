"""Operators as a person writes them, for the spelling `idioms`.

Each gives None unless torch's own function means exactly what this node does.
"""

from collections.abc import Callable

import numpy as np

from tensorsmith.backends.torch.translation.node import OnnxNode
from tensorsmith.backends.torch.translation.values import HALVES, Variable, elements, literal

PAD_MODES = {"reflect": "reflect", "edge": "replicate", "wrap": "circular"}
ALIGNS_CORNERS = {"half_pixel": False, "pytorch_half_pixel": False, "align_corners": True}
SMOOTH_MODES = {
    ("linear", 3): "linear",
    ("linear", 4): "bilinear",
    ("linear", 5): "trilinear",
    ("cubic", 4): "bicubic",
}


def _numbers(value: Variable | None) -> list | None:
    return None if value is None or value.array is None else elements(value.array)


def _sizes(value: Variable) -> list[int] | None:
    is_static = value.shape is not None and all(value.shape)
    return [size or 0 for size in value.shape or ()] if is_static else None


def pad(node: OnnxNode) -> str | None:
    x, pads, mode = node[0], _numbers(node[1]), node.attributes["mode"]
    fill = _numbers(node.optional(2)) if node.optional(2) else [0]
    if not (x.shape and pads and fill) or node.optional(3) or x.known_dtype in (None, "bool"):
        return None
    rank = len(x.shape)
    widths = [pads[axis + end] for axis in reversed(range(rank)) for end in (0, rank)]
    if mode == "constant":
        is_exact = x.is_float or abs(fill[0]) < 2**53  # torch takes it as a double
        value = f", value={literal(fill[0])}" * (literal(fill[0]) not in ("0", "0.0"))
        return f"F.pad({x}, {widths}{value})" if is_exact else None
    # torch's other modes pad all but a batch and a channel axis, and by less than a whole axis.
    sizes, inner = _sizes(x), widths[:-4]
    if not (sizes and x.is_float and 3 <= rank <= 5) or any(widths[-4:]):
        return None
    fits = all(0 <= width < sizes[-1 - place // 2] for place, width in enumerate(inner))
    return f"F.pad({x}, {inner}, {PAD_MODES[mode]!r})" if fits else None


def take_slice(node: OnnxNode) -> str | None:
    x, starts, ends = node[0], _numbers(node[1]), _numbers(node[2])
    if not (x.shape and starts and ends):
        return None
    axes = _numbers(node.optional(3)) if node.optional(3) else list(range(len(starts)))
    steps = _numbers(node.optional(4)) if node.optional(4) else [1] * len(starts)
    if not (axes and steps and all(0 < step < 2**31 for step in steps)):
        return None
    index = [":"] * len(x.shape)
    for axis, *bounds, step in zip(axes, starts, ends, steps, strict=True):
        start, end = np.clip(bounds, -(2**62), 2**62).tolist()
        index[axis] = f"{start or ''}:{end if end < 2**31 - 1 else ''}{f':{step}' * (step > 1)}"
    return f"{x}[{', '.join(index)}]"


def gather_nd(node: OnnxNode) -> str | None:
    is_plain = not node.attributes.get("batch_dims") and _sizes(node[1])
    return f"{node[0]}[{node[1]}.unbind(-1)]" if is_plain else None


def scatter_nd(node: OnnxNode) -> str | None:
    x, reduction = node[0], node.attributes.get("reduction", "none")
    rounds_often = reduction == "add" and x.known_dtype in (None, "bool", *HALVES)
    if reduction not in ("none", "add") or rounds_often or not _sizes(node[1]):
        return None
    return f"{x}.index_put({node[1]}.unbind(-1), {node[2]}{', True' * (reduction == 'add')})"


def resize(node: OnnxNode) -> str | None:
    x, old, new, given = node[0], _sizes(node[0]), _sizes(node.result), node.attributes
    if not (old and new and 3 <= len(old) <= 5 and old[:2] == new[:2]):
        return None
    is_stretch = given.get("keep_aspect_ratio_policy", "stretch") == "stretch"
    unusual = any(map(given.get, ("axes", "antialias", "exclude_outside"))) or not is_stretch
    ratios = [after / before for before, after in zip(old, new, strict=True)]
    if unusual or x.known_dtype not in ("float32", "float64"):
        return None
    if not (node.optional(3) or _numbers(node.optional(2)) == ratios):
        return None
    mode, places = given["mode"], given["coordinate_transformation_mode"]
    if mode == "nearest":
        is_torchs = (places, given["nearest_mode"]) == ("asymmetric", "floor")
        has_no_ties = all(np.log2(ratio).is_integer() for ratio in ratios)
        return f"F.interpolate({x}, {new[2:]})" if is_torchs and has_no_ties else None
    name = SMOOTH_MODES.get((mode, len(old)))
    if not name or places not in ALIGNS_CORNERS or given["cubic_coeff_a"] != -0.75 or 1 in new[2:]:
        return None
    return f"F.interpolate({x}, {new[2:]}, mode={name!r}, align_corners={ALIGNS_CORNERS[places]})"


IDIOMS: dict[str, Callable[[OnnxNode], str | None]] = {
    "Pad": pad,
    "Slice": take_slice,
    "GatherND": gather_nd,
    "ScatterND": scatter_nd,
    "Resize": resize,
}
