"""How accurate each ATen operator is. One that is not listed gets the loosest class of its kind."""

from enum import Enum, auto

import torch

from .calls import AtenCall


class ErrorClass(Enum):
    EXACT = auto()  # only moves, selects or converts values
    ROUNDED = auto()  # element-wise, and off by a few roundings of its result
    APPROXIMATED = auto()  # element-wise, and off by a few roundings of its operands too
    ACCUMULATING = auto()  # each result is a sum of its own terms, in any order
    NORMWISE = auto()  # off by a share of its largest result


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


UNINITIALISED = _names("empty empty_like empty_permuted empty_strided new_empty new_empty_strided")
CONVERSIONS = _names("to_copy copy")
SELECTIONS = _names("where masked_fill")
# These give indices, and may choose any of several equal elements.
RANKING = _names("""
    argmax argmin max min sort topk kthvalue median nanmedian mode cummax cummin cummax_helper
    cummin_helper max_pool2d_with_indices max_pool3d_with_indices adaptive_max_pool2d
    adaptive_max_pool3d fractional_max_pool2d fractional_max_pool3d
""")
PIECEWISE_CONSTANT = _names("ceil floor round trunc sign heaviside floor_divide histc")
EXACT = (
    UNINITIALISED
    | CONVERSIONS
    | SELECTIONS
    | RANKING
    | PIECEWISE_CONSTANT
    | _names("""
    clone lift_fresh_copy unsafe_view unsafe_split unsafe_split_with_sizes cat stack repeat flip
    roll rot90 tril triu diag_embed block_diag constant_pad_nd pixel_shuffle pixel_unshuffle
    channel_shuffle im2col reflection_pad1d reflection_pad2d reflection_pad3d replication_pad1d
    replication_pad2d replication_pad3d upsample_nearest1d upsample_nearest2d upsample_nearest3d
    upsample_nearest_exact1d upsample_nearest_exact2d upsample_nearest_exact3d
    index unsafe_index index_select gather take embedding masked_select masked_scatter index_fill
    index_copy index_put index_put_impl unsafe_index_put put scatter max_unpool2d max_unpool3d
    slice_scatter select_scatter diagonal_scatter as_strided_scatter slice_backward
    select_backward diagonal_backward complex conj_physical
    zeros ones full eye zeros_like ones_like full_like new_zeros new_ones new_full scalar_tensor
    fill zero abs neg relu clamp clamp_min clamp_max hardtanh threshold hardshrink maximum minimum
    fmax fmin amax amin aminmax copysign nan_to_num nextafter frac threshold_backward
    hardtanh_backward hardshrink_backward softshrink_backward any all count_nonzero
""")
)
ROUNDED = _names("""
    mul div reciprocal sqrt rsqrt leaky_relu leaky_relu_backward prelu_kernel deg2rad rad2deg
    native_dropout_backward hypot ldexp abs sgn expm1 log1p
""")
# These add into their result, so that it is their accumulator too.
SCATTERING = _names("""
    index_add index_reduce scatter_add scatter_reduce embedding_dense_backward unfold_backward
    col2im max_pool2d_with_indices_backward max_pool3d_with_indices_backward
""")
# On whole numbers these are exact, for as long as the significand holds their terms.
POLYNOMIAL = (SCATTERING - {"index_reduce", "scatter_reduce"}) | _names("""
    add sub rsub mul sum nansum cumsum trace dot vdot mv mm bmm addmm addmv addbmm baddbmm addr
    addcmul convolution convolution_backward index_put index_put_impl unsafe_index_put put
    scatter prod cumprod arange
""")
ACCUMULATING = (POLYNOMIAL | SCATTERING) - {"arange"} | _names("""
    mean var std var_mean std_mean linalg_vector_norm softmax safe_softmax log_softmax logsumexp
    softmax_backward_data log_softmax_backward_data native_layer_norm native_group_norm
    native_batch_norm native_batch_norm_legit native_batch_norm_legit_no_training
    cudnn_batch_norm avg_pool2d avg_pool3d adaptive_avg_pool2d adaptive_avg_pool3d
    nll_loss_forward nll_loss_backward
""")
UNTAGGED_ELEMENTWISE = CONVERSIONS | _names("""
    floor_divide hardswish hardswish_backward hardsigmoid_backward hardtanh_backward elu_backward
    leaky_relu_backward softplus_backward mish_backward prelu_kernel complex polar rsub
""")


def is_elementwise(call: AtenCall) -> bool:
    return call.has_tag(torch.Tag.pointwise) or call.name in UNTAGGED_ELEMENTWISE


def accumulates(call: AtenCall) -> bool:
    """Whether it is the form of an indexed write that adds or multiplies."""
    return bool(call.named.get("accumulate") or call.named.get("reduce"))


def accuracy_of(call: AtenCall) -> ErrorClass:
    is_complex = any(operand.is_complex() for operand in call.operands)
    is_view_copy = call.has_tag(torch.Tag.view_copy)
    if call.name in EXACT or is_view_copy or call.named.get("rounding_mode"):
        rounds = (call.name == "abs" and is_complex) or call.named.get("decimals")
        if not (rounds or accumulates(call)):
            return ErrorClass.EXACT
    if is_elementwise(call):
        return ErrorClass.ROUNDED if call.name in ROUNDED else ErrorClass.APPROXIMATED
    is_foreach = "_foreach_" in call.func.name()
    if is_foreach or call.name in ACCUMULATING:
        return ErrorClass.ACCUMULATING
    return ErrorClass.NORMWISE
