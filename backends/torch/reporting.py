"""What a bug report needs to know of a program, and only running it can tell."""

import pickle
import random
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

from ...graphgen import faults
from ...graphgen.torch.program.device import made
from ...graphgen.torch.program.isolation import never_compiled
from ...graphgen.torch.program.loading import Arguments, Instance, call, opened, seed
from ...oracles.torch.apart import apart
from ...oracles.torch.calls import is_inexact, wide_dtype, widen
from ...oracles.torch.memory import is_dense
from ...oracles.torch.observation import ARGUMENTS
from ...oracles.torch.observing import ObservedRun
from ...oracles.torch.reachable import Reachable, state_of
from ..worker.driver import Refusal
from ..worker.wire import Tensor

GENERATORS: dict[str, Callable[[], object]] = {
    "torch": lambda: (torch.get_rng_state().numpy(), _gpu_state()),
    "numpy": np.random.get_state,
    "random": random.getstate,
}
STEPS = ("loading", "inputs", "calls")


def answer(
    question: str, program: bytes, details: Mapping[str, Any]
) -> tuple[dict[str, Any], list[Tensor]]:
    if question == "float64":
        return {}, apart(partial(_in_float64, program, details["with_gradients"]), Refusal)
    first, second = (apart(partial(_draws, program, number)) for number in (0, 1))
    seeded = {
        # The generators that a step draws from without seeding them itself.
        f"seeded_for_{step}": [
            n for n, state in first[step].items() if second[step].get(n) != state
        ]
        for step in STEPS
    }
    draws = {"draws_to_set_up": bool(first["loading"] or first["inputs"])}
    return {**seeded, **draws, **apart(partial(_habits, program))}, []


def _gpu_state() -> object:
    return torch.cuda.get_rng_state().numpy() if torch.cuda.is_initialized() else None


def _draws(program: bytes, random_seed: int) -> dict[str, dict[str, bytes]]:
    """By step, the generators that it changed, with the states that it left them in."""
    draws: dict[str, dict[str, bytes]] = {step: {} for step in STEPS}

    def watched(step: str, work: Callable[[], Any]) -> Any:
        seed(random_seed)
        before = {name: pickle.dumps(read()) for name, read in GENERATORS.items()}
        result = work()
        after = {name: pickle.dumps(read()) for name, read in GENERATORS.items()}
        draws[step] |= {name: state for name, state in after.items() if state != before[name]}
        return result

    with opened(program) as folder:
        instance = watched("loading", partial(folder.load, random_seed))
        watched("inputs", partial(made, getattr(instance.module, "earlier_calls", list)))
        watched("inputs", partial(made, instance.module.inputs))
        calls = instance.calls()
        watched("calls", lambda: [call(instance.forward, arguments) for arguments in calls])
    return draws


def _habits(program: bytes) -> dict[str, bool]:
    """Whether one call changes what the next one sees, and whether it compiles anything itself."""
    with never_compiled() as asked, opened(program) as folder:
        return {"has_state": _has_state(folder.load()), "compiles_itself": bool(asked)}


def _has_state(instance: Instance) -> bool:
    first, second = ObservedRun(instance, instance.forward), ObservedRun(instance, instance.forward)
    first.forward()
    if first.seen.changes_state:
        return True
    try:
        second.forward()
    except Exception as error:
        faults.note_if_a_slip("calling a program twice", error)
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

    def calls(self) -> list[Arguments]:
        calls, storages = super().calls(), dict[object, torch.Tensor]()
        for tensor in Reachable(self, {ARGUMENTS: calls, **state_of(self)}).tensors().values():
            if is_dense(tensor) and is_inexact(tensor) and not tensor.is_conj():
                key = tensor.untyped_storage(), tensor.dtype
                if key not in storages:
                    storages[key] = widen(tensor.new_empty(0).set_(key[0]))
                layout = tensor.shape, tensor.stride(), tensor.storage_offset()
                tensor.data = storages[key].as_strided(*layout)
        return calls


def _in_float64(program: bytes, with_gradients: bool) -> list[Tensor]:
    with opened(program) as folder:
        instance = WideInstance(folder.load().module)
        run = ObservedRun(instance, instance.forward, Widening())
        try:
            run.forward()
            if with_gradients:
                run.backward()
        except Exception as error:  # not every operator takes float64
            if faults.is_ours(error):
                raise
            raise Refusal(str(error)) from None
    return run.seen.encoded()
