"""What one failed test says of its bug, before any edit has been tried."""

from collections.abc import Sequence
from dataclasses import replace

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.format import format_of
from tensorsmith.execute.symptom import symptom
from tensorsmith.execute.test import Result
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.verdict import Aspect, Kind
from tensorsmith.signature import NONE, OPTION, Pattern, Signature, Traits
from tensorsmith.triage.dedup.ids import core_operators, operators

UNSTEADY = (Kind.WRONG.value, "does not always recur")


def pattern_of(program: Program) -> Pattern:
    nodes = program.operations
    producers = {name: at for at, node in enumerate(nodes) for name in node.outputs if name}
    return tuple((n.op, tuple(producers[x] for x in n.inputs if x in producers)) for n in nodes)


def options_of(spec: Spec) -> dict[str, str]:
    """The keys that say how to compile, and not with which build or stand-in."""
    options = {key: value for key, value in spec.keys if key.startswith("option.")} | spec.own_keys
    return {
        key: value for key, value in options.items() if key != compiler_of(spec).options.screen_key
    }


def settings_of(spec: Spec) -> dict[str, str]:
    """A SPEC's traits."""
    options = {OPTION + key: value for key, value in options_of(spec).items()}
    return {"level": spec.level or NONE, **options}


def traits_of(program: Program, spec: Spec) -> Traits:
    return format_of(program).traits(program) | settings_of(spec)


def full_symptom(result: Result, is_of_a_pass: bool) -> tuple[str, ...]:
    """With what tells a kernel's wrong dtype, a wrong gradient or spoilt memory from a value."""
    tags: list[str] = []
    if evidence := result.verdict.evidence:
        tags += [Aspect.DTYPE] * (evidence.aspect is Aspect.DTYPE and not is_of_a_pass)
        tags += [Aspect.ALIASING] * bool(result.outcome.violation)
        tags += filter(None, [format_of(result.program).kind_of_value(evidence.output)])
    return tuple(map(str, [*symptom(result), *tags]))


def reduced(result: Result, fixed_by: Sequence[str], options: Sequence[str]) -> Signature:
    """Of a program with the fewest nodes."""
    program = result.program
    return Signature(
        result.spec.compiler,
        full_symptom(result, bool(fixed_by)),
        tuple(map(compiler_of(result.spec).pass_family, fixed_by)),
        tuple(core_operators(program, operators(program), fixed_by)),
        pattern_of(program),
        options=tuple(sorted(options)),
    )


def unreduced(result: Result, suspect: str, recurs: bool = True) -> Signature:
    """A message says where the bug is. A wrong value goes by the operator that gave it."""
    ops = tuple(sorted({node.op for node in result.program.operations}))
    if result.verdict.kind is Kind.WRONG and (result.check.culprit or not recurs):
        return Signature(result.spec.compiler, UNSTEADY, operators=ops)
    signature = Signature(result.spec.compiler, full_symptom(result, False))
    if not result.check.is_reducible:
        return signature
    if result.outcome.status is not Status.RAN and result.program.node_count > 1:
        return signature
    return with_its_dtypes(replace(signature, operators=(suspect,)), result.program)


def with_its_dtypes(signature: Signature, program: Program) -> Signature:
    """Until an edit shows otherwise, a bug is known only in the dtype in which it was seen."""
    traits = format_of(program).traits(program)
    names = [name for op in signature.operators if (name := f"{op}.dtype") in traits]
    return replace(signature, needs={name: (traits[name],) for name in names[:1]})
