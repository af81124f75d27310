"""ONNX models, as commands and campaigns see them."""

from functools import partial
from pathlib import Path

from tensorsmith.backends.spec import Spec
from tensorsmith.execute.format import Deferred, Equivalent, Format, Isolable, Shapes
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.case import Case, Tensors
from tensorsmith.graphgen.onnx.cut import isolate, node_features
from tensorsmith.graphgen.onnx.derived.equivalents import EQUIVALENTS, NO_EASIER, equivalent
from tensorsmith.graphgen.onnx.files.checking import flaw
from tensorsmith.graphgen.onnx.files.models import SUFFIXES
from tensorsmith.graphgen.onnx.files.reading import read_broken_case, read_case
from tensorsmith.graphgen.onnx.files.signature import (
    read_expected,
    require_fitting_shapes,
    shapes_of,
)
from tensorsmith.graphgen.onnx.mutation.validity import valid_operators
from tensorsmith.graphgen.onnx.traits import traits_of


class OnnxFormat(Format):
    program = Case
    judge = Deferred("judge:OnnxJudge")
    reducer = Deferred("reducer:OnnxReducer")
    repro = Deferred("repro:OnnxRepro")
    generator = Deferred("generator:OnnxGenerator")
    planted = Deferred("planted")
    suffixes, file_names = SUFFIXES, ("model.onnx", "model.onnxtxt")
    is_code, ids_use_triggers = False, True
    witness = Spec("onnxruntime", "disable")
    equivalents = {  # noqa: RUF012
        name: Equivalent(partial(equivalent, name=name, seed=0), name in NO_EASIER)
        for name in EQUIVALENTS
    }
    placeholders = ("Identity", "Neg")
    optional_operators = ("Cast", "Add", "Sub", "Mul", "Div")

    def read(self, path: Path, inputs: Path | None, shapes: Shapes) -> Case:
        return read_case(path, inputs, {name: tuple(shape) for name, shape in shapes.items()})

    def read_invalid(self, path: Path) -> Case:
        return read_broken_case(path)

    def with_expected(self, program: Case, file: Path) -> tuple[Case, Tensors]:
        return program.on(program.input_sets[:1]), read_expected(file, program)

    def flaw(self, program: Case) -> str | None:
        try:  # an edit of one axis may leave a symbol with two sizes, which the checker cannot see
            for inputs in program.input_sets:
                require_fitting_shapes(program.model, shapes_of(inputs), "its inputs")
        except BadInput as error:
            return str(error)
        return flaw(program.model, is_lenient=True)

    def traits(self, program: Case) -> dict[str, str]:
        return traits_of(program)

    def valid_operators(self, program: Case) -> set[str]:
        return valid_operators(program)

    def isolable_nodes(self, program: Case) -> list[Isolable]:
        pairs = enumerate(zip(program.model.graph.node, node_features(program), strict=True))
        return [
            Isolable(node.op_type, its, partial(isolate, program, place))
            for place, (node, its) in pairs
            if its
        ]


FORMAT = OnnxFormat()
