"""Run programs on back ends, each in a long-lived worker process."""

import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

import numpy as np

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.runner.gpu import gpu_of
from tensorsmith.backends.runner.pool import Pool
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.worker.locks import CORES
from tensorsmith.backends.worker.wire import Message, Tensor
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.program import Program

HURRIED_SHARE = 0.05  # of the time limit
FADING = 0.97  # of the slowest test's time, with each later one; a first test also imports
_MAY_START_THREADS = re.compile("threads|execution_mode|provider|device", re.IGNORECASE)


class Workers(Pool):
    """Sends requests to a pool's workers. Use it from one thread.

    `timeout` is in seconds for one test, by default each compiler's own. With `gives_way`, tests
    wait while another process has the cores to itself.
    """

    def __init__(
        self, timeout: float | None = None, memory: int | None = None, gives_way: bool = False
    ) -> None:
        super().__init__(memory)
        self.timeout, self._gives_way, self._is_hurried = timeout, gives_way, False
        self.compiler_s = 0.0  # CPU time that all tests so far spent in their workers

    @contextmanager
    def hurried(self, is_hurried: bool = True) -> Iterator[None]:
        """Give tests up early. A hang is then only a guess, until it is seen without this."""
        before, self._is_hurried = self._is_hurried, is_hurried
        try:
            yield
        finally:
            self._is_hurried = before

    def run(self, program: Program, spec: Spec, fresh: bool = False, **how: bool) -> Outcome:
        """Compile once and run every input set; in a new process if `fresh`.

        A SPEC without a level means the highest usual one. With `warm`, the compiler keeps the
        caches that the last test filled. With `in_sequence`, the test gets no process of its own.
        """
        spec = spec if spec.level else self.expand(spec)[-1]
        if (compiler := compiler_of(spec)).options.is_its_level(spec):
            spec = compiler.options.drawn(spec, self.describe(spec), Random(0), program)
        if fresh:
            self.refresh(spec)
        outcome = self._test("run", program, spec, **how)
        if outcome.is_declined and self._a_pass_made_it(program, spec, outcome):
            return replace(outcome, status=Status.ERROR, is_declined=False)
        return outcome

    def _a_pass_made_it(self, program: Program, spec: Spec, refusal: Outcome) -> bool:
        """Whether what is refused is not in the program, since that runs unoptimised.

        A side level has another target, and a pass that the user asks for may decline.
        """
        compiler = compiler_of(spec)
        lowest = self.lowest(spec).without_keys(compiler.options.lists)
        is_another_target = spec.level in self.describe(spec).side_levels
        if is_another_target or refusal.failed_pass or refusal.stage == "import":
            return False
        if lowest == spec or compiler.translation_level:  # which compiles nothing
            return False
        return self._test("run", program, lowest).status is Status.RAN

    def hold(self, program: Program, spec: Spec, slot: int) -> Outcome:
        """Like `run`, and the compiled model stays in its slot until a test that holds none."""
        return self._test("hold", program, spec, slot=slot)

    def sample(self, spec: Spec, slot: int) -> Outcome:
        """Time one call of the model that is held, as `run_s`.

        Two workers that each kept to a core of their own would compare the cores.
        """
        with self._cores(spec):
            request = Message({"do": "sample", "slot": slot})
            return self._ask(spec, request, compiler_of(spec).timeout_s, _is_serial(spec))

    def rerun(self, program: Program, spec: Spec) -> Outcome:
        """Run other inputs on the model that has just run on `spec`, without compiling it again."""
        return self._test("rerun", program, spec)

    def dry_run(self, program: Program, spec: Spec) -> Outcome:
        """Learn as cheaply as can be whether the build would refuse the program."""
        return self._test("dry_run", program, self.lowest(spec))

    def query(self, question: str, program: Program, spec: Spec, **details: Any) -> Outcome:
        """Ask the driver something other than a test. `details` and the `report` are JSON."""
        return self._test("query", program, spec, question=question, **details)

    def _test(self, action: str, program: Program, spec: Spec, **details: Any) -> Outcome:
        client, _ = self._resolve(spec)
        reason = ""
        if not client.compiler.takes_containers and program.has_containers:
            reason = f"only tensors can be inputs and outputs on {spec.compiler}"
        if program.format not in client.compiler.formats:
            reason = f"{spec.compiler} does not take {program.format} programs"
        if reason:
            return Outcome(Status.REFUSED, message=reason, stage="import")
        client.expect(program.libraries)
        send = partial(self._send, program, details)
        run = partial(client.compiler.submit, action, program, spec, send)
        with self._cores(spec):
            gpu = gpu_of(spec)
            return gpu.test(run, client.refresh, partial(self._trouble, spec)) if gpu else run()

    def _cores(self, spec: Spec) -> AbstractContextManager[None]:
        """Work on a GPU takes that lock instead: waiting for both could deadlock."""
        return CORES.shared() if self._gives_way and spec.gpu is None else nullcontext()

    def _trouble(self, spec: Spec) -> str:
        """Why no trivial program runs, if none does."""
        compiler = compiler_of(spec)
        for program in compiler.trivial_programs().values():
            try:
                send = partial(self._send, program, {})
                outcome = compiler.submit("run", program, self.control(spec), send)
            except BadInput as error:  # the new worker found no device
                return str(error)
            if outcome.status is Status.RAN:
                return ""
        return " ".join(outcome.message.split())[:300] or outcome.status

    def _send(
        self,
        program: Program,
        details: dict[str, Any],
        action: str,
        spec: Spec,
        source: bytes | None = None,
        constants: Sequence[np.ndarray] = (),
    ) -> Outcome:
        client, settings = self._resolve(spec)
        names, is_quick = program.input_names, client.compiler.is_quick
        header = {"do": action, "settings": settings, "format": program.format, **details}
        header |= {"inputs": names, "outputs": program.output_names}
        if path := None if source else program.path:
            header["path"] = str(path)
        if (gpu := gpu_of(spec)) and not gpu.is_held:
            header["lock"] = gpu.resource, gpu.folder
        arrays = [constants, *([inputs[name] for name in names] for inputs in program.input_sets)]
        groups = [[Tensor.of(array) for array in group] for group in arrays]
        if not is_quick:
            client.warm_up(settings)
        request = Message(header, groups, source or program.serialized)
        size = len(request.blob) + sum(array.nbytes for group in arrays for array in group)
        on_our_core = is_quick and action != "hold" and _is_serial(spec)
        outcome = self._ask(spec, request, client.compiler.time_limit(program, spec), on_our_core)
        if path:  # a copy of the program must fail in the same words
            words = outcome.message.replace(str(path), f"model{path.suffix.lower()}")
            outcome = replace(outcome, message=words.replace(f"{path.parent}/", ""))
        client.history = client.history.after(program, size, outcome.compile_s + outcome.run_s)
        return outcome

    def _ask(self, spec: Spec, request: Message, limit: float, on_our_core: bool) -> Outcome:
        client, _ = self._resolve(spec)
        timeout, slowest = self.timeout or limit, client.slowest_s.get(limit, 0.0)
        if self._is_hurried:
            timeout = min(timeout, max(HURRIED_SHARE * timeout, 2 * slowest, 1.0))
        outcome = client.test(request, timeout, on_our_core)
        client.slowest_s[limit] = max(FADING * slowest, outcome.compile_s + outcome.run_s)
        self.compiler_s += outcome.cpu_s
        return outcome


def _is_serial(spec: Spec) -> bool:
    return not any(_MAY_START_THREADS.search(key) for key, _ in spec.keys)
