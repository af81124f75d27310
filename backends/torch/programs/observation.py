"""What a call of a torch program showed, and how that travels from the worker to the job."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ...worker.wire import Tensor

OUTPUT, ARGUMENTS, GRADIENT = "output", "args", "gradient of "
UNDEFINED, SPECIAL = 1, 2  # the bits of a mask


@dataclass
class Observation:
    """Each name is a Python expression, such as `output[0]`, `args[1]` or `forward.bn.weight`.

    A gradient's name starts with `GRADIENT`. A complex tensor has a last axis for its two parts.
    """

    values: dict[str, Tensor] = field(default_factory=dict)
    types: dict[str, str] = field(default_factory=dict)  # a dtype, or a Python type or value
    shapes: dict[str, list[int]] = field(default_factory=dict)  # of tensors alone
    structure: str = ""  # of the output's containers
    requires_grad: list[str] = field(default_factory=list)  # the outputs that do
    # Pairs in one storage, each with whether they have an element in common.
    aliases: list[tuple[str, str, bool]] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)  # with the error
    written: list[str] = field(default_factory=list)  # of the arguments, buffers and globals
    non_leaves: dict[str, str] = field(default_factory=dict)  # what each is differentiated through
    spreads_arguments: bool = True  # `inputs()` gives a tuple of them, and not just one
    backward_error: str = ""  # why eager has no gradients

    def encoded(self) -> list[Tensor]:
        fields = asdict(replace(self, values={})) | {"values": list(self.values)}
        return [_text(fields), *self.values.values()]

    @classmethod
    def decoded(cls, arrays: Sequence[np.ndarray]) -> "Observation":
        fields = json.loads(arrays[0].tobytes())
        fields["values"] = dict(zip(fields["values"], map(Tensor.of, arrays[1:]), strict=True))
        return cls(**fields)


class Spread(NamedTuple):
    """How far correct results may lie from eager's, element by element."""

    radius: np.ndarray
    mask: np.ndarray


@dataclass
class Envelope:
    spreads: Mapping[str, Spread] = field(default_factory=dict)
    unstable: str = ""  # why not even shapes can be judged, if they cannot
    may_overflow: bool = False  # some operand is so large that its square would

    def encoded(self) -> list[Tensor]:
        arrays = [Tensor.of(array) for spread in self.spreads.values() for array in spread]
        return [_text([list(self.spreads), self.unstable, self.may_overflow]), *arrays]

    @classmethod
    def decoded(cls, arrays: Sequence[np.ndarray]) -> "Envelope":
        names, unstable, may_overflow = json.loads(arrays[0].tobytes())
        spreads = map(Spread, arrays[1::2], arrays[2::2])
        return cls(dict(zip(names, spreads, strict=True)), unstable, may_overflow)


def _text(fields: object) -> Tensor:
    return Tensor.of(np.frombuffer(json.dumps(fields).encode(), np.uint8))
