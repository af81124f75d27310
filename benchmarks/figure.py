"""What a benchmark is given, and what it gives. Its docstring is its method."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

FAULTY = Path(__file__).with_name("faulty")


class Figure(NamedTuple):
    what: str
    result: str
    baseline: str = ""


Figures = Iterator[Figure]


@dataclass(frozen=True)
class Setting:
    folder: Path  # for campaigns
    scale: float  # on every count and length of time
    seed: int  # of campaigns
    model: Path | None = None  # a real one
    only: tuple[str, ...] = ()  # of the compilers
    checkout: Path | None = None  # of ONNX Runtime
    older: Path | None = None  # an interpreter with an older torch

    def scaled(self, amount: int) -> int:
        return max(1, round(amount * self.scale))

    def new_folder(self, name: str) -> Path:
        return Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self.folder))
