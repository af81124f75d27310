"""Operators that are judged in users' models, on onnx.reference's kernels, and never generated.

A standard operator that is not defined has a function body, and is evaluated through that.
"""

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import BORROWED, RANDOM, Call
from tensorsmith.graphgen.onnx.definition import define, reads
from tensorsmith.graphgen.onnx.dtypes import Array, widen

define("MaxRoiPool", None, None, BORROWED.but(structural=(1,)))
define("DequantizePacked", None, None, BORROWED, dequantises=True)
# Decoders of one JPEG differ in their last bits.
define("ImageDecoder", None, None, RANDOM)


@reads("dtype", "high", "low", "mean", "sample_size", "scale", "seed", "shape")
def _placeholder(x: Array | None = None, *, call: Call) -> Array:
    """Stands for a random tensor, of which only the shape and the dtype are judged."""
    shape = call.node.get("shape") if x is None else x.shape
    if x is not None and call.node.op == "Multinomial":
        shape = (len(x), call.node.get("sample_size"))
    return widen(np.zeros(shape, call.result_dtypes[0]))


for _name in ("RandomNormal", "RandomUniform", "RandomNormalLike", "RandomUniformLike"):
    define(_name, None, _placeholder, RANDOM)
for _name in ("Bernoulli", "Multinomial"):
    define(_name, None, _placeholder, RANDOM)
