"""A torch program: Python source that defines `forward` and `inputs()`."""

import ast
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Self

from tensorsmith.formats.torch.operations import operations_of
from tensorsmith.formats.torch.python.constructs import constructs_of, own_names
from tensorsmith.graphgen.disk import Files
from tensorsmith.graphgen.program import MOST_OPERATORS, Operation, Program, Tensors
from tensorsmith.graphgen.torch.program.archive import PROGRAM_FILE, archive, extract
from tensorsmith.graphgen.torch.program.imports import leading_imports, packages_of
from tensorsmith.graphgen.torch.python import is_about_python

DTYPE = re.compile(r"\btorch\.((?:b?float|u?int|complex)\d\w*|bool)\b")


@dataclass(frozen=True, eq=False)
class TorchProgram(Program):
    """The source is only ever parsed here. It is executed in a worker."""

    format: ClassVar[str] = "torch"

    source: str
    # The files beside program.py, by relative path: modules that it imports, and data that it
    # reads through `Path(__file__).with_name(...)`.
    attachments: Mapping[str, bytes] = field(default_factory=dict)
    input_sets: tuple[Tensors, ...] = field(default=({},), init=False, repr=False)

    @cached_property
    def serialized(self) -> bytes:
        return archive(self.files())

    @cached_property
    def operations(self) -> Sequence[Operation]:
        tree = ast.parse(self.source)
        if self.is_about_python:
            return [Operation(name, (), ()) for name in constructs_of(tree)]
        return operations_of(tree)

    @property
    def is_about_python(self) -> bool:
        return is_about_python(self.source)

    @property
    def names(self) -> Collection[str]:
        return own_names(ast.parse(self.source)) if self.is_about_python else super().names

    @cached_property
    def libraries(self) -> frozenset[str]:
        return frozenset().union(*map(packages_of, leading_imports(self.files())))

    @property
    def dtypes(self) -> set[str]:
        return set(DTYPE.findall(self.source))

    def chain(self, notes: Mapping[int, str]) -> str:
        if not self.is_about_python:
            return super().chain(notes)
        return ", ".join(each.op for each in self.operations[::-1][:MOST_OPERATORS]) or "forward"

    def files(self) -> Files:
        return {**self.attachments, PROGRAM_FILE: self.source.encode()}

    def pack(self) -> tuple[bytes, bytes]:
        return self.serialized, b""

    @classmethod
    def unpack(cls, program: bytes, inputs: bytes) -> Self:
        files = extract(program)
        return cls(files.pop(PROGRAM_FILE).decode(), files)
