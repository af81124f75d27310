"""A translated program's failure, as a program in the compiler's own language."""

from dataclasses import replace

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.format import format_named
from tensorsmith.execute.test import Result
from tensorsmith.oracles.verdict import Kind
from tensorsmith.triage.confirmation import on_stock
from tensorsmith.triage.reduce.reducer import reducer_for
from tensorsmith.triage.reduce.same_bug import SameBug
from tensorsmith.triage.tester import Budget, Tester

SECONDS = 90.0


def in_its_own_language(result: Result, tester: Tester, has_time: bool) -> Result | None:
    """Reduced again if there is time, so that our translation's helpers are inlined or gone.

    None if the compiler needs no translation, or if the failure does not survive.
    """
    compiler = compiler_of(result.spec)
    if result.check != NUMERIC or not result.verdict.kind.is_finding:
        return None
    is_worth_reducing = has_time and result.verdict.kind in (Kind.WRONG, Kind.ERROR)
    native = compiler.as_native(result.program, result.spec)
    if not (native and (is_worth_reducing or native.shows_more)):
        return None
    tester = replace(tester, budget=Budget(SECONDS), baseline=None, standard=None)
    tester.on_fewer_nodes = lambda *_: None
    program = format_named(native.format).program.unpack(native.serialized, b"")
    first = tester.repeat(result, program, compiler.options.screened(native.spec))
    if first.verdict.kind is not result.verdict.kind:
        return None
    smallest = on_stock(_reduced(first, tester) if is_worth_reducing else first, tester)
    return smallest if smallest.verdict.kind is result.verdict.kind else None


def _reduced(first: Result, tester: Tester) -> Result:
    reducer = reducer_for(first.program, same_bug := SameBug(first, tester), tester, first.spec)
    reducer.shrink_nodes(first.verdict.evidence.output if first.verdict.evidence else "")
    reducer.polish()
    return same_bug.best
