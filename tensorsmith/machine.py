"""The versions and hardware that a bug report needs."""

import contextlib
import platform
import re
from functools import cache
from importlib import metadata
from pathlib import Path

from tensorsmith import backends, graphgen, oracles
from tensorsmith.backends.build import Build
from tensorsmith.backends.worker.fingerprint import fingerprint

LIBRARIES = ("tensorsmith", "onnx", "numpy", "z3-solver")
VECTOR_UNITS = ("avx2", "avx512f", "amx_tile", "asimd", "sve")


@cache
def versions() -> dict[str, str]:
    found = {}
    for name in LIBRARIES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found | {"Python": platform.python_version()}


@cache
def own_fingerprint() -> str:
    """Of our source, whose packages are separate folders in a checkout."""
    folders = [Path(__file__).parent, *(Path(p.__path__[0]) for p in (graphgen, backends, oracles))]
    return fingerprint(*(file for folder in folders for file in folder.rglob("*.py")))


def platform_name() -> str:
    return f"{platform.system()} {platform.release()}, {platform.machine()}"


def system() -> dict[str, str]:
    """As a tracker's form asks for it."""
    version = platform.release()
    with contextlib.suppress(OSError):
        version = platform.freedesktop_os_release().get("PRETTY_NAME", version)
    architecture = {"x86_64": "X64", "aarch64": "ARM64"}.get(platform.machine(), "Other / Unknown")
    name = platform.system().replace("Darwin", "Mac")
    return {"name": name, "version": version, "architecture": architecture}


def hardware(build: Build) -> str:
    return "; ".join([processor(), *build.devices[1:]])


@cache
def processor() -> str:
    """With its vector units, which decide the kernels that a compiler picks."""
    try:
        info = Path("/proc/cpuinfo").read_text()
    except OSError:
        return platform.processor() or "unknown processor"
    name = re.search(r"^model name\s*: (.+)", info, re.MULTILINE)
    words = set(info.split())
    units = ", ".join(unit for unit in VECTOR_UNITS if unit in words)
    return (name[1] if name else platform.machine()) + (f" ({units})" if units else "")
