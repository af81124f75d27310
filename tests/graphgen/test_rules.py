"""Every rule in the registry, so that a new operator is tested without a new test."""

from collections import defaultdict
from contextlib import suppress
from random import Random

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from onnx import checker, defs

from benchmarks.generation import shape_faults
from tensorsmith.graphgen.onnx.building.builder import Builder
from tensorsmith.graphgen.onnx.building.solved import SolvedSite
from tensorsmith.graphgen.onnx.context import Operand, Reject
from tensorsmith.graphgen.onnx.dtypes import FLOAT32
from tensorsmith.graphgen.onnx.generate import OLDEST_OPSET, finish, generate
from tensorsmith.graphgen.onnx.graph import read_model
from tensorsmith.graphgen.onnx.registry import family_of, generated_operators, operators
from tensorsmith.graphgen.onnx.schemas import NEWEST_OPSET, schema_of
from tensorsmith.graphgen.onnx.shapes.sizes import Term
from tensorsmith.graphgen.options import GraphOptions

seeded = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
seeds = st.integers(0, 2**32)


def opsets_of(op):
    schemas = {v: schema_of(op, v) for v in range(OLDEST_OPSET, NEWEST_OPSET + 1)}
    return [v for v, schema in schemas.items() if schema and any(schema.allowed.values())]


def assert_valid(case):
    checker.check_model(case.model, full_check=True)
    assert list(shape_faults(case)) == []


@pytest.mark.parametrize("op", generated_operators())
@settings(seeded, max_examples=8)
@given(seed=seeds)
def test_a_drawn_node_is_valid(op, seed):
    options = GraphOptions(nodes=2, ops=(op,), opset=Random(seed).choice(opsets_of(op)))
    case = generate(seed, 0, options)
    assert {node.op_type for node in case.model.graph.node} - {"Constant"} == {op}
    assert_valid(case)


@pytest.mark.parametrize("op", generated_operators())
@settings(seeded, max_examples=2)
@given(seed=seeds)
def test_a_solved_node_is_valid(op, seed):
    rng = Random(seed)
    for _ in range(200):
        builder = Builder(rng, rng.choice(opsets_of(op)), GraphOptions())
        builder.remaining, builder.symbols.enabled = 1, False
        site = SolvedSite(builder, schema_of(op, builder.opset))
        with suppress(Reject), np.errstate(all="ignore"):
            builder.commit(site, site.solve(operators()[op].shapes(site)))
            break
    assert builder.draft.solves == 1
    assert [node.op for node in builder.draft.nodes] == [op]
    assert_valid(finish(builder))


# These only matter to 8-bit floats, or pick a precision for which runtimes have one kernel.
LEFT_AT_DEFAULT = {"round_mode", "saturate", "stash_type", "precision"}


@pytest.mark.parametrize("op", [op for op in generated_operators() if op not in ("If", "Loop")])
def test_every_attribute_and_optional_operand_is_used(op):
    schema = schema_of(op, NEWEST_OPSET)
    missing = (schema.attributes.keys() - LEFT_AT_DEFAULT) | set(schema.inputs)
    for index in range(600):
        case = generate(0, index, GraphOptions(nodes=1, ops=(op,), opset=NEWEST_OPSET))
        (node,) = read_model(case.model).nodes
        missing -= {name for name, given in zip(schema.inputs, node.inputs, strict=False) if given}
        missing -= {
            name
            for name, value in node.attributes.items()
            if name not in schema.defaults or value != schema.defaults[name]
        }
        if not missing:
            break
    assert not missing


def test_at_least_150_operators_are_generated():
    assert len(generated_operators()) >= 150


def test_every_standard_operator_has_an_error_class_or_a_body():
    names = {schema.name for schema in defs.get_all_schemas() if not schema.domain}
    covered = operators().keys() | {"Constant"}
    assert [op for op in names - covered if not schema_of(op, NEWEST_OPSET).has_body] == []


@pytest.mark.parametrize(
    "family",
    [
        "AveragePool LpPool MaxPool",
        "GlobalAveragePool GlobalLpPool GlobalMaxPool",
        "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin "
        "ReduceProd ReduceSumSquare ReduceSum",
        "ArgMax ArgMin",
        "CumSum CumProd",
        "Softmax LogSoftmax Hardmax",
        "Max Min Mean Sum",
        "Add Sub Mul Div",
        "Less LessOrEqual Greater GreaterOrEqual Equal",
        "And Or Xor",
        "BitwiseAnd BitwiseOr BitwiseXor",
    ],
)
def test_a_family_keeps_the_order_that_decides_finding_ids(family):
    members = tuple(family.split())
    assert {family_of(op)[: len(members)] for op in members} == {members}


def test_z3_fits_nodes_of_many_kinds_and_sizes_to_a_given_shape():
    sizes = defaultdict(set)
    for seed in range(60):
        builder = Builder(Random(seed), 21, GraphOptions())
        builder.remaining = 1
        with np.errstate(all="ignore"):
            value = builder.fit(Operand([2, 6, 5, 7], FLOAT32), [])
        if value is not None:
            assert value.array.shape == (2, 6, 5, 7)
            (node,) = builder.draft.nodes
            sizes[node.op].update(builder.draft.values[node.inputs[0]].array.shape)
    assert len(sizes) >= 12
    assert len(set().union(*sizes.values())) >= 10


def test_a_rule_cannot_branch_on_an_unknown_size():
    with pytest.raises(TypeError, match="not known yet"):
        bool(Term("n") == 1)
