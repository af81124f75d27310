"""Which worker, and which build, serves each SPEC."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, Self

from pydantic import TypeAdapter

from tensorsmith.backends.build import Build
from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.runner.client import Client
from tensorsmith.backends.runner.history import History
from tensorsmith.backends.runner.startup import Starter
from tensorsmith.backends.sources import Sources
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.worker.driver import OwnPattern
from tensorsmith.graphgen.errors import BadInput, suggestion

DEFAULT_MEMORY = 4 << 30
SOURCES = TypeAdapter(Sources)
MOST_CHECKED = 4096  # SPECs remembered; a campaign makes new ones without end


class Pool:
    """Starts workers as they are needed. `memory` is in bytes, for each with its children."""

    def __init__(self, memory: int | None = None) -> None:
        self.memory = memory or DEFAULT_MEMORY
        self._clients: dict[tuple[object, ...], Client] = {}
        self._checked: dict[tuple[Spec, bool], tuple[Client, dict[str, Any]]] = {}
        self._probed, self._hides_probes = set[tuple[object, ...]](), False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with ExitStack() as stack:
            for client in self._clients.values():
                stack.callback(client.close)

    def set_probes(self, spec: Spec, has_probes: bool = True) -> None:
        """Whether this build's later tests go to a worker with probes."""
        if has_probes != (_identity(spec) in self._probed):
            self._probed ^= {_identity(spec)}
            self._checked.clear()

    @contextmanager
    def without_probes(self, spec: Spec) -> Iterator[None]:
        """Its tests go to a second worker meanwhile. A GPU or a board has room for only one."""
        is_scarce = spec.gpu is not None or self.describe(spec).max_workers
        if is_scarce:
            self.release(spec)
        self._hides_probes = True
        try:
            yield
        finally:
            if is_scarce:
                self.release(spec)
            self._hides_probes = False

    def start_up_probes(self, spec: Spec) -> set[int]:
        return self._resolve(spec)[0].start_up_probes

    def sources(self, spec: Spec, packages: Sequence[str] = ()) -> Sources:
        """With these top-level packages too, where its interpreter has them."""
        reply = self._resolve(spec)[0].set_up({"do": "sources", "packages": packages})
        return SOURCES.validate_python(reply)

    def locate(self, spec: Spec, packages: Sequence[str]) -> Sources:
        """Just those packages, without the time that importing a compiler takes."""
        starter = Starter(spec, self.memory, has_probes=False)
        reply = starter.ask_a_bare_one({"do": "locate", "packages": packages})
        if problem := reply.get("unusable"):
            raise BadInput(f"{spec}: {problem}")
        return SOURCES.validate_python(reply)

    def patterns(self, spec: Spec) -> list[OwnPattern]:
        reply = self._resolve(spec)[0].set_up({"do": "patterns"})
        return [OwnPattern(*each) for each in reply["patterns"]]

    def describe(self, spec: Spec) -> Build:
        """The SPEC's build. Raises BadInput unless it is there and can do all that is asked."""
        return self._resolve(spec)[0].build

    def warm_up(self, spec: Spec) -> list[str]:
        """Get the SPEC's worker ready, and give what it has to warn of."""
        client, settings = self._resolve(spec)
        client.warm_up(settings)
        return client.warnings

    def is_usable(self, spec: Spec) -> bool:
        """A level that nobody asked for may need a tool that is not installed."""
        try:
            self.warm_up(spec)
        except BadInput:
            return False
        return True

    def expand(self, spec: Spec) -> list[Spec]:
        """The level that `spec` names, or else the usual ones."""
        build = self.describe(spec)
        spec, levels = spec.with_whole_names(build.passes), build.usual_levels
        return [spec] if spec.level or not levels else [spec.at(level) for level in levels]

    def lowest(self, spec: Spec) -> Spec:
        """The same build and settings at the level that optimises least."""
        return spec.at(self.describe(spec).control_level)

    def control(self, spec: Spec) -> Spec:
        """The lowest level, with no random option."""
        return self.lowest(compiler_of(spec).options.removed(spec))

    def history(self, spec: Spec) -> History:
        """Of the process that ran its latest test."""
        return self._resolve(spec)[0].history

    def refresh(self, spec: Spec) -> None:
        """Its next test gets a process in which no test has run."""
        self._resolve(spec)[0].refresh()

    def renew(self, spec: Spec) -> None:
        """Get a new worker for timing. A fork, with its original's layout, is only second best."""
        client, _ = self._resolve(spec)
        client.close() if client.compiler.is_quick else client.refresh()

    def release(self, spec: Spec) -> None:
        """End its worker, and so free whatever device that had opened."""
        self._resolve(spec)[0].close()

    def _resolve(self, spec: Spec) -> tuple[Client, dict[str, Any]]:
        if (key := (spec, self._hides_probes)) in self._checked:
            return self._checked[key]
        has_probes = _identity(spec) in self._probed and not self._hides_probes
        client = self._clients.setdefault(
            (*_identity(spec), has_probes), Client(spec, self.memory, has_probes)
        )
        build = client.build
        if spec.level and spec.level not in build.levels:
            hint = suggestion(spec.level, build.levels)
            raise BadInput(f"this build of {build.name} has no level {spec.level!r}. {hint}")
        settings = vars(spec.with_whole_names(build.passes).settings)
        client.set_up({"do": "check", "settings": settings})
        if len(self._checked) >= MOST_CHECKED:
            self._checked.clear()
        self._checked[key] = client, settings
        return client, settings


def _identity(spec: Spec) -> tuple[object, ...]:
    """Every other key travels with the test, so that trying passes one by one starts nothing."""
    return (spec.name, spec.compiler, spec.get("python"), spec.gpu, *spec.environment.items())
