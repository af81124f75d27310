"""Operators that make a tensor from sizes."""

from __future__ import annotations

import math

import onnx

from tensorsmith.backends.torch.translation.kernel_names import F, Tensor, torch
from tensorsmith.backends.torch.translation.node import OnnxNode
from tensorsmith.backends.torch.translation.rules import kernel, rule, templates
from tensorsmith.backends.torch.translation.values import dtype_name, elements, literal

templates(Size="torch.tensor({0}.numel())")


@rule("Shape")
def shape(node: OnnxNode) -> str:
    start, end = node.attributes.get("start") or "", node.attributes.get("end", "")
    part = "" if (start, end) == ("", "") else f"[{start}:{end}]"
    return f"torch.tensor({node[0]}.shape{part}, dtype=torch.int64)"


@rule("ConstantOfShape")
def constant_of_shape(node: OnnxNode) -> str:
    if "value" not in node.attributes:
        return f"torch.zeros({node[0].as_list()})"
    tensor = node.attributes["value"]
    fill = literal(elements(onnx.numpy_helper.to_array(tensor))[0])
    return f"torch.full({node[0].as_list()}, {fill}, dtype=torch.{dtype_name(tensor.data_type)})"


@kernel("EyeLike")
def eye_like(x: Tensor, *, k: int = 0, dtype: torch.dtype | None = None) -> Tensor:
    on_diagonal = torch.arange(x.shape[0])[:, None] + k == torch.arange(x.shape[1])
    return on_diagonal.to(x.dtype if dtype is None else dtype)


@kernel("Range", ignores=["stash_type"])
def number_range(start: float, limit: float, delta: float, *, result_dtype: torch.dtype) -> Tensor:
    if result_dtype.is_floating_point:
        steps = torch.arange(max(0, math.ceil((limit - start) / delta)), dtype=torch.float64)
        return (start + steps * delta).to(result_dtype)
    if (limit - start) * delta <= 0:
        return torch.zeros(0, dtype=result_dtype)
    return torch.arange(start, limit, delta, dtype=result_dtype)


@kernel("OneHot")
def one_hot(indices: Tensor, depth: float, values: Tensor, *, axis: int = -1) -> Tensor:
    indices, classes = indices.long(), int(depth)
    indices = torch.where(indices < 0, indices + classes, indices)
    is_hot = indices[..., None] == torch.arange(classes)
    return torch.where(is_hot, values[1], values[0]).movedim(-1, axis)


@kernel("AffineGrid", widened=True)
def affine_grid(theta: Tensor, size: list[int], *, align_corners: int = 0) -> Tensor:
    if align_corners and min(size[2:]) == 1:
        raise NotImplementedError("the corners of a single cell cannot be aligned")
    return F.affine_grid(theta, size, align_corners=bool(align_corners))
