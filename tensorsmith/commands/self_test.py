"""`doctor`'s proof that each part of tensorsmith works on a build, by a fault that it plants."""

from collections.abc import Callable
from typing import Any

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Outcome
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.commands.generate import Order, random_programs
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.format import format_named, format_of
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.graphgen import faults
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.verdict import Kind
from tensorsmith.triage.blame import blame, switches_of
from tensorsmith.triage.reduce.reducer import reducer_for
from tensorsmith.triage.reduce.same_bug import SameBug
from tensorsmith.triage.tester import Budget, Tester

SECONDS = 120.0  # for reducing and blame together
GENERATED = 3  # programs of each format


class Malfunction(Exception):
    """A part does not do its job."""


class Unprovable(Exception):
    """The build gives this part nothing to work on."""


def _spoilt(program: Program) -> Program:
    planted: Any = format_of(program).planted
    return planted.spoilt(program)


class FaultyWorkers(Workers):
    """Once `faulty` is set, that level gets a spoilt program, unless the guilty pass is off."""

    faulty: Spec | None = None
    guilty_pass: str | None = None

    def run(self, program: Program, spec: Spec, fresh: bool = False, **how: bool) -> Outcome:
        if self.faulty and (spec.name, spec.level) == (self.faulty.name, self.faulty.level):
            is_off = self.guilty_pass in spec.disabled
            program = program if is_off else _spoilt(program)
        return super().run(program, spec, fresh, **how)


class SelfTest:
    """`parts` says of each whether it works, or None if that could not be tried."""

    def __init__(self, spec: Spec, workers: FaultyWorkers) -> None:
        self.spec, self.workers, self.compiler = spec, workers, compiler_of(spec)
        self.parts: dict[str, bool | None] = {}
        self.reasons: dict[str, str] = {}

    def run(self) -> None:
        self._prove("generating", self._generate)
        chain = {"judging": self._judge, "screen": self._screen}
        chain |= {"reducing": self._reduce, "blame": self._blame}
        if self.compiler.options.screened(self.spec) == self.spec:
            del chain["screen"]
        self.parts |= dict.fromkeys(chain)
        for name, proof in chain.items():
            if not self._prove(name, proof) and name != "screen":  # the next needs its result
                break

    def _prove(self, name: str, proof: Callable[[], None]) -> bool:
        self.parts[name] = False
        with faults.collected() as noted:
            try:
                proof()
            except Unprovable as reason:
                self.parts[name], self.reasons[name] = None, str(reason)
            except (Malfunction, BadInput) as error:
                self.reasons[name] = str(error)
            except Exception as error:
                faults.note_error(f"proving {name}", error)
        if noted:
            self.parts[name], self.reasons[name] = False, noted[0].strip().splitlines()[-1]
        elif name not in self.reasons:
            self.parts[name] = True
        return bool(self.parts[name])

    def _generate(self) -> None:
        order = Order(GENERATED, 0, GraphOptions(), exact_nodes=False, invalid=False, backend=None)
        for format in self.compiler.formats:
            for program in random_programs(format, order, self.spec, self.workers):
                if flaw := format_of(program).flaw(program):
                    raise Malfunction(f"a generated {format} program is invalid: {flaw}")

    def _judge(self) -> None:
        """In the compiler's own format, since only that one's reducer depends on the build."""
        if self.spec.level and self.spec.level == self.compiler.translation_level:
            raise Unprovable(f"the level {self.spec.level} compiles nothing")
        modules: list[Any] = [format_named(name).planted for name in self.compiler.formats]
        if not any(modules):
            raise Unprovable("none of its formats has a fault to plant")
        self.program = [*filter(None, modules)][-1].PROGRAM
        for program in (self.program, _spoilt(self.program)):
            verdict = NUMERIC.test(Trial(program, self.workers), self.spec).verdict
            if not (verdict.kind is Kind.OK or (verdict.evidence and program is not self.program)):
                raise Unprovable(f"with no fault, {program.in_words()} is {verdict.kind}")
        switches = switches_of(self.spec, self.workers.describe(self.spec))
        enabled = (name for name in switches if name not in self.spec.disabled)
        self.workers.faulty, self.workers.guilty_pass = self.spec, next(enabled, None)
        self.failure = self._wrong(self.spec)

    def _screen(self) -> None:
        screened = self.compiler.options.screened(self.spec)
        if warnings := self.workers.warm_up(screened):
            raise Malfunction(" ".join(warnings))
        self.failure = self._wrong(screened)

    def _wrong(self, spec: Spec) -> Result:
        result = NUMERIC.test(Trial(self.program, self.workers), spec)
        if result.verdict.kind is not Kind.WRONG:
            raise Malfunction(f"a planted wrong result is {result.verdict.kind}")
        return result

    def _reduce(self) -> None:
        self.tester = Tester(self.workers, (), Budget(SECONDS))
        same_bug, evidence = SameBug(self.failure, self.tester), self.failure.verdict.evidence
        reducer = reducer_for(self.program, same_bug, self.tester, self.failure.spec)
        reducer.shrink_nodes(evidence.output if evidence else "")
        self.failure = same_bug.best
        if [each.op.lower() for each in reducer.best.operations] != ["abs"]:
            raise Malfunction(
                f"a fault planted in one operator is reduced to {reducer.best.in_words()}"
            )

    def _blame(self) -> None:
        culprit, guilty = blame(self.failure, self.tester), self.workers.guilty_pass
        if guilty not in culprit.fixed_by if guilty else not culprit.name.lower().endswith("abs"):
            raise Malfunction(f"a fault planted in {guilty or 'Abs'} is blamed on {culprit.name}")
