"""A call in ONNX's node tests that our rule would reject shows a rule that is too tight."""

import warnings
from random import Random

import numpy as np
from onnx import TensorProto, numpy_helper
from onnx.backend.test.case.node import collect_testcases

from tensorsmith.graphgen.errors import Unevaluable
from tensorsmith.graphgen.onnx.building.traced import Traced
from tensorsmith.graphgen.onnx.dtypes import GENERATED
from tensorsmith.graphgen.onnx.generate import OLDEST_USUAL_OPSET
from tensorsmith.graphgen.onnx.graph import read_model
from tensorsmith.graphgen.onnx.mutation.validity import rule_admits
from tensorsmith.graphgen.onnx.reference.evaluate import Reference
from tensorsmith.graphgen.onnx.registry import lookup

# Each of these has a recorded call that its rule does not admit. None may join them unexplained.
EXCUSES = {
    "the rule chooses a value or a form that a replay cannot guess": {
        *("Attention", "BitCast", "Col2Im", "Compress", "ConstantOfShape", "ConvTranspose"),
        *("NonZero", "OneHot", "Pad", "QLinearMatMul", "Range", "Reshape", "Resize", "Split"),
        *("RotaryEmbedding", "ScatterElements", "ScatterND", "Slice", "TensorScatter", "Tile"),
        *("DFT", "GridSample", "LogCumSumExp", "MaxUnpool", "RoiAlign", "STFT", "Unique"),
        "Unsqueeze",
    },
    "left out on purpose; see docs/synthesizer.md": {"MeanVarianceNormalization"},
    "not generated: a scalar, an empty axis, and the ranks of opset 29": {
        *("Einsum", "LogSoftmax", "Gemm"),
    },
}


def recorded_call(test):
    """With every operand but the first a constant, as a rule would make it."""
    graph, given = read_model(test.model), test.data_sets[0][0]
    arrays = [numpy_helper.to_array(x) if isinstance(x, TensorProto) else x for x in given]
    if len(graph.nodes) != 1 or not all(isinstance(x, np.ndarray | np.generic) for x in arrays):
        return None
    (node,), inputs = graph.nodes, dict(zip(graph.inputs, map(np.asarray, arrays), strict=True))
    if not (lookup(node.op).rule and lookup(node.op).kernel) or node.opset < OLDEST_USUAL_OPSET:
        return None
    graph.constants.update(list(inputs.items())[1:])
    try:
        draft = Traced.cut(graph, Reference().trace(graph, inputs), [0]).draft
    except Unevaluable:
        return None
    is_generated = draft.nodes and all(x.dtype in GENERATED for x in draft.values.values())
    return draft if is_generated else None


def test_the_rules_admit_the_calls_of_onnx_node_tests():
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        calls = list(filter(None, map(recorded_call, collect_testcases(None))))
        rejected, admitted = set(), 0
        for draft in calls:
            (node,) = draft.nodes
            if node.op not in rejected:
                if rule_admits(node, draft.values, Random(0), tries=400):
                    admitted += 1
                else:
                    rejected.add(node.op)
    assert rejected == set().union(*EXCUSES.values())
    assert admitted > 700
