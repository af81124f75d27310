"""Running a command, and making a CASE of each program that it hands to a compiler."""

import io
import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

import numpy as np

from tensorsmith.backends import recording
from tensorsmith.backends.recording.hook import SPOOL_VARIABLE, TAPS_VARIABLE
from tensorsmith.backends.recording.spool import INPUTS, MODEL, NO_ROOM, NOT_KEPT, ROOM
from tensorsmith.backends.spec import BUILT_IN
from tensorsmith.backends.worker import wire
from tensorsmith.execute.cases import read_program
from tensorsmith.graphgen.disk import write_folder
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.files.models import read_file
from tensorsmith.graphgen.onnx.files.reading import case_of
from tensorsmith.graphgen.program import Program
from tensorsmith.graphgen.relax.program import INPUTS_FILE

RECORDING = Path(recording.__file__).parent


@dataclass
class Recorded:
    status: int  # the command's, as a shell gives it
    kept: list[Path] = field(default_factory=list)
    known: int = 0  # that were there already
    made_up: int = 0  # of those kept: their inputs are ours
    not_kept: Counter[str] = field(default_factory=Counter)  # by reason


def record(command: Sequence[str], out: Path, most_bytes: int) -> Recorded:
    if out.exists() and not out.is_dir():
        raise BadInput(f"{out} is a file; --out must be a folder")
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(
        prefix=".recording-", dir=out, ignore_cleanup_errors=True
    ) as name:
        (spool := Path(name).resolve()).joinpath(ROOM).write_text(str(most_bytes))
        (spool / NOT_KEPT).touch()
        result = Recorded(_run(command, spool))
        result.not_kept.update((spool / NOT_KEPT).read_text("utf-8").splitlines())
        for raw in sorted(path for path in spool.glob("[0-9a-f]*") if path.is_dir()):
            try:
                most_bytes -= _keep(raw, out / raw.name, most_bytes, result)
            except BadInput as error:
                result.not_kept[_in_general(str(error), raw)] += 1
            shutil.rmtree(raw)
    return result


def _run(command: Sequence[str], spool: Path) -> int:
    """A terminal's Ctrl-C reaches the command itself. What it has recorded by then is kept."""
    paths = filter(None, [str(RECORDING / "site"), os.environ.get("PYTHONPATH")])
    variables = {SPOOL_VARIABLE: str(spool), TAPS_VARIABLE: ",".join(_taps())}
    environment = os.environ | variables | {"PYTHONPATH": os.pathsep.join(paths)}
    try:
        process = subprocess.Popen(command, env=environment, close_fds=False)
    except OSError as error:
        raise BadInput(f"{command[0]} cannot be run: {error.strerror}") from None
    handlers = {signal.SIGINT: lambda *_: None, signal.SIGTERM: lambda *_: process.terminate()}
    before = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    try:
        status = process.wait()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    return status if status >= 0 else 128 - status


def _taps() -> Iterator[str]:
    for name in (
        name for name in BUILT_IN if (RECORDING.with_name(name) / "recording.py").exists()
    ):
        taps = import_module(f"tensorsmith.backends.{name}.recording").TAPS
        yield from (f"{module}={name}" for module in taps)


def _keep(raw: Path, case: Path, room: int, result: Recorded) -> int:
    """Gives the bytes that it took."""
    if case.exists():
        result.known += 1
        return 0
    program, is_made_up = _program(raw)
    if (size := sum(map(len, (files := program.files()).values()))) > room:
        raise BadInput(NO_ROOM)
    write_folder(case, files)
    result.kept.append(case)
    result.made_up += is_made_up
    return size


def _program(raw: Path) -> tuple[Program, bool]:
    """With whether its inputs are made up, since it got none or none that it can run on."""
    names, arrays = None, None
    if (raw / INPUTS).exists():
        message = wire.decode(io.BytesIO((raw / INPUTS).read_bytes()).read)
        names, arrays = message.header["names"], [each.array() for each in message.groups[0]]
    if not (raw / MODEL).exists():
        if names and arrays:
            np.savez(raw / INPUTS_FILE, allow_pickle=False, **dict(zip(names, arrays, strict=True)))
        return read_program(raw), False
    model = read_file(raw / MODEL)
    if arrays is not None:
        with suppress(BadInput):
            names = model.input_names if names is None else names
            return case_of(model, [dict(zip(names, arrays, strict=False))]), False
    return (case := case_of(model, None)), bool(case.input_names)


def _in_general(reason: str, raw: Path) -> str:
    """Without what differs from one program to the next."""
    reason = re.sub(rf"{re.escape(str(raw))}[\w./]*", "the program", reason)
    return re.sub(r"'[^']*'|\"[^\"]*\"", "…", re.sub(r"; give --.*", "", reason))[:140]
