"""What a job can ask of the generator's worker."""

import gc
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...graphgen.clues import Clues
from ...graphgen.torch.approaches import approaches
from ...graphgen.torch.dispatched import dispatched
from ...graphgen.torch.errors import NoProgram
from ...graphgen.torch.generate import generate
from ...graphgen.torch.mutation.mutate import mutate
from ...graphgen.torch.opinfo import entries, spellings_of
from ...graphgen.torch.profile import Options
from ...graphgen.torch.verification import quick_eager
from ..worker.driver import Refusal, Unusable
from ..worker.wire import Tensor
from .cache import root


def warm_up() -> None:
    """Import OpInfo before the worker forks, so that a crash does not cost it again."""
    try:
        entries()
    except NoProgram as error:
        raise Unusable(str(error)) from error
    gc.freeze()


def answer(
    question: str, program: bytes, details: Mapping[str, Any]
) -> tuple[dict[str, Any], list[Tensor]]:
    seed, options = details["seed"], Options(**details["options"])
    try:
        options = replace(options, excluded_ops=spellings_of(options.excluded_ops))
        if question == "approaches":
            with quick_eager():
                return approaches(Clues(*options.clues), options, dispatched(root())), []
        if question == "direct":
            from .direct import leads  # it imports inductor, which takes seconds

            return leads(seed, options), []
        made = mutate(program, seed, options) if question == "mutate" else generate(seed, options)
    except NoProgram as error:
        raise Refusal(str(error)) from error
    return made._asdict(), []
