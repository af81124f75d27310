"""Start a worker: `python start.py PARENT_PID REQUEST_FD REPLY_FD STAGE_FD`."""

import faulthandler
import importlib
import os
import resource
import sys
from pathlib import Path
from types import ModuleType

PACKAGE = "tensorsmith_worker"


def load_package() -> None:
    """Our root folders, under a name that neither hides a user's module nor is hidden by one."""
    folder = Path(__file__).resolve().parent
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != folder]
    package = sys.modules[PACKAGE] = ModuleType(PACKAGE)
    package.__path__ = [str(folder.parents[1])]


def main() -> None:
    parent, *descriptors = map(int, sys.argv[1:])
    del sys.argv[1:]
    load_package()
    importlib.import_module(f"{PACKAGE}.backends.worker.forking").die_with(parent)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    faulthandler.enable(all_threads=False)
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    serve = importlib.import_module(f"{PACKAGE}.backends.worker.server").serve
    importlib.import_module(f"{PACKAGE}.backends.worker.stack").with_roomy_stack(
        lambda: serve(*descriptors)
    )


if __name__ == "__main__":
    main()
