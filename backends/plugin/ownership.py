"""Which Python modules are a user's own compiler, and which are libraries that it uses."""

import site
import sysconfig
from functools import cache
from importlib import metadata
from pathlib import Path

from ...graphgen.faults import is_own_file

# Probes in these would show nothing of the user's code, however they were installed.
LIBRARIES = ("ml_dtypes", "numpy", "onnx", "tensorsmith", "tensorsmith_worker", "torch", "triton")


@cache
def is_users(package: str, folder: Path) -> bool:
    """Whether a top-level package is in a checkout, or was installed from one and not by name."""
    if package in LIBRARIES or package.startswith("__") or is_own_file(folder):
        return False
    if any(map(folder.is_relative_to, [*site.getsitepackages(), site.getusersitepackages()])):
        return package in _installed_from_a_path()
    return not folder.is_relative_to(sysconfig.get_path("stdlib"))


@cache
def _installed_from_a_path() -> set[str]:
    """An installer notes that, as PEP 610 asks."""
    direct = (each for each in metadata.distributions() if each.read_text("direct_url.json"))
    return {file.parts[0].removesuffix(".py") for each in direct for file in each.files or ()}
