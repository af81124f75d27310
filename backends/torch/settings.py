"""What a SPEC asks of torch. The driver and the repro both follow this."""

from typing import Any

from ...graphgen.torch.python import is_about_python
from ..worker.driver import Settings, option_value

DYNAMO = "dynamo"
BACKENDS = {DYNAMO: "eager", "aot_eager": "aot_eager"}  # of the levels that stop short of inductor
WITHOUT_INDUCTOR = ("eager", *BACKENDS)
# Inductor's passes and subsystems, each with the options that switch it off. Blame asks in order.
SUBSYSTEMS: dict[str, dict[str, Any]] = {
    "caches": {"fx_graph_cache": False},  # AOTAutograd's rests on it
    **{
        name: {"disabled_passes": name} for name in ("remove_noop_ops", "reinplace_inplaceable_ops")
    },
    "pre_grad_passes": {"use_pre_grad_passes": False},
    "joint_graph_passes": {"use_joint_graph_passes": False},
    "post_grad_passes": {"use_post_grad_passes": False},
    "pattern_matcher": {"pattern_matcher": False},
    "constant_folding": {"joint_graph_constant_folding": False},
    "index_propagation": {"constant_and_index_propagation": False},
    "layout_optimization": {"layout_optimization": False},
    "padding": {"comprehensive_padding": False},
    "fusion": {"max_fusion_size": 1, "epilogue_fusion": False},
    "buffer_reuse": {"inplace_buffers": False, "allow_buffer_reuse": False},
    "vectorization": {"cpp.simdlen": 1},
}
# What `passes=` may add. Inductor has them, and runs none unless it is told to.
PRE_GRAD_PASSES = (
    *("remove_split_with_size_one_pass", "merge_getitem_cat_pass", "merge_splits_pass"),
    *("mutate_cat_pass", "split_cat_pass", "unbind_stack_pass", "split_cat_to_slices_pass"),
    *("unbind_cat_to_view_pass", "split_stack_to_cats_pass", "unbind_stack_to_slices_pass"),
    *("move_reshape_out_of_split_stack_pass", "einsum_to_pointwise_pass"),
    *("batch_linear", "batch_linear_lhs", "batch_layernorm", "batch_tanh", "batch_sigmoid"),
    *("batch_relu", "batch_detach", "batch_nan_to_num", "batch_clamp"),
)
POST_GRAD_PASSES = (
    *("decompose_mm_pass", "unbind_stack_aten_pass", "split_cat_aten_pass"),
    *("select_cat_aten_pass", "move_view_after_cat_aten_pass", "batch_linear_post_grad"),
    *(f"batch_aten_{op}" for op in ("tanh", "sigmoid", "relu", "add", "sub", "div", "mul")),
)
OPTIONAL_PASSES = (*PRE_GRAD_PASSES, *POST_GRAD_PASSES)
# The mode max-autotune-no-cudagraphs: a CUDA graph overwrites its last outputs by design.
AUTOTUNING = {"max_autotune": True, "coordinate_descent_tuning": True}
SWITCH_KEYS = {"on": True, "off": False}  # each lists options of inductor's
DYNAMIC = {"true": True, "false": False, "auto": None}
DEFAULT_DYNAMIC = {"onnx": "false", "torch": "auto"}  # by the program's format


def shares_a_process(level: str | None, source: bytes) -> bool:
    """With eager. A fork costs a fifth of such a test, and the program leaves nothing behind."""
    return level == DYNAMO and is_about_python(source.decode())


def inductor_options(settings: Settings) -> dict[str, Any]:
    options: dict[str, Any] = dict(AUTOTUNING) if settings.level == "max-autotune" else {}
    options |= {name: option_value(text) for name, text in settings.options.items()}
    options |= {name: value for key, value in SWITCH_KEYS.items() for name in settings.listed(key)}
    for option, first, passes in (
        ("pre_grad_fusion_options", "normalization_pass", PRE_GRAD_PASSES),
        ("post_grad_fusion_options", "normalization_aten_pass", POST_GRAD_PASSES),
    ):
        if names := [name for name in settings.listed("passes") if name in passes]:
            options[option] = {name: _pass_options(name) for name in [first, *names]}
    for name in settings.disabled:
        listed = options.get("disabled_passes")
        options.update(SUBSYSTEMS[name])
        if listed and "disabled_passes" in SUBSYSTEMS[name]:
            options["disabled_passes"] = f"{listed},{name}"
    return options


def _pass_options(name: str) -> dict[str, int]:
    """A batch fusion would otherwise wait for five operators that are alike."""
    return {"min_fuse_set_size": 2} if name.startswith("batch_") else {}


def export_arguments(settings: Settings) -> dict[str, Any] | None:
    """Of `export.aot_compiled`, if AOTInductor stands in for `torch.compile`."""
    if settings.keys.get("export") != "true" or settings.level in WITHOUT_INDUCTOR:
        return None
    given = {
        "dynamic": settings.keys.get("dynamic") == "true",
        "options": inductor_options(settings),
    }
    return {name: value for name, value in given.items() if value}


def writes_a_cpp_wrapper(settings: Settings) -> bool:
    is_asked = settings.keys.get("export") == "true" or inductor_options(settings).get(
        "cpp_wrapper"
    )
    return bool(is_asked) and settings.level not in WITHOUT_INDUCTOR


def compile_arguments(settings: Settings, format: str = "onnx") -> dict[str, Any]:
    """Of `torch.compile`."""
    backend = BACKENDS.get(settings.level or "", "inductor")
    dynamic = DYNAMIC[settings.keys.get("dynamic") or DEFAULT_DYNAMIC[format]]
    arguments = {"backend": backend, "dynamic": dynamic}
    options = inductor_options(settings) if backend == "inductor" else {}
    return {**arguments, "options": options} if options else arguments


def compile_call(settings: Settings) -> str:
    """Source for a program's `forward` as these settings run it, with no default spelt out."""
    if settings.level == "eager":
        return "forward"
    function, arguments = "aot_compiled", export_arguments(settings)
    if arguments is None:
        function, arguments = "torch.compile", compile_arguments(settings, "torch")
    given = [f"{k}={v!r}" for k, v in arguments.items() if v is not None and v != "inductor"]
    return f"{function}({', '.join(['forward', *given])})"


def cuda_flags(tf32: bool) -> dict[str, bool]:
    """Under `torch.backends`. By default some of them give up precision."""
    return {
        "cuda.matmul.allow_tf32": tf32,
        "cudnn.allow_tf32": tf32,
        "cuda.matmul.allow_fp16_reduced_precision_reduction": False,
        "cuda.matmul.allow_bf16_reduced_precision_reduction": False,
    }
