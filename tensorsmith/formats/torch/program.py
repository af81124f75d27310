"""A torch program: Python source that defines `forward` and `inputs()`."""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Self

from tensorsmith.formats.torch.operations import operations_of
from tensorsmith.graphgen.disk import Files
from tensorsmith.graphgen.program import Operation, Program, Tensors, chain_in_words
from tensorsmith.graphgen.torch.program.archive import PROGRAM_FILE, archive, extract
from tensorsmith.graphgen.torch.program.imports import leading_imports, packages_of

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
        return operations_of(ast.parse(self.source))

    @cached_property
    def libraries(self) -> frozenset[str]:
        return frozenset().union(*map(packages_of, leading_imports(self.files())))

    @property
    def dtypes(self) -> set[str]:
        return set(DTYPE.findall(self.source))

    def in_words(self, is_minimal: bool = False) -> str:
        return chain_in_words(self.operations) or "forward"

    def files(self) -> Files:
        return {**self.attachments, PROGRAM_FILE: self.source.encode()}

    def pack(self) -> tuple[bytes, bytes]:
        return self.serialized, b""

    @classmethod
    def unpack(cls, program: bytes, inputs: bytes) -> Self:
        files = extract(program)
        return cls(files.pop(PROGRAM_FILE).decode(), files)
