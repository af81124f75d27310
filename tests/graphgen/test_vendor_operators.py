"""ONNX Runtime's own operators: our schemas and kernels against ONNX Runtime itself."""

from random import Random

import onnx
import pytest
from onnxruntime.capi._pybind_state import get_all_operator_schema

from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.commands.ops import never_generated
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.trial import Trial
from tensorsmith.graphgen.onnx.context import Reject
from tensorsmith.graphgen.onnx.directed import DirectedGenerator
from tensorsmith.graphgen.onnx.generate import generate
from tensorsmith.graphgen.onnx.graph import read_node
from tensorsmith.graphgen.onnx.patterns import patterns
from tensorsmith.graphgen.onnx.reference.evaluate import trace
from tensorsmith.graphgen.onnx.schemas import vendor_schemas
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.oracles.verdict import Kind

MICROSOFT = ("com.microsoft",)
SCHEMAS = list(vendor_schemas().values())


@pytest.fixture(scope="module")
def workers():
    with Workers() as pool:
        yield pool


def verdicts(options, workers, count):
    spec, cases = parse_spec("onnxruntime:disable"), (generate(0, k, options) for k in range(count))
    return [NUMERIC.test(Trial(case, workers), spec).verdict.kind for case in cases]


def test_each_schema_is_a_part_of_the_vendor_s():
    theirs = {each.name: each for each in get_all_operator_schema() if each.domain in MICROSOFT}
    for ours in SCHEMAS:
        its = theirs[ours.op_type]
        assert ours.attributes.items() <= {(k, int(a.type)) for k, a in its.attributes.items()}
        assert its.min_input <= len(ours.inputs) <= its.max_input


@pytest.mark.parametrize("op", [schema.name for schema in SCHEMAS])
def test_a_kernel_agrees_with_the_vendor_s(op, workers):
    kinds = verdicts(GraphOptions(nodes=1, ops=(op,), opset=21), workers, 12)
    assert Kind.OK in kinds and Kind.WRONG not in kinds


def test_the_vendor_s_registry_tells_which_are_missing(workers):
    missing = never_generated(parse_spec("onnxruntime"), workers)[MICROSOFT[0]]
    assert "BeamSearch" in missing and not {*missing} & {schema.op_type for schema in SCHEMAS}


def test_they_are_generated_only_when_asked_for():
    def domains(options):
        cases = (generate(0, index, options) for index in range(40))
        return {entry.domain for case in cases for entry in case.model.opset_import}

    assert domains(GraphOptions()) == {""}
    assert domains(GraphOptions(domains=MICROSOFT)) == {"", *MICROSOFT}


@pytest.mark.parametrize(
    ("operands", "attributes"), [(["a", "b", "s", "", "groups"], {}), (["a", "b", "s"], {"new": 1})]
)
def test_a_node_beyond_our_part_of_the_schema_is_left_to_a_stand_in(operands, attributes):
    def schema(*arguments, **named):
        node = onnx.helper.make_node("MatMulNBits", *arguments, domain=MICROSOFT[0], **named)
        return read_node(node, {"": 21}).schema

    assert schema(["a", "b", "s"], ["y"]) and not schema(operands, ["y"], **attributes)


@pytest.mark.parametrize("dtype", ["int4", "uint4", "float8_e4m3fn"])
def test_narrow_tensors_pass_in_and_out_of_onnx_runtime(dtype, workers):
    options = GraphOptions(nodes=1, ops=("Transpose",), dtypes=(dtype,), opset=21)
    assert set(verdicts(options, workers, 6)) == {Kind.OK}


@pytest.mark.parametrize(
    ("pattern", "transformer"),
    [
        ("bert_attention", "AttentionFusion"),
        ("bert_embedding", "EmbedLayerNormFusion"),
        ("low_bit_layer", "MatMulNBitsFusion"),
    ],
)
def test_a_whole_block_fires_its_fusion(pattern, transformer, workers):
    def fires(seed):
        directed = DirectedGenerator(Random(seed), GraphOptions(domains=MICROSOFT))
        try:
            case = directed.finish(directed.compose(patterns()[pattern]))
        except Reject:  # a campaign then draws another pattern
            return False
        return transformer in workers.run(case, parse_spec("onnxruntime:all")).rewrites

    assert any(map(fires, range(40)))


def test_a_solved_producer_has_the_dtype_that_its_consumer_asked_for():
    """ONNX's checker does not know these operators, so it would not notice."""
    for index in range(150):
        case = generate(0, index, GraphOptions(nodes=4, ops=("QGemm",)))
        values = trace(case.model, case.input_sets[0])
        assert all(values[n.input[0]].dtype == values[n.input[2]].dtype for n in case.nodes)
