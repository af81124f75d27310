"""What a SPEC asks of TVM. The driver and the repro both follow this."""

import re

from ..worker.driver import Settings, Unusable

# The passes of `zero` that a model can be built without. The build legalises in any case.
IN_ZERO = ("AnnotateTIROpPattern", "FoldConstant", "FuseOps", "FuseTIR")
# These keep a graph's meaning and precision, and may come in any order after the import.
IN_ANY_ORDER = (
    *("AdjustMatmulOrder", "CanonicalizeBindings", "CombineParallelMatmul", "ConvertLayout"),
    *("ConvertToDataflow", "DeadCodeElimination", "DecomposeOpsForInference"),
    *("EliminateCommonSubexpr", "ExpandMatmulOfSum", "FoldBatchnormToConv2D", "FoldConstant"),
    *("FuseTransposeMatmul", "RemoveRedundantReshape", "ReorderPermuteDimsAfterConcat"),
    *("ReorderTakeAfterMatmul", "TopologicalSort"),
    *("ExpandTupleArguments", "InlinePrivateFunctions", "RemoveUnusedOutputs"),
    "RemoveUnusedParameters",
)
# Other passes take its calls for pure and may move them, so it can only come last.
IN_PLACE = "DataflowUseInplaceCalls"
FOR_INFERENCE = "DecomposeOpsForInference"  # it drops training mode, on purpose
FUSION = ("LegalizeOps", "AnnotateTIROpPattern", "FuseOps", "FuseTIR")
AFTER_LEGALISING = ("DeadCodeElimination", "EliminateCommonSubexpr", "FoldConstant")
USUAL_ARGUMENTS = {"ConvertLayout": ({"relax.nn.conv2d": ["NHWC", "OHWI"]},)}

# Each kind of schedule step, with how many numbers it takes.
STEPS = {
    "inline": 1,
    "split": 3,
    "reorder": 3,
    "fuse": 2,
    "vectorize": 1,
    "unroll": 2,
    "parallel": 2,
    "dlight": 0,
    "metaschedule": 1,
}
Step = tuple[str, list[int]]
DEFAULT_ARCH = "sm_80"
NATIVE = "native"  # as `mcpu=`: the processor that the test runs on


def scheduler_call(kind: str, numbers: list[int]) -> tuple[str, list[str | int]]:
    """The function of schedule.py that takes this step, and its arguments after the kernel."""
    if kind in ("dlight", "metaschedule"):
        return f"by_{kind}", [*numbers]
    return "by_primitive", [kind, *numbers]


def step_name(kind: str) -> str:
    """As a rewrite, a culprit, or an item of `disable=`."""
    return f"schedule.{kind}"


def enabled_passes(settings: Settings) -> list[str]:
    return [name for name in settings.listed("passes") if name not in settings.disabled]


def enabled_steps(settings: Settings) -> list[Step]:
    steps = map(_parse_step, settings.listed("schedule"))
    return [step for step in steps if step_name(step[0]) not in settings.disabled]


def _parse_step(text: str) -> Step:
    kind, *numbers = text.split(".")
    if len(numbers) != STEPS.get(kind) or not re.fullmatch(r"\w+(\.[0-9]{1,4})*", text):
        forms = ", ".join(name + ".N" * count for name, count in STEPS.items())
        raise Unusable(f"{text!r} is not a schedule step. Choose from {forms}.")
    return kind, list(map(int, numbers))


def llvm_target(settings: Settings) -> dict[str, str | int]:
    level = settings.keys.get("llvm", "0" if settings.level == "o0" else None)
    given = {"opt-level": level and int(level), "mcpu": settings.keys.get("mcpu")}
    return {"kind": "llvm"} | {key: value for key, value in given.items() if value is not None}


def sorts(source: str) -> bool:
    """Whether TVMScript has an operator that the default pipeline leaves to DispatchSortScan."""
    return bool(re.search(r"\bR\.(sort|argsort|topk|bucketize)\(", source))
