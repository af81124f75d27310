"""The reference for a module that TVM has accepted, which may have parts that we do not know."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from tensorsmith.graphgen.program import Tensors
from tensorsmith.graphgen.relax.interpreter import MISUSE, Frame
from tensorsmith.graphgen.relax.syntax import (
    Binding,
    Function,
    InvalidRelax,
    Module,
    NoMeaning,
    TooLarge,
    leaves,
    members_in,
    names_in,
    steps_of,
)
from tensorsmith.graphgen.relax.tracing import RelaxTensor, Shape, Tracer, require


@dataclass(frozen=True)
class Gap:
    """In place of a value that the reference cannot compute."""

    parts: tuple[str, ...]  # the operators and kernels behind it that have no meaning
    doubts: tuple[str, ...] = ()  # why its operands may not suit one of them

    def __add__(self, other: "Gap") -> "Gap":
        parts, doubts = self.parts + other.parts, self.doubts + other.doubts
        return Gap(tuple(dict.fromkeys(parts)), tuple(dict.fromkeys(doubts)))


def gap_in(value: Any) -> Gap | None:
    """All of those in a value, however its tuples are nested."""
    if isinstance(value, list):
        gaps = [gap for gap in map(gap_in, value) if gap]
        return sum(gaps[1:], gaps[0]) if gaps else None
    return value if isinstance(value, Gap) else None


class LenientFrame(Frame):
    """What reads a gap is a gap. Only a tensor that is too large stops it."""

    types: dict[str, ast.expr]

    def enter(self, function: Function, arguments: Any) -> None:
        self.types = function.types
        super().enter(function, arguments)

    def bind(self, binding: Binding) -> Any:
        name, value, _ = binding
        self._require_room(binding)
        read = names_in(value.test if isinstance(value, ast.IfExp) else value)
        gap = gap_in([self.scope.get(each) for each in read])
        if gap is None or isinstance(value, ast.Tuple | ast.Name):
            try:
                return super().bind(binding)
            except TooLarge:
                raise
            except InvalidRelax as error:
                doubts = () if isinstance(error, NoMeaning) else (str(error),)
                gap = Gap((_part(value),), doubts)
        # With the symbols that a match_cast would have defined.
        self.scope |= {each: gap for each in read if each not in self.scope} | {name: gap}
        return gap

    def value(self, node: ast.expr) -> Any:
        if not isinstance(node, ast.IfExp):
            return super().value(node)
        test = self.value(node.test)
        is_true = test.elements if isinstance(test, RelaxTensor) else test
        steps = steps_of(node.body if is_true else node.orelse, "")
        result = [self.bind(step) for step in steps][-1]
        del self.scope[""]
        return result

    def _require_room(self, binding: Binding) -> None:
        """By the types that TVM has inferred, before anything is computed."""
        kernels = (self.module.kernels.get(name) for name in members_in(binding.value))
        roots = [self.types.get(binding.name), binding.value]
        stated = [node for root in roots if root for node in ast.walk(root)]
        for node in (x for kernel in kernels if kernel for x in ast.walk(kernel)):
            if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("alloc_buffer"):
                text = ast.unparse(node.args[0]).replace("T.int64", "")
                stated.append(ast.parse(f"R.Tensor({text})", mode="eval").body)
        for node in (x for x in stated if isinstance(x, ast.Call)):
            try:
                with suppress(*MISUSE, NoMeaning):
                    self.type_of(node)
            except TooLarge as error:
                raise TooLarge(f"{binding.name or 'a branch'}: {error}") from None
            except InvalidRelax:  # a size that only a run can tell
                continue


def _part(value: ast.expr) -> str:
    if not isinstance(value, ast.Call):
        return "if" if isinstance(value, ast.IfExp) else ast.unparse(value)
    members = members_in(value)
    return members[0] if members else ast.unparse(value.func)


def run_leniently(module: Module, inputs: Tensors) -> Frame:
    """Raises InvalidRelax if the inputs do not suit main, or a tensor would be too large."""
    frame, main = LenientFrame(module, Tracer()), module.main
    try:
        frame.enter(main, [frame.g.input(inputs[name]) for name in main.parameters])
    except (InvalidRelax, *MISUSE) as error:
        raise InvalidRelax(f"its inputs do not suit its parameters: {error}") from None
    for binding in main.bindings:
        frame.bind(binding)
    return frame


def outputs_of(frame: Frame) -> dict[str, RelaxTensor | Gap]:
    """What main returns, by name. A shape counts as a tensor of its sizes."""
    outputs: dict[str, RelaxTensor | Gap] = {}
    is_lenient = isinstance(frame, LenientFrame)
    for place, leaf in enumerate(leaves(frame.module.main.result)):
        name = leaf.id if isinstance(leaf, ast.Name) else ""
        is_new = name and name not in outputs
        require(is_lenient or is_new, "main must return tensors by name")
        whole = frame.scope[name] if name else frame.bind(Binding(f"result {place}", leaf))
        for label, value in _flat(name if is_new else f"result {place}", whole):
            is_tensor = isinstance(value, RelaxTensor | Shape)
            require(is_lenient or (is_tensor and label == name), "main must return tensors by name")
            if isinstance(value, Shape):
                value = frame.g.constant(value.sizes)
            outputs[label] = value if is_tensor or isinstance(value, Gap) else Gap((label,))
    return outputs


def _flat(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(value, list):
        yield name, value
        return
    for place, item in enumerate(value):
        yield from _flat(f"{name}[{place}]", item)
