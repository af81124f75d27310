"""The smaller candidates of a model, in the order in which they are tried."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import chain

import onnx

from tensorsmith.backends.outcome import Status
from tensorsmith.formats.onnx.anonymity import anonymised
from tensorsmith.formats.onnx.corners import corners
from tensorsmith.formats.onnx.edits import (
    bodies,
    forests,
    nodes,
    tensors,
    triggers,
    variations,
    versions,
)
from tensorsmith.formats.onnx.edits.conditions import clauses
from tensorsmith.formats.onnx.edits.editor import Editor
from tensorsmith.formats.onnx.edits.nodes import Edit
from tensorsmith.formats.onnx.edits.recording import Recording
from tensorsmith.formats.onnx.edits.size import Size, size_of
from tensorsmith.formats.onnx.format import OnnxFormat
from tensorsmith.graphgen.onnx.case import KEPT_BYTES, Case, Tensors
from tensorsmith.graphgen.onnx.conformance.survey import rule_broken_by
from tensorsmith.graphgen.onnx.derived.grow import ORDINARY, larger_shapes, most_elements
from tensorsmith.graphgen.onnx.derived.shrink import smaller_shapes
from tensorsmith.graphgen.onnx.exported import without_node_names
from tensorsmith.graphgen.onnx.files.checking import flaw
from tensorsmith.graphgen.onnx.graph import opsets_of
from tensorsmith.graphgen.onnx.quirks import QUIRKS
from tensorsmith.graphgen.onnx.registry import family_of
from tensorsmith.triage.reduce.reducer import Precondition
from tensorsmith.triage.reduce.search import Pass, Search

STRUCTURE: tuple[Pass[Case], ...] = (
    nodes.one_input_set,
    bodies.inlined_functions,
    bodies.branches_for_ifs,
    bodies.bare_branches,
    bodies.first_rounds_for_loops,
    nodes.fewer_outputs,
    nodes.constants_for_nodes,
    nodes.bypassed_nodes,
    bodies.bypassed_inner_nodes,
    nodes.stand_ins,
)
SETTINGS: tuple[Pass[Case], ...] = (
    nodes.initializers_for_constant_nodes,
    nodes.fixed_defaults,
    nodes.static_shapes,
    nodes.default_attributes,
    nodes.fewer_operands,
    tensors.plain_dtypes,
    forests.smaller_forests,
)
TENSORS: tuple[Pass[Case], ...] = (
    tensors.sliced_sizes,
    tensors.fewer_elements,
    tensors.lower_ranks,
)


class OnnxReducer(Search[Case, Case]):
    _recording: Recording | None = None

    def size_of(self, program: Case) -> Size:
        return size_of(program)

    def offer(self, candidate: Case) -> bool:
        return super().offer(self._as_written(candidate))

    def flaw(self, program: Case) -> str | None:
        """A smaller case must be one that `check` takes. Following a large one costs too much."""
        is_small = len(program.serialized) <= KEPT_BYTES
        return super().flaw(program) or (rule_broken_by(program) if is_small else None)

    def _as_written(self, case: Case) -> Case:
        """With those traits of the user's file that the failure has needed so far."""
        return case if case.original or not self.best.original else case.like(self.best.original)

    def _tidy_the_file(self) -> None:
        if (original := self.best.original) and not super().offer(self.best.like(None)):
            for trait in original.traits if len(original.traits) > 1 else ():
                if now := self.best.original:
                    super().offer(self.best.like(now, set(now.traits) - {trait}))

    def remove_nodes(self, failing_output: str) -> None:
        self._tidy_the_file()
        unnamed = self._as_written(without_node_names(self.best))
        if unnamed is not self.best and self.is_interesting(unnamed):
            self.best = unnamed
        if failing_output:
            self._try_edit(partial(nodes.only_output, name=failing_output))
        while True:
            self._remove_runs(lambda run: partial(Editor.remove, positions=run))
            if not self._exhaust(*STRUCTURE):
                return

    def simplify(self) -> None:
        self._tidy_the_file()
        self._exhaust(*SETTINGS)
        while any(self.offer(candidate) for candidate in smaller_shapes(self.best)):
            pass
        self._exhaust(*TENSORS, forests.smaller_forests, nodes.default_attributes)
        for change in (tensors.counting, tensors.rounded):
            self._together(partial(tensors.other_values, change))

    def finish(self) -> None:
        if len(self.best.serialized) > KEPT_BYTES:  # each of these copies the model
            return
        any(map(self.offer, versions.older_opsets(self.best)))
        self.offer(versions.oldest_ir_version(self.best))
        renamed = self._as_written(versions.with_plain_names(self.best))
        if not flaw(renamed.model, is_lenient=True):
            self.best = renamed if self.is_interesting(renamed) else self.best

    def without(self, places: Collection[int]) -> Case | None:
        return self._valid(partial(Editor.remove, positions=places))

    def family_of(self, op: str) -> tuple[str, ...]:
        return family_of(op)

    def with_operator(self, old: str, new: str) -> Case | None:
        def swap(editor: Editor) -> None:
            (node,) = (node for node in editor.nodes if node.op_type == old)
            node.op_type = new
            for name in node.attributes.keys() - onnx.defs.get_schema(new, opset).attributes.keys():
                del node.attributes[name]
            editor.results_change()

        opset = opsets_of(self.best.model)[""]
        return self._valid(swap) if onnx.defs.has(new, opset) else None

    def _triggers(self, is_of_a_pass: bool, is_wrong: bool) -> Sequence[Pass[Case]]:
        return triggers.kinds(is_of_a_pass, is_wrong)

    def conditions(self) -> Iterator[Precondition]:
        for trait in self.best.file_traits:
            words = QUIRKS[trait].words if trait in QUIRKS else "external weights"
            yield Precondition(None, f"in a file with {words}")
        for at, words, edit, is_presumed in clauses(self.best):
            yield Precondition(at, words, edit and partial(self._valid, edit), is_presumed)

    def variations(
        self, ops: Collection[str]
    ) -> Iterator[tuple[str, list[Callable[[], Case | None]]]]:
        for kind in (variations.other_dtypes, variations.other_attributes):
            for trait, edits in kind(self.best, ops):
                yield trait, [partial(self._valid, edit) for edit in edits]

    def main_shape(self) -> tuple[int, ...] | None:
        return variations.main_shape(self.best)

    def with_shape(self, shape: tuple[int, ...]) -> Case | None:
        old = self.main_shape()
        return None if old is None else self._valid(partial(variations.reshape, old=old, new=shape))

    def corners(self, family: Collection[str], trigger: Sequence[tuple[str, str]]) -> list[str]:
        return corners(self.best, family, trigger)

    def larger(self) -> Iterator[Case]:
        return map(self._as_written, larger_shapes(self.best))

    def is_tiny(self) -> bool:
        return most_elements(self.best) < ORDINARY

    def anonymised(self) -> tuple[Case, list[float]]:
        return anonymised(self.best, self.is_interesting)

    def _edited(self, edit: Edit, draft: Case) -> Case:
        if self._recording is None or self._recording.case is not draft:
            self._recording = Recording(draft, self._record)
        edit(editor := Editor(self._recording))
        return self._as_written(editor.finish())

    def _record(self, case: Case) -> Sequence[Tensors]:
        """The outputs of a case that the reference cannot evaluate, from an unoptimised run."""
        workers, standard, names = self.tester.workers, self.tester.standard, case.output_names
        specs = filter(None, dict.fromkeys([self.spec, *self.tester.peers, OnnxFormat.witness]))
        reference = standard.reference if standard else None
        for spec in filter(None, chain([reference], map(workers.control, specs))):
            outcome = workers.run(case, spec)
            if outcome.status is Status.RAN and all(len(o) == len(names) for o in outcome.outputs):
                return [dict(zip(names, outputs, strict=True)) for outputs in outcome.outputs]
        return ()
