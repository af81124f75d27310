"""A torch program taken apart, so that it can be edited."""

import ast
import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from tensorsmith.formats.torch.edits.inputs import Input
from tensorsmith.formats.torch.edits.syntax import bound_by, is_fresh, read_by, substituted
from tensorsmith.triage.reduce.search import Impossible

# It stands for the body of `forward`, among the top-level statements.
HOLE = ast.Expr(ast.Name("_body", ast.Load()))


@dataclass(frozen=True, eq=False)
class Statement:
    """A statement of `forward`. A simple one applies at most one operator."""

    node: ast.stmt
    contexts: tuple[str, ...] = ()  # of the `with` statements around it
    layer: str = ""  # the module that it was traced from
    key: str = field(default_factory=map(str, itertools.count()).__next__)  # edits keep it

    @cached_property
    def reads(self) -> list[str]:
        return read_by(self.node)

    @cached_property
    def binds(self) -> list[str]:
        return bound_by(self.node)

    @property
    def operands(self) -> list[str]:
        """The variables of `forward` that it reads."""
        return list(dict.fromkeys(filter(is_fresh, self.reads)))


@dataclass(frozen=True, eq=False)
class Candidate:
    """Where `top` has no HOLE, `forward` is only there, and `body` and `outputs` are empty."""

    top: tuple[ast.stmt, ...]
    attachments: Mapping[str, bytes]
    # The arguments of each call, by parameter; the last is judged. Each is an expression whose
    # tensors are variables from `tensors`. With no call, `inputs()` is in `top` as it was given.
    calls: tuple[Mapping[str, ast.expr], ...] = ()
    tensors: Mapping[str, Input] = field(default_factory=dict)
    body: tuple[Statement, ...] = ()
    outputs: tuple[ast.expr, ...] = ()
    keywords: Mapping[str, str] = field(default_factory=dict)  # by parameter, if it is given so
    layer: str = ""  # the module that it was cut down to
    captures: int = 0  # how often it was cut down to a module, or traced

    @cached_property
    def function(self) -> ast.FunctionDef | None:
        """`forward`, with a HOLE for its body and only the parameters that are never given."""
        definitions = (node for top in self.top for node in ast.walk(top))
        functions = (node for node in definitions if isinstance(node, ast.FunctionDef))
        return next((function for function in functions if function.body == [HOLE]), None)

    @cached_property
    def returned(self) -> list[str]:
        """The variables that the outputs read."""
        return [name for output in self.outputs for name in read_by(output)]

    @cached_property
    def uses(self) -> Counter[str]:
        return Counter([*(name for each in self.body for name in each.reads), *self.returned])

    @property
    def given(self) -> Mapping[str, ast.expr]:
        return self.calls[-1] if self.calls else {}

    @cached_property
    def parameters(self) -> list[str]:
        """Those that are used."""
        return [name for name in self.given if not self.function or self.uses[name]]

    @cached_property
    def inputs(self) -> dict[str, Input]:
        """The tensors that those are given."""
        arguments = (call[name] for call in self.calls for name in self.parameters)
        names = (name for argument in arguments for name in read_by(argument))
        return {name: self.tensors[name] for name in names if name in self.tensors}

    @cached_property
    def shared_storages(self) -> set[object]:
        counts = Counter(tensor.storage for tensor in self.inputs.values())
        return {storage for storage, count in counts.items() if count > 1}

    def position_of(self, key: str) -> int:
        """Raises Impossible if the statement is gone."""
        for position, statement in enumerate(self.body):
            if statement.key == key:
                return position
        raise Impossible

    def spliced(self, position: int, statements: Iterable[Statement]) -> "Candidate":
        """With these in the place of one statement."""
        return replace(self, body=(*self.body[:position], *statements, *self.body[position + 1 :]))

    def substituting(self, values: Mapping[str, ast.expr]) -> "Candidate":
        body = (
            each
            if values.keys().isdisjoint([*each.reads, *each.binds])
            else replace(each, node=substituted(each.node, values))
            for each in self.body
        )
        outputs = (substituted(output, values) for output in self.outputs)
        return replace(self, body=tuple(body), outputs=tuple(outputs))

    def with_tensors(self, tensors: Mapping[str, Input]) -> "Candidate":
        return replace(self, tensors={**self.tensors, **tensors})


# An edit names what it changes, so that it can still be made after others.
Edit = Callable[[Candidate], Candidate]
