"""The dispatch modes under which eager is run to derive an envelope."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch
from torch._higher_order_ops.flex_attention import sdpa_dense
from torch._higher_order_ops.scan import generic_scan
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from .accuracy import UNINITIALISED
from .calls import AtenCall, is_inexact, widen
from .conditioning import is_sensitive, near_singular
from .masks import Mask, Masks, bits_in, everywhere, inherited, marked, union
from .memory import is_dense
from .noise import AtenNoise
from .observation import SPECIAL, UNDEFINED
from .steps import Movement, has_steps, near_steps
from .undefined import may_overflow, open_results

RESIZING = {"resize", "resize_as"}


class Unstable(Exception):
    """Rounding or an undefined value decides a branch or a shape, so nothing can be judged."""


@dataclass
class AtenStep:
    """One operator of the undisturbed run. Operands are kept only where the result may jump."""

    signature: tuple[Any, ...]
    operands: list[torch.Tensor] = field(default_factory=list)
    movement: Movement | None = None  # of those, in the disturbed runs so far


class OperatorMode(TorchDispatchMode):
    """Gives `visit` each operator that computes or writes something."""

    supports_higher_order_operators = True

    def __init__(self, steps: list[AtenStep]) -> None:
        super().__init__()
        self.steps = steps
        self.position = 0

    @classmethod
    def ignore_compile_internals(cls) -> bool:
        return True  # even in eager, `torch.cond` and its like go through dynamo

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if any(kind not in (torch.Tensor, torch.nn.Parameter) for kind in types):
            return NotImplemented  # a subclass comes back with the operators that it consists of
        if isinstance(func, torch._ops.HigherOrderOperator):
            if control_flow := HIGHER_ORDER.get(func.name()):
                with self:
                    return control_flow(*args)
        elif func.is_view or (torch.Tag.inplace_view in func.tags and "resize" not in func.name()):
            return func(*args, **kwargs)
        elif func._can_decompose():  # under inference mode, composite operators arrive whole
            with self:
                return func.decompose(*args, **kwargs)
        call = AtenCall(func, args, kwargs)
        self.visit(call)
        return call.returned

    def visit(self, call: AtenCall) -> None:
        raise NotImplementedError

    def run(self, call: AtenCall) -> None:
        """Uninitialised memory is cleared, so that every run sees the same."""
        sizes = [tensor.untyped_storage().nbytes() for tensor in call.written]
        call.run()
        if call.name in UNINITIALISED | RESIZING and call.results:
            storage = call.results[0].untyped_storage()
            self.on_allocation(call.results[0], first_byte := sum(sizes))
            if storage.nbytes() > first_byte:
                storage[first_byte:].fill_(0)

    def on_allocation(self, tensor: torch.Tensor, first_byte: int) -> None:
        pass

    def next_step(self, call: AtenCall) -> AtenStep:
        if _only_copies(call):
            return AtenStep(())
        self.position += 1
        if self.position > len(self.steps) or self.steps[self.position - 1].signature != (
            _signature(call)
        ):
            raise Unstable
        return self.steps[self.position - 1]


def _only_copies(call: AtenCall) -> bool:
    """Autograd copies a gradient or takes it over by its reference count, which a mode changes."""
    is_listed = call.name in ("new_empty_strided", "clone", "copy")
    return is_listed and len({tensor.dtype for tensor in call.operands}) == 1


def _signature(call: AtenCall) -> tuple[Any, ...]:
    return call.name, *(tensor.shape for tensor in (*call.operands, *call.results))


def _cond(predicate: Any, if_true: Any, if_false: Any, operands: Any) -> Any:
    return (if_true if predicate else if_false)(*operands)


def _while_loop(condition: Any, body: Any, carried: Any, constants: Any) -> Any:
    while condition(*carried, *constants):
        carried = body(*carried, *constants)
    return tuple(carried)


def _stacking_loop(condition: Any, body: Any, carried: Any, constants: Any) -> Any:
    """Autograd's form of the loop, which keeps what each step gave."""
    steps = []
    while condition(*carried, *constants):
        steps.append(carried := body(*carried, *constants))
    return tuple(map(torch.stack, zip(*steps or [carried], strict=True)))


HIGHER_ORDER: dict[str, Callable[..., Any]] = {
    "cond": _cond,
    "while_loop": _while_loop,
    "while_loop_stack_output": _stacking_loop,
    "scan": lambda step, init, xs, constants: generic_scan(step, init, xs, 0, constants),
    "flex_attention": sdpa_dense,
}


class Undisturbed(OperatorMode):
    """The undisturbed run, which the others are compared with."""

    def visit(self, call: AtenCall) -> None:
        self.run(call)
        if _only_copies(call):
            return
        self.steps.append(step := AtenStep(_signature(call)))
        if has_steps(call) or is_sensitive(call):
            step.operands = [widen(t).detach().clone() for t in call.operands]
            step.movement = Movement.none(call)


class Disturbing(OperatorMode):
    """A run in which each inexact result is moved by its error."""

    def __init__(self, steps: list[AtenStep], noise: AtenNoise) -> None:
        super().__init__(steps)
        self.noise = noise

    def visit(self, call: AtenCall) -> None:
        self.run(call)
        step = self.next_step(call)
        if step.movement:
            step.movement = step.movement.including(call, step.operands)
        if call.name not in RESIZING:
            self.noise.disturb(call)


class Masking(OperatorMode):
    """An undisturbed run that follows the elements which cannot be judged."""

    def __init__(self, steps: list[AtenStep], masks_draws: bool = True) -> None:
        super().__init__(steps)
        self.masks_draws = masks_draws
        self.masks = Masks()
        self.escaped = 0  # the bits of values that went where no mask can follow
        self.may_overflow = False
        self.may_be_singular = False

    def on_allocation(self, tensor: torch.Tensor, first_byte: int) -> None:
        self.masks.mark_uninitialised(tensor, first_byte)

    def visit(self, call: AtenCall) -> None:
        given = [union(self.masks.read(t), _not_a_number(t)) for t in call.originals]
        before = _random_state(call)
        self.run(call)
        step = self.next_step(call)
        if call.name in UNINITIALISED | RESIZING:
            return
        masks = [inherited(call, given), open_results(call)]
        if step.movement and is_sensitive(call):
            masks.append(near_singular(call, step.movement.radii))
            self.may_be_singular |= any(mask is not None for mask in masks[-1])
        elif step.movement:
            masks.append(near_steps(call, step.movement))
        has_drawn = before != _random_state(call) and self.masks_draws
        bits = UNDEFINED * (has_drawn or bool(call.named.get("generator")))
        if call.name.startswith("as_strided"):  # it may read beyond its operand's own elements
            bits |= self.masks.anywhere_in_storage(call.originals[0])
        for result, *found in zip(call.results, *masks, strict=True):
            found = [None if mask is None else mask.to(result.device) for mask in found]
            self.masks.write(result, union(*found, everywhere(result, bits)))
        self.may_overflow = self.may_overflow or may_overflow(call)
        self._watch_escapes(call, given, step)

    def _watch_escapes(self, call: AtenCall, given: list[Mask], step: AtenStep) -> None:
        """Python values, shapes and sparse tensors have no masks."""
        is_opaque = any(v is not None and not is_dense(v) for v in tree_leaves(call.returned))
        if call.has_tag(torch.Tag.dynamic_output_shape):
            is_indexing = call.name in ("index", "masked_select")
            pairs = list(zip(call.operands, given, strict=True))[is_indexing:]
            given = [mask for t, mask in pairs if not is_indexing or t.dtype == torch.bool]
        elif not is_opaque:
            return
        for mask in given:
            self.escaped |= bits_in(mask)
        if self.escaped & UNDEFINED:
            raise Unstable


def _not_a_number(tensor: torch.Tensor) -> Mask:
    return marked(widen(tensor).isnan(), SPECIAL) if is_inexact(tensor) else None


def _random_state(call: AtenCall) -> bytes:
    """Many operators that may draw random numbers do not, such as attention without dropout."""
    if not call.has_tag(torch.Tag.nondeterministic_seeded):
        return b""
    states = [torch.get_rng_state()]
    if torch.cuda.is_initialized():
        states.append(torch.cuda.get_rng_state())
    return b"".join(state.numpy().tobytes() for state in states)
