"""How often ordinary programs run each block of a compiler. It is kept in the cache."""

import json
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from os.path import getmtime

from tensorsmith.backends.cache import cache_folder
from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.graphgen.disk import write_file
from tensorsmith.graphgen.program import Program
from tensorsmith.triage.dedup.ids import digest

MOST_PROGRAMS, SECONDS = 150, 15.0
FOLDER, MOST_FILES = "background", 50


def background(
    spec: Spec, workers: Workers, has_time: bool, alike: Iterator[Program] | None
) -> dict[int, float] | None:
    """The share that sets each probe. Probes go by names, so all builds of a version share it.

    `alike` take the place of the compiler's ordinary programs.
    """
    build = workers.describe(spec)
    version = build.version if spec.is_builtin else build.fingerprint
    kind = f"{spec.level} alike" if alike else spec.level or ""
    path = cache_folder() / FOLDER / f"{digest(build.name, version, kind)}.json"
    with suppress(OSError, ValueError):  # that only costs the time to learn it again
        return dict(json.loads(path.read_bytes()))
    if not has_time:
        return None
    shares = _measured(spec, workers, alike or compiler_of(spec).ordinary_programs(build.max_opset))
    with suppress(OSError):
        write_file(path, json.dumps(list(shares.items())).encode())
        for old in sorted(path.parent.glob("*.json"), key=getmtime)[:-MOST_FILES]:
            old.unlink()
    return shares


def _measured(spec: Spec, workers: Workers, programs: Iterator[Program]) -> dict[int, float]:
    options = compiler_of(spec).options
    plain = options.screened(options.removed(spec).without_keys(["disable"]))
    plain = plain.with_key(*options.fast) if options.fast else plain
    counts, ran, deadline = Counter[int](), 0, time.monotonic() + SECONDS
    with workers.hurried():
        for program in islice(programs, MOST_PROGRAMS):
            if (outcome := workers.run(program, plain)).status is Status.RAN:
                counts.update(outcome.probes)
                ran += 1
            if time.monotonic() > deadline:
                break
    return {probe: count / ran for probe, count in counts.items()}
