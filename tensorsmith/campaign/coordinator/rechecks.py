"""Replaying a campaign's findings when it resumes with another build, or another baseline."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tensorsmith.campaign.plan import Target
from tensorsmith.campaign.store.store import Store
from tensorsmith.finding import Finding, State
from tensorsmith.graphgen.program import Program
from tensorsmith.triage.dedup.sighting import options_of

MOST_LOSSES = 2  # of one replay in a run, since it may be what kills its worker


class Replay(NamedTuple):
    targets: list[Target]
    finding: Finding
    program: Program


class Rechecks:
    """A build is signed off only once all are replayed, so a run that is cut short starts again."""

    def __init__(self, targets: Sequence[Target], store: Store) -> None:
        self._targets, self._store = targets, store
        self._waiting: list[Finding] = []
        self._losses = Counter[str]()
        self.fixed: list[Finding] = []
        compilers = dict.fromkeys(target.spec.compiler for target in targets)
        for compiler in compilers:
            if store.signature(compiler) != self._signature(compiler):
                self._waiting += [
                    finding
                    for finding in store.findings.values()
                    if finding.compiler == compiler and finding.state != State.IGNORED
                ]
        self._unsettled = Counter(finding.compiler for finding in self._waiting)
        for compiler in compilers:
            self._sign_if_done(compiler)

    def take(self, target: Target) -> Replay | None:
        for finding in [f for f in self._waiting if f.compiler == target.spec.compiler]:
            self._waiting.remove(finding)
            builds = [t for t in self._builds(finding.compiler) if t.spec in target.peers]
            if program := self._store.case_of(finding):
                # Another SPEC's options would make another test of it.
                own = options_of(finding.spec).items()
                builds = [t for t in builds if options_of(t.spec).items() <= own] or builds
                return Replay(builds, finding, program)
            self.settle(finding, None)
        return None

    def put_back(self, finding: Finding) -> None:
        """Its replay was lost with a worker, or for lack of memory."""
        self._losses[finding.id] += 1
        if self._losses[finding.id] <= MOST_LOSSES:
            self._waiting.append(finding)

    def settle(self, finding: Finding, state: State | None) -> None:
        if state is not None:
            self._store.restate(finding, state)
        if state is State.FIXED and finding.state != State.FIXED:
            self.fixed.append(finding)
        self._unsettled[finding.compiler] -= 1
        self._sign_if_done(finding.compiler)

    def _builds(self, compiler: str) -> list[Target]:
        return [target for target in self._targets if target.spec.compiler == compiler]

    def _signature(self, compiler: str) -> str:
        return " ".join(sorted({target.signature for target in self._builds(compiler)}))

    def _sign_if_done(self, compiler: str) -> None:
        if not self._unsettled[compiler]:
            versions = dict.fromkeys(target.build.version for target in self._builds(compiler))
            self._store.sign(compiler, ", ".join(versions), self._signature(compiler))
