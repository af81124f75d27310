"""The bodies of functions, which the generators of a program's own statements write."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from textwrap import indent
from typing import Any

import torch

from .builder import ScopedTensor
from .draft import DEPENDS_ON_DATA, SourceDraft
from .errors import RejectStatement
from .growth import grow
from .operands import Operands
from .validity import Validity, shares_memory

MOST_STATEMENTS = 8
MOST_CAPTURED = 2
DEEPEST = 2
TOPICS = {"operator": 3, "arithmetic": 5, "view": 1, "type": 0.5, "write": 0.4}
WRITING_TOPICS = {"write": 4, "arithmetic": 1}


class FunctionBody(Operands):
    """A few statements on parameters that are like the given tensors.

    Unless it `is_closed`, it may capture what `outer` has, and new inputs. Unless it `writes`,
    it changes only what it has made itself.
    """

    def __init__(
        self, outer: Operands, *given: Any, is_closed: bool = False, writes: bool = False
    ) -> None:
        self.outer, self.is_closed, self.writes = outer, is_closed, writes
        self.depth: int = outer.depth + 1 if isinstance(outer, FunctionBody) else 1
        topics = {**(WRITING_TOPICS if writes else TOPICS), "nested": 0.8 * (self.depth < DEEPEST)}
        # What `as_strided` reads depends on a layout that its caller decides.
        excluded = outer.profile.excluded | {"as_strided"}
        profile = replace(outer.profile, is_module=False, earlier=(), excluded=excluded)
        super().__init__(outer.rng, replace(profile, topics=topics), MOST_STATEMENTS)
        self.parameters = outer.unused_names("a", len(given))
        self._outside = dict(zip(self.parameters, given, strict=True))
        self._outside |= {} if is_closed else self._captured(given)
        tensors = [name for name, value in self._outside.items() if torch.is_tensor(value)]
        draft = SourceDraft(
            tensors=tuple(tensors),
            scalars=tuple(name for name in self._outside if name not in tensors),
            unread=tuple(self.parameters),
            reserved=(*outer.draft.names, *self.parameters),
        )
        self.start_from(draft, self._copies)
        if not grow(self, self.one_of(1, 1, 2, 2, 3)):
            raise RejectStatement("nothing fits in the body")

    @property
    def results(self) -> list[ScopedTensor]:
        """What it has computed and not used."""
        names = [x for x in self.draft.unread if x not in self._outside]
        if not names or not {*names} <= {*self.draft.tensors}:
            raise RejectStatement("the body computes nothing, or random values")
        return [self.value(name) for name in names]

    def result(self) -> str:
        """An expression for one tensor that depends on all that it has computed."""
        *others, last = self.results
        return " + ".join([last, *(f"{x}.sum()" for x in others)])

    def result_like(self, number: int = 0) -> str:
        """Likewise, for a new and contiguous tensor of that parameter's shape and dtype."""
        model, terms = self.value(self.parameters[number]), []
        for x in self.results:
            pairs = zip(x.shape[::-1], model.shape[::-1], strict=False)
            fits = x.rank <= model.rank and all(size in (1, other) for size, other in pairs)
            term = x if fits else f"{x}.sum()"
            is_cast = self.scopes[0].evaluate(term).dtype != model.dtype
            terms.append(term + f".to({model.dtype})" * is_cast)
        source = " + ".join([model, *terms])
        is_plain = model.rank < 2 and self.scopes[0].evaluate(source).is_contiguous()
        return source if is_plain else f"({source}).contiguous()"

    def definition(self, name: str, *last_lines: str, header: str = "") -> str:
        """The new inputs that it captures become the outer program's."""
        self.outer.adopt(self.draft)
        header = header or f"def {name}({', '.join(self.parameters)})"
        return f"{header}:\n" + indent("\n".join([*self.draft.body, *last_lines]), "    ")

    def define_locally(self, returned: str) -> str:
        """Gives the function's name."""
        (name,) = self.unused_names("f", 1)
        self.outer.do(self.definition(name, f"return {returned}"))
        return name

    def _captured(self, given: Sequence[Any]) -> Mapping[str, Any]:
        outer = self.outer
        apart = [
            x
            for x in outer.values
            if "." not in x and not any(shares_memory(x.tensor, each) for each in given)
        ]
        names = outer.rng.sample(apart, min(len(apart), outer.between(0, MOST_CAPTURED)))
        return {str(x): outer.scopes[0].evaluate(x) for x in (*names, *outer.draft.scalars)}

    def _copies(self) -> Mapping[str, Any]:
        items = self._outside.items()
        return {name: x.detach().clone() if torch.is_tensor(x) else x for name, x in items}

    def _argument(self, prefix: str, expression: str, after: Sequence[str]) -> str:
        if self.is_closed or re.search(r"\b[axt]\d+\b", expression):
            raise RejectStatement("the body can have no such input")
        return super()._argument(prefix, expression, after)

    def _run(self, statement: str) -> Validity:
        names = [x for x in (*self._outside, *self.draft.arguments) if x in self.draft.tensors]
        tensors = [self.value(name).tensor for name in names]
        before = list(map(self._state, tensors))
        validity = super()._run(statement)
        is_written = any(shares_memory(x, y) for x in tensors for y in validity.written)
        if list(map(self._state, tensors)) != before or (is_written and not self.writes):
            raise RejectStatement("the body changes what it is given")
        if DEPENDS_ON_DATA in self.draft.features:
            raise RejectStatement("dynamo would break the graph")
        return validity

    def _state(self, x: Any) -> tuple[Any, ...]:
        return x.shape, x.stride(), None if self.writes else x._version
