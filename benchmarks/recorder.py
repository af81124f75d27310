"""tensorsmith, keeping each test's case: `python -m benchmarks.recorder FILE ARGUMENTS...`."""

import pickle
import sys
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any, BinaryIO

import onnx

from tensorsmith.__main__ import main
from tensorsmith.backends.outcome import Status
from tensorsmith.campaign.job.tally import Tally
from tensorsmith.execute.test import Result
from tensorsmith.graphgen.onnx.case import Case


def recorded(file: BinaryIO, seen: set[bytes]) -> Iterator[Case]:
    """From where the file stands, to the last case that is written whole. Each comes once."""
    while True:
        start = file.tell()
        try:
            model, input_sets = pickle.load(file)
        except (EOFError, pickle.UnpicklingError):
            file.seek(start)
            return
        case = Case(onnx.load_model_from_string(model), input_sets)
        if (digest := sha256(b"".join(case.pack())).digest()) not in seen:
            seen.add(digest)
            yield case


def record(path: Path) -> None:
    """Jobs are forked, and so inherit this. What would kill a bare replay is left out."""
    count, file = Tally.count, path.open("ab", buffering=0)

    def recording(tally: Tally, result: Result, *others: Any) -> Result:
        if result.outcome.status not in (Status.CRASH, Status.HANG):
            file.write(pickle.dumps((result.program.serialized, result.program.input_sets)))
        return count(tally, result, *others)

    Tally.count = recording  # type: ignore[assignment, method-assign]


if __name__ == "__main__":
    record(Path(sys.argv.pop(1)))
    main()
