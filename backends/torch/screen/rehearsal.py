"""A compile that fills dynamo's lazy tables, which each test's process would otherwise do anew."""

import collections
import itertools
from typing import Any


def rehearse() -> None:
    import numpy as np
    import torch

    layer = torch.nn.ReLU()

    def program(x: Any, count: int, scale: float, table: dict[str, Any]) -> Any:
        queue = collections.deque(itertools.chain([x], table.values()))
        with torch.no_grad():
            queue.append(layer(torch.tensor([1.0], device=x.device)) * scale)
        torch._dynamo.graph_break()
        x.add_(count // 2 if count % 3 > 0 else max(count, 2))
        return torch.stack([-x, x.flip(0)]).sum(0), queue, np.arange(3) + 1

    torch._dynamo.reset()
    compiled = torch.compile(program, backend="eager", dynamic=True)
    compiled(torch.ones(3), 4, 0.5, {"a": torch.ones(3, requires_grad=True)})
    torch._dynamo.reset()
