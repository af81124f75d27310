"""Settings that are drawn for one test.

They become keys of the test's SPEC, and so are stored, replayed and reduced with it. A key that
the user gave is never drawn.
"""

from random import Random

from tensorsmith.backends.build import Build
from tensorsmith.backends.onnxruntime import compiler as for_onnxruntime
from tensorsmith.backends.outcome import Outcome
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.torch import compiler as for_torch
from tensorsmith.backends.tvm import compiler as for_tvm
from tensorsmith.backends.tvm.passes import FUSION
from tensorsmith.graphgen.onnx.case import Case

DRAWS = {"onnxruntime": for_onnxruntime, "tvm": for_tvm, "torch": for_torch}
LISTS = ("passes", "schedule", "spelling")  # keys whose items can be dropped one by one
RANDOM_ATTEMPTS = 4


def draw(spec: Spec, build: Build, seed: int | str) -> Spec:
    """For a test in a campaign."""
    return DRAWS[spec.name].draw(spec, build, Random(seed)) if spec.name in DRAWS else spec


def attempts(spec: Spec, build: Build, case: Case) -> list[Spec]:
    """What to try when there is just one case. It is always the same."""
    if is_random(spec):
        return list(dict.fromkeys(draw(spec, build, seed) for seed in range(RANDOM_ATTEMPTS)))
    return list(dict.fromkeys(for_torch.attempts(spec, case))) if spec.name == "torch" else [spec]


def second_try(spec: Spec, drawn: Spec, outcome: Outcome) -> Spec | None:
    """The same draw without a pass that raised an error, and so kept the others from running."""
    if not is_random(spec) or spec.get("passes") or outcome.failed_pass in ("", *FUSION):
        return None
    return drawn.with_list(
        "passes", (n for n in drawn.listed("passes") if n != outcome.failed_pass)
    )


def is_lawful(spec: Spec) -> bool:
    """TVM fuses only what has been legalised and annotated, so those passes go from the last."""
    listed = [name for name in FUSION if name in spec.listed("passes")]
    return spec.name != "tvm" or tuple(listed) == FUSION[: len(listed)]


def is_random(spec: Spec) -> bool:
    """Such a level only stands for its draws."""
    return (spec.name, spec.level) == ("tvm", "random")


def drawable_keys(spec: Spec) -> list[str]:
    """Those of the SPEC's keys that say how to run one test, and not on which build."""
    return [key for key in DRAWS[spec.name].KEYS if spec.get(key)] if spec.name in DRAWS else []


def undrawn(spec: Spec) -> Spec:
    for key in drawable_keys(spec):
        spec = spec.with_key(key, None)
    return spec
