"""Stored times. Each has a yardstick beside it, which shows when the machine itself is slower."""

import math
from contextlib import suppress
from dataclasses import replace

from tensorsmith import machine
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.worker.locks import CORES
from tensorsmith.execute.timing import Runner, Untimed, confirmed, measure
from tensorsmith.oracles.timing import Bar, in_words
from tensorsmith.oracles.verdict import Kind
from tensorsmith.regress.record import Record

MARGIN = 1.5  # a yardstick shares less of a model's luck than a baseline does
RECORDING_S = 0.3


def with_its_latency(runner: Runner, record: Record, margin: float | None) -> Record:
    """A limit keeps its proportion to the time, and one with no time beside it stays."""
    with CORES.alone(), suppress(Untimed):
        runner.hold()
        timing = measure(runner, runner.yardstick, Bar(math.inf), RECORDING_S)
        ms, limit = 1000 * timing.seconds.middle, record.max_ms
        if limit is None or record.latency_ms:
            limit = ms * (
                limit / record.latency_ms if limit and record.latency_ms else margin or MARGIN
            )
        return replace(
            record,
            latency_ms=_short(ms),
            max_ms=_short(limit),
            yardstick_ms=_short(1000 * timing.baseline_seconds.middle),
            hardware=machine.hardware(runner.workers.describe(runner.spec)),
        )
    return record


def staleness(record: Record, workers: Workers) -> str:
    build = workers.describe(record.backend)
    pairs = [(record.version, build.version), (record.hardware, machine.hardware(build))]
    return "; ".join(f"{then}, now {now}" for then, now in pairs if then and then != now)


def against_the_limit(runner: Runner, record: Record) -> Record:
    def limit_s() -> float:
        slowness = 1000 * runner.yardstick() / record.yardstick_ms if record.yardstick_ms else 1
        return (record.max_ms or 0) / 1000 * max(slowness, 1)

    with CORES.alone(), suppress(Untimed):
        runner.hold()
        timing = confirmed(runner, limit_s, Bar(1.0, record.bar.floor_s))
        if timing.kind is Kind.SLOW:
            took, limit = in_words(timing.seconds.middle), in_words(timing.baseline_seconds.middle)
            return replace(
                record, verdict=Kind.SLOW, symptom=f"runs in {took}; the limit is {limit}"
            )
    return record


def _short(number: float) -> float:
    return float(f"{number:.3g}")
