"""Every rule in the registry, so that a new operator is tested without a new test."""

from collections import Counter, defaultdict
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
from tensorsmith.graphgen.onnx.cut import isolate
from tensorsmith.graphgen.onnx.dtypes import FLOAT32
from tensorsmith.graphgen.onnx.generate import OLDEST_OPSET, finish, generate
from tensorsmith.graphgen.onnx.graph import read_model
from tensorsmith.graphgen.onnx.registry import domain_of, family_of, generated_operators, operators
from tensorsmith.graphgen.onnx.schemas import NEWEST_OPSET, schema_of
from tensorsmith.graphgen.onnx.shapes.sizes import Term
from tensorsmith.graphgen.options import GraphOptions

seeded = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
seeds = st.integers(0, 2**32)


def opsets_of(op):
    schemas = {v: schema_of(op, v) for v in range(OLDEST_OPSET, NEWEST_OPSET + 1)}
    usable = [v for v, schema in schemas.items() if schema and not schema.is_deprecated]
    return usable[op == "Scan" :]  # its first version has a batch axis


WITH_A_RULE = [op for op in generated_operators() if operators()[op].rule]
IN_A_CHAIN = [op for op in generated_operators() if operators()[op].grow]


def assert_valid(case):
    checker.check_model(case.model, full_check=True)
    assert list(shape_faults(case)) == []


@pytest.mark.parametrize("op", WITH_A_RULE)
@settings(seeded, max_examples=8)
@given(seed=seeds)
def test_a_drawn_node_is_valid(op, seed):
    options = GraphOptions(nodes=2, ops=(op,), opset=Random(seed).choice(opsets_of(op)))
    case = generate(seed, 0, options)
    assert {node.op_type for node in case.model.graph.node} - {"Constant"} == {op.split(".")[-1]}
    assert_valid(case)


@pytest.mark.parametrize("op", IN_A_CHAIN)
def test_a_sequence_or_an_optional_leads_back_to_a_tensor(op):
    for index in range(6):
        case = generate(0, index, GraphOptions(nodes=6, ops=(op,), opset=21))
        assert case.node_count == 6 and op in {node.op_type for node in case.nodes}
        assert_valid(case)
        alone = isolate(case, len(case.model.graph.node) - 1)
        checker.check_model(alone.model, full_check=True)
        assert 2 <= alone.node_count <= 5


@pytest.mark.parametrize("op", WITH_A_RULE)
@settings(seeded, max_examples=2)
@given(seed=seeds)
def test_a_solved_node_is_valid(op, seed):
    rng = Random(seed)
    for _ in range(200):
        builder = Builder(rng, rng.choice(opsets_of(op)), GraphOptions())
        builder.remaining, builder.symbols.enabled = 1, False
        if operators()[op].needs_strings:
            builder.allow_strings()
        site = SolvedSite(builder, schema_of(op, builder.opset))
        with suppress(Reject), np.errstate(all="ignore"):
            builder.commit(site, site.solve(operators()[op].shapes(site)))
            break
    assert builder.draft.solves == 1
    assert [node.op for node in builder.draft.nodes] == [op]
    assert_valid(finish(builder))


# These only matter to 8-bit floats, or pick a precision for which runtimes have one kernel.
LEFT_AT_DEFAULT = {"round_mode", "saturate", "stash_type", "precision"}
# The specification is unclear on these, or the rule does not yet draw them.
LEFT_OUT = {
    "RoiAlign": ["mode"],
    "Upsample": ["mode"],
    "MaxUnpool": ["output_shape"],
    "LinearAttention": ["v_num_heads"],
    **dict.fromkeys(["Pack", "Unpack"], ("radix", "group_size")),
    **dict.fromkeys(["com.microsoft.Attention", "MultiHeadAttention"], ("mask_filter_value",)),
}


@pytest.mark.parametrize("op", [op for op in WITH_A_RULE if op not in ("If", "Loop")])
def test_every_attribute_and_optional_operand_is_used(op):
    schema = schema_of(op, opset := opsets_of(op)[-1])
    missing = (schema.attributes.keys() - LEFT_AT_DEFAULT) | set(schema.inputs)
    missing -= {"_", *LEFT_OUT.get(op, ())}
    for index in range(600):
        case = generate(0, index, GraphOptions(1, (op,), opset=opset, strings=True))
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


def test_at_least_195_standard_and_25_vendor_operators_are_generated():
    domains = Counter(map(domain_of, generated_operators()))
    assert domains[""] >= 195 and domains["com.microsoft"] >= 25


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
