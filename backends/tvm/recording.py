"""What `record` keeps of a program's use of TVM. Inputs go to the program that came last."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from ..recording.spool import Spool
from ..recording.taps import guarded
from .script import whole_script

_is_imported = ContextVar("is_imported", default=False)  # the module that is built next
_parameters: ContextVar[list[str] | None] = ContextVar("parameters", default=None)


def _from_onnx(spool: Spool, model: Any, *_: object) -> None:
    _is_imported.set(True)
    _parameters.set(None)
    spool.keep_model(model)


def _build(spool: Spool, module: Any, *_: object) -> None:
    if _is_imported.get():
        _is_imported.set(False)
        return
    spool.latest, source = None, whole_script(module).encode()
    _parameters.set([getattr(x, "name", None) or x.name_hint for x in module["main"].params])
    spool.keep(source, len(source), lambda: {"module.py": source})


def _set_input(spool: Spool, machine: object, function: str, *given: Any) -> None:
    names = _parameters.get()
    if function == "main" and given:
        spool.keep_inputs(spool.latest, dict(zip(names, given, strict=False)) if names else given)


class _Main:
    """A virtual machine's `main`, which keeps what it is called with."""

    def __init__(self, spool: Spool, function: Any) -> None:
        self._spool, self._function = spool, function

    def __call__(self, *given: Any) -> Any:
        guarded(self._spool, lambda: _set_input(self._spool, None, "main", *given))
        return self._function(*given)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._function, name)


def _function(spool: Spool, machine: object, name: str) -> Callable[[Any], _Main] | None:
    return (lambda function: _Main(spool, function)) if name == "main" else None


TAPS = {
    "tvm.relax.frontend.onnx.onnx_frontend": {"from_onnx": _from_onnx},
    "tvm.relax.vm_build": {"build": _build},
    "tvm.runtime.vm": {
        "VirtualMachine.set_input": _set_input,
        "VirtualMachine.__getitem__": _function,
    },
}
