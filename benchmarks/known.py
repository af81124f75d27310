"""The bugs in `tests/cases`, which were known before tensorsmith looked."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.spec import Spec

CASES = Path(__file__).parents[1] / "tests" / "cases" / "bugs"


class Bug(NamedTuple):
    folder: Path
    label: dict[str, Any]

    @property
    def is_sure(self) -> bool:
        """The specification settles it."""
        return bool(self.label["certainty"] == "spec")

    @property
    def spec(self) -> Spec:
        """With its level and passes. Whether torch needs `dynamic=true` is left to be found."""
        steps = self.label.get("passes", [])
        passes = (step if isinstance(step, str) else step[0] for step in steps)
        spec = parse_spec(f"{self.label['backend']}:{self.label['level']}")
        return spec.with_list("passes", passes)


def known_bugs(compiler: str) -> list[Bug]:
    paths = sorted(CASES.glob(f"{compiler}/*/case.json"))
    return [Bug(path.parent, json.loads(path.read_text())) for path in paths]
