"""Judging a Relax program's outputs, by the envelope of the ONNX graph that means the same."""

import re
from dataclasses import replace
from functools import cached_property

import numpy as np

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.judge import Judge
from tensorsmith.execute.runs import Runs
from tensorsmith.execute.symptom import gist
from tensorsmith.formats.relax import stand_in
from tensorsmith.formats.relax.reading import as_read
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.relax.gaps import Gap, gap_in
from tensorsmith.graphgen.relax.program import RelaxProgram
from tensorsmith.oracles.numeric.compare import worst
from tensorsmith.oracles.numeric.oracle import Oracle
from tensorsmith.oracles.verdict import Kind, Verdict

UNREAD = Gap(("a statement of the module",))
IN_PLACE = re.compile(r"\bcall_(tir_inplace|inplace_packed)\(")
MISSING_FUNCTION = re.compile(r"Cannot find (?:ffi::Function|PackedFunc) (\S+) in")


class RelaxJudge(Judge):
    """An output that follows a part with no meaning is only compared with a stand-in's."""

    def __init__(self, runs: Runs) -> None:
        super().__init__(runs)
        assert isinstance(runs.program, RelaxProgram)
        if runs.standard:
            raise BadInput("--reference, --rtol and --atol are not for Relax programs")
        self.program, self._is_read = runs.program, False

    def admit(self, spec: Spec) -> None:
        if not self._is_read and RelaxProgram.format in compiler_of(spec).formats:
            self.program, self._is_read = as_read(self.program, self.runs.workers, spec), True

    @cached_property
    def oracles(self) -> list[Oracle]:
        """For each input set, of the outputs that have a meaning."""
        return [Oracle(case) for case in self.program.meanings] if self.program.has_tree else []

    @cached_property
    def gap(self) -> Gap | None:
        """All that the reference lacks."""
        if not self.program.has_tree:
            return UNREAD
        values = [*self.program.results, *(frame.scope for frame in self.program.frames)]
        return gap_in([[*each.values()] for each in values])

    def verdict(self, outcome: Outcome, spec: Spec) -> Verdict:
        self.admit(spec)
        if outcome.violation.startswith("input ") and IN_PLACE.search(self.program.source):
            outcome = replace(outcome, violation="")
        if name := self._missing_function(outcome):
            note = "register it in the file, before the module"
            return Verdict(Kind.UNSUPPORTED, f"this build has no packed function {name}", note=note)
        if outcome.status is not Status.RAN or outcome.violation:
            return self._without_outputs(replace(outcome, message=gist(outcome.message)), spec)
        verdicts = []
        for number, outputs in enumerate(outcome.outputs):
            if self.gap:
                verdict = self._with_gaps(outcome, number, spec)
            else:
                verdict = self._by_the_reference(outcome, number, outputs, spec)
            evidence = verdict.evidence and replace(verdict.evidence, input_set=number)
            verdicts.append(replace(verdict, evidence=evidence))
        verdict = worst(verdicts)
        if not self.gap:
            return verdict
        return replace(verdict, note=next(x.note for x in verdicts if x.kind is verdict.kind))

    def _by_the_reference(
        self, outcome: Outcome, number: int, outputs: tuple[np.ndarray, ...], spec: Spec
    ) -> Verdict:
        return self.oracles[number].judge(replace(outcome, outputs=(outputs,)), spec.precision)

    def _missing_function(self, outcome: Outcome) -> str | None:
        """One that the user's module calls by name. One that a pass brought in is TVM's bug."""
        if not (found := MISSING_FUNCTION.search(outcome.message)) or self.program.is_own:
            return None
        return (
            found[1] if re.search(f"['\"]{re.escape(found[1])}['\"]", self.program.source) else None
        )

    def _without_outputs(self, outcome: Outcome, spec: Spec) -> Verdict:
        if not self._is_read:
            return Verdict(Kind.UNSUPPORTED, outcome.message)
        verdict = (self.oracles or [stand_in.NO_ORACLE])[0].judge(outcome)
        if not (self.gap and verdict.kind.is_finding and outcome.stage == "run"):
            return verdict
        if self.gap.doubts:
            note = f"the inputs may not suit the module: {self.gap.doubts[0]}"
        elif self.runs.outcome(other := self.stand_in(spec)).status is not Status.RAN:
            note = f"{stand_in.lack(self.gap)}, and {other} does not run it either"
        else:
            return verdict
        return Verdict(Kind.UNDECIDED, verdict.title, note=note)

    def stand_in(self, spec: Spec) -> Spec:
        """The same build, with no pass and no optimisation by LLVM."""
        return self.runs.workers.control(spec).at("o0")

    def gaps(self, number: int, count: int) -> dict[str, Gap | None]:
        """For each of the `count` outputs of a call. A gap may turn out to be a tuple."""
        results = self.program.results[number] if self.program.has_tree else {}
        if len(results) == count or (results and not gap_in([*results.values()])):
            return {name: gap_in(y) for name, y in results.items()}
        return {f"result {place}": self.gap for place in range(count)}

    def _with_gaps(self, outcome: Outcome, number: int, spec: Spec) -> Verdict:
        outputs = outcome.outputs[number]
        gaps = self.gaps(number, len(outputs))
        if not (gap := gap_in([*gaps.values()])):
            return self._by_the_reference(outcome, number, outputs, spec)
        actual = dict(zip(gaps, outputs, strict=True))
        known = tuple(y for name, y in actual.items() if not gaps[name])
        own = Verdict(Kind.UNDECIDED, "nothing to compare with")
        if known:
            own = self._by_the_reference(outcome, number, known, spec)
        share = own.share_judged * sum(map(np.size, known)) / (sum(map(np.size, outputs)) or 1)
        if own.kind in (Kind.WRONG, Kind.SPECIAL):
            return replace(own, judged=share)
        unchecked = {name: its for name, its in gaps.items() if its}
        note = f"{stand_in.lack(gap)}, so {stand_in.listed([*unchecked])} went unchecked"
        theirs = self.runs.outcome(other := self.stand_in(spec)) if spec.level != "o0" else None
        if theirs is None or theirs.status is not Status.RAN:
            return replace(own, note=f"{note}, with nothing to stand in", judged=share)
        verdict = stand_in.compared(actual, theirs.outputs[number], unchecked, self.program, spec)
        notes = [f"{note}, but for a comparison with {other}", verdict.note]
        return replace(verdict, note="; ".join(filter(None, notes)), judged=share)
