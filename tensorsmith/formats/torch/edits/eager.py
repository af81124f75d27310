"""What a worker's eager runs say about a program."""

import ast
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from tensorsmith.backends.outcome import Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.formats.torch.edits.candidate import Candidate, Statement
from tensorsmith.formats.torch.edits.inputs import Input
from tensorsmith.formats.torch.edits.parsing import taken_apart, verbatim
from tensorsmith.formats.torch.edits.printing import printed
from tensorsmith.formats.torch.edits.syntax import expression, fresh, renamed
from tensorsmith.formats.torch.program import TorchProgram
from tensorsmith.graphgen import faults
from tensorsmith.triage.reduce.search import Impossible

# A candidate gets this many CPU seconds, and this many times what the slowest run took.
LEAST_SECONDS, PATIENCE = 0.3, 3


@dataclass(frozen=True)
class Answer:
    report: Mapping[str, Any]
    tensors: Mapping[str, Input]
    names: Mapping[str, str]  # the report's name for each tensor, and ours

    def value_or_none(self, source: str | None) -> ast.expr | None:
        return None if source is None else self.value(source)

    def value(self, source: str) -> ast.expr:
        node = expression(source)
        used = (each.id for each in ast.walk(node) if isinstance(each, ast.Name))
        return renamed(node, {name: self.names[name] for name in used if name in self.names})


@dataclass(frozen=True)
class EagerRecording(Answer):
    """What each statement of a candidate gave and wrote."""

    def values_after(self, key: str) -> dict[str, list[ast.expr | None]]:
        """In each call, the variables that the statement bound or wrote to."""
        calls = [call.get(key, {}) for call in self.report["values"]]
        return {name: [self.value_or_none(call.get(name)) for call in calls] for name in calls[-1]}

    def storages(self, *names: str) -> set[int]:
        return {storage for name in names for storage in self.report["storages"].get(name, ())}

    def written(self, *keys: str) -> set[int]:
        return {storage for key in keys for storage in self.report["written"].get(key, ())}

    def same_as(self, name: str) -> str:
        """An earlier variable that holds the very same tensor, if there is one."""
        return str(self.report["same"].get(name, ""))


class Eager:
    """With `must_repeat`, a program is valid only if a second run shows the same as the first."""

    def __init__(self, workers: Workers, spec: Spec, must_repeat: bool = False) -> None:
        self._workers, self._spec, self._must_repeat = workers, spec, must_repeat
        self._validity: dict[bytes, bool] = {}
        self._slowest = 0.0

    @classmethod
    def of(cls, workers: Workers, failing: Spec | None, must_repeat: bool = False) -> "Eager":
        """On the build that fails, if that is known."""
        spec = failing if failing and failing.name == "torch" else Spec("torch")
        return cls(workers, spec.at("eager"), must_repeat)

    def ask(
        self,
        what: str,
        program: TorchProgram,
        unrecorded: TorchProgram | None = None,
        **arguments: Any,
    ) -> Answer:
        """Raises Impossible if the program fails, or cannot be captured.

        Any other failure on a valid program is ours. `unrecorded` is that without our additions.
        """
        seconds = self._slowest and LEAST_SECONDS + PATIENCE * self._slowest
        # Values go by their places in the source, which a GPU's worker has written into.
        spec = self._spec.with_key("device", None) if what == "values" else self._spec
        try:
            outcome = self._workers.query(
                "capture", program, spec, what=what, arguments=arguments, seconds=seconds
            )
        except faults.Fault as fault:
            if what == "run":
                raise
            if self.is_valid(unrecorded or program):
                faults.note_error(f"asking a worker for {what!r}", fault)
            raise Impossible from None
        if outcome.status is not Status.RAN:
            raise Impossible(outcome.message)
        if what != "arguments":
            self._slowest = max(self._slowest, outcome.cpu_s)
        tensors, run = {}, object()
        for fields, elements in zip(outcome.report["tensors"], outcome.outputs[0], strict=True):
            tuples = {key: tuple(fields[key]) for key in ("shape", "strides")}
            tuples["marks"] = tuple(map(tuple, fields["marks"]))
            tuples["storage"] = run, fields["storage"], fields["dtype"]
            tensors[fresh()] = Input(**fields | tuples, elements=elements)
        return Answer(outcome.report, tensors, {f"_{k}": name for k, name in enumerate(tensors)})

    def is_valid(self, program: TorchProgram) -> bool:
        digest = hashlib.sha256(program.serialized).digest()
        if digest not in self._validity:
            try:
                self._validity[digest] = bool(self.ask("run", program, twice=self._must_repeat))
            except Impossible:
                self._validity[digest] = False
        return self._validity[digest]

    def taken_apart(self, program: TorchProgram) -> Candidate:
        try:
            answer = self.ask("arguments", program)
        except Impossible:
            return verbatim(program)
        calls = [
            dict(zip(keywords or range(len(call)), map(answer.value_or_none, call), strict=True))
            for call, keywords in zip(
                answer.report["calls"], answer.report["keywords"], strict=True
            )
        ]
        return taken_apart(program, calls, answer.tensors)

    def record(self, candidate: Candidate) -> EagerRecording:
        """Raises Impossible if `forward` is not taken apart."""
        if not candidate.function:
            raise Impossible

        def note(key: str, names: list[str]) -> Statement:
            scope = ", ".join(f"{name!r}: lambda: {name}" for name in names)
            return Statement(ast.Expr(expression(f"_record({key!r}, {{{scope}}})")))

        body = [note("", candidate.parameters)]
        for statement in candidate.body:
            body += [
                statement,
                replace(note(statement.key, statement.binds), contexts=statement.contexts),
            ]
        recorded = printed(replace(candidate, body=tuple(body)), nests=False)
        answer = self.ask("record", recorded, printed(candidate))
        return EagerRecording(answer.report, answer.tensors, answer.names)
