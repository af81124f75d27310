"""Comparing a call's fake kernels and decompositions with eager, without compiling anything.

A disagreement is only a lead: torch.compile may never take that path, or may put it right.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from enum import StrEnum
from typing import Any, NamedTuple
from unittest.mock import patch

import torch
from torch._dispatch.python import enable_python_dispatcher
from torch._inductor import lowering
from torch._inductor.decomposition import select_decomp_table
from torch._prims_common import check_significant_strides
from torch._subclasses import fake_tensor
from torch.fx.experimental.symbolic_shapes import (
    GuardOnDataDependentSymNode,
    ShapeEnv,
    has_free_unbacked_symbols,
)
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from ...graphgen import faults
from .calls import is_inexact, widen
from .memory import is_dense, share_storage
from .observing import weights_like

MOST_ELEMENTS = 100_000
# By the size of a real number in bytes. They are loose, since the envelope has the last word.
TOLERANCES = {2: 0.1, 4: 1e-3, 8: 1e-6}
# Dynamo breaks the graph at these.
UNTRACEABLE = (
    fake_tensor.DataDependentOutputException,
    fake_tensor.DynamicOutputShapeException,
    fake_tensor.UnsupportedOperatorException,
)
# A compiler may support more than eager does, such as other dtypes.
NO_KERNEL = re.compile(r"(?i)implemented|support|type")
PARTICULARS = re.compile(
    r"\[.*\]|\(.*\)|-?\d[\d.]*|(?i:(torch\.|c10::)?(b?float|half|double|long|u?int|short|char|byte"
    r"|bool|complex|unsigned|signed)\w*)|\s"
)
Function = Callable[..., Any]


class Divergence(StrEnum):
    METADATA = "metadata"  # of a fake tensor
    RESULT = "result"
    SYMBOLIC = "symbolic"  # of either, between symbolic and static sizes
    ERROR = "error"  # where eager has none
    ACCEPTED = "accepted"  # where eager has an error


class Disagreement(NamedTuple):
    kind: Divergence
    words: str  # the same for its repeats


class _Ran(NamedTuple):
    results: list[Any]  # with the gradients, and then the arguments
    error: Exception | None = None


class Decomposing(TorchDispatchMode):
    """Runs inductor's decompositions on real tensors."""

    def __init__(self) -> None:
        super().__init__()
        self.table = select_decomp_table()
        self.is_random = False
        self.fallbacks: list[tuple[Any, Any, Any, Any]] = []  # calls, with their results

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        # A mode is called with this key off, and a kernel's own `conj` would then do nothing.
        with torch._C._SetExcludeDispatchKeyGuard(torch._C.DispatchKey.Conjugate, False):
            return self._run(op, args, kwargs or {})

    def _run(self, op: Any, args: Any, kwargs: Any) -> Any:
        self.is_random |= torch.Tag.nondeterministic_seeded in op.tags
        # Functionalisation takes writes out ahead of any decomposition.
        if op in self.table and not op._schema.is_mutable:
            with self:
                if (results := self.table[op](*args, **kwargs)) is not NotImplemented:
                    return results
        results = op(*args, **kwargs)
        if op in lowering.fallbacks and not op._schema.is_mutable:
            self.fallbacks.append((op, args, kwargs, results))
        return results


def disagreement(
    name: str, function: Function, arguments: Callable[[], Sequence[Any]]
) -> Disagreement | None:
    """`arguments` gives fresh ones."""
    mode = fake_tensor.FakeTensorMode()
    with enable_python_dispatcher():
        fake = _ran(function, tree_map_only(torch.Tensor, mode.from_tensor, arguments()), mode)
    if any(x.numel() > MOST_ELEMENTS for x in fake.results if torch.is_tensor(x)):
        return None
    if isinstance(fake.error, UNTRACEABLE):
        return None
    eager = _ran(function, arguments(), nullcontext())
    if eager.error and (fake.error or NO_KERNEL.search(str(eager.error))):
        return None
    if not eager.error and _runs_only_when_empty(function, arguments()):
        return None
    if fake.error:
        return Disagreement(Divergence.ERROR, _gist(fake.error))
    with enable_python_dispatcher():
        decomposed = _ran(function, arguments(), decomposing := Decomposing())
    if eager.error:
        is_silent = not (decomposed.error or decomposing.is_random)
        return Disagreement(Divergence.ACCEPTED, _gist(eager.error)) if is_silent else None
    if decomposed.error:
        return Disagreement(Divergence.ERROR, _gist(decomposed.error))
    if aspect := _other_metadata(fake.results, eager.results):
        return Disagreement(Divergence.METADATA, f"{name}: {aspect}")
    aspect = _other_metadata(decomposed.results, eager.results)
    aspect = aspect or _other_aliases(decomposed.results, eager.results)
    if not (aspect or decomposing.is_random):
        aspect = "values" * any(map(_differs, decomposed.results, eager.results))
    if aspect:
        return Disagreement(Divergence.RESULT, f"{name}: {aspect}")
    op = next((call[0] for call in decomposing.fallbacks if _has_other_strides(mode, *call)), None)
    return Disagreement(Divergence.RESULT, f"{op}: strides") if op else None


def disagreement_on_symbols(
    name: str, function: Function, arguments: Callable[[], Sequence[Any]]
) -> Disagreement | None:
    """With symbolic sizes, which take ten times as long."""
    if (static := _traced(function, arguments(), None)).error:
        return None
    symbolic = _traced(function, arguments(), ShapeEnv())
    if isinstance(symbolic.error, (*UNTRACEABLE, GuardOnDataDependentSymNode)):
        return None
    if symbolic.error:
        return Disagreement(Divergence.SYMBOLIC, f"{name}: {_gist(symbolic.error)}")
    if has_free_unbacked_symbols([x for x in symbolic.results if torch.is_tensor(x)]):
        return None
    aspect = _other_metadata(symbolic.results, static.results)
    return Disagreement(Divergence.SYMBOLIC, f"{name}: {aspect}") if aspect else None


def _traced(function: Function, arguments: Sequence[Any], shapes: ShapeEnv | None) -> _Ran:
    mode = fake_tensor.FakeTensorMode(shape_env=shapes)
    fakes = tree_map_only(torch.Tensor, mode.from_tensor, arguments)
    with enable_python_dispatcher(), mode:
        return _ran(function, fakes, Decomposing())


def _runs_only_when_empty(function: Function, arguments: Sequence[Any]) -> bool:
    """Eager leaves out its checks of the other arguments when there is nothing to compute."""

    def filled(x: torch.Tensor) -> torch.Tensor:
        return x if x.numel() else x.new_zeros([size or 1 for size in x.shape])

    if all(x.numel() for x in arguments if torch.is_tensor(x)):
        return False
    return bool(_ran(function, tree_map_only(torch.Tensor, filled, arguments), nullcontext()).error)


def _ran(function: Function, arguments: Sequence[Any], mode: AbstractContextManager[Any]) -> _Ran:
    sources = [x for x in arguments if torch.is_tensor(x) and x.requires_grad]
    try:
        with mode, patch.object(fake_tensor.log, "disabled", True):  # it logs each error's stack
            results = tree_leaves(function(*arguments))
            if outputs := [y for y in results if torch.is_tensor(y) and y.requires_grad]:
                weights = list(map(weights_like, outputs))
                results += torch.autograd.grad(outputs, sources, weights, materialize_grads=True)
    except Exception as error:
        faults.note_if_a_slip("checking a call directly", error)
        return _Ran([], error)
    return _Ran([*results, *arguments])


def _gist(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {PARTICULARS.sub('', first_line)[:60]}"


def _other_metadata(ours: list[Any], eager: list[Any]) -> str:
    for aspect in ("shape", "dtype"):
        if [getattr(x, aspect, None) for x in ours] != [getattr(x, aspect, None) for x in eager]:
            return aspect
    return ""


def _other_aliases(ours: list[Any], eager: list[Any]) -> str:
    def aliases(values: list[Any]) -> list[bool]:
        tensors = [x for x in values if is_dense(x) and x.numel()]
        return [share_storage(tensors[0], x) for x in tensors[1:]]

    return "aliases" * (aliases(ours) != aliases(eager))


def _differs(ours: Any, eager: Any) -> bool:
    """Where eager's result is finite."""
    if not is_dense(eager):
        return False
    if not is_inexact(eager):
        return not torch.equal(ours, eager)
    tolerance = TOLERANCES[eager.dtype.to_real().itemsize]
    is_finite = widen(eager).isfinite()
    ours, eager = widen(ours.detach())[is_finite], widen(eager.detach())[is_finite]
    scale = float(eager.abs().median()) + 1 if eager.numel() else 0
    return not torch.allclose(ours, eager, rtol=tolerance, atol=tolerance * scale)


def _has_other_strides(mode: Any, op: Any, args: Any, kwargs: Any, results: Any) -> bool:
    """Inductor calls eager's kernel here, and relies on the strides that the fake one gave."""
    args, kwargs = tree_map_only(torch.Tensor, lambda x: mode.from_tensor(x.data), (args, kwargs))
    with enable_python_dispatcher():
        fakes = _ran(lambda: op(*args, **kwargs), [], mode).results
    return any(
        is_dense(real) and not check_significant_strides(real, fake, only_cuda=False)[0]
        for real, fake in zip(tree_leaves(results), fakes, strict=False)
    )
