"""What the calls of a torch program showed, and how that travels from the worker to the job."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ...backends.worker.wire import Tensor

OUTPUT, ARGUMENTS, EARLIER, GRADIENT = "output", "args", "earlier", "gradient of "
TANGENT = "torch.autograd.forward_ad.unpack_dual({}).tangent"
RANDOM_STATE = "random.getstate()"
AFTER_CALL = "after call {}, "  # ahead of a name that was read after an earlier call
UNDEFINED, SPECIAL = 1, 2  # the bits of a mask


def call_of(name: str) -> tuple[int | None, str]:
    """The earlier call that a name was read after, from 1, and the expression that was read."""
    match = re.match(AFTER_CALL.format(r"(\d+)"), name)
    return (int(match[1]), name[match.end() :]) if match else (None, name)


@dataclass
class Observation:
    """Each name is a Python expression, such as `output[0]`, `args[1]` or `forward.bn.weight`.

    A gradient's name starts with `GRADIENT`. A complex tensor has a last axis for its two parts.
    """

    values: dict[str, Tensor] = field(default_factory=dict)
    # For every name: a dtype, a Python type or value, or what kind of container it is.
    types: dict[str, str] = field(default_factory=dict)
    shapes: dict[str, list[int]] = field(default_factory=dict)  # of tensors alone
    containers: dict[str, str] = field(default_factory=dict)  # with an expression for its make-up
    requires_grad: list[str] = field(default_factory=list)  # the outputs that do
    # Pairs in one storage, each with whether they have an element in common.
    aliases: list[tuple[str, str, bool]] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)  # tensors, with the reason
    opaque: list[str] = field(default_factory=list)  # other results that cannot be compared
    optional: list[str] = field(default_factory=list)  # a library may keep them or not, as a cache
    results: list[str] = field(default_factory=list)  # what the calls returned or changed
    changes_state: bool = False  # other than that of its arguments
    non_leaves: dict[str, str] = field(default_factory=dict)  # what each is differentiated through
    # For each call, what goes ahead of its arguments as the program gives them: "*", "**" or "".
    stars: list[str] = field(default_factory=lambda: ["*"])
    backward_error: str = ""  # why eager has no gradients

    def encoded(self) -> list[Tensor]:
        """A tensor that has several names is sent once."""
        distinct = {id(value): value for value in self.values.values()}
        places = {key: place for place, key in enumerate(distinct)}
        fields = asdict(replace(self, values={}))
        fields["values"] = {name: places[id(value)] for name, value in self.values.items()}
        return [_text(fields), *distinct.values()]

    @classmethod
    def decoded(cls, arrays: Sequence[np.ndarray]) -> "Observation":
        fields = json.loads(arrays[0].tobytes())
        fields["values"] = {
            name: Tensor.of(arrays[1 + at]) for name, at in fields["values"].items()
        }
        return cls(**fields)


class Spread(NamedTuple):
    """How far correct results may lie from eager's, element by element."""

    radius: np.ndarray
    mask: np.ndarray


@dataclass
class EagerEnvelope:
    spreads: Mapping[str, Spread] = field(default_factory=dict)
    unstable: str = ""  # why not even shapes can be judged, if they cannot
    may_overflow: bool = False  # some operand is so large that its square would
    varying: Sequence[str] = ()  # Python values, such as text, that differ from run to run in eager
    may_be_singular: bool = False  # some matrix that is factorised

    def encoded(self) -> list[Tensor]:
        arrays = [Tensor.of(array) for spread in self.spreads.values() for array in spread]
        facts = self.unstable, self.may_overflow, self.varying, self.may_be_singular
        return [_text([list(self.spreads), *facts]), *arrays]

    @classmethod
    def decoded(cls, arrays: Sequence[np.ndarray]) -> "EagerEnvelope":
        names, *facts = json.loads(arrays[0].tobytes())
        spreads = map(Spread, arrays[1::2], arrays[2::2])
        return cls(dict(zip(names, spreads, strict=True)), *facts)


def _text(fields: object) -> Tensor:
    return Tensor.of(np.frombuffer(json.dumps(fields).encode(), np.uint8))
