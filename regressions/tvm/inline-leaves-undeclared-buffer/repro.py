# schedule.inline: Cast → Cast → Split on bool
# InternalError: TIR is ill-formed: buffer compute_intermediate is used at <root>.body.block.body.seq[1].body.body.body.block.reads[0].source without a prior DeclBuffer or other declaration.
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
   ir_version: 10,
   opset_import: ["" : 21],
   producer_name: "tensorsmith"
>
main (bool[2,1,1] x0) => (uint64[1,1,1] t5) 
   <int64[2] t5_1 =  {1,1}>
{
   t1 = Cast <to: int = 9> (x0)
   t2 = Cast <to: int = 13> (t1)
   t4, t5 = Split (t2, t5_1)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x0": np.array([True, True], "bool").reshape(2, 1, 1),
        },
        [
            ("t5", np.array([1], "uint64").reshape(1, 1, 1), None, None),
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
        module = relax.transform.LegalizeOps()(module)
        module = relax.transform.AnnotateTIROpPattern()(module)
        module = relax.transform.FuseOps()(module)
        module = relax.transform.FuseTIR()(module)
        module = apply_schedule(
            relax.transform.LegalizeOps()(module),
            [("inline", [2]), ("inline", [0]), ("reorder", [1, 0, 4])],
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
