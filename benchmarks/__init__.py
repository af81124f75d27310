"""Measurements of tensorsmith itself. `python -m benchmarks` runs them."""

import os

for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "ORT_DISABLE_TELEMETRY"):
    os.environ.setdefault(name, "1")
