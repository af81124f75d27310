"""Which of inductor's lowerings, decompositions and fusions a program reaches."""

from collections.abc import Callable
from typing import Any

# Of `torch._inductor.metrics`, by what they count.
METRICS = {
    "cpp_outer_loop_fused_inner_counts": "fusion.outer_loops",
    "num_loop_reordering": "fusion.reordered_loops",
    "parallel_reduction_count": "cpp_parallel_reduction",
    "num_comprehensive_padding": "padded_strides",
}


class LoweringWatch:
    """Inductor counts none of these, so the function that each passes through is wrapped."""

    def __init__(self) -> None:
        from torch._inductor.codegen.cpp import CppTile2DKernel
        from torch._inductor.graph import GraphLowering
        from torch._inductor.scheduler import FusedSchedulerNode
        from torch.fx.experimental import proxy_tensor

        self._names: dict[str, None] = {}
        self._record(GraphLowering, "call_function", _lowering)
        self._record(proxy_tensor, "maybe_handle_decomp", _decomposition)
        self._record(FusedSchedulerNode, "__init__", _fusion)
        self._record(CppTile2DKernel, "__init__", lambda *_: "cpp_tiled_kernel")

    def _record(self, owner: Any, attribute: str, name_of: Callable[..., str | None]) -> None:
        function = getattr(owner, attribute)

        def recorded(*arguments: Any, **named: Any) -> Any:
            result = None
            try:
                return (result := function(*arguments, **named))
            finally:  # also one that fails was reached
                if result is not NotImplemented and (name := name_of(*arguments)):
                    self._names[name] = None

        setattr(owner, attribute, recorded)

    def names(self) -> list[str]:
        from torch._inductor import metrics

        return [*self._names, *(name for key, name in METRICS.items() if getattr(metrics, key, 0))]

    def clear(self) -> None:
        self._names.clear()


def operator_name(op: Any) -> str:
    """`add` for each overload of aten's, and `prims.fma` for another library's."""
    return str(getattr(op, "overloadpacket", op)).removeprefix("aten.")


def _lowering(graph: Any, target: Any, *_: Any) -> str | None:
    return f"lowering.{operator_name(target)}" if hasattr(target, "namespace") else None


def _decomposition(mode: Any, op: Any, *_: Any) -> str:
    return f"decomposition.{operator_name(op)}"


def _fusion(fused: Any, scheduler: Any, nodes: Any, *_: Any) -> str:
    """By the kinds of loops, and whether one reads another's result."""
    kinds = {type(getattr(node.node, "data", node.node)).__name__.lower() for node in nodes}
    written = {name for node in nodes for name in node.get_buffer_names()}
    is_vertical = any(read.name in written for node in nodes for read in node.read_writes.reads)
    return f"fusion.{'vertical' if is_vertical else 'horizontal'}.{'_'.join(sorted(kinds))}"
