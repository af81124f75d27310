"""onnxslim, as a job sees it."""

from collections.abc import Sequence
from typing import Any

from tensorsmith.backends.compiler import Releases, Spell
from tensorsmith.backends.onnxslim.driver import OnnxSlimDriver, slim_arguments
from tensorsmith.backends.optimizer.base import Optimizer
from tensorsmith.backends.optimizer.dependencies import INFERENCE
from tensorsmith.backends.project import Project
from tensorsmith.backends.spec import Spec
from tensorsmith.graphgen.program import Program


class OnnxSlim(Optimizer):
    driver = OnnxSlimDriver
    releases = Releases("onnxslim")
    project = Project("OnnxSlim", "inisis/OnnxSlim", libraries=("onnx", "onnxruntime", "numpy"))
    calls = {"constant_folding": (INFERENCE,), "shape_infer": (INFERENCE,)}
    drops_unused_inputs = True

    def repro_values(
        self, spec: Spec, program: Program, fixed_by: Sequence[str], spell: Spell
    ) -> dict[str, Any]:
        return {"arguments": slim_arguments(list(spec.disabled))}


COMPILER = OnnxSlim()
