"""Which entries of a known-bugs file a build no longer has, so that they silence nothing."""

import time
from collections.abc import Iterator

from tensorsmith.backends.compiler import checked, compiler_of
from tensorsmith.backends.runner.gpu import DeviceDown
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.format import format_named, program_from_text
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.known import KnownBug, KnownBugs
from tensorsmith.oracles.verdict import Kind
from tensorsmith.triage.dedup.needs import shows_nearby
from tensorsmith.triage.dedup.sighting import settings_of
from tensorsmith.triage.tester import Budget, Tester

REPLAY_S = 30.0  # an entry that is not reached by then is taken to hold


def stale_lines(known: KnownBugs, spec: Spec, workers: Workers) -> Iterator[int]:
    deadline = time.monotonic() + REPLAY_S
    for line in known.lines:
        entry = line.entry
        is_its = entry and entry.case and entry.signature.compiler == spec.compiler
        if entry and is_its and time.monotonic() < deadline:
            try:
                yield from [line.number] * _passes(entry, spec, workers)
            except DeviceDown:
                raise
            except BadInput:  # this build lacks its level, or one of its passes
                continue


def _passes(entry: KnownBug, spec: Spec, workers: Workers) -> bool:
    if format_named(entry.case.partition(":")[0]).is_code:
        return False
    for key, value in entry.keys:
        spec = spec.with_key(key, value) if key in compiler_of(spec).options.keys else spec
    spec = checked(spec.at(entry.level))
    if not entry.signature.admits(settings_of(spec)):  # it needs an option that this SPEC lacks
        return False
    tester = Tester(workers, (), Budget())
    with workers.hurried():
        result = NUMERIC.test(tester.trial(program_from_text(entry.case)), spec)
        return result.verdict.kind is Kind.OK and not shows_nearby(entry.signature, result, tester)
