"""Results whose operands lie so near a step or a pole that rounding decides them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import torch

from .accuracy import PIECEWISE_CONSTANT, is_elementwise
from .calls import AtenCall, is_inexact, widen
from .masks import Mask, differs, everywhere, marked, union
from .noise import has_whole_scalars, is_whole, roundoff
from .observation import UNDEFINED

MARGIN = 2  # an operand may be this many times as far off as in any disturbed run
RANDOM_CORNERS = 6
Formula = Callable[..., torch.Tensor]

# Each with its operand's distance from the pole.
POLES: dict[str, Formula] = {
    **dict.fromkeys(["reciprocal", "rsqrt", "log", "log2", "log10", "sgn", "angle"], lambda x: x),
    "div": lambda x, y: y,
    "addcdiv": lambda total, x, y: y,
    "xlogy": lambda x, y: y,
    "atan2": lambda x, y: x.abs() + y.clamp(min=0),
    "pow": lambda x, y: torch.where(y.real < 0, x, 1),
    "log1p": lambda x: 1 + x,
    "tan": torch.cos,
    "atanh": lambda x: 1 - x * x,
    "erfinv": lambda x: 1 - x * x,
    "logit": lambda x, *_: x * (1 - x),
    **dict.fromkeys(["lgamma", "digamma"], lambda x: torch.where(x < 0.5, x - x.round(), 1)),
}
# Each with a value that changes wherever the result jumps.
JUMPS: dict[str, Formula] = {
    **dict.fromkeys(["eq", "ne"], lambda x, y: (x - y).sgn()),
    **dict.fromkeys(["remainder", "fmod", "floor_divide"], lambda x, y: (x / y).floor()),
    "frac": torch.trunc,
    "copysign": lambda x, y: y.sign(),
}
# These look for equal values, which no corner of a range would show.
MATCHING = {"isin", "mode", "unique", "unique2", "unique_dim", "unique_consecutive", "equal"}


class Movement(NamedTuple):
    """What the disturbed runs did to a call's operands."""

    radii: list[torch.Tensor]  # the farthest that each has moved
    # Where a derivative looks for the element that `amax` or its like chose, and always found it.
    always_found: torch.Tensor | None

    @classmethod
    def none(cls, call: AtenCall) -> "Movement":
        radii = [torch.zeros_like(t, dtype=torch.float64) for t in call.operands]
        is_a_search = call.name == "eq" and torch._C._current_graph_task_id() >= 0
        return cls(radii, call.results[0].clone() if is_a_search else None)

    def including(self, call: AtenCall, undisturbed: list[torch.Tensor]) -> "Movement":
        radii = [
            radius.fmax((widen(now) - first).abs().nan_to_num(0, 0, 0))
            if is_inexact(now)
            else radius
            for now, first, radius in zip(call.operands, undisturbed, self.radii, strict=True)
        ]
        found = None if self.always_found is None else self.always_found & call.results[0]
        return Movement([radius.detach() for radius in radii], found)


def _name(call: AtenCall) -> str:
    return "floor_divide" if call.named.get("rounding_mode") else call.name


def has_steps(call: AtenCall) -> bool:
    if not any(map(is_inexact, call.operands)):
        return False
    name = _name(call)
    is_listed = name in POLES or name in JUMPS or name in PIECEWISE_CONSTANT or name in MATCHING
    return is_listed or not all(map(is_inexact, call.results))


def near_steps(call: AtenCall, movement: Movement) -> list[Mask]:
    """For each result. A value is equal to itself however it was rounded, and only a tie is not."""
    masks, found = _near_steps(call, movement.radii), movement.always_found
    if found is None or masks[0] is None or len(movement.radii) != 2:
        return masks
    moves = (movement.radii[0] > 0) & (movement.radii[1] > 0)
    return [marked((masks[0] > 0) & ~(found & moves), UNDEFINED)]


def _near_steps(call: AtenCall, radii: list[torch.Tensor]) -> list[Mask]:
    name, masks = _name(call), [None] * len(call.results)
    if call.named.get("rounding_mode") == "trunc" or call.named.get("decimals"):
        radii = _with_rounded_quotient(call, radii)
    moves = any(radius.any() for radius in radii)
    if not moves and (name in POLES or has_whole_scalars(call)):
        return list(masks)
    if name in MATCHING or (name in POLES | JUMPS and not _takes_numbers(call)):
        return [everywhere(result, UNDEFINED) for result in call.results]
    centre = [widen(operand) for operand in call.operands]
    corners = list(_corners(call, centre, radii))
    if name in POLES:
        distance = _apply(POLES[name], call, centre)
        shifts = [(_apply(POLES[name], call, corner) - distance).abs() for corner in corners]
        return [union(*(marked(1.5 * shift > distance.abs(), UNDEFINED) for shift in shifts))]
    found: list[Mask] = list(masks)
    if name in JUMPS:
        first, *others = (_apply(JUMPS[name], call, at) for at in (centre, *corners))
        found[0] = union(*(marked(differs(first, other), UNDEFINED) for other in others))
    # The centre counts too: in float64 a scalar is not rounded to the operand's dtype.
    for corner in (centre, *corners):
        results = call.rerun(corner)
        for i, result in enumerate(call.results):
            if not is_inexact(result) or name in PIECEWISE_CONSTANT:
                if results is None:
                    found[i] = everywhere(result, UNDEFINED)
                else:
                    changed = differs(results[i].to(result.dtype), result)
                    found[i] = union(found[i], marked(changed, UNDEFINED))
    return found


def _takes_numbers(call: AtenCall) -> bool:
    return all(not isinstance(argument, list) for argument in call.args)


def _apply(formula: Formula, call: AtenCall, operands: list[torch.Tensor]) -> torch.Tensor:
    """The formula, on the call's tensors and scalars in their order."""
    supply, device = iter(operands), call.results[0].device
    values = [
        next(supply) if isinstance(argument, torch.Tensor) else argument
        for argument in call.args
        if argument is not None
    ]
    is_complex = any(torch.as_tensor(value, device=device).is_complex() for value in values)
    dtype = torch.complex128 if is_complex else torch.float64
    return formula(*(torch.as_tensor(value, dtype=dtype, device=device) for value in values))


def _with_rounded_quotient(call: AtenCall, radii: list[torch.Tensor]) -> list[torch.Tensor]:
    """Eager rounds such a quotient before it cuts it off, unless it is one of whole numbers.

    Its floor division and its remainders are exact.
    """
    is_exact = has_whole_scalars(call) and all(is_whole(t).all() for t in call.operands)
    if is_exact and not call.named.get("decimals"):
        return radii
    return [
        radius + 2 * roundoff(t.dtype) * widen(t).abs().nan_to_num(0, 0, 0)
        if is_inexact(t)
        else radius
        for t, radius in zip(call.operands, radii, strict=True)
    ]


def _corners(
    call: AtenCall, centre: list[torch.Tensor], radii: list[torch.Tensor]
) -> Iterator[list[torch.Tensor]]:
    """Operands at the ends of their ranges, and at zero where that is in range."""
    generator = torch.Generator("cpu").manual_seed(0)
    reaches = [(x, MARGIN * radius) for x, radius in zip(centre, radii, strict=True)]

    def moved(signs: list[torch.Tensor | int]) -> list[torch.Tensor]:
        pairs = zip(reaches, signs, strict=True)
        return [x + sign * reach if is_inexact(x) else x for (x, reach), sign in pairs]

    for first, rest in ((1, 1), (-1, -1), (1, -1), (-1, 1))[: 2 * len(centre)]:
        yield moved([first, *[rest] * (len(centre) - 1)])
    yield [x.masked_fill(x.abs() <= reach, 0) if is_inexact(x) else x for x, reach in reaches]
    if is_elementwise(call):
        return
    for _ in range(RANDOM_CORNERS):
        draws = [torch.rand(x.shape, generator=generator, device="cpu") for x in centre]
        signs = [(draw - 0.5).sign().to(x.device) for draw, x in zip(draws, centre, strict=True)]
        yield moved(signs)
        yield moved([-sign for sign in signs])
