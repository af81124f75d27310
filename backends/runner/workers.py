"""Run cases on back ends, each in a long-lived worker process."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np

from tensorsmith.backends import draws
from tensorsmith.backends.build import Build
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.runner.client import Client
from tensorsmith.backends.runner.gpu import Gpu, gpu_name
from tensorsmith.backends.runner.locks import CORES
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.torch.route import run_on_torch
from tensorsmith.backends.torch.translation import NEWEST_OPSET
from tensorsmith.backends.worker.driver import Driver, Settings, suggestion
from tensorsmith.backends.worker.registry import DRIVERS
from tensorsmith.backends.worker.wire import Message, Tensor
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.trivial import TRIVIAL_NODES, trivial_case

DEFAULT_MEMORY = 4 << 30
HURRIED_SHARE = 0.05  # of the time limit
_MAY_START_THREADS = re.compile("threads|execution_mode|provider|device", re.IGNORECASE)
MOST_CHECKED = 4096  # SPECs remembered; a campaign draws new ones without end


class Workers:
    """Starts workers as they are needed. Use it from one thread.

    `timeout` is in seconds for one test, by default each back end's own. `memory` is in resident
    bytes for one worker with its children. With `gives_way`, tests wait while another process has
    the cores to itself.
    """

    def __init__(
        self, timeout: float | None = None, memory: int | None = None, gives_way: bool = False
    ) -> None:
        self.timeout, self._gives_way = timeout, gives_way
        self.memory = memory or DEFAULT_MEMORY
        self.compiler_s = 0.0  # CPU time that all tests so far spent in their workers
        self._is_hurried = False
        self._slowest_s: dict[Client, float] = {}  # of the tests that ended
        self._gpus: dict[str, Gpu] = {}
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

    def lowest(self, spec: Spec) -> Spec:
        """The same build and settings at the level that optimises least."""
        return spec.at(self.describe(spec).control_level)

    def control(self, spec: Spec) -> Spec:
        """The lowest level, with nothing drawn."""
        return self.lowest(draws.undrawn(spec))

    def draw(self, spec: Spec, seed: int | str) -> Spec:
        """`spec`, with the settings that a campaign varies from test to test."""
        return draws.draw(spec, self.describe(spec), seed)

    def attempts(self, spec: Spec, case: Case) -> list[Spec]:
        """The few fixed draws that are tried on a single case."""
        return draws.attempts(spec, self.describe(spec), case)

    def alone(self, spec: Spec) -> contextlib.AbstractContextManager[None]:
        """While this lasts, no other process of ours uses the SPEC's GPU. Timing needs that."""
        gpu = self._gpu(spec)
        return gpu.alone() if gpu else contextlib.nullcontext()

    @contextlib.contextmanager
    def hurried(self, is_hurried: bool = True) -> Iterator[None]:
        """Tests are given up early, so a hang is only a guess until it is seen without this."""
        before, self._is_hurried = self._is_hurried, is_hurried
        try:
            yield
        finally:
            self._is_hurried = before

    def run(self, case: Case, spec: Spec, fresh: bool = False) -> Outcome:
        """Compile once and run every input set; in a new process if `fresh`.

        A SPEC without a level means the highest usual one.
        """
        spec = spec if spec.level else self.expand(spec)[-1]
        if draws.is_random(spec):
            spec = self.draw(spec, 0)
        if fresh:
            self._resolve(spec)[0].refresh()
        return self._test("run", case, spec)

    def renew(self, spec: Spec) -> None:
        """For timing. A fork has its original's layout in memory, so it is only second best."""
        client, _ = self._resolve(spec)
        client.close() if _driver(spec).STARTS_QUICKLY else client.refresh()

    def release(self, spec: Spec) -> None:
        """Ends its worker, and so frees whatever device that had opened."""
        self._resolve(spec)[0].close()

    def hold(self, case: Case, spec: Spec, slot: int) -> Outcome:
        """Like `run`, and the compiled model stays in its slot until a test that holds none."""
        return self._test("hold", case, spec, slot=slot)

    def sample(self, spec: Spec, slot: int) -> Outcome:
        """Its `run_s` is the time of one call of the model that is held, taken in the worker.

        Two workers that each kept to a core of their own would compare the cores.
        """
        with self._turn(spec):
            return self._ask(spec, Message({"do": "sample", "slot": slot}), _is_serial(spec))

    def rerun(self, case: Case, spec: Spec) -> Outcome:
        """Other inputs for the model that has just run on `spec`, without compiling it again."""
        return self._test("rerun", case, spec)

    def screen(self, case: Case, spec: Spec) -> Outcome:
        """Learn as cheaply as can be whether the build would refuse the model."""
        return self._test("screen", case, self.lowest(spec))

    def _test(self, action: str, case: Case, spec: Spec, **details: Any) -> Outcome:
        client, _ = self._resolve(spec)
        run = partial(self._route, action, case, spec, **details)
        gpu = self._gpu(spec)
        with self._turn(spec):
            return gpu.test(run, client.refresh, partial(self._trouble, spec)) if gpu else run()

    def _turn(self, spec: Spec) -> contextlib.AbstractContextManager[None]:
        """Work on a GPU takes turns there instead: waiting for both could deadlock."""
        waits = self._gives_way and spec.gpu is None
        return CORES.shared() if waits else contextlib.nullcontext()

    def _gpu(self, spec: Spec) -> Gpu | None:
        name = gpu_name(spec)
        return self._gpus.setdefault(name, Gpu(name)) if name else None

    def _trouble(self, spec: Spec) -> str:
        """Why no trivial graph runs, if none does."""
        for node in TRIVIAL_NODES:
            try:
                outcome = self._route("run", trivial_case(node), self.control(spec))
            except BadInput as error:  # the new worker found no device
                return str(error)
            if outcome.status is Status.RAN:
                return ""
        return " ".join(outcome.message.split())[:300] or outcome.status

    def _route(self, action: str, case: Case, spec: Spec, **details: Any) -> Outcome:
        kinds = {value.type.WhichOneof("value") for value in case.model.graph.output}
        if kinds - {"tensor_type", None}:  # the reducer exposes edges whose type nobody knows
            return Outcome(Status.REFUSED, message="only tensors can be outputs", stage="import")
        if spec.name != "torch":
            return self._submit(action, case, spec, **details)
        submit = partial(self._submit, "run" if action == "screen" else action, case, **details)
        outcome = run_on_torch(case, spec, submit)
        if action == "screen" and outcome.status is Status.RAN:
            return replace(outcome, status=Status.COMPILED, outputs=())
        return outcome

    def _submit(
        self,
        action: str,
        case: Case,
        spec: Spec,
        source: bytes | None = None,
        constants: Sequence[np.ndarray] = (),
        **details: Any,
    ) -> Outcome:
        client, settings = self._resolve(spec)
        names = case.input_names
        header = {"do": action, "settings": settings, "inputs": names, "outputs": case.output_names}
        arrays = [constants, *([inputs[name] for name in names] for inputs in case.input_sets)]
        groups = [[Tensor.of(array) for array in group] for group in arrays]
        if not _driver(spec).STARTS_QUICKLY:
            client.warm_up(settings)
        request = Message(header | details, groups, source or case.serialized)
        is_brief = spec.name == "onnxruntime" and action != "hold"
        return self._ask(spec, request, is_brief and _is_serial(spec))

    def _ask(self, spec: Spec, request: Message, on_our_core: bool) -> Outcome:
        client, _ = self._resolve(spec)
        timeout = self.timeout or _driver(spec).TIMEOUT_S
        slowest = self._slowest_s.get(client, 0.0)
        if self._is_hurried:
            timeout = min(timeout, max(HURRIED_SHARE * timeout, 2 * slowest, 1.0))
        outcome = client.test(request, timeout, on_our_core)
        self._slowest_s[client] = max(slowest, outcome.compile_s + outcome.run_s)
        self.compiler_s += outcome.cpu_s
        return outcome

    def _resolve(self, spec: Spec) -> tuple[Client, dict[str, Any]]:
        if spec in self._checked:
            return self._checked[spec]
        # Every other key travels with the test, so that trying passes one by one starts nothing.
        environment = spec.environment.items()
        identity = (spec.name, spec.compiler, spec.get("python"), spec.gpu, *environment)
        client = self._clients.setdefault(identity, Client(spec, self.memory))
        build = client.build
        if spec.name == "torch":
            build = client.build = replace(build, max_opset=NEWEST_OPSET)
        if spec.level and spec.level not in build.levels:
            hint = suggestion(spec.level, build.levels)
            raise BadInput(f"this build of {build.name} has no level {spec.level!r}. {hint}")
        settings = vars(settings_of(spec))
        client.set_up({"do": "check", "settings": settings})
        if len(self._checked) >= MOST_CHECKED:
            self._checked.clear()
        self._checked[spec] = client, settings
        return client, settings


def _driver(spec: Spec) -> type[Driver]:
    return DRIVERS.get(spec.name, Driver)


def _is_serial(spec: Spec) -> bool:
    return not any(_MAY_START_THREADS.search(key) for key, _ in spec.keys)


def settings_of(spec: Spec) -> Settings:
    options, tf32 = spec.under("option."), spec.precision == "tf32"
    return Settings(spec.level, spec.disabled, options, spec.own_keys, spec.gpu, tf32)
