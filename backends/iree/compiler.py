"""IREE, as a job sees it."""

from collections.abc import Sequence
from typing import Any

from onnx import TensorProto

from tensorsmith.backends.compiler import BLANK, Releases, Send, Spell
from tensorsmith.backends.iree.driver import NARROWING, IreeDriver, flags
from tensorsmith.backends.onnx_compiler import OnnxCompiler
from tensorsmith.backends.outcome import Outcome
from tensorsmith.backends.project import Project
from tensorsmith.backends.random_options import RandomOptions
from tensorsmith.backends.spec import Spec
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.graph import element_types
from tensorsmith.graphgen.program import Program

# Each key's chance and values.
RANDOM_OPTIONS = {"cpu": (0.5, ("host",)), "option.iree-opt-data-tiling": (0.2, ("true",))}


class Iree(OnnxCompiler):
    driver = IreeDriver
    keys = {"cpu": ("generic", "host")}
    options = RandomOptions(RANDOM_OPTIONS, everyday=("cpu",))
    # 3.3 is the first with optimisation levels.
    releases = Releases("iree-base-compiler", (3, 3), needs=("iree-base-runtime=={}", "onnx"))
    project = Project(
        "IREE",
        "iree-org/iree",
        levels={level: f"`--iree-opt-level={level}`" for level in IreeDriver.LEVELS},
        keys={"cpu": "for the CPU {}"},
    )
    is_extra, timeout_s = True, 60.0
    components = {"import": "importer", "option.iree-opt-data-tiling": "data tiling"}
    message_noise = ((r"'?!?\b(torch\.v?tensor|tensor|memref|vector)<.*", BLANK),)

    def submit(self, action: str, program: Program, spec: Spec, send: Send) -> Outcome:
        return send(action, _keeping_float64(spec, program))

    def repro_values(
        self, spec: Spec, program: Program, fixed_by: Sequence[str], spell: Spell
    ) -> dict[str, Any]:
        return {"flags": flags(_keeping_float64(spec, program).settings)}


def _keeping_float64(spec: Spec, program: Program) -> Spec:
    """By default it narrows a function's body and not its signature, which spoils any result.

    Other models keep the default, since its own lowerings rely on it.
    """
    assert isinstance(program, Case)
    if TensorProto.DOUBLE not in element_types(program.model).values():
        return spec
    return spec.with_default(f"option.{NARROWING}", "false")


COMPILER = Iree()
