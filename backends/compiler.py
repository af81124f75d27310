"""A compiler, as a job sees it. Its `Driver` is the half that runs in the worker."""

import inspect
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any, ClassVar, NamedTuple

import numpy as np

from tensorsmith.backends.build import Build
from tensorsmith.backends.outcome import Outcome
from tensorsmith.backends.spec import COMMON_KEYS, Spec, compiler_of, read_spec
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
    source: str
    spec: Spec


class Compiler(ABC):
    """All that is known of one compiler. Its folder's `compiler.py` has an instance, `COMPILER`."""

    driver: ClassVar[type[Driver]]
    formats: ClassVar[tuple[str, ...]]
    keys: ClassVar[Mapping[str, Sequence[str]]] = {}  # its own, with their values if they are few
    package: ClassVar[str] = ""  # on PyPI, whose releases `bisect` can install
    oldest_release: ClassVar[tuple[int, ...]] = ()  # that its driver works with
    tracker: ClassVar[str] = ""  # its repository on GitHub
    is_extra: ClassVar[bool] = False  # `make install` leaves it out
    runs_programs: ClassVar[bool] = True  # or else it only rewrites them
    timeout_s: ClassVar[float] = 30.0
    start_up_s: ClassVar[float] = 3.0  # of a repro, which has no warm worker
    is_quick: ClassVar[bool] = False  # it has nothing to warm up, and a test takes a millisecond
    warm_up_keys: ClassVar[tuple[str, ...]] = ()  # like a level, each value needs its own warm-up
    opt_outs: ClassVar[Mapping[str, str]] = {}  # variables that switch its telemetry off
    thread_variables: ClassVar[tuple[str, ...]] = ()
    # The level that runs our translation of a program with no compiler, if it is given one.
    translation_level: ClassVar[str | None] = None
    simulated_levels: ClassVar[tuple[str, ...]] = ()  # they run a GPU's code without one

    # Keys that a campaign draws for each test: the chance of each, and its values.
    random_options: ClassVar[Mapping[str, tuple[float, Sequence[str]]]] = {}
    random_keys: ClassVar[tuple[str, ...]] = ()  # those that `randomised` may set
    list_keys: ClassVar[tuple[str, ...]] = ()  # of these, the ones whose items can go one by one
    everyday_keys: ClassVar[tuple[str, ...]] = ()  # and the ones that only do as users often do
    support_keys: ClassVar[tuple[str, ...]] = ()  # and the ones that change what it refuses
    fast_option: ClassVar[tuple[str, str] | None] = None  # compiles faster, and seldom hides a bug
    # If "true", tests run on a cheap stand-in for the compiler, whose failures must be confirmed.
    screen_key: ClassVar[str | None] = None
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

    @property
    def template_folders(self) -> list[Path]:
        """With those of the templates that its own extend."""
        return [self.templates]

    @abstractmethod
    def trivial_programs(self) -> Mapping[str, Program]:
        """Programs, by description, of which any working build gets at least one right."""

    @abstractmethod
    def repro_values(
        self, spec: Spec, program: Program, fixed_by: Sequence[str], spell: Spell
    ) -> dict[str, Any]:
        """What its repro's template needs."""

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

    def requirements_of(self, version: str) -> list[str]:
        """What a worker needs beside that release, and its wheel does not ask for."""
        return ["numpy"]

    def default_device(self, spec: Spec) -> str:
        return "cpu"

    def on_the_cpu(self, spec: Spec) -> Spec:
        return spec.with_key("device", None)

    def variants(self, spec: Spec) -> list[Spec]:
        """The SPECs that a campaign tests when it is given this one."""
        return [spec]

    def environment(self, scratch: Path) -> dict[str, str]:
        """Variables for its worker, whose temporary folder is `scratch`."""
        return dict(self.opt_outs)

    def with_threads(self, spec: Spec, threads: int) -> Spec:
        for name in (*THREAD_VARIABLES, *self.thread_variables):
            spec = spec.with_default(f"env.{name}", str(threads))
        return spec

    def adjusted(self, build: Build) -> Build:
        """The build, with any limit that its worker cannot know of."""
        return build

    def submit(self, action: str, program: Program, spec: Spec, send: Send) -> Outcome:
        """Get a program to the worker, by way of a translation if it needs one."""
        return send(action, spec)

    def randomised(self, spec: Spec, build: Build, random: Random, program: Program) -> Spec:
        """The SPEC with random options for one test. A key that the user gave stays."""
        for key, (chance, values) in self.random_options.items():
            if random.random() < chance:
                spec = spec.with_default(key, random.choice(values))
        return spec

    def is_random(self, spec: Spec) -> bool:
        """Whether the level only stands for its random options."""
        return False

    def attempts(self, spec: Spec, build: Build, program: Program) -> list[Spec]:
        """The few fixed options that are tried on a single program."""
        return [spec]

    def second_try(self, spec: Spec, randomised: Spec, outcome: Outcome) -> Spec | None:
        """The same options without one that failed, and so kept the others from being tested."""
        return None

    def with_run_time_checks(self, spec: Spec) -> Spec:
        """The SPEC that confirms a failure, if this one skips checks for speed."""
        return spec

    def screened(self, spec: Spec) -> Spec:
        """The SPEC on the compiler's screen, unless it has none or the user has said no."""
        return spec.with_default(self.screen_key, "true") if self.screen_key else spec

    def stock(self, spec: Spec) -> Spec:
        """The SPEC on the compiler as its users run it."""
        return spec.with_key(self.screen_key, None) if self.screen_key else spec

    def is_valid(self, spec: Spec) -> bool:
        """Whether the passes that the SPEC lists may follow one another."""
        return True

    def passes_in(self, key: str, items: Sequence[str]) -> list[str]:
        """The passes that these items of a list key add, by the names that `disable=` takes."""
        return []

    def pass_family(self, name: str) -> str:
        """One name for a pass that runs under several."""
        return name

    def known_cause(self, program: Program, outcome: Outcome, fixed_by: Sequence[str]) -> str:
        """A name for a fault of the compiler that is known to give unlike messages."""
        return ""

    def is_harmless(self, key: str) -> bool:
        """Whether a stranger may set it. An option can name a program to run or a file to write."""
        return key in (*self.random_keys, *self.keys, "disable", "precision", "device", "name")

    def unusual_setting(self, spec: Spec) -> str:
        """A key of the SPEC that the compiler's users do not get unless they ask."""
        keys = (key for key, _ in spec.keys if key in self.random_keys or key.startswith("option."))
        unusual = [f"{key}={spec.get(key)}" for key in keys if key not in self.everyday_keys]
        return next(iter(unusual), "")

    def given_random_keys(self, spec: Spec) -> list[str]:
        return [key for key in self.random_keys if spec.get(key)]

    def without_random_keys(self, spec: Spec) -> Spec:
        """What is left says which build to test, and not how to run one test."""
        return spec.without_keys(self.random_keys)

    def added_passes(self, spec: Spec) -> list[str]:
        added = (name for key in self.list_keys for name in self.passes_in(key, spec.listed(key)))
        return list(dict.fromkeys(added))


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
