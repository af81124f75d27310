"""The performance check: a program must run as fast as on a baseline, or compile in usual time."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import starmap
from pathlib import Path
from random import Random
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, PlainSerializer, StrictBool

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Outcome
from tensorsmith.backends.spec import Spec, read_spec
from tensorsmith.backends.worker.locks import CORES
from tensorsmith.execute.checks.metamorphic import Metamorphic, inapplicable
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.glance import faster_rivals, first_look
from tensorsmith.execute.test import Check, Occasion, Result
from tensorsmith.execute.timing import Runner, Untimed, measure
from tensorsmith.execute.trial import Trial
from tensorsmith.oracles.timing import Bar, judge_compile
from tensorsmith.oracles.verdict import Aspect, Kind, Verdict

USUAL_NODES = 10  # up to this many, a program may take as long to compile as any other
SpecAsText = Annotated[Spec, BeforeValidator(lambda s: read_spec(str(s))), PlainSerializer(str)]


@dataclass(frozen=True)
class Performance(Check):
    """A baseline with no level runs at the test's own. With no baseline, the compile is timed."""

    baseline: SpecAsText | None = None
    equivalent: str = ""  # the baseline's program, if it is not the test's own
    compile_time: StrictBool = False
    threshold: float = Bar().threshold
    floor_ms: float = 1000 * Bar().floor_s

    keys = ("baseline", "compile_time")
    is_comparative = is_timed = True
    expectation = "It should take about as long as what it is compared with."

    @classmethod
    def of(cls, baseline: Spec | None, bar: Bar, equivalent: str = "") -> Self:
        return cls(baseline, equivalent, not baseline, bar.threshold, round(1000 * bar.floor_s, 6))

    @classmethod
    def proposed(cls, trial: Trial, passed: Result, occasion: Occasion) -> Iterator[Self]:
        if bar := occasion.timing:
            if seconds := first_look(trial, passed, bar):
                occasion.on_timed()
            rng = Random(occasion.number)
            rivals = faster_rivals(trial, passed, seconds, bar, occasion.baseline, rng)
            yield from starmap(cls.of, rivals)

    @property
    def bar(self) -> Bar:
        return Bar(self.threshold, self.floor_ms / 1000)

    def baseline_for(self, spec: Spec) -> Spec | None:
        return self.baseline and self.baseline.at(self.baseline.level or spec.level)

    def run(self, trial: Trial, spec: Spec, fresh: bool) -> Result:
        """Only right answers are timed."""
        if (other := trial.equivalent(self.equivalent) if self.equivalent else trial) is None:
            return inapplicable(trial, spec, self.equivalent)
        ours, baseline = Runner(trial.workers, trial.program, spec), self.baseline_for(spec)
        theirs = Runner(trial.workers, other.program, baseline, 1) if baseline else None
        with CORES.alone() if fresh else nullcontext():
            for runner in filter(None, [ours, theirs] if fresh else []):
                runner.renew()
            verdict = trial.judge.verdict(outcome := ours.hold(), spec)
            if verdict.kind is Kind.OK and theirs:
                verdict = self._run_time(ours, theirs, other)
            elif verdict.kind is Kind.OK:
                verdict = self._compile_time(trial, spec, outcome)
        return Result(trial.program, spec, self, outcome, verdict)

    def _run_time(self, ours: Runner, theirs: Runner, other: Trial) -> Verdict:
        if other.judge.verdict(theirs.hold(), theirs.spec).kind is not Kind.OK:
            return Verdict(Kind.UNDECIDED, f"{theirs.spec} gives no right answer to time")
        named = "for an equivalent graph" if self.equivalent else f"on {theirs.spec}"
        try:
            ours.keep()  # warming the baseline's level up may have cost it its worker
            return measure(ours, theirs, self.bar).verdict(named)
        except Untimed as error:
            return Verdict(Kind.UNDECIDED, str(error))

    def _compile_time(self, trial: Trial, spec: Spec, outcome: Outcome) -> Verdict:
        seconds = min(outcome.compile_s, outcome.cpu_s)  # not the time that others had the core
        if seconds <= self.bar.floor_s:
            return Verdict(Kind.OK)
        trivial = list(compiler_of(spec).trivial_programs().values())[:2]
        usual_s = max(trial.workers.run(program, spec).compile_s for program in trivial)
        usual_s *= max(1, trial.program.node_count / USUAL_NODES)
        # Folding constants may rightly take as long as an unoptimised run.
        usual_s += trial.outcome(trial.workers.lowest(spec)).run_s
        return judge_compile(seconds, usual_s, self.bar)

    def confirmed(
        self, trial: Trial, result: Result, is_known: Callable[[Result], object] | None = None
    ) -> Result:
        """A slowdown stands only if fresh workers show it too: a process can be slow by chance."""
        if result.verdict.kind is not Kind.SLOW or (is_known and is_known(result)):
            return result
        again = self.test(trial, result.spec, fresh=True)
        if again.verdict.kind is not Kind.OK:
            return again
        return replace(again, verdict=replace(again.verdict, kind=Kind.UNDECIDED))

    def on(self, spec: Spec, build: Spec) -> Check:
        """A baseline that was the same build moves with the test."""
        if self.baseline and self.baseline.at(None) == spec.at(None):
            return replace(self, baseline=self.baseline.on(build))
        return self

    def other_specs(self) -> Sequence[Spec]:
        return [self.baseline] if self.baseline else []

    def on_another_compiler(self) -> Check:
        return Metamorphic(self.equivalent) if self.equivalent else NUMERIC

    def symptom(self) -> tuple[str, ...]:
        return (Aspect.RUN_TIME if self.baseline else Aspect.COMPILE_TIME,)

    def levels_to_try(self, lower: Sequence[str]) -> Sequence[str]:
        """Below its baseline, a level has every right to be slower."""
        level = self.baseline.level if self.baseline else None
        return lower[lower.index(level) + 1 :] if level in lower else lower

    def still_fails(self, smaller: Result, first: Result) -> bool:
        """Or else a slowdown would shrink until it barely shows, and its repro would be flaky."""
        now, before = smaller.verdict.evidence, first.verdict.evidence
        assert now and before
        ratio, earlier_ratio = (e.low or 0 for e in (now, before))
        excess, earlier_excess = ((e.actual or 0) - (e.expected or 0) for e in (now, before))
        is_as_slow = ratio >= min(0.9 * earlier_ratio, 1.5 * self.threshold)
        return is_as_slow and excess >= min(0.7 * earlier_excess, 3 * self.bar.floor_s)

    def remark(self) -> str:
        return self.equivalent and f"that graph has {self.equivalent}"

    def repro_values(self, result: Result, script: Callable[[Spec], str]) -> dict[str, Any]:
        spec, evidence = result.spec, result.verdict.evidence
        if (baseline := self.baseline_for(spec)) is None:
            limit = self.threshold * ((evidence and evidence.expected) or 0)
            return {"timing": {"compile_limit": round(max(self.bar.floor_s, limit), 2)}}
        python, environment = baseline.get("python"), baseline.environment
        timing = {
            "compile_limit": None,
            "baseline": f"with {self.equivalent}" if self.equivalent else str(baseline),
            "source": script(baseline),
            # A script also times the conversions around a call, which thin the ratio out.
            "limit": round((1 + self.threshold) / 2, 2),
            "is_elsewhere": (python, environment) != (spec.get("python"), spec.environment),
            "python": str(Path(python).expanduser().absolute()) if python else sys.executable,
            "environment": environment,
        }
        return {"timing": timing, "has_other_python": bool(python or spec.get("python"))}
