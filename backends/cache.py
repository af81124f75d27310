"""The folder in which what is costly to learn or to build outlives a run."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("TENSORSMITH_CACHE") or platformdirs.user_cache_dir("tensorsmith"))
