"""A finding's folder may come from anyone, so its `finding.json` must not decide what runs."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from tensorsmith.backends.spec import Spec, compiler_of
from tensorsmith.execute.format import format_of
from tensorsmith.execute.test import Check
from tensorsmith.finding import DESCRIPTION
from tensorsmith.graphgen.errors import BadInput


class Foreign(BadInput):
    """Only the folder names an interpreter, a variable, an option or a back end."""


def require_nothing_foreign(folder: Path, spec: Spec, check: Check, given: Sequence[Spec]) -> None:
    """Raise Foreign if the test needs what none of the user's own `--backend` flags names."""
    if not given and any(format_of(each).is_code for each in check.earlier_programs()):
        flag = shlex.quote(str(spec.at(None)))
        raise Foreign(f"{folder / DESCRIPTION} holds code. If you trust it, give --backend {flag}")
    for each in (spec, *check.other_specs()):
        if foreign := _foreign(each, given):
            flag = shlex.quote(str(compiler_of(each).without_random_keys(each).at(None)))
            advice = f"If you trust it, give --backend {flag}"
            raise Foreign(f"only {folder / DESCRIPTION} names {foreign}. {advice}")


def _foreign(spec: Spec, given: Sequence[Spec]) -> str:
    own = [each for each in given if each.name == spec.name]
    if not (spec.is_builtin or own):
        return f"the back end {spec.name}"
    trusted = {pair for each in own for pair in each.keys}
    for key, value in (pair for pair in spec.keys if pair not in trusted):
        if key == "python" or key.startswith("env.") or not compiler_of(spec).is_harmless(key):
            return f"{key}={value}"
    return ""
