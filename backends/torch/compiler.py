"""torch.compile, as a job sees it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tensorsmith.backends.compiler import Native, Releases, Send, Spell
from tensorsmith.backends.excerpts import excerpt
from tensorsmith.backends.onnx_compiler import OnnxCompiler
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.project import Project
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.torch import settings
from tensorsmith.backends.torch.driver import TorchDriver
from tensorsmith.backends.torch.messages import UNCOMPILED
from tensorsmith.backends.torch.options import OPTIONS
from tensorsmith.backends.torch.route import (
    run_program,
    run_translated,
    run_with_eager,
    without_the_programs_details,
)
from tensorsmith.backends.torch.translation import NEWEST_OPSET, SPELLINGS, translate
from tensorsmith.backends.torch.translation.program import as_program
from tensorsmith.backends.torch.triton import interpreter
from tensorsmith.backends.worker.driver import Settings
from tensorsmith.graphgen.errors import BadInput, suggestion
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.program import Program
from tensorsmith.graphgen.torch.program.archive import PROGRAM_FILE, archive
from tensorsmith.graphgen.torch.program.placing import placed
from tensorsmith.graphgen.torch.python import is_about_python

PYTHON_TIMEOUT_S = 20.0


class Torch(OnnxCompiler):
    driver = TorchDriver
    formats = ("onnx", "torch")
    keys = {"dynamic": tuple(settings.DYNAMIC), "spelling": (), "grad": ("true", "false")}
    keys |= {"screen": ("true", "false"), "passes": (), "export": ("true", "false")}
    keys |= dict.fromkeys(settings.SWITCH_KEYS, ())
    incidental = r"(lowering|decomposition|fusion)\.|cpp_|padded_|extern_|pattern_matcher|caches"
    warm_up_keys = ("screen",)
    timeout_s, start_up_s = 300.0, 120.0
    thread_variables = ("TORCHINDUCTOR_COMPILE_THREADS",)
    # Dynamo opens any GPU that it sees, and a worker that has one open cannot fork.
    cpu_environment = {"CUDA_VISIBLE_DEVICES": ""}
    translation_level = "eager"
    simulated_levels = ("triton-interpret",)
    options = OPTIONS
    releases = Releases("torch", oldest=(2, 11))
    project = Project(
        "torch.compile",
        "pytorch/pytorch",
        levels={
            "dynamo": '`backend="eager"`',
            "aot_eager": '`backend="aot_eager"`',
            "inductor": "inductor",
            "triton-interpret": "inductor, with its Triton kernels interpreted",
            "max-autotune": "inductor, with `max_autotune`",
        },
        keys={
            "dynamic": "`dynamic` {}",
            "export": "through AOTInductor",
            "passes": "with {}",
            "on": "with {}",
            "off": "without {}",
            "spelling": "with the operators spelt as in the script",
            "grad": "with gradients",
            "screen": "",
        },
        libraries=("numpy",),
    )
    max_opset = NEWEST_OPSET
    components = {
        "grad": "gradient",
        "option.cpp_wrapper": "C++ wrapper",
        "export": "AOTInductor",
        "eager": "eager",
        "dynamo": "dynamo",
        "aot_eager": "dynamo or AOT",
        "inductor": "inductor",
        "triton-interpret": "Triton",
        "max-autotune": "autotuning",
    }
    message_noise = ((r"\b(aten|prims)\.[\w.]+", r"\1.#"),)  # one gap, for many operators

    def validate(self, spec: Spec) -> None:
        for trait in spec.listed("spelling"):
            if trait not in SPELLINGS:
                raise BadInput(f"unknown spelling {trait!r}. {suggestion(trait, SPELLINGS)}")
        super().validate(spec)

    def pass_family(self, name: str) -> str:
        """A bug has one id, whether or not the level `dynamo` is enough to show it."""
        return re.sub(r"^dynamo: ", "dynamo or AOT: ", name)

    def environment(self, scratch: Path) -> dict[str, str]:
        return {"TORCHINDUCTOR_CACHE_DIR": str(scratch / "inductor")}

    def time_limit(self, program: Program, spec: Spec) -> float:
        """Dynamo often loops on such a program, and needs under a second where it does not."""
        is_cheap = spec.level == settings.DYNAMO and not isinstance(program, Case)
        if is_cheap and is_about_python(program.files()[PROGRAM_FILE].decode()):
            return PYTHON_TIMEOUT_S
        return self.timeout_s

    def submit(self, action: str, program: Program, spec: Spec, send: Send) -> Outcome:
        if action == "query":
            return send(action, spec)
        run = partial(send, "run" if action == "dry_run" else action)
        if isinstance(program, Case):
            outcome = run_translated(program, spec, run)
        else:
            source = program.files()[PROGRAM_FILE]
            route = run_with_eager if settings.shares_a_process(spec.level, source) else run_program
            outcome = route(spec, run, partial(send, "run"))
            if is_about_python(source.decode()):
                outcome = without_the_programs_details(outcome)
        if action == "dry_run" and outcome.status is Status.RAN:
            return replace(outcome, status=Status.COMPILED, outputs=())
        return outcome

    def as_native(self, program: Program, spec: Spec) -> Native | None:
        if not isinstance(program, Case):
            return None
        with_gradients = spec.get("grad") == "true"
        source = as_program(program, spec.listed("spelling"), with_gradients)
        is_static = len(program.input_sets) > 1  # with one call, torch's default is the same
        plain = spec.with_key("spelling", None).with_default(
            "dynamic", "false" if is_static else None
        )
        files = {PROGRAM_FILE: source.encode()}
        return Native("torch", archive(files), plain, with_gradients) if source else None

    def repro_files(self, spec: Spec) -> dict[str, bytes]:
        folder = Path(interpreter.__file__).parent
        files = sorted(folder.glob("*.py")) if spec.level in self.simulated_levels else []
        return {f"triton_interpreter/{file.name}": file.read_bytes() for file in files}

    def repro_values(
        self, spec: Spec, program: Program, fixed_by: Sequence[str], spell: Spell
    ) -> dict[str, Any]:
        is_simulated = spec.level in self.simulated_levels
        device = "DEVICE" if is_simulated else '"cuda"' * (spec.gpu is not None)
        values: dict[str, Any] = {
            "device": device,  # as source; empty for the CPU
            "arguments": settings.compile_arguments(spec.settings, program.format),
            "fixing_options": settings.inductor_options(Settings(disabled=fixed_by)),
            "uncompiled": UNCOMPILED,
            "needs_caches": "caches" in fixed_by,
            "vector_bits": vector_bits() if "vectorization" in fixed_by else 0,
            "cuda_flags": settings.cuda_flags(spec.settings.tf32),
        }
        if not isinstance(program, Case):
            is_exported = settings.export_arguments(spec.settings) is not None
            exporter = (
                is_exported and excerpt("torch/export.py", "export", "aot_compiled").functions
            )
            return values | {"call": settings.compile_call(spec.settings), "exporter": exporter}
        translation = translate(program.model, spec.listed("spelling"))
        source = placed(translation.source, device) if device else translation.source
        imports, _, functions = source.partition("\n\n\n")
        return values | {
            "torch_imports": imports[imports.index("import torch") :],
            "torch_source": functions.strip(),
            "torch_constants": list(map(spell, translation.constants)),
        }


def vector_bits() -> int:
    """The width that inductor picks on this processor; 0 if it is no x86."""
    features = np._core._multiarray_umath.__cpu_features__  # type: ignore[attr-defined]
    return 512 if features.get("AVX512_SKX") else 256 if features.get("AVX2") else 0


COMPILER = Torch()
