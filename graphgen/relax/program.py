"""A Relax program: a module in TVMScript, with one or more sets of inputs for its main."""

import ast
import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from tensorsmith.graphgen.disk import Files
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.program import Operation, Program, Tensors
from tensorsmith.graphgen.relax.interpreter import Frame, outputs_of, run_main
from tensorsmith.graphgen.relax.syntax import Module, leaves, module_text, names_in, parse_module

MODULE_FILE, INPUTS_FILE = "module.py", "inputs.npz"


@dataclass(frozen=True, eq=False)
class RelaxProgram(Program):
    """Its properties raise Invalid if we have no reference for the source."""

    format: ClassVar[str] = "relax"
    unnamed: ClassVar[tuple[str, ...]] = ("item",)

    source: str
    input_sets: tuple[Tensors, ...]

    @classmethod
    def of(cls, module: Module, input_sets: Sequence[Tensors]) -> Self:
        """With only the inputs that main takes."""
        kept = tuple({name: its[name] for name in module.main.parameters} for its in input_sets)
        return cls(module_text(module), kept)

    @cached_property
    def module(self) -> Module:
        return parse_module(self.source)

    @cached_property
    def frames(self) -> list[Frame]:
        """Main's variables, for each input set."""
        return [run_main(self.module, inputs) for inputs in self.input_sets]

    @cached_property
    def meanings(self) -> list[Case]:
        """For each input set, an ONNX graph that computes the same."""
        return [frame.g.case(outputs_of(frame)) for frame in self.frames]

    @property
    def serialized(self) -> bytes:
        return self.source.encode()

    @property
    def input_names(self) -> list[str]:
        return list(self.module.main.parameters)

    @property
    def output_names(self) -> list[str]:
        return [ast.unparse(leaf) for leaf in leaves(self.module.main.result)]

    @cached_property
    def operations(self) -> Sequence[Operation]:
        """Main's come first."""
        others = (each for name, each in self.module.functions.items() if name != "main")
        return [
            Operation(operator_of(binding.value), names_in(binding.value), [binding.name])
            for function in (self.module.main, *others)
            for binding in function.bindings
        ]

    @property
    def dtypes(self) -> set[str]:
        return {x.dtype.name for x in self.input_sets[0].values()}

    def files(self) -> Files:
        return dict(zip((MODULE_FILE, INPUTS_FILE), self.pack(), strict=True))

    def pack(self) -> tuple[bytes, bytes]:
        """The arrays are named `0/x`, `1/x` and so on, by their input set."""
        sets, buffer = enumerate(self.input_sets), io.BytesIO()
        arrays = {f"{number}/{name}": x for number, its in sets for name, x in its.items()}
        np.savez(buffer, allow_pickle=False, **arrays)
        return self.serialized, buffer.getvalue()

    @classmethod
    def unpack(cls, program: bytes, inputs: bytes) -> Self:
        sets: dict[str, dict[str, np.ndarray]] = {}
        for key, array in np.load(io.BytesIO(inputs)).items():
            number, _, name = key.rpartition("/")
            sets.setdefault(number, {})[name] = array
        return cls(program.decode(), tuple(sets.values()) or ({},))


def operator_of(value: ast.expr) -> str:
    """What a binding does, in a word."""
    if isinstance(value, ast.Call):
        space, _, name = ast.unparse(value.func).partition(".")
        return "call" if space == "Module" else name
    kinds = {ast.IfExp: "if", ast.Tuple: "tuple", ast.Subscript: "item"}
    return kinds.get(type(value), "alias")
