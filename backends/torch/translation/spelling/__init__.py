"""Other ways to write the same program. Which one is used decides what inductor sees.

Each spelling applies wherever it can, so that it still means the same while a graph is reduced.
`idioms` and `NUMBERS` act as the program is written, and the others transform it afterwards.
"""

import ast
from collections.abc import Callable, Collection, Mapping

from tensorsmith.backends.torch.translation.spelling import calls, memory, python
from tensorsmith.backends.torch.translation.spelling.forward import Forward
from tensorsmith.backends.torch.translation.values import Variable

NUMBERS = ("literals", "tensors", "globals")
# In the order in which they are applied. Those that wrap a statement come last.
TRANSFORMS: dict[str, Callable[[Forward], None]] = {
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
SPELLINGS = ("plain", "idioms", *NUMBERS, *TRANSFORMS, *LAYOUTS)


def respell(source: str, values: Mapping[str, Variable], spellings: Collection[str]) -> str:
    """The function `forward` in these spellings. `values` are its variables."""
    transforms = [transform for name, transform in TRANSFORMS.items() if name in spellings]
    if not transforms:
        return source
    forward = Forward(source, values)
    for transform in transforms:
        transform(forward)
    return ast.unparse(ast.fix_missing_locations(forward.function))
