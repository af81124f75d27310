"""Traits of a reduced graph that a model from an exporter is unlikely to have.

The reducer takes away each of them that a bug can do without, so those that are left are needed.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from tensorsmith.formats.onnx.edits.size import STAND_INS
from tensorsmith.graphgen.errors import Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.accuracy import Reach
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.cut import Step, recorded
from tensorsmith.graphgen.onnx.dtypes import is_float, is_integer, name_of
from tensorsmith.graphgen.onnx.graph import all_nodes, read_model
from tensorsmith.graphgen.onnx.registry import lookup, structural_names

# What exporters and quantisers seldom write.
RARE_OPERATORS = {
    *("BitCast", "CenterCropPad", "GlobalLpPool", "Hardmax", "LpPool", "Mean"),
    *("MeanVarianceNormalization", "MelWeightMatrix", "ReduceLogSum", "Shrink"),
}
RARE_ATTRIBUTES = {
    *("activation_alpha", "activation_beta", "clip", "input_forget", "storage_order"),
    *("extrapolation_value", "keep_aspect_ratio_policy", "scan_input_axes", "scan_output_axes"),
    *("noop_with_empty_axes", "select_last_index"),
}
RARE_CHOICES = {"tf_crop_and_resize", "half_pixel_symmetric", "round_prefer_ceil"}
# A model computes its shapes and indices in 32 or 64 bits, and its layers in floats. Narrower
# integers are for quantised operators.
LAYERS = {"Erf", "Gemm", "MatMul", "PRelu", "Relu", "Resize"}
ARITHMETIC = {"Abs", "Add", "BitShift", "Div", "Mod", "Mul", "Pow", "Sign", "Sub"}
HUGE = 1 << 24  # float32 has no odd integers beyond it
MOST_AXES = 5  # those of a batch of volumes
FORMULA_NODES = 5  # a pattern with fewer may be met by chance
RESPELT = re.compile(r"operands are swapped|has no keepdims|is \d$")


@dataclass(frozen=True)
class _Reduced:
    case: Case
    steps: Sequence[Step]  # none, if the reference cannot follow the graph
    family: Collection[str]
    trigger: Sequence[tuple[str, str]]

    @property
    def sole_operator(self) -> str:
        """Among several, any one may only be feeding or reading the one that is at fault."""
        ops = {node.op_type for node in all_nodes(self.case.model.graph)} - {"Constant", *STAND_INS}
        return ops.pop() if len(ops) == 1 else ""


def _empty_tensor(bug: _Reduced) -> Iterator[str]:
    """Few models ever see one. The reducer leaves fed positions, which may empty a result."""
    positions = structural_names(read_model(bug.case.model).nodes)
    steps = bug.steps if set(positions).isdisjoint(bug.case.input_names) else ()
    results = [step.values[name].array for step in steps for name in step.node.outputs if name]
    if not all(array.size for array in (*bug.case.input_sets[0].values(), *results)):
        yield "an empty tensor"


def _huge_input(bug: _Reduced) -> Iterator[str]:
    """Activations are normalised, and indices are far smaller. A constant may be a mask."""
    positions = structural_names(read_model(bug.case.model).nodes)
    for name, array in bug.case.input_sets[0].items():
        is_data = name not in positions and (is_float(array.dtype) or is_integer(array.dtype))
        if is_data and not (np.abs(array.astype(np.float64)) < HUGE).all():
            yield "an input that is huge or not finite"


def _many_axes(bug: _Reduced) -> Iterator[str]:
    if any(array.ndim > MOST_AXES for array in bug.case.input_sets[0].values()):
        yield f"an input with over {MOST_AXES} axes"


def _rare_operator(bug: _Reduced) -> Iterator[str]:
    """Unless a common one of its family has the bug too."""
    if RARE_OPERATORS.issuperset([op := bug.sole_operator, *bug.family]):
        yield f"{op}, which exporters seldom write"


def _rare_attribute(bug: _Reduced) -> Iterator[str]:
    for node in read_model(bug.case.model).nodes:
        defaults = node.schema.defaults if node.schema else {}
        for name, value in node.attributes.items():
            if isinstance(value, str) and value in RARE_CHOICES:
                yield f"{value}, which exporters seldom write"
            elif name in RARE_ATTRIBUTES and value != defaults.get(name):
                yield f"{name}, which exporters seldom write"


def _integer_layer(bug: _Reduced) -> Iterator[str]:
    for step in bug.steps:
        op, first = step.node.op, next(iter(step.operands), None)
        if op == bug.sole_operator and first and is_integer(first.dtype):
            is_narrow = first.dtype.itemsize == 1
            if op in (ARITHMETIC if is_narrow else LAYERS):
                yield f"{op} on {name_of(first.dtype)}"


def _broadcasting_constant(bug: _Reduced) -> Iterator[str]:
    """A weight, a bias or an epsilon is broadcast to the data, and never the other way round."""
    for step in bug.steps:
        operands = list(filter(None, step.operands))
        data = [x.array.shape for x in operands if not x.literal]
        weights = [x.array.shape for x in operands if x.literal and is_float(x.dtype)]
        if data and lookup(step.node.op).accuracy.reach is Reach.ELEMENTWISE:
            with suppress(ValueError):  # an operator that takes them for each channel
                if np.broadcast_shapes(*data, *weights) != np.broadcast_shapes(*data):
                    yield "a constant that broadcasts the data"


def _near_miss(bug: _Reduced) -> Iterator[str]:
    """A pass fuses a formula that models use. One edit away from it is a formula that none does."""
    edits = (words for op, words in bug.trigger if "swapped" not in words or _is_ordered(op))
    if bug.case.node_count >= FORMULA_NODES and any(map(RESPELT.search, edits)):
        yield "a near miss of the formula that is fused"


def _is_ordered(op: str) -> bool:
    return not lookup(op).commutative


TRAITS: tuple[Callable[[_Reduced], Iterator[str]], ...] = (
    _empty_tensor,
    _huge_input,
    _many_axes,
    _rare_operator,
    _rare_attribute,
    _integer_layer,
    _broadcasting_constant,
    _near_miss,
)


def corners(case: Case, family: Collection[str], trigger: Sequence[tuple[str, str]]) -> list[str]:
    steps: list[Step] = []
    with suppress(Unevaluable, Unrunnable):
        steps = list(filter(None, recorded(case)))
    bug = _Reduced(case, steps, family, trigger)
    return list(dict.fromkeys(words for trait in TRAITS for words in trait(bug)))
