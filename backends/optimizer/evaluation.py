"""From an optimised model to outputs, by our reference, so that no runtime's bug has a part."""

import re
from dataclasses import replace

import numpy as np
import onnx

from tensorsmith.backends.optimizer.driver import OPTIMISED
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.graphgen.containers import packed
from tensorsmith.graphgen.disk import one_line
from tensorsmith.graphgen.errors import BadInput, Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.files.checking import flaw
from tensorsmith.graphgen.onnx.graph import declared_shape, fits, read_model
from tensorsmith.graphgen.onnx.quirks import QUIRKS
from tensorsmith.graphgen.onnx.reference.limited import Limited
from tensorsmith.graphgen.program import Program

OPTIMISED_FILE = "optimised.onnx"
SIGNATURE = re.compile(r"the optimised model (has other|takes an input)")


def evaluated(outcome: Outcome, program: Program, may_drop_inputs: bool = False) -> Outcome:
    """With the outputs of the optimised model in its place, if the outcome is an optimiser's."""
    if not outcome.report.get(OPTIMISED):
        return outcome
    assert isinstance(program, Case)
    data = outcome.outputs[0][0].tobytes()
    optimised = Case(onnx.ModelProto.FromString(data), program.input_sets)
    outcome = replace(outcome, outputs=(), files={OPTIMISED_FILE: data})

    def failed(words: str, status: Status = Status.ERROR, stage: str = "check") -> Outcome:
        return replace(outcome, status=status, message=f"the optimised model {words}", stage=stage)

    if words := _flaw(optimised.model, program):
        return failed(f"is not valid: {words}")
    if words := _change_of_signature(program, optimised, may_drop_inputs):
        return replace(
            failed(words), detail=f"before: {_signature(program)}\nafter:  {_signature(optimised)}"
        )
    fed = [{name: its[name] for name in optimised.input_names} for its in program.input_sets]
    try:
        with np.errstate(all="ignore"):
            graph = read_model(optimised.model)
            outputs = tuple(tuple(map(packed, Limited().run(graph, x))) for x in fed)
    except Unevaluable as error:
        return failed(f"has no reference: {one_line(error)}", Status.REFUSED)
    except (Unrunnable, BadInput) as error:
        return failed(f"cannot be run: {one_line(error)}", stage="run")
    return replace(outcome, outputs=outputs)


def _flaw(optimised: onnx.ModelProto, given: Case) -> str | None:
    """It may keep the quirks of the file that it was given. They are removed, in place."""
    for name in given.original.quirks if given.original else ():
        QUIRKS[name].remove(optimised)
    return flaw(optimised) and flaw(optimised, is_lenient=bool(flaw(given.model)))


def with_shapes_checked(outcome: Outcome, program: Program) -> Outcome:
    """As `evaluated`, but a shape that it states for an inner tensor must be right too."""
    checked = evaluated(outcome, program)
    if OPTIMISED_FILE not in checked.files:
        return checked
    model = onnx.ModelProto.FromString(checked.files[OPTIMISED_FILE])
    stated = {v.name: declared_shape(v.type) for v in model.graph.value_info}
    shapes = {name: shape for name, shape in stated.items() if shape is not None}
    del model.graph.output[:]
    model.graph.output.extend(v for v in model.graph.value_info if v.name in shapes)
    try:
        with np.errstate(all="ignore"):
            values = Limited().run(read_model(model), program.input_sets[0])
    except (Unevaluable, Unrunnable):
        return checked
    for (name, shape), value in zip(shapes.items(), values, strict=True):
        if not fits(value.shape, shape):
            words = f"the inferred shape of {name} is {shape}, but it has {list(value.shape)}"
            report = {"misinferred": (name, list(value.shape))}
            return replace(
                checked, status=Status.ERROR, message=words, stage="check", report=report
            )
    return checked


def _signature(case: Case) -> str:
    inputs = (x for x in case.model.graph.input if x.name in case.input_names)
    typed = ", ".join(onnx.helper.printable_value_info(x).removeprefix("%") for x in inputs)
    return f"({typed}) => ({', '.join(case.output_names)})"


def _change_of_signature(original: Case, optimised: Case, may_drop_inputs: bool) -> str:
    """Whatever could be fed to the original must still be taken. Outputs are judged by value."""
    if optimised.output_names != original.output_names:
        return "has other outputs"
    kept = [x for x in original.input_names if x in optimised.input_names or not may_drop_inputs]
    if optimised.input_names != kept:
        return "has other inputs"
    before, after = ({x.name: x.type for x in c.model.graph.input} for c in (original, optimised))
    for name in kept:
        if before[name].tensor_type.elem_type != after[name].tensor_type.elem_type:
            return "takes an input of another dtype"
        old, new = declared_shape(before[name]), declared_shape(after[name])
        if new is not None and (old is None or not fits(old, new)):
            return "takes an input of another shape"
    return ""
