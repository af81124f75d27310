"""A tensor that a program is given: its elements, and how they lie in memory."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np


def dense_strides(shape: Sequence[int]) -> tuple[int, ...]:
    return tuple(math.prod(max(n, 1) for n in shape[axis + 1 :]) for axis in range(len(shape)))


def counted(first: int, count: int, dtype: np.dtype) -> np.ndarray:
    """The simplest elements that tell places apart."""
    numbers = np.arange(first, first + count)
    with np.errstate(over="ignore"):
        return (numbers % 2 if dtype.kind == "b" else numbers).astype(dtype)


def is_counting(elements: np.ndarray) -> bool:
    first = elements[0].real if elements.size else 0
    return 0 <= first < 100 and np.array_equal(
        elements, counted(int(first), elements.size, elements.dtype)
    )


@dataclass(frozen=True, eq=False)
class Input:
    dtype: str  # torch's name; `elements` are wider if numpy has no such type
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int
    elements: np.ndarray  # its storage, at least as far as it reaches
    storage: object = field(default_factory=object)  # equal for tensors that share memory
    requires_grad: bool = False
    is_leaf: bool = True
    device: str = ""  # unless it is the default
    marks: tuple[tuple[str, int], ...] = ()  # such as ("mark_dynamic", 0)
    is_random: bool = False  # so that the program draws its elements

    @property
    def is_float(self) -> bool:
        return self.elements.dtype.kind in "fc"

    @property
    def is_contiguous(self) -> bool:
        return self.strides == dense_strides(self.shape) and not self.offset

    @property
    def is_counting(self) -> bool:
        return is_counting(self.elements[: self.reach])

    @property
    def is_round(self) -> bool:
        return np.array_equal(self.elements, self.rounded().elements, equal_nan=True)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def reach(self) -> int:
        """The number of elements that its storage needs."""
        steps = ((n - 1) * stride for n, stride in zip(self.shape, self.strides, strict=True))
        return self.offset + 1 + sum(steps) if self.size else 0

    @property
    def values(self) -> np.ndarray:
        """A view of `elements`."""
        strides = [stride * self.elements.itemsize for stride in self.strides]
        return np.lib.stride_tricks.as_strided(self.elements[self.offset :], self.shape, strides)

    def counting_from(self, first: int) -> "Input":
        return replace(self, elements=counted(first, self.reach, self.elements.dtype))

    def rounded(self) -> "Input":
        """To one decimal, except where that overflows."""
        if not self.is_float:
            return self
        with np.errstate(all="ignore"):
            rounded = self.elements.round(1)
        return replace(self, elements=np.where(np.isfinite(rounded), rounded, self.elements))

    def contiguous(self) -> "Input":
        """In memory of its own."""
        strides, elements = dense_strides(self.shape), self.values.flatten()
        return replace(self, strides=strides, offset=0, elements=elements, storage=object())

    def cropped(self, axis: int, start: int, length: int) -> "Input":
        """A view."""
        shape = (*self.shape[:axis], length, *self.shape[axis + 1 :])
        return replace(self, shape=shape, offset=self.offset + start * self.strides[axis])

    def without_axis(self, axis: int) -> "Input":
        """A view of the first slice along it."""
        shape, strides = (each[:axis] + each[axis + 1 :] for each in (self.shape, self.strides))
        marks = tuple((mark, at - (at > axis)) for mark, at in self.marks if at != axis)
        return replace(self, shape=shape, strides=strides, marks=marks)

    def packed_like(self, old: "Input") -> "Input":
        """A view of `old` in the least memory that keeps its order of axes, and any gap."""
        if old.is_contiguous:
            return self.contiguous()
        strides, step, has_gaps = [0] * len(self.shape), 1, old.reach - old.offset > old.size
        for axis in sorted(range(len(strides)), key=lambda axis: (self.strides[axis], -axis)):
            if self.strides[axis]:
                is_spaced = has_gaps and (step > 1 or self.strides[axis] > 1)
                strides[axis] = step + is_spaced
                step = strides[axis] * max(self.shape[axis], 1)
        new = replace(self, strides=tuple(strides), offset=min(old.offset, 1), storage=object())
        new = replace(new, elements=np.zeros(new.reach, self.elements.dtype))
        new.values[...] = self.values
        return new
