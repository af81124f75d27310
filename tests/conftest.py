import os

import pytest

for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(name, "1")
os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # tests and repros also import it outside a worker


@pytest.fixture(scope="session", autouse=True)
def temporary_cache(tmp_path_factory):
    """No test reads or writes the user's own cache of probes."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TENSORSMITH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
