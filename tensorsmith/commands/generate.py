"""`tensorsmith generate`."""

from pathlib import Path

from tensorsmith import display
from tensorsmith.graphgen.disk import Files, write_folder
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.derived.invalid import break_one_constraint
from tensorsmith.graphgen.onnx.generate import generate
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.oracles.numeric.oracle import Oracle
from tensorsmith.wording import counted

DIGITS = 6
BREAKING_ATTEMPTS = 50


def run(
    count: int, seed: int, options: GraphOptions, invalid: bool, out: Path, as_json: bool
) -> int:
    _require_only_cases(out)
    for index in range(count):
        folder = out / f"{index:0{DIGITS}}"
        write_folder(folder, (_broken if invalid else _valid)(seed, index, options))
        if as_json:
            display.emit({"case": str(folder.resolve()), "index": index})
    display.say(f"wrote {counted(count, 'case')} to {out}", stderr=as_json)
    return 0


def _valid(seed: int, index: int, options: GraphOptions) -> Files:
    case = generate(seed, index, options)
    return case.files(case.reference or Oracle(case).expected)


def _broken(seed: int, index: int, options: GraphOptions) -> Files:
    """Not every graph has a constraint to break, so each index has several graphs to try."""
    for attempt in range(index * BREAKING_ATTEMPTS, (index + 1) * BREAKING_ATTEMPTS):
        if broken := break_one_constraint(generate(seed, attempt, options), attempt):
            return broken.case.files() | {"flaw.txt": f"{broken.description}\n".encode()}
    raise BadInput("these graphs have no constraint to break; allow more --ops")


def _require_only_cases(out: Path) -> None:
    """Cases that were generated before may be replaced, and nothing else."""
    if out.exists() and not out.is_dir():
        raise BadInput(f"{out} is a file; --out must be a folder")
    for entry in out.iterdir() if out.exists() else ():
        is_ours = entry.is_dir() and all(
            inner.name in ("model.onnx", "flaw.txt") or inner.name.startswith("test_data_set_")
            for inner in entry.iterdir()
        )
        if entry.name.isdecimal() and not is_ours:
            raise BadInput(f"{entry} is not a generated case, and would be replaced; change --out")
