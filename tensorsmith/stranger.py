"""A finding's folder may come from anyone, so its `finding.json` must not decide what runs."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.spec import Spec
from tensorsmith.campaign.store.reader import Campaign, is_campaign
from tensorsmith.execute.format import format_of
from tensorsmith.execute.test import Check
from tensorsmith.finding import DESCRIPTION, Finding
from tensorsmith.graphgen.errors import BadInput


class Foreign(BadInput):
    """Only the folder names an interpreter, a variable, an option or a back end."""


def require_nothing_foreign(
    folder: Path, finding: Finding, spec: Spec, check: Check, given: Sequence[Spec]
) -> None:
    """Raise Foreign if its test needs what neither a `--backend` nor its campaign names."""
    foreign = [(each, _foreign(each, given)) for each in (spec, *check.other_specs())]
    if not given and any(format_of(each).is_code for each in check.earlier_programs()):
        foreign.append((spec, "programs that are code"))
    for each, words in foreign:
        if words and not _is_in_its_campaign(folder, finding):
            flag = shlex.quote(str(compiler_of(each).options.removed(each).at(None)))
            advice = f"If you trust it, give --backend {flag}"
            raise Foreign(f"only {folder / DESCRIPTION} names {words}. {advice}")


def _foreign(spec: Spec, given: Sequence[Spec]) -> str:
    own = [each for each in given if each.name == spec.name]
    if not (spec.is_builtin or own):
        return f"the back end {spec.name}"
    trusted = {pair for each in own for pair in each.keys}
    # Any other option can name a program to run or a file to write.
    compiler = compiler_of(spec)
    harmless = (*compiler.options.keys, *compiler.keys, "disable", "precision", "device", "name")
    return next(
        (f"{k}={v}" for k, v in spec.keys if (k, v) not in trusted and k not in harmless), ""
    )


def _is_in_its_campaign(folder: Path, finding: Finding) -> bool:
    """No link is followed, since the folder could bring a campaign of its own."""
    if not is_campaign(root := Path(os.path.abspath(folder)).parent.parent):  # noqa: PTH100
        return False
    with Campaign(root) as campaign:
        tests = [(each.id, each.backend, each.check) for each in campaign.read_findings()]
    return (finding.id, finding.backend, finding.check) in tests
