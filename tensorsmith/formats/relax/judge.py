"""Judging a Relax program's outputs, by the envelope of the ONNX graph that means the same."""

from dataclasses import replace

from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.judge import Judge
from tensorsmith.execute.runs import Runs
from tensorsmith.execute.symptom import gist
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.relax.program import RelaxProgram
from tensorsmith.oracles.numeric.compare import worst
from tensorsmith.oracles.numeric.oracle import Oracle
from tensorsmith.oracles.verdict import Verdict


class RelaxJudge(Judge):
    def __init__(self, runs: Runs) -> None:
        super().__init__(runs)
        assert isinstance(runs.program, RelaxProgram)
        if runs.standard:
            raise BadInput("--reference, --rtol and --atol are not for Relax programs")
        self.oracles = [Oracle(case) for case in runs.program.meanings]

    def verdict(self, outcome: Outcome, spec: Spec) -> Verdict:
        if outcome.status is not Status.RAN:
            return self.oracles[0].judge(replace(outcome, message=gist(outcome.message)))
        verdicts = []
        for number, (oracle, outputs) in enumerate(zip(self.oracles, outcome.outputs, strict=True)):
            verdict = oracle.judge(replace(outcome, outputs=(outputs,)), spec.precision)
            evidence = verdict.evidence and replace(verdict.evidence, input_set=number)
            verdicts.append(replace(verdict, evidence=evidence))
        return worst(verdicts)
