"""Golden tests: the compilers' messages are from real logs."""

import pytest

from tensorsmith.backends.onnxruntime import messages as ort
from tensorsmith.backends.openvino import messages as openvino
from tensorsmith.backends.torch import messages as torch
from tensorsmith.backends.tvm import messages as tvm

ORT_REFUSALS = [
    (
        "[ONNXRuntimeError] : 10 : INVALID_GRAPH : This is an invalid model. Type Error: Type "
        "'tensor(uint64)' of input parameter (_inlfunc_ReduceLogSum_reduced_sum) of operator "
        "(Log) in node () is invalid."
    ),
    (
        "[ONNXRuntimeError] : 9 : NOT_IMPLEMENTED : Could not find an implementation for "
        "Elu(6) node with name ''"
    ),
    (
        "[ONNXRuntimeError] : 1 : FAIL : Exception during initialization: rnn.h:48 layout_ =="
        " 0 was false. Batchwise recurrent operations (layout == 1) are not supported. If you"
        " need support create a github issue with justification."
    ),
    (
        "[ONNXRuntimeError] : 6 : RUNTIME_EXCEPTION : Non-zero status code returned while "
        "running GRU node. Name:'' Status Message: GRU operator does not support double yet"
    ),
    (
        "[ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Non-zero status code returned while "
        "running ConvInteger node. Name:'' Status Message: Dilation not supported for "
        "AutoPadType::SAME_UPPER or AutoPadType::SAME_LOWER."
    ),
    (
        "[ONNXRuntimeError] : 1 : FAIL : Exception during initialization: lrn.h:23 size_ % 2 "
        "== 1 was false."
    ),
    (
        "[ONNXRuntimeError] : 1 : FAIL : Exception during initialization: cast_op.cc:983 "
        "Attribute saturate is only used for cast to float 8 types."
    ),
    (
        "[ONNXRuntimeError] : 1 : FAIL : Exception during initialization: string_normalizer.cc:235 "
        "Failed to construct locale with name:en_US.UTF-8:locale::facet::_S_create_c_locale name"
    ),
    (  # from the body of Clip
        "[ONNXRuntimeError] : 10 : INVALID_GRAPH : This is an invalid model. Type Error: Type "
        "'tensor(bfloat16)' of input parameter (k1) of operator (Where) in node () is invalid."
    ),
    (  # 1.26.0, as is the next
        "[ONNXRuntimeError] : 1 : FAIL : Non-zero status code returned while running MatMulNBits "
        "node. Name:'' Status Message: matmul_nbits.cc:995 nbits_ == 8 was false."
    ),
    "Error Unrecognized attribute: left_window_size for operator Attention",
    (  # on a GPU, for a node with no CUDA kernel
        "transformer_memcpy.cc:253 !node_provider_type.empty() was false. Provider type for Acos "
        "node with name '' is not set."
    ),
]
ORT_ERRORS = [
    (
        "[ONNXRuntimeError] : 1 : FAIL : Type Error: Type parameter (T) of Optype (Max) bound"
        " to different types (tensor(int64) and tensor(int32) in node ()."
    ),
    (
        "[ONNXRuntimeError] : 1 : FAIL : Type Error: Type (tensor(float)) of output arg "
        "(InsertedPrecisionFreeCast_t2) of node () does not match expected type "
        "(tensor(float16))."
    ),
]
TVM_REFUSALS = [
    "OpNotImplemented: The following operators are not supported for frontend ONNX: GRU",
    "AssertionError: Only constant axes currently supported",
    (
        "InternalError: Check failed: (data_type == PrimType::Float(32) || data_type == "
        "PrimType::Float(16)) is false: layer_norm: only support float32 and float16 for now"
    ),
    "ValueError: Node  cannot handle ShapeExpr inputs.",
    "ValueError: TopK sorted must be 1 for Relax frontend",
    "TypeError: Unsupported input datatype for operation: T.bfloat16",
    (
        "TypeError: Prelu requires the input tensor to have float dtype. However, the given "
        "input dtype is T.int64"
    ),
    "TypeError: one_hot op requires the input indices to have integer dtype. However, the given",
    "InternalError: Check failed: Reshape expects the input tensor to have known shape when there",
    "ValueError: Size mismatch: the input shape at dim 0 is 'num_nonzero', but size of scale param",
    "AssertionError: Missing outputs during conversion. Expected 2 but Got 1 in MaxPool.",
]
TVM_ERRORS = [
    "KeyError: 'num_heads'",
    ("InternalError: Check failed: (value >= 0) is false: cannot make uint from negative value -1"),
    (
        "InternalError: Check failed: shape.size() == indices.size() (1 vs. 0) : Tensor "
        "dimension mismatch in read ndim = 1, indices.size=0"
    ),
]
# Python's own words for a fault, which only sound like a refusal.
OPENVINO_REFUSALS = [
    "RuntimeError: QuantizeLinear: Bad format for f8 conversion type: f4e2m1",
    "RuntimeError: Conv: The input data tensor's rank has to be known (static)",
    "RuntimeError: ArgMax: TopK: Normalized axis of TopK is unknown",
    "RuntimeError: ConvertRNNSequenceToTensorIterator: Unknown activation function: scaledtanh",
    "RuntimeError: DequantizeLinear cannot operate with dynamic shapes of input X",
    "RuntimeError: RotaryEmbedding: cos_cache must have static rank >= 2 and a static last dim",
    "RuntimeError: Mod: If the input type is floating point, then `fmod` attribute must be set to",
]
OPENVINO_ERRORS = [
    "RuntimeError: QLinearMatMul: t8Parameter axis 1 out of tensor range [-1, 0]",
    "RuntimeError: If: 'then' and 'else' branches have to have the same number of outputs",
]
PYTHON_ERRORS = [
    "TypeError: unsupported operand type(s) for *: 'FakeTensor' and 'Node'",
    "TypeError: '<' not supported between instances of 'NoneType' and 'int'",
    "TypeError: 'tuple' object does not support item assignment",
    "KeyError: 'unsupported'",
    "RuntimeError: the shape of 'unsupported' is lost in node (unsupported), in unsupported_ops.cc",
    "InternalError: the index ran off its table\nHint: unsupported operators go elsewhere",
]


@pytest.mark.parametrize(
    ("refusal", "refusals", "errors"),
    [
        (ort.REFUSAL, ORT_REFUSALS, ORT_ERRORS),
        (tvm.REFUSAL, TVM_REFUSALS, TVM_ERRORS),
        (openvino.REFUSAL, OPENVINO_REFUSALS, OPENVINO_ERRORS),
    ],
    ids=["onnxruntime", "tvm", "openvino"],
)
def test_refusals_are_told_from_internal_errors(refusal, refusals, errors):
    messages = [*refusals, *errors, *PYTHON_ERRORS]
    assert [message for message in messages if refusal.match(message)] == refusals


def test_a_message_loses_what_hides_its_point():
    assert ort.brief(
        "Exception during initialization: "
        "/onnxruntime_src/onnxruntime/core/optimizer/relu_clip_fusion.cc:83 virtual "
        "onnxruntime::common::Status onnxruntime::FuseReluClip::Apply(onnxruntime::Graph&, "
        "onnxruntime::Node&, onnxruntime::RewriteRule::RewriteRuleEffect&, const "
        "onnxruntime::logging::Logger&) const Unexpected data type for Clip 'min' input of 11"
    ).endswith(": relu_clip_fusion.cc:83 Unexpected data type for Clip 'min' input of 11")
    assert tvm.brief(
        'unknown intrinsic ir.Op(span=None, ty=ir.Type(span=None), name="tirx.asinh", '
        'description="", arguments=(), attrs_type_key="", num_inputs=1, support_level=10)'
    ).endswith("intrinsic tirx.asinh")
    assert openvino.brief(
        "RuntimeError: Exception from src/core/src/pass/graph_rewrite.cpp:298:\n"
        "[AddTransformation] END: node: opset1::Add t16 (opset1::Multiply t8[0]:f32[4], "
        "opset1::Multiply t15[0]:f32[4]) -> (f32[4]) CALLBACK HAS THROWN: index '0' out of range"
    ).endswith("RuntimeError: AddTransformation: index '0' out of range")
    assert torch.brief(
        "InductorError: CppCompileError: C++ compile error\n\nCommand:\ng++ main.cpp\n\nOutput:\n"
        "main.cpp:31:20: error: no match for 'operator|'\nmain.cpp:32:1: error: another"
    ).startswith("InductorError: CppCompileError: C++ compile error: no match for 'operator|'\n")
