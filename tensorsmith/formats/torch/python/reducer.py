"""The smaller candidates of a program about Python, in the order in which they are tried."""

import ast
import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from tensorsmith.formats.torch.edits import unused
from tensorsmith.formats.torch.edits.eager import Eager
from tensorsmith.formats.torch.edits.printing import text_of
from tensorsmith.formats.torch.edits.syntax import count_nodes
from tensorsmith.formats.torch.judge import FailsInEager
from tensorsmith.formats.torch.program import TorchProgram
from tensorsmith.formats.torch.python import edits
from tensorsmith.formats.torch.python.constructs import constructs_of, own_names
from tensorsmith.formats.torch.python.edits import Noted, Notes, TreeEdit
from tensorsmith.formats.torch.python.slicing import sliced
from tensorsmith.graphgen.torch.python import HEADING
from tensorsmith.triage.reduce.search import Impossible, Search

MOST_ROUNDS = 2
# capture_scalar_outputs is left out, since `fullgraph=True` turns it on.
SWITCH = re.compile(r"_dynamo\.config\.(?!capture_scalar_outputs)(\w+) = ")


class PythonReducer(Search[TorchProgram, ast.Module]):
    def size_of(self, program: TorchProgram) -> tuple[float, int, int]:
        tree = ast.parse(program.source)
        constructs = sum(0.5 if name == "graph_break" else 1 for name in constructs_of(tree))
        return constructs, count_nodes(tree), len(program.source)

    def remove_nodes(self, failing_output: str) -> None:
        self._is_valid(self.best)  # which sets the time limit of the candidates
        self._all(edits.fewer_results(self._tree, failing_output))
        self._all(edits.fewer_calls(self._tree))
        if forward := edits.entry(self._tree, "forward"):
            self._all(edits.removals(forward.body, self._tree))
        for _ in range(MOST_ROUNDS):
            before = self.best.node_count
            self._remove_statements()
            self._simplify_expressions()
            self._remove_dead_code()
            if self.best.node_count == before:
                break
        if self._exhaust(edits.plain_effects):
            self._remove_statements()

    def simplify(self) -> None:
        for nodes in edits.layers(self._tree, ast.expr):
            self._all(edits.fewer_items(nodes, self._tree))
        self._remove_dead_code()

    def finish(self) -> None:
        """A name loses its number, unless another would then have that name too."""
        source = self.best.source
        for name in sorted(own_names(ast.parse(source))):
            stem = name.rstrip("0123456789")
            if not re.search(rf"\b{stem}\b", source) and stem not in ("object", "input"):
                source = re.sub(rf"\b{name}\b", stem, source)
        self._try(ast.parse(source))

    def without(self, places: Collection[int]) -> TorchProgram | None:
        if not places:
            return self.best
        wanted = [each.op for at, each in enumerate(self.best.operations) if at not in places]
        program = self._program(sliced(self._tree, wanted))
        is_cut = 0 < program.node_count < self.best.node_count
        return program if is_cut and self._is_valid(program) else None

    def corners(self, family: Collection[str], trigger: Sequence[tuple[str, str]]) -> list[str]:
        return [f"dynamo's {name}" for name in SWITCH.findall(self.best.source)]

    def offer(self, candidate: TorchProgram) -> bool:
        try:
            return super().offer(candidate)
        except FailsInEager:  # a test reads more of a program than the check of its validity does
            return False

    def _remove_statements(self) -> None:
        self._remove_dead_code()
        depth = 0
        while depth < len(layers := edits.layers(self._tree, ast.stmt)):
            for edit in reversed(list(edits.removals(layers[depth], self._tree))):
                self._try_edit(edit)
            depth += 1
        self._exhaust(edits.fewer_blocks)

    def _remove_dead_code(self) -> None:
        while self._together(edits.dead_code):
            pass

    def _simplify_expressions(self) -> None:
        notes = self._notes()
        for nodes in edits.layers(self._tree, ast.expr):
            self._all(edits.literals(nodes, notes))
        self._exhaust(edits.plain_spellings)
        self._all(edits.plain_tensors(*self._noted_tree()))
        self._all(edits.inlined(*self._noted_tree()))
        self._all(edits.zeros(self._tree))
        any(map(self._try_edit, list(edits.exposed(*self._noted_tree()))))
        while any(map(self._try_edit, list(edits.operands(*self._noted_tree())))):
            pass

    def _all(self, listed: Iterable[TreeEdit]) -> bool:
        return self._together(lambda _: listed)

    def _noted_tree(self) -> tuple[ast.Module, Notes]:
        notes = self._notes()
        return self._tree, notes

    def _notes(self) -> Notes:
        """The tree is read anew, since a worker knows an expression by its place."""
        self._tree, values = ast.parse(self.best.source), []
        with suppress(Impossible):
            values = self._eager.ask("values", self.best).report["values"]
        noted = {tuple(span): Noted(*facts) for span, *facts in values}
        nodes = (each for each in ast.walk(self._tree) if isinstance(each, ast.expr))
        spans = {x: (x.lineno, x.col_offset, x.end_lineno, x.end_col_offset) for x in nodes}
        return {node: noted[span] for node, span in spans.items() if span in noted}

    def _edited(self, edit: TreeEdit, draft: ast.Module) -> ast.Module:
        return edit(draft)

    @property
    def _draft(self) -> ast.Module:
        return self._tree

    def _program(self, draft: ast.Module) -> TorchProgram:
        top = unused.needed(edits.repaired(draft).body)
        comment = "".join(re.findall(r"\A#.*\n", self.best.source))
        heading = HEADING if self.best.is_about_python else comment
        return replace(self.best, source=heading + text_of(top))

    def _try(self, draft: ast.Module) -> bool:
        program = self._program(draft)
        with suppress(SyntaxError):
            is_smaller = self.size_of(program) < self._size and program.source not in self._tried
            self._tried.add(program.source)
            if is_smaller and self._is_valid(program) and self.offer(program):
                self._tree = ast.Module(unused.needed(edits.repaired(draft).body), [])
                return True
        return False

    def _is_valid(self, program: TorchProgram) -> bool:
        try:
            with warnings.catch_warnings(action="error", category=SyntaxWarning):
                compile(program.source, "", "exec", dont_inherit=True)
        except SyntaxError:  # such as a `break` that has lost its loop, or a call of a number
            return False
        # An edit inside a `__torch_function__` mostly leaves no tensor that can be read.
        sound = [part for body in _overrides(self.best) for part in (body, body[-1:])]
        return all(body in sound for body in _overrides(program)) and self._eager.is_valid(program)

    @cached_property
    def _tree(self) -> ast.Module:
        return ast.parse(self.best.source)

    @cached_property
    def _tried(self) -> set[str]:
        return set()

    @cached_property
    def _eager(self) -> Eager:
        return Eager.of(self.tester.workers, self.spec, must_repeat=self.best.is_about_python)


def _overrides(program: TorchProgram) -> Iterator[list[str]]:
    """The statements of each `__torch_function__`."""
    for node in ast.walk(ast.parse(program.source)):
        if isinstance(node, ast.FunctionDef) and node.name == "__torch_function__":
            yield [ast.unparse(each) for each in node.body]
