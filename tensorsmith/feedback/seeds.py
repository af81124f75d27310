"""Reading `--corpus`."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from tensorsmith.execute.cases import cases_under, read_program
from tensorsmith.execute.format import format_of
from tensorsmith.feedback.guide import Seeds
from tensorsmith.feedback.messages import Entry
from tensorsmith.graphgen.errors import BadInput


def require_present(paths: Sequence[Path]) -> None:
    for path in paths:
        if not path.exists():
            raise BadInput(f"--corpus {path} does not exist")


def read_seeds(
    paths: Sequence[Path], formats: Collection[str], warn: Callable[[str], None]
) -> Seeds:
    whole, pieces, seen = [], [], set[tuple[str, ...]]()
    for path in dict.fromkeys(case for given in paths for case in cases_under(given)):
        try:
            program = read_program(path)
        except (BadInput, OSError) as error:
            warn(f"skipped: {error}")
            continue
        if program.format not in formats:
            warn(f"skipped: no --backend is given {program.format} programs, such as {path}")
            continue
        generator = format_of(program).generator
        its_pieces = [Entry.of(piece) for piece in generator.pieces(program, seen)]
        pieces += its_pieces
        whole += [Entry.of(program)] if generator.is_small(program) else its_pieces
        if not (generator.is_small(program) or its_pieces or next(generator.pieces(program), None)):
            warn(f"skipped: {path} is large, and the reference cannot evaluate it to cut it up")
    if paths and not whole:
        raise BadInput(f"--corpus {' '.join(map(str, paths))} holds no model that can be used")
    return Seeds(whole, pieces)
