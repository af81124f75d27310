# schedule.inline: Cast → Split on bool
# InternalError: TIR is ill-formed: buffer compute_intermediate is used at <root>.body.block.body.seq[1].body.block.reads[0].source without a prior DeclBuffer or other declaration.
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'prior DeclBuffer or other declaration' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx
from typing import Any
from tvm import s_tir, tirx
from tvm.s_tir.dlight.analysis import get_root_block

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (bool[2] x) => (uint64[1] out)
   <int64[2] k1 = {1,1}> {
   a = Cast<to = 13> (x)
   b, out = Split(a, k1)
}
""")
inputs = {'x': np.array([True, True], "bool")}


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


module = from_onnx(model)
module = relax.transform.LegalizeOps()(module)
module = relax.transform.AnnotateTIROpPattern()(module)
module = relax.transform.FuseOps()(module)
module = relax.transform.FuseTIR()(module)
module = apply_schedule(relax.transform.LegalizeOps()(module), [('inline', [0]), ('reorder', [1, 0, 4])], [])
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
