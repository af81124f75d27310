# schedule.metaschedule: nn.avg_pool2d
# v3[0, 1, 1, 0] is 0.176, expected 0.264; allowed 0.263999289 to 0.264000708; 2 of 4 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R
import sys
import types
from typing import Any
from tvm import s_tir, tirx
from tvm.s_tir.dlight.analysis import get_root_block


@I.ir_module
class Module:
    @R.function
    def main(x2: R.Tensor((1, 2, 6, 2), "float32")):
        v3 = R.nn.avg_pool2d(x2, [3, 1], strides=[2, 3], dilation=[2, 1], ceil_mode=True)
        return v3


inputs = {'x2': np.array([0.208, -1.054, 0.848, 1.145, 1.777, 1.252, 0.142, -0.25, -1.43, -0.882, -0.493, 0.926, 0.106, -0.155, -0.141, 0.782, -0.388, -0.213, 1.856, -0.629, 0.916, 1.498, -1.71, -0.403], "float32").reshape(1, 2, 6, 2)}


def apply_schedule(module: Any, steps: list[tuple[Any, ...]], applied: list[int]) -> Any:
    """Each step, a function and its arguments, is tried on each kernel.

    The indices of those that TVM accepts are added to `applied`.
    """
    module = module.clone()
    for name, kernel in module.functions_items():
        if isinstance(kernel, tirx.PrimFunc) and isinstance(kernel.body, s_tir.SBlockRealize):
            for index, (scheduler, *arguments) in enumerate(steps):
                if (schedule := scheduler(kernel, *arguments)) is not None:
                    module[name] = kernel = schedule.mod["main"]
                    applied.append(index)
    return module


def by_metaschedule(kernel: Any, seed: int) -> Any:
    """A sample of the space that MetaSchedule would tune in, if it passes the postprocessors."""
    # These rules use no tensor intrinsic, and defining them all takes half a minute.
    sys.modules.setdefault(name := "tvm.s_tir.tensor_intrin", types.ModuleType(name))
    from tvm.s_tir import meta_schedule as ms

    space = ms.space_generator.PostOrderApply(
        sch_rules=ms.ScheduleRule.create("llvm"),
        postprocs=ms.Postproc.create("llvm")[:-1],  # the last changes the layout of the weights
        mutator_probs={},
    )
    target = tvm.target.Target({"kind": "llvm", "num-cores": 2})
    context = ms.TuneContext(kernel, target=target, space_generator=space, rand_state=seed + 1)
    designs = context.generate_design_space()
    schedule = designs[seed % len(designs)]
    schedule.enter_postproc()
    if not all(each.apply(schedule) for each in space.postprocs):
        return None
    return s_tir.Schedule(kernel.with_body(schedule.mod["main"].body))


module = Module
steps = [(by_metaschedule, 0)]
module = apply_schedule(relax.transform.LegalizeOps()(module), steps, [])
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
results = [main(*(tvm.runtime.tensor(x) for x in inputs.values()))]
outputs = [y.numpy() if hasattr(y, "numpy") else np.array(y) for y in results]
actual = outputs[0]
expected = np.array([0.185, 0.1735, 0.21133333, 0.264], "float32").reshape(1, 2, 2, 1)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
