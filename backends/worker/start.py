"""Start a worker: `python start.py PARENT_PID REQUEST_FD REPLY_FD STAGE_FD`."""

import faulthandler
import importlib
import importlib.util
import os
import resource
import sys
from pathlib import Path

PACKAGE = "tensorsmith_worker"


def load_backends() -> None:
    """Import `backends` under a name that neither hides a user's module nor is hidden by one."""
    folder = Path(__file__).resolve().parent
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != folder]
    spec = importlib.util.spec_from_file_location(PACKAGE, folder.parent / "__init__.py")
    assert spec is not None
    sys.modules[PACKAGE] = importlib.util.module_from_spec(spec)


def main() -> None:
    parent, *descriptors = map(int, sys.argv[1:])
    del sys.argv[1:]
    load_backends()
    importlib.import_module(f"{PACKAGE}.worker.forking").die_with(parent)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    faulthandler.enable(all_threads=False)
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    serve = importlib.import_module(f"{PACKAGE}.worker.server").serve
    importlib.import_module(f"{PACKAGE}.worker.stack").with_roomy_stack(lambda: serve(*descriptors))


if __name__ == "__main__":
    main()
