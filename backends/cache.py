"""The folder in which what is costly to learn or to build outlives a run."""

import os
from pathlib import Path

import platformdirs

from tensorsmith.backends.worker.fingerprint import CACHE_VARIABLE


def cache_folder() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("tensorsmith"))
