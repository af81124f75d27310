"""What the worker asks of a compiler."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, ClassVar, NamedTuple

from ...graphgen.errors import suggestion
from ..probes.importing import file_name
from ..probes.session import whereabouts
from .wire import Tensor

CAUSED_BY = "\nCaused by "  # in a message, between an error and the one that it was raised from
ENVIRONMENT = "environment"  # a question that every driver answers
OPERATORS = "operators"  # the question of which it has kernels for, as domains and names


class Refusal(Exception):
    """The test cannot be run here, and that is no fault of the compiler."""


class Unusable(Exception):
    """The build cannot do what the SPEC asks. The message is one line for the user."""


class WrongInterface(Unusable):
    """A user's back end has answered a test in a form that we do not take."""


@dataclass
class Settings:
    """The part of a SPEC that may change from one test to the next."""

    level: str | None = None
    disabled: Sequence[str] = ()
    options: Mapping[str, str] = field(default_factory=dict)
    keys: Mapping[str, str] = field(default_factory=dict)  # the back end's own
    gpu: int | None = None  # the number of a CUDA device; the same for all of a worker's tests
    tf32: bool = False  # whether the oracle has been told that the GPU may use it

    def listed(self, key: str) -> list[str]:
        """The items of a key such as `passes=A+B`."""
        return [item for item in self.keys.get(key, "").split("+") if item]


@dataclass
class Request:
    """One test, as a driver sees it."""

    settings: Settings
    program: bytes  # a serialised model, or source code
    constants: Sequence[Tensor]  # those that source code takes as arguments
    input_names: Sequence[str]
    output_names: Sequence[str]
    input_sets: Sequence[Sequence[Tensor]]
    enter: Callable[[str], None]  # announces a stage, so that a crash can be placed
    format: str = "onnx"
    details: Mapping[str, Any] = field(default_factory=dict)  # of a query, and `warm`
    # The driver fills in the rest.
    report: dict[str, Any] = field(default_factory=dict)  # JSON, for the program's format to read
    rewrites: list[str] = field(default_factory=list)
    running_pass: str = ""  # of those that the SPEC lists
    violation: str = ""  # something wrong that the outputs will not show
    is_cached: bool = False  # the compiler has stored what it compiled, for a `warm` test to load
    run_s: float = 0.0

    @property
    def path(self) -> str | None:
        """The file of a model with external weights. `program` is a copy that holds them."""
        return self.details.get("path")


class OwnPattern(NamedTuple):
    """One that the compiler itself lists."""

    name: str  # as a test's `rewrites` would give it
    format: str
    sketch: Any  # JSON, for that format's generator; empty if it cannot be written


# Takes and gives the compiler's own tensors.
Executable = Callable[[list[Any]], Sequence[Any]]


class Defaults(NamedTuple):
    """What a user gets who sets nothing, in the terms of a SPEC."""

    level: str | None
    keys: tuple[tuple[str, str], ...] = ()  # they undo what the driver sets for its own sake
    kept: tuple[str, ...] = ()  # random keys that say what the program is, and are no settings
    reset: tuple[tuple[str, str], ...] = ()  # the values for random keys that cannot just go
    precision: str = ""  # to which it may then round


class Driver:
    """The half of a compiler that runs in the worker. It imports the compiler when it is made."""

    LEVELS: ClassVar[tuple[str, ...]] = ()  # low to high
    USUAL_LEVELS: ClassVar[tuple[str, ...]] = ()
    DEFAULTS: ClassVar[Defaults | None] = None
    TRUSTS_SHAPES: ClassVar[bool] = False  # its kernels do not check the size of their buffers
    INSTALL: ClassVar[str] = ""
    FORKS: ClassVar[bool] = False  # whether it works in a forked process
    COMPILES_ON_THE_DEVICE: ClassVar[bool] = False  # as it does to autotune, or to trace a call
    PROBED: ClassVar[tuple[str, ...]] = ()  # the Python packages and modules that get probes

    warnings: Sequence[str] = ()  # for the user, from its warm-up

    def __init__(self, name: str) -> None:
        """`name` is the SPEC's."""

    def describe(self) -> dict[str, Any]:
        """Fields of `backends.build.Build`."""
        raise NotImplementedError

    @classmethod
    def probed_file(cls, backend: str, module: str, path: str) -> str | None:
        """The name of a module's file, if it gets probes. `backend` is the SPEC's name."""
        return file_name(module, path) if is_within(module, cls.PROBED) else None

    def allow_for_probes(self) -> None:
        """Keep them from changing what the compiler does."""

    def sources(self, packages: Sequence[str]) -> dict[str, Any]:
        """Fields of `backends.sources.Sources`, with these top-level packages beside its own."""
        own = [name.partition(".")[0] for name in self.PROBED]
        return {"roots": whereabouts(sorted({*own, *packages})), "probed": self.PROBED}

    def patterns(self) -> Sequence[OwnPattern]:
        """What its rewrites look for, if it can list that."""
        return ()

    def check(self, settings: Settings) -> None:
        """Raise Unusable unless every setting will take effect."""

    def use_gpu(self, number: int) -> str:
        """Put all later tensors on this CUDA device and give its name, or raise Unusable."""
        raise Unusable("it cannot run on a GPU")

    def warm_up(self, settings: Settings) -> None:
        """Do the one-off work that should not count against the first test's time limit."""

    def runs_code(self, format: str, question: str | None, program: bytes) -> bool:
        """Whether such a test or query executes the program, and so needs a process of its own."""
        return False

    def preload(self, program: bytes, question: str | None) -> None:
        """Import, once, what each of those processes would."""

    def clean_up(self) -> None:
        """Remove what such a test has left behind."""

    def synchronise(self) -> None:
        """Wait until the device has done all that it was given. Raises if its context is spoilt."""

    def compile(self, request: Request) -> Executable | None:
        """None at a level that only compiles."""
        raise NotImplementedError

    def dry_run(self, request: Request) -> None:
        """Raise what `compile` would refuse with, as cheaply as can be."""
        self.compile(request)

    def query(self, question: str, request: Request) -> Sequence[Sequence[Tensor]]:
        """Answer something other than a test, with tensors and in `request.report`."""
        if question != ENVIRONMENT:
            raise Refusal(f"this back end cannot be asked for {question}")
        from importlib import metadata

        found = (metadata.distributions(name=name) for name in request.details["libraries"])
        versions = {first.name: first.version for each in found for first in islice(each, 1)}
        request.report["versions"] = versions | {"Python": sys.version.split()[0]}
        return []

    def call(self, executable: Executable, request: Request) -> Sequence[Sequence[Tensor]]:
        """Run every input set, watching the memory that the caller owns."""
        given, results, outputs, violations = [], [], [], []
        for inputs in request.input_sets:
            arguments = [self.to_native(tensor) for tensor in inputs]
            given.append(arguments)  # kept alive, since an output may be a view of an input
            self.synchronise()
            started = time.perf_counter()
            results.append(list(executable(list(arguments))))
            self.synchronise()
            request.run_s += time.perf_counter() - started
            outputs.append([self.from_native(value) for value in results[-1]])
            for name, before, after in zip(request.input_names, inputs, arguments, strict=True):
                if not before.same_as(self.from_native(after)):
                    violations.append(f"input {name} was modified")
        for copies, values in zip(outputs[:-1], results, strict=False):
            for name, before, after in zip(request.output_names, copies, values, strict=False):
                if not before.same_as(self.from_native(after)):
                    violations.append(f"output {name} was overwritten by a later call")
        request.violation = violations[0] if violations else request.violation
        return outputs

    def timeable(self, executable: Executable, request: Request) -> Callable[[], object]:
        """One call on the first input set, which is converted once and for all."""
        arguments = [self.to_native(tensor) for tensor in request.input_sets[0]]
        return lambda: (executable(list(arguments)), self.synchronise())  # type: ignore[func-returns-value]

    def to_native(self, tensor: Tensor) -> Any:
        """The result shares no memory with `tensor`."""
        raise NotImplementedError

    def from_native(self, value: Any) -> Tensor:
        """The result shares no memory with `value`."""
        raise NotImplementedError

    def is_refusal(self, error: BaseException, request: Request) -> bool:
        return isinstance(error, NotImplementedError)

    def cause_of(self, error: BaseException, request: Request) -> BaseException:
        """The error that says what is wrong, if this one only wraps it."""
        return error

    def explain(self, error: BaseException) -> str:
        return f"{type(error).__name__}: {error}".strip().removesuffix(":")


def is_within(module: str, packages: Iterable[str]) -> bool:
    return f"{module}.".startswith(tuple(f"{package}." for package in packages))


def require_known(kind: str, words: Iterable[str], known: Sequence[str]) -> None:
    for word in words:
        if word not in known:
            raise Unusable(f"unknown {kind} {word!r}. {suggestion(word, known)}")


def option_value(text: str) -> Any:
    """A number or a truth value where the text spells one."""
    try:
        return json.loads(text.lower() if text in ("True", "False") else text)
    except ValueError:
        return text


class Refusals:
    """A compiler's own wordings of a refusal, beside the usual ways to say "not supported".

    The usual ones count only in the line that states the error, and not inside a name.
    """

    def __init__(self, *patterns: str) -> None:
        self._own = re.compile("|".join(patterns), re.IGNORECASE)

    def match(self, message: str) -> bool:
        if _SLIP.match(message):
            return False
        statement = _NAME.sub("", _STATEMENT.split(message.strip(), maxsplit=1)[0])
        return bool(_USUAL_REFUSAL.search(statement) or self._own.search(message))


_SLIP = re.compile(r"(Key|Index|Attribute|Name|UnboundLocal|ZeroDivision|Recursion)Error\b")
_STATEMENT = re.compile(r"(?<=[^:\s])[ \t]*\n")  # a line that ends in a colon only announces it
_NAME = re.compile(r"""(?<!\w)(['"`])[^\s'"`]*\1|\([^\s()]*\)|\S*[_/]\w+""")
_USUAL_REFUSAL = re.compile(
    r"not (yet |currently |been )?(supported|implemented)(?! between instances)"
    r"|\bunsupported\b(?! operand type| format string)"  # these are Python's own TypeErrors
    r"|(?<!object )(does not|doesn't|do not|don't) (currently |yet )?support"
    r"|support(s|ed)? only|only (currently )?supports?|\bonly\b.* supported",
    re.IGNORECASE,
)
