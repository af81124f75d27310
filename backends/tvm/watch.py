"""Which of TVM's passes change a module."""

import re
from typing import Any

import tvm
import tvm_ffi

WRAPPER = re.compile(r"sequential|pipeline")  # it only runs others


def is_changed(before: Any, after: Any) -> bool:
    return not tvm_ffi.structural_equal(before, after)


@tvm.ir.instrument.pass_instrument
class PassWatch:
    """Adds their names to a list."""

    def __init__(self, changed: list[str]) -> None:
        self.changed = changed
        self.befores: list[Any] = []  # passes nest

    def run_before_pass(self, module: Any, info: Any) -> None:
        self.befores.append(module.clone())  # some passes write into the module that they get

    def run_after_pass(self, module: Any, info: Any) -> None:
        before, name = self.befores.pop(), str(info.name)
        if name not in self.changed and not WRAPPER.search(name) and is_changed(before, module):
            self.changed.append(name)
