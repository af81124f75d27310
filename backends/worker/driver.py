"""What the worker asks of a compiler."""

import difflib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from .wire import Tensor


class Refusal(Exception):
    """The test cannot be run here, and that is no fault of the compiler."""


class Unusable(Exception):
    """The build cannot do what the SPEC asks. The message is one line for the user."""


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
class Trial:
    """One test, as a driver sees it."""

    settings: Settings
    program: bytes  # a serialised model, or source code
    constants: Sequence[Tensor]  # those that source code takes as arguments
    input_names: Sequence[str]
    output_names: Sequence[str]
    input_sets: Sequence[Sequence[Tensor]]
    enter: Callable[[str], None]  # announces a stage, so that a crash can be placed
    rewrites: list[str] = field(default_factory=list)
    running_pass: str = ""  # of those that the SPEC lists
    complaint: str = ""  # something wrong that the outputs will not show


# Takes and gives the compiler's own tensors.
Executable = Callable[[list[Any]], Sequence[Any]]


class Driver:
    LEVELS: ClassVar[tuple[str, ...]] = ()  # low to high
    USUAL_LEVELS: ClassVar[tuple[str, ...]] = ()
    KEYS: ClassVar[tuple[str, ...]] = ()
    TIMEOUT_S: ClassVar[float] = 30.0
    INSTALL: ClassVar[str] = ""
    FORKS: ClassVar[bool] = False  # whether it works in a forked process
    STARTS_QUICKLY: ClassVar[bool] = False  # and so has nothing to warm up

    def describe(self) -> dict[str, Any]:
        """Fields of `backends.build.Build`."""
        raise NotImplementedError

    def check(self, settings: Settings) -> None:
        """Raise Unusable unless every setting will take effect."""

    def use_gpu(self, number: int) -> str:
        """Put all later tensors on this CUDA device and give its name, or raise Unusable."""
        raise Unusable("it cannot run on a GPU")

    def warm_up(self, settings: Settings) -> None:
        """Do the one-off work that should not count against the first test's time limit."""

    def synchronise(self) -> None:
        """Wait until the device has done all that it was given."""

    def compile(self, trial: Trial) -> Executable | None:
        """None at a level that only compiles."""
        raise NotImplementedError

    def screen(self, trial: Trial) -> None:
        """Raise what `compile` would refuse with, as cheaply as can be."""
        self.compile(trial)

    def to_native(self, tensor: Tensor) -> Any:
        """The result shares no memory with `tensor`."""
        raise NotImplementedError

    def from_native(self, value: Any) -> Tensor:
        """The result shares no memory with `value`."""
        raise NotImplementedError

    def is_refusal(self, error: BaseException, trial: Trial) -> bool:
        return isinstance(error, NotImplementedError)

    def explain(self, error: BaseException) -> str:
        return f"{type(error).__name__}: {error}".strip().removesuffix(":")


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown `word`."""
    by_lower_case = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), by_lower_case, n=1)
    if close:
        return f"Did you mean {by_lower_case[close[0]]}?"
    if not by_lower_case:
        return "There are none to choose from."
    names = list(by_lower_case.values())
    return f"Choose from {', '.join(names[:12])}{' ...' if len(names) > 12 else '.'}"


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
