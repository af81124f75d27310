"""What `record` keeps of a program's use of ONNX Runtime."""

from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from ..recording.spool import Spool

_models: WeakKeyDictionary[Any, Path] = WeakKeyDictionary()  # by session


def _session(spool: Spool, session: Any, model: Any, *_: object) -> None:
    _models[session] = spool.keep_model(model)


def _run(spool: Spool, session: Any, outputs: object, feed: Any, *_: object) -> None:
    spool.keep_inputs(_models.get(session), feed)


TAPS = {
    "onnxruntime.capi.onnxruntime_inference_collection": {
        "InferenceSession.__init__": _session,
        "Session.run": _run,
        "Session.run_with_ort_values": _run,
    }
}
