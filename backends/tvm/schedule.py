"""Schedule steps for every kernel of a module. A repro holds a copy of what follows."""

import sys
import types
from typing import Any

import tvm
from tvm import s_tir, tirx
from tvm.s_tir.dlight.analysis import get_root_block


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


def by_dlight(kernel: Any) -> Any:
    """The first of dlight's rules for the CPU that applies."""
    target = tvm.target.Target("llvm")
    for rule in (s_tir.dlight.cpu.GEMV(), s_tir.dlight.cpu.Reduction()):
        if (schedule := rule.apply(kernel, target, False)) is not None:
            return schedule
    return None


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
    return s_tir.Schedule(kernel.with_body(schedule.mod["main"].body))  # under its own name


def by_primitive(kernel: Any, kind: str, block: int, loop: int = 0, extra: int = 0) -> Any:
    """Blocks count from the last, and loops from the innermost. Both wrap around."""
    schedule = s_tir.Schedule(kernel, error_render_level="none")
    blocks = schedule.get_child_blocks(get_root_block(schedule))[::-1]
    if not blocks:
        return None
    loops = schedule.get_loops(blocks[block % len(blocks)])[::-1]
    if not loops or any(schedule.get(other).kind == tirx.ForKind.VECTORIZED for other in loops[1:]):
        return None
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
            return None
    except RuntimeError:  # it declines some invalid steps with a failed check, not a ScheduleError
        return None
    return schedule
