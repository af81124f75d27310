"""This process's control groups, which hold a container's limits."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from tensorsmith.graphgen.errors import BadInput

CGROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")
OOM_KILLS = re.compile(rb"^oom_kill (\d+)", re.MULTILINE)


class OutOfMemory(BadInput):
    """A test failed for lack of memory that `--memory` allows it, which is no compiler's fault."""

    REASON = (
        "the container or the machine ran out of memory before a worker reached --memory. "
        "Give it more, or lower --jobs or --memory"
    )


def groups(root: Path, membership: Path) -> Iterator[Path]:
    """Its own and all above them, in either version of the scheme."""
    with suppress(OSError):
        for line in membership.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            group = Path(path.lstrip("/"))
            yield from (root / controllers / each for each in [group, *group.parents])


def oom_kills() -> int:
    """How many of the group's processes the kernel has killed for lack of memory."""
    counter = _oom_counter()
    found = OOM_KILLS.search(counter.read_bytes()) if counter else None
    return int(found[1]) if found else 0


@cache
def _oom_counter() -> Path | None:
    for folder in groups(CGROUPS, MEMBERSHIP):
        for file in (folder / "memory.events", folder / "memory.oom_control"):
            with suppress(OSError):
                if OOM_KILLS.search(file.read_bytes()):
                    return file
    return None
