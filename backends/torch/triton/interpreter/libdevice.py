"""CUDA's maths library, computed in float64. Triton's own tables say which dtypes it takes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from triton.language import core
from triton.language.extra import libdevice
from triton.language.extra.cuda import libdevice as for_cuda
from triton.runtime.interpreter import InterpreterBuilder, TensorHandle, interpreter_semantic

from .arithmetic import stored
from .errors import Uninterpretable

Function = Callable[..., Any]
IN_NUMPY = (
    "acos acosh asin asinh atan atan2 atanh ceil copysign cos cosh exp exp2 expm1 floor fmod hypot "
    "isinf isnan ldexp log log10 log1p log2 pow signbit sin sinh sqrt tan tanh trunc"
)
IN_TORCH = {
    **{name: name for name in ("erf", "erfc", "erfcx", "erfinv")},
    **{name: f"bessel_{name}" for name in ("j0", "j1", "y0", "y1")},
    **{"cyl_bessel_i0": "i0", "cyl_bessel_i1": "i1", "lgamma": "gammaln"},
}


def _special(name: str, x: np.ndarray) -> Any:
    return getattr(torch.special, name)(torch.from_numpy(x)).numpy()


FUNCTIONS: dict[str, Function] = {
    **{name: getattr(np, name) for name in IN_NUMPY.split()},
    **{name: partial(_special, its) for name, its in IN_TORCH.items()},
    **dict.fromkeys(("nearbyint", "llrint", "rint"), np.rint),
    **dict.fromkeys(("fmul_rn", "dmul_rn"), np.multiply),
    "fma": lambda x, y, z: x * y + z,
    "ilogb": lambda x: np.frexp(x)[1] - 1,
    "powi": np.pow,
    "rsqrt": lambda x: 1 / np.sqrt(x),
}


def _call(_: Any, library: str, path: str, symbol: str, operands: Any, kind: Any, *__: Any) -> Any:
    name, arrays = symbol.removeprefix("__nv_"), [operand.data for operand in operands]
    if name.startswith("nextafter"):  # its step is that of the dtype
        values = np.nextafter(*arrays)
    elif function := FUNCTIONS.get(name) or FUNCTIONS.get(name[:-1]):  # `expf`, `isnand`
        values = function(*(x.astype(np.float64) if x.dtype.kind == "f" else x for x in arrays))
    else:
        raise Uninterpretable(f"libdevice's {name} is not interpreted")
    return TensorHandle(stored(values, kind.scalar), kind.scalar)


def install() -> None:
    InterpreterBuilder.create_extern_elementwise = _call
    for name, function in vars(for_cuda).items():
        if core.is_builtin(function):
            setattr(libdevice, name, partial(function, _semantic=interpreter_semantic))
