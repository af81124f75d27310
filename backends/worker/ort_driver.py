"""ONNX Runtime."""

import ctypes
import dataclasses
import mmap
import os
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from .driver import Driver, Executable, Refusal, Settings, Trial, Unusable, require_known
from .fingerprint import fingerprint
from .messages import ORT_REFUSAL, brief_ort
from .wire import Tensor

OPTIMISATION_LEVELS = {
    "disable": "ORT_DISABLE_ALL",
    "basic": "ORT_ENABLE_BASIC",
    "extended": "ORT_ENABLE_EXTENDED",
    "layout": "ORT_ENABLE_LAYOUT",
    "all": "ORT_ENABLE_ALL",
}
CPU = "CPUExecutionProvider"
STDERR = 2
TRANSFORMER_LINE = re.compile(rb"GraphTransformer (\S+) modified: (\d)")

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

# ONNX's codes for the element types that cannot pass through `InferenceSession.run`.
BIT_TYPES = {
    "bfloat16": 16,
    "float8_e4m3fn": 17,
    "float8_e4m3fnuz": 18,
    "float8_e5m2": 19,
    "float8_e5m2fnuz": 20,
    "float8_e8m0fnu": 24,
}
BIT_TYPE_NAMES = {code: name for name, code in BIT_TYPES.items()}
BIT_OUTPUT = re.compile(r"bfloat16|float8")
PACKED_OUTPUT = re.compile(r"int[24]\)|float[46]e")


class OrtDriver(Driver):
    LEVELS = USUAL_LEVELS = tuple(OPTIMISATION_LEVELS)
    KEYS = ("provider", "reload")
    INSTALL = "Run: pip install onnxruntime"

    def __init__(self) -> None:
        import onnxruntime

        self.ort = onnxruntime
        known = onnxruntime.GraphOptimizationLevel
        self.levels = [level for level, name in OPTIMISATION_LEVELS.items() if hasattr(known, name)]

    def describe(self) -> dict[str, Any]:
        folder = Path(self.ort.__file__).parent
        rules = {name: list(filter(self.is_in_binary, held)) for name, held in RULES.items()}
        return {
            "version": self.ort.__version__,
            "path": str(folder),
            "fingerprint": fingerprint(folder),
            "levels": self.levels,
            "usual_levels": self.levels,
            "max_opset": next(v for v in range(40, 0, -1) if self.accepts(7, v)),
            "max_ir_version": next(v for v in range(20, 0, -1) if self.accepts(v, 13)),
            "passes": self.passes,
            "rules": rules,
        }

    @cached_property
    def passes(self) -> list[str]:
        start = _log_size()
        self.session(_identity_model(7, 13), Settings("all"))
        transformers = [name for name, _ in _take_transformer_log(start)]
        rules = [rule for held in RULES.values() for rule in held if self.is_in_binary(rule)]
        return list(dict.fromkeys(transformers + rules))

    def is_in_binary(self, name: str) -> bool:
        """ONNX Runtime ignores an unknown optimiser's name in silence, and has no list of them."""
        path = Path(self.ort.capi.onnxruntime_pybind11_state.__file__)
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as code:
            return code.find(name.encode() + b"\0") >= 0

    def accepts(self, ir_version: int, opset: int) -> bool:
        try:
            self.session(_identity_model(ir_version, opset), Settings("disable"))
        except Exception:
            return False
        return True

    def check(self, settings: Settings) -> None:
        providers = self.ort.get_available_providers()
        require_known("provider", [settings.keys.get("provider", CPU)], providers)
        unlisted = [name for name in settings.disabled if name not in self.passes]
        require_known("pass", [n for n in unlisted if not self.is_in_binary(n)], self.passes)
        if settings.keys or settings.options:
            self.session(_identity_model(7, 13), dataclasses.replace(settings, level="disable"))

    def session(self, model: bytes, settings: Settings) -> Any:
        options = self.ort.SessionOptions()
        level = OPTIMISATION_LEVELS[settings.level or "all"]
        options.graph_optimization_level = getattr(self.ort.GraphOptimizationLevel, level)
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3 if settings.level == "disable" else 1
        for name, text in settings.options.items():
            _set_option(options, name, text)
        provider = settings.keys.get("provider", CPU)
        session = self.ort.InferenceSession(
            model,
            options,
            providers=[provider],
            disabled_optimizers=set(settings.disabled),
            enable_fallback=False,
        )
        if provider not in session.get_providers():
            raise Unusable(f"{provider} did not start, and ONNX Runtime fell back to the CPU")
        return session

    def compile(self, trial: Trial) -> Executable:
        start = _log_size()
        try:
            session = self.session(trial.program, trial.settings)
        finally:
            changed = [name for name, modified in _take_transformer_log(start) if modified]
            trial.rewrites[:] = dict.fromkeys(changed)
        output_types = " ".join(output.type for output in session.get_outputs())
        if PACKED_OUTPUT.search(output_types):
            raise Refusal("ONNX Runtime's Python API cannot return elements smaller than a byte")
        gives_bits = BIT_OUTPUT.search(output_types)

        def run(inputs: list[Tensor]) -> Sequence[Tensor]:
            feeds = dict(zip(trial.input_names, inputs, strict=True))
            if gives_bits or any(tensor.is_bits for tensor in inputs):
                values = {name: self.to_ort_value(tensor) for name, tensor in feeds.items()}
                return [_from_ort_value(v) for v in session.run_with_ort_values(None, values)]
            arrays = session.run(None, {name: tensor.data for name, tensor in feeds.items()})
            return [Tensor.of(array) for array in arrays]

        return run

    def screen(self, trial: Trial) -> None:
        trial.settings = dataclasses.replace(trial.settings, level="disable")
        self.compile(trial)

    def to_ort_value(self, tensor: Tensor) -> Any:
        if not tensor.is_bits:
            return self.ort.OrtValue.ortvalue_from_numpy(tensor.data)
        wrap = getattr(self.ort.OrtValue, "ortvalue_from_numpy_with_onnx_type", None)
        if wrap is None or tensor.dtype not in BIT_TYPES:
            raise Refusal(f"ONNX Runtime's Python API cannot take {tensor.dtype}")
        return wrap(tensor.data, BIT_TYPES[tensor.dtype])

    def to_native(self, tensor: Tensor) -> Tensor:
        return tensor.copy()

    def from_native(self, value: Tensor) -> Tensor:
        return value.copy()

    def is_refusal(self, error: BaseException, trial: Trial) -> bool:
        if not ORT_REFUSAL.search(self.explain(error)):
            return False
        # If the model runs as it was written, the optimiser made the node that is refused.
        return trial.settings.level == "disable" or not self.runs_unoptimised(trial)

    def runs_unoptimised(self, trial: Trial) -> bool:
        settings = dataclasses.replace(trial.settings, level="disable")
        try:
            run = self.compile(dataclasses.replace(trial, settings=settings, rewrites=[]))
            for inputs in trial.input_sets:
                run(list(inputs))
        except Exception:
            return False
        return True

    def explain(self, error: BaseException) -> str:
        text = str(error).strip()
        return brief_ort(text if text.startswith("[ONNXRuntimeError]") else super().explain(error))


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


def _from_ort_value(value: Any) -> Tensor:
    dtype = BIT_TYPE_NAMES.get(value.element_type())
    if dtype is None:
        return Tensor.of(value.numpy().copy())
    bits = np.empty(value.shape(), np.uint16 if dtype == "bfloat16" else np.uint8)
    if bits.size:
        ctypes.memmove(bits.ctypes.data, value.data_ptr(), bits.nbytes)
    return Tensor(dtype, bits)


def _log_size() -> int:
    return os.fstat(STDERR).st_size


def _take_transformer_log(start: int) -> list[tuple[str, bool]]:
    """The worker's stderr is a file. What is read is cut off, so that reports are free of it."""
    size = _log_size() - start
    if size <= 0:
        return []
    log = os.pread(STDERR, size, start)
    os.ftruncate(STDERR, start)
    return [(name.decode(), flag == b"1") for name, flag in TRANSFORMER_LINE.findall(log)]


def _identity_model(ir_version: int, opset: int) -> bytes:
    """Encoded here, because the user's interpreter may have no onnx."""

    def nested(number: int, *parts: bytes) -> bytes:
        return bytes([number << 3 | 2, sum(map(len, parts))]) + b"".join(parts)

    def integer(number: int, value: int) -> bytes:
        return bytes([number << 3, value])

    float_type = nested(2, nested(1, integer(1, 1), nested(2)))
    node = nested(1, nested(1, b"x"), nested(2, b"y"), nested(4, b"Identity"))
    ends = nested(11, nested(1, b"x"), float_type) + nested(12, nested(1, b"y"), float_type)
    graph = nested(7, node, nested(2, b"probe"), ends)
    return integer(1, ir_version) + graph + nested(8, integer(2, opset))
