"""What a job can ask of the generator's worker."""

import gc

from ...worker.driver import Refusal, Request, Unusable
from .errors import Impossible
from .generate import generate
from .opinfo import entries
from .profile import Options


def warm_up() -> None:
    """Import OpInfo before the worker forks, so that a crash does not cost it again."""
    try:
        entries()
    except Impossible as error:
        raise Unusable(str(error)) from error
    gc.freeze()


def answer(request: Request) -> None:
    seed, options = request.details["seed"], Options(**request.details["options"])
    try:
        request.report.update(generate(seed, options)._asdict())
    except Impossible as error:
        raise Refusal(str(error)) from error
