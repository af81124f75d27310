"""tensorsmith, keeping each test's case: `python -m benchmarks.recorder FILE ARGUMENTS...`."""

import pickle
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import onnx

from backends.outcome import Status
from graphgen.case import Case
from tensorsmith.__main__ import main
from tensorsmith.campaign.batch import BatchRun
from tensorsmith.trials.trial import Result


def recorded(path: Path) -> Iterator[Case]:
    with path.open("rb") as file:
        while file.peek():
            model, input_sets = pickle.load(file)
            yield Case(onnx.load_model_from_string(model), input_sets)


def record(path: Path) -> None:
    """Jobs are forked, and so inherit this. What would kill a bare replay is left out."""
    count = BatchRun._count

    def recording(batch: BatchRun, result: Result, *others: Any) -> None:
        if result.outcome.status not in (Status.CRASH, Status.HANG):
            with path.open("ab") as file:
                pickle.dump((result.case.serialized, result.case.input_sets), file)
        count(batch, result, *others)

    BatchRun._count = recording  # type: ignore[assignment, method-assign]


if __name__ == "__main__":
    record(Path(sys.argv.pop(1)))
    main()
