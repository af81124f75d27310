"""What `record` keeps of a program's use of onnxscript's optimiser and rules."""

import sys
from typing import Any

from ..recording.spool import Spool


def _model(spool: Spool, model: Any, *_: object) -> None:
    ir = sys.modules["onnx_ir"]
    spool.keep_model(ir.to_proto(model) if isinstance(model, ir.Model) else model)


def _method(spool: Spool, owner: object, model: Any, *_: object) -> None:
    _model(spool, model)


TAPS = {
    "onnxscript.optimizer": {"optimize": _model, "fold_constants": _model},
    "onnxscript.optimizer._optimizer": {"optimize_ir": _model},
    "onnxscript.optimizer._constant_folding": {"FoldConstantsPass.call": _method},
    "onnxscript.rewriter": {"rewrite": _model},
    "onnxscript.rewriter._rewrite_rule": {"RewriteRuleSet.apply_to_model": _method},
}
