"""Random settings of dynamo and inductor for a torch program."""

import re
from collections.abc import Mapping
from random import Random

from tensorsmith.backends.build import Build
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.torch.cuda import NO_TOOLKIT
from tensorsmith.backends.torch.settings import OPTIONAL_PASSES, WITHOUT_INDUCTOR
from tensorsmith.graphgen.clues import Clues

# Each opens other code in inductor, and none gives up precision. Those in one table go together.
OPTIONS: tuple[Mapping[str, object], ...] = (
    *[{"cpp.threads": 3, "cpp.min_chunk_size": 1}] * 4,  # as on any machine with several cores
    {"cpp.simdlen": 1},
    {"cpp.enable_tiling_heuristics": False},
    {"cpp.enable_loop_tail_vec": False},
    {"cpp.fallback_scatter_reduce_sum": False},
    {"unroll_reductions_threshold": 1},
    {"unroll_reductions_threshold": 32},
    {"realize_reads_threshold": 1, "realize_cpu_opcount_threshold": 2},
    {"max_fusion_size": 2},
    {"aggressive_fusion": True},
    {"loop_ordering_after_fusion": False},
    {"expand_dimension_for_pointwise_nodes": True},
    {"force_pointwise_cat": True},
    {"memory_planning": True},
    {"compute_all_bounds": True},
    {"always_keep_tensor_constants": True},
    {"emulate_precision_casts": True},
    {"keep_output_stride": False},
    {"dce": True, "reorder_for_locality_in_training": True},
    {"disable_padding_cpu": False, "padding_stride_threshold": 0},
)
# For a program whose source has these words.
AIMED_OPTIONS: dict[str, tuple[Mapping[str, object], ...]] = {
    "(?i)conv": (
        {"force_layout_optimization": True},
        {"conv_1x1_as_mm": True},
        {"efficient_conv_bn_eval_fx_passes": True},
    ),
    r"cross_entropy|\.sum\(\)": (
        {
            "auto_chunker.enable": True,
            "auto_chunker.output_size_threshold": 1,
            "auto_chunker.amplify_ratio_threshold": 0,
            "auto_chunker.num_chunk": 2,
        },
    ),
    "scaled_dot": ({"cpp.enable_cpu_flash_attention_decomposition": True},),
    "freezing": ({"enable_linear_binary_folding": True}, {"cpp.enable_concat_linear": True}),
}
OPTION_KEYS = tuple(
    dict.fromkeys(
        f"option.{name}"
        for tables in (OPTIONS, *AIMED_OPTIONS.values())
        for table in tables
        for name in table
    )
)
THREAD_KEYS = tuple(f"option.{name}" for name in OPTIONS[0])
PASSES_APPLY = re.compile(
    r"\b(split|chunk|unbind|cat|stack|einsum)\("
    r"|\b((linear|layer_norm|tanh|sigmoid|relu|detach|nan_to_num|clamp|add|sub|mul|div)\().*\2",
    re.DOTALL,
)
NOT_EXPORTED = re.compile(r"requires_grad_\(\)|earlier_calls|torch\._dynamo|freezing|nn\.Buffer")
# Switches that give up precision or safety, write files, need other hardware, or take minutes.
NEVER_SWITCHED = re.compile(
    r"aot_inductor|autotun|bench|cache|cuda|cutlass|debug|descent|dump|fast|halide|inject|log|"
    r"profil|rocm|test|trace|triton|unsafe|wrapper|xpu|assert|random|deterministic|freezing"
)
# These two take as long as twenty other tests.
EXPORT_SHARE, CPP_WRAPPER_SHARE = 0.008, 0.006


def randomised(spec: Spec, build: Build, random: Random, source: str) -> Spec:
    if spec.level == "eager":
        return spec
    shares = {"true": 0.25, "false": 0.1} if "earlier_calls" in source else {"true": 0.1}
    dynamic = random.choices([*shares, None], [*shares.values(), 1 - sum(shares.values())])[0]
    spec = spec.with_default("dynamic", dynamic)
    if spec.level in WITHOUT_INDUCTOR:
        return spec
    tables = random.sample(OPTIONS, random.choice((1, 1, 2, 3))) if random.random() < 0.3 else []
    for words, aimed in AIMED_OPTIONS.items():
        tables += [table for table in aimed if re.search(words, source) and random.random() < 0.4]
    for table in tables:
        spec = _with_options(spec, build, table)
    if PASSES_APPLY.search(source) and random.random() < 0.5:
        share = random.choice((0.2, 0.5, 0.9))  # an early pass takes what a later one would match
        passes = [name for name in OPTIONAL_PASSES if random.random() < share]
        spec = spec.with_default("passes", "+".join(passes) or None)
    if spec.level not in ("inductor", "max-autotune") or NO_TOOLKIT in build.notes:
        return spec
    if not NOT_EXPORTED.search(source) and random.random() < EXPORT_SHARE:
        return spec.with_default("export", "true")
    is_wrapped = random.random() < CPP_WRAPPER_SHARE
    return spec.with_default("option.cpp_wrapper", "true") if is_wrapped else spec


def aimed(spec: Spec, build: Build, random: Random, clues: Clues) -> Spec:
    """With some of the options and optional passes that changed code names."""

    def is_drawn(name: str) -> bool:
        return random.random() < min(1.5 * clues.words.get(name.rpartition(".")[2], 0), 0.6)

    if spec.level in WITHOUT_INDUCTOR:
        return spec
    for table in (table for table in OPTIONS if any(map(is_drawn, table))):
        spec = _with_options(spec, build, table)
    spec = spec.with_default("passes", "+".join(filter(is_drawn, OPTIONAL_PASSES)) or None)
    free = [n for n in build.switches if not (NEVER_SWITCHED.search(n) or spec.get(f"option.{n}"))]
    for name in filter(is_drawn, free):
        key = "off" if build.switches[name] else "on"
        spec = spec.with_list(key, [*spec.listed(key), name])
    return spec


def _with_options(spec: Spec, build: Build, table: Mapping[str, object]) -> Spec:
    """All of them, or none if the build lacks one."""
    for name, value in table.items() if set(table) <= set(build.options) else ():
        spec = spec.with_default(f"option.{name}", str(value).lower())
    return spec
