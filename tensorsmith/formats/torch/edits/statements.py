"""Edits of the statements and outputs of `forward`."""

import ast
import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

from tensorsmith.formats.torch.edits.candidate import Candidate, Edit, Statement
from tensorsmith.formats.torch.edits.eager import EagerRecording
from tensorsmith.formats.torch.edits.syntax import (
    assigned_name,
    assignment,
    expression,
    fresh,
    is_fresh,
    read_by,
    variable,
)
from tensorsmith.formats.torch.operations import PLACEHOLDERS, operator_of
from tensorsmith.triage.reduce.search import Impossible

WRONG = re.compile(r"(output|args)\[(\d+)\]")
MOST_EXPOSED = 32
# What stands for an operator that need only be there. The second of each is for truth values.
STAND_INS, STAND_INS_IN_PLACE = ("-{}", "~{}"), ("{}.neg_()", "{}.bitwise_not_()")


def cut(recording: EagerRecording, key: str, candidate: Candidate) -> Candidate:
    """Without that statement. What it gave becomes an input, and what it alone read an output."""
    position = candidate.position_of(key)
    statement, before = candidate.body[position], candidate.body[:position]
    earlier = {*candidate.given, *(name for each in before for name in each.binds)}
    new = [name for name in statement.binds if name not in earlier]
    gone = set(new).difference(*(each.binds for each in candidate.body[position + 1 :]))
    outputs = [each for each in candidate.outputs if gone.isdisjoint(read_by(each))]
    result = replace(candidate.spliced(position, ()), outputs=tuple(outputs))
    for name, values in recording.values_after(key).items():
        if not result.uses[name]:
            continue
        if name in new and (twin := recording.same_as(name)) in earlier:
            result = result.substituting({name: variable(twin)})
        elif name in new or _is_untouched_input(name, before, candidate):
            result = with_input(recording, name, values, result)
    readers = [each for each in result.body if not _is_about_sizes(each, recording)]
    later = {name for each in readers if each not in before for name in each.reads}
    read = {name for each in readers for name in each.reads}
    written = recording.written(*(each.key for each in result.body))
    orphans = [
        name
        for name in statement.operands
        if name not in {*later, *result.returned, *result.given}
        and (storages := recording.storages(name))
        and (storages & written or name not in read)
    ]
    outputs = [*result.outputs, *map(variable, orphans)]
    return pruned(recording, replace(result, outputs=tuple(outputs)))


def _is_about_sizes(statement: Statement, recording: EagerRecording) -> bool:
    """Whether it only computes a Python value from a tensor's shape or from other such values."""
    if not statement.binds or recording.storages(*statement.binds):
        return False
    is_of_tensors = recording.storages(*statement.operands) and operator_of(statement.node)
    return isinstance(statement.node, ast.Assign) and not is_of_tensors


def _is_untouched_input(name: str, before: Sequence[Statement], candidate: Candidate) -> bool:
    """Whether it can be given the value that a write would have left in it."""
    if name not in candidate.given or any(name in each.reads for each in before):
        return False
    tensor = candidate.tensors.get(ast.unparse(candidate.given[name]))
    return tensor is not None and tensor.storage not in candidate.shared_storages


def with_input(
    recording: EagerRecording, name: str, values: Sequence[ast.expr | None], candidate: Candidate
) -> Candidate:
    """With that variable as a parameter, or as a literal where one will do.

    A tensor keeps its strides and gets memory of its own. So a view stays in `forward` if the bug
    needs the aliasing: as an argument, it would take another route through the compiler.
    """
    known = [value for value in values[-len(candidate.calls) :] if value]
    if len(known) < len(candidate.calls):
        raise Impossible
    names = [each for value in known for each in read_by(value) if each in recording.tensors]
    is_rebound = any(name in statement.binds for statement in candidate.body)
    if not names and len(set(map(ast.unparse, known))) == 1 and not is_rebound:
        return candidate.substituting({name: known[0]})
    written = recording.written(*(statement.key for statement in candidate.body))
    is_leaf = written.isdisjoint(recording.storages(name))  # autograd forbids a write to a leaf
    tensors = {n: replace(recording.tensors[n], storage=object(), is_leaf=is_leaf) for n in names}
    calls = ({**call, name: value} for call, value in zip(candidate.calls, known, strict=True))
    return replace(candidate.with_tensors(tensors), calls=tuple(calls))


def pruned(
    recording: EagerRecording, candidate: Candidate, watched: Collection[str] | None = None
) -> Candidate:
    """Only the statements that bear on the outputs, and on these parameters or else on all."""
    names = {*candidate.returned, *(candidate.given if watched is None else watched)}
    storages, body = recording.storages(*names), []
    for statement in reversed(candidate.body):
        written = recording.written(statement.key)
        if (
            isinstance(statement.node, ast.Assign) and statement.binds
        ):  # perhaps of a module's state
            has_effect = watched is None and any(not is_fresh(n) for n in statement.binds)
        else:
            has_effect = not written and (watched is None or not statement.operands)
        is_touched = not written and not statement.binds and names.intersection(statement.operands)
        if has_effect or is_touched or names.intersection(statement.binds) or written & storages:
            body.append(statement)
            names.update(statement.reads)
            storages |= recording.storages(*statement.reads)
    written = recording.written(*(statement.key for statement in body))
    read = {name for statement in body for name in statement.reads}
    changed = [n for n in candidate.given if n in read and recording.storages(n) & written]
    outputs = candidate.outputs or tuple(map(variable, changed[:1]))
    return replace(candidate, body=tuple(body[::-1]), outputs=outputs)


def with_dead_results(recording: EagerRecording, candidate: Candidate) -> Candidate:
    """With an output for each tensor that bears on none, so that no edit prunes it."""
    live = {statement.key for statement in pruned(recording, candidate).body}
    names = (name for each in candidate.body if each.key not in live for name in each.binds)
    dead = map(variable, filter(recording.storages, dict.fromkeys(names)))
    return replace(candidate, outputs=(*candidate.outputs, *dead))


def only_for(recording: EagerRecording, wrong: str, candidate: Candidate) -> Candidate:
    """What bears on one wrong value, which is named as in a verdict: `output[2]`, `args[0]`."""
    kind, number = (match[1], int(match[2])) if (match := WRONG.match(wrong)) else (wrong, 0)
    if kind == "output" and number < len(candidate.outputs):
        return pruned(recording, replace(candidate, outputs=(candidate.outputs[number],)), ())
    if kind == "args" and number < len(candidate.given):
        return pruned(recording, replace(candidate, outputs=()), [[*candidate.given][number]])
    raise Impossible


def exposed(recording: EagerRecording, candidate: Candidate) -> Candidate:
    """With its intermediates for outputs, in order; or with some of them, evenly spread."""
    names = [name for each in candidate.body for name in each.binds if recording.storages(name)]
    firsts = {min(recording.storages(name)): name for name in reversed(names)}  # views add nothing
    names = [name for name in names if name in firsts.values()]
    chosen = names[:: -math.ceil(len(names) / MOST_EXPOSED) or 1][::-1]
    return replace(candidate, outputs=tuple(map(variable, chosen)))


def head(recording: EagerRecording, last: int, candidate: Candidate) -> Candidate:
    """Its statements up to that one, with every tensor that they leave to the rest for outputs."""
    body, rest = candidate.body[: last + 1], replace(candidate, body=candidate.body[last + 1 :])
    names = dict.fromkeys(name for statement in body for name in statement.binds)
    live = [name for name in names if rest.uses[name] and recording.storages(name)]
    return replace(candidate, body=body, outputs=tuple(map(variable, live)))


def cuts(candidate: Candidate, recording: EagerRecording) -> Iterator[Edit]:
    """Sizes stay computed for now, so that they follow when the tensors shrink."""
    for statement in candidate.body:
        if not _is_about_sizes(statement, recording):
            yield partial(cut, recording, statement.key)


def literals_for_sizes(candidate: Candidate, recording: EagerRecording) -> Iterator[Edit]:
    for statement in candidate.body:
        if _is_about_sizes(statement, recording):
            yield partial(cut, recording, statement.key)


def fewer_outputs(candidate: Candidate, recording: EagerRecording) -> Iterator[Edit]:
    def without(source: str, candidate: Candidate) -> Candidate:
        outputs = list(candidate.outputs)
        sources = list(map(ast.unparse, outputs))
        if source not in sources:
            raise Impossible
        del outputs[sources.index(source)]
        result = pruned(recording, replace(candidate, outputs=tuple(outputs)))
        if not result.outputs:
            raise Impossible
        return result

    for output in candidate.outputs:
        yield partial(without, ast.unparse(output))


def bypasses(candidate: Candidate, recording: EagerRecording) -> Iterator[Edit]:
    """An operand in the place of a result, where a cut would part a chain or a view."""

    def bypass(key: str, operand: str, candidate: Candidate) -> Candidate:
        position = candidate.position_of(key)
        statement = candidate.body[position]
        if operand not in statement.reads:
            raise Impossible
        values = {assigned_name(statement.node): variable(operand)}
        return pruned(recording, candidate.spliced(position, ()).substituting(values))

    for statement in candidate.body:
        name = assigned_name(statement.node)
        if not any(name in each.reads for each in candidate.body):
            continue
        for operand in statement.operands:
            is_shared = sum(operand in each.reads for each in candidate.body) > 1
            is_linked = operand not in candidate.given or is_shared
            if recording.storages(operand) and (
                is_linked or recording.storages(operand) & recording.storages(name)
            ):
                yield partial(bypass, statement.key, operand)


def out_of_place(candidate: Candidate, recording: EagerRecording) -> Iterator[Edit]:
    """`x.add(y)` for `x.add_(y)`, so that a kernel's bug has one id however it was reached."""

    def edit(key: str, candidate: Candidate) -> Candidate:
        position = candidate.position_of(key)
        statement = candidate.body[position]
        match statement.node:
            case ast.AugAssign(target=ast.Name(id=old), op=op, value=operand):
                value: ast.expr = ast.BinOp(variable(old), op, operand)
            case ast.Assign(value=call) | ast.Expr(value=call) if old := _written_receiver(call):
                value = expression(ast.unparse(call).replace("_(", "(", 1))
            case _:
                raise Impossible
        name = assigned_name(statement.node) or fresh()
        rest = replace(candidate, body=candidate.body[position + 1 :])
        rest = rest.substituting({old: variable(name)})
        body = (*candidate.body[:position], replace(statement, node=assignment(name, value)))
        outputs = rest.outputs if rest.uses[name] else (*rest.outputs, variable(name))
        return replace(candidate, body=body + rest.body, outputs=outputs)

    for statement in candidate.body:
        if recording.written(statement.key):
            yield partial(edit, statement.key)


def _written_receiver(node: ast.expr) -> str:
    match node:
        case ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr=method)):
            return name if method.endswith("_") and is_fresh(name) else ""
    return ""


def stand_ins(candidate: Candidate, recording: EagerRecording) -> Iterator[Edit]:
    """One plain operator for any that need only be there, so that a bug has one id."""

    def edit(key: str, form: str, operand: str, candidate: Candidate) -> Candidate:
        position = candidate.position_of(key)
        statement = candidate.body[position]
        name = assigned_name(statement.node)
        if operator_of(statement.node) in PLACEHOLDERS:
            raise Impossible
        value = expression(form.format(operand or (new := fresh())))
        node = assignment(name, value) if name else ast.Expr(value)
        result = candidate.spliced(position, [replace(statement, node=node)])
        if not operand:
            result = with_input(recording, new, recording.values_after(key).get(name, ()), result)
        return pruned(recording, result)

    operations = [each for each in candidate.body if operator_of(each.node)]
    for statement in operations if len(operations) > 1 else ():
        tensors = [name for name in statement.operands if recording.storages(name)]
        storages = recording.storages(assigned_name(statement.node))
        if written := recording.written(statement.key):
            forms, operands = (
                STAND_INS_IN_PLACE,
                [n for n in tensors if recording.storages(n) & written],
            )
        elif len(storages) == 1 and storages.isdisjoint(recording.storages(*tensors)):
            linked = (n for n in tensors if n not in candidate.given or candidate.uses[n] > 1)
            forms, operands = STAND_INS, [*linked, ""]
        else:
            continue
        for operand in operands[:1]:
            yield partial(edit, statement.key, forms[_is_bool(statement, recording)], operand)


def _is_bool(statement: Statement, recording: EagerRecording) -> bool:
    values = [each[-1] for each in recording.values_after(statement.key).values() if each[-1]]
    tensors = (recording.tensors.get(name) for value in values for name in read_by(value))
    return any(tensor and tensor.dtype == "bool" for tensor in tensors)
