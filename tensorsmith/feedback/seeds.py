"""Reading `--corpus`."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from tensorsmith.feedback.guide import Seeds
from tensorsmith.feedback.messages import Entry
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.derived.seeds import is_small, pieces_of
from tensorsmith.graphgen.onnx.files.reading import cases_under, read_case


def require_present(paths: Sequence[Path]) -> None:
    for path in paths:
        if not path.exists():
            raise BadInput(f"--corpus {path} does not exist")


def read_seeds(paths: Sequence[Path], warn: Callable[[str], None]) -> Seeds:
    whole, pieces, seen = [], [], set[tuple[str, ...]]()
    for path in _cases(paths):
        try:
            case = read_case(path)
        except (BadInput, OSError) as error:
            warn(f"skipped: {error}")
            continue
        its_pieces = [Entry.of(piece) for piece in pieces_of(case, seen)]
        pieces += its_pieces
        whole += [Entry.of(case)] if is_small(case) else its_pieces
        if not (is_small(case) or its_pieces or next(pieces_of(case), None)):
            warn(f"skipped: {path} is large, and the reference cannot evaluate it to cut it up")
    if paths and not whole:
        raise BadInput(f"--corpus {' '.join(map(str, paths))} holds no model that can be used")
    return Seeds(whole, pieces)


def _cases(paths: Sequence[Path]) -> Iterator[Path]:
    return iter(dict.fromkeys(case for path in paths for case in cases_under(path)))
