"""Cutting a model down to one of its modules, and to the graph that it runs."""

import ast
import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from tensorsmith.formats.torch.edits.candidate import HOLE, Candidate, Edit
from tensorsmith.formats.torch.edits.eager import Eager
from tensorsmith.formats.torch.edits.parsing import Splitter
from tensorsmith.formats.torch.edits.printing import layer_of, printed
from tensorsmith.formats.torch.edits.syntax import (
    COMPREHENSIONS,
    bound_by,
    expression,
    fresh,
    renamed,
)
from tensorsmith.formats.torch.edits.unused import ENTRY_POINTS, is_import
from tensorsmith.formats.torch.program import TorchProgram
from tensorsmith.oracles.torch.observation import GRADIENT
from tensorsmith.triage.reduce.search import Impossible

LARGE = 40  # calls of torch functions, in a model that is searched module by module first
LEAST = 4  # such calls in one of those modules; anything smaller is found in the graph
LOOPS = (ast.For, ast.While, *COMPREHENSIONS)


def hides_operations(candidate: Candidate) -> bool:
    """Whether `forward` runs operators that have no statement of their own."""
    if not candidate.function:
        return bool(candidate.calls)
    own = {name for each in candidate.top if not is_import(each) for name in bound_by(each)}
    own.add("self")
    nodes = [node for statement in candidate.body for node in ast.walk(statement.node)]
    callees = [ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)]
    return (
        any(isinstance(node, LOOPS) for node in nodes)
        or not own.isdisjoint(candidate.uses)
        or any(callee.endswith(".append") or callee.isidentifier() for callee in callees)
    )


def root_name(program: TorchProgram) -> str:
    """What `forward` is called once another takes its name."""
    nodes = ast.walk(ast.parse(program.source))
    taken = {getattr(node, "id", None) or getattr(node, "name", "") for node in nodes}
    names = itertools.chain(["model", "layer"], (f"model{n}" for n in itertools.count(2)))
    return next(name for name in names if name not in taken)


def _set_aside(program: TorchProgram) -> tuple[str, list[ast.stmt]]:
    """A new name for `forward`, and the source with that name and no other entry point."""
    root = root_name(program)
    top = renamed(ast.parse(program.source), {"forward": root}).body
    return root, [each for each in top if set(ENTRY_POINTS).isdisjoint(bound_by(each))]


def submodules(
    eager: Eager, candidate: Candidate, is_last_resort: bool, wrong: str = ""
) -> Iterator[Edit]:
    """The module that holds the wrong value, and then one of each kind, the cheapest first.

    Twins differ only in their weights.
    """
    program = printed(candidate)
    calls, cost = _module_calls(eager, program)
    if is_last_resort or cost > LARGE:
        wrong = re.sub(r"^forward\b", root_name(program), wrong.removeprefix(GRADIENT))
        holders = [call for call in calls if wrong.startswith(call["path"] + ".")]
        kinds = {call["kind"]: call for call in reversed(calls)}
        least = 1 if is_last_resort else LEAST
        others = [call for call in kinds.values() if least <= call["cost"] < cost + is_last_resort]
        for call in [*holders[:1], *sorted(others, key=lambda call: call["cost"])]:
            yield partial(_only_module, eager, program, call["path"])


def outermost(eager: Eager, candidate: Candidate) -> Iterator[Edit]:
    """The module that does most, such as the model in a training step."""
    program = printed(candidate)
    calls, _ = _module_calls(eager, program)
    for call in sorted(calls, key=lambda call: call["cost"])[-1:]:
        yield partial(_only_module, eager, program, call["path"])


def _module_calls(eager: Eager, program: TorchProgram) -> tuple[list[dict[str, Any]], int]:
    """In the order in which they end, with the cost of the whole."""
    try:
        report = eager.ask("module_calls", program, root=root_name(program)).report
    except Impossible:
        return [], 0
    return report["calls"], report["cost"]


def _only_module(eager: Eager, program: TorchProgram, path: str, candidate: Candidate) -> Candidate:
    root, top = _set_aside(program)
    answer = eager.ask("module_arguments", program, root=root, path=path)
    call = {fresh(): answer.value(source) for source in answer.report["arguments"]}
    forward = ast.parse(f"forward = {path}").body
    new = Candidate((*top, *forward), program.attachments, (call,), answer.tensors, layer=path)
    return replace(new, captures=candidate.captures + 1)


def traced(eager: Eager, inlines: bool, candidate: Candidate) -> Candidate:
    """As a function with a statement for each call of torch, and its weights as inputs."""
    program = printed(candidate)
    root, top = _set_aside(program)
    answer = eager.ask("trace", program, root=root, inlines=inlines)
    *earlier, graph = answer.report["graphs"]
    splitter = Splitter([], top)
    for given in graph["inputs"]:
        hint = given["path"].rpartition(".")[2]
        splitter.names[given["name"]] = fresh(hint if hint.isidentifier() else "")
    names, layer = list(splitter.names.values()), layer_of(candidate)
    calls = tuple(
        {n: answer.value(each["value"]) for n, each in zip(names, call["inputs"], strict=True)}
        for call in [*earlier, graph]
        if len(call["inputs"]) == len(names)
    )
    for each in graph["statements"]:
        is_inside = each["layer"].startswith(layer) and each["layer"] != root
        for node in ast.parse(each["source"]).body:
            splitter.add(node, each["with"], each["layer"] if is_inside else layer)
    splitter.add(ast.Return(expression(f"[{', '.join(graph['outputs'])}]")))
    (function,) = ast.parse("def forward(): pass").body
    vars(function)["body"] = [HOLE]
    new = Candidate((*top, function), program.attachments, calls, answer.tensors, layer=layer)
    return replace(splitter.finish(new), captures=candidate.captures + 1)
