"""The newest operators for language models. ONNX defines each by a function body."""

from tensorsmith.graphgen.onnx.accuracy import INLINED
from tensorsmith.graphgen.onnx.definition import operator
from tensorsmith.graphgen.onnx.dtypes import FLOAT32
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import Site
from tensorsmith.graphgen.onnx.values import MODERATE, Domain, between


@operator("CausalConvWithState", None, INLINED, weight=1.5, window_operand=1)
def _causal_conv(site: Site) -> tuple[Shape, Shape]:
    batch, channels, _ = shape = site.fixed_shape(site.operand(rank=[3]).shape)
    kernel = site.size(1, 4)
    state = [batch, channels, (kernel - 1) * (site.option("dilation", 1, 2, 3) or 1)]
    site.operand(shape=[channels, 1, kernel])
    site.optional_operand("bias", shape=[channels])
    site.optional_operand("past_state", shape=state)
    site.option("activation", "none", "silu", "swish")
    return shape, state


@operator("LinearAttention", None, INLINED, weight=1.5)
def _linear_attention(site: Site) -> tuple[Shape, Shape]:
    query = site.operand(rank=[3], domain=MODERATE)
    batch, length, width = site.fixed_shape(query.shape)
    site.require(length <= 6)
    heads = site.attribute("q_num_heads", site.divisor_of(width))
    shared = site.attribute("kv_num_heads", site.divisor_of(heads))
    key_size, value_size = width // heads, site.size(1, 4)
    state = [batch, shared, key_size, value_size]
    site.operand(shape=[batch, length, shared * key_size], domain=Domain(-0.5, 0.5))
    site.operand(shape=[batch, length, shared * value_size], domain=MODERATE)
    site.types["S"] = site.choice((query.dtype, FLOAT32))
    if site.types["S"] != query.dtype or site.maybe("past_state"):
        site.operand("past_state", shape=state, domain=MODERATE)
    rule = site.option("update_rule", "linear", "gated", "delta", "gated_delta")
    if "gated" in rule:
        gates = shared * site.choice((1, key_size))
        site.operand("decay", shape=[batch, length, gates], domain=between(-2, 0))
    if "delta" in rule:
        site.operand("beta", shape=[batch, length, site.choice((1, shared))], domain=between(0, 1))
    site.option("scale", 0.25, 1.0)
    site.option("chunk_size", 1, 2, 4)
    return [batch, length, heads * value_size], state


@operator("GeGLU", None, INLINED)
def _geglu(site: Site) -> Shape:
    x = site.operand(domain=MODERATE)
    site.operand(shape=x.shape)
    site.option("approximate", "none", "tanh")
    return x.shape


@operator("GroupedMatMul", None, INLINED)
def _grouped_matmul(site: Site) -> Shape:
    rows, inner = site.operand(rank=[2]).shape
    groups, chosen, columns = site.choice((1, 2, 4)), site.size(1, 3), site.size()
    site.operand(shape=[groups, *[inner, columns][:: -1 if site.flag("transB") else 1]])
    site.operand(shape=[rows, chosen], domain=between(0, groups - 1))
    site.optional_operand("bias", shape=[groups, columns])
    return [rows, chosen, columns]
