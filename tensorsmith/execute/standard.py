"""What `--expected`, `--reference`, `--rtol` and `--atol` ask for."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.format import format_of
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.program import Program, Tensors
from tensorsmith.oracles.verdict import Tolerance


@dataclass(frozen=True)
class Standard:
    """With neither `expected` nor `reference`, our own reference gives the values."""

    tolerance: Tolerance | None = None
    reference: Spec | None = None
    file: Path | None = None
    expected: Tensors | None = None  # from the file, for one case

    @classmethod
    def of(
        cls, file: Path | None, reference: str | None, rtol: float | None, atol: float | None
    ) -> "Standard | None":
        given = [number for number in (rtol, atol) if number is not None]
        if not all(0 <= number < math.inf for number in given):
            raise BadInput("--rtol and --atol must be finite, and not negative")
        tolerance = Tolerance(rtol or 0.0, atol or 0.0) if given else None
        spec = parse_spec(reference) if reference else None
        return cls(tolerance, spec, file) if tolerance or spec or file else None

    def applied_to(self, program: Program) -> tuple[Program, "Standard"]:
        """With the expected outputs read, and just the inputs that they are for."""
        if self.file is None:
            return program, self
        program, expected = format_of(program).with_expected(program, self.file)
        return program, replace(self, expected=expected)

    def in_words(self) -> str:
        source = (
            self.reference or "the reference" if self.expected is None else "the expected outputs"
        )
        limits = self.tolerance and "rtol {:g} and atol {:g}".format(*self.tolerance)
        return f"judged by {source}" + (f", with {limits}" if limits else "")
