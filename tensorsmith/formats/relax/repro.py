"""A Relax program's `repro.py`: a script that needs only TVM and numpy."""

from typing import Any

from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.formats.onnx.expectation import Expectation, by_the_envelope
from tensorsmith.formats.onnx.literals import Arrays
from tensorsmith.formats.onnx.repro import OnnxRepro
from tensorsmith.formats.relax.judge import RelaxJudge
from tensorsmith.graphgen.disk import Files
from tensorsmith.graphgen.relax.program import MODULE_FILE
from tensorsmith.graphgen.relax.syntax import DECORATOR


class RelaxRepro(OnnxRepro):
    """Like a model, it takes and gives arrays, so its script has the same layouts."""

    source_file = MODULE_FILE

    def expected(self, result: Result, trial: Trial) -> tuple[list[list[Expectation]], Files]:
        assert isinstance(trial.judge, RelaxJudge)
        wanted = [by_the_envelope(oracle, result)[0] for oracle in trial.judge.oracles]
        return wanted, trial.program.files()

    def draft_values(self, result: Result, trial: Trial) -> dict[str, Any]:
        return {"authority": "the definitions of its operators", "noun": "Relax module"}

    def spelled(self, program: Any, arrays: Arrays, needs_raw: bool) -> dict[str, Any]:
        text = program.source[program.source.index(DECORATOR) :].rstrip()
        return {"model_text": text, "constants": []}
