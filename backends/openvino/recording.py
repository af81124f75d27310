"""What `record` keeps of a program's use of OpenVINO. Inputs go to the model that came last."""

import io
import os
from collections.abc import Mapping
from typing import Any

from ..recording.spool import NotKept, Spool


def _read(spool: Spool, model: Any, *_: object) -> None:
    spool.latest = None
    model = model.getvalue() if isinstance(model, io.BytesIO) else model
    is_a_file = isinstance(model, str | os.PathLike) and os.fspath(model).lower().endswith(".onnx")
    if not (is_a_file or (isinstance(model, bytes) and not model.startswith(b"<"))):
        raise NotKept("OpenVINO was given a model that is not ONNX")
    spool.keep_model(model)


def _core(spool: Spool, core: object, model: Any, *_: object) -> None:
    """A `Model` has been seen as it was read."""
    if type(model).__name__ != "Model":
        _read(spool, model)


def _infer(spool: Spool, request: object, given: Any = None, *_: object) -> None:
    if isinstance(given, Mapping) and all(isinstance(key, int) for key in given):
        given = [given[key] for key in sorted(given)]
    elif isinstance(given, Mapping):
        given = {getattr(key, "any_name", key): value for key, value in given.items()}
    if given is not None:
        spool.keep_inputs(
            spool.latest, given if isinstance(given, Mapping | list | tuple) else [given]
        )


TAPS = {
    "openvino._ov_api": {
        "Core.read_model": _core,
        "Core.compile_model": _core,
        "InferRequest.infer": _infer,
        "InferRequest.start_async": _infer,
        "CompiledModel.infer_new_request": _infer,
    },
    "openvino.tools.ovc.convert": {"convert_model": _read},
}
