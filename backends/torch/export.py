"""`torch.export` with AOTInductor. A repro has a copy of the first two functions."""

from typing import Any

import torch

from ...graphgen.faults import note_if_a_slip
from ..worker.driver import Refusal


def export(forward: Any, arguments: Any, keywords: Any, dynamic: bool) -> Any:
    class Wrapper(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.inner = forward

        def forward(self, *given: Any) -> Any:
            named = dict(zip(keywords, given[len(arguments) :], strict=True))
            return self.inner(*given[: len(arguments)], **named)

    def sizes(x: Any) -> Any:
        return [torch.export.Dim.AUTO] * x.dim() if isinstance(x, torch.Tensor) else None

    values = (*arguments, *keywords.values())
    shapes = (torch.utils._pytree.tree_map(sizes, values),) if dynamic and values else None
    return torch.export.export(Wrapper(), values, dynamic_shapes=shapes)


def aot_compiled(forward: Any, dynamic: bool = False, options: Any = None) -> Any:
    def call(*arguments: Any, **keywords: Any) -> Any:
        program = export(forward, arguments, keywords, dynamic)
        path = torch._inductor.aoti_compile_and_package(program, inductor_configs=options)
        return torch._inductor.aoti_load_package(path)(*arguments, *keywords.values())

    return call


def aot_tested(forward: Any, dynamic: bool = False, options: Any = None) -> Any:
    """`aot_compiled`, which refuses what export does not promise to keep."""

    def call(*arguments: Any, **keywords: Any) -> Any:
        parameters = list(forward.parameters()) if isinstance(forward, torch.nn.Module) else []
        given = torch.utils._pytree.tree_leaves([arguments, keywords, parameters])
        if torch.is_grad_enabled() and any(getattr(x, "requires_grad", False) for x in given):
            raise Refusal("AOTInductor computes no gradients")
        storages = [x.untyped_storage() for x in given if isinstance(x, torch.Tensor)]
        if len(set(map(id, storages))) < len(storages):
            raise Refusal("torch.export takes no arguments that share memory")
        try:
            exported = export(forward, arguments, keywords, dynamic)
            signature = exported.run_decompositions({}).graph_signature
        except Exception as error:  # it has many limits, and no one type of error for them
            note_if_a_slip("exporting a program", error)
            raise Refusal(f"torch.export: {error}") from error
        if signature.buffers_to_mutate or signature.parameters_to_mutate:
            raise Refusal("AOTInductor writes to its own copy of a module's state")
        return aot_compiled(forward, dynamic, options)(*arguments, **keywords)

    return call
