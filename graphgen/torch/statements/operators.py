"""Calls of OpInfo's operators: as functions, methods and symbols, in place and with `out=`."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from ..builder import ScopedTensor
from ..errors import RejectStatement
from ..operands import Operands, is_writable
from ..opinfo import OpInfoEntry, entries_named, function_named
from ..registry import generator
from ..samples import Imitation, leading_tensor
from ..spelling import listed, name_of, spell
from ..validity import Validity
from .arithmetic import computed_from

FREEDOMS = (2, 2, 2, 2, 1, 1, 0)  # of each attempt at one operator
SYMBOLS = {
    **{"add": "+", "sub": "-", "mul": "*", "true_divide": "/", "floor_divide": "//"},
    **{"remainder": "%", "pow": "**", "matmul": "@", "bitwise_and": "&", "bitwise_or": "|"},
    **{"bitwise_xor": "^", "bitwise_left_shift": "<<", "bitwise_right_shift": ">>"},
}
COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
REFLECTED = {
    **{"__radd__": "+", "__rsub__": "-", "__rmul__": "*", "__rdiv__": "/", "__rmod__": "%"},
    **{"__rpow__": "**", "__rand__": "&", "__ror__": "|", "__rxor__": "^", "__rmatmul__": "@"},
}
PROPERTIES = ("T", "H", "mT", "mH", "real", "imag")


@generator("operator")
def operator(b: Operands) -> None:
    entries = entries_named(b.profile.ops)
    if b.profile.whole:
        entries = [entry for entry in entries if entry.is_exact]
    call(b, b.rng.choices(entries, [entry.weight for entry in entries])[0])


def call(b: Operands, entry: OpInfoEntry) -> None:
    freedoms = (0, 0, 0) if entry.is_as_sampled else FREEDOMS
    if not any(b.attempt(partial(_call, b, entry, freedom)) for freedom in freedoms):
        raise RejectStatement(f"no valid call of {entry.name}")


def _call(b: Operands, entry: OpInfoEntry, freedom: int) -> None:
    samples, x = entry.samples, None
    if b.chance(0.93):  # a good many samples are empty or have one element
        samples = [each for each in samples if _elements(each) > 1] or samples
    if freedom == 2 and b.chance(0.9):
        ranks = {_rank(each) for each in samples}
        x = b.find(lambda x: x.dtype in entry.dtypes and (entry.is_elementwise or x.rank in ranks))
    if x and x in b.draft.arguments and not b.profile.ops and b.chance(0.3):
        x = computed_from(b, x)  # inductor inlines it, and lowers the operator on a loop
    if x and not entry.is_elementwise:
        samples = [each for each in samples if _rank(each) == x.rank]
    imitation = Imitation(b, entry, b.one_of(*samples), x, freedom)
    if freedom == 2 and type(entry.info).__name__ == "BinaryUfuncInfo":
        x = x or b.new(b.shape(), imitation.dtype)
        dtype = b.dtype(entry.dtypes) if b.chance(0.3) else x.dtype
        args = [x, b.scalar(dtype) if b.chance(0.3) else b.partner(x, dtype)]
        args = args[::-1] if b.chance(0.2) else args
        named = {key: imitation.argument(v, key) for key, v in imitation.sample.kwargs.items()}
    else:
        args, named = imitation.call()
    form = _write(b, entry, args, named)
    kind = f"{entry.name} {entry.info.variant_test_name}"
    b.note(kind, f"{kind} on {name_of(imitation.dtype)}", f"{kind} {form}")


def _write(b: Operands, entry: OpInfoEntry, args: Sequence[Any], named: dict[str, Any]) -> str:
    """In one of the forms that the operator has, which it gives."""
    name = b.one_of(*entry.aliases) if entry.aliases and b.chance(0.2) else entry.name
    x, rest, function = args[0], listed(args[1:], **named), function_named(name)
    is_tensor, is_pair = isinstance(x, ScopedTensor), len(args) == 2 and not named
    left, right = (_operand(each) for each in (args[0], args[-1]))
    symbol = (SYMBOLS | COMPARISONS).get(name) if is_pair else None
    if is_tensor and hasattr(torch.Tensor, f"{name}_") and is_writable(x) and b.chance(0.25):
        if _is_random(entry):
            b.let(f"{x}.clone().{name}_({rest})")
        elif symbol and name in SYMBOLS and b.chance(0.5):
            b.do(f"{x} {symbol}= {right}")
        else:
            b.do(f"{x}.{name}_({rest})")
        return "in place"
    if function and entry.info.inplace_variant and "F." in function and b.chance(0.2):
        b.do(f"{function}({listed(args, **named | {'inplace': True})})")
        return "in place"
    if function and entry.info.supports_out and not b.profile.grad and b.chance(0.1):
        with Validity():
            result = b.scopes[0].evaluate(f"{function}({listed(args, **named)})")
        outs: list[ScopedTensor] = []
        for each in tree_leaves(result):
            if not torch.is_tensor(each):
                raise RejectStatement("a result is no tensor")
            outs.append(b.like(each.shape, each.dtype, other_than=outs))
        out = outs[0] if torch.is_tensor(result) else tuple(outs)
        b.do(f"{function}({listed(args, **named, out=out)})")
        return "with out"
    if name in REFLECTED:
        b.let(f"{right} {REFLECTED[name]} {left}")
    elif symbol and b.chance(0.6):
        b.let(f"{left} {symbol} {right}")
    elif name in PROPERTIES:
        b.let(f"{x}.{name}")
    elif name == "__getitem__":
        b.let(f"{x}[{rest}]")
    elif is_tensor and hasattr(torch.Tensor, name) and (not function or b.chance(0.5)):
        b.let_all(f"{x}.{name}({rest})")
    elif function:
        b.let_all(f"{function}({listed(args, **named)})")
    else:
        b.let(f"{x}.clone().{name}_({rest})")  # it exists only in place, as `zero_` does
    return "out of place"


def _is_random(entry: OpInfoEntry) -> bool:
    return entry.name in ("bernoulli", "normal")


def _operand(value: Any) -> str:
    text = spell(value)
    return f"({text})" if text.startswith("-") else text


def _elements(sample: Any) -> int:
    return 2 if (x := leading_tensor(sample)) is None else x.numel()


def _rank(sample: Any) -> int | None:
    return None if (x := leading_tensor(sample)) is None else x.dim()
