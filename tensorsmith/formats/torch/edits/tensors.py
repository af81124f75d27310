"""Edits of the tensors that a program is given."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from tensorsmith.formats.torch.edits.candidate import Candidate, Edit
from tensorsmith.formats.torch.edits.inputs import Input
from tensorsmith.formats.torch.edits.syntax import with_children

SMALL = 2  # a size of 1 takes other paths through a compiler, and hides a wrong order
FEW = 8  # elements, which are best read as a literal
Change = Callable[[Input], Input]


def _changing(names: list[str], change: Change, candidate: Candidate) -> Candidate:
    return candidate.with_tensors({name: change(candidate.tensors[name]) for name in names})


def _each(candidate: Candidate, change: Change, applies: Callable[[Input], Any]) -> Iterator[Edit]:
    """An edit for each storage, with all the tensors in it."""
    groups: dict[object, list[str]] = {}
    for name, tensor in candidate.inputs.items():
        groups.setdefault(tensor.storage, []).append(name)
    for names in groups.values():
        if any(applies(candidate.tensors[name]) for name in names):
            yield partial(_changing, names, change)


def no_gradients(candidate: Candidate) -> Iterator[Edit]:
    """For all at once, which spares every later test the backward graph."""
    names = [name for name, tensor in candidate.inputs.items() if tensor.requires_grad]
    yield partial(_changing, names, partial(replace, requires_grad=False))


def plain_tensors(candidate: Candidate) -> Iterator[Edit]:
    """No gradient, no mark, no aliasing, no strides and the usual dtype."""
    shared = candidate.shared_storages
    yield from _each(candidate, partial(replace, requires_grad=False), lambda t: t.requires_grad)
    yield from _each(candidate, partial(replace, marks=()), lambda t: t.marks)
    yield from _each(
        candidate, lambda t: replace(t, storage=object()), lambda t: t.storage in shared
    )
    yield from _each(candidate, Input.contiguous, lambda t: not t.is_contiguous)
    for dtype in dict.fromkeys(tensor.dtype for tensor in candidate.inputs.values()):
        names = [name for name, tensor in candidate.inputs.items() if tensor.dtype == dtype]
        yield partial(_changing, names, _in_usual_dtype)


def with_floats_as(dtype: str, candidate: Candidate) -> Candidate:
    def convert(tensor: Input) -> Input:
        stored = "float32" if dtype == "bfloat16" else dtype
        with np.errstate(over="ignore"):
            return replace(tensor, dtype=dtype, elements=tensor.elements.real.astype(stored))

    names = [name for name, tensor in candidate.inputs.items() if tensor.is_float]
    return _changing(names, convert, candidate)


def _in_usual_dtype(tensor: Input) -> Input:
    dtype = "float32" if tensor.is_float else "bool" if tensor.dtype == "bool" else "int64"
    with np.errstate(over="ignore"):
        return replace(tensor, dtype=dtype, elements=tensor.elements.real.astype(dtype))


def _viewing(view: Change, candidate: Candidate) -> Candidate:
    def change(tensor: Input) -> Input:
        new, is_shared = view(tensor), tensor.storage in candidate.shared_storages
        if new is tensor or is_shared:
            return new
        new = new.packed_like(tensor)
        return (
            new.counting_from(int(tensor.elements[0].real))
            if tensor.size and tensor.is_counting
            else new
        )

    return _changing(list(candidate.inputs), change, candidate)


def _resized(sizes: dict[int, int], at_end: bool, is_deep: bool, candidate: Candidate) -> Candidate:
    """Every axis of those sizes, cropped. If `is_deep`, equal literals and indices follow."""

    def crop(tensor: Input) -> Input:
        for axis, size in enumerate(tensor.shape):
            if size in sizes:
                tensor = tensor.cropped(axis, (size - sizes[size]) * at_end, sizes[size])
        return tensor

    def follow(node: Any) -> Any:
        if isinstance(node, ast.Constant) and type(node.value) is int and node.value in sizes:
            return ast.Constant(sizes[node.value])
        return with_children(node, follow)

    def wrap(tensor: Input) -> Input:
        is_index = tensor.dtype in ("int64", "int32")
        return (
            replace(tensor, elements=tensor.elements % min(sizes.values())) if is_index else tensor
        )

    if not any(size in sizes for tensor in candidate.inputs.values() for size in tensor.shape):
        return candidate
    candidate = _viewing(crop, candidate)
    if not is_deep:
        return candidate
    body = tuple(replace(each, node=follow(each.node)) for each in candidate.body)
    return _changing(list(candidate.inputs), wrap, replace(candidate, body=body))


def _sizes(candidate: Candidate, above: int) -> list[int]:
    return sorted({n for tensor in candidate.inputs.values() for n in tensor.shape if n > above})


def least_sizes(least: int, candidate: Candidate) -> Iterator[Edit]:
    """Equal sizes shrink together, since that is what operators ask for."""
    for size in _sizes(candidate, least):
        for new in (n for n in (least, 4, 8) if n < size):
            yield from (partial(_resized, {size: new}, False, is_deep) for is_deep in (False, True))


def halved_sizes(at_end: bool, candidate: Candidate) -> Iterator[Edit]:
    """An odd size stays odd. Either half may hold the element that matters."""
    if at_end and all(tensor.is_counting for tensor in candidate.inputs.values()):
        return
    halves = {n: n // 2 + (n // 2 + n) % 2 for n in _sizes(candidate, 4)}
    for sizes in [*({old: new} for old, new in halves.items()), halves]:
        yield from (partial(_resized, sizes, at_end, is_deep) for is_deep in (False, True))


def smaller_axes(candidate: Candidate) -> Iterator[Edit]:
    """One axis alone, where another of its size must stay."""

    def edit(name: str, axis: int, candidate: Candidate) -> Candidate:
        old = candidate.tensors[name]
        return _viewing(lambda t: t.cropped(axis, 0, SMALL) if t is old else t, candidate)

    sizes = [size for tensor in candidate.inputs.values() for size in tensor.shape]
    for name, tensor in candidate.inputs.items():
        for axis, size in enumerate(tensor.shape):
            if size > 4 and sizes.count(size) > 1:
                yield partial(edit, name, axis)


def lower_ranks(candidate: Candidate) -> Iterator[Edit]:
    """The tensors of the highest rank lose their first axis."""

    def edit(rank: int, candidate: Candidate) -> Candidate:
        def view(tensor: Input) -> Input:
            is_highest = len(tensor.shape) == rank and tensor.shape[0]
            return tensor.without_axis(0) if is_highest else tensor

        return _viewing(view, candidate)

    for rank in range(max((len(t.shape) for t in candidate.inputs.values()), default=0), 1, -1):
        yield partial(edit, rank)


def counting_values(candidate: Candidate) -> Iterator[Edit]:
    """Each storage counts from a number of its own, so that one is not taken for another."""
    places = {tensor.storage: place for place, tensor in enumerate(candidate.inputs.values())}

    def change(tensor: Input) -> Input:
        return tensor.counting_from(1 + 10 * (places[tensor.storage] % 10))

    return _each(candidate, change, lambda tensor: not tensor.is_counting)


def random_values(candidate: Candidate) -> Iterator[Edit]:
    """`torch.randn` for a long literal or a file."""
    change = partial(replace, is_random=True)
    return _each(candidate, change, lambda tensor: tensor.reach > FEW and not tensor.is_counting)


def rounded_values(candidate: Candidate) -> Iterator[Edit]:
    return _each(candidate, Input.rounded, lambda t: not (t.is_round or t.is_random))
