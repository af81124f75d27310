"""`issue.md`: a finding in the words and the form of the project that has to mend it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlencode

from tensorsmith import machine
from tensorsmith.backends.build import Build
from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec, read_spec
from tensorsmith.backends.worker.driver import ENVIRONMENT
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.finding import Finding, Mark
from tensorsmith.oracles.verdict import Aspect, Kind
from tensorsmith.triage.repro.logs import log_excerpt, without_local_paths
from tensorsmith.triage.repro.rendering import as_code, as_text, render
from tensorsmith.wording import builds_in_words, changed_in_words, place_in_words

SHOWN_SUSPECTS = 3
# For the title, and after the compiler's name.
FAILURES: Mapping[str, tuple[str, str]] = {
    Kind.WRONG: ("a wrong result", "gives a wrong result"),
    Kind.ERROR: ("an internal error", "fails with an internal error"),
    Kind.CRASH: ("a crash", "crashes"),
    Kind.HANG: ("a hang", "does not finish"),
    Kind.SLOW: ("a slowdown", "is slow"),
}
BROKEN_MODEL = ("a broken model", "returns a broken model")
CAUTIONS = {
    Mark.FLAKY: "It did not recur in a fresh process, so the script may not show it.",
    Mark.AWAITS_GPU: (
        "It awaits a GPU: it was seen only in a simulation of one. "
        "Run the script on a machine with CUDA before filing."
    ),
    Mark.GPU_ONLY: "The same build gets it right on the CPU.",
    Mark.CPU_TOO: "The same build fails on the CPU too.",
    Mark.DISPUTED: (
        "The specification does not rule this result out, though other compilers have mended it."
    ),
    Mark.UNREDUCED: "The case may not be minimal.",
    Mark.OWN_FAULT: (
        "tensorsmith itself failed while it examined this bug, so the title, the culprit or the "
        "script may be off. Check them before filing."
    ),
    Mark.REFERENCE_SUSPECT: (
        "Every compiler that was asked agrees against the reference. "
        "Check the specification before filing."
    ),
}
_environments: dict[tuple[Build, Sequence[str]], Mapping[str, Any]] = {}  # one can take seconds


@dataclass(frozen=True)
class IssueDraft:
    finding: Finding
    result: Result  # of the test that its script repeats
    trial: Trial
    found_through: str = ""  # the compiler that calls this project's code, if it is another

    def text(self, script: str, attachments: Sequence[str], **values: Any) -> str:
        """`values` are its format's: the `authority` on what is right, and any for the form."""
        spec, outcome = self.result.spec, self.result.outcome
        compiler, build = compiler_of(spec), self.trial.workers.describe(spec)
        project, environment = compiler.project_of(spec), self._environment(build)
        is_broken = outcome.status is Status.ERROR and bool(outcome.files)
        noun, verb = BROKEN_MODEL if is_broken else FAILURES[self.result.verdict.kind]
        subject = self.result.check.subject().replace("model", values.get("noun", "model"), 1)
        log = log_excerpt(outcome.detail, build.path) if outcome.status is not Status.RAN else ""
        package = compiler.releases.package if compiler.releases else spec.compiler
        own = {package: build.version} if project is compiler.project else {}
        query = urlencode({"q": compiler.pass_family(self.finding.culprit.rpartition(": ")[2])})
        return render(
            project.form,
            compiler.templates,
            *compiler.shared_templates,
            **common_values(self.publishable, f" causes {noun}", script, attachments),
            spec=spec,
            found_through=self.found_through,
            search=project.tracker and f"https://github.com/{project.tracker}/issues?{query}",
            headline=f"On {as_text(subject)}, {self._in_words([spec])} {verb}:",
            comparisons=self._comparisons(),
            expectation=self._expectation(values["authority"], is_broken),
            detail=log if "\n" in log else "",  # or else it is the symptom again
            version=build.version,
            versions=own | environment.get("versions", {}) | dict.fromkeys(build.devices[1:], ""),
            own_account=environment.get("account", ""),
            **values,
        )

    def _environment(self, build: Build) -> Mapping[str, Any]:
        """The worker's, which may have another interpreter than ours."""
        spec = self.result.spec
        libraries = compiler_of(spec).project_of(spec).libraries
        if not _environments.get(key := (build, libraries)):
            program, lowest = self.result.program, spec.at(build.control_level)
            answer = self.trial.workers.query(ENVIRONMENT, program, lowest, libraries=libraries)
            _environments[key] = answer.report
        return _environments[key]

    @property
    def publishable(self) -> Finding:
        """Without the SPECs and the paths that only mean something here."""
        finding, spec, standard = self.finding, self.result.spec, self.trial.standard
        build = self.trial.workers.describe(spec)
        symptom = finding.symptom.replace("elements outside", "elements wrong")
        symptom = re.sub(r"precision=(?=[\w ]+ would explain it)", "computing in ", symptom)
        named = [*self.result.check.other_specs(), *map(spec.at, build.levels)]
        named += [standard.reference] if standard and standard.reference else []
        for other in sorted(named, key=lambda other: -len(str(other))):
            if str(other) != other.name and str(other) in symptom:
                symptom = symptom.replace(str(other), self._in_words([other]).replace("`", ""))
        builds = {
            name.partition(" at /")[0] + f" (build {number})" * (" at /" in name): has_it
            for number, (name, has_it) in enumerate(finding.builds.items(), 1)
        }
        return replace(
            finding,
            symptom=without_local_paths(symptom, build.path),
            passes_on=without_local_paths(finding.passes_on, ""),
            builds=builds,
        )

    def _in_words(self, specs: Sequence[Spec]) -> str:
        """Of SPECs that differ only in their levels."""
        spec, workers = specs[0], self.trial.workers
        project = compiler_of(spec).project_of(spec)
        name = as_text(project.name or spec.compiler)
        if not _is_one_build(spec, self.result.spec, workers):
            name += f" {workers.describe(spec).version}".removesuffix(" unknown")
        elif self.result.outcome.stage == "import":  # no setting has had its turn
            return name
        *lower, last = (project.level_in_words(each) for each in specs)
        levels = " or ".join(filter(None, [", ".join(lower), last]))
        if lower and len(specs) == len(workers.describe(spec).levels):
            levels = "at any level"
        settings = "; ".join(filter(None, [levels, *project.keys_in_words(spec)]))
        return f"{name} ({settings})" if settings else name

    def _comparisons(self) -> list[str]:
        """What other settings and compilers do. Another compiler's own trouble is left out."""
        groups: dict[tuple[Spec, str], list[Spec]] = {}
        for text, answer in self.finding.others.items():
            spec, (kind, _, how) = read_spec(text), answer.partition(", ")
            is_own = spec.compiler == self.result.spec.compiler
            # Such a compiler is judged by the narrower dtype, so its being right says little.
            narrows = self.trial.workers.describe(spec).computes_as.keys() & self.finding.dtypes
            is_uncompiled = spec.level and spec.level == compiler_of(spec).translation_level
            if is_uncompiled or (narrows and not is_own):
                continue
            if kind == Kind.OK or how == "the same":
                does = "gets it right" if kind == Kind.OK else "fails in the same way"
                in_words = compiler_of(spec).project_of(spec).keys_in_words
                if is_own and any(in_words(self.result.spec)) and not any(in_words(spec)):
                    does += " without those settings"
            elif is_own and kind in FAILURES:
                does = f"fails in another way, with {FAILURES[kind][0]}"
            else:
                continue
            groups.setdefault((spec.at(None), does), []).append(spec)
        own = self._in_words([self.result.spec])
        rows = ((self._in_words(specs), does) for (_, does), specs in groups.items())
        return [f"{who} {does}." for who, does in rows if who != own]

    def _expectation(self, authority: str, is_broken: bool) -> str:
        result, evidence = self.result, self.result.verdict.evidence
        if result.check.expectation:
            return result.check.expectation
        if self.trial.standard and (self.trial.standard.reference or self.trial.standard.file):
            authority = "a trusted run of the same program"
        if is_broken:
            return "The model that comes back should be valid, and agree with the original."
        if result.outcome.status is not Status.RAN:
            runs = compiler_of(result.spec).runs_programs
            does = "compile and run" if runs else "be optimised or left alone"
            return f"It should {does}, with the results given by {authority}."
        wrong, _, right = result.verdict.title.partition(", expected ")
        if not (evidence and right) or evidence.is_normwise:
            return f"The results should be those given by {authority}."
        name, verb, _ = wrong.rpartition(" is ")
        if evidence.aspect is Aspect.VALUE and verb:
            is_rounded = isinstance(evidence.expected, float) and evidence.low != evidence.high
            claim = f"{as_code(name)} should be {as_text(right)}" + " up to rounding" * is_rounded
        elif evidence.aspect in (Aspect.SHAPE, Aspect.DTYPE):
            claim = (
                f"the {evidence.aspect} of {as_code(evidence.output)} should be {as_code(right)}"
            )
        else:
            return f"The results should be those given by {authority}."
        return f"{claim[0].upper()}{claim[1:]}, according to {authority}."


def common_values(
    finding: Finding, failure: str, script: str, attachments: Sequence[str]
) -> dict[str, Any]:
    """What any form needs, whether or not a back end showed the bug."""
    return {
        "finding": finding,
        "title": as_text(finding.title + failure),
        "cautions": [words for mark, words in CAUTIONS.items() if mark in finding.marks],
        "suspects": [each for each in finding.suspects if each.file][:SHOWN_SUSPECTS],
        "repro": script,
        "attachments": attachments,
        "builds_in_words": builds_in_words,
        "changed_in_words": changed_in_words,
        "place_in_words": place_in_words,
        "system": machine.system(),
        "processor": machine.processor(),
    }


def _is_one_build(first: Spec, second: Spec, workers: Workers) -> bool:
    return workers.describe(first).fingerprint == workers.describe(second).fingerprint
