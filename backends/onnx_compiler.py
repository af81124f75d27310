"""What the compilers that take ONNX share."""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import ClassVar

from tensorsmith.backends.compiler import Compiler
from tensorsmith.graphgen.onnx.allowance import Allowance
from tensorsmith.graphgen.onnx.generate import generate
from tensorsmith.graphgen.onnx.trivial import TRIVIAL_NODES, trivial_case
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.graphgen.program import Program

ORDINARY = GraphOptions(nodes=4, dtypes=("float32", "int64", "bool"))


class OnnxCompiler(Compiler):
    formats: ClassVar[tuple[str, ...]] = ("onnx",)
    domains: ClassVar[tuple[str, ...]] = ()  # the other domains whose operators it takes
    takes_strings: ClassVar[bool] = False
    rejects: ClassVar[tuple[str, ...]] = ()  # quirks of a file, which campaigns then leave out
    allowances: ClassVar[tuple[Allowance, ...]] = ()

    def trivial_programs(self) -> Mapping[str, Program]:
        return {f"y = {node}": trivial_case(node) for node in TRIVIAL_NODES}

    def ordinary_programs(self, max_opset: int | None) -> Iterator[Program]:
        return (generate(0, index, ORDINARY, max_opset=max_opset) for index in count())
