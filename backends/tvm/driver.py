"""Apache TVM, through Relax's ONNX importer or its own TVMScript."""

import contextlib
import dataclasses
import re
import shutil
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..worker.driver import (
    Defaults,
    Driver,
    Executable,
    Refusal,
    Request,
    Settings,
    Unusable,
    option_value,
    require_known,
)
from ..worker.fingerprint import fingerprint
from ..worker.wire import STRING, Tensor
from . import passes, script
from .messages import REFUSAL, UNLOWERED, brief
from .passes import DEFAULT_ARCH, IN_ZERO, enabled_passes, enabled_steps, step_name

WITHOUT_A_GPU = ("gpu-schedule", "cuda-codegen")
VECTOR_FEATURE = re.compile(r"avx|amx|sse\d|fma|xop|sve|sme")
TRIVIAL = '<ir_version: 7, opset_import: ["" : 13]> g (float[2] x) => (float[2] y) { y = Neg(x) }'


class TvmDriver(Driver):
    LEVELS = ("default", "zero", "o0", "random", *WITHOUT_A_GPU)
    USUAL_LEVELS = ("default", "zero", "random")
    DEFAULTS = Defaults("default")
    INSTALL = 'From the checkout: pip install ".[tvm]"'
    FORKS = True
    PROBED = ("tvm",)

    def __init__(self, name: str) -> None:
        # TVM imports torch if it can, which triples the time that it takes to start.
        sys.modules.setdefault("torch", None)  # type: ignore[arg-type]
        import tvm.script
        from tvm import relax
        from tvm.relax.frontend.onnx import from_onnx

        import onnx  # isort: skip  (after tvm, whose absence is the one to report)

        warnings.simplefilter("ignore")
        self.tvm, self.relax, self.from_onnx, self.onnx = tvm, relax, from_onnx, onnx
        self.device = tvm.cpu()
        self.known_passes = [name for name in dir(relax.transform) if name[0].isupper()]

    def use_gpu(self, number: int) -> str:
        self.device = self.tvm.cuda(number)
        if not self.tvm.runtime.enabled("cuda"):
            raise Unusable(
                "device=cuda needs a build with CUDA and NVIDIA's driver; one is missing"
            )
        if not self.device.exist:
            raise Unusable(f"it finds no CUDA device {number}")
        _require_nvcc("device=cuda")
        return f"cuda:{number} ({self.device.device_name})"

    def describe(self) -> dict[str, Any]:
        folder = Path(self.tvm.__file__).parent
        return {
            "version": self.tvm.__version__,
            "path": str(folder),
            "fingerprint": fingerprint(folder),
            "levels": self.LEVELS,
            "usual_levels": self.USUAL_LEVELS,
            "side_levels": ["o0", "random", *WITHOUT_A_GPU],
            "passes": IN_ZERO,
            "extra_passes": self.known_passes,
            "watched": [name for name in passes.IN_ANY_ORDER if name in self.known_passes],
        }

    def check(self, settings: Settings) -> None:
        extra = settings.listed("passes")
        require_known("pass", extra, self.known_passes)
        optional = [*IN_ZERO, *passes.IN_ANY_ORDER, passes.IN_PLACE, *extra]
        require_known("pass", settings.disabled, [*optional, *map(step_name, passes.STEPS)])
        if settings.options:
            known = list(self.tvm.transform.PassContext.list_configs())
            require_known("option", settings.options, known)
            self.context(settings, [])
        for name in extra:
            try:
                self.make_pass(name)
            except TypeError as error:
                raise Unusable(f"{name} needs an argument, and has no usual one") from error
        is_for_cuda = settings.level in WITHOUT_A_GPU
        if enabled_steps(settings) and (is_for_cuda or settings.gpu is not None):
            raise Unusable("schedule= is for the CPU; for CUDA, TVM schedules the kernels itself")
        if is_for_cuda and settings.gpu is not None:
            raise Unusable(f"{settings.level} uses no GPU, so it does not take device=cuda")
        if not re.fullmatch(r"sm_\d{2,3}[af]?", settings.keys.get("arch", DEFAULT_ARCH)):
            raise Unusable(f"arch must be a CUDA architecture, such as {DEFAULT_ARCH}")
        if settings.level == "cuda-codegen":
            _require_nvcc("cuda-codegen")
        if settings.keys.get("mcpu", passes.NATIVE) != passes.NATIVE:
            self.check_processor(settings)

    def warm_up(self, settings: Settings) -> None:
        program = self.onnx.parser.parse_model(TRIVIAL).SerializeToString()
        keys = {"arch": settings.keys.get("arch", DEFAULT_ARCH)}
        plain = dataclasses.replace(settings, keys=keys)
        try:
            self.compile(Request(plain, program, (), ["x"], ["y"], (), lambda _: None))
        except Exception as error:
            # Such as a broken nvcc, which would otherwise make every test a finding.
            raise Unusable(f"{settings.level} cannot compile -x: {self.explain(error)}") from error

    def make_pass(self, name: str) -> Any:
        return getattr(self.relax.transform, name)(*passes.USUAL_ARGUMENTS.get(name, ()))

    def context(self, settings: Settings, instruments: list[Any]) -> Any:
        config = {name: option_value(text) for name, text in settings.options.items()}
        if settings.keys.get("asserts") == "on-failure":
            config["tirx.disable_assert"] = True
        return self.tvm.transform.PassContext(
            disabled_pass=[name for name in settings.disabled if name in IN_ZERO],
            config=config,
            instruments=instruments,
        )

    def runs_code(self, format: str, question: str | None, program: bytes) -> bool:
        return format == "relax" and script.has_code(program.decode())

    def preload(self, program: bytes, question: str | None) -> None:
        script.load_parser()

    def query(self, question: str, request: Request) -> Sequence[Sequence[Tensor]]:
        if question != script.READ:
            return super().query(question, request)
        try:
            request.report["text"], constants = script.read(request.program.decode())
        except (Exception, SystemExit) as error:  # the user's own code runs too
            raise Refusal(self.explain(error)) from None
        return [[Tensor.of(x) for x in constants]]

    def imported(self, request: Request) -> Any:
        if request.format == "relax":
            return script.parsed(request.program.decode())
        model = self.onnx.load_model_from_string(request.program)
        if passes.FOR_INFERENCE in enabled_passes(request.settings) and _trains(model.graph):
            raise Refusal(f"{passes.FOR_INFERENCE} is not meant for a graph that trains")
        return self.from_onnx(model)

    def llvm_target(self, settings: Settings) -> Any:
        config = passes.llvm_target(settings)
        if config.get("mcpu") == passes.NATIVE:
            config["mcpu"] = self.tvm.target.codegen.llvm_get_system_cpu()
        return self.tvm.target.Target(config)

    def check_processor(self, settings: Settings) -> None:
        """Code for a processor that this is not would die of an illegal instruction."""
        codegen, mcpu = self.tvm.target.codegen, settings.keys["mcpu"]
        known = list(codegen.llvm_get_cpu_archlist(self.tvm.target.Target("llvm")))
        require_known("mcpu", [mcpu], [passes.NATIVE, *known])
        ours, its = (
            set(codegen.llvm_get_cpu_features(self.llvm_target(Settings(keys={"mcpu": name}))))
            for name in (passes.NATIVE, mcpu)
        )
        if lacking := sorted(filter(VECTOR_FEATURE.match, its - ours)):
            raise Unusable(f"mcpu={mcpu} needs {lacking[0]}, which this processor lacks")

    def import_and_rewrite(self, request: Request, target: Any = None) -> Any:
        """Up to the end of `passes=`. `target` is a CUDA one, which legalising must know of."""
        from .watch import is_changed

        with self.context(request.settings, []):
            request.enter("import" if request.format == "onnx" else "compile")
            module = self.imported(request)
            request.enter("compile")
            if request.format == "relax" and passes.sorts(request.program.decode()) and not target:
                with self.tvm.target.Target("llvm"):
                    module = self.relax.backend.DispatchSortScan()(module)
            with target or contextlib.nullcontext():
                if target:
                    module = self.relax.backend.DispatchSortScan()(module)
                for name in enabled_passes(request.settings):
                    request.rewrites.append(name)  # first, so that a pass which fails is listed too
                    request.running_pass = name
                    before, module = module.clone(), self.make_pass(name)(module)
                    if not is_changed(before, module):
                        request.rewrites.pop()
        request.running_pass = ""
        return module

    def compile(self, request: Request) -> Executable | None:
        from . import gpu, linking
        from .watch import PassWatch

        settings, cuda = request.settings, None
        arch = settings.keys.get("arch", DEFAULT_ARCH)
        if settings.gpu is not None:
            cuda = gpu.cuda_target(None, settings.gpu)
        elif settings.level == "cuda-codegen":
            cuda = gpu.cuda_target(arch)
        module = self.import_and_rewrite(request, cuda)
        entry = script.entry_of(module)
        with (
            self.context(settings, [PassWatch(request.rewrites)]),
            cuda or contextlib.nullcontext(),
        ):
            if settings.level == "zero":
                module = self.relax.get_pipeline("zero")(module)
            elif settings.level == "gpu-schedule":
                module = gpu.gpu_schedules_for_the_cpu(module, gpu.cuda_target(arch))
            target = cuda or self.llvm_target(settings)
            executable = self.tvm.compile(self.scheduled(module, request), target)
        if settings.level == "cuda-codegen":
            gpu.compile_with_nvcc(executable, cuda)
            return None
        if settings.keys.get("asserts") == "on-failure" and settings.keys.get("llvm") == "0":
            linking.link(executable)  # a failure is confirmed on the JIT, with its checks
        main = self.relax.VirtualMachine(executable, self.device)[entry]

        def run(inputs: list[Any]) -> Sequence[Any]:
            result = main(*inputs)
            if request.format == "relax":
                return self.flat(result)
            return [result] if len(request.output_names) == 1 else list(result)

        return run

    def flat(self, result: Any) -> list[Any]:
        is_tuple = isinstance(result, self.tvm.ir.Array)
        return [leaf for item in result for leaf in self.flat(item)] if is_tuple else [result]

    def scheduled(self, module: Any, request: Request) -> Any:
        from . import schedule

        if not (steps := enabled_steps(request.settings)):
            return module
        calls = [passes.scheduler_call(*step) for step in steps]
        applied: list[int] = []
        module = schedule.apply_schedule(
            self.relax.transform.LegalizeOps()(module),
            [(getattr(schedule, name), *arguments) for name, arguments in calls],
            applied,
        )
        request.rewrites += [step_name(steps[index][0]) for index in applied]
        return module

    def dry_run(self, request: Request) -> None:
        self.relax.transform.LegalizeOps()(self.import_and_rewrite(request))

    def synchronise(self) -> None:
        self.device.sync()

    def to_native(self, tensor: Tensor) -> Any:
        if tensor.dtype == STRING or re.search(r"int[24]$|float[46]_", tensor.dtype):
            raise Refusal(f"TVM cannot be given a tensor of {tensor.dtype}")
        return self.tvm.runtime.tensor(tensor.array(), self.device)

    def from_native(self, value: Any) -> Tensor:
        if hasattr(value, "numpy"):
            return Tensor.of(value.numpy())
        # Shapes and sizes come back as Python integers; an empty shape is of integers too.
        array = np.array(value)
        return Tensor.of(array if array.size else array.astype(np.int64))

    def is_refusal(self, error: BaseException, request: Request) -> bool:
        message = self.explain(error)
        return REFUSAL.match(message) or (request.format == "relax" and UNLOWERED in message)

    def explain(self, error: BaseException) -> str:
        return brief(super().explain(error))


def _trains(graph: Any) -> bool:
    attributes = (attribute for node in graph.node for attribute in node.attribute)
    return any((a.name == "training_mode" and a.i) or _trains(a.g) for a in attributes)


def _require_nvcc(what: str) -> None:
    if not shutil.which("nvcc"):
        raise Unusable(f"{what} needs nvcc, which is not on the PATH")
