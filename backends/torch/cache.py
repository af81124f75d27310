"""Inductor's precompiled headers and processor checks, kept from one worker to the next."""

import contextlib
import fcntl
import hashlib
import os
import shutil
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

from ..worker.fingerprint import CACHE_VARIABLE

LARGEST_BYTES = 6 << 30  # a build's headers take up to 2 GiB, and a gate has two builds
COMPLETE = "complete"


def kept(key: object, build: Callable[[Path], object]) -> Path:
    """A folder that `build` has filled for this key, this build of torch and its C++ compiler.

    Of several workers that ask at once, one builds. What a killed worker left is built anew.
    """
    from torch._inductor.cpp_builder import get_compiler_version_info, get_cpp_compiler

    compiler = get_compiler_version_info(get_cpp_compiler())
    identity = key, _torch_files("clang" in compiler), compiler
    folder = root() / hashlib.sha256(repr(identity).encode()).hexdigest()[:20]
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / COMPLETE).exists():
            _make_room(folder.parent)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
        (folder / COMPLETE).touch()
    return folder


@cache
def keep_warm_up() -> list[str]:
    """Have inductor use the cache. Gives a warning if the build lacks these private names."""
    from torch._inductor import codecache, cpu_vec_isa

    try:
        check, precompile = cpu_vec_isa.VecISA.check_build, codecache._precompile_header.__wrapped__
        codecache._HEADER_DIR  # noqa: B018
    except AttributeError as error:
        return [f"its headers cannot be kept, so each worker warms up slowly. {error}"]
    cpu_vec_isa.VecISA.check_build = _keeping_checks(check)
    codecache._precompile_header = _keeping_headers(precompile)
    return []


def _keeping_checks(check: Callable[[Any, str], bool]) -> Callable[[Any, str], bool]:
    def check_build(isa: Any, code: str) -> bool:
        def build(folder: Path) -> None:
            if not check(isa, code):
                raise _CheckFailed

        try:
            kept((code, isa.build_arch_flags(), isa.build_macro()), build)
        except _CheckFailed:
            return False
        return True

    return check_build


class _CheckFailed(Exception):
    """Such an answer is not kept: a full disk or a busy machine gives it too."""


def _keeping_headers(precompile: Callable[..., str]) -> Callable[..., str]:
    from torch._inductor import codecache

    def precompile_header(header: str, command_line: str, **options: Any) -> str:
        def build(folder: Path) -> None:
            with patch.object(codecache, "_HEADER_DIR", str(folder)):
                precompile(header, command_line, **options)

        return str(next(kept((header, command_line), build).rglob("*.h")))

    return precompile_header


def root() -> Path:
    """The worker's own temporary folder stands in for a cache that cannot be written."""
    with contextlib.suppress(KeyError, OSError):
        folder = Path(os.environ[CACHE_VARIABLE], "torch")
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    folder = Path(os.environ["TMPDIR"], "kept")
    folder.mkdir(exist_ok=True)
    return folder


@cache
def _torch_files(with_times: bool) -> str:
    """It goes by the headers' content, so that it outlasts a new checkout or install.

    But clang refuses inductor's own precompiled header once a file's time has changed.
    """
    import torch

    home, digest = Path(torch.__file__).parent, hashlib.sha256()
    digest.update(f"{home} {torch.__version__.split('+')[0]}".encode())
    for folder, subfolders, names in os.walk(home / "include", followlinks=True):
        subfolders.sort()
        for name in sorted(names):
            with contextlib.suppress(OSError), open(f"{folder}/{name}", "rb") as file:  # noqa: PTH123
                time = os.fstat(file.fileno()).st_mtime_ns * with_times
                digest.update(f"{file.name} {time} {zlib.crc32(file.read())}".encode())
    return digest.hexdigest()


def _make_room(folder: Path) -> None:
    """Remove what was used longest ago."""
    with contextlib.suppress(FileNotFoundError):  # another worker is at it
        total = 0
        for mark in sorted(folder.glob(f"*/{COMPLETE}"), key=lambda mark: -mark.stat().st_mtime):
            total += sum(file.stat().st_size for file in mark.parent.rglob("*"))
            if total > LARGEST_BYTES:
                mark.unlink()
                shutil.rmtree(mark.parent, ignore_errors=True)
