"""TVM, as a job sees it."""

import re
from collections.abc import Sequence
from typing import Any

from tensorsmith.backends.compiler import BLANK, Releases, Spell
from tensorsmith.backends.excerpts import excerpt
from tensorsmith.backends.onnx_compiler import OnnxCompiler
from tensorsmith.backends.project import Project
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.tvm import passes
from tensorsmith.backends.tvm.driver import TvmDriver
from tensorsmith.backends.tvm.options import OPTIONS
from tensorsmith.backends.worker.driver import Settings, option_value
from tensorsmith.graphgen.program import Program
from tensorsmith.graphgen.relax.program import RelaxProgram

NESTED = re.compile(rb"return \(.*(\(|,\)).*\s*$")  # main returns more than a plain tuple
GPU_HELPERS = {"gpu-schedule": "gpu_schedules_for_the_cpu", "cuda-codegen": "compile_with_nvcc"}


class Tvm(OnnxCompiler):
    driver = TvmDriver
    formats = ("onnx", "relax")
    keys = {
        **dict.fromkeys(("passes", "schedule", "arch", "mcpu"), ()),
        "llvm": ("0", "1", "2", "3"),
        "asserts": ("always", "on-failure"),
    }
    glue = r"^tvm/script/|\breturn _ffi_api\."
    timeout_s, start_up_s = 90.0, 30.0
    warm_up_keys = ("arch",)
    thread_variables = ("TVM_NUM_THREADS",)
    options, releases = OPTIONS, Releases("apache-tvm", needs=("onnx",))
    project = Project(
        "TVM",
        "apache/tvm",
        levels={
            **dict.fromkeys(("default", "random"), "default pipeline"),
            "zero": "`zero` pipeline",
            "o0": "LLVM's `opt-level` 0",
            "gpu-schedule": "GPU schedules, run on the CPU",
            "cuda-codegen": "built for CUDA",
        },
        keys={
            "passes": "after {}",
            "schedule": "with the script's schedule",
            "llvm": "LLVM's `opt-level` {}",
            "mcpu": "`mcpu` {}",
            "arch": "for {}",
            "asserts": "",
        },
    )
    components = {
        "import": "importer",
        "compile": "lowering",
        "gpu-schedule": "GPU schedule",
        "cuda-codegen": "CUDA build",
    }
    message_noise = (
        (r"(?-i:\b[RT]\.\w+\(.*|\bR\.Tensor.*)", ""),  # a printed expression ends the message
        (r"\b(tirx?)\.[\w.]+", r"\1.#"),  # one gap in a table, for many operators
        (r"(?<=\bbuffer )\w+(?= is used)|<root>\S*", BLANK),  # a place in one kernel's TIR
        (r"(Check failed: \(.*?\) is false).*", r"\1"),  # what follows describes one graph
    )

    def repro_values(
        self, spec: Spec, program: Program, fixed_by: Sequence[str], spell: Spell
    ) -> dict[str, Any]:
        settings = spec.settings
        steps = [passes.scheduler_call(*step) for step in passes.enabled_steps(settings)]
        used = dict.fromkeys(name for name, _ in steps)
        helpers = excerpt("tvm/schedule.py", "apply_schedule", *used) if steps else None
        if spec.level in GPU_HELPERS or spec.gpu is not None:
            helpers = excerpt("tvm/gpu.py", "cuda_target", GPU_HELPERS.get(spec.level or "", ""))
        names, relax = (
            passes.enabled_passes(settings),
            program if isinstance(program, RelaxProgram) else None,
        )
        return {
            "tvm_passes": [(name, passes.USUAL_ARGUMENTS.get(name, ())) for name in names],
            # Or TVM's hook hides a parser's error, and keeps ours from choosing the exit status.
            "variables": {"TVM_BACKTRACE": "1"} if relax else {},
            "steps": steps,
            "sorts": relax and passes.sorts(relax.source),
            "is_nested": relax and bool(not relax.is_own or NESTED.search(program.serialized)),
            "relax_module": relax and relax.outline.module.name,
            "relax_entry": relax.outline.entry.name if relax else "main",
            "helpers": helpers,
            "llvm_target": _llvm_target(settings),
            "arch": settings.keys.get("arch", passes.DEFAULT_ARCH),
            "options": {name: option_value(text) for name, text in settings.options.items()},
        }


def _llvm_target(settings: Settings) -> str:
    """As source."""
    if len(target := passes.llvm_target(settings)) == 1:
        return '"llvm"'
    text = repr(target).replace(repr(passes.NATIVE), "tvm.target.codegen.llvm_get_system_cpu()")
    return f"tvm.target.Target({text})"


COMPILER = Tvm()
