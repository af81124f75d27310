"""The last check of a program: all of its file is run, as a test will run it."""

import sys
import types
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from unittest import mock

import torch
from torch.utils._pytree import tree_leaves

from .errors import RejectStatement, note_unless_rejected
from .program.isolation import isolated, own_operators
from .program.loading import MODULE_NAME, Instance, call, seed
from .statements.control import eager_cond, eager_while_loop
from .validity import Validity


@contextmanager
def quick_eager() -> Iterator[None]:
    stand_ins = mock.patch.multiple(torch, cond=eager_cond, while_loop=eager_while_loop)
    with stand_ins, torch.enable_grad(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


@contextmanager
def loaded(source: str, **names: Any) -> Iterator[Instance]:
    """The program, with these globals. What it does to torch's settings is undone afterwards."""
    module = sys.modules[MODULE_NAME] = types.ModuleType(MODULE_NAME)
    vars(module).update(names)
    with isolated(), own_operators("<draft>"):
        seed()
        exec(compile(source, "<draft>", "exec", dont_inherit=True), vars(module))
        yield Instance(module)


def is_valid(source: str, validity: Validity, **names: Any) -> bool:
    """Whether each call runs, and backward gives finite gradients."""
    try:
        with loaded(source, **names) as program:
            with Validity(checks_rules=False, most_elements=validity.most_elements):
                program.inputs()  # so that none is drawn if it would be huge
            for arguments in program.calls():
                with validity:
                    call(program.forward, arguments)
        # Under a dispatch mode, some operators take other paths and leave out their checks.
        with loaded(source, **names) as program:
            for arguments in program.calls():
                outputs = call(program.forward, arguments)
            _backward(_tensors(outputs), _tensors([arguments, *_parameters(program.forward)]))
    except (Exception, SystemExit) as error:  # whatever eager raises, the program is not valid
        note_unless_rejected("verifying a program", error)
        return False
    return True


def _backward(outputs: Sequence[Any], sources: Sequence[Any]) -> None:
    outputs, sources = ([x for x in xs if x.requires_grad] for xs in (outputs, sources))
    if outputs and sources:
        ones = [torch.ones_like(x) for x in outputs]
        gradients = torch.autograd.grad(outputs, sources, ones, allow_unused=True)
        if not all(each is None or each.isfinite().all() for each in gradients):
            raise RejectStatement("a gradient is not finite")


def _tensors(values: Any) -> list[Any]:
    return [value for value in tree_leaves(values) if isinstance(value, torch.Tensor)]


def _parameters(forward: Any) -> list[Any]:
    return list(forward.parameters()) if isinstance(forward, torch.nn.Module) else []
