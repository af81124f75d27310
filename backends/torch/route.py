"""How a program reaches torch.compile: as source, and only once eager has accepted that source.

A failure to translate a graph, or to run anything eagerly, is a refusal and never a finding.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import onnx

from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.torch.translation import Untranslatable, translate
from tensorsmith.graphgen import faults
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.torch.program.archive import PROGRAM_FILE
from tensorsmith.oracles.torch.observation import Observation

# Runs a program with its constants on the case's inputs.
Submit = Callable[[Spec, bytes, Sequence[np.ndarray]], Outcome]


def run_program(
    spec: Spec, submit: Callable[[Spec], Outcome], run: Callable[[Spec], Outcome]
) -> Outcome:
    """The outputs are two observations: the SPEC's, then eager's, which need only be `run`."""
    eager = (submit if spec.level == "eager" else run)(spec.at("eager"))
    if eager.status is not Status.RAN:
        return replace(eager, status=Status.REFUSED, report={"fails_in_eager": True})
    if spec.level == "eager":
        return replace(eager, outputs=eager.outputs * 2)
    no_gradients = Observation.decoded(eager.outputs[0]).backward_error
    outcome = submit(spec.with_key("grad", "false") if no_gradients else spec)
    if outcome.status is Status.ERROR and no_gradients and no_gradients[:40] in outcome.message:
        # AOTAutograd traces the backward pass whether or not it is ever run.
        outcome = replace(outcome, status=Status.REFUSED)
    outputs = outcome.outputs and outcome.outputs + eager.outputs
    return replace(outcome, outputs=outputs, cpu_s=outcome.cpu_s + eager.cpu_s)


def run_with_eager(
    spec: Spec, submit: Callable[[Spec], Outcome], run: Callable[[Spec], Outcome]
) -> Outcome:
    """Where one process makes both observations. Only if it is lost must eager be asked alone."""
    outcome = submit(spec)
    if outcome.status in (Status.CRASH, Status.HANG):
        eager = run_program(spec.at("eager"), run, run)
        return outcome if eager.status is Status.RAN else eager
    return outcome


def without_the_programs_details(failure: Outcome) -> Outcome:
    """Its own functions have other names after each edit, and dynamo's those of their lines."""
    frames = tuple(each for each in failure.frames if not each.startswith(f"{PROGRAM_FILE}:"))
    return replace(failure, frames=frames)


def run_translated(case: Case, spec: Spec, submit: Submit) -> Outcome:
    try:
        translation = translate(case.model, spec.listed("spelling"))
    except Untranslatable as error:
        return Outcome(Status.REFUSED, message=str(error), stage="import")
    except Exception as error:
        faults.note_error("translating a graph to torch", error)
        message = f"the translation to torch failed: {type(error).__name__}: {error}"
        return Outcome(Status.REFUSED, message=message, stage="import")
    source = translation.source.encode()
    eager = submit(spec.at("eager"), source, translation.constants)
    if eager.status is not Status.RAN:
        return replace(eager, status=Status.REFUSED, message=f"in eager mode: {eager.message}")
    if mismatch := _mismatch(case, eager):
        return Outcome(Status.REFUSED, message=f"in eager mode: {mismatch}", cpu_s=eager.cpu_s)
    if spec.level == "eager":
        return eager
    outcome = submit(spec, source, translation.constants)
    return replace(outcome, cpu_s=outcome.cpu_s + eager.cpu_s)


def _mismatch(case: Case, outcome: Outcome) -> str:
    """How the outputs differ from what the model declares, if they do."""
    for outputs in outcome.outputs:
        for declared, array in zip(case.model.graph.output, outputs, strict=True):
            kind = declared.type.tensor_type
            if array.dtype != onnx.helper.tensor_dtype_to_np_dtype(kind.elem_type):
                return f"{declared.name} is of {array.dtype}, against the model's declaration"
            dims = kind.shape.dim
            fits = len(dims) == array.ndim and all(
                not dim.HasField("dim_value") or dim.dim_value in (size, -1)
                for dim, size in zip(dims, array.shape, strict=True)
            )
            if kind.HasField("shape") and not fits:
                return f"{declared.name} has shape {array.shape}, against the model's declaration"
    return ""
