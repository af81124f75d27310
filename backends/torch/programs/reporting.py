"""What a bug report needs to know of a program, and only running it can tell."""

import pickle
import random
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

from ...worker.wire import Tensor
from . import state
from .calls import is_inexact, wide_dtype, widen
from .loading import Instance, ProgramFolder, opened, seed
from .memory import is_dense
from .observation import ARGUMENTS
from .observing import Run

GENERATORS: dict[str, Callable[[], object]] = {
    "torch": lambda: (torch.get_rng_state().numpy(), _gpu_state()),
    "numpy": np.random.get_state,
    "random": random.getstate,
}


def answer(
    question: str, program: bytes, details: Mapping[str, Any]
) -> tuple[dict[str, Any], list[Tensor]]:
    with opened(program) as folder:
        if question == "float64":
            return {}, _in_float64(folder.load(), details["with_gradients"])
        module = folder.load().module
        calls = [module.inputs, getattr(module, "earlier_calls", list)]
        return {
            "seeded_on_loading": _seeds_needed([folder.execute]),
            "seeded_for_inputs": _seeds_needed(calls),
            "has_state": _has_state(folder),
        }, []


def _gpu_state() -> object:
    return torch.cuda.get_rng_state().numpy() if torch.cuda.is_initialized() else None


def _seeds_needed(steps: Iterable[Callable[[], object]]) -> list[str]:
    """The generators that a step draws from without seeding them itself."""
    needed = set()
    for step in steps:
        states = []
        for number in (0, 1):
            seed(number)
            states.append({name: pickle.dumps(read()) for name, read in GENERATORS.items()})
            step()
            states.append({name: pickle.dumps(read()) for name, read in GENERATORS.items()})
        before, after, _, other_after = states
        needed |= {name for name in GENERATORS if before[name] != after[name] != other_after[name]}
    return [name for name in GENERATORS if name in needed]


def _has_state(folder: ProgramFolder) -> bool:
    """Whether one call changes what the next one sees."""
    instance = folder.load()
    first, second = Run(instance, instance.forward), Run(instance, instance.forward)
    first.forward()
    if not all(name.startswith(f"{ARGUMENTS}[") for name in first.seen.written):
        return True
    try:
        second.forward()
    except Exception:
        return True
    one, other = ([tensor.content() for tensor in run.seen.encoded()] for run in (first, second))
    return one != other


class Widening(TorchDispatchMode):
    """Whatever float dtype a program names, it gets float64."""

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        args, kwargs = tree_map_only(torch.dtype, wide_dtype, (args, kwargs or {}))
        result = func(*args, **kwargs)
        is_new = not (func.is_view or func._schema.is_mutable)
        return tree_map_only(torch.Tensor, widen, result) if is_new else result


class WideInstance(Instance):
    """Its state and its arguments are in float64, with the same values, strides and aliasing."""

    def inputs(self) -> tuple[Any, ...]:
        return self.widened(super().inputs())

    def earlier_calls(self) -> list[tuple[Any, ...]]:
        return self.widened(super().earlier_calls())

    def widened(self, arguments: Any) -> Any:
        held = [*state.tensors(ARGUMENTS, arguments), *state.global_tensors(self.module).items()]
        storages: dict[object, torch.Tensor] = {}
        for _, tensor in held:
            if is_dense(tensor) and is_inexact(tensor) and not tensor.is_conj():
                key = tensor.untyped_storage(), tensor.dtype
                if key not in storages:
                    storages[key] = widen(tensor.new_empty(0).set_(key[0]))
                layout = tensor.shape, tensor.stride(), tensor.storage_offset()
                tensor.data = storages[key].as_strided(*layout)
        return arguments


def _in_float64(instance: Instance, with_gradients: bool) -> list[Tensor]:
    run = Run(WideInstance(instance.module), instance.forward, Widening())
    run.forward()
    if with_gradients:
        run.backward()
    return run.seen.encoded()
