"""One call of an operator, on mutated arguments of a sample. It may be invalid."""

import copy
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from operator import attrgetter
from random import Random
from typing import Any

import torch

from . import REJECTION_TEST
from .builder import ScopedTensor
from .draft import SourceDraft
from .errors import RejectStatement
from .operands import Operands
from .opinfo import OpInfoEntry, function_named
from .profile import DTYPES, SMALL_SIZES, Options, Profile, allowed_dtypes, draw_profile
from .samples import Imitation
from .scope import IMPORTED
from .spelling import listed

MOST_ELEMENTS = 200
OUTSIDE_ARGUMENTS = {"out", "device", "layout", "pin_memory", "generator", "inplace", "sparse_grad"}
# For each type in a schema, a value to start from.
EXAMPLES = {"bool": True, "int": 1, "float": 0.5, "number": 2, "List[int]": [1]}
# Dynamo skips this frame and compiles the one that it calls, so any error is caught here.
OUTCOME_OF = f'''\
@torch.compiler.disable(recursive=False)
def {REJECTION_TEST}(callable):
    try:
        callable()
    except Exception:
        return "rejected"
    return "accepted"'''


@dataclass(frozen=True)
class SingleCall:
    expression: str
    draft: SourceDraft  # of its inputs
    profile: Profile
    values: list[Any]  # of those

    def function(self) -> Callable[..., Any]:
        parameters = ", ".join(self.draft.arguments)
        function: Callable[..., Any] = eval(f"lambda {parameters}: {self.expression}", {**IMPORTED})
        return function

    def arguments(self) -> list[Any]:
        return copy.deepcopy(self.values)

    def source(self) -> str:
        return self._returning(self.expression)

    def source_with_metadata(self) -> str:
        """It also returns what the compiler believes of the result."""
        leaves = "torch.utils._pytree.tree_leaves(t0)"
        return self._returning(self.expression, f"[torch.zeros_like(t) for t in {leaves}]")

    def source_with_symbols(self) -> str:
        marks = [
            f"torch._dynamo.maybe_mark_dynamic({name}, {[*range(x.dim())]})"
            for name, x in zip(self.draft.arguments, self.values, strict=True)
            if torch.is_tensor(x)
        ]
        return replace(self, draft=self.draft.plus(inputs=marks)).source_with_metadata()

    def source_of_rejection(self) -> str:
        """It returns whether the call raises an error."""
        asking = replace(self, draft=self.draft.plus(definitions=[OUTCOME_OF]))
        return asking._returning(f"{REJECTION_TEST}(lambda: {self.expression})")

    def _returning(self, *expressions: str) -> str:
        names = [f"t{number}" for number in range(len(expressions))]
        lines = [f"{name} = {each}" for name, each in zip(names, expressions, strict=True)]
        return self.draft.plus(body=lines).source(names, self.profile)


def single_call(rng: Random, entry: OpInfoEntry, options: Options) -> SingleCall:
    """Raises RejectStatement if the sample that it drew cannot be written."""
    b = Operands(rng, _profile(rng, entry, options), most_statements=0)
    sample = b.one_of(*entry.samples)
    freedom = 0 if entry.is_as_sampled else b.one_of(1, 2, 2)
    args, named = Imitation(b, entry, sample, None, freedom).call()
    for _ in range(0 if entry.is_as_sampled else b.one_of(0, 1, 1, 1, 2, 2, 3)):
        if (keywords := _keywords(entry, len(args))) and b.chance(0.3):
            key, value = b.one_of(*keywords)
            named[key] = value if b.chance(0.5) else _mutated(b, value)
        else:
            slots = [*((args, i) for i in range(len(args))), *((named, key) for key in named)]
            holder, slot = b.one_of(*slots)
            holder[slot] = _mutated(b, holder[slot])  # type: ignore[index]
    expression = _spelled(b, entry, args, named)
    values = [b.scopes[0].names[name] for name in b.draft.arguments]
    return SingleCall(expression, b.draft, b.profile, values)


def _profile(rng: Random, entry: OpInfoEntry, options: Options) -> Profile:
    """A rare dtype is as likely as a common one."""
    allowed = allowed_dtypes(options)
    if not (dtypes := [dtype for dtype in entry.dtypes if dtype in allowed]):
        raise RejectStatement("no such dtype is allowed")
    grad = entry.info.supports_autograd and rng.random() < 0.3
    return replace(
        draw_profile(rng, replace(options, ops=[entry.name]), "operators"),
        dtypes=[rng.choice([dtypes[0], *dtypes])],
        sizes=SMALL_SIZES,
        most_elements=MOST_ELEMENTS,
        whole=rng.random() < 0.2,
        special=options.special or (not grad and rng.random() < 0.2),
        grad=grad,
        autocast=None,
        n=None,
        earlier=(),
    )


def _spelled(b: Operands, entry: OpInfoEntry, args: list[Any], named: dict[str, Any]) -> str:
    name, x, rest = entry.name, args[0], listed(args[1:], **named)
    is_tensor, function = isinstance(x, ScopedTensor), function_named(name)
    if is_tensor and hasattr(torch.Tensor, f"{name}_") and b.chance(0.1):
        return f"{x}.clone().{name}_({rest})"
    if function:
        return f"{function}({listed(args, **named)})"
    if is_tensor and callable(getattr(torch.Tensor, name, None)):
        return f"{x}.{name}({rest})"
    raise RejectStatement("it is neither a function nor a method")


def _mutated(b: Operands, value: Any) -> Any:
    if isinstance(value, ScopedTensor):
        return _other_tensor(b, value)
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return b.one_of(0, 1, -1, 2, -2, 3, value + 1, value - 1, -value, 2 * value, 7, value + 0.5)
    if isinstance(value, float):
        return b.one_of(0.0, 1.0, -1.0, 0, 1, 2, -value, value / 8, 4 * value, float("inf"), True)
    if isinstance(value, torch.dtype):
        return b.one_of(*b.profile.allowed)
    if isinstance(value, list | tuple) and value:
        at = b.rng.randrange(len(value))
        one_changed = [*value[:at], _mutated(b, value[at]), *value[at + 1 :]]
        lists = [one_changed] * 4 + [value[:0], value[:1], value[::-1], [*value, value[at]]]
        return b.one_of(*map(type(value), lists), value[at])
    return None if b.chance(0.3) else value


def _other_tensor(b: Operands, x: ScopedTensor) -> Any:
    way = b.one_of("dtype", "dtype", "size", "size", "rank", "0-d", "number", "same")
    if way == "number":
        return b.number(x.dtype if b.chance(0.5) else b.any_dtype())
    if way == "same":
        return b.one_of(*b.values)
    shape = x.shape
    if way == "size" and shape:
        dim = b.dim(x)
        shape[dim] = b.one_of(0, 1, 1, shape[dim] + 1)
    shape = {"rank": b.one_of([1, *shape], [2, *shape], shape[1:]), "0-d": []}.get(way, shape)
    is_index = x.dtype == torch.int64 != b.profile.dtypes[0]
    dtype = b.one_of(*b.profile.allowed) if way == "dtype" else x.dtype
    return b.new(shape, dtype, (0, 1) if is_index else None)


@cache
def _keywords(entry: OpInfoEntry, given: int) -> list[tuple[str, Any]]:
    """What its samples pass by name, and the optional parameters beyond the first few."""
    sampled = [pair for sample in entry.samples for pair in sample.kwargs.items()]
    plain = (bool, int, float, str, torch.dtype)
    pairs = [(k, v) for k, v in (*sampled, *_optional(entry, given)) if isinstance(v, plain)]
    pairs += [(k, v) for k, v in _optional(entry, given) if isinstance(v, list)]
    distinct = {repr(pair): pair for pair in pairs if pair[0] not in OUTSIDE_ARGUMENTS}
    return [pair for pair in distinct.values() if pair[0] != "requires_grad"]


def _optional(entry: OpInfoEntry, given: int) -> Iterator[tuple[str, Any]]:
    if function_named(entry.name) and inspect.isfunction(function := attrgetter(entry.name)(torch)):
        for parameter in list(inspect.signature(function).parameters.values())[given:]:
            yield parameter.name, parameter.default
        return
    name = entry.name.removeprefix("nn.functional.").replace(".", "_")
    for schema in torch._C._jit_get_schemas_for_operator(f"aten::{name}"):
        for parameter in schema.arguments[given:]:
            kind = str(parameter.real_type).removeprefix("Optional[").removesuffix("]")
            if parameter.name == "dtype":
                yield "dtype", next(iter(DTYPES))
            elif parameter.has_default_value():
                yield parameter.name, EXAMPLES.get(kind, EXAMPLES.get(f"{kind}]"))
