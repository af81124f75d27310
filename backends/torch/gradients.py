"""Gradients of a compiled function against eager's. A repro holds a copy of what follows."""

from typing import Any

import torch


def gradients(function: Any, inputs: list[Any]) -> list[Any]:
    """Of a weighted sum of the outputs, for each input. Empty if nothing is differentiable."""
    leaves = [x.detach().requires_grad_(x.is_floating_point()) for x in inputs]
    with torch.enable_grad():
        outputs = [y for y in function(*leaves) if y.requires_grad]
    if not outputs:
        return []
    weights = [(torch.arange(y.numel()) % 5 / 4 + 0.5).to(y).reshape(y.shape) for y in outputs]
    wanted = [x for x in leaves if x.requires_grad]
    found = iter(torch.autograd.grad(outputs, wanted, weights, materialize_grads=True))
    return [(next(found) if x.requires_grad else torch.zeros(0)).double() for x in leaves]


def gradient_mismatch(compiled: Any, eager: Any, inputs: list[Any], roundoff: float) -> str:
    """Eager's own spread, when its inputs move by some roundings, is the measure of error.

    It is wide at a kink or a tie, where either gradient is right.
    """
    random = torch.Generator("cpu").manual_seed(0)

    def moved(x: Any) -> Any:
        if not x.is_floating_point():
            return x
        noise = torch.randn(x.shape, generator=random, device="cpu").to(x.device)
        return (x + 8 * roundoff * noise * (x.abs() + 1)).to(x.dtype)

    expected = gradients(eager, inputs)
    try:
        nearby = [gradients(eager, list(map(moved, inputs))) for _ in range(16)]
    except (RuntimeError, IndexError, ValueError):  # a value decides a shape or an index
        return ""
    actual = gradients(compiled, inputs)
    if not all(g.isfinite().all() for run in [expected, *nearby] for g in run):
        return ""
    scale = max([1.0, *(float(g.abs().max()) for g in expected if g.numel())])
    for number, want in enumerate(expected):
        got = actual[number] if actual else torch.zeros_like(want)
        spread = torch.stack([(run[number] - want).abs() for run in nearby]).amax(0)
        for at in ((got - want).abs() > 8 * spread + 64 * roundoff * scale).nonzero().tolist():
            values = f"{got[tuple(at)]:.8g}, and {want[tuple(at)]:.8g} in eager mode"
            return f"the gradient of input {number} at {at} is {values}"
    return ""
