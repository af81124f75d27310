"""Adds statements to a program, each of which is run and checked as it is added."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count, islice
from random import Random
from typing import Any

import torch

from .draft import DEPENDS_ON_DATA, SourceDraft
from .errors import RejectStatement, note_unless_rejected
from .profile import Profile
from .results import require_gradients, require_usable
from .scope import Names, Scope
from .spelling import Code
from .validity import Validity, shares_memory

MOST_RESULTS = 6


class ScopedTensor(Code):
    """A tensor in scope: its name, with what it holds in the last call."""

    tensor: Any

    @property
    def shape(self) -> list[int]:
        return list(self.tensor.shape)

    @property
    def rank(self) -> int:
        return self.tensor.dim()

    @property
    def dtype(self) -> Any:
        return self.tensor.dtype


class StatementBuilder:
    def __init__(self, rng: Random, profile: Profile, most_statements: int) -> None:
        self.rng, self.profile, self.most_statements = rng, profile, most_statements
        self.draft = SourceDraft()
        self._scopes: list[Scope] = []  # one for each call; none after a rejection
        self._given: Callable[[], Names] = dict

    def start_from(self, draft: SourceDraft, given: Callable[[], Names]) -> None:
        """Go on in the middle of another program. `given` computes its tensors anew."""
        self.draft, self._given, self._scopes = draft, given, []

    @property
    def scopes(self) -> list[Scope]:
        if not self._scopes:
            sizes = [self.profile.n, *self.profile.earlier]
            self._scopes = [Scope(self.draft, self.profile, n, self._given()) for n in sizes]
        return self._scopes

    @property
    def values(self) -> list[ScopedTensor]:
        return [self.value(name) for name in self.draft.tensors]

    def value(self, name: str) -> ScopedTensor:
        value = ScopedTensor(name)
        value.tensor = self.scopes[0].evaluate(name)
        return value

    def attempt(self, add: Callable[[], object]) -> bool:
        """Keep all that `add` does, or nothing of it."""
        before = self.draft
        try:
            add()
            if self.profile.grad:
                for scope in self.scopes:
                    require_gradients(scope, self.draft)
        except Exception as error:  # whatever eager raises, the statement is not valid
            note_unless_rejected("generating a statement", error)
            if self.draft is not before:
                self.draft, self._scopes = before, []
            return False
        return True

    def note(self, *features: str) -> None:
        self.draft = self.draft.plus(features=features)

    def define(self, definition: str) -> None:
        """A function or class at the top of the file."""
        if definition not in self.draft.definitions:
            for scope in self.scopes:
                scope.run(definition)
            self.draft = self.draft.plus(definitions=[definition])

    def input(self, expression: str, *after: str) -> ScopedTensor:
        """A new argument. The lines `after` it in `inputs` call it `{}`."""
        name = self._argument("x", expression, after)
        self.draft = self.draft.plus(tensors=[name])
        return self.value(name)

    def alias_input(self, expression: str) -> ScopedTensor:
        name = self.input(expression)
        self._scopes = []  # it is made before `forward` changes what it is a view of
        return self.value(name)

    def scalar_input(self, expression: str) -> Code:
        name = self._argument("s", expression, ())
        self.draft = self.draft.plus(scalars=[name])
        return Code(name)

    def python_input(self, expression: str, *after: str) -> Code:
        """An argument of any type. Only the caller will use it."""
        name = self._argument("o", expression, after)
        self._scopes = []  # it is made before `forward` changes what it is made of
        return Code(name)

    def adopt(self, inner: SourceDraft) -> None:
        """The inputs and definitions that a function's body has asked for."""
        self.draft = self.draft.plus(
            arguments=inner.arguments,
            inputs=inner.inputs,
            tensors=[name for name in inner.arguments if name in inner.tensors],
            definitions=inner.definitions,
            features=[f"{feature} in a function" for feature in inner.features],
        )
        if inner.arguments or inner.definitions:
            self._scopes = []

    def unused_names(self, prefix: str, number: int) -> list[str]:
        taken, names = self.draft.names, (f"{prefix}{i}" for i in count())
        return list(islice((name for name in names if name not in taken), number))

    def member(self, kind: str, expression: str, *after: str) -> str:
        """A layer, parameter or buffer of the module."""
        name = self._next_name(f"self.{kind}", [line.split()[0] for line in self.draft.members])
        lines, scopes = [f"{name} = {expression}", *(x.format(name) for x in after)], self.scopes
        self.draft = self.draft.plus(members=lines)
        for scope in scopes:
            scope.add_member("\n".join(lines))
        return name

    def let(self, expression: str) -> ScopedTensor:
        return self.let_all(expression)[0]

    def let_all(self, expression: str) -> list[ScopedTensor]:
        """Name the result of an expression, or each of its results."""
        validity = self._run(f"_ = {expression}")
        result = self.scopes[0].names["_"]
        is_single = isinstance(result, torch.Tensor)
        if not 0 < (number := 1 if is_single else len(result)) <= MOST_RESULTS:
            raise RejectStatement("too many results")
        taken = re.findall(r"\bt\d+\b", "\n".join(self.draft.body))
        names: list[str] = []
        for _ in range(number):
            names.append(self._next_name("t", [*taken, *names]))
        targets = ", ".join(names) if is_single or number > 1 else f"({names[0]},)"
        self._bind(targets, expression)
        for scope in self.scopes:
            for name in names:
                require_usable(scope.names[name], self.profile, is_random=validity.was_random)
        # Nothing can be known to be defined on random values.
        self.draft = self.draft.plus(unread=names, tensors=[] if validity.was_random else names)
        return [self.value(name) for name in names]

    def let_scalar(self, expression: str) -> Code:
        self._run(f"_ = {expression}")
        name = self._next_name("s", [*self.draft.arguments, *self.draft.scalars])
        self._bind(name, expression)
        self.draft = self.draft.plus(scalars=[name])
        return Code(name)

    def let_python(self, expression: str) -> Code:
        """Name any value. Only the caller will use it."""
        self._run(f"_ = {expression}")
        name = self._next_name("v", re.findall(r"\bv\d+\b", "\n".join(self.draft.body)))
        self._bind(name, expression)
        return Code(name)

    def do(self, statement: str) -> None:
        """A statement that has no result."""
        if self._run(statement).was_random:
            raise RejectStatement("random values in a tensor that is in scope")

    def rewrite_last(self, rewritten: Callable[[str], str]) -> None:
        """The new statement must bind the same names, to values of the same kinds."""
        whole = self.draft
        *earlier, last = whole.body
        targets = re.match(r"[\w(), ]+ = ", last)
        bound = re.findall(r"\w+", targets[0]) if targets else []
        tensors, scalars = (
            tuple(x for x in names if x not in bound) for names in (whole.tensors, whole.scalars)
        )
        self.draft = replace(whole, body=tuple(earlier), tensors=tensors, scalars=scalars)
        self._scopes = []
        self.do(rewritten(last))
        self.draft = replace(whole, body=self.draft.body)
        for scope in self.scopes:
            for name in {*bound} & {*whole.tensors}:
                require_usable(scope.names[name], self.profile)

    def _argument(self, prefix: str, expression: str, after: Sequence[str]) -> str:
        name = self._next_name(prefix, [*self.draft.arguments, *self.draft.scalars])
        lines, scopes = [f"{name} = {expression}", *(x.format(name) for x in after)], self.scopes
        self.draft = self.draft.plus(arguments=[name], inputs=lines)
        for scope in scopes:
            scope.add_input("\n".join(lines))
        return name

    def _run(self, statement: str) -> Validity:
        if len(self.draft.body) >= self.most_statements:
            raise RejectStatement("too long")
        scopes, read = self.scopes, set(re.findall(r"\w+", statement))
        unread = tuple(name for name in self.draft.unread if name not in read)
        self.draft = replace(self.draft, unread=unread).plus(body=[statement])
        for scope in reversed(scopes):
            with Validity() as validity:
                scope.run(statement)
            if validity.uses_any(self.profile.excluded, statement):
                raise RejectStatement("excluded")
            written = [
                name
                for name in self.draft.tensors
                if any(shares_memory(scope.evaluate(name), each) for each in validity.written)
            ]
            for name in written:
                require_usable(scope.evaluate(name), self.profile)
        if validity.sized_by_data or ".item()" in statement:
            self.note(DEPENDS_ON_DATA)
        # An input is looked at after the call anyway; the first of the others is the base.
        if written and written[0].startswith("t") and written[0] not in unread:
            self.draft = self.draft.plus(unread=written[:1])
        return validity

    def _bind(self, targets: str, expression: str) -> None:
        for scope in self.scopes:
            scope.run(f"{targets} = _")
        self.draft = replace(self.draft, body=(*self.draft.body[:-1], f"{targets} = {expression}"))

    def _next_name(self, prefix: str, taken: Sequence[str]) -> str:
        taken = [*taken, *self.draft.reserved]
        return next(f"{prefix}{i}" for i in range(len(taken) + 1) if f"{prefix}{i}" not in taken)
