"""Writing a program about Python. It needs no OpInfo, and so no worker of its own."""

from collections.abc import Mapping
from typing import Any

from ...graphgen.clues import Clues
from ...graphgen.torch.errors import NoProgram
from ...graphgen.torch.program.archive import PROGRAM_FILE, extract
from ...graphgen.torch.python.generate import generate
from ...graphgen.torch.python.nudging import nudged
from ..worker.driver import Refusal
from ..worker.wire import Tensor


def answer(
    question: str, program: bytes, details: Mapping[str, Any]
) -> tuple[dict[str, Any], list[Tensor]]:
    seed = details["seed"]
    if question == "python":
        return generate(seed, details["favoured"], details.get("subject", ""))._asdict(), []
    try:
        source = extract(program)[PROGRAM_FILE].decode()
        return {"source": nudged(source, seed, Clues(*details["clues"]))}, []
    except NoProgram as error:
        raise Refusal(str(error)) from error
