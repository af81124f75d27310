"""IREE, as a job sees it."""

from collections.abc import Sequence
from typing import Any

from tensorsmith.backends.compiler import BLANK, Spell
from tensorsmith.backends.iree.driver import IreeDriver, flags
from tensorsmith.backends.onnx_compiler import OnnxCompiler
from tensorsmith.backends.spec import Spec
from tensorsmith.graphgen.program import Program

# Each key's chance and values.
RANDOM_OPTIONS = {"cpu": (0.5, ("host",)), "option.iree-opt-data-tiling": (0.2, ("true",))}


class Iree(OnnxCompiler):
    driver = IreeDriver
    keys = {"cpu": ("generic", "host")}
    tracker = "iree-org/iree"
    is_extra = True
    random_options = RANDOM_OPTIONS
    timeout_s = 60.0
    random_keys, everyday_keys = tuple(RANDOM_OPTIONS), ("cpu",)
    components = {"import": "importer", "option.iree-opt-data-tiling": "data tiling"}
    message_noise = ((r"'?!?\b(torch\.v?tensor|tensor|memref|vector)<.*", BLANK),)

    def repro_values(
        self, spec: Spec, program: Program, fixed_by: Sequence[str], spell: Spell
    ) -> dict[str, Any]:
        return {"flags": flags(spec.settings)}


COMPILER = Iree()
