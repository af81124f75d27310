"""Other ways to write the same program. Which one is used decides what inductor sees.

A spelling is a set of traits. Each applies wherever it can, so that it still means the same while
a graph is reduced. `NUMBERS` act as the program is written, and the others rewrite it afterwards.
"""

import ast
from collections.abc import Callable, Collection, Mapping

from tensorsmith.backends.torch.translation.spelling import calls, memory, python
from tensorsmith.backends.torch.translation.spelling.forward import Forward
from tensorsmith.backends.torch.translation.values import Value

NUMBERS = ("literals", "tensors", "globals")
# In the order in which they are applied. Those that wrap a statement come last.
REWRITES: dict[str, Callable[[Forward], None]] = {
    "arange": calls.constants_from_factories,
    "indexing": calls.indexing,
    "inplace": calls.in_place,
    "methods": calls.methods,
    "functions": calls.functions,
    "views": memory.through_views,
    "closures": python.closures,
    "containers": python.containers,
    "branches": python.branches,
    "loops": python.loops,
    "breaks": python.graph_break,
}
LAYOUTS = memory.LAYOUTS
TRAITS = ("plain", *NUMBERS, *REWRITES, *LAYOUTS)


def respell(source: str, values: Mapping[str, Value], traits: Collection[str]) -> str:
    """`source` is the function `forward`, and `values` are its variables."""
    rewrites = [rewrite for trait, rewrite in REWRITES.items() if trait in traits]
    if not rewrites:
        return source
    forward = Forward(source, values)
    for rewrite in rewrites:
        rewrite(forward)
    return ast.unparse(ast.fix_missing_locations(forward.function))
