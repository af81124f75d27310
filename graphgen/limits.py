"""The most that a case may hold. All are set above real models."""

from tensorsmith.graphgen.errors import BadInput

GIB = 2**30
MODEL_BYTES = 2 * GIB - 1  # with its external weights: a protobuf message can be no larger
INPUT_BYTES = 2 * GIB - 1
TEXT_BYTES = GIB // 4
NODES = 200_000
TENSOR_ELEMENTS = 2**27  # of one that is computed: the reference holds it as a GiB of float64
STEPS = 1_000_000  # nodes that are run, with each turn of a loop counted
NESTING = 24  # of sub-graphs; protobuf itself gives up at about 32


def require_size(what: object, size: int, limit: int) -> None:
    if size > limit:
        unit, name = (GIB, "GiB") if limit > GIB / 8 else (2**20, "MiB")
        raise BadInput(
            f"{what} takes {size / unit:.2f} {name}; the limit is {limit / unit:.2f} {name}"
        )
