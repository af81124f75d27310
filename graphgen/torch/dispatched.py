"""Which aten operators each of OpInfo's entries calls, forward and backward."""

import json
import os
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any
from zlib import crc32

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from .opinfo import OpInfoEntry, entries

SAMPLES = 4  # of each entry
Table = dict[str, tuple[list[str], list[str]]]


class _Calls(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()
        self.names: set[str] = set()

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        self.names.add(op.overloadpacket.__name__)
        return op(*args, **(kwargs or {}))


@cache
def dispatched(folder: Path) -> Table:
    """By an entry's name. It takes seconds to learn, so it is kept in this folder."""
    release = str(torch.__version__).split("+")[0], [entry.name for entry in entries()]
    path = folder / f"dispatched-{crc32(repr(release).encode()):08x}.json"
    with suppress(OSError, ValueError):
        return dict(json.loads(path.read_text()))
    table: Table = {}
    for entry in entries():
        for names, called in zip(
            table.setdefault(entry.name, ([], [])), _calls(entry), strict=True
        ):
            names += sorted(called.names.difference(names))
    with suppress(OSError):
        (draft := path.with_suffix(f".{os.getpid()}")).write_text(json.dumps(table))
        draft.replace(path)
    return table


def _calls(entry: OpInfoEntry) -> tuple[_Calls, _Calls]:
    forward, backward, dtype = _Calls(), _Calls(), entry.dtypes[0]
    has_gradient = entry.info.supports_autograd and dtype.is_floating_point
    # OpInfo has samples that a build cannot run, or cannot differentiate.
    with suppress(RuntimeError), torch.random.fork_rng(devices=[]):
        samples = entry.info.sample_inputs("cpu", dtype, requires_grad=has_gradient)
        for sample in islice(samples, SAMPLES):
            with forward:
                results = tree_leaves(entry.info.op(sample.input, *sample.args, **sample.kwargs))
            outputs = [y for y in results if torch.is_tensor(y) and y.requires_grad]
            ones = [torch.ones_like(y) for y in outputs]
            with backward:
                torch.autograd.backward(outputs, ones)
    return forward, backward
