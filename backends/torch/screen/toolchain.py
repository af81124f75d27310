"""Building inductor's C++ as quickly as can be, with no care for how fast it runs."""

import ctypes
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..cache import kept

PREFIX = "#include <torch/csrc/inductor/cpp_prefix.h>\n"
# Of inductor's flags, those that say what the source means. Each set needs a header of its own.
MEANINGFUL = re.compile(r"-(D|I|m|std=)")
QUICK = ("-O0", "-w", "-fPIC", "-ffp-contract=off", "-fno-stack-protector")
# Clang's OpenMP is a library of its own, which torch does not use. Serial kernels need only these.
SERIAL_OPENMP = """
inline int omp_get_thread_num() { return 0; }
inline int omp_get_num_threads() { return 1; }
inline int omp_get_max_threads() { return 1; }
"""


class BuildFailed(Exception):
    """With the C++ compiler's words."""


@dataclass(frozen=True)
class Toolchain:
    """A C++ compiler. Its precompiled header is in the cache."""

    path: str
    version: str

    @property
    def is_clang(self) -> bool:
        return "clang" in self.version

    def library(self, source: str) -> ctypes.CDLL:
        flags = [*_inductors_flags(), *QUICK]
        folder = kept((self, flags, SERIAL_OPENMP), lambda its: self._prepare(its, flags))
        with tempfile.TemporaryDirectory() as scratch:
            # Quicker than naming torch's libraries, whose symbols the linker would have to read.
            link = ["-shared", "-nodefaultlibs", "-Wl,--no-as-needed", "-x", "none"]
            link.append(str(folder / "libraries.so"))
            library, header = f"{scratch}/kernels.so", ["-include", str(folder / "prefix.h")]
            flags += [*self._openmp(folder), *header, "-x", "c++", "-", *link, *self._linker]
            self._run([*flags, "-o", library], source)
            try:
                return ctypes.CDLL(library)
            except OSError as error:
                raise BuildFailed(str(error)) from None

    def _prepare(self, folder: Path, flags: Sequence[str]) -> None:
        """The header, and an empty library that needs all those which a kernel may."""
        import torch

        (header := folder / "prefix.h").write_text(PREFIX)
        (folder / "omp.h").write_text(SERIAL_OPENMP)
        early = ["-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp"] * self.is_clang
        flags = [*flags, *self._openmp(folder), *early]
        self._run([*flags, "-x", "c++-header", str(header), "-o", f"{header}.gch"])
        home = Path(torch.__file__).with_name("lib")
        needed = ["-Wl,--no-as-needed", f"-L{home}", "-ltorch_cpu", "-lc10", "-lstdc++", "-lm"]
        needed += [] if self.is_clang else ["-fopenmp"]
        self._run(["-shared", "-x", "c++", "-", *needed, "-o", str(folder / "libraries.so")])

    def _openmp(self, folder: Path) -> list[str]:
        return [f"-I{folder}"] if self.is_clang else ["-fopenmp"]

    @property
    def _linker(self) -> list[str]:
        return [] if self.is_clang else ["-pipe", "-fno-use-linker-plugin"]

    def _run(self, arguments: Sequence[str], source: str = "") -> None:
        command = [self.path, *arguments]
        done = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
        if done.returncode:
            raise BuildFailed(done.stderr)


@cache
def toolchains() -> list[Toolchain]:
    """The quickest first, and inductor's own last. A compiler that `CXX` names is the only one."""
    from torch._inductor.cpp_builder import get_compiler_version_info, get_cpp_compiler

    clang = None if os.environ.get("CXX") else shutil.which("clang++")
    paths = filter(None, [clang, get_cpp_compiler()])
    return [Toolchain(path, get_compiler_version_info(path)) for path in paths]


def _inductors_flags() -> list[str]:
    from torch._inductor.cpp_builder import CppTorchDeviceOptions
    from torch._inductor.cpu_vec_isa import pick_vec_isa

    options = CppTorchDeviceOptions(vec_isa=pick_vec_isa(), device_type="cpu")
    flags = [
        *(f"-{flag}" for flag in options.get_cflags()),
        *(f"-D{name.strip()}" for name in options.get_definitions() if name.strip()),
        *(f"-I{folder}" for folder in options.get_include_dirs()),
        *(flag for flags in options.get_passthrough_args() for flag in flags.split()),
    ]
    return list(filter(MEANINGFUL.match, flags))
