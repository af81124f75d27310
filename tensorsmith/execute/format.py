"""A format of programs. The `format.py` of `tensorsmith/formats/NAME` has an instance, `FORMAT`."""

from abc import ABC, abstractmethod
from base64 import b64decode, b64encode
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar, NamedTuple

from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.graphgen.disk import one_line
from tensorsmith.graphgen.errors import BadInput, suggestion
from tensorsmith.graphgen.program import Program, Tensors
from tensorsmith.graphgen.support import Features

FOLDER = Path(__file__).parents[1] / "formats"
FORMATS = tuple(sorted(path.parent.name for path in FOLDER.glob("*/format.py")))
Shapes = Mapping[str, Sequence[int]]


class Deferred:
    """Something in a format's folder, as `module:name`. It is imported when it is first needed."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, format: object, owner: type) -> Any:
        return _resolved(f"{owner.__module__.rpartition('.')[0]}.{self.name}")


class Equivalent(NamedTuple):
    """Another way to write a program."""

    write: Callable[[Any], Program | None]  # always the same; None if it does not apply
    is_as_fast: bool  # it saves the compiler no work


class Isolable(NamedTuple):
    """A node that a compiler can be asked about by itself."""

    op: str
    features: Features  # what a compiler's support for it may depend on
    alone: Callable[[], Program]


class Format(ABC):
    """How its programs are read, and what can be said of one without running it."""

    program: ClassVar[type[Program]]
    judge: ClassVar[Deferred]  # its subclass of Judge
    reducer: ClassVar[Deferred]  # of Reducer
    repro: ClassVar[Deferred]  # of Repro
    generator: ClassVar[Deferred]  # of Generator
    planted: ClassVar[Deferred | None] = None  # a module with a fault that `doctor` can plant

    suffixes: ClassVar[tuple[str, ...]]  # of a file that is a CASE
    file_names: ClassVar[tuple[str, ...]]  # one of which makes a folder a CASE
    yields_to_others: ClassVar[bool] = False  # another format's folder may hold such a file too
    is_code: ClassVar[bool] = True  # so that testing a stranger's program runs what they wrote
    witness: ClassVar[Spec | None] = None  # always installed and quick, for a second opinion
    equivalents: ClassVar[Mapping[str, Equivalent]] = {}
    ids_use_triggers: ClassVar[bool] = False  # the id scheme fixes this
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

    def read_invalid(self, path: Path) -> Program:
        """A program that is invalid on purpose, as it stands."""
        raise BadInput(f"{path}: --invalid is not for {self.program.format} programs")

    def with_expected(self, program: Any, file: Path) -> tuple[Program, Tensors]:
        """The program with just the inputs that `--expected` is for, and those outputs."""
        raise BadInput(f"--expected is not for {self.program.format} programs")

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

    def programs_like(self, program: Any, spec: Spec, workers: Workers) -> Iterator[Program] | None:
        """Ordinary ones, always the same, if those of its compiler run quite other code."""
        return None

    def isolable_nodes(self, program: Any) -> list[Isolable]:
        return []


_resolved = cache(resolve_name)


@cache
def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise BadInput(f"this tensorsmith does not know programs of the format {name!r}")
    format: Format = resolve_name(f"tensorsmith.formats.{name}.format:FORMAT")
    return format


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
