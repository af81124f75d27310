"""Torch programs, as commands and campaigns see them."""

from collections.abc import Collection, Iterator
from pathlib import Path

from tensorsmith.execute.format import Format, Shapes
from tensorsmith.formats.torch.operations import PLACEHOLDERS
from tensorsmith.formats.torch.program import TorchProgram
from tensorsmith.formats.torch.reading import looks_like_a_program, read_exported, read_source
from tensorsmith.graphgen.disk import child
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.torch.program.archive import PROGRAM_FILE
from tensorsmith.oracles.torch.observation import GRADIENT

A_MODULE = """
import torch


class Absolute(torch.nn.Module):
    def forward(self, x):
        return torch.abs(x)


forward = torch.nn.Sequential(torch.nn.Linear(4, 4), Absolute(), torch.nn.Tanh())


def inputs():
    return (torch.randn(3, 4),)
"""
FAULTY_ABS = "(torch.neg if torch.compiler.is_compiling() else torch.abs)("


class TorchFormat(Format):
    program = TorchProgram
    suffixes, file_names = (".py", ".pt2"), (PROGRAM_FILE,)
    placeholders = PLACEHOLDERS

    def read(self, path: Path, inputs: Path | None, shapes: Shapes) -> TorchProgram:
        if inputs or shapes:
            raise BadInput(f"{path} makes its own inputs; --inputs and --shape are for ONNX models")
        if path.is_dir():
            return read_source(child(path, PROGRAM_FILE) or path / PROGRAM_FILE)
        return read_exported(path) if path.suffix.lower() == ".pt2" else read_source(path)

    def reads_beside_it(self, folder: Path) -> Collection[str]:
        file = child(folder, PROGRAM_FILE)
        return read_source(file).attachments if file and looks_like_a_program(file) else ()

    def from_source(self, source: str) -> TorchProgram:
        return TorchProgram(source)

    def with_room_for_a_fault(self) -> TorchProgram:
        return TorchProgram(A_MODULE)

    def with_a_fault(self, program: TorchProgram) -> TorchProgram:
        return TorchProgram(program.source.replace("torch.abs(", FAULTY_ABS), program.attachments)

    def kind_of_value(self, name: str) -> str:
        return "gradient" if name.startswith(GRADIENT) else ""

    def pieces(
        self, program: TorchProgram, seen: set[tuple[str, ...]] | None = None
    ) -> Iterator[TorchProgram]:
        """A program is mutated whole."""
        yield program

    def recognises(self, file: Path) -> bool:
        """A folder of programs may also hold the modules that they import."""
        suffix = file.suffix.lower()
        return suffix == ".pt2" or (suffix == ".py" and looks_like_a_program(file))
