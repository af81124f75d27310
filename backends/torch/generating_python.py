"""Writing a program about Python. It needs no OpInfo, and so no worker of its own."""

from collections.abc import Mapping
from typing import Any

from ...graphgen.torch.python.generate import generate
from ..worker.wire import Tensor


def answer(
    question: str, program: bytes, details: Mapping[str, Any]
) -> tuple[dict[str, Any], list[Tensor]]:
    return generate(details["seed"], details["favoured"])._asdict(), []
