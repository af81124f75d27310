"""OpenVINO, as a job sees it."""

from collections.abc import Sequence
from typing import Any

from tensorsmith.backends.compiler import BLANK, Releases, Spell
from tensorsmith.backends.onnx_compiler import OnnxCompiler
from tensorsmith.backends.openvino.allowances import ALLOWANCES
from tensorsmith.backends.openvino.driver import OpenVinoDriver, properties
from tensorsmith.backends.project import Project
from tensorsmith.backends.random_options import RandomOptions
from tensorsmith.backends.spec import Spec
from tensorsmith.graphgen.program import Program

# Each key's chance and values.
RANDOM_OPTIONS = {
    "reload": (0.15, ("true",)),
    "option.INFERENCE_NUM_THREADS": (0.1, ("2", "3")),
    "option.PERFORMANCE_HINT": (0.05, ("THROUGHPUT",)),
}


class OpenVino(OnnxCompiler):
    driver = OpenVinoDriver
    keys = {"reload": ("true", "false")}
    releases = Releases("openvino")
    project = Project(
        "OpenVINO",
        "openvinotoolkit/openvino",
        levels={"plain": "Snippets and LPT off", "default": "Snippets and LPT on, as by default"},
        keys={"reload": "saved as IR and read again"},
    )
    is_extra = True
    allowances = ALLOWANCES
    options = RandomOptions(RANDOM_OPTIONS, everyday=tuple(RANDOM_OPTIONS))
    thread_key = "option.INFERENCE_NUM_THREADS"
    components = {"reload": "saved model", "import": "ONNX front end"}
    message_noise = ((r"(?<=with name )'[^']*'|(?<=node: )\S+", BLANK),)

    def repro_values(
        self, spec: Spec, program: Program, fixed_by: Sequence[str], spell: Spell
    ) -> dict[str, Any]:
        return {"properties": properties(spec.settings), "reload": spec.get("reload") == "true"}


COMPILER = OpenVino()
