"""A Relax program's `repro.py`: a script that needs only TVM and numpy."""

import re
from typing import Any

import numpy as np

from tensorsmith.backends.outcome import Status
from tensorsmith.backends.tvm.script import split
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.formats.onnx.expectation import Expectation, by_the_envelope
from tensorsmith.formats.onnx.literals import Arrays
from tensorsmith.formats.onnx.repro import OnnxRepro
from tensorsmith.formats.relax import stand_in
from tensorsmith.formats.relax.judge import RelaxJudge
from tensorsmith.graphgen.disk import Files
from tensorsmith.graphgen.relax.program import MODULE_FILE

# The script has these imports itself, and one from the future could only come first.
DROPPED = re.compile(
    r"^(# )?from (tvm\.script import (ir as I|relax as R|tirx as T)|__future__ import \w+)\n",
    re.MULTILINE,
)


class RelaxRepro(OnnxRepro):
    """Like a model, it takes and gives arrays, so its script has the same layouts."""

    source_file = MODULE_FILE

    def expected(self, result: Result, trial: Trial) -> tuple[list[list[Expectation]], Files]:
        judge = trial.judge
        assert isinstance(judge, RelaxJudge)
        judge.admit(result.spec)
        wanted = [by_the_envelope(oracle, result)[0] for oracle in judge.oracles]
        if judge.gap:
            ran = result.outcome.outputs if result.outcome.status is Status.RAN else ()
            wanted = [
                _with_gaps(judge, result, k, wanted[k] if wanted else []) for k in range(len(ran))
            ]
        return wanted, trial.program.files()

    def draft_values(self, result: Result, trial: Trial) -> dict[str, Any]:
        judge = trial.judge
        assert isinstance(judge, RelaxJudge)
        judge.admit(result.spec)
        authority = "the definitions of its operators"
        authority += " and by its result at LLVM's `opt-level` 0" * bool(judge.gap)
        return {"authority": authority, "noun": "Relax module"}

    def spelled(self, program: Any, arrays: Arrays, needs_raw: bool) -> dict[str, Any]:
        header, module = split(program.serialized.decode())
        if "TypeVar(" in header:  # Python cannot evaluate every annotation that has one
            text = repr(module) if "'''" in module else f"r'''\n{module}\n'''"
            module = f"{program.outline.module.name} = tvm.script.from_source({text}, globals())"
        return {"model_text": DROPPED.sub("", f"{header}\n{module}").strip(), "constants": []}


def _with_gaps(
    judge: RelaxJudge, result: Result, number: int, known: list[Expectation]
) -> list[Expectation]:
    """An output with no reference is held to the stand-in's, if that is what it fails."""
    outputs, evidence = result.outcome.outputs[number], result.verdict.evidence
    wanted, gaps = {each.name: each for each in known}, judge.gaps(number, len(outputs))
    for place, (name, gap) in enumerate(gaps.items()):
        if gap and evidence and (evidence.input_set, evidence.output) == (number, name):
            theirs = judge.runs.outcome(judge.stand_in(result.spec)).outputs[number][place]
            bounds = stand_in.bounds_of(theirs, judge.program, result.spec)
            low = np.where(bounds.judged, bounds.low, -np.inf)
            wanted[name] = Expectation(
                name, theirs, low, np.where(bounds.judged, bounds.high, np.inf)
            )
        elif gap:
            anything = np.full(outputs[place].shape, np.inf)
            wanted[name] = Expectation(name, outputs[place], -anything, anything)
    return [wanted[name] for name in gaps]
