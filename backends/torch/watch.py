"""Which of inductor's rewrites change a graph."""

import re
from collections.abc import Callable
from typing import Any

from .reach import LoweringWatch

# These count the compiler's book-keeping, or repeat another counter.
NOT_A_REWRITE = re.compile(r"cache|bench|_nodes$|flop_count|hooks|precompile|bundler|^pattern_")


class PatternWatch:
    """Inductor counts its patterns without naming them, so each kind of entry is wrapped."""

    def __init__(self) -> None:
        from torch._inductor import pattern_matcher

        self.patterns: list[str] = []
        self.reach = LoweringWatch()
        for kind in pattern_matcher.PatternEntry.__subclasses__():
            kind.apply = self._recording(kind.apply)

    def _recording(self, apply: Callable[..., None]) -> Callable[..., None]:
        def recorded(entry: Any, match: Any, graph: Any, node: Any) -> None:
            before = list(graph.nodes)
            self.patterns.append(
                name_of(entry, node.target)
            )  # first, so that one which fails is listed
            apply(entry, match, graph, node)
            if list(graph.nodes) == before:  # a handler may look closer, and decline
                self.patterns.pop()

        return recorded

    def rewrites(self) -> list[str]:
        from torch._dynamo import utils
        from torch._inductor import metrics

        counters = utils.counters["inductor"]
        counted = [name for name, n in counters.items() if n and not NOT_A_REWRITE.search(name)]
        vectorised = getattr(metrics, "generated_cpp_vec_kernel_count", 0)
        is_hit = (
            counters["fxgraph_cache_hit"] or utils.counters["aot_autograd"]["autograd_cache_hit"]
        )
        subsystems = ["pattern_matcher"] * bool(self.patterns) + ["caches"] * bool(is_hit)
        return [*["cpp_vector_kernel"] * bool(vectorised), *counted, *self.patterns, *subsystems]

    def clear(self) -> None:
        from torch._inductor import metrics

        self.patterns.clear()
        self.reach.clear()
        metrics.reset()


def name_of(entry: Any, target: Any) -> str:
    handler = getattr(getattr(entry, "handler", None), "__name__", None)
    name = getattr(entry, "pattern_name", None) or handler or f"replace {target}"
    return f"pattern.{name.lstrip('_')}"
