"""Reading a torch program from disk, without running any of it."""

import ast
import re
import symtable
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path

from tensorsmith.backends.torch.programs.archive import PROGRAM_FILE
from tensorsmith.formats.torch.program import TorchProgram
from tensorsmith.graphgen import limits
from tensorsmith.graphgen.disk import read_bytes, read_text
from tensorsmith.graphgen.errors import BadInput

SOURCE_BYTES = 16 << 20
LONGEST_FILE_NAME = 200
NEEDED = {
    "forward": "`forward`, the function or nn.Module to compile",
    "inputs": "`inputs()`, which returns a tuple of fresh arguments",
}
MENTION = re.compile(r"^(def |from .* import .*\b)?(forward|inputs)\b", re.MULTILINE)
# Source is kept as UTF-8, so a declaration of another encoding must go.
ENCODING = re.compile(r"\A((?:.*\n)?[ \t\f]*#).*coding[:=][ \t]*[-\w.]+.*")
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
    source = _text(file)
    tree = _parsed(source, file)
    if missing := [words for name, words in NEEDED.items() if not _defines(source, tree, name)]:
        raise BadInput(f"{file} does not define {', nor '.join(missing)}")
    return TorchProgram(source, _attachments(tree, file))


def read_exported(file: Path) -> TorchProgram:
    data = read_bytes(file, limits.MODEL_BYTES)
    if not zipfile.is_zipfile(file):
        raise BadInput(f"{file} is not an archive that torch.export.save wrote")
    return TorchProgram(EXPORTED, {EXPORTED_FILE: data})


def looks_like_a_program(file: Path) -> bool:
    try:
        return bool(MENTION.search(_text(file)))
    except BadInput:
        return False


def _text(file: Path) -> str:
    return ENCODING.sub(r"\1", read_text(file, SOURCE_BYTES))


def _parsed(source: str, file: Path) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, file, "exec", dont_inherit=True)  # the parser alone misses some errors
            return ast.parse(source)
    except SyntaxError as error:
        raise BadInput(f"{file}, line {error.lineno}: syntax error: {error.msg}") from None
    except (RecursionError, MemoryError):
        raise BadInput(f"{file} is nested too deeply for Python to compile") from None


def _defines(source: str, tree: ast.Module, name: str) -> bool:
    if any(isinstance(node, ast.alias) and node.name == "*" for node in ast.walk(tree)):
        return True
    with warnings.catch_warnings(action="ignore"):
        symbols = symtable.symtable(source, PROGRAM_FILE, "exec").get_symbols()
    return any(symbol.get_name() == name and symbol.is_local() for symbol in symbols)


def _attachments(tree: ast.Module, file: Path) -> dict[str, bytes]:
    """The modules beside it that it imports, and the files there that a string in it names."""
    root, found, pending = file.parent, dict[str, bytes](), [tree]
    while pending:
        for path in _mentioned(pending.pop(), root):
            name = path.relative_to(root).as_posix()
            if name in found or name == PROGRAM_FILE or path == file:
                continue
            if path.suffix == ".py":
                found[name] = (source := _text(path)).encode()
                pending.append(ast.parse(source) if _is_python(source) else ast.Module([], []))
            else:
                found[name] = read_bytes(path, limits.MODEL_BYTES)
            size = sum(map(len, found.values()))
            limits.require_size(f"{file}, with the files that it reads,", size, limits.MODEL_BYTES)
    return found


def _is_python(source: str) -> bool:
    """One that is not may never be imported. If it is, the worker says what is wrong."""
    try:
        return bool(_parsed(source, Path(PROGRAM_FILE)))
    except BadInput:
        return False


def _mentioned(tree: ast.Module, root: Path) -> Iterator[Path]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from _module_files(root, alias.name)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield from _module_files(root, node.module)
        elif isinstance(node, ast.Constant) and _is_a_file_name(node.value):
            yield from filter(Path.is_file, [root / str(node.value)])


def _module_files(root: Path, module: str) -> Iterator[Path]:
    """A package comes whole."""
    name = module.partition(".")[0]
    if (root / name / "__init__.py").is_file():
        yield from sorted((root / name).rglob("*.py"))
    yield from filter(Path.is_file, [root / f"{name}.py", root / f"{module.replace('.', '/')}.py"])


def _is_a_file_name(value: object) -> bool:
    """Of a file in the program's folder, or below it."""
    if not isinstance(value, str) or len(value.encode(errors="replace")) > LONGEST_FILE_NAME:
        return False
    return value.isprintable() and not Path(value).is_absolute() and ".." not in Path(value).parts
