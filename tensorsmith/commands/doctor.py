"""`tensorsmith doctor`."""

from collections.abc import Sequence
from typing import Any

from tensorsmith import display, machine
from tensorsmith.backends.cache import cache_folder
from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.plugin.driver import installed_backends
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import BUILT_IN, Spec
from tensorsmith.campaign.job.preflight import prove
from tensorsmith.graphgen.errors import BadInput


def run(backends: Sequence[str], timeout: float | None, memory: int | None, as_json: bool) -> int:
    """A compiler that was not asked for may be missing, as long as one works."""
    specs = [parse_spec(text) for text in backends or [*BUILT_IN, *installed_backends()]]
    if not as_json:
        display.say(", ".join(f"{name} {version}" for name, version in machine.versions().items()))
        display.say(f"{machine.platform_name()}; {machine.processor()}")
        display.say(f"cache: {cache_folder()}")
    works = []
    for spec in specs:
        with Workers(timeout, memory) as workers:
            facts = _examine(spec, workers)
        works.append(facts["works"])
        if as_json:
            display.emit(facts)
        else:
            _show(facts)
    return 0 if (all if backends else any)(works) else 2


def _examine(spec: Spec, workers: Workers) -> dict[str, Any]:
    facts: dict[str, Any] = {"backend": str(spec)}
    try:
        build = workers.describe(spec)
        shown = ("version", "path", "fingerprint", "levels", "devices", "max_opset", "notes")
        facts |= {name: getattr(build, name) for name in shown}
        prove(workers.expand(spec)[-1], workers)
    except BadInput as error:
        return facts | {"works": False, "problem": str(error)}
    return facts | {"works": True, "problem": None}


def _show(facts: dict[str, Any]) -> None:
    name = " ".join(filter(None, [facts["backend"], facts.get("version")]))
    display.say("", f"{name}: {facts['problem'] or 'works'}")
    for key in ("path", "levels", "devices", "max_opset", "notes"):
        if value := facts.get(key):
            text = ", ".join(value) if isinstance(value, tuple) else value
            display.say(f"  {key.replace('_', ' '):<10} {text}")
