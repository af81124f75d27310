"""`tensorsmith doctor`."""

from collections.abc import Sequence
from typing import Any

from tensorsmith import display, machine
from tensorsmith.backends.cache import cache_folder
from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.plugin.driver import installed_backends
from tensorsmith.backends.spec import BUILT_IN, Spec
from tensorsmith.campaign.job.preflight import prove
from tensorsmith.commands.self_test import FaultyWorkers, SelfTest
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
        with FaultyWorkers(timeout, memory) as workers:
            facts = _examine(spec, workers)
        works.append(facts["works"])
        if as_json:
            display.emit(facts)
        else:
            _show(facts)
    return 0 if (all if backends else any)(works) else 2


def _examine(spec: Spec, workers: FaultyWorkers) -> dict[str, Any]:
    facts: dict[str, Any] = {"backend": str(spec)}
    try:
        build = workers.describe(spec)
        shown = ("version", "path", "fingerprint", "levels", "devices", "max_opset", "notes")
        facts |= {name: getattr(build, name) for name in shown}
        prove(highest := workers.expand(spec)[-1], workers)
    except BadInput as error:
        return facts | {"works": False, "problem": str(error)}
    (test := SelfTest(highest, workers)).run()
    reasons = {part: f"{part}: {reason}" for part, reason in test.reasons.items()}
    problem = "; ".join(text for part, text in reasons.items() if test.parts[part] is False)
    untried = (f"not tried: {text}" for part, text in reasons.items() if test.parts[part] is None)
    facts |= {"notes": (*build.notes, *untried), "parts": test.parts}
    return facts | {"works": not problem, "problem": problem or None}


def _show(facts: dict[str, Any]) -> None:
    name = " ".join(filter(None, [facts["backend"], facts.get("version")]))
    display.say("", f"{name}: {facts['problem'] or 'works'}")
    facts = facts | {"proved": tuple(part for part, ok in facts.get("parts", {}).items() if ok)}
    for key in ("path", "levels", "devices", "max_opset", "proved", "notes"):
        if value := facts.get(key):
            text = ", ".join(value) if isinstance(value, tuple) else value
            display.say(f"  {key.replace('_', ' '):<10} {text}")
