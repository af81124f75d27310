"""ONNX Runtime."""

import ctypes
import dataclasses
import mmap
import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from ...graphgen.faults import note_if_a_slip
from ..worker.driver import (
    OPERATORS,
    Defaults,
    Driver,
    Executable,
    Request,
    Settings,
    Unusable,
    require_known,
)
from ..worker.fingerprint import fingerprint
from ..worker.wire import Tensor
from .messages import REFUSAL, brief
from .probe import identity_model, log_size, take_transformer_log
from .values import from_ort_value, on_a_device, on_the_host, to_ort_value

OPTIMISATION_LEVELS = {
    "disable": "ORT_DISABLE_ALL",
    "basic": "ORT_ENABLE_BASIC",
    "extended": "ORT_ENABLE_EXTENDED",
    "layout": "ORT_ENABLE_LAYOUT",
    "all": "ORT_ENABLE_ALL",
}
CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"
FALLBACK = "fallback to CPU EP has been explicitly disabled"

# The log names only the transformer that holds these.
RULES = {
    "Level1_RuleBasedTransformer": (
        *("EliminateIdentity", "EliminateSlice", "UnsqueezeElimination", "EliminateDropout"),
        *("ExpandElimination", "CastElimination", "CastChainElimination", "NoopElimination"),
        *("PreShapeNodeElimination", "DivMulFusion", "FuseReluClip", "GemmSumFusion"),
        *("GemmTransposeFusion", "NotWhereFusion", "ConvAddFusion", "ConvMulFusion"),
        *("ConvBNFusion", "Pad_Fusion", "MatMul_BatchNormalization_Fusion", "LabelEncoderFusion"),
    ),
    "Level2_RuleBasedTransformer": ("ClipQuantRewrite", "ReluQuantRewrite", "GemmTransposeFusion"),
}


class OrtDriver(Driver):
    LEVELS = USUAL_LEVELS = tuple(OPTIMISATION_LEVELS)
    DEFAULTS = Defaults(
        "all",
        keys=(
            ("option.intra_op_num_threads", "0"),
            ("option.session.qdq_matmulnbits_accuracy_level", "4"),
            ("option.session.x64quantprecision", "0"),
        ),
    )
    INSTALL = "Run: pip install onnxruntime"
    FORKS = True

    def __init__(self, name: str) -> None:
        import onnxruntime

        self.ort = onnxruntime
        known = onnxruntime.GraphOptimizationLevel
        self.levels = [level for level, name in OPTIMISATION_LEVELS.items() if hasattr(known, name)]
        self.gpu: int | None = None

    def use_gpu(self, number: int) -> str:
        if CUDA not in self.ort.get_available_providers():
            raise Unusable(f"device=cuda needs {CUDA}, which comes with onnxruntime-gpu")
        if hasattr(self.ort, "preload_dlls"):
            self.ort.preload_dlls()  # CUDA and cuDNN, where pip installed them
        self.gpu = number
        try:
            self.session(identity_model(7, 13), Settings("disable"))
        except Exception as error:
            reason = _lack_of_a_driver() or self.explain(error)
            raise Unusable(f"CUDA device {number} cannot be used: {reason}") from error
        return f"cuda:{number}"

    def describe(self) -> dict[str, Any]:
        folder = Path(self.ort.__file__).parent
        return {
            "version": self.ort.__version__,
            "path": str(folder),
            "fingerprint": fingerprint(folder),
            "levels": self.levels,
            "usual_levels": self.levels,
            "max_opset": next(v for v in range(40, 0, -1) if self.accepts(7, v)),
            "max_ir_version": next(v for v in range(20, 0, -1) if self.accepts(v, 13)),
            "passes": self.passes,
            "rules": self.rules,
        }

    @cached_property
    def passes(self) -> list[str]:
        start = log_size()
        self.session(identity_model(7, 13), Settings("all"))
        transformers = [name for name, _ in take_transformer_log(start)]
        rules = [rule for held in self.rules.values() for rule in held]
        return list(dict.fromkeys(transformers + rules))

    @cached_property
    def rules(self) -> dict[str, list[str]]:
        return {name: list(filter(self.is_in_binary, held)) for name, held in RULES.items()}

    def is_in_binary(self, name: str) -> bool:
        """ONNX Runtime ignores an unknown optimiser's name in silence, and has no list of them."""
        path = Path(self.ort.capi.onnxruntime_pybind11_state.__file__)
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as code:
            return code.rfind(name.encode() + b"\0") >= 0  # strings come after the code

    def accepts(self, ir_version: int, opset: int) -> bool:
        try:
            self.session(identity_model(ir_version, opset), Settings("disable"))
        except Exception as error:
            note_if_a_slip("asking which versions it loads", error)
            return False
        return True

    def check(self, settings: Settings) -> None:
        available = self.ort.get_available_providers()
        require_known("provider", [settings.keys.get("provider", CPU)], available)
        for name in settings.disabled:
            if name not in self.passes and not self.is_in_binary(name):
                require_known("pass", [name], self.passes)
        if settings.keys or settings.options:
            self.session(identity_model(7, 13), dataclasses.replace(settings, level="disable"))

    def session(self, model: bytes | str, settings: Settings) -> Any:
        """With `reload=`, the optimised model is saved, and is then run as it was saved."""
        options, form = self.options(settings), settings.keys.get("reload", "no")
        if form == "no":
            return self.start(model, options, settings)
        saved = Path(tempfile.gettempdir(), f"optimised.{form}")
        options.optimized_model_filepath = str(saved)
        try:
            self.start(model, options, settings)
            as_saved = dataclasses.replace(settings, level="disable")
            return self.start(str(saved), self.options(as_saved), as_saved)
        finally:
            saved.unlink(missing_ok=True)

    def options(self, settings: Settings) -> Any:
        options = self.ort.SessionOptions()
        level = OPTIMISATION_LEVELS[settings.level or "all"]
        options.graph_optimization_level = getattr(self.ort.GraphOptimizationLevel, level)
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3 if settings.level == "disable" else 1
        entries = {"session.intra_op.allow_spinning": "0"}  # idle threads would hold other cores
        # By default a MatMul with quantised weights also rounds its other operand to 8 bits.
        entries["session.qdq_matmulnbits_accuracy_level"] = "1"
        entries["session.x64quantprecision"] = "1"  # or int8 products saturate without VNNI
        if self.gpu is not None and settings.keys.get("fallback") != "true":
            entries["session.disable_cpu_ep_fallback"] = "1"
        for name, text in {**entries, **settings.options}.items():
            _set_option(options, name, text)
        return options

    def start(self, model: bytes | str, options: Any, settings: Settings) -> Any:
        wanted = providers(settings.keys.get("provider"), self.gpu, settings.tf32)
        session = self.ort.InferenceSession(
            model,
            options,
            providers=wanted,
            disabled_optimizers=set(settings.disabled),
            enable_fallback=False,
        )
        session.disable_fallback()  # older versions ignore the argument
        if wanted[0][0] not in session.get_providers():
            raise Unusable(f"{wanted[0][0]} did not start, and ONNX Runtime fell back to the CPU")
        return session

    def compile(self, request: Request) -> Executable:
        start = log_size()
        try:
            session = self.session(request.path or request.program, request.settings)
        finally:
            changed = [name for name, modified in take_transformer_log(start) if modified]
            request.rewrites[:] = dict.fromkeys(changed)
        if self.gpu is None:
            return on_the_host(self.ort, session, request.input_names)
        return on_a_device(session, request.input_names, "cuda", self.gpu)

    def query(self, question: str, request: Request) -> Sequence[Sequence[Tensor]]:
        if question != OPERATORS:
            return super().query(question, request)
        kernels = self.ort.capi._pybind_state.get_all_opkernel_def()
        request.report[OPERATORS] = sorted({(each.domain, each.op_name) for each in kernels})
        return ()

    def dry_run(self, request: Request) -> None:
        request.settings = dataclasses.replace(request.settings, level="disable")
        self.compile(request)

    def to_native(self, tensor: Tensor) -> Any:
        copy = tensor.copy()
        return copy if self.gpu is None else to_ort_value(self.ort, copy, "cuda", self.gpu)

    def from_native(self, value: Any) -> Tensor:
        return value.copy() if self.gpu is None else from_ort_value(value)

    def is_refusal(self, error: BaseException, request: Request) -> bool:
        # With the first, some node would not run on the GPU.
        return FALLBACK in str(error) or REFUSAL.match(self.explain(error))

    def explain(self, error: BaseException) -> str:
        text = str(error).strip()
        return brief(text if text.startswith("[ONNXRuntimeError]") else super().explain(error))


def providers(named: str | None, gpu: int | None, tf32: bool) -> list[tuple[str, dict[str, int]]]:
    if gpu is None:
        return [(named or CPU, {})]
    cuda = (CUDA, {"device_id": gpu, "use_tf32": int(tf32)})
    return [cuda] if named in (None, CUDA) else [(str(named), {"device_id": gpu}), cuda]


def _set_option(options: Any, name: str, text: str) -> None:
    """A dotted name is a configuration entry; any other is a field of SessionOptions."""
    if "." in name:
        options.add_session_config_entry(name, text)
        return
    fields = [key for key, value in vars(type(options)).items() if isinstance(value, property)]
    require_known("option", [name], fields)
    kind = type(getattr(options, name))
    if kind is bool:
        require_known(f"value of {name}", [text.lower()], ["true", "false", "1", "0"])
        setattr(options, name, text.lower() in ("true", "1"))
    else:
        setattr(options, name, kind(text) if kind in (int, str) else getattr(kind, text))


def _lack_of_a_driver() -> str:
    """Without one, ONNX Runtime only complains that it may not fall back to the CPU."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return "there is no GPU driver (libcuda.so.1). A container needs `docker run --gpus all`"
    return ""
