"""Which of TVM's passes change a module."""

from typing import Any

import tvm
import tvm_ffi


def is_changed(before: Any, after: Any) -> bool:
    return not tvm_ffi.structural_equal(before, after)


@tvm.ir.instrument.pass_instrument
class Watch:
    """Adds their names to a list. A pass that only runs others is left out."""

    def __init__(self, changed: list[str]) -> None:
        self.changed = changed
        self.before: Any = None

    def run_before_pass(self, module: Any, info: Any) -> None:
        self.before = module.clone()  # some passes write into the module that they are given

    def run_after_pass(self, module: Any, info: Any) -> None:
        before, self.before = self.before, None
        is_news = before is not None and info.name not in self.changed
        if is_news and is_changed(before, module):
            self.changed.append(str(info.name))
