"""A Relax program: a module in TVMScript, with one or more sets of inputs for its main."""

import ast
import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import ml_dtypes
import numpy as np

from tensorsmith.graphgen.disk import Files
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.program import Operation, Program, Tensors
from tensorsmith.graphgen.relax.gaps import Gap, outputs_of, run_leniently
from tensorsmith.graphgen.relax.interpreter import Frame, run_main
from tensorsmith.graphgen.relax.outline import ModuleOutline, outline_of
from tensorsmith.graphgen.relax.round_trip import parseable
from tensorsmith.graphgen.relax.syntax import InvalidRelax, Module, names_in, parse_module
from tensorsmith.graphgen.relax.tracing import RelaxTensor, require
from tensorsmith.graphgen.relax.writing import module_text

MODULE_FILE, INPUTS_FILE = "module.py", "inputs.npz"


@dataclass(frozen=True, eq=False)
class RelaxProgram(Program):
    """A source that is not our own has a tree, and so a meaning, only once TVM has read it.

    Until then, the properties that need one raise InvalidRelax.
    """

    format: ClassVar[str] = "relax"
    unnamed: ClassVar[tuple[str, ...]] = ("item",)

    source: str
    input_sets: tuple[Tensors, ...]
    tree: Module | None = None  # as TVM has read the source

    @classmethod
    def of(cls, module: Module, input_sets: Sequence[Tensors]) -> Self:
        """With only the inputs that main takes."""
        kept = tuple({name: its[name] for name in module.main.parameters} for its in input_sets)
        return cls(parseable(module_text(module)), kept)

    @cached_property
    def module(self) -> Module:
        if self.tree:
            return self.tree
        module = parse_module(self.source)
        require(module_text(module).strip() == self.source.strip(), "it is not as we write it")
        return module

    @cached_property
    def outline(self) -> ModuleOutline:
        return outline_of(self.source)

    @cached_property
    def is_own(self) -> bool:
        """Whether it is as we write one, and valid by our reference: TVM has to accept it."""
        with suppress(InvalidRelax):
            return not self.tree and bool(self.meanings and self.results[0])
        return False

    @property
    def has_tree(self) -> bool:
        return bool(self.tree) or self.is_own

    @cached_property
    def frames(self) -> list[Frame]:
        """Main's variables, for each input set."""
        run = run_leniently if self.tree else run_main
        return [run(self.module, inputs) for inputs in self.input_sets]

    @cached_property
    def results(self) -> list[dict[str, RelaxTensor | Gap]]:
        return [outputs_of(frame) for frame in self.frames]

    @cached_property
    def meanings(self) -> list[Case]:
        """For each input set, an ONNX graph that computes the same, but for any gaps."""
        return [
            frame.g.case({name: y for name, y in results.items() if not isinstance(y, Gap)})
            for frame, results in zip(self.frames, self.results, strict=True)
        ]

    @property
    def serialized(self) -> bytes:
        """Up to the end of its module."""
        return "\n".join(self.source.split("\n")[: self.outline.module.end_lineno]).encode()

    @property
    def input_names(self) -> list[str]:
        return self.outline.parameters

    @property
    def output_names(self) -> list[str]:
        return list(self.results[0]) if self.is_own else []

    @cached_property
    def operations(self) -> Sequence[Operation]:
        """Main's come first."""
        if not self.has_tree:
            calls = self.outline.calls
            return [Operation(operator_of(call), names_in(call), [name]) for name, call in calls]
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
        arrays = {f"{k}/{name}": as_saved(x) for k, its in sets for name, x in its.items()}
        np.savez(buffer, allow_pickle=False, **arrays)
        return self.source.encode(), buffer.getvalue()

    @classmethod
    def unpack(cls, program: bytes, inputs: bytes) -> Self:
        return cls.with_arrays(program.decode(), np.load(io.BytesIO(inputs)))

    @classmethod
    def with_arrays(cls, source: str, arrays: Tensors) -> Self:
        sets: dict[str, dict[str, np.ndarray]] = {}
        for key, array in arrays.items():
            number, _, name = key.rpartition("/")
            sets.setdefault(number, {})[name] = _as_declared(array, name, source)
        return cls(source, tuple(sets.values()) or ({},))


def as_saved(x: np.ndarray) -> np.ndarray:
    """An .npz file can hold only the bits of a dtype that numpy lacks."""
    return x.view(f"V{x.itemsize}") if x.dtype.type.__module__ == "ml_dtypes" else x


def _as_declared(x: np.ndarray, parameter: str, source: str) -> np.ndarray:
    """Bare bits take the dtype of their parameter."""
    if x.dtype == "V2":
        return x.view(ml_dtypes.bfloat16)
    if x.dtype == "V1":
        with suppress(InvalidRelax):
            for word in outline_of(source).words_in_type(parameter):
                if word.startswith("float") and hasattr(ml_dtypes, word):
                    return x.view(getattr(ml_dtypes, word))
    return x


def operator_of(value: ast.expr) -> str:
    """What a binding does, in a word."""
    if isinstance(value, ast.Call):
        space, _, name = ast.unparse(value.func).partition(".")
        return "call" if space in ("Module", "cls") else name
    kinds = {ast.IfExp: "if", ast.Tuple: "tuple", ast.Subscript: "item"}
    return kinds.get(type(value), "alias")
