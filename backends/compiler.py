"""A compiler, as a job sees it. Its `Driver` is the half that runs in the worker."""

import inspect
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np

from tensorsmith.backends.outcome import Outcome
from tensorsmith.backends.project import Project
from tensorsmith.backends.random_options import RandomOptions, Setting
from tensorsmith.backends.spec import COMMON_KEYS, Spec, read_spec
from tensorsmith.backends.worker.driver import Driver
from tensorsmith.graphgen.errors import BadInput, suggestion
from tensorsmith.graphgen.program import Program

PRECISIONS = ("float16", "bfloat16", "tf32", "float32")
THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
BLANK = "#"  # in a normalised message, in place of what differs from program to program
# Sends a test to the worker: `send(action, spec)`, or with other source and its constants.
Send = Callable[..., Outcome]
Spell = Callable[[np.ndarray], str]  # an array as source code


class Native(NamedTuple):
    """A test in the compiler's own language."""

    format: str
    serialized: bytes
    spec: Spec
    shows_more: bool = False  # than the program that it is a translation of, such as gradients


class Releases(NamedTuple):
    """What `bisect` must know to install one."""

    package: str  # on PyPI
    oldest: tuple[int, ...] = ()  # that the driver works with
    needs: tuple[str, ...] = ()  # beside numpy, with {} for the version
    older_need: tuple[tuple[int, ...], str] = ((), "")  # of the releases before that one


class Compiler(ABC):
    """All that is known of one compiler. Its folder's `compiler.py` has an instance, `COMPILER`."""

    driver: ClassVar[type[Driver]]
    formats: ClassVar[tuple[str, ...]]
    keys: ClassVar[Mapping[str, Sequence[str]]] = {}  # its own, with their values if they are few
    options: ClassVar[RandomOptions] = RandomOptions()
    releases: ClassVar[Releases | None] = None
    project: ClassVar[Project] = Project()
    is_extra: ClassVar[bool] = False  # `make install` leaves it out
    takes_containers: ClassVar[bool] = False  # sequences, maps and optionals, in and out
    runs_programs: ClassVar[bool] = True  # or else it only rewrites them
    # A pattern for the file, or the last line, of a function that only calls code without probes.
    glue: ClassVar[str] = "(?!)"
    max_opset: ClassVar[int | None] = None  # if its worker cannot know
    shared_templates: ClassVar[tuple[Path, ...]] = ()  # folders with those that its own extend

    timeout_s: ClassVar[float] = 30.0
    start_up_s: ClassVar[float] = 3.0  # of a repro, which has no warm worker
    is_quick: ClassVar[bool] = False  # it has nothing to warm up, and a test takes a millisecond
    warm_up_keys: ClassVar[tuple[str, ...]] = ()  # like a level, each value needs its own warm-up
    opt_outs: ClassVar[Mapping[str, str]] = {}  # variables that switch its telemetry off
    thread_variables: ClassVar[tuple[str, ...]] = ()
    thread_key: ClassVar[str] = ""  # which sets its threads, if no variable does
    cpu_environment: ClassVar[Mapping[str, str]] = {}  # for a worker that is given no GPU
    gpu_keys: ClassVar[tuple[str, ...]] = ()  # that mean nothing on the CPU
    gpu_variants: ClassVar[tuple[Setting, ...]] = ()  # on a GPU, a campaign tests with each too
    # The level that runs our translation of a program with no compiler, if it is given one.
    translation_level: ClassVar[str | None] = None
    simulated_levels: ClassVar[tuple[str, ...]] = ()  # they run a GPU's code without one

    pass_suffixes: ClassVar[str] = ""  # a pattern for what tells the copies of one pass apart
    incidental: ClassVar[str] = "$^"  # a pattern for what a test reports beside passes
    # What to call the part that fails: by a random key that the bug needs, its level or its stage.
    components: ClassVar[Mapping[str, str]] = {}
    nesting_words: ClassVar[str] = ""  # what it puts ahead of an error from inside a sub-graph
    # Finding ids rest on these: replacements in a message, and the wordings of one fault.
    message_noise: ClassVar[Sequence[tuple[str, str]]] = ()
    message_synonyms: ClassVar[Mapping[str, str]] = {}

    @property
    def templates(self) -> Path:
        """The folder with its `issue.md.jinja`, and a repro `FORMAT.py.jinja` for each format."""
        return Path(inspect.getfile(type(self))).with_name("templates")

    @abstractmethod
    def trivial_programs(self) -> Mapping[str, Program]:
        """Programs, by description, of which any working build gets at least one right."""

    def time_limit(self, program: Program, spec: Spec) -> float:
        """In seconds, for one test."""
        return self.timeout_s

    def ordinary_programs(self, max_opset: int | None) -> Iterator[Program]:
        """Small and varied ones, always the same, that show which of its code is seldom run."""
        return iter(self.trivial_programs().values())

    def repro_values(
        self, spec: Spec, program: Program, fixed_by: Sequence[str], spell: Spell
    ) -> dict[str, Any]:
        """What its repro's template needs."""
        return {}

    def project_of(self, spec: Spec) -> Project:
        """The one whose code this SPEC runs."""
        return self.project

    def dependencies(self, spec: Spec, passes: Sequence[str]) -> dict[str, Spec]:
        """The libraries that these passes call, each with a SPEC that runs it alone."""
        return {}

    def as_native(self, program: Program, spec: Spec) -> Native | None:
        """What it is really given, if that is our translation of the program."""
        return None

    def repro_files(self, spec: Spec) -> dict[str, bytes]:
        """What its repro imports from beside itself, by path."""
        return {}

    def validate(self, spec: Spec) -> None:
        """Raise BadInput for a level or a key that no build has."""
        if spec.level not in (None, *self.driver.LEVELS):
            hint = suggestion(spec.level or "", self.driver.LEVELS)
            raise BadInput(f"{spec.name} has no level {spec.level!r}. {hint}")
        for key in spec.own_keys:
            if key not in self.keys:
                hint = suggestion(key, [*self.keys, *COMMON_KEYS, "env.NAME", "option.NAME"])
                raise BadInput(f"{spec.name} has no key {key!r}. {hint}")
            _require_choice(spec, key, self.keys[key])

    def environment(self, scratch: Path) -> dict[str, str]:
        """Variables for its worker, whose temporary folder is `scratch`."""
        return dict(self.opt_outs)

    def submit(self, action: str, program: Program, spec: Spec, send: Send) -> Outcome:
        """Get a program to the worker, by way of a translation if it needs one."""
        return send(action, spec)

    def known_cause(self, program: Program, outcome: Outcome, fixed_by: Sequence[str]) -> str:
        """A name for a fault of the compiler that is known to give unlike messages."""
        return ""

    def pass_family(self, name: str) -> str:
        """One name for a pass that runs under several."""
        return re.sub(self.pass_suffixes, "", name)


def compiler_of(spec: Spec) -> Compiler:
    return _compiler_in(spec.name if spec.is_builtin else "plugin")


@cache
def _compiler_in(folder: str) -> Compiler:
    compiler: Compiler = import_module(f"{__package__}.{folder}.compiler").COMPILER
    return compiler


def parse_spec(text: str) -> Spec:
    """A valid SPEC. What only a build can tell, such as a user's levels, is left to its worker."""
    return checked(read_spec(text))


def checked(spec: Spec) -> Spec:
    if not re.fullmatch(r"cpu|cuda(:[0-9]{1,3})?", device := spec.get("device") or "cpu"):
        raise BadInput(f"device cannot be {device!r}. Choose from cpu, cuda, cuda:1 ...")
    _require_choice(spec, "precision", PRECISIONS)
    compiler_of(spec).validate(spec)
    return spec


def _require_choice(spec: Spec, key: str, choices: Sequence[str]) -> None:
    if choices and (value := spec.get(key)) not in (None, *choices):
        raise BadInput(f"{key} cannot be {value!r}. {suggestion(value or '', choices)}")
