"""The last check of a program: all of its file is run, as a test will run it."""

import sys
import types
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest import mock

import torch

from .errors import RejectStatement, note_unless_rejected
from .program.isolation import isolated, own_operators
from .program.loading import MODULE_NAME, Instance, call, seed
from .stand_ins import STAND_INS
from .validity import Validity, tensors_in


@contextmanager
def quick_eager() -> Iterator[None]:
    with ExitStack() as stack, torch.enable_grad(), warnings.catch_warnings():
        for name, stand_in in STAND_INS.items():
            stack.enter_context(mock.patch(name, stand_in))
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
            _backward(tensors_in(outputs), tensors_in([arguments, *_parameters(program.forward)]))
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


def _parameters(forward: Any) -> list[Any]:
    return list(forward.parameters()) if isinstance(forward, torch.nn.Module) else []
