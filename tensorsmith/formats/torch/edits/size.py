"""The one ordering that says which of two torch programs is smaller."""

import ast
import math
from typing import NamedTuple

from tensorsmith.formats.torch.edits.candidate import Candidate
from tensorsmith.formats.torch.edits.inputs import Input
from tensorsmith.formats.torch.edits.syntax import bound_by, count_nodes
from tensorsmith.formats.torch.edits.unused import ENTRY_POINTS
from tensorsmith.formats.torch.operations import PLACEHOLDERS
from tensorsmith.formats.torch.program import TorchProgram

USUAL_DTYPES = ("float32", "int64", "bool")


class SourceSize(NamedTuple):
    """Compared field by field."""

    hidden: float  # falls when modules give way to their operators, of which there are more
    operations: int = 0
    particular: int = 0  # those that are no placeholders
    in_place: int = 0
    calls: int = 0
    syntax: int = 0  # nodes, other than those of the arguments
    oddities: int = 0  # of the tensors: gradients, marks, aliasing, strides and dtypes
    elements: int = 0
    axes: int = 0
    values: int = 0


UNEDITED = SourceSize(math.inf)


def size_of(candidate: Candidate, program: TorchProgram) -> SourceSize:
    """`program` is the candidate, printed."""
    ops, tensors = [each.op for each in program.operations], candidate.inputs.values()
    arguments = set(ENTRY_POINTS[1:] if candidate.calls else ())
    code = (s for s in ast.parse(program.source).body if arguments.isdisjoint(bound_by(s)))
    return SourceSize(
        -candidate.captures,
        len(ops),
        sum(op not in PLACEHOLDERS for op in ops),
        sum(op.endswith("_") for op in ops),
        len(candidate.calls),
        sum(count_nodes(each) for each in code if not _is_for_arguments(each)),
        sum(map(_oddities, tensors)) + len(candidate.shared_storages),
        sum(tensor.size for tensor in tensors),
        sum(len(tensor.shape) for tensor in tensors),
        sum(map(_values, tensors)),
    )


def _is_for_arguments(statement: ast.stmt) -> bool:
    """An import that comes and goes with the file of large tensors."""
    return bound_by(statement) in (["np"], ["Path"])


def _oddities(tensor: Input) -> int:
    is_unusual = tensor.dtype not in USUAL_DTYPES
    return tensor.requires_grad + len(tensor.marks) + (not tensor.is_contiguous) + is_unusual


def _values(tensor: Input) -> int:
    if tensor.is_counting:
        return 0
    return 1 if tensor.is_random else 2 if tensor.is_round else 3
