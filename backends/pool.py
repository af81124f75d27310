"""Run cases on back ends, each in a long-lived worker process."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np

from backends.build import Build
from backends.client import Client
from backends.outcome import Outcome, Status
from backends.spec import Spec
from backends.torch_route import run_on_torch
from backends.torch_source import NEWEST_OPSET
from backends.worker.driver import Driver, suggestion
from backends.worker.registry import DRIVERS
from backends.worker.wire import Message, Tensor
from graphgen.case import Case
from graphgen.errors import BadInput

DEFAULT_MEMORY = 4 << 30


class Workers:
    """Starts workers as they are needed. Use it from one thread.

    `timeout` is in seconds for one test, by default each back end's own. `memory` is in resident
    bytes for one worker with its children.
    """

    def __init__(self, timeout: float | None = None, memory: int | None = None) -> None:
        self.timeout = timeout
        self.memory = memory or DEFAULT_MEMORY
        self._clients: dict[tuple[object, ...], Client] = {}
        self._checked: dict[Spec, tuple[Client, dict[str, Any]]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with contextlib.ExitStack() as stack:
            for client in self._clients.values():
                stack.callback(client.close)

    def describe(self, spec: Spec) -> Build:
        """Raises BadInput unless the build is there and can do all that `spec` asks."""
        client, _ = self._resolve(spec)
        return client.build

    def expand(self, spec: Spec) -> list[Spec]:
        """The level that `spec` names, or else the usual ones."""
        levels = self.describe(spec).usual_levels
        return [spec] if spec.level or not levels else [spec.at(level) for level in levels]

    def run(self, case: Case, spec: Spec, fresh: bool = False) -> Outcome:
        """Compile once and run every input set; in a new process if `fresh`.

        A SPEC without a level means the highest usual one.
        """
        spec = spec if spec.level else self.expand(spec)[-1]
        if fresh:
            self._resolve(spec)[0].stop()
        return self._test("run", case, spec)

    def screen(self, case: Case, spec: Spec) -> Outcome:
        """Learn as cheaply as can be whether the build would refuse the model."""
        return self._test("screen", case, spec.at(self.describe(spec).control_level))

    def _test(self, action: str, case: Case, spec: Spec) -> Outcome:
        self._resolve(spec)
        kinds = {value.type.WhichOneof("value") for value in case.model.graph.output}
        if kinds - {"tensor_type", None}:  # the reducer exposes edges whose type nobody knows
            return Outcome(Status.REFUSED, message="only tensors can be outputs", stage="import")
        if spec.name != "torch":
            return self._submit(action, case, spec, case.serialized)
        outcome = run_on_torch(case, spec, partial(self._submit, "run", case))
        if action == "screen" and outcome.status is Status.RAN:
            return replace(outcome, status=Status.COMPILED, outputs=())
        return outcome

    def _submit(
        self,
        action: str,
        case: Case,
        spec: Spec,
        program: bytes,
        constants: Sequence[np.ndarray] = (),
    ) -> Outcome:
        client, settings = self._resolve(spec)
        names = case.input_names
        header = {"do": action, "settings": settings, "inputs": names, "outputs": case.output_names}
        arrays = [constants, *([inputs[name] for name in names] for inputs in case.input_sets)]
        groups = [[Tensor.of(array) for array in group] for group in arrays]
        client.warm_up(spec.level)
        timeout = self.timeout or DRIVERS.get(spec.name, Driver).TIMEOUT_S
        return client.test(Message(header, groups, program), timeout)

    def _resolve(self, spec: Spec) -> tuple[Client, dict[str, Any]]:
        if spec in self._checked:
            return self._checked[spec]
        # Every other key travels with the test, so that trying passes one by one starts nothing.
        identity = (spec.name, spec.compiler, spec.get("python"), *spec.under("env.").items())
        client = self._clients.setdefault(identity, Client(spec, self.memory))
        build = client.build
        if spec.name == "torch":
            build = client.build = replace(build, max_opset=NEWEST_OPSET)
        if spec.level and spec.level not in build.levels:
            hint = suggestion(spec.level, build.levels)
            raise BadInput(f"this build of {build.name} has no level {spec.level!r}. {hint}")
        settings = {
            "level": spec.level,
            "disabled": spec.disabled,
            "options": spec.under("option."),
            "keys": spec.own_keys,
        }
        client.set_up({"do": "check", "settings": settings})
        self._checked[spec] = client, settings
        return client, settings
