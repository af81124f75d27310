"""`onnxscript.optimizer.optimize`, whose passes and rules can be switched off one by one."""

from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

from ..optimizer.driver import OptimizerDriver
from ..worker.driver import OwnPattern, Settings

PASSES = (
    *("InlinePass", "RemoveUnusedNodesPass", "LiftConstantsToInitializersPass"),
    *("LiftSubgraphInitializersToMainGraphPass", "DeduplicateInitializersPass"),
    *("CommonSubexpressionEliminationPass", "OutputFixPass", "NameFixPass"),
)
FOLDING = "FoldConstantsPass"


class OnnxScriptDriver(OptimizerDriver):
    INSTALL = 'From the checkout: pip install ".[onnxscript]"'
    PROBED = (
        *(f"onnxscript.{name}" for name in ("optimizer", "rewriter", "utils", "version_converter")),
        "onnx_ir.passes",
    )

    def __init__(self, name: str) -> None:
        import onnx_ir.passes.common
        import onnxscript.optimizer
        import onnxscript.rewriter

        self.module, self.result = onnxscript, onnx_ir.passes.PassResult
        self.classes = {name: getattr(onnx_ir.passes.common, name, None) for name in PASSES}
        self.classes[FOLDING] = onnxscript.optimizer._constant_folding.FoldConstantsPass
        self.rules = [(_name_of(rule), rule) for rule in onnxscript.rewriter._DEFAULT_REWRITE_RULES]
        present = [name for name, kind in self.classes.items() if kind]
        self.passes = [*dict.fromkeys(name for name, _ in self.rules), FOLDING, *present[:-1]]

    def optimise(self, model: Any, settings: Settings) -> Any:
        kept = tuple(rule for name, rule in self.rules if name not in settings.disabled)
        with ExitStack() as stack:
            stack.enter_context(patch.object(self.module.rewriter, "_DEFAULT_REWRITE_RULES", kept))
            for kind in filter(None, map(self.classes.get, settings.disabled)):
                stack.enter_context(patch.object(kind, "call", lambda _, m: self.result(m, False)))
            return self.module.optimizer.optimize(model)

    def patterns(self) -> list[OwnPattern]:
        return [
            OwnPattern(name, "onnx", _sketch(rule._target_pattern)) for name, rule in self.rules
        ]

    def is_refusal(self, error: BaseException, request: Any) -> bool:
        """onnx-ir has no type for a map."""
        has_maps = "Map types are not supported" in str(self.cause_of(error, request))
        return has_maps or super().is_refusal(error, request)

    def cause_of(self, error: BaseException, request: Any) -> BaseException:
        """Its pass manager wraps each error in one that lists the passes."""
        while error.__cause__:
            error = error.__cause__
        return error


def _name_of(rule: Any) -> str:
    """A rule that has no name goes by its last operator."""
    last = list(rule._target_pattern)[-1].op_identifier()
    return rule.name or f"{last[1] if last else ''}Rule"


def _sketch(pattern: Any) -> list[Any]:
    nodes = list(pattern)

    def operand(value: Any) -> Any:
        if (producer := getattr(value, "producer", lambda: None)()) in nodes:
            return {"node": nodes.index(producer)}
        return {"constant": value.value} if hasattr(value, "value") else {}

    return [
        [str(node.op), list(map(operand, node.inputs)), _constants(node.attributes)]
        for node in nodes
    ]


def _constants(attributes: Any) -> dict[str, Any]:
    return {name: its._value for name, its in attributes.items() if hasattr(its, "_value")}
