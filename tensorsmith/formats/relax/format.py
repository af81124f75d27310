"""Relax programs, as commands and campaigns see them."""

import re
from contextlib import suppress
from pathlib import Path

from tensorsmith.execute.format import Deferred, Format, Shapes
from tensorsmith.graphgen.disk import child, one_line, read_text
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.files.tensors import read_tensors
from tensorsmith.graphgen.relax.outline import as_a_module
from tensorsmith.graphgen.relax.program import INPUTS_FILE, MODULE_FILE, RelaxProgram
from tensorsmith.graphgen.relax.round_trip import parseable
from tensorsmith.graphgen.relax.syntax import InvalidRelax

LARGEST_SOURCE = 16 << 20  # bytes
DECORATED = re.compile(r"^@([\w.]*\bir_module|R\.function)\b", re.MULTILINE)


class RelaxFormat(Format):
    program = RelaxProgram
    judge = Deferred("judge:RelaxJudge")
    reducer = Deferred("reducer:RelaxReducer")
    repro = Deferred("repro:RelaxRepro")
    generator = Deferred("generator:RelaxGenerator")
    suffixes, file_names = (), (MODULE_FILE,)
    yields_to_others = True
    placeholders = ("item", "alias")

    def read(self, path: Path, inputs: Path | None, shapes: Shapes) -> RelaxProgram:
        if shapes:
            raise BadInput(f"{path} has its sizes from its inputs; --shape is for ONNX models")
        file = (child(path, MODULE_FILE) or path / MODULE_FILE) if path.is_dir() else path
        source = read_text(file, LARGEST_SOURCE).replace("\N{NO-BREAK SPACE}", " ")
        with suppress(InvalidRelax):  # `flaw` reports it
            source = parseable(as_a_module(source))
        inputs = inputs or child(file.parent, INPUTS_FILE) or child(file.parent, "inputs.json")
        program = RelaxProgram.with_arrays(source, read_tensors(inputs) if inputs else {})
        if flaw := self.flaw(program):
            raise BadInput(f"{path} cannot be judged: {flaw}")
        for name in program.input_names:
            if not inputs:
                raise BadInput(
                    f"{path} has no inputs: put {INPUTS_FILE} beside it, or give --inputs"
                )
            if any(name not in its for its in program.input_sets):
                raise BadInput(f"{inputs} has no array for the parameter {name!r}")
        for name, x in (pair for its in program.input_sets for pair in its.items()):
            if not (x.dtype.kind in "biuf" or x.dtype.type.__module__ == "ml_dtypes"):
                raise BadInput(f"{inputs}: {name!r} is of {x.dtype}, which no Relax tensor has")
        return program

    def recognises(self, file: Path) -> bool:
        """A torch program may have this suffix too, and a repro holds a module and runs it."""
        is_source = file.suffix.lower() == ".py" and file.name != "repro.py"
        return is_source and bool(DECORATED.search(read_text(file, LARGEST_SOURCE)))

    def flaw(self, program: RelaxProgram) -> str | None:
        """Whether a module that is not our own is valid, only TVM can say."""
        try:
            program.outline  # noqa: B018
        except InvalidRelax as error:
            return one_line(error)
        return None


FORMAT = RelaxFormat()
