"""Layers of `torch.nn`, in a module that is in training or in evaluation mode."""

from typing import Any

import torch

from ..builder import ScopedTensor
from ..errors import RejectStatement
from ..operands import Operands
from ..profile import FLOATS
from ..registry import generator
from ..spelling import listed

ACTIVATIONS = (
    *("ReLU()", "ReLU(inplace=True)", "GELU()", 'GELU("tanh")', "SiLU()", "SiLU(inplace=True)"),
    *("Hardswish()", "Hardtanh(-0.5, 2.0)", "ReLU6()", "LeakyReLU(0.2)", "ELU()", "Mish()"),
    *("Sigmoid()", "Tanh()", "Softplus(2)", "Hardsigmoid()", "PReLU()", "Identity()", "Dropout(0)"),
)


def layer(b: Operands, kind: str, made: str, x: ScopedTensor, *after: str) -> str:
    if not b.profile.is_module:
        raise RejectStatement("not a module")
    b.note(f"{made.partition('(')[0]}, training {b.profile.training}")
    is_cast = x.dtype != torch.float32 and not b.profile.autocast
    return b.member(kind, f"nn.{made}" + f".to({x.dtype})" * is_cast, *after)


def _sometimes(b: Operands, **options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if b.chance(0.3)}


def _followed(b: Operands, x: ScopedTensor) -> None:
    """By what inductor folds or fuses into a convolution or a product."""
    if x.rank > 1 and b.chance(0.4):
        x = batch_norm(b, x)
    if b.chance(0.4):
        other = b.one_of(b.number(x.dtype), None, None)
        if other is None:
            channels = [x.shape[min(1, x.rank - 1)], *[1] * (x.rank - 2)]
            other = b.state(channels, x.dtype) if b.chance(0.5) else b.partner(x)
        x = b.let(f"{x} {b.one_of('+', '+', '-', '*', '/')} {other}")
    if b.chance(0.5):
        activation(b, x)


@generator("layer", 3)
def linear(b: Operands) -> None:
    x = b.tensor((1, 2, 3, 4), FLOATS)
    made = f"Linear({listed([x.shape[-1], b.size()], **_sometimes(b, bias=False))})"
    _followed(b, b.let(f"{layer(b, 'linear', made, x)}({x})"))


@generator("layer", 4)
def convolution(b: Operands) -> None:
    x = b.tensor(b.one_of((4,), (4,), (3, 4, 5)), FLOATS)
    groups, is_transposed = b.one_of(1, 1, b.divisor_of(x.shape[1])), b.chance(0.25)
    options = _sometimes(b, stride=2, padding=b.one_of(1, 2, "same"), dilation=2, bias=False)
    options |= {"groups": groups} if groups > 1 else {}
    mode = b.one_of("reflect", "circular", "replicate")
    options |= _sometimes(b, **{"output_padding": 1} if is_transposed else {"padding_mode": mode})
    arguments = listed([x.shape[1], groups * b.between(1, 5), b.between(1, 3)], **options)
    made = f"Conv{'Transpose' * is_transposed}{x.rank - 2}d({arguments})"
    _followed(b, b.let(f"{layer(b, 'conv', made, x)}({x})"))


@generator("layer")
def batch_norm(b: Operands, x: ScopedTensor | None = None) -> ScopedTensor:
    x = x or b.tensor((2, 3, 4, 5), FLOATS)
    options = _sometimes(b, momentum=b.one_of(None, 0.5), eps=0.1)
    options |= {b.one_of("affine", "track_running_stats"): False} if b.chance(0.25) else {}
    # As they are made, these change nothing, and so would hide a wrong fold.
    drawn = ["weight", "bias"] * ("affine" not in options)
    drawn += ["running_mean", "running_var"] * ("track_running_stats" not in options)
    after = [f"nn.init.uniform_({{}}.{name}, 0.5, 2)" for name in drawn]
    made = f"BatchNorm{max(x.rank - 2, 1)}d({listed([x.shape[1]], **options)})"
    return b.let(f"{layer(b, 'norm', made, x, *after)}({x})")


@generator("layer", 2)
def normalisation(b: Operands) -> None:
    x = b.tensor((2, 3, 4, 5), FLOATS)
    channels, last = x.shape[1], x.shape[-b.between(1, 2) :]
    tracking = listed([channels], affine=True, track_running_stats=b.chance(0.5))
    made = b.one_of(
        f"LayerNorm({listed([last], **_sometimes(b, bias=False, eps=0.1))})",
        f"RMSNorm({listed([last], **_sometimes(b, eps=0.1))})",
        f"GroupNorm({b.divisor_of(channels)}, {channels})",
        f"InstanceNorm{max(x.rank - 2, 1)}d({tracking})",
    )
    b.let(f"{layer(b, 'norm', made, x, 'nn.init.uniform_({}.weight, 0.5, 2)')}({x})")


@generator("layer")
def activation(b: Operands, x: ScopedTensor | None = None) -> None:
    x = x or b.tensor(dtypes=FLOATS)
    b.let(f"{layer(b, 'act', b.one_of(*ACTIVATIONS), x)}({x})")


@generator("layer", 2)
def pooling(b: Operands) -> None:
    x, kind = b.tensor((3, 4, 5), FLOATS), b.one_of("Max", "Avg")
    options = _sometimes(b, stride=b.between(1, 3), padding=1, ceil_mode=True)
    options |= _sometimes(b, **{"dilation": 2} if kind == "Max" else {"count_include_pad": False})
    made = f"{kind}Pool{x.rank - 2}d({listed([b.one_of(2, 2, 3, 3, 6)], **options)})"
    b.let(f"{layer(b, 'pool', made, x)}({x})")


@generator("layer")
def embedding(b: Operands) -> None:
    x, rows = b.tensor(dtypes=FLOATS), b.between(2, 9)
    options = _sometimes(b, padding_idx=b.one_of(0, -1))
    kind, more = b.one_of(
        ("Embedding", _sometimes(b, scale_grad_by_freq=True, max_norm=1.0)),
        ("EmbeddingBag", {"mode": b.one_of("sum", "mean", "max")}),
    )
    made = f"{kind}({listed([rows, b.size()], **options, **more)})"
    b.let(f"{layer(b, 'embedding', made, x)}({b.index(b.shape(2), rows)})")


@generator("layer", 0.7)
def attention(b: Operands) -> None:
    x = b.tensor((3,), FLOATS)
    width, heads = x.shape[-1], b.divisor_of(x.shape[-1])
    options = _sometimes(b, batch_first=True, bias=False)
    if b.chance(0.6):
        made = f"MultiheadAttention({listed([width, heads], **options)})"
        b.let_all(f"{layer(b, 'attention', made, x)}({x}, {x}, {x})")
    else:
        options |= _sometimes(b, norm_first=True, activation="gelu")
        made = f"TransformerEncoderLayer({listed([width, heads, 8], dropout=0.0, **options)})"
        b.let(f"{layer(b, 'encoder', made, x)}({x})")


@generator("layer", 0.7)
def recurrent_cell(b: Operands) -> None:
    x = b.tensor((2,), FLOATS)
    made = f"{b.one_of('RNN', 'GRU', 'LSTM')}Cell({x.shape[-1]}, {b.size()})"
    b.let_all(f"{layer(b, 'cell', made, x)}({x})")


@generator("layer", 0.5)
def reparametrised(b: Operands) -> None:
    x = b.tensor((2, 3), FLOATS)
    made = f"utils.parametrizations.weight_norm(nn.Linear({x.shape[-1]}, {b.size()}))"
    b.let(f"{layer(b, 'linear', made, x)}({x})")
