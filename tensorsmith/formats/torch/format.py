"""Torch programs, as commands and campaigns see them."""

from collections.abc import Collection, Iterator
from functools import partial
from itertools import count
from pathlib import Path

from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.format import Deferred, Format, Shapes
from tensorsmith.formats.torch.operations import PLACEHOLDERS
from tensorsmith.formats.torch.program import TorchProgram
from tensorsmith.formats.torch.reading import looks_like_a_program, read_exported, read_source
from tensorsmith.graphgen.disk import child
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.torch.program.archive import PROGRAM_FILE
from tensorsmith.oracles.torch.observation import GRADIENT


class TorchFormat(Format):
    program = TorchProgram
    judge = Deferred("judge:TorchJudge")
    reducer = Deferred("reducer:reducer_of")
    repro = Deferred("repro:TorchRepro")
    generator = Deferred("generator:TorchGenerator")
    planted = Deferred("planted")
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

    def traits(self, program: TorchProgram) -> dict[str, str]:
        """A construct of Python has no dtype."""
        return {} if program.is_about_python else super().traits(program)

    def programs_like(
        self, program: TorchProgram, spec: Spec, workers: Workers
    ) -> Iterator[TorchProgram] | None:
        if not program.is_about_python:
            return None
        ask = partial(workers.query, "python", TorchProgram(""), spec.at("eager"), favoured={})
        return (TorchProgram(ask(seed=str(seed)).report["source"]) for seed in count())

    def kind_of_value(self, name: str) -> str:
        return "gradient" if name.startswith(GRADIENT) else ""

    def recognises(self, file: Path) -> bool:
        """A folder of programs may also hold the modules that they import."""
        suffix = file.suffix.lower()
        return suffix == ".pt2" or (suffix == ".py" and looks_like_a_program(file))


FORMAT = TorchFormat()
