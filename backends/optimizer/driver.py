"""The worker's half of a graph optimiser. It runs nothing: the job evaluates what it returns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...graphgen.containers import packed, unpacked
from ..worker.driver import Defaults, Driver, Executable, Refusal, Request, Settings, require_known
from ..worker.fingerprint import fingerprint
from ..worker.wire import Tensor
from .dependencies import INFERENCE, REFERENCE, evaluator, with_inferred_shapes

OPTIMISED = "optimised"  # in a report: the one output is a serialised model


class OptimizerDriver(Driver):
    DEFAULTS = Defaults(None)
    FORKS = True

    module: Any
    passes: Sequence[str] = ()

    def optimise(self, model: Any, settings: Settings) -> Any:
        raise NotImplementedError

    def describe(self) -> dict[str, Any]:
        folder = Path(self.module.__file__).parent
        return {
            "version": self.module.__version__.removeprefix("v"),
            "path": str(folder),
            "fingerprint": fingerprint(folder),
            "passes": self.passes,
            "watched": [],  # it does not say which of them fire
            "can_dry_run": False,
        }

    def check(self, settings: Settings) -> None:
        require_known("pass", settings.disabled, self.passes)
        require_known("option", settings.options, ())

    def compile(self, request: Request) -> Executable:
        import onnx

        if request.details["do"] == "hold":
            raise Refusal("an optimiser runs nothing, so it cannot be timed")
        model = onnx.load_model_from_string(request.program)
        if (alone := request.settings.keys.get("alone")) == REFERENCE:
            return evaluator(model, list(request.input_names))
        before = Counter(_operators(model.graph))
        is_inferred = alone == INFERENCE
        optimised = (
            with_inferred_shapes(model) if is_inferred else self.optimise(model, request.settings)
        )
        after = Counter(_operators(optimised.graph))
        request.rewrites += [f"removes {op}" for op in before - after]
        request.rewrites += [f"adds {op}" for op in after - before]
        data = optimised.SerializeToString()
        return lambda _: [data]

    def call(self, executable: Executable, request: Request) -> Sequence[Sequence[Tensor]]:
        if request.settings.keys.get("alone") == REFERENCE:
            return super().call(executable, request)
        request.report[OPTIMISED] = True
        return [[Tensor.of(np.frombuffer(executable([])[0], np.uint8))]]

    def to_native(self, tensor: Tensor) -> Any:
        return unpacked(tensor.array().copy())

    def from_native(self, value: Any) -> Tensor:
        return Tensor.of(packed(value).copy())


def _operators(graph: Any) -> Iterator[str]:
    for node in graph.node:
        yield node.op_type
        for attribute in node.attribute:
            yield from _operators(attribute.g)
