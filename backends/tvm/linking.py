"""A quicker way to load unoptimised code: LLVM's JIT ignores `opt-level`, and a linker does not."""

import shutil
import subprocess
import tempfile
from typing import Any

import tvm

LINKER = shutil.which("ld.gold")


def link(executable: Any) -> None:
    """Replaces the executable's LLVM module by a shared library, where that can be done."""
    if not LINKER or [module.kind for module in executable.mod.imports] != ["llvm"]:
        return
    with tempfile.TemporaryDirectory() as folder:
        executable.mod.imports[0].write_to_file(code := f"{folder}/kernels.o")
        subprocess.run(
            [LINKER, "-shared", "-o", library := f"{folder}/kernels.so", code], check=True
        )
        executable.mod.clear_imports()
        executable.mod.import_module(tvm.runtime.load_module(library))
