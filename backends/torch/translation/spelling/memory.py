"""The same values, elsewhere in memory."""

from __future__ import annotations

import ast

from tensorsmith.backends.torch.translation.kernel_names import Tensor
from tensorsmith.backends.torch.translation.rules import helper
from tensorsmith.backends.torch.translation.spelling.forward import Forward, expression


@helper
def transposed(x: Tensor) -> Tensor:
    """With its axes in reverse order in memory."""
    order = list(range(x.ndim))[::-1]
    return x.new_empty(x.shape[::-1]).permute(order).copy_(x)


@helper
def sliced(x: Tensor) -> Tensor:
    """As every second element of a larger tensor."""
    larger = x.new_zeros((*x.shape, 2))
    larger[..., 1] = x
    return larger[..., 1]


@helper
def channels_last(x: Tensor) -> Tensor:
    return x.movedim(1, -1).contiguous().movedim(-1, 1) if x.ndim > 2 else x


# For the inputs, before the compiled function sees them.
LAYOUTS = tuple(layout.__name__ for layout in (transposed, sliced, channels_last))


def through_views(forward: Forward) -> None:
    """Results are written into a view of a new tensor, and read from there."""
    for value, statement in forward.computations():
        if value.shape:
            layout = sliced if len(value.shape) % 2 else transposed
            statement.value = expression(f"{layout.__name__}({ast.unparse(statement.value)})")
