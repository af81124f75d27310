"""`torch.export` with AOTInductor. A repro has a copy of the first two functions."""

from typing import Any

import torch

from ..worker.driver import Refusal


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


def aot_tested(forward: Any, dynamic: bool = False, options: Any = None) -> Any:
    """`aot_compiled`, which refuses what export does not promise to keep."""

    def call(*arguments: Any) -> Any:
        parameters = list(forward.parameters()) if isinstance(forward, torch.nn.Module) else []
        given = torch.utils._pytree.tree_leaves([arguments, parameters])
        if torch.is_grad_enabled() and any(getattr(x, "requires_grad", False) for x in given):
            raise Refusal("AOTInductor computes no gradients")
        storages = [x.untyped_storage() for x in given if isinstance(x, torch.Tensor)]
        if len(set(map(id, storages))) < len(storages):
            raise Refusal("torch.export takes no arguments that share memory")
        try:
            signature = export(forward, arguments, dynamic).run_decompositions({}).graph_signature
        except Exception as error:  # it has many limits, and no one type of error for them
            raise Refusal(f"torch.export: {error}") from error
        if signature.buffers_to_mutate or signature.parameters_to_mutate:
            raise Refusal("AOTInductor writes to its own copy of a module's state")
        return aot_compiled(forward, dynamic, options)(*arguments)

    return call
