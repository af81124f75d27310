"""A format of programs, and how its parts are found.

The folder `tensorsmith/formats/NAME` has a module for each of `Format`, `Judge`, `Reducer`, `Repro`
and `Generator`. Its `judge.py` has `NameJudge`, and so on. Each is imported when first needed.
"""

from abc import ABC, abstractmethod
from base64 import b64decode, b64encode
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

from tensorsmith.backends.spec import Spec
from tensorsmith.graphgen.disk import Files, one_line
from tensorsmith.graphgen.errors import BadInput, suggestion
from tensorsmith.graphgen.program import Program, Tensors
from tensorsmith.graphgen.support import Features

FOLDER = Path(__file__).parents[1] / "formats"
FORMATS = tuple(sorted(path.parent.name for path in FOLDER.glob("*/format.py")))
Shapes = Mapping[str, Sequence[int]]


class Format(ABC):
    """How its programs are read, and what can be said of one without running it."""

    program: ClassVar[type[Program]]
    suffixes: ClassVar[tuple[str, ...]]  # of a file that is a CASE
    file_names: ClassVar[tuple[str, ...]]  # one of which makes a folder a CASE
    yields_to_others: ClassVar[bool] = False  # another format's folder may hold such a file too
    is_code: ClassVar[bool] = True  # so that testing a stranger's program runs what they wrote
    other_files: ClassVar[tuple[str, ...]] = ()  # that a generated CASE holds
    witness: ClassVar[Spec | None] = None  # always installed and quick, for a second opinion
    equivalent_names: ClassVar[Sequence[str]] = ()  # other ways to write a program
    as_fast_names: ClassVar[Sequence[str]] = ()  # of these, the ones that save the compiler no work
    # Neither of these tells one bug from another: what the reducer puts where any operator will do,
    # and what a pass's pattern may come with or without.
    placeholders: ClassVar[tuple[str, ...]] = ()
    optional_operators: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def read(self, path: Path, inputs: Path | None, shapes: Shapes) -> Program:
        """The CASE at `path`, with `--inputs` or `--shape` if given. Raises BadInput."""

    def recognises(self, file: Path) -> bool:
        """Whether a file that nobody named, among others in a folder, is one of its programs."""
        return file.suffix.lower() in self.suffixes

    def reads_beside_it(self, folder: Path) -> Collection[str]:
        """The other files that the program in this folder needs, whatever they look like."""
        return ()

    def from_source(self, source: str) -> Program:
        """For a format whose programs are text."""
        raise NotImplementedError

    def read_invalid(self, path: Path) -> Program:
        """A program that is invalid on purpose, as it stands."""
        raise BadInput(f"{path}: --invalid is not for {self.program.format} programs")

    def with_expected(self, program: Any, file: Path) -> tuple[Program, Tensors]:
        """The program with just the inputs that `--expected` is for, and those outputs."""
        raise BadInput(f"--expected is not for {self.program.format} programs")

    def text_files(self, program: Any) -> Files:
        """Its folder in a suite, as text wherever that says the same."""
        return program.files()

    def files_with_outputs(self, program: Any) -> Files:
        """Its folder, with the right outputs if no worker is needed to know them."""
        return program.files()

    def flaw(self, program: Any) -> str | None:
        """Why the program is invalid, if it is."""
        return None

    def traits(self, program: Any) -> dict[str, str]:
        """What a bug may need: "OP.dtype" for each operator, and whatever else is known."""
        dtypes = sorted(program.dtypes) or ["float32"]
        dtype = min(dtypes, key=lambda name: ("float" not in name, name == "float32"))
        return {f"{node.op}.dtype": dtype for node in program.operations}

    def kind_of_value(self, name: str) -> str:
        """What a compared value is, if other code computes it than computes the outputs."""
        return ""

    def valid_operators(self, program: Any) -> set[str]:
        """Those of its operators that our own rules find rightly used."""
        return set()

    def features(self, program: Any) -> Mapping[int, tuple[str, Features]]:
        """By a node's place: its operator, and what a compiler's support for it may depend on."""
        return {}

    def isolate(self, program: Any, place: int) -> Program:
        """One of the nodes that `features` lists, as a program of its own."""
        raise NotImplementedError

    def equivalent(self, program: Any, name: str) -> Program | None:
        """The program written in that other way, always the same; None if it does not apply."""
        return None

    def is_small(self, program: Any) -> bool:
        """Whether a campaign can afford to test it whole."""
        return True

    def pieces(self, program: Any, seen: set[tuple[str, ...]] | None = None) -> Iterator[Program]:
        """Small programs cut from it to be mutated, whose operators are not yet in `seen`."""
        return iter(())

    def with_room_for_a_fault(self) -> Program | None:
        """A few plain operations, one of which is an absolute value, for `doctor`."""
        return None

    def with_a_fault(self, program: Any) -> Program:
        """What a compiler that takes an absolute value for a negation would make of it."""
        raise NotImplementedError

    def drawings(self, folder: Path, wrong_output: str) -> list[object]:
        """The program in a finding's folder, laid out for the report, then what it became."""
        return []


def implementation(base: type, format: str) -> Any:
    """The format's subclass of `base`."""
    module = import_module(f"tensorsmith.formats.{format}.{base.__name__.lower()}")
    return getattr(module, format.title() + base.__name__)


@cache
def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise BadInput(f"this tensorsmith does not know programs of the format {name!r}")
    return implementation(Format, name)()


def parse_format(text: str) -> str:
    """The value of `--format`."""
    if (name := text.strip().lower()) not in FORMATS:
        raise BadInput(f"--format cannot be {text!r}. {suggestion(text, FORMATS)}")
    return name


def format_of(program: Program) -> Format:
    return format_named(program.format)


def program_as_text(program: Program) -> str:
    """For a small program that travels in JSON or TOML."""
    return ":".join([program.format, *(b64encode(part).decode() for part in program.pack())])


def program_from_text(text: str) -> Program:
    name, *parts = text.split(":")
    try:
        return format_named(name).program.unpack(*map(b64decode, parts))
    except Exception as error:  # each format's parser has its own
        raise BadInput(f"a stored program cannot be read: {one_line(error)}") from None
