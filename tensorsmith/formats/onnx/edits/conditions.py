"""What a reduced graph has that its bug may need, in the specification's words."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import onnx

from tensorsmith.formats.onnx.edits.editor import Editor
from tensorsmith.formats.onnx.edits.nodes import (
    Edit,
    drop_attributes,
    drop_empty_names,
    fixed_defaults,
    static_shapes,
)
from tensorsmith.formats.onnx.edits.size import STAND_INS
from tensorsmith.formats.onnx.edits.triggers import set_operand
from tensorsmith.formats.onnx.edits.variations import convert
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.dtypes import Array, from_code, name_of
from tensorsmith.graphgen.onnx.graph import Node, opsets_of, read_model
from tensorsmith.graphgen.onnx.registry import structural, structural_names
from tensorsmith.graphgen.onnx.schemas import ML
from tensorsmith.triage.reduce.search import Impossible
from tensorsmith.wording import LONGEST_VALUE

USUAL = ("float32", "int64", "bool")
LATER_OPSET, ITS_IR_VERSION = 21, 10
COMMON = ("int32", "int8", "uint8")  # and so named only if another dtype passes


class Clause(NamedTuple):
    at: int | None  # the position of its node; None if it is about the whole graph
    words: str
    edit: Edit | None  # that takes it out
    is_presumed: bool = False


def clauses(case: Case) -> Iterator[Clause]:
    graph = read_model(case.model)
    leaves = {**graph.constants, **case.input_sets[0]}
    positions = structural_names(graph.nodes)
    data = leaves.keys() - positions
    dtypes = [leaves[name].dtype for node in graph.nodes for name in node.inputs if name in data]
    main = min(dtypes, key=lambda dtype: dtype.kind == "b", default=None)
    if not all(x.size for x in case.input_sets[0].values()):
        yield Clause(None, "empty", _fill, True)
    if main is not None:
        is_rare = main.name not in USUAL and not any(node.bodies for node in graph.nodes)
        is_usual = main == np.float32
        edit = partial(
            convert, old=name_of(main), new=np.dtype("float64" if is_usual else "float32")
        )
        yield Clause(None, name_of(main), edit, is_rare)
    dims = (dim for value in case.model.graph.input for dim in value.type.tensor_type.shape.dim)
    if not all(dim.HasField("dim_value") for dim in dims):
        yield from (Clause(None, "symbolic sizes", each, True) for each in static_shapes(case))
    elif (
        rank := max((leaves[name].ndim for name in data), default=0)
    ) > 2 and case.node_count <= 3:
        yield Clause(None, f"rank {rank}", partial(_first_slices, rank=rank))
    if (opset := opsets_of(case.model).get("", LATER_OPSET)) < LATER_OPSET:
        yield Clause(None, f"in opset {opset}", _in_a_later_opset)
    if case.model.functions:  # `graph` has their nodes in place of the calls
        yield Clause(None, "in a function", None, True)
        return
    for each in fixed_defaults(case):
        yield Clause(None, "an initializer that is an input too", each)
    for at, node in enumerate(node for node in graph.nodes if node.op != "Constant"):
        if "" in (*node.inputs[-1:], *node.outputs[-1:]):
            yield Clause(at, "an empty last name", partial(drop_empty_names, position=at))
        if node.schema and node.op not in STAND_INS:
            for name, words in _attributes(node):
                edit = partial(drop_attributes, position=at, names=[name])
                # ai.onnx.ml calls a model's weights optional.
                is_setting = node.schema.domain != ML or isinstance(node.attributes[name], str)
                yield Clause(at, words, edit, is_setting)
            yield from _operands(at, node, leaves, case, main)
            yield from (Clause(at, f"output {name}", None, True) for name in _results(node, case))


def _attributes(node: Node) -> Iterator[tuple[str, str]]:
    """Those that it could have left out, and the dtype that it converts to."""
    is_standard = not node.domain and onnx.defs.has(node.op, node.opset)
    known = onnx.defs.get_schema(node.op, node.opset).attributes if is_standard else {}
    for name, value in node.attributes.items():
        if name in ("to", "dtype", "output_dtype") and isinstance(value, int) and value:
            yield name, f"{name}={name_of(from_code(value))}"
        elif not (name in known and known[name].required):
            yield name, _named(name, _value_in_words(value))


def _results(node: Node, case: Case) -> list[str]:
    """The optional ones that are in use, after the first."""
    if node.domain or not onnx.defs.has(node.op, node.opset):
        return []
    used = {*case.output_names, *(name for each in case.nodes for name in each.input)} - {""}
    formals = onnx.defs.get_schema(node.op, node.opset).outputs
    return [
        formal.name
        for formal, name in zip(formals[1:], node.outputs[1:], strict=False)
        if name in used and formal.option == onnx.defs.OpSchema.FormalParameterOption.Optional
    ]


def _named(name: str, value: str) -> str:
    return f"{name}={value}" if 0 < len(value) <= LONGEST_VALUE else name


def _value_in_words(value: Any) -> str:
    if isinstance(value, list):
        items = [*map(_value_in_words, value)]
        return f"[{','.join(items)}]" if all(items) else ""
    if isinstance(value, float):
        return f"{value:.3g}"
    return str(value) if isinstance(value, int | str) else ""


def _operands(
    at: int, node: Node, leaves: dict[str, Array], case: Case, main: np.dtype | None
) -> Iterator[Clause]:
    assert node.schema
    for slot, formal in enumerate(node.schema.inputs[1:], 1):
        if not (name := "".join(node.inputs[slot : slot + 1])):
            yield Clause(at, f"no {formal}", partial(_give_neutral, at=at, slot=slot, node=node))
            continue
        x, is_position = leaves.get(name), slot in structural(node)
        is_fixed = is_position and x is not None and x.dtype == np.int64
        text = _value_in_words(x.tolist()) if x is not None and is_fixed and x.size < 9 else ""
        words = _named(formal, "" if name in case.input_sets[0] else text)
        yield Clause(at, words, partial(_leave_out, at=at, slot=slot))
        if x is None:
            source = next((each.op_type for each in case.nodes if name in each.output), "")
            if source and node.inputs[0] in leaves and formal not in ("B", "Y"):
                yield Clause(at, f"{formal} from {source}", None, True)
            continue
        is_unusual = x.dtype.name not in USUAL and x.dtype.kind != "O"
        if is_unusual and (x.dtype != main or (is_position and x.dtype == np.int32)):
            allowed = node.schema.allowed[node.schema.input_type(slot)]
            for usual in [d for d in map(np.dtype, (*USUAL, "uint8")) if d in allowed][:1]:
                edit = partial(set_operand, position=at, slot=slot, array=x.astype(usual))
                yield Clause(at, f"{x.dtype.name} {formal}", edit, x.dtype.name not in COMMON)
        if not is_position and x.ndim > 1:
            yield Clause(at, f"{formal} of rank {x.ndim}", partial(_as_a_vector, at=at, slot=slot))
        if name in case.input_sets[0]:
            edit = partial(_make_constant, at=at, slot=slot, array=x)
            yield Clause(at, f"non-constant {formal}", edit)


def _fill(editor: Editor) -> None:
    editor.input_sets = editor.input_sets[:1]
    for leaf, array in editor.leaves().items():
        if not array.size and not leaf.is_initializer():
            editor.assign(leaf, np.ones([size or 1 for size in array.shape], array.dtype))


def _first_slices(editor: Editor, rank: int) -> None:
    editor.input_sets = editor.input_sets[:1]
    for leaf, array in editor.leaves().items():
        if array.ndim == rank and len(array):
            editor.assign(leaf, array[0])


def _in_a_later_opset(editor: Editor) -> None:
    editor.model.opset_imports[""] = LATER_OPSET
    editor.model.ir_version = max(editor.model.ir_version, ITS_IR_VERSION)
    editor.results_change()


def _as_a_vector(editor: Editor, at: int, slot: int) -> None:
    """Of an operand that is broadcast to the first: as long as that one's last axis."""
    first, own = (editor.nodes[at].inputs[each] for each in (0, slot))
    if first is None or own is None:
        raise Impossible
    x, y = editor.recorded(first)[0], editor.recorded(own)[0]
    if x.shape == y.shape or not (x.ndim and y.size):
        raise Impossible
    editor.input_sets = editor.input_sets[:1]
    editor.assign(own, np.resize(y, x.shape[-1:]))


def _leave_out(editor: Editor, at: int, slot: int) -> None:
    if slot == len((node := editor.nodes[at]).inputs) - 1:
        node.resize_inputs(slot)
    else:
        node.replace_input_with(slot, None)
    editor.results_change()


def _make_constant(editor: Editor, at: int, slot: int, array: Array) -> None:
    if len(editor.graph.inputs) == 1:  # all of it could then be folded
        raise Impossible
    set_operand(editor, at, slot, array)


def _give_neutral(editor: Editor, at: int, slot: int, node: Node) -> None:
    """An operand that is left out gets the value that stands for it."""
    schema, own = node.schema, editor.nodes[at]
    assert schema
    typed = [
        *((schema.input_type(n), value) for n, value in enumerate(own.inputs) if value),
        *((schema.output_type(n), value) for n, value in enumerate(own.outputs)),
    ]
    alike = next((value for its, value in typed if its == schema.input_type(slot)), None)
    if alike is None:
        raise Impossible
    dtype, formal = editor.recorded(alike)[0].dtype, schema.inputs[slot]
    if formal in ("min", "max") and dtype.kind in "fiu":
        limits = np.finfo(dtype) if dtype.kind == "f" else np.iinfo(dtype)
        value = getattr(limits, formal)
    elif formal.endswith(("zero_point", "constant_value")):
        value = 0
    else:
        raise Impossible
    own.resize_inputs(max(len(own.inputs), slot + 1))
    set_operand(editor, at, slot, np.asarray(value, dtype))
