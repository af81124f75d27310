"""A command's CASE, with the flags that say how to feed and judge it."""

from collections.abc import Sequence
from pathlib import Path

from tensorsmith.execute.cases import read_program
from tensorsmith.execute.standard import Standard
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.files.reading import has_inputs
from tensorsmith.graphgen.onnx.files.signature import parse_shapes
from tensorsmith.graphgen.program import Program
from tensorsmith.options import CaseOptions


def program_and_standard(
    path: Path, inputs: Path | None, shapes: Sequence[str], standard: Standard | None
) -> tuple[Program, Standard | None]:
    program = read_program(path, inputs, parse_shapes(shapes))
    if standard is None or standard.file is None:
        return program, standard
    if program.input_names and not (inputs or (has_inputs(path) and not shapes)):
        raise BadInput("--expected needs the inputs that go with it; give --inputs")
    return standard.applied_to(program)


def read_case_options(given: CaseOptions) -> tuple[Path | None, Sequence[str], Standard | None]:
    standard = Standard.of(given.expected, given.reference, given.rtol, given.atol)
    return given.inputs, given.shape or (), standard
