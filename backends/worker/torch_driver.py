"""torch.compile, on Python source that the job wrote."""

import linecache
import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from .driver import (
    Driver,
    Executable,
    Refusal,
    Settings,
    Trial,
    Unusable,
    option_value,
    require_known,
)
from .fingerprint import fingerprint
from .messages import brief_torch
from .wire import Tensor

PROGRAM_FILE = "<program>"
# Inductor's subsystems, each with the options that switch it off. A repro passes the same options.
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
RECOMPILE_LIMIT = 32
REFUSAL_TYPES = {"Unsupported", "UserError", "NotImplementedError", "FailOnRecompileLimitHit"}


class TorchDriver(Driver):
    LEVELS = ("eager", "aot_eager", "inductor")
    USUAL_LEVELS = ("inductor",)
    KEYS = ("dynamic",)
    TIMEOUT_S = 300.0
    INSTALL = 'From the checkout: pip install ".[torch]"'
    FORKS = True

    def __init__(self) -> None:
        import torch

        warnings.simplefilter("ignore")
        torch.set_grad_enabled(False)
        self.torch = torch
        self.cache = Path(os.environ["TMPDIR"], "inductor")
        self.lasting_files: set[Path] = set()

    def describe(self) -> dict[str, Any]:
        folder = Path(self.torch.__file__).parent
        return {
            "version": str(self.torch.__version__),
            "path": str(folder),
            "fingerprint": fingerprint(folder),
            "levels": self.LEVELS,
            "usual_levels": self.USUAL_LEVELS,
            "passes": list(SUBSYSTEMS),
        }

    def check(self, settings: Settings) -> None:
        require_known("pass", settings.disabled, list(SUBSYSTEMS))
        if options := inductor_options(settings):
            import torch._inductor

            require_known("option", options, torch._inductor.list_options())
            torch.compile(abs, options=options)  # checks their types

    def warm_up(self, settings: Settings) -> None:
        level = settings.level
        if level == "eager":
            return
        import torch._dynamo
        import torch._inductor.config

        torch._dynamo.config.suppress_errors = False
        torch._dynamo.config.recompile_limit = RECOMPILE_LIMIT
        torch._dynamo.config.fail_on_recompile_limit_hit = True
        torch._inductor.config.fx_graph_cache = False
        torch._functorch.config.enable_autograd_cache = False
        try:
            self.compiled(lambda x: x + 1, Settings(level), [[torch.ones(64)]])
        except Exception as error:
            # Such as a missing C++ compiler, which would otherwise make every test a finding.
            raise Unusable(f"{level} cannot compile x + 1: {self.explain(error)}") from error
        self.lasting_files = set(self.cache.rglob("*"))

    def compile(self, trial: Trial) -> Executable:
        source = trial.program.decode()
        linecache.cache[PROGRAM_FILE] = (len(source), None, source.splitlines(True), PROGRAM_FILE)
        program: dict[str, Any] = {"__name__": "program"}
        program["constants"] = [self.to_native(tensor) for tensor in trial.constants]
        exec(compile(source, PROGRAM_FILE, "exec"), program)
        forward = program["forward"]
        if trial.settings.level != "eager":
            self.empty_cache()
            examples = [[self.to_native(tensor) for tensor in given] for given in trial.input_sets]
            forward = self.compiled(forward, trial.settings, examples)
            fired = self.torch._dynamo.utils.counters["inductor"]
            trial.rewrites += ["pattern_matcher"] if fired["pattern_matcher_count"] else []
        return lambda inputs: forward(*inputs)

    def compiled(
        self, function: Callable[..., Any], settings: Settings, examples: list[list[Any]]
    ) -> Callable[..., Any]:
        dynamo = self.torch._dynamo
        dynamo.reset()
        dynamo.utils.counters.clear()
        options = inductor_options(settings) if settings.level == "inductor" else {}
        dynamic = settings.keys.get("dynamic") == "true"
        function = self.torch.compile(
            function, backend=settings.level, dynamic=dynamic, options=options or None
        )
        for inputs in examples:  # the first call with each shape is the one that compiles
            function(*inputs)
        graphs = dynamo.utils.counters["aot_autograd"]
        if not graphs["ok"] or graphs["not_ok"]:
            raise Refusal("dynamo ran the program without compiling it")
        return function

    def empty_cache(self) -> None:
        for path in set(self.cache.rglob("*")) - self.lasting_files:
            if path.is_file():
                path.unlink()

    def to_native(self, tensor: Tensor) -> Any:
        native = self.torch.from_numpy(tensor.data).clone()
        return native.view(getattr(self.torch, tensor.dtype)) if tensor.is_bits else native

    def from_native(self, value: Any) -> Tensor:
        dtype = str(value.dtype).removeprefix("torch.")
        if dtype.startswith(("bfloat", "float8")):
            value = value.view(self.torch.uint16 if dtype == "bfloat16" else self.torch.uint8)
        return Tensor(dtype, np.array(value.numpy(force=True)))

    def is_refusal(self, error: BaseException, trial: Trial) -> bool:
        cause = getattr(error, "inner_exception", error)
        return any(kind.__name__ in REFUSAL_TYPES for kind in type(cause).__mro__)

    def explain(self, error: BaseException) -> str:
        return brief_torch(super().explain(error))


def inductor_options(settings: Settings) -> dict[str, Any]:
    options = {name: option_value(text) for name, text in settings.options.items()}
    for name in settings.disabled:
        options.update(SUBSYSTEMS[name])
    return options
