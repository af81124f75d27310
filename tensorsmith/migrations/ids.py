"""Ids that earlier releases stored with no signature, and the findings that they stand for."""

from collections.abc import Collection
from dataclasses import replace

from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.execute.test import Result
from tensorsmith.finding import SCHEME, Finding, Mark
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.verdict import Aspect, Evidence, Kind, Verdict
from tensorsmith.triage.dedup.ids import ids_in_family, operators, unreduced_id


def with_former_ids(finding: Finding, program: Program) -> Finding:
    """Scheme 1 had no triggers. It read one line of a message, or two if the first announces."""
    if finding.former_ids or not (stored := finding.outcome):
        return finding
    first, second, *_ = [*filter(str.strip, stored["message"].splitlines()), "", ""]
    message = f"{first} {second}" if first.rstrip().endswith(":") else first
    outcome = Outcome(Status(stored["status"]), message=message, frames=tuple(stored["frames"]))
    evidence, its = None, finding.evidence
    if its:
        evidence = Evidence(Aspect(its["aspect"]), its["output"], its["input_set"])
    verdict = Verdict(Kind(finding.verdict), evidence=evidence)
    result = Result(program, finding.spec, finding.check, outcome, verdict)
    if Mark.UNREDUCED in finding.marks:
        return replace(finding, former_ids=(unreduced_id(result, finding.culprit),))
    ops = operators(program)
    ids = ids_in_family(result, finding.culprit, finding.fixed_by, ops, finding.family)
    return replace(finding, former_ids=tuple(ids))


def may_be_of_scheme_1(finding: Finding) -> bool:
    """Whether its own id is. The second release gave every finding its former ones."""
    return not (finding.former_ids or finding.outcome)


def has_scheme_1(bare_ids: Collection[str]) -> bool:
    return any(" " not in entry for entry in bare_ids)


def bare_id(finding: Finding) -> str:
    """As a known-bugs file lists it."""
    return finding.id if may_be_of_scheme_1(finding) else f"{finding.id} v{SCHEME}"


def names_in(finding: Finding, bare_ids: Collection[str]) -> list[str]:
    """An id with no scheme also stands for each bug that scheme 1 did not tell from its own."""
    own = (finding.id, *finding.aliases)
    names = (*own, *finding.former_ids, *(f"{id_} v{SCHEME}" for id_ in own))
    return [name for name in names if name in bare_ids]
