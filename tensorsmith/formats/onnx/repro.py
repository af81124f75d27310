"""A model's `repro.py`: a script that needs only the compiler, onnx and numpy."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.optimizer.evaluation import OPTIMISED_FILE
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.checks.sequence import InSequence
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.finding import Finding
from tensorsmith.formats.onnx.assertion import WRONG, assertion_of
from tensorsmith.formats.onnx.expectation import Expectation, expectations
from tensorsmith.formats.onnx.judge import judge_of
from tensorsmith.formats.onnx.literals import Arrays, model_source, model_text, raw_tensors
from tensorsmith.graphgen.containers import is_packed
from tensorsmith.graphgen.disk import Files, read_bytes
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.files.text import text_files
from tensorsmith.graphgen.onnx.graph import opsets_of
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.numeric.oracle import Oracle
from tensorsmith.oracles.verdict import Aspect, Kind, Verdict
from tensorsmith.triage.repro.folder import (
    Repro,
    inside,
    is_about_its_outputs,
    is_wrapped,
    limits_to_watch,
    marker_of,
)
from tensorsmith.triage.repro.rendering import render

TEMPLATES = Path(__file__).with_name("templates")
LARGEST_IN_A_DRAWING = 16 << 20  # bytes
MANUAL, MOST_LINKS = "https://onnx.ai/onnx/operators", 3


class OnnxRepro(Repro):
    def expected(self, result: Result, trial: Trial) -> tuple[list[list[Expectation]], Files]:
        """The right outputs for each input set, and the program as a CASE that has them."""
        wanted = expectations(trial, result)
        return wanted, judge_of(trial).case.files(
            [[y.expected for y in outputs] for outputs in wanted]
        )

    def text_files(self, program: Case) -> Files:
        return text_files(program)

    def files_with_outputs(self, program: Case) -> Files:
        return program.files(Oracle(program).expected)

    def drawings(self, folder: Path, wrong_output: str) -> list[object]:
        from tensorsmith.formats.onnx.drawing import draw  # only a report needs networkx

        drawings: list[object] = []
        with suppress(BadInput, DecodeError):
            for name in ("model.onnx", OPTIMISED_FILE):
                data = read_bytes(folder / name, LARGEST_IN_A_DRAWING)
                drawings.append(draw(onnx.ModelProto.FromString(data), wrong_output))
        return drawings if all(drawings) else []

    def draft_values(self, result: Result, trial: Trial) -> dict[str, Any]:
        assert isinstance(result.program, Case)
        links = ", ".join(_definitions(result.program.model))
        return {"authority": "the ONNX specification" + f" ({links})" * bool(links)}

    def spelled(self, program: Any, arrays: Arrays, needs_raw: bool) -> dict[str, Any]:
        """What a script needs to write the program out."""
        if program.path:
            return {"model_text": None, "constants": []}
        return model_source(program.as_written, arrays, needs_raw)

    def files(self, finding: Finding, result: Result, trial: Trial) -> Files:
        check, arrays, own = result.check, Arrays(), trial.program
        arrays.expect(y.dtype for outputs in result.outcome.outputs for y in outputs)
        wanted, its_files = self.expected(result, trial)
        other = ((check.equivalent and trial.equivalent(check.equivalent)) or trial).program
        files = {**its_files, **(inside("equivalent", other.files()) if check.equivalent else {})}

        needs_raw = _needs_raw_data(result, trial)

        def script(
            spec: Spec, case: Program, outputs: Sequence[Sequence[Expectation]], **more: Any
        ) -> str:
            compiler, evidence = compiler_of(spec), result.verdict.evidence
            is_short = _needs_one_call(result, case, outputs) and not (
                more or compiler.translation_level
            )
            asserted = evidence if is_short else None
            assertion = assertion_of(asserted, outputs[0], arrays.source) if asserted else []
            values = {
                "layout": "one_call.py.jinja" if is_short else "calls.py.jinja",
                "is_short": is_short,
                "hangs": result.outcome.status is Status.HANG,
                "only_imports": is_short and not evidence and result.outcome.stage == "import",
                "assertion": assertion,
                "marker": (marker := marker_of(result, WRONG)),
                "is_wrapped": is_wrapped(result.outcome, marker),
                "finding": finding,
                "spec": spec,
                "case": case,
                **self.spelled(case, arrays, needs_raw),
                "report": result.outcome.report,
                "model_file": "model.onnx" if case is own else "equivalent/model.onnx",
                "calls": _calls(case, () if is_short else outputs, arrays),
                "arrays": arrays,
                "check": bool(assertion if is_short else outputs),
                "aliasing": evidence is not None and evidence.aspect is Aspect.ALIASING,
                "watch": limits_to_watch(result, trial.workers),
                "entry_point": trial.workers.describe(spec).entry_point,
                "is_optimizer": trial.workers.describe(spec).is_optimizer,
                "environment": spec.repro_environment,
                "variables": compiler.opt_outs,
                "has_other_python": bool(spec.get("python") or result.spec.get("python")),
                **dict.fromkeys(("flaw", "timing", "as_baseline", "sequence")),
                **compiler.repro_values(spec, case, finding.fixed_by, arrays.source),
            }
            return render(
                f"{case.format}.py",
                compiler.templates,
                *compiler.shared_templates,
                TEMPLATES,
                **values | more,
            )

        def baseline(spec: Spec) -> str:
            plain = replace(finding, fixed_by=())
            return script(
                spec, other, (), finding=plain, as_baseline=True, own_model=other is not own
            )

        case, outputs = (own, []) if check.is_timed else (other, wanted)
        text = script(result.spec, case, outputs, **check.repro_values(result, baseline))
        stored = {"arrays.npz": arrays.npz()} if arrays.stored else {}
        for number, program in enumerate(check.earlier_programs()):
            if program.format == own.format:
                ran = Outcome(Status.RAN), Verdict(Kind.OK)
                alone = Result(program, result.spec, InSequence(), *ran)
                its = self.files(finding, alone, trial.of(program))
                files |= inside(f"earlier/{number:02}", its)
        return files | {"repro.py": text.encode()} | stored


def _definitions(model: onnx.ModelProto) -> list[str]:
    """Links to its standard operators in the versions that it uses, if they are few."""
    ops = dict.fromkeys(node.op_type for node in model.graph.node if not node.domain)
    opset = opsets_of(model).get("", 0)
    versions = {
        op: onnx.defs.get_schema(op, opset).since_version for op in ops if onnx.defs.has(op, opset)
    }
    links = [f"[{op}-{n}]({MANUAL}/onnx__{op}.html#{op.lower()}-{n})" for op, n in versions.items()]
    return links if len(links) <= MOST_LINKS else []


def _needs_raw_data(result: Result, trial: Trial) -> bool:
    """Unless the model that its text gives, which has typed fields, fails in just the same way."""
    case, is_quick = result.program, result.outcome.status in (Status.RAN, Status.ERROR)
    if not (
        isinstance(case, Case) and is_quick and result.check == NUMERIC and raw_tensors(case.model)
    ):
        return True
    if case.original or not (result.verdict.kind.is_finding and (text := model_text(case.model))):
        return True
    parsed = trial.of(Case(onnx.parser.parse_model(text), case.input_sets))
    return NUMERIC.test(parsed, result.spec).verdict.title != result.verdict.title


def _needs_one_call(
    result: Result, case: Program, outputs: Sequence[Sequence[Expectation]]
) -> bool:
    if len(case.input_sets) > 1 or result.outcome.violation or is_about_its_outputs(result.outcome):
        return False
    if (evidence := result.verdict.evidence) is None:
        return True
    wanted = [y.expected for its in outputs for y in its]
    is_numeric = not any(y.dtype.kind in "OUSc" or is_packed(y) for y in wanted)
    is_an_output = evidence.aspect is Aspect.COUNT or evidence.output in case.output_names
    return bool(outputs) and is_numeric and is_an_output


def _calls(case: Program, outputs: Sequence[Sequence[Expectation]], arrays: Arrays) -> list[Any]:
    """For each call, as source: its inputs, and each output's name, value and bounds."""

    def spelled(output: Expectation) -> list[str | None]:
        bounds = (None if a is None else arrays.source(np.asarray(a)) for a in output[2:])
        return [output.name, arrays.source(np.asanyarray(output.expected)), *bounds]

    return [
        (
            {name: arrays.source(inputs[name]) for name in case.input_names},
            list(map(spelled, outputs[number] if outputs else ())),
        )
        for number, inputs in enumerate(case.input_sets)
    ]
