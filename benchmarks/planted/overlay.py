"""The lists of faults, and builds that have some of them."""

import ast
import shutil
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.planted.draw import SITE
from tensorsmith.backends.probes.outline import functions_of
from tensorsmith.coverage.python_file import span
from tensorsmith.coverage.source_map import plain_name

COMPILERS = ("onnxscript", "onnxslim", "tvm", "torch")


@dataclass(frozen=True)
class Planted:
    name: str  # its area, and its number in the draw
    file: str
    line: int
    old: str
    new: str
    program: str  # which passes on the release, and fails with this fault

    @property
    def compiler(self) -> str:
        return self.file.partition("/")[0]

    @property
    def function(self) -> str:
        """The innermost around its line."""
        module, *functions = functions_of(ast.parse((SITE / self.file).read_bytes()))
        around = [each for each in functions if each.node and self.line in span(each.node)]
        return plain_name([module, *around][-1].name)

    def write_program(self, folder: Path) -> Path:
        path = folder / ("program.py" if self.file.startswith("torch/") else "model.onnxtxt")
        path.write_text(self.program, encoding="utf-8")
        return path


def planted_in(compiler: str) -> list[Planted]:
    text = Path(__file__).with_name(f"{compiler}.toml").read_text(encoding="utf-8")
    return [Planted(**fields) for fields in tomllib.loads(text)["fault"]]


def overlay(folder: Path, faults: Sequence[Planted]) -> Path:
    """A folder for PYTHONPATH. All but the files with a fault are links to the installed ones."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for fault in faults:
        for parent in Path(fault.file).parents[-2::-1]:
            if (own := folder / parent).is_symlink() or not own.exists():
                own.unlink(missing_ok=True)
                own.mkdir()
                for entry in (SITE / parent).iterdir():
                    if entry.name != "__pycache__":
                        (own / entry.name).symlink_to(entry)
        path = folder / fault.file
        lines = path.read_text(encoding="utf-8").splitlines(keepends=True)
        if fault.old not in lines[fault.line - 1]:
            raise RuntimeError(f"{fault.name} is for the release that constraints.txt names")
        lines[fault.line - 1] = lines[fault.line - 1].replace(fault.old, fault.new, 1)
        path.unlink()
        path.write_text("".join(lines), encoding="utf-8")
    return folder
