"""The files that travel with a torch program: the modules that it imports, and its data."""

import ast
import glob
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from tensorsmith.formats.torch.source import parsed, source_in
from tensorsmith.graphgen import limits
from tensorsmith.graphgen.disk import read_bytes
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.torch.program.archive import PROGRAM_FILE

LONGEST_FILE_NAME = 200


def attachments_of(tree: ast.Module, file: Path) -> dict[str, bytes]:
    root, found, pending, size = file.parent, dict[str, bytes](), [(file, tree)], 0
    while pending:
        module, tree = pending.pop()
        for path in [*_imported(tree, module, root), *_data(tree, {root, module.parent})]:
            name = path.relative_to(root).as_posix()
            if name in found or name == PROGRAM_FILE or path == file:
                continue
            if path.suffix == ".py":
                found[name] = (source := source_in(path)).encode()
                with suppress(BadInput):  # it may never be imported; if it is, the worker complains
                    pending.append((path, parsed(source, path)))
            else:
                found[name] = read_bytes(path, limits.MODEL_BYTES)
            size += len(found[name])
            limits.require_size(f"{file}, with the files that it reads,", size, limits.MODEL_BYTES)
    return found


def _imported(tree: ast.Module, module: Path, root: Path) -> Iterator[Path]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from _module_files(root, alias.name)
        elif isinstance(node, ast.ImportFrom):
            package = module.parent.relative_to(root).parts
            start = package[: max(0, len(package) + 1 - node.level)] if node.level else ()
            for alias in node.names:
                name = ".".join(filter(None, [*start, node.module, alias.name]))
                yield from _module_files(root, name)


def _module_files(root: Path, module: str) -> Iterator[Path]:
    """A package with an `__init__.py` comes whole. One without gives only what is named."""
    path = root
    for part in module.split("."):
        path /= part
        if (path / "__init__.py").is_file():
            yield from sorted(path.rglob("*.py"))
            return
        yield from filter(Path.is_file, [path.with_name(f"{part}.py")])


def _data(tree: ast.Module, folders: Collection[Path]) -> Iterator[Path]:
    """The files that its strings name, alone or joined. An f-string names all that it could."""
    patterns, paths = set[str](), set[str]()
    for node in ast.walk(tree):
        if pattern := _pattern(node):
            patterns.add(pattern)
        paths.update(filter(None, map(_pattern, _operands(node))))
    for folder in sorted(folders):
        yield from _named(folder, sorted(patterns), paths)


def _named(folder: Path, patterns: list[str], paths: set[str], depth: int = 0) -> Iterator[Path]:
    """A folder that is used as a path, and none of whose files is named, comes whole if it fits."""
    for pattern in patterns:
        is_vague = pattern.startswith("*") and not depth
        for path in () if is_vague else sorted(folder.glob(pattern)):
            if path.is_file():
                yield path
            elif path.is_dir() and "*" not in pattern and not (depth and path.is_symlink()):
                inner = list(_named(path, patterns, paths, depth + 1))
                yield from inner or (_whole(path) if pattern in paths else ())


def _whole(folder: Path) -> list[Path]:
    files, size = [], 0
    for path in filter(Path.is_file, folder.rglob("*")):
        if (size := size + path.stat().st_size) > limits.MODEL_BYTES:
            return []
        files.append(path)
    return sorted(files)


def _operands(node: ast.AST) -> list[ast.expr]:
    """Where a string may be a path, which a key or a member of a list is not."""
    match node:
        case ast.Call(args=arguments, keywords=keywords):
            return [*arguments, *(keyword.value for keyword in keywords)]
        case ast.BinOp(right=value) | ast.Assign(value=value):
            return [value]
    return []


def _pattern(node: ast.AST) -> str:
    """A glob for a path in the program's folder or below it, if the node could be one."""
    match node:
        case ast.Constant(value=str(text)):
            pattern = glob.escape(text)
        case ast.JoinedStr(values=values):
            pattern = ""
            for value in values:
                is_text = isinstance(value, ast.Constant)
                pattern += (
                    glob.escape(vars(value)["value"]) if is_text else "*" * (pattern[-1:] != "*")
                )
            pattern = pattern.removeprefix("*/")  # that stands for the program's own folder
            if "." not in pattern.rpartition("/")[2] or pattern.endswith("*"):
                return ""  # only a file's name with its suffix is told from a message
        case _:
            return ""
    path = Path(pattern)
    is_inside = path.parts and not path.is_absolute() and ".." not in path.parts
    is_short = len(pattern.encode(errors="replace")) <= LONGEST_FILE_NAME
    return pattern if is_inside and is_short and pattern.isprintable() else ""
