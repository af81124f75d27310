"""Shrinks a case for as long as it stays interesting, whatever that means to the caller."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from tensorsmith.backends.spec import Spec
from tensorsmith.execute.opinions import WITNESS
from tensorsmith.formats.onnx.edits import bodies as body_edits
from tensorsmith.formats.onnx.edits import nodes as edits
from tensorsmith.formats.onnx.edits import tensors as tensor_edits
from tensorsmith.formats.onnx.edits.editor import Draft, Impossible
from tensorsmith.formats.onnx.edits.nodes import Edit, Pass
from tensorsmith.formats.onnx.edits.recording import Recording
from tensorsmith.formats.onnx.edits.size import size_of
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.derived.shrink import smaller_shapes
from tensorsmith.graphgen.onnx.files.models import flaw
from tensorsmith.graphgen.onnx.files.writing import pack
from tensorsmith.triage.lab import Lab

STRUCTURE: tuple[Pass, ...] = (
    edits.one_input_set,
    body_edits.inlined_functions,
    body_edits.branches_for_ifs,
    body_edits.bare_branches,
    body_edits.first_rounds_for_loops,
    edits.fewer_outputs,
    edits.constants_for_nodes,
    edits.bypassed_nodes,
    edits.stand_ins,
)
SETTINGS: tuple[Pass, ...] = (
    edits.initializers_for_constant_nodes,
    edits.static_shapes,
    edits.default_attributes,
    edits.fewer_operands,
    tensor_edits.plain_dtypes,
)
TENSORS: tuple[Pass, ...] = (tensor_edits.sliced_sizes, tensor_edits.lower_ranks)


class _OutOfBudget(Exception):
    pass


class Reducer:
    def __init__(
        self, case: Case, is_interesting: Callable[[Case], bool], lab: Lab, spec: Spec = WITNESS
    ) -> None:
        """`spec` records the edges' values if the reference cannot."""
        self.best = case
        self.is_minimal = False  # in its nodes, which decide a finding's id
        self._is_interesting, self._lab, self._budget = is_interesting, lab, lab.budget
        self._recorder = partial(lab.record, spec=spec)
        self._size = size_of(case)
        self._recording = Recording(case, self._recorder)
        self._rejected: set[bytes] = set()

    def shrink_nodes(self, failing_output: str = "") -> None:
        with self._until_stopped():
            if failing_output:
                self._try(partial(edits.only_output, name=failing_output))
            before = None
            while before is not self.best:
                self._remove_nodes()
                before = self.best
                self._exhaust(*STRUCTURE)
            self.is_minimal = True

    def polish(self) -> None:
        """All that leaves the operators as they are."""
        with self._until_stopped():
            self._exhaust(*SETTINGS)
            while any(self._offer(candidate) for candidate in smaller_shapes(self.best)):
                pass
            self._exhaust(*TENSORS, edits.default_attributes, tensor_edits.simple_values)

    @contextmanager
    def _until_stopped(self) -> Iterator[None]:
        """`best` stays as it is when the budget ends, or at Ctrl-C."""
        try:
            yield
        except (_OutOfBudget, KeyboardInterrupt):
            self._budget.seconds = 0

    def _remove_nodes(self) -> None:
        """Delta debugging: runs of nodes, ever shorter, from the outputs backward."""
        length = self.best.node_count
        while length > 1:
            length = (min(length, self.best.node_count) + 1) // 2
            self._remove_runs(length)
        while self._remove_runs(1):
            pass

    def _remove_runs(self, length: int) -> bool:
        before, end = self.best, self.best.node_count
        while end > 0:
            start = max(0, end - length)
            self._try(partial(Draft.remove, positions=range(start, end)))
            end = min(start, self.best.node_count)
        return self.best is not before

    def _exhaust(self, *passes: Pass) -> None:
        for edits_of in passes:
            position, listed = 0, list(edits_of(self.best))
            while position < len(listed):
                if self._try(listed[position]):
                    listed = list(edits_of(self.best))
                else:
                    position += 1

    def _try(self, edit: Edit) -> bool:
        if self._budget.is_spent:
            raise _OutOfBudget
        draft = Draft(self._recording)
        try:
            edit(draft)
            candidate = draft.finish()
        except Impossible:
            return False
        return self._offer(candidate)

    def _offer(self, candidate: Case) -> bool:
        """The one gate: smaller, new, valid and still interesting."""
        if self._budget.is_spent:
            raise _OutOfBudget
        size = size_of(candidate)
        if size >= self._size or not size.nodes:
            return False
        digest = hashlib.sha256(b"".join(pack(candidate))).digest()
        if digest in self._rejected:
            return False
        if flaw(candidate.model) or not self._is_interesting(candidate):
            self._rejected.add(digest)
            return False
        if size.nodes < self._size.nodes:
            self._lab.on_fewer_nodes(candidate, self._budget)
        self.best, self._size = candidate, size
        self._recording = Recording(candidate, self._recorder)
        return True
