"""ONNX models, as commands and campaigns see them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import onnx
from google.protobuf.message import DecodeError

from tensorsmith.backends.optimizer.evaluation import OPTIMISED_FILE
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.format import Format, Shapes
from tensorsmith.formats.onnx.stand_in import NodeRunner
from tensorsmith.graphgen.disk import Files, read_bytes
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.case import Case, Tensors
from tensorsmith.graphgen.onnx.cut import isolate, node_features
from tensorsmith.graphgen.onnx.derived import seeds
from tensorsmith.graphgen.onnx.derived.equivalents import EQUIVALENTS, NO_EASIER, equivalent
from tensorsmith.graphgen.onnx.files.models import SUFFIXES, flaw
from tensorsmith.graphgen.onnx.files.reading import read_broken_case, read_case
from tensorsmith.graphgen.onnx.files.signature import read_expected
from tensorsmith.graphgen.onnx.files.text import text_files
from tensorsmith.graphgen.onnx.mutation.validity import valid_operators
from tensorsmith.graphgen.onnx.traits import traits_of
from tensorsmith.graphgen.onnx.trivial import trivial_case
from tensorsmith.graphgen.support import Features
from tensorsmith.oracles.numeric.oracle import Oracle

LARGEST_IN_A_DRAWING = 16 << 20  # bytes


class OnnxFormat(Format):
    program = Case
    suffixes, file_names = SUFFIXES, ("model.onnx", "model.onnxtxt")
    is_code = False
    witness = Spec("onnxruntime", "disable")
    equivalent_names, as_fast_names = list(EQUIVALENTS), NO_EASIER
    placeholders = ("Identity", "Neg")
    optional_operators = ("Cast", "Add", "Sub", "Mul", "Div")

    def read(self, path: Path, inputs: Path | None, shapes: Shapes) -> Case:
        return read_case(path, inputs, {name: tuple(shape) for name, shape in shapes.items()})

    def read_invalid(self, path: Path) -> Case:
        return read_broken_case(path)

    def with_expected(self, program: Case, file: Path) -> tuple[Case, Tensors]:
        return Case(program.model, program.input_sets[:1]), read_expected(file, program)

    def with_room_for_a_fault(self) -> Case:
        return trivial_case("Add(c, x)", before="a = Add(x, x) b = Abs(a) c = Mul(b, x)")

    def with_a_fault(self, program: Case) -> Case:
        model = onnx.ModelProto.FromString(program.serialized)
        for node in model.graph.node:
            node.op_type = "Neg" if node.op_type == "Abs" else node.op_type
        return Case(model, program.input_sets)

    def text_files(self, program: Case) -> Files:
        return text_files(program)

    def files_with_outputs(self, program: Case) -> Files:
        return program.files(Oracle(program).expected)

    def flaw(self, program: Case) -> str | None:
        return flaw(program.model)

    def traits(self, program: Case) -> dict[str, str]:
        return traits_of(program)

    def valid_operators(self, program: Case) -> set[str]:
        return valid_operators(program)

    def features(self, program: Case) -> Mapping[int, tuple[str, Features]]:
        pairs = zip(program.model.graph.node, node_features(program), strict=True)
        return {place: (node.op_type, its) for place, (node, its) in enumerate(pairs) if its}

    def isolate(self, program: Case, place: int) -> Case:
        return isolate(program, place)

    def equivalent(self, program: Case, name: str) -> Case | None:
        return equivalent(program, name, 0)

    def is_small(self, program: Case) -> bool:
        return seeds.is_small(program)

    def pieces(self, program: Case, seen: set[tuple[str, ...]] | None = None) -> Iterator[Case]:
        with Workers() as workers:
            stand_in = NodeRunner(program.model, workers, [self.witness])
            yield from seeds.pieces_of(program, seen, stand_in)

    def drawings(self, folder: Path, wrong_output: str) -> list[object]:
        from tensorsmith.formats.onnx.drawing import draw  # only a report needs networkx

        drawings: list[object] = []
        with suppress(BadInput, DecodeError):
            for name in ("model.onnx", OPTIMISED_FILE):
                data = read_bytes(folder / name, LARGEST_IN_A_DRAWING)
                drawings.append(draw(onnx.ModelProto.FromString(data), wrong_output))
        return drawings if all(drawings) else []
