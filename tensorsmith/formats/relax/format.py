"""Relax programs, as commands and campaigns see them."""

from pathlib import Path
from zipfile import BadZipFile

from tensorsmith.execute.format import Deferred, Format, Shapes
from tensorsmith.graphgen import limits
from tensorsmith.graphgen.disk import child, one_line, read_bytes, read_text
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.relax.program import INPUTS_FILE, MODULE_FILE, RelaxProgram
from tensorsmith.graphgen.relax.syntax import InvalidRelax

LARGEST_SOURCE = 1 << 20  # bytes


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
        source = read_text(file, LARGEST_SOURCE)
        inputs = inputs or child(file.parent, INPUTS_FILE) or file.parent / INPUTS_FILE
        try:
            program = RelaxProgram.unpack(source.encode(), read_bytes(inputs, limits.TEXT_BYTES))
        except (ValueError, EOFError, AttributeError, BadZipFile) as error:
            raise BadInput(f"{inputs} is not an .npz file of arrays: {one_line(error)}") from None
        if flaw := self.flaw(program):
            raise BadInput(f"{path} cannot be judged: {flaw}")
        return program

    def recognises(self, file: Path) -> bool:
        """A torch program may have this name too."""
        return file.name.lower() == MODULE_FILE and "ir_module" in read_text(file, LARGEST_SOURCE)

    def flaw(self, program: RelaxProgram) -> str | None:
        try:
            return None if program.meanings and program.output_names else "it returns nothing"
        except InvalidRelax as error:
            return one_line(error)


FORMAT = RelaxFormat()
