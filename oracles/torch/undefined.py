"""Results that torch leaves open, or that depend on a NaN, an overflow or a zero's sign."""

import cmath
import math

import torch

from .accuracy import CONVERSIONS, RANKING, ErrorClass, accumulates, accuracy_of, is_elementwise
from .calls import AtenCall, is_inexact, widen
from .masks import Mask, differs, everywhere, marked, union
from .memory import overlap, overlaps_itself
from .observation import SPECIAL, UNDEFINED

TIE_ORDERS = 8
READS_SIGN_OF_ZERO = {"copysign": -1, "signbit": 0, "atan2": 0}  # with the operand that it reads


def open_results(call: AtenCall) -> list[Mask]:
    """For each result of a call that has run."""
    if _has_overlapping_write(call):
        return [everywhere(result, UNDEFINED) for result in call.results]
    masks = [
        union(tie, _special(call, result))
        for result, tie in zip(call.results, _ties(call), strict=True)
    ]
    if masks:
        undefined = (_duplicate_writes(call), _out_of_range(call), _out_of_domain(call))
        masks[0] = union(masks[0], *(marked(where, UNDEFINED) for where in undefined))
    return masks


def _has_overlapping_write(call: AtenCall) -> bool:
    """The order in which a kernel visits the elements then decides the result."""
    for target in call.written:
        if call.name not in ("fill", "zero") and overlaps_itself(target):
            return True
        others = list(call.originals)
        if not call.outs:  # an in-place operator reads its own target
            others.pop(next(i for i, other in enumerate(others) if other is target))
        is_in_step = is_elementwise(call) or "_foreach_" in call.func.name()
        for other in others:
            if overlap(target, other) and not (is_in_step and target.is_set_to(other)):
                return True
    return False


def _duplicate_writes(call: AtenCall) -> torch.Tensor | None:
    """Where an indexed write without accumulation lands more than once."""
    named, result = call.named, call.results[0]
    source = named.get("values", named.get("src", named.get("source")))
    if call.name.startswith("max_unpool"):
        planes = result.flatten(-int(call.name[-2]))
        index = named["indices"].reshape(*planes.shape[:-1], -1) if result.numel() else None
        counts = torch.zeros_like(planes, dtype=torch.int64)
        return (
            None
            if index is None
            else counts.scatter_add(-1, index, torch.ones_like(index)).view(result.shape) > 1
        )
    if accumulates(call) or not isinstance(source, torch.Tensor) or source.numel() == 1:
        return None
    counts, ones = (torch.full_like(t, n, dtype=torch.int64) for t, n in ((result, 0), (source, 1)))
    if "index_put" in call.name:
        counts = torch.ops.aten.index_put(counts, named["indices"], ones, True)
    elif call.name == "scatter":
        counts = counts.scatter_add(named["dim"], named["index"], ones)
    elif call.name == "index_copy":
        counts = counts.index_add(named["dim"], named["index"], ones)
    elif call.name == "put":
        counts = counts.put(named["index"], ones, accumulate=True)
    return counts > 1


def _out_of_range(call: AtenCall) -> torch.Tensor | None:
    """Where a float is converted to an integer dtype that cannot hold it."""
    result = call.results[0]
    if call.name not in CONVERSIONS or is_inexact(result) or result.dtype == torch.bool:
        return None
    if not call.operands or not is_inexact(source := call.operands[-1]):
        return None
    value, info = widen(source).real.to(result.device), torch.iinfo(result.dtype)
    return ~((value > float(info.min - 1)) & (value < float(info.max + 1)))


def _out_of_domain(call: AtenCall) -> torch.Tensor | None:
    """Where torch's docs call the result undefined, and it need not be a NaN."""
    if call.name != "mvlgamma":
        return None
    return widen(call.operands[0]) <= (call.named["p"] - 1) / 2


def _ties(call: AtenCall) -> list[Mask]:
    """The indices that change with the order in which equal elements are taken."""
    masks: list[Mask] = [None] * len(call.results)
    indices = [i for i, result in enumerate(call.results) if result.dtype == torch.int64]
    if not call.name.startswith("arg") and call.results:
        indices = [i for i in indices if i]  # the first result holds values
    if call.name not in RANKING or call.named.get("stable") or not indices:
        return masks
    if "max_pool" in call.name and is_inexact(pooled := call.results[0]):
        masks[1] = marked(pooled.isneginf(), UNDEFINED)  # the window may hold only padding
    values = widen(call.operands[0])
    values = values.nan_to_num(math.inf, math.inf, -math.inf) if is_inexact(values) else values
    distinct, ranks = values.unique(return_inverse=True)
    if len(distinct) == values.numel():
        return masks
    count, generator = values.numel(), torch.Generator("cpu").manual_seed(0)
    ramp = torch.arange(count, device="cpu")
    shuffles = [torch.randperm(count, generator=generator, device="cpu") for _ in range(TIE_ORDERS)]
    for order in (ramp, ramp.flip(0), *shuffles):
        untied = ranks + order.to(ranks.device).view(ranks.shape).double() / count
        results = call.rerun([untied, *call.operands[1:]])
        for i in indices:
            if results is None or call.name == "mode":
                masks[i] = everywhere(call.results[i], UNDEFINED)
            else:
                masks[i] = union(masks[i], marked(differs(results[i], call.results[i]), UNDEFINED))
    return masks


def _special(call: AtenCall, result: torch.Tensor) -> Mask:
    """A NaN, an infinity from finite operands, or a result that a zero's sign decides."""
    mask = None
    if call.name in READS_SIGN_OF_ZERO:
        mask = marked(widen(call.operands[READS_SIGN_OF_ZERO[call.name]]) == 0, SPECIAL)
    if not is_inexact(result) or (value := widen(result)).isfinite().all():
        return mask
    overflowed = value.isinf() & all(map(cmath.isfinite, call.scalars))
    for operand in filter(is_inexact, call.operands):
        is_infinite = widen(operand).isinf().to(value.device)
        is_aligned = is_elementwise(call) and "_foreach_" not in call.func.name()
        overflowed = overflowed & ~(is_infinite if is_aligned else is_infinite.any())
    return union(mask, marked(value.isnan() | overflowed, SPECIAL))


def may_overflow(call: AtenCall) -> bool:
    """Whether an operand is so large that another formula for the result could overflow."""
    if accuracy_of(call) is ErrorClass.EXACT:
        return False
    for operand in filter(is_inexact, call.operands):
        largest = max(torch.finfo(operand.dtype).max, torch.finfo(torch.float32).max)
        size = widen(operand).abs()
        if ((size > math.sqrt(largest)) & size.isfinite()).any():
            return True
    return False
