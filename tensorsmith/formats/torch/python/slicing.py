"""The few statements of `forward` that have some constructs, with what they need to run."""

import ast
from collections.abc import Collection

from tensorsmith.formats.torch.edits.syntax import bound_by, read_by, replaced
from tensorsmith.formats.torch.edits.unused import needed
from tensorsmith.formats.torch.python import edits
from tensorsmith.formats.torch.python.constructs import SECOND_CALL, ConstructReader


def sliced(tree: ast.Module, wanted: Collection[str]) -> ast.Module:
    """For each construct, the statement that brings most of the others and least else."""
    forward, reader = edits.entry(tree, "forward"), ConstructReader(tree)
    if forward is None:
        return tree
    body, inputs = forward.body[:-1], edits.entry(tree, "inputs")
    outside = [each for each in tree.body if each not in (forward, inputs)]
    outside += inputs.body if inputs else []
    needs = {each: _needs(each, [*outside, *body[:at]]) for at, each in enumerate(body)}
    brings = {each: set().union(*map(reader.within, its)) for each, its in needs.items()}
    missing, kept = set(wanted), set[ast.stmt]()
    while useful := [each for each in body if missing & brings[each]]:
        best = max(useful, key=lambda x: (len(missing & brings[x]), -len(brings[x])))
        kept |= needs[best]
        missing -= brings[best]
    for statement in (each for each in body if each not in kept):
        tree = replaced(tree, statement, [])
    for edit in () if SECOND_CALL in wanted else edits.fewer_calls(tree):
        tree = edit(tree)
    return ast.Module(needed(edits.repaired(tree).body), [])


def _needs(statement: ast.stmt, earlier: list[ast.stmt]) -> set[ast.stmt]:
    found, names = {statement}, set(read_by(statement))
    while more := [x for x in earlier if x not in found and not names.isdisjoint(bound_by(x))]:
        found.update(more)
        names.update(name for each in more for name in read_by(each))
    return found
