# joint_graph_passes: tril
# AssertionError in fill_args (cpp_wrapper_cpu.py:2759): assert isinstance(arg, (int, float, bool))
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys
from typing import Any

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x):
    return x.tril()


def inputs():
    x = torch.tensor([[complex(1.0, 0.0), complex(2.0, 0.0)], [complex(3.0, 0.0), complex(4.0, 0.0)]], dtype=torch.complex128)
    return (x,)


def export(forward: Any, arguments: Any, dynamic: bool) -> Any:
    class Wrapper(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.inner = forward

        def forward(self, *given: Any) -> Any:
            return self.inner(*given)

    def sizes(x: Any) -> Any:
        return [torch.export.Dim.AUTO] * x.dim() if isinstance(x, torch.Tensor) else None

    shapes = (torch.utils._pytree.tree_map(sizes, arguments),) if dynamic and arguments else None
    return torch.export.export(Wrapper(), arguments, dynamic_shapes=shapes)


def aot_compiled(forward: Any, dynamic: bool = False, options: Any = None) -> Any:
    def call(*arguments: Any) -> Any:
        program = export(forward, arguments, dynamic)
        path = torch._inductor.aoti_compile_and_package(program, inductor_configs=options)
        return torch._inductor.aoti_load_package(path)(*arguments)

    return call


# The bug is gone with: options={'use_joint_graph_passes': False}
aot_compiled(forward)(*inputs())
