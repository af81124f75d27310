"""What the compilers that take ONNX share."""

from collections.abc import Mapping
from typing import ClassVar

from tensorsmith.backends.compiler import Compiler
from tensorsmith.graphgen.onnx.allowance import Allowance
from tensorsmith.graphgen.onnx.trivial import TRIVIAL_NODES, trivial_case
from tensorsmith.graphgen.program import Program


class OnnxCompiler(Compiler):
    formats: ClassVar[tuple[str, ...]] = ("onnx",)
    domains: ClassVar[tuple[str, ...]] = ()  # the vendors whose operators it takes
    allowances: ClassVar[tuple[Allowance, ...]] = ()

    def trivial_programs(self) -> Mapping[str, Program]:
        return {f"y = {node}": trivial_case(node) for node in TRIVIAL_NODES}
