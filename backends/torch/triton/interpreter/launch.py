"""Launching one of inductor's kernels."""

import copy
import math
from itertools import product
from typing import Any

import numpy as np
import triton.language as tl
from torch._inductor.runtime.hints import TRITON_MAX_BLOCK
from triton.runtime.interpreter import TensorHandle, _get_np_dtype, interpreter_builder

from .arithmetic import stored
from .errors import KernelFault, Uninterpretable
from .memory import MEMORY

FEW_PROGRAMS = 8  # each costs the same time, whatever the size of its block
LARGEST_BLOCK = 1 << 16  # elements


def run(kernel: Any, *arguments: Any, stream: object = None) -> None:
    """In place of `CachingAutotuner.run`. Programs run one after another."""
    try:
        config = _config(kernel, arguments)
        arguments, grid = kernel._interpret_args_grid(arguments, config)
        names = [name for name in kernel.fn.arg_names if name not in config.kwargs]
        signature = kernel.triton_meta["signature"]
        values = {n: _argument(signature[n], x) for n, x in zip(names, arguments, strict=True)}
        function = kernel.fn.rewrite()
        MEMORY.begin(arguments)
        interpreter_builder.set_grid_dim(*grid)
        with np.errstate(all="ignore"):
            for place in product(*map(range, grid)):
                interpreter_builder.set_grid_idx(*place)
                function(**values, **config.kwargs)
    except Exception as error:
        cause: BaseException = error
        while cause.__cause__:  # each function of the kernel wraps it
            cause = cause.__cause__
        if isinstance(cause, KernelFault | Uninterpretable):
            raise cause from None
        raise Uninterpretable(f"{type(cause).__name__}: {cause}") from error


def _config(kernel: Any, arguments: tuple[Any, ...]) -> Any:
    """Inductor's first choice, with wider blocks if there would be many. Autotuning may do that."""
    config = copy.deepcopy(kernel.configs[0])
    blocks = config.kwargs
    if kernel.inductor_meta.get("grid_type") not in ("Grid1D", "Grid2D", "Grid2DWithYZOverflow"):
        return config
    whole_row = kernel.size_hints.get("r0_", 1) if "R0_BLOCK" not in blocks else 1
    for axis, name in enumerate(("XBLOCK", "YBLOCK")):
        while name in blocks and blocks[name] < TRITON_MAX_BLOCK[name[0]]:
            grid = kernel._interpret_args_grid(arguments, config)[1]
            size = whole_row * math.prod(n for key, n in blocks.items() if key.endswith("BLOCK"))
            if math.prod(grid) <= FEW_PROGRAMS or grid[axis] == 1 or size >= LARGEST_BLOCK:
                break
            blocks[name] *= 2
    return config


def _argument(type_name: str, value: Any) -> Any:
    """Of the type in the kernel's signature. The interpreter would guess one from the value."""
    if type_name == "constexpr":
        return value
    dtype = tl.str_to_ty(type_name, None)
    if dtype.is_ptr():
        data = np.array([value.data_ptr()], np.uint64)
    elif dtype.is_floating():
        data = stored(np.array([value], np.float64), dtype)
    else:
        data = np.array([value], _get_np_dtype(dtype))
    return tl.tensor(TensorHandle(data, dtype), dtype)
