"""Large tensors in parts, so that their float64 copies stay small."""

from collections.abc import Iterator

from tensorsmith.graphgen.onnx.dtypes import Array

CHUNK = 1 << 18  # elements


def chunks(array: Array) -> Iterator[Array]:
    """Runs of its elements. Of a contiguous array they are views, and otherwise copies."""
    flat = array.reshape(-1) if array.flags.c_contiguous else array.flat
    return (flat[start : start + CHUNK] for start in range(0, array.size, CHUNK))
