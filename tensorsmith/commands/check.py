"""`tensorsmith check`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from tensorsmith import display
from tensorsmith.backends.compiler import checked, parse_spec
from tensorsmith.backends.runner.gpu import DeviceDown
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.campaign.store.reader import Campaign, is_campaign
from tensorsmith.checker import Checked, Checker
from tensorsmith.commands.reading import program_and_standard
from tensorsmith.execute.baseline import moved
from tensorsmith.execute.cases import case_paths
from tensorsmith.execute.checks.invalid import Invalid
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.location import Location
from tensorsmith.execute.standard import Standard
from tensorsmith.execute.symptom import symptom_in_words
from tensorsmith.execute.trial import Trial
from tensorsmith.finding import Finding, finding_in
from tensorsmith.formats.onnx import locating as onnx_locating
from tensorsmith.formats.onnx.input_search import search
from tensorsmith.formats.torch import locating as torch_locating
from tensorsmith.graphgen.disk import write_folder
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.files.signature import parse_shapes
from tensorsmith.oracles.verdict import Kind
from tensorsmith.stranger import require_nothing_foreign
from tensorsmith.triage.dedup.ids import digest
from tensorsmith.wording import counted

INDENT = " " * 12
LOCATORS = {"onnx": onnx_locating.locate, "torch": torch_locating.locate}


@dataclass
class CheckCommand:
    workers: Workers
    inputs: Path | None
    shapes: Sequence[str]
    standard: Standard | None
    equivalents: bool
    invalid: bool
    locates: bool
    search_s: float | None
    out: Path
    as_json: bool
    verdicts: Counter[Kind] = field(default_factory=Counter)
    _judged: set[Path] = field(default_factory=set)
    _last_place: tuple[object, Location | None] = (None, None)

    def run(self, paths: Sequence[Path], backends: Sequence[str]) -> int:
        self.checker = Checker(list(map(parse_spec, backends)), self.workers)
        parse_shapes(self.shapes)
        if self.standard and self.standard.file and (self.search_s or self.equivalents):
            raise BadInput("--expected holds for one input set and graph; use --reference instead")
        self.cases = [case for path in dict.fromkeys(paths) for case in self._cases_in(path)]
        unreadable = 0
        with self.workers:
            if any(finding is None for _, finding in self.cases):
                self.checker.levels  # noqa: B018  (a back end that is missing ends the command)
            for path, finding in self.cases:
                try:
                    self._replay(path, finding) if finding else self._check(path)
                except DeviceDown:
                    raise
                except BadInput as error:  # the other cases still get their verdicts
                    place = f"{path}: " * (len(self.cases) > 1 and str(path) not in str(error))
                    display.say(f"error: {place}{error}", stderr=True)
                    unreadable += 1
        if len(self.cases) > 1 and self.verdicts:
            tally = ", ".join(f"{count:,} {kind}" for kind, count in self.verdicts.most_common())
            display.say(f"{counted(self.verdicts.total(), 'test')}: {tally}", stderr=True)
        if unreadable:
            return 2
        if not self.verdicts:
            raise BadInput("there is no finding to replay, so nothing was checked")
        if set(self.verdicts) == {Kind.UNSUPPORTED} and not self.invalid:
            raise BadInput("every test was refused, so nothing was checked")
        if not (self.invalid or any(kind.is_judged for kind in self.verdicts)):
            raise BadInput(
                "no output could be judged, so nothing was checked. "
                "--expected or --reference gives a standard to judge by"
            )
        if unjudged := 0 if self.invalid else len(self.cases) - len(self._judged):
            display.warn(f"{counted(unjudged, 'case')} went unjudged on every back end")
        return int(any(kind.is_finding for kind in self.verdicts))

    def _cases_in(self, path: Path) -> Iterator[tuple[Path, Finding | None]]:
        """A finding goes with its path if it is to be replayed, and not checked like any model."""
        compilers = {spec.compiler for spec in self.checker.specs}
        if is_campaign(path):
            with Campaign(path) as campaign:
                campaign.restore_folders()
                findings = [f for f in campaign.read_findings() if not f.is_apart]
            if compilers & {finding.compiler for finding in findings}:
                findings = [finding for finding in findings if finding.compiler in compilers]
            yield from ((path / "findings" / finding.id, finding) for finding in findings)
            return
        for case in case_paths(path):
            finding = finding_in(case)
            if not (finding or compilers):
                raise BadInput(
                    f"Missing option '--backend': {case} is no finding, so it names none"
                )
            is_replayed = finding and finding.check.is_comparative and finding.compiler in compilers
            yield case, finding if is_replayed or not compilers else None

    def _replay(self, path: Path, finding: Finding) -> None:
        specs, stored = self.checker.specs, (finding.spec, finding.check)
        builds = [spec for spec in specs if spec.compiler == finding.compiler] or specs
        program = finding.check.read(path)
        for spec, check in [moved(*stored, build, self.workers) for build in builds] or [stored]:
            require_nothing_foreign(path, finding, spec, check, specs)
            trial = self.checker.trial(program, self.standard)
            test = self.checker.examined(trial, spec, check.replay(trial, checked(spec)))
            self._report(path, trial, test, id=finding.id)

    def _check(self, path: Path) -> None:
        check = Invalid() if self.invalid else NUMERIC
        if self.invalid:
            program, standard = check.read(path), None
        else:
            program, standard = program_and_standard(path, self.inputs, self.shapes, self.standard)
        if (self.search_s or self.equivalents) and not isinstance(program, Case):
            raise BadInput(f"{path}: --search and --equivalents are for ONNX models")
        if self.locates and program.format not in LOCATORS:
            raise BadInput(f"{path}: --locate is for ONNX models and torch programs")
        trial = self.checker.trial(program, standard)
        for test in self.checker.tests(trial, check):
            if self.search_s and test.result.verdict.kind is Kind.OK:
                seconds = self.search_s / len(self.cases) / len(self.checker.levels)
                self._search(path, trial, test, seconds)
            else:
                self._report(path, trial, test)
        if self.equivalents and not self.invalid:
            for test in self.checker.equivalents(trial):
                self._report(path, trial, test)

    def _search(self, path: Path, trial: Trial, passed: Checked, seconds: float) -> None:
        done, saved = search(trial, passed.result, seconds), None
        if done.found:
            trial, result = done.found
            passed = self.checker.examined(trial, passed.spec, result)
            saved = self.out / digest(str(path.resolve()), str(passed.spec))
            write_folder(saved, result.program.files())
        self._report(path, trial, passed, searched=done.tried, found=saved and str(saved.resolve()))

    def _report(self, path: Path, trial: Trial, test: Checked, **more: Any) -> None:
        result = test.result
        self.verdicts[result.verdict.kind] += 1
        self._judged.update([path] if result.verdict.kind.is_judged else [])
        is_plain = not (test.equivalent or result.check.equivalent)
        is_locatable = result.verdict.kind is Kind.WRONG and result.program.format in LOCATORS
        is_sought = self.locates and is_plain and is_locatable
        place = self._place(trial, test) if is_sought else None
        if self.as_json:
            located = {"located": place and _location_fields(place)} if self.locates else {}
            display.emit({"case": str(path), **test.fields(), **more, **located})
            return
        self._show(path, test)
        if "searched" in more:
            tried = f"{counted(more['searched'], 'other input set')} tried"
            display.say(INDENT + tried + f"; this one is in {more['found']}" * bool(more["found"]))
        if place:
            _show_location(place)
        elif is_sought:
            display.say(f"{INDENT}no first wrong tensor was found; `reduce` may narrow it down")

    def _place(self, trial: Trial, test: Checked) -> Location | None:
        """Levels that are wrong in the same words share one search."""
        key = (trial, test.spec.at(None), test.result.verdict.title)
        if self._last_place[0] != key:
            self._last_place = key, LOCATORS[trial.program.format](trial, test.result)
        return self._last_place[1]

    def _show(self, path: Path, test: Checked) -> None:
        result, spec = test.result, test.spec
        remarks = [f"rewritten: {test.equivalent}"] * bool(test.equivalent) + [*test.marks]
        aside = f"  ({', '.join(remarks)})" if remarks else ""
        display.say(f"{result.verdict.kind:<11} {spec!s:<20}  {path}{aside}")
        listed = set(map(str, self.checker.levels))
        unlisted = {name: text for name, text in test.others.items() if name not in listed}
        replay = f"with --backend {result.spec}" * (result.is_hit and result.spec != spec)
        share = result.verdict.share_judged
        judged = f"{share:.1%} of the output elements judged" * (0 < share < 1)
        symptom = "; ".join(filter(None, [symptom_in_words(result), judged]))
        for line in (symptom, replay, display.others_in_words(unlisted)):
            if line:
                display.say(INDENT + line)


def _location_fields(place: Location) -> dict[str, Any]:
    errors = [asdict(reading) for reading in place.readings]
    return dict(asdict(place.first), compiles=place.compiles, unseen=place.unseen, along=errors)


def _show_location(place: Location) -> None:
    first = place.first
    node = f"{first.op} {first.node}".strip()
    display.say(f"{INDENT}first wrong tensor: {first.tensor}, from {node} (node {first.position})")
    if place.unseen:
        display.say(f"{INDENT}{counted(place.unseen, 'tensor')} ahead of it went unseen")
    rows = [
        [
            f"{INDENT}{r.position}",
            *(r.tensor, r.op, r.verdict),
            *("" if number is None else f"{number:.3g}" for number in (r.error, r.strain)),
        ]
        for r in place.readings
    ]
    header = [f"{INDENT}node", "tensor", "from", "", "largest error", "share of allowed"]
    display.console().print(display.table(header, rows))
