"""What a SPEC asks of torch. The driver and the repro both follow this."""

from typing import Any

from ..worker.driver import Settings, option_value

# Inductor's subsystems, each with the options that switch it off.
SUBSYSTEMS: dict[str, dict[str, Any]] = {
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
# The mode max-autotune-no-cudagraphs: a CUDA graph overwrites its last outputs by design.
AUTOTUNING = {"max_autotune": True, "coordinate_descent_tuning": True}
DYNAMIC = {"true": True, "false": False, "auto": None}
DEFAULT_DYNAMIC = {"onnx": "false", "torch": "auto"}  # by the program's format
ROUNDOFFS = {"float8": 2**-3, "bfloat16": 2**-8, "float16": 2**-11}


def inductor_options(settings: Settings) -> dict[str, Any]:
    options = dict(AUTOTUNING) if settings.level == "max-autotune" else {}
    options |= {name: option_value(text) for name, text in settings.options.items()}
    for name in settings.disabled:
        options.update(SUBSYSTEMS[name])
    return options


def compile_arguments(settings: Settings, format: str = "onnx") -> dict[str, Any]:
    """Of `torch.compile`."""
    backend = "aot_eager" if settings.level == "aot_eager" else "inductor"
    dynamic = DYNAMIC[settings.keys.get("dynamic") or DEFAULT_DYNAMIC[format]]
    arguments = {"backend": backend, "dynamic": dynamic}
    options = inductor_options(settings) if backend == "inductor" else {}
    return {**arguments, "options": options} if options else arguments


def cuda_flags(tf32: bool) -> dict[str, bool]:
    """Under `torch.backends`. By default some of them give up precision."""
    return {
        "cuda.matmul.allow_tf32": tf32,
        "cudnn.allow_tf32": tf32,
        "cuda.matmul.allow_fp16_reduced_precision_reduction": False,
        "cuda.matmul.allow_bf16_reduced_precision_reduction": False,
    }


def coarsest_roundoff(settings: Settings, source: str, dtypes: list[str]) -> float:
    """Of the dtypes that a program's inputs have or its source names; float32's at the least."""
    words = " ".join([source, *dtypes, "float16" * settings.tf32])
    return next((roundoff for name, roundoff in ROUNDOFFS.items() if name in words), 2**-23)
