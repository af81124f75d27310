"""Mutations of a Relax program's main function. The reference says which leave it valid."""

import ast
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from itertools import combinations
from random import Random
from typing import Any, TypeVar

from tensorsmith.graphgen.lists import rearranged
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.graphgen.relax.editing import without_unused
from tensorsmith.graphgen.relax.interpreter import run_main
from tensorsmith.graphgen.relax.program import RelaxProgram, operator_of
from tensorsmith.graphgen.relax.registry import operators
from tensorsmith.graphgen.relax.syntax import Binding, InvalidRelax, expression, names_in
from tensorsmith.graphgen.relax.tracing import RelaxTensor, require

T = TypeVar("T")
ATTEMPTS = 20
VARIADIC = ("concat", "stack")


class Mutant:
    """A copy of a program, which knows what the variables of main held."""

    def __init__(self, parent: RelaxProgram, rng: Random, options: GraphOptions) -> None:
        self.parent, self.rng, self.options = parent, rng, options
        self.module = deepcopy(parent.module)
        self.main = self.module.main

    def choice(self, *options: T) -> T:
        require(options)
        return self.rng.choice(options)

    def calls(self) -> list[tuple[int, str, ast.Call]]:
        values = enumerate(binding.value for binding in self.main.bindings)
        calls = ((at, operator_of(x), x) for at, x in values if isinstance(x, ast.Call))
        return [(at, op, call) for at, op, call in calls if op in operators()]

    def type_of(self, name: str) -> Any:
        """None for all but a tensor of floats: integers may be indices or sizes."""
        values = [frame.scope.get(name) for frame in self.parent.frames]
        floats = [x for x in values if isinstance(x, RelaxTensor) and x.dtype.kind == "f"]
        return [(x.dtype, x.shape) for x in floats] or None

    def operand(self) -> tuple[int, ast.Name]:
        names = ((at, x) for at, _, call in self.calls() for x in ast.walk(call))
        return self.choice(
            *((at, x) for at, x in names if isinstance(x, ast.Name) and self.type_of(x.id))
        )

    def usable_before(self, place: int) -> list[str]:
        """TVM may not know the shape of what goes into a match_cast."""
        casts = (x.value for x in self.main.bindings if operator_of(x.value) == "match_cast")
        unknown = {name for cast in casts for name in names_in(cast)}
        names = [*self.main.parameters, *(x.name for x in self.main.bindings[:place])]
        return [name for name in names if name not in unknown and self.type_of(name)]

    def admitted(self, *ops: str) -> str:
        asked, excluded = self.options.ops, self.options.excluded_ops
        return self.choice(*(op for op in ops if op in (asked or ops) and op not in excluded))


def other_operand(m: Mutant) -> None:
    place, name = m.operand()
    name.id = m.choice(*(x for x in m.usable_before(place) if m.type_of(x) == m.type_of(name.id)))


def swapped_operands(m: Mutant) -> None:
    pairs = (pair for *_, call in m.calls() for pair in combinations(call.args, 2))
    names = [(x, y) for x, y in pairs if isinstance(x, ast.Name) and isinstance(y, ast.Name)]
    x, y = m.choice(*((x, y) for x, y in names if m.type_of(x.id) == (m.type_of(y.id) or ())))
    x.id, y.id = y.id, x.id


def rearranged_operands(m: Mutant) -> None:
    lists = (call.args[0] for _, op, call in m.calls() if op in VARIADIC and call.args)
    chosen = m.choice(*(x for x in lists if isinstance(x, ast.Tuple | ast.List)))
    chosen.elts = rearranged(chosen.elts, m.rng)


def other_operator(m: Mutant) -> None:
    """One that the same rule generates, and that therefore takes the same arguments."""
    _, op, call = m.choice(*m.calls())
    require(rule := operators()[op].make)
    relative = m.admitted(*(name for name, entry in operators().items() if entry.make is rule))
    call.func = expression(f"R.{relative}")


def inserted_node(m: Mutant) -> None:
    place, name = m.operand()
    op, new = m.admitted("negative", "abs", "nn.relu", "tanh"), f"{name.id}_{place}"
    require(new not in m.parent.frames[0].scope)
    value, name.id = expression(f"R.{op}({name.id})"), new
    m.main.bindings.insert(place, Binding(new, value, m.main.bindings[place].block))


def exposed_result(m: Mutant) -> None:
    taken = {*m.main.parameters, *m.parent.output_names}
    name = m.choice(*(x for x in m.usable_before(len(m.main.bindings)) if x not in taken))
    m.main.result = expression(", ".join([*m.parent.output_names, name]))


MUTATIONS: tuple[Callable[[Mutant], None], ...] = (
    other_operand,
    swapped_operands,
    rearranged_operands,
    other_operator,
    inserted_node,
    exposed_result,
)


def mutated(parent: RelaxProgram, rng: Random, options: GraphOptions) -> tuple[RelaxProgram, str]:
    """With the mutation's name. Raises InvalidRelax if none of those tried gave a valid program."""
    for mutation in rng.choices(MUTATIONS, k=ATTEMPTS):
        with suppress(InvalidRelax):
            mutation(mutant := Mutant(parent, rng, options))
            child = RelaxProgram.of(without_unused(mutant.module), parent.input_sets)
            for inputs in child.input_sets:
                run_main(child.module, inputs, is_strict=not options.special)
            if child.source != parent.source and child.is_own:
                return child, mutation.__name__
    raise InvalidRelax("no mutation leaves it valid")
