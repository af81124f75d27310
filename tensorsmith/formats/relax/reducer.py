"""The smaller candidates of a Relax program, in the order in which they are tried."""

import ast
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial

from tensorsmith.backends.spec import Spec
from tensorsmith.formats.relax import edits
from tensorsmith.formats.relax.edits import Edit, ModuleEditor
from tensorsmith.formats.relax.format import RelaxFormat
from tensorsmith.formats.relax.reading import as_read
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.relax.program import RelaxProgram
from tensorsmith.graphgen.relax.syntax import InvalidRelax
from tensorsmith.graphgen.relax.tracing import RelaxTensor, Tracer
from tensorsmith.graphgen.relax.writing import module_text
from tensorsmith.triage.reduce.search import Impossible, Pass, Search
from tensorsmith.triage.tester import Tester

STRUCTURE: tuple[Pass[RelaxProgram], ...] = (
    edits.no_attributes,
    edits.single_outputs,
    edits.inlined_calls,
    edits.earlier_outputs,
    edits.parameters_for_bindings,
    edits.bypassed_bindings,
    edits.fewer_outputs,
)
SETTINGS: tuple[Pass[RelaxProgram], ...] = (
    edits.one_input_set,
    edits.static_sizes,
    edits.fewer_blocks,
    edits.plain_dtypes,
)

DTYPES = ("float32", "float16", "float64", "int32", "int64")


class RelaxReducer(Search[RelaxProgram, RelaxProgram]):
    """A candidate has to be our own, unless the program never was: then TVM has to accept it."""

    def __init__(
        self,
        program: RelaxProgram,
        is_interesting: Callable[[RelaxProgram], bool],
        tester: Tester,
        spec: Spec | None,
    ) -> None:
        read = as_read(program, tester.workers, spec) if spec else program
        super().__init__(read, is_interesting, tester, spec)
        self._reader = None if program.is_own else spec

    def size_of(self, program: RelaxProgram) -> tuple[int, ...]:
        arrays = [x for inputs in program.input_sets for x in inputs.values()]
        unusual = sum(x.dtype.name != "float32" for x in arrays)
        nodes = sum(1 for _ in ast.walk(ast.parse(module_text(program.module))))
        counts = len(edits.returned(program)), len(program.input_sets), program.source.count('"n"')
        return program.node_count, *counts, unusual, nodes, sum(x.size for x in arrays)

    def remove_nodes(self, failing_output: str) -> None:
        if not self.best.has_tree:
            return
        if failing_output.isidentifier():
            self._try_edit(lambda editor: editor.give(failing_output))
        while self._exhaust(*STRUCTURE):
            pass

    def simplify(self) -> None:
        if not self.best.has_tree:
            return
        self._exhaust(*SETTINGS)
        self._together(lambda program: (each.edit for each in edits.default_arguments(program)))
        self._exhaust(edits.smaller_sizes)

    def without(self, places: Collection[int]) -> RelaxProgram | None:
        """What the last binding read has its type stated, since that may be all that is wrong."""
        bindings = self.best.module.main.bindings if self.best.has_tree else []
        if max(places, default=0) >= len(bindings):
            return None

        def edit(editor: ModuleEditor) -> None:
            editor.remove([bindings[at].name for at in places])
            if [*places] == [len(bindings) - 1] and self.best.operations[-1].op != "match_cast":
                editor.state_types()

        return self._valid(edit)

    def variations(
        self, ops: Collection[str]
    ) -> Iterator[tuple[str, list[Callable[[], RelaxProgram | None]]]]:
        for op in list(ops)[:1]:
            old = RelaxFormat().traits(self.best)[trait := f"{op}.dtype"]
            edits = (
                partial(ModuleEditor.convert, dtype=old, new=new) for new in DTYPES if new != old
            )
            yield trait, [partial(self._valid, edit) for edit in edits]

    def _triggers(self, is_of_a_pass: bool, is_wrong: bool) -> list[Pass[RelaxProgram]]:
        return [edits.default_arguments] if self.best.has_tree else []

    def _edited(self, edit: Edit, draft: RelaxProgram) -> RelaxProgram:
        with suppress(InvalidRelax):
            edit(editor := ModuleEditor(draft, partial(self._observed, draft)))
            if (program := editor.finish()).is_own:
                return program
            if self._reader:
                with suppress(BadInput):
                    if (read := as_read(program, self.tester.workers, self._reader)).has_tree:
                        return read
        raise Impossible

    def _observed(self, program: RelaxProgram, name: str) -> list[RelaxTensor]:
        """A variable's value in each call, as TVM computes it unoptimised; none but a tensor's."""
        assert self._reader
        (editor := ModuleEditor(program)).give(name)
        workers = self.tester.workers
        calls = workers.run(editor.finish(), workers.control(self._reader).at("o0")).outputs
        return [Tracer().input(outputs[0]) for outputs in calls if len(outputs) == 1]
