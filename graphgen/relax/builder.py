"""Growing a Relax function binding by binding, with its values for every input set."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import prod
from random import Random
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tensorsmith.graphgen.onnx.dtypes import Array
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.graphgen.relax.interpreter import Frame
from tensorsmith.graphgen.relax.sizes import Size, SizeNames, Symbolic, in_run, sizes_of
from tensorsmith.graphgen.relax.syntax import Binding, Function, Module, expression, names_in
from tensorsmith.graphgen.relax.tracing import RelaxTensor, Shape, Tracer, require

T = TypeVar("T")
Kinds = Sequence[str]
FLOATS = ("float32",) * 6 + ("float64", "float16")
SIGNED = ("int32", "int32", "int64", "int64", "int8", "int16")
INTEGERS = (*SIGNED, "uint8", "uint32")
NUMBERS = (*FLOATS, *FLOATS, *INTEGERS)
DTYPES = (*NUMBERS, "bool", "bool")
SIZES, LARGE_SIZES = (1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 9, 16, 17), (1, 3, 16, 32, 33, 64, 128)
MOST_ELEMENTS, MOST_TIMED, MOST_LITERAL = 2048, 2**18, 24


@dataclass(frozen=True)
class Var:
    """A variable or a constant, as a rule sees it."""

    text: str
    dtype: str = ""  # none for a tuple or a shape
    shape: list[Size] = field(default_factory=list)

    @property
    def rank(self) -> int:
        return len(self.shape)


class Arguments(NamedTuple):
    arguments: Sequence[Any]
    keywords: dict[str, Any]


def call(*arguments: Any, **keywords: Any) -> Arguments:
    """A keyword that is None is left out."""
    return Arguments(arguments, {name: x for name, x in keywords.items() if x is not None})


class FunctionBuilder:
    """What rules choose from. Whatever turns out not to be valid raises Invalid."""

    def __init__(self, rng: Random, options: GraphOptions) -> None:
        self.rng, self.options = rng, options
        self.data = np.random.default_rng(rng.getrandbits(32))
        self.module = Module({"main": Function({}, [], expression("()"))})
        self.symbols, self.variables, self.block = SizeNames(), list[Var](), 1
        self.sizes: Sequence[int] = LARGE_SIZES if options.timed else SIZES
        self.most = MOST_TIMED if options.timed else MOST_ELEMENTS
        self.n = Symbolic(tuple(rng.sample(range(1, 9), 2))) if self.chance(0.4) else None
        runs = 2 if self.n or self.chance(0.1) else 1
        self.frames = [Frame(self.module, Tracer(not options.special)) for _ in range(runs)]
        self.has_whole_numbers, self._count = self.chance(0.2), 0
        if self.n:
            self.symbols.define(self.n)
            for frame, value in zip(self.frames, self.n.values, strict=True):
                frame.scope["n"] = value
            shape = [self.size() for _ in range(rng.randint(0, 2))]
            shape.insert(self.choice(0, 0, len(shape)), self.n)
            self.variables.append(self.parameter(self.dtype(DTYPES), shape))

    # Random choices

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def choice(self, *options: T) -> T:
        require(options)
        return self.rng.choice(options)

    def maybe(self, *options: T) -> T | None:
        return self.choice(*options) if self.chance(0.5) else None

    def size(self) -> Size:
        return self.n if self.n and self.chance(0.15) else self.rng.choice(self.sizes)

    def dtype(self, kinds: Kinds) -> str:
        asked, excluded = self.options.dtypes, self.options.excluded_dtypes
        return self.choice(*(k for k in kinds if k in (asked or kinds) and k not in excluded))

    def axis(self, x: Var, extra: int = 0) -> int:
        """Counted from either end."""
        return self.choice(*range(-x.rank - extra, x.rank + extra))

    def axes(self, x: Var) -> list[int]:
        require(x.rank)
        chosen = self.rng.sample(range(x.rank), self.rng.randint(1, x.rank))
        return [axis - x.rank * self.chance(0.3) for axis in chosen]

    def static(self, size: Size) -> int:
        require(isinstance(size, int))
        return in_run(size, 0)

    # Operands

    def tensor(self, kinds: Kinds = DTYPES, ranks: Sequence[int] = range(5)) -> Var:
        """Mostly a recent result."""
        if found := self._existing(lambda x: x.dtype in kinds and x.rank in ranks, 0.9):
            return found
        rank = self.choice(*ranks, *(rank for rank in ranks if rank in (2, 3)))
        return self.new(self.dtype(kinds), [self.size() for _ in range(rank)], constant=0.1)

    def like(self, dtype: str, shape: Sequence[Size]) -> Var:
        found = self._existing(lambda x: (x.dtype, x.shape) == (dtype, [*shape]), 0.6)
        return found or self.new(dtype, shape)

    def broadcast(self, x: Var, dtype: str = "") -> Var:
        """An operand that broadcasts with `x`."""
        if self.chance(0.5):
            return self.like(dtype or x.dtype, x.shape)
        kept = x.shape[self.rng.randint(0, x.rank) :]
        shape = [self.choice(size, size, self.size() if size == 1 else 1) for size in kept]
        return self.like(dtype or x.dtype, shape)

    def new(
        self,
        dtype: str,
        shape: Sequence[Size],
        values: Callable[[tuple[int, ...]], Any] | None = None,
        constant: float = 0.35,
    ) -> Var:
        """A parameter or a constant. `values` gives its elements, for a shape."""
        is_static = all(isinstance(size, int) for size in shape)
        if not (is_static and 0 < prod(map(self.static, shape)) <= MOST_LITERAL):
            constant = 0
        if not self.chance(constant):
            return self.parameter(dtype, shape, values)
        array = self._array(dtype, tuple(map(self.static, shape)), values)
        return Var(f"R.const({_literal(array)}, '{dtype}')", dtype, [*shape])

    def indices(self, shape: Sequence[Size], end: int, start: int = 0) -> Var:
        dtype = self.choice("int64", "int64", "int32")
        return self.new(dtype, shape, lambda sizes: self.data.integers(start, end, sizes))

    def parameter(self, dtype: str, shape: Sequence[Size], values: Any = None) -> Var:
        require(all(self.symbols.text(size) for size in shape))
        shapes = [tuple(in_run(size, run) for size in shape) for run in range(len(self.frames))]
        require(max(map(prod, shapes)) <= self.most)
        name = self._name("x")
        for frame, sizes in zip(self.frames, shapes, strict=True):
            frame.scope[name] = frame.g.input(self._array(dtype, sizes, values))
        annotation = self.symbols.annotation(self.values(name))
        self.module.main.parameters[name] = expression(annotation)
        return Var(name, dtype, [*shape])

    def _array(self, dtype: str, shape: tuple[int, ...], values: Any) -> Array:
        if values:
            return np.asarray(values(shape)).astype(dtype).reshape(shape)
        if dtype == "bool":
            return np.asarray(self.data.random(shape) < 0.5)
        if "int" in dtype or self.has_whole_numbers:
            lowest = 0 if "uint" in dtype else self.choice(-9, -9, 1)
            return np.asarray(self.data.integers(lowest, 10, shape), dtype)
        low, high = self.choice((-2, 2), (-2, 2), (-0.99, 0.99), (1, 4), (-30, 30))
        array = np.array(np.round(self.data.uniform(low, high, shape), 3), dtype)
        if self.options.special:
            array[self.data.random(shape) < 0.1] = self.choice(np.nan, np.inf, -np.inf)
        return array

    def _existing(self, suits: Callable[[Var], bool], chance: float) -> Var | None:
        found = [x for x in self.variables if x.dtype and suits(x)]
        if not (found and self.chance(chance)):
            return None
        return self.rng.choices(found, [2**place for place in range(len(found))][-len(found) :])[0]

    def _name(self, letter: str) -> str:
        self._count += 1
        return f"{letter}{self._count}"

    # Bindings

    def values(self, name: str) -> list[Any]:
        return [frame.scope[name] for frame in self.frames]

    def spelled(self, x: Any) -> str:
        if isinstance(x, list | tuple):
            items = "".join(f"{self.spelled(item)}, " for item in x)
            return f"[{items}]" if isinstance(x, list) else f"({items})"
        text = self.symbols.text(x) if isinstance(x, Symbolic) else getattr(x, "text", repr(x))
        require(text)
        return str(text)

    def text(self, op: str, given: Arguments) -> str:
        require(op in (self.options.ops or [op]) and op not in self.options.excluded_ops)
        keywords = (f"{name}={self.spelled(x)}" for name, x in given.keywords.items())
        return f"R.{op}({', '.join([*map(self.spelled, given.arguments), *keywords])})"

    def op(self, op: str, /, *arguments: Any, **keywords: Any) -> Var:
        return self.bind(self.text(op, call(*arguments, **keywords)))

    def bind(self, text: str, casts_items: bool = False) -> Var:
        """Adds a binding. Of a tuple, some items are bound too, and the last is returned."""
        binding = Binding(self._name("v"), expression(text), self.block)
        values = [frame.bind(binding) for frame in self.frames]
        result = self._described(binding.name, values)
        self.module.main.bindings.append(binding)
        known = {x.text for x in self.variables}
        for name in names_in(binding.value):
            if name in self.module.main.parameters and name not in known and self.chance(0.5):
                self.variables.insert(0, self._described(name, self.values(name)))
        self.variables.append(result)
        if not isinstance(values[0], list):
            return result
        places = self.rng.sample(range(len(values[0])), self.rng.randint(1, min(3, len(values[0]))))
        bind_item = self.cast if casts_items else self.bind
        return [bind_item(f"{result.text}[{place}]") for place in places][-1]

    def cast(self, text: str) -> Var:
        """Binds what TVM cannot know the shape of, and states that shape with a match_cast."""
        x = self.bind(text, casts_items=True)
        if ast.unparse(self.module.main.bindings[-1].value).startswith("R.match_cast"):
            return x
        for size in x.shape:
            self.symbols.define(size, is_fresh=self.chance(0.2))
        self.variables.remove(x)
        stated = self.symbols.annotation(self.values(x.text), in_signature=False)
        return self.bind(f"R.match_cast({x.text}, {stated})")

    def _described(self, name: str, values: Sequence[Any]) -> Var:
        if isinstance(values[0], Shape):
            return Var(name, "", sizes_of([value.sizes for value in values]))
        if not isinstance(values[0], RelaxTensor):
            require(len({len(value) for value in values}) == 1)
            return Var(name)
        dtype, options = values[0].dtype.name, self.options
        require(all(0 < y.array.size <= self.most and y.rank <= 6 for y in values))
        require(dtype in (*(options.dtypes or [dtype]), "int64", "bool"))
        require(dtype not in options.excluded_dtypes)
        is_flat = all(y.array.size > 1 and y.array.min() == y.array.max() for y in values)
        require(not is_flat or self.chance(0.3))  # it would hide what came before it
        return Var(name, dtype, sizes_of([y.shape for y in values]))


def _literal(array: Array) -> str:
    if array.ndim:
        return f"[{', '.join(_literal(np.asarray(item)) for item in array)}]"
    require(np.isfinite(array))
    return str(array[()])
