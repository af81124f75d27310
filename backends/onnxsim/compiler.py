"""onnxsim, as a job sees it."""

from collections.abc import Sequence
from typing import Any

from tensorsmith.backends.compiler import Releases, Spell
from tensorsmith.backends.onnxsim.driver import OnnxSimDriver, simplify_arguments
from tensorsmith.backends.optimizer.base import Optimizer
from tensorsmith.backends.optimizer.dependencies import INFERENCE
from tensorsmith.backends.project import Project
from tensorsmith.backends.spec import Spec
from tensorsmith.graphgen.program import Program


class OnnxSim(Optimizer):
    driver = OnnxSimDriver
    glue = "^onnxsim/"
    releases = Releases("onnxsim")
    project = Project("onnxsim", "onnxsim/onnxsim", libraries=("onnx", "onnxruntime", "numpy"))
    calls = {"constant_folding": (INFERENCE,), "shape_inference": (INFERENCE,)}

    def repro_values(
        self, spec: Spec, program: Program, fixed_by: Sequence[str], spell: Spell
    ) -> dict[str, Any]:
        return {"arguments": simplify_arguments(list(spec.disabled))}


COMPILER = OnnxSim()
