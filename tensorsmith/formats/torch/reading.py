"""Reading a torch program from disk, without running any of it."""

import ast
import re
import symtable
import warnings
import zipfile
from pathlib import Path

from tensorsmith.formats.torch.attachments import attachments_of
from tensorsmith.formats.torch.program import TorchProgram
from tensorsmith.formats.torch.source import parsed, source_in
from tensorsmith.graphgen import limits
from tensorsmith.graphgen.disk import read_bytes
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.torch.program.archive import PROGRAM_FILE

NEEDED = {
    "forward": "`forward`, the function or nn.Module to compile",
    "inputs": "`inputs()`, which returns a tuple of fresh arguments",
}
MENTION = re.compile(r"^(def |from .* import .*\b)?(forward|inputs)\b", re.MULTILINE)
EXPORTED_FILE = "model.pt2"
EXPORTED = f"""\
import copy
import functools
from pathlib import Path

import torch
from torch.export.passes import move_to_device_pass

exported = torch.export.load(Path(__file__).with_name("{EXPORTED_FILE}"))
exported = move_to_device_pass(exported, torch.get_default_device())
if exported.example_inputs is None:
    raise ValueError("the exported program was saved without its example inputs")
example_args, kwargs = exported.example_inputs
module = exported.module()
forward = functools.partial(module, **kwargs) if kwargs else module


def inputs():
    return copy.deepcopy(example_args)
"""


def read_source(file: Path) -> TorchProgram:
    source = source_in(file)
    tree = parsed(source, file)
    if missing := [words for name, words in NEEDED.items() if not _defines(source, tree, name)]:
        raise BadInput(f"{file} does not define {', nor '.join(missing)}")
    return TorchProgram(source, attachments_of(tree, file))


def read_exported(file: Path) -> TorchProgram:
    data = read_bytes(file, limits.MODEL_BYTES)
    if not zipfile.is_zipfile(file):
        raise BadInput(f"{file} is not an archive that torch.export.save wrote")
    return TorchProgram(EXPORTED, {EXPORTED_FILE: data})


def looks_like_a_program(file: Path) -> bool:
    try:
        return bool(MENTION.search(source_in(file)))
    except BadInput:
        return False


def _defines(source: str, tree: ast.Module, name: str) -> bool:
    if any(isinstance(node, ast.alias) and node.name == "*" for node in ast.walk(tree)):
        return True
    with warnings.catch_warnings(action="ignore"):
        symbols = symtable.symtable(source, PROGRAM_FILE, "exec").get_symbols()
    return any(symbol.get_name() == name and symbol.is_local() for symbol in symbols)
