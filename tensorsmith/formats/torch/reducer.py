"""The smaller candidates of a torch program, in the order in which they are tried.

A test may take seconds and an eager run takes milliseconds. So edits are made together, as many
as stay valid in eager, and are taken apart only if the bug goes.
"""

import ast
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise
from weakref import WeakKeyDictionary

from tensorsmith.backends.spec import Spec
from tensorsmith.backends.torch.settings import DYNAMO
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.format import format_of
from tensorsmith.formats.torch.edits import code, modules, statements, tensors
from tensorsmith.formats.torch.edits.candidate import Candidate, Edit
from tensorsmith.formats.torch.edits.eager import Eager, EagerRecording
from tensorsmith.formats.torch.edits.parsing import verbatim
from tensorsmith.formats.torch.edits.printing import printed
from tensorsmith.formats.torch.edits.size import UNEDITED, SourceSize, size_of
from tensorsmith.formats.torch.judge import FailsInEager
from tensorsmith.formats.torch.program import TorchProgram
from tensorsmith.formats.torch.python.reducer import PythonReducer
from tensorsmith.graphgen.torch import REJECTION_TEST
from tensorsmith.oracles.torch.observation import GRADIENT
from tensorsmith.triage.reduce.reducer import Reducer
from tensorsmith.triage.reduce.search import Impossible, Pass, Search
from tensorsmith.triage.tester import Tester

FEW = 4  # statements, which are tried one by one
MOST_CAPTURES = 6
FLOATS = ("float32", "float16", "bfloat16", "float64")
PYTHONS_OWN = (ast.ClassDef, ast.Try, ast.Dict, ast.Set, ast.Yield, ast.comprehension)
RecordedPass = Callable[[Candidate, EagerRecording], Iterable[Edit]]


class TorchReducer(Search[TorchProgram, Candidate]):
    """`_candidate` is `best` taken apart. Only once a test has passed is it known to fail too."""

    _recorded: tuple[Candidate, EagerRecording] | None = None
    _is_wrong = False  # in a value of the forward pass, and not by an error

    def size_of(self, program: TorchProgram) -> SourceSize:
        return self._sizes.get(program, UNEDITED)

    def remove_nodes(self, failing_output: str) -> None:
        self._is_wrong = bool(failing_output) and not failing_output.startswith(GRADIENT)
        given = self.best
        self._remove_nodes(failing_output)
        if not self._candidate.calls and self.best is not given:
            # The whole lost its bug when it was taken apart, and what is left of it may not.
            del self._sizes[self.best]
            self._candidate, self._size = self._eager.taken_apart(self.best), UNEDITED
            self._remove_nodes("")

    def _remove_nodes(self, failing_output: str) -> None:
        self._start(failing_output)
        self._remove_statements()
        while self._candidate.captures < MOST_CAPTURES and self._capture():
            self._remove_statements()
        while self._together(code.fewer_statements) | self._each(code.fewer_blocks) or self._each(
            code.operands_for_operations
        ):
            self._remove_statements()
        self._each(code.function_for_method)
        for edits_of in (statements.out_of_place, statements.stand_ins):
            if self._each(self._recorded_pass(edits_of)):
                self._remove_statements()

    def simplify(self) -> None:
        self._together(code.fewer_arguments)
        self._together(tensors.plain_tensors)
        self._together(partial(tensors.least_sizes, 2))
        self._together(tensors.counting_values)
        self._together(partial(tensors.least_sizes, 3))
        while any(self._together(partial(tensors.halved_sizes, end)) for end in (False, True)):
            pass
        self._together(tensors.smaller_axes)
        self._together(tensors.lower_ranks)
        self._together(self._recorded_pass(statements.literals_for_sizes))
        for edits_of in (tensors.counting_values, tensors.random_values, tensors.rounded_values):
            self._together(edits_of)

    def finish(self) -> None:
        """What is left of a bug of dynamo's may be classes, handlers and containers."""
        has_python = any(isinstance(x, PYTHONS_OWN) for x in ast.walk(ast.parse(self.best.source)))
        if self.spec and self.spec.level == DYNAMO and has_python:
            rest = PythonReducer(self.best, self.is_interesting, self.tester, self.spec)
            try:
                rest.remove_nodes("")
                rest.simplify()
            finally:
                self.best = rest.best

    def corners(self, family: Collection[str], trigger: Sequence[tuple[str, str]]) -> list[str]:
        asks = f"def {REJECTION_TEST}(" in self.best.source
        return ["arguments that a call should reject"] * asks

    def offer(self, candidate: TorchProgram) -> bool:
        try:
            return super().offer(candidate)
        except FailsInEager:  # a test reads more of a program than the check of its validity does
            return False

    def without(self, places: Collection[int]) -> TorchProgram | None:
        candidate = self._candidate
        with suppress(Impossible):
            for statement, (start, end) in zip(candidate.body, self._places, strict=True):
                if start < end and all(place in places for place in range(start, end)):
                    candidate = statements.cut(self._recording, statement.key, candidate)
            program = printed(candidate)
            is_cut = not places or program.node_count < self.best.node_count
            return program if is_cut and self._eager.is_valid(program) else None
        return None

    def variations(
        self, ops: Collection[str]
    ) -> Iterator[tuple[str, list[Callable[[], TorchProgram | None]]]]:
        for op in list(ops)[:1]:
            old = format_of(self.best).traits(self.best)[trait := f"{op}.dtype"]
            others = (new for new in FLOATS if new != old and old in FLOATS)
            yield trait, [partial(self._valid, partial(tensors.with_floats_as, x)) for x in others]

    def _start(self, failing_output: str) -> None:
        """The first test is of a much smaller program, if that can be guessed."""
        if not self._cut_to_a_module(is_last_resort=False, wrong=failing_output):
            if self._candidate.function:
                self._narrow_to(failing_output, self._candidate)
            else:
                self._capture()
        if self.best not in self._sizes and not self._try(self._candidate):
            self._candidate = verbatim(self.best)
            self._sizes[self.best] = size_of(self._candidate, self.best)

    def _remove_statements(self) -> None:
        if self._is_wrong and len(self._candidate.body) > FEW:
            self._narrow_to_the_first_wrong_value()
        self._settle_dead_code()
        self._each(code.fewer_calls)
        self._together(code.fewer_contexts)
        passes = (statements.cuts, statements.fewer_outputs, statements.bypasses)
        cuts, outputs, bypasses = map(self._recorded_pass, passes)
        if len(self._candidate.body) > FEW:
            self._together(cuts)
        self._together(outputs)
        while self._each(outputs) | self._each(cuts) or self._each(bypasses):
            pass

    def _settle_dead_code(self) -> None:
        """Every edit would prune it, and a compiler may fail on what is never used."""
        with suppress(Impossible):
            candidate, recording = self._candidate, self._recording
            kept = statements.with_dead_results(recording, candidate)
            if kept.outputs == candidate.outputs or self._try(
                statements.pruned(recording, candidate)
            ):
                return
            if self._is_valid(program := printed(kept)) and self.is_interesting(program):
                self._candidate = kept

    def _narrow_to(self, wrong: str, candidate: Candidate) -> bool:
        """What that value depends on, and then only its last few statements."""
        try:
            sliced = statements.only_for(self._recording, wrong, candidate)
        except Impossible:
            return False
        cuts, count = list(statements.cuts(sliced, self._recording)), 1
        if len(cuts) > 1 and self._try(self._applied(cuts[:-1], sliced)[0]):
            return True
        is_narrowed = self._try(sliced)
        while is_narrowed and (count := 2 * count) < len(cuts) > FEW:
            if self._try(self._applied(cuts[:-count], sliced)[0]):
                break
        return is_narrowed

    def _narrow_to_the_first_wrong_value(self) -> None:
        """One test with every intermediate for an output saves a search. It is only a guess."""
        with suppress(Impossible):
            exposed = statements.exposed(self._recording, self._candidate)
            if (
                self.spec
                and len(exposed.outputs) > 1
                and self._is_valid(program := printed(exposed))
            ):
                self.require_budget()
                self.tester.budget.spent += 1
                if evidence := NUMERIC.test(self.tester.trial(program), self.spec).verdict.evidence:
                    self._narrow_to(evidence.output, exposed)

    def _capture(self) -> bool:
        """Bring out what modules, helpers and loops do."""
        if not modules.hides_operations(self._candidate):
            return False
        traces = (partial(modules.traced, self._eager, inlines) for inlines in (False, True))
        return any(map(self._try_edit, traces)) or self._cut_to_a_module(is_last_resort=True)

    def _cut_to_a_module(self, is_last_resort: bool, wrong: str = "") -> bool:
        edits = modules.submodules(self._eager, self._candidate, is_last_resort, wrong)
        return modules.hides_operations(self._candidate) and any(map(self._try_edit, edits))

    def _triggers(self, is_of_a_pass: bool, is_wrong: bool) -> list[Pass[Candidate]]:
        return [code.default_arguments]

    def _edited(self, edit: Edit, draft: Candidate) -> Candidate:
        return edit(draft)

    @property
    def _draft(self) -> Candidate:
        return self._candidate

    def _program(self, draft: Candidate) -> TorchProgram:
        return printed(draft)

    def _try(self, draft: Candidate) -> bool:
        program = printed(draft)
        size = self._sizes[program] = size_of(draft, program)
        if size < self.size_of(self.best) and self._is_valid(program) and self.offer(program):
            self._candidate = draft
            return True
        return False

    def _is_valid(self, program: TorchProgram) -> bool:
        return self._eager.is_valid(program)

    def _recorded_pass(self, edits_of: RecordedPass) -> Callable[[Candidate], Iterator[Edit]]:
        def edits(candidate: Candidate) -> Iterator[Edit]:
            with suppress(Impossible):
                yield from edits_of(candidate, self._recording)

        return edits

    @property
    def _recording(self) -> EagerRecording:
        if not self._recorded or self._recorded[0] is not self._candidate:
            self._recorded = self._candidate, self._eager.record(self._candidate)
        return self._recorded[1]

    @cached_property
    def _candidate(self) -> Candidate:
        return self._eager.taken_apart(self.best)

    @cached_property
    def _places(self) -> list[tuple[int, int]]:
        """For each statement, where its operations start and end."""
        bare = replace(self._candidate, calls=(), outputs=())
        heads = (replace(bare, body=bare.body[:length]) for length in range(len(bare.body) + 1))
        return list(pairwise(printed(head, nests=False).node_count for head in heads))

    @cached_property
    def _sizes(self) -> WeakKeyDictionary[TorchProgram, SourceSize]:
        return WeakKeyDictionary()

    @cached_property
    def _eager(self) -> Eager:
        return Eager.of(self.tester.workers, self.spec)


def reducer_of(
    program: TorchProgram,
    is_interesting: Callable[[TorchProgram], bool],
    tester: Tester,
    spec: Spec | None,
) -> Reducer[TorchProgram]:
    kind = PythonReducer if program.is_about_python else TorchReducer
    return kind(program, is_interesting, tester, spec)
