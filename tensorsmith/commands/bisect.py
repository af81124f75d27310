"""`tensorsmith bisect`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tensorsmith import display
from tensorsmith.backends.compiler import Releases, checked, compiler_of, parse_spec
from tensorsmith.backends.runner.gpu import DeviceDown
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.bisect import draft, releases
from tensorsmith.bisect.search import Bracket, bisect
from tensorsmith.commands.reading import program_and_standard
from tensorsmith.execute.baseline import moved
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.standard import Standard
from tensorsmith.execute.symptom import gist, normalised
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.finding import finding_in
from tensorsmith.graphgen import faults
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.oracles.verdict import Kind
from tensorsmith.stranger import Foreign, require_nothing_foreign

COMPARED = 120  # characters of a message


class Bug(NamedTuple):
    verdict: str
    words: str  # for an error, they start with its message

    def is_in(self, result: Result) -> bool:
        """An error goes by its words alone, since its frames move from release to release."""
        if result.verdict.kind != self.verdict or self.verdict != Kind.ERROR:
            return result.verdict.kind == self.verdict
        texts = self.words.removesuffix("…"), result.outcome.message
        ours, its = (normalised(text, result.program, compiler_of(result.spec)) for text in texts)
        return ours.startswith(its[:COMPARED])


@dataclass
class BisectCommand:
    path: Path
    inputs: Path | None
    shapes: Sequence[str]
    standard: Standard | None
    workers: Workers
    versions: dict[int, str] = field(default_factory=dict)  # by place, once known
    verdicts: dict[int, str] = field(default_factory=dict)

    def run(self, backends: Sequence[str], of_releases: bool, as_json: bool) -> int:
        self.finding = finding_in(self.path)
        self.specs, self.of_releases = list(map(parse_spec, backends)), of_releases
        if self.finding and self.finding.check.is_comparative:
            self.program = self.finding.check.read(self.path)
        else:
            self.program, self.standard = program_and_standard(
                self.path, self.inputs, self.shapes, self.standard
            )
        self.bug = self.finding and Bug(self.finding.verdict, self.finding.symptom)
        with self.workers:
            count = self._list_releases() if of_releases else self._describe_builds()
            bounds = bisect(count, self._is_bad)
        if set(self.verdicts.values()) == {"skipped"}:
            raise BadInput("no build can run the case, so nothing was bisected")
        if bounds.first_bad is None and self.verdicts[count - 1] == "skipped":
            newest = self.versions[count - 1]
            raise BadInput(
                f"no older build has the bug, and the newest, {newest}, cannot be tested"
            )
        names = {key: self.versions.get(place) for key, place in bounds._asdict().items()}
        since = _in_words(bounds, **names)
        if self.finding and bounds.first_bad is not None:
            draft.record(self.path, since)
        if as_json:
            tested = [[self.versions[at], self.verdicts[at]] for at in sorted(self.verdicts)]
            display.emit({"case": str(self.path), **names, "tested": tested})
        else:
            display.say(since)
        return int(bounds.first_bad is not None)

    def _describe_builds(self) -> int:
        if len(self.specs) < 2:
            raise BadInput("give a --backend for each build, from old to new; or --releases")
        for spec in self.specs:  # a mistyped path must not pass for a build that is skipped
            if not Path(spec.get("python") or "/").expanduser().exists():
                self.workers.describe(spec)
        self.workers.describe(self.specs[-1])  # nor must the one that is asked about
        return len(self.specs)

    def _list_releases(self) -> int:
        if not self.specs and self.finding:
            self.specs = [Spec(self.finding.spec.name)]
        self.versions = dict(enumerate(releases.released_versions(self._releases)))
        return len(self.versions)

    @property
    def _releases(self) -> Releases:
        if len(self.specs) != 1 or not (its := compiler_of(self.specs[0]).releases):
            raise BadInput("--releases needs one --backend, and that a built-in compiler")
        return its

    def _is_bad(self, place: int) -> bool | None:
        try:
            spec = self._build(place)
            self.versions.setdefault(place, self._name_of(spec))
            result = self._test(spec)
            self.workers.release(spec)
        except (DeviceDown, Foreign):
            raise
        except faults.Fault as error:  # a build may lack what its driver relies on
            faults.note_error(f"testing {self.versions[place]}", error)
            return self._note(place, None, "tensorsmith itself failed on it")
        except BadInput as error:
            given = self.specs[place % len(self.specs)]
            self.versions.setdefault(place, given.get("name") or str(given))
            return self._note(place, None, str(error))
        kind = result.verdict.kind
        self.bug = self.bug or (
            Bug(kind, gist(result.outcome.message)) if kind.is_finding else None
        )
        # A build that fails in another way says nothing about this bug.
        is_bad = True if self.bug and self.bug.is_in(result) else False if kind is Kind.OK else None
        return self._note(place, is_bad, f"{kind}: {result.verdict.title}" * (kind is not Kind.OK))

    def _name_of(self, spec: Spec) -> str:
        """Its version, unless the user has named it or that does not tell it from another."""
        version = self.workers.describe(spec).version
        is_telling = version != "unknown" and version not in self.versions.values()
        return spec.get("name") or (version if is_telling else str(spec))

    def _note(self, place: int, is_bad: bool | None, words: str) -> bool | None:
        self.verdicts[place] = verdict = {True: "bad", False: "good", None: "skipped"}[is_bad]
        display.say(f"{verdict:<8} {self.versions[place]:<12} {gist(words)[:140]}", stderr=True)
        return is_bad

    def _build(self, place: int) -> Spec:
        if not self.of_releases:
            return self.specs[place]
        python = releases.installed(self._releases, self.versions[place])
        return self.specs[0].with_key("python", str(python))

    def _test(self, build: Spec) -> Result:
        """A finding's own test; of any other case, the first level that fails, if one does."""
        trial = Trial(self.program, self.workers, (), self.standard)
        if self.finding and self.finding.compiler == build.compiler:
            spec, check = moved(self.finding.spec, self.finding.check, build, self.workers)
            require_nothing_foreign(self.path, self.finding, spec, check, [build, *self.specs])
            return check.replay(trial, checked(spec))
        for level in self.workers.expand(build):
            if (result := NUMERIC.search(trial, level)).verdict.kind.is_finding:
                break
        return result


def _in_words(bounds: Bracket, **names: str | None) -> str:
    if bounds.first_bad is None:
        return "no build that was tested has the bug"
    before = "no older build could be tested" if bounds.last_good is None else "{last_good} is good"
    after = "still in {last_bad}" if bounds.first_good is None else "fixed in {first_good}"
    return f"first seen in {{first_bad}} ({before}), and {after}".format(**names)
