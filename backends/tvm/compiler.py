"""TVM, as a job sees it."""

import re
from collections.abc import Sequence
from random import Random
from typing import Any

from tensorsmith.backends.build import Build
from tensorsmith.backends.compiler import BLANK, Spell
from tensorsmith.backends.excerpts import excerpt
from tensorsmith.backends.onnx_compiler import OnnxCompiler
from tensorsmith.backends.outcome import Outcome
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.tvm import passes
from tensorsmith.backends.tvm.driver import TvmDriver
from tensorsmith.backends.tvm.options import random_passes, random_steps
from tensorsmith.backends.tvm.passes import FUSION
from tensorsmith.backends.worker.driver import Settings, option_value
from tensorsmith.graphgen.program import Program

RANDOM_ATTEMPTS = 4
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
    timeout_s, start_up_s = 90.0, 30.0
    warm_up_keys = ("arch",)
    thread_variables = ("TVM_NUM_THREADS",)
    random_keys = ("schedule", "passes", "mcpu", "llvm", "asserts")
    everyday_keys = ("mcpu", "llvm", "asserts")
    package, tracker = "apache-tvm", "apache/tvm"
    list_keys = ("passes", "schedule")
    fast_option = ("llvm", "0")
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

    def requirements_of(self, version: str) -> list[str]:
        return ["onnx"]

    def is_random(self, spec: Spec) -> bool:
        return spec.level == "random"

    def randomised(self, spec: Spec, build: Build, random: Random, program: Program) -> Spec:
        """The options say it all, so the test runs at the default level."""
        if not self.is_random(spec):
            return spec
        spec = spec.at("default").with_default("llvm", random.choice("0000000013"))
        # A kernel's checks of its arguments are most of its code, and more than half of a build.
        spec = spec.with_default("asserts", "on-failure")
        # Nothing is known to be valid after passes that the user chose.
        spec = spec.with_default("passes", "+".join(random_passes(build, random)))
        if spec.gpu is None and random.random() < 0.6:
            spec = spec.with_default("schedule", "+".join(random_steps(random)))
        if spec.gpu is None and random.random() < 0.5:
            spec = spec.with_default("mcpu", passes.NATIVE)
        return spec

    def attempts(self, spec: Spec, build: Build, program: Program) -> list[Spec]:
        return [self.randomised(spec, build, Random(n), program) for n in range(RANDOM_ATTEMPTS)]

    def second_try(self, spec: Spec, randomised: Spec, outcome: Outcome) -> Spec | None:
        if not self.is_random(spec) or spec.get("passes") or outcome.failed_pass in ("", *FUSION):
            return None
        others = (name for name in randomised.listed("passes") if name != outcome.failed_pass)
        return randomised.with_list("passes", others)

    def with_run_time_checks(self, spec: Spec) -> Spec:
        return spec.with_key("asserts", None) if spec.get("asserts") == "on-failure" else spec

    def is_valid(self, spec: Spec) -> bool:
        """TVM fuses only what has been legalised and annotated."""
        listed = tuple(name for name in FUSION if name in spec.listed("passes"))
        return listed == FUSION[: len(listed)]

    def passes_in(self, key: str, items: Sequence[str]) -> list[str]:
        return [i if key == "passes" else passes.step_name(i.partition(".")[0]) for i in items]

    def repro_values(
        self, spec: Spec, program: Program, fixed_by: Sequence[str], spell: Spell
    ) -> dict[str, Any]:
        settings = spec.settings
        steps = [passes.scheduler_call(*step) for step in passes.enabled_steps(settings)]
        used = dict.fromkeys(name for name, _ in steps)
        helpers = excerpt("tvm/schedule.py", "apply_schedule", *used) if steps else None
        if spec.level in GPU_HELPERS or spec.gpu is not None:
            helpers = excerpt("tvm/gpu.py", "cuda_target", GPU_HELPERS.get(spec.level or "", ""))
        names = passes.enabled_passes(settings)
        return {
            "tvm_passes": [(name, passes.USUAL_ARGUMENTS.get(name, ())) for name in names],
            "steps": steps,
            "sorts": program.format == "relax" and passes.sorts(program.serialized.decode()),
            "is_nested": program.format == "relax" and bool(NESTED.search(program.serialized)),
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
