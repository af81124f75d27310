import os

import pytest

for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(name, "1")
os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # tests and repros also import it outside a worker


@pytest.fixture(scope="session", autouse=True)
def temporary_cache(tmp_path_factory):
    """No test touches the user's own cache. Processes share the parts that are slow to build."""
    cache, shared = tmp_path_factory.mktemp("cache"), tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared
    for name in ("background", "checksums", "probes", "torch"):
        (shared / name).mkdir(exist_ok=True)
        (cache / name).symlink_to(shared / name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TENSORSMITH_CACHE", str(cache))
        yield


def pytest_collection_modifyitems(items):
    """The files on torch take longest, so they start first and no process ends alone."""
    items.sort(key=lambda item: not item.path.name.startswith("test_torch"))
