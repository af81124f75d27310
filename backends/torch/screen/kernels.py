"""All the C++ kernels of a graph in one library, called through ctypes."""

import ctypes
import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

from .toolchain import BuildFailed, Toolchain

SCALARS = {"int64_t": ctypes.c_int64, "uintptr_t": ctypes.c_size_t, "float": ctypes.c_float}
# Inductor stores 64 halves from a vector of 32. The mask for that, `(1 << 64) - 1`, is undefined:
# an optimiser makes it all lanes, and a processor none.
OVERLONG_STORE = re.compile(
    r"(<at::(?:Half|BFloat16), 64> tmpbuf;"
    r"\s+(\w+)\.store\(tmpbuf\.data\(\), )static_cast<int64_t>\(64\)"
)
# Gives the message of what the kernel throws, as inductor's own bindings do.
ENTRY = """
#define kernel kernel_{number}
{source}
#undef kernel
extern "C" const char* call_{number}({parameters}) {{
    try {{ kernel_{number}({arguments}); }}
    catch (const std::exception& error) {{ return __builtin_strdup(error.what()); }}
    return nullptr;
}}
"""


@dataclass(frozen=True)
class Kernel:
    """One that is yet to be built."""

    types: Sequence[str]
    source: str

    def entry(self, number: int) -> str:
        names = [f"a{at}" for at in range(len(self.types))]
        parameters = ", ".join(
            f"{kind} {name}" for kind, name in zip(self.types, names, strict=True)
        )
        source = OVERLONG_STORE.sub(r"\1std::min<int64_t>(64, \2.size())", self.source)
        return ENTRY.format(
            number=number, source=source, parameters=parameters, arguments=", ".join(names)
        )

    def bound(self, function: Any) -> Callable[..., None]:
        """`function` is its entry in the library."""
        kinds = [SCALARS.get(kind.removeprefix("const "), ctypes.c_void_p) for kind in self.types]
        function.argtypes, function.restype = kinds, ctypes.c_char_p

        def call(*arguments: Any) -> None:
            pairs = zip(kinds, arguments, strict=True)
            values = [x.data_ptr() if kind is ctypes.c_void_p else x for kind, x in pairs]
            if (message := function(*values)) is not None:
                raise RuntimeError(message.decode(errors="replace"))

        return call


class KernelBuilder:
    """Takes the place of inductor's one build for each kernel."""

    def __init__(self, toolchains: Sequence[Toolchain]) -> None:
        self.toolchains = toolchains
        self.built = 0  # kernels
        self.failure = ""  # the latest

    def install(self, stack: ExitStack) -> None:
        from torch._inductor.async_compile import AsyncCompile

        build_stock, wait_stock = AsyncCompile.cpp_pybinding, AsyncCompile.wait

        def put_off(_: Any, argtypes: Sequence[str], source_code: str) -> Kernel:
            return Kernel(argtypes, source_code)

        def wait(compiler: Any, scope: dict[str, Any]) -> None:
            kernels = {name: value for name, value in scope.items() if isinstance(value, Kernel)}
            try:
                scope.update(self._build(kernels))
            except BuildFailed as failure:  # if the source is at fault, stock's words will say so
                self.failure = str(failure)
                for name, kernel in kernels.items():
                    scope[name] = build_stock(compiler, kernel.types, kernel.source)
            wait_stock(compiler, scope)

        stack.enter_context(patch.object(AsyncCompile, "cpp_pybinding", put_off))
        stack.enter_context(patch.object(AsyncCompile, "wait", wait))

    def _build(self, kernels: dict[str, Kernel]) -> dict[str, Callable[..., None]]:
        if not kernels:
            return {}
        source = "".join(kernel.entry(number) for number, kernel in enumerate(kernels.values()))
        library = self.toolchains[-1 if "#pragma omp parallel" in source else 0].library(source)
        self.built += len(kernels)
        return {
            name: kernel.bound(library[f"call_{number}"])
            for number, (name, kernel) in enumerate(kernels.items())
        }
