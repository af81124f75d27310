# schedule.reorder: MatMul on float32
# t4[1, 0, 1, 1] is 2, expected 11; allowed 10.9999948 to 11.0000052; 8 of 16 elements outside
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys
from typing import Any

import numpy as np
import onnx
import tvm
from tvm import relax, s_tir, tirx
from tvm.relax.frontend.onnx import from_onnx
from tvm.s_tir.dlight.analysis import get_root_block

MODEL = onnx.parser.parse_model("""
<
   ir_version: 8,
   opset_import: ["" : 15],
   producer_name: "tensorsmith"
>
main (float[2,2,2,2] x3, float[2,2,2,2] t2) => (float[2,2,2,2] t4) {
   t4 = MatMul (x3, t2)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x3": np.array(
                [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0],
                "float32",
            ).reshape(2, 2, 2, 2),
            "t2": np.array(
                [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0],
                "float32",
            ).reshape(2, 2, 2, 2),
        },
        [
            (
                "t4",
                np.array(
                    [
                        7.0,
                        10.0,
                        15.0,
                        22.0,
                        67.0,
                        78.0,
                        91.0,
                        106.0,
                        83.0,
                        12.0,
                        24.0,
                        11.0,
                        46.0,
                        55.0,
                        66.0,
                        79.0,
                    ],
                    "float32",
                ).reshape(2, 2, 2, 2),
                np.array(
                    [
                        6.999996662139893,
                        9.999995231628418,
                        14.999992847442627,
                        21.99998950958252,
                        66.9999680519104,
                        77.99996280670166,
                        90.9999566078186,
                        105.99994945526123,
                        82.99996042251587,
                        11.999994277954102,
                        23.999988555908203,
                        10.99999475479126,
                        45.99997806549072,
                        54.9999737739563,
                        65.99996852874756,
                        78.9999623298645,
                    ],
                    "float64",
                ).reshape(2, 2, 2, 2),
                np.array(
                    [
                        7.000003337860107,
                        10.000004768371582,
                        15.000007152557373,
                        22.00001049041748,
                        67.0000319480896,
                        78.00003719329834,
                        91.0000433921814,
                        106.00005054473877,
                        83.00003957748413,
                        12.000005722045898,
                        24.000011444091797,
                        11.00000524520874,
                        46.00002193450928,
                        55.0000262260437,
                        66.00003147125244,
                        79.0000376701355,
                    ],
                    "float64",
                ).reshape(2, 2, 2, 2),
            ),
        ],
    ),
]


def apply_schedule(module: Any, steps: list[tuple[str, list[int]]], applied: list[str]) -> Any:
    """Each step is tried on each kernel. The kinds that TVM accepts are added to `applied`."""
    module = module.clone()
    for name, kernel in module.functions_items():
        if isinstance(kernel, tirx.PrimFunc) and isinstance(kernel.body, s_tir.SBlockRealize):
            for kind, numbers in steps:
                schedule = s_tir.Schedule(kernel, error_render_level="none")
                if try_step(schedule, kind, *numbers):
                    module[name] = kernel = schedule.mod["main"]
                    applied.append(kind)
    return module


def try_step(schedule: Any, kind: str, block: int, loop: int = 0, extra: int = 0) -> bool:
    """Blocks count from the last, and loops from the innermost. Both wrap around."""
    blocks = schedule.get_child_blocks(get_root_block(schedule))[::-1]
    if not blocks:
        return False
    loops = schedule.get_loops(blocks[block % len(blocks)])[::-1]
    if not loops or any(schedule.get(other).kind == tirx.ForKind.VECTORIZED for other in loops[1:]):
        return False
    at, other = loop % len(loops), extra % len(loops)
    kinds = [schedule.get(each).kind for each in loops]
    extent = getattr(schedule.get(loops[at]).extent, "value", 0)  # 0 if it is symbolic
    is_serial = kinds[at] == tirx.ForKind.SERIAL
    try:
        if kind == "inline":
            inline = (
                schedule.compute_inline if block % len(blocks) else schedule.reverse_compute_inline
            )
            inline(blocks[block % len(blocks)])
        elif kind == "split" and is_serial and extra:
            schedule.split(loops[at], [None, extra])
        elif kind == "reorder" and at != other and set(kinds) == {tirx.ForKind.SERIAL}:
            schedule.reorder(loops[min(at, other)], loops[max(at, other)])
        elif kind == "fuse" and at + 1 < len(loops):
            schedule.fuse(loops[at + 1], loops[at])
        elif kind == "vectorize" and is_serial and 1 < extent <= 32:
            schedule.vectorize(loops[at])
        elif kind == "unroll" and is_serial and 1 < extent <= 8:
            schedule.unroll(loops[at])
        elif kind == "parallel" and is_serial and tirx.ForKind.PARALLEL not in kinds:
            schedule.parallel(loops[at])
        else:
            return False
    except RuntimeError:  # it declines some invalid steps with a failed check, not a ScheduleError
        return False
    return True


def compile_model():
    device, target = tvm.cpu(), tvm.target.Target({"kind": "llvm"})
    with tvm.transform.PassContext():
        module = from_onnx(MODEL)
        module = apply_schedule(
            relax.transform.LegalizeOps()(module),
            [("fuse", [3, 0]), ("split", [3, 4, 3]), ("reorder", [1, 3, 0])],
            [],
        )
        executable = tvm.compile(module, target)
    main = relax.VirtualMachine(executable, device)["main"]

    def run(inputs):
        tensors = [tvm.runtime.tensor(array, device) for array in inputs.values()]
        results = [main(*tensors)]
        return [r.numpy() if hasattr(r, "numpy") else np.array(r) for r in results]

    return run


def is_right(name, actual, expected, low, high):
    print(f"{name} actual   {actual.dtype}{list(actual.shape)} {actual.ravel()}")
    print(f"{name} expected {expected.dtype}{list(expected.shape)} {expected.ravel()}")
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return False
    right = (actual == expected) | ((actual != actual) & (expected != expected))
    if low is not None:
        wide = actual.astype(np.float64)
        right |= ((low <= wide) & (wide <= high)) | (np.isneginf(low) & np.isposinf(high))
    for index in map(tuple, np.argwhere(~right)[:5].tolist()):
        print(f"{name}{list(index)} is {actual[index]}, expected {expected[index]}")
    return bool(right.all())


def test():
    run = compile_model()
    right = True
    for inputs, outputs in CALLS:
        given = {name: array.copy() for name, array in inputs.items()}
        results = run(given)
        right &= len(results) == len(outputs)
        for result, (name, *wanted) in zip(results, outputs):
            right &= is_right(name, np.asarray(result), *wanted)
    return right


if __name__ == "__main__":
    sys.exit(0 if test() else 1)
