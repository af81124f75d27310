"""Loads, stores and assertions. A kernel may touch only its own arguments."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from triton.runtime.interpreter import InterpreterBuilder, TensorHandle, interpreter_builder

from .errors import KernelFault, Uninterpretable

MOST_ACCESSES = 20_000  # in one launch; a program that waits for a later one would never end
GARBAGE = 0x7B  # every byte of it: a large finite number in any dtype


class Memory:
    def __init__(self) -> None:
        self.spans: set[tuple[int, int]] = set()
        self.accesses = 0

    def begin(self, arguments: Sequence[Any]) -> None:
        storages = (x.untyped_storage() for x in arguments if isinstance(x, torch.Tensor))
        self.spans = {(its.data_ptr(), its.data_ptr() + its.nbytes()) for its in storages}
        self.accesses = 0

    def strays(self, pointers: Any, mask: Any) -> np.ndarray:
        """Which lanes that are not masked off point outside every argument."""
        self.accesses += 1
        if self.accesses > MOST_ACCESSES:
            raise Uninterpretable("the kernel is too long for the interpreter")
        outside = np.broadcast_to(mask.data, pointers.data.shape).astype(bool)
        for start, end in self.spans:
            outside &= (pointers.data < start) | (pointers.data >= end)
        return outside

    def require_inside(self, pointers: Any, mask: Any) -> None:
        if self.strays(pointers, mask).any():
            raise KernelFault("a Triton kernel writes outside its tensors")


MEMORY = Memory()


def install() -> None:
    builder = InterpreterBuilder
    load, store = builder.create_masked_load, builder.create_masked_store
    update = builder.create_atomic_rmw

    def checked_load(self: Any, pointers: Any, mask: Any, *rest: Any, **named: Any) -> Any:
        """A stray read matters only if it reaches a result."""
        strays = MEMORY.strays(pointers, mask)
        safe = TensorHandle(mask.data.astype(bool) & ~strays, mask.dtype)
        loaded = load(self, pointers, safe, *rest, **named)
        dtype = loaded.data.dtype
        loaded.data[strays] = np.full(dtype.itemsize, GARBAGE, np.uint8).view(dtype)[0]
        return loaded

    def checked_store(self: Any, pointers: Any, value: Any, mask: Any, *rest: Any) -> Any:
        MEMORY.require_inside(pointers, mask)
        return store(self, pointers, value, mask, *rest)

    def checked_update(self: Any, kind: Any, at: Any, value: Any, mask: Any, *rest: Any) -> Any:
        if value.dtype.scalar.is_bf16():
            raise Uninterpretable("atomics on bfloat16 are not interpreted")
        MEMORY.require_inside(at, mask)
        # As shipped, it ignores the strides of an operand that was broadcast.
        at, value, mask = (TensorHandle(x.data.copy(), x.dtype) for x in (at, value, mask))
        return update(self, kind, at, value, mask, *rest)

    def assert_(_: Any, condition: Any, message: str) -> None:
        if not condition:
            raise KernelFault(f"a Triton kernel's assertion fails: {message}")

    builder.create_masked_load, builder.create_masked_store = checked_load, checked_store
    builder.create_atomic_rmw, builder.create_assert = checked_update, assert_
    # As inductor compiles its kernels.
    options = replace(interpreter_builder.options, debug=True, sanitize_overflow=False)
    interpreter_builder.options = options
