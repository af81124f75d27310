"""Convolutions and pools, in any order of their axes."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from tensorsmith.graphgen.relax.builder import FLOATS, Arguments, FunctionBuilder, Var, call
from tensorsmith.graphgen.relax.registry import define
from tensorsmith.graphgen.relax.sizes import Size, least
from tensorsmith.graphgen.relax.tracing import RelaxTensor, Tracer, require

SPACES = ("W", "HW", "DHW")


def _each(value: int | Sequence[int], count: int) -> list[int]:
    """A setting for each of `count` places. Half as many stand for both sides."""
    values = [value] if isinstance(value, int) else list(value)
    require(len(values) in (1, count / 2, count))
    return values * (count // len(values))


def _window(space: str, strides: Any = 1, padding: Any = 0, dilation: Any = 1) -> dict[str, Any]:
    rank = len(space)
    return {
        "strides": _each(strides, rank),
        "pads": _each(padding, 2 * rank),
        "dilations": _each(dilation, rank),
    }


def _random_window(b: FunctionBuilder, space: str, kernel: Sequence[int]) -> dict[str, Any]:
    padding = [b.rng.randint(0, size // 2) for size in (*kernel, *kernel)]
    return {
        "strides": b.maybe(b.rng.choices([1, 2, 2, 3], k=len(space))),
        "padding": b.maybe(padding, padding[: len(space)]),
        "dilation": b.choice(None, None, b.rng.choices([1, 2], k=len(space))),
    }


def _image(
    b: FunctionBuilder, space: str, kinds: Sequence[str] = FLOATS
) -> tuple[Var, str, dict[str, Size]]:
    """A tensor, its layout, and its size by each letter."""
    x = b.tensor(kinds, [len(space) + 2])
    layout = b.choice(f"NC{space}", f"N{space}C")
    return x, layout, dict(zip(layout, x.shape, strict=True))


def _convolved(
    space: str, op: str, g: Tracer, data: RelaxTensor, weight: RelaxTensor, **given: Any
) -> Any:
    usual, filters = f"NC{space}", ("OI" if op == "Conv" else "IO") + space
    layout, dtype = given.pop("data_layout", usual), given.pop("out_dtype", None)
    x = data.transposed(layout, usual).to(dtype)
    w = weight.transposed(given.pop("kernel_layout", filters), filters).to(dtype)
    wanted, more = given.pop("out_layout", layout), {"group": given.pop("groups", 1)}
    if op != "Conv":
        more["output_padding"] = _each(given.pop("output_padding", 0), len(space))
    return g.node(op, x, w, **more, **_window(space, **given)).transposed(usual, wanted)


def _convolution_rule(space: str, op: str, b: FunctionBuilder) -> Arguments:
    x, layout, size = _image(b, space)
    require(op == "Conv" or layout[1] == "C")  # TVM says that it lowers no other
    channels = b.static(size["C"])
    groups = b.choice(1, *(count for count in range(1, channels + 1) if channels % count == 0))
    kernel = {letter: b.rng.randint(1, min(3, least(size[letter]))) for letter in space}
    window, filters = _random_window(b, space, [*kernel.values()]), b.rng.randint(1, 3)
    if op == "Conv":
        kernel |= {"O": filters * groups, "I": channels // groups}
        order = b.choice(f"OI{space}", f"OI{space}", f"{space}IO", f"O{space}I")
    else:
        kernel |= {"O": filters, "I": channels}
        order = f"IO{space}"
        extra = [b.rng.randrange(stride) for stride in window["strides"] or ()]
        window["output_padding"] = b.maybe(extra or None)
    return call(
        x,
        b.like(x.dtype, [kernel[letter] for letter in order]),
        **window,
        groups=groups if groups > 1 else None,
        data_layout=layout,
        kernel_layout=order,
        out_dtype=b.choice(None, None, None, "float32") if x.dtype == "float16" else None,
    )


def _pooled(
    space: str, op: str, g: Tracer, data: RelaxTensor, pool_size: Any, **given: Any
) -> RelaxTensor:
    usual = f"NC{space}"
    layout, more = given.pop("layout", usual), {"ceil_mode": int(given.pop("ceil_mode", False))}
    wanted, counts_pads = (
        given.pop("out_layout", layout),
        given.pop("count_include_pad", space != "HW"),
    )
    if op == "AveragePool":
        more["count_include_pad"] = int(counts_pads)
    x, kernel = data.transposed(layout, usual), _each(pool_size, len(space))
    y = g.node(op, x, kernel_shape=kernel, **more, **_window(space, **given))
    return y.transposed(usual, wanted)


def _pool_rule(space: str, op: str, b: FunctionBuilder) -> Arguments:
    x, layout, size = _image(b, space, FLOATS if op == "AveragePool" else (*FLOATS, "int8"))
    kernel = [b.rng.randint(1, min(3, least(size[letter]))) for letter in space]
    return call(
        x,
        kernel,
        **_random_window(b, space, kernel),
        ceil_mode=b.choice(None, None, True),
        count_include_pad=b.maybe(True, False) if op == "AveragePool" else None,
        layout=layout,
    )


def _adapted(
    space: str,
    g: Tracer,
    data: RelaxTensor,
    output_size: Any,
    layout: str = "",
    out_layout: str = "",
) -> RelaxTensor:
    for letter, count in zip(space, _each(output_size, len(space)), strict=True):
        size = data.shape[axis := (layout or f"NC{space}").index(letter)]
        bounds = [(k * size // count, -(-(k + 1) * size // count)) for k in range(count)]
        means = (g.ReduceMean(g.Slice(data, [i], [j], [axis]), [axis]) for i, j in bounds)
        data = g.Concat(*means, axis=axis)
    return data.transposed(layout, out_layout) if layout and out_layout else data


def _adaptive_rule(space: str, b: FunctionBuilder) -> Arguments:
    x, layout, _ = _image(b, space)
    return call(x, b.rng.choices([1, 2, 3, 4], k=len(space)), layout=layout)


for rank, space in enumerate(SPACES, 1):
    weight = 2 if rank == 2 else 0.5
    for name, op, meaning, rule in (
        (f"conv{rank}d", "Conv", _convolved, _convolution_rule),
        (f"conv{rank}d_transpose", "ConvTranspose", _convolved, _convolution_rule),
        (f"max_pool{rank}d", "MaxPool", _pooled, _pool_rule),
        (f"avg_pool{rank}d", "AveragePool", _pooled, _pool_rule),
    ):
        share = weight if op == "Conv" else weight / 2
        define(f"nn.{name}", partial(meaning, space, op), partial(rule, space, op), share)
    adaptive = partial(_adapted, space), partial(_adaptive_rule, space)
    define(f"nn.adaptive_avg_pool{rank}d", *adaptive, weight / 2)
