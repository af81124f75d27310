"""TVM's CUDA path, with or without a GPU. A repro holds a copy of what it calls."""

import os
from typing import Any

import tvm
import tvm_ffi
from tvm import relax, tirx


def cuda_target(arch: str | None, gpu: int = 0) -> Any:
    """Of an architecture, or else of that device."""
    # TVM's default is fast math, which gives up precision on purpose.
    os.environ.setdefault("TVM_CUDA_COMPILE_MODE", "nvcc")
    os.environ.setdefault("TVM_CUDA_NVCC_NO_FAST_MATH", "1")
    if arch is None:
        return tvm.target.Target.from_device(tvm.cuda(gpu)).with_host("llvm")
    limits = {"max_threads_per_block": 1024, "max_shared_memory_per_block": 49152}
    return tvm.target.Target({"kind": "cuda", "arch": arch, **limits}, host="llvm")


def compile_with_nvcc(executable: Any, target: Any) -> None:
    from tvm.support.nvcc import compile_cuda

    for host in executable.mod.imports:
        for device in (module for module in host.imports if module.kind == "cuda"):
            with target:
                compile_cuda(device.inspect_source("cuda"), "cubin", compiler="nvcc")


def gpu_schedules_for_the_cpu(module: Any, target: Any) -> Any:
    """Fuse and schedule as for CUDA, then turn each loop over threads into a plain one."""

    def serial(loop: Any) -> Any:
        kind = tirx.ForKind.SERIAL if loop.thread_binding is not None else loop.kind
        return tirx.For(loop.loop_var, loop.min, loop.extent, kind, loop.body)

    def kernels() -> list[tuple[Any, Any]]:
        return [item for item in module.functions_items() if isinstance(item[1], tirx.PrimFunc)]

    *fusion, schedule = relax.backend.cuda.legalize_passes(target)
    with tvm.target.Target("llvm"):
        module = tvm.transform.Sequential([relax.backend.DispatchSortScan(), *fusion])(module)
    for name, kernel in kernels():
        # For a GPU, TVM writes these anew, with threads that cannot run one after another.
        if kernel.attrs.get("op_pattern") == 8:  # opaque: sorting, scans and scattering
            module[name] = kernel.with_attr("tirx.is_scheduled", True)
    with target:
        module = schedule(module)
    for name, kernel in kernels():
        module[name] = kernel.with_body(tvm_ffi.structural_map(kernel.body, (tirx.For, serial)))
    return module
