"""`tensorsmith regress add`, `run` and `accept`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from tensorsmith import display
from tensorsmith.backends.compiler import checked, compiler_of
from tensorsmith.backends.runner.gpu import DeviceDown
from tensorsmith.campaign.store.reader import Campaign, is_campaign
from tensorsmith.commands.reading import program_and_standard
from tensorsmith.execute.baseline import moved
from tensorsmith.execute.cases import case_paths
from tensorsmith.execute.checks.performance import Performance
from tensorsmith.execute.standard import Standard
from tensorsmith.execute.test import Check
from tensorsmith.execute.trial import Trial
from tensorsmith.finding import Finding, Mark, State, finding_in
from tensorsmith.graphgen.disk import Files, require_writable, write_file, write_files
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.timing import Bar
from tensorsmith.oracles.verdict import Kind
from tensorsmith.regress.junit import junit
from tensorsmith.regress.record import Record
from tensorsmith.regress.runner import Change, Run, SuiteRunner
from tensorsmith.regress.suite import Suite
from tensorsmith.stranger import require_nothing_foreign
from tensorsmith.triage.repro.folder import repro_for
from tensorsmith.wording import counted

WORDS = {
    Change.PASSING: "still passing",
    Change.NEW: "newly failing",
    Change.KNOWN: "known failing",
    Change.FIXED: "newly fixed",
    Change.UNDECIDED: "undecided",
}


def add(
    folder: Path,
    paths: Sequence[Path],
    runner: SuiteRunner,
    inputs: Path | None,
    shapes: Sequence[str],
    standard: Standard | None,
    timing: bool | None,
    as_json: bool,
) -> int:
    """Nothing is written until every case has been read and run."""
    suite, additions = Suite(folder, may_be_new=True), []
    with runner.workers:
        for path, finding in [source for given in paths for source in _sources(given)]:
            records = [record.by(standard) for record in _records(path, finding, runner)]
            if finding:
                for each in records:
                    require_nothing_foreign(path, finding, each.backend, each.check, runner.builds)
            if finding and not standard:
                case, its = finding.check.read(path), None
            else:
                case, its = program_and_standard(path, inputs, shapes, standard)
            files = dict(repro_for(case).text_files(case))
            with _read_back(files, records[0].check) if records else nullcontext(case) as stored:
                trial = Trial(stored, runner.workers, runner.builds, its)
                records = [runner.record(trial, record, timing) for record in records]
            if standard and standard.file:
                files[records[0].expected] = standard.file.read_bytes()
            title = finding.title if finding else ""
            additions.append((_name(path, finding), title, files, records))
    if not additions:
        raise BadInput("there is no finding to add")
    if all(r.verdict is Kind.UNSUPPORTED for *_, records in additions for r in records):
        raise BadInput("every test was refused, so there is nothing to guard")
    for name, title, files, records in additions:
        added = suite.add(name, title, files, records)
        for record in records:
            if as_json:
                fields = {"backend": str(record.backend), "verdict": record.verdict}
                display.emit({"case": suite.name_of(added), **fields, "title": record.symptom})
            elif len(additions) <= 100:
                display.say(f"{record.verdict:<11} {record.backend!s:<20}  {added}")
    display.say(f"recorded {counted(len(additions), 'case')} in {folder}", stderr=as_json)
    if undecided := sum(r.verdict is Kind.UNDECIDED for *_, its in additions for r in its):
        display.warn(
            f"{counted(undecided, 'test')} could not be judged, and will notice no wrong answer; "
            "give --expected or --reference"
        )
    return 0


@contextmanager
def _read_back(files: Files, check: Check) -> Iterator[Program]:
    """So that what is recorded is what `run` will see. A compiler may open the files itself."""
    with TemporaryDirectory() as scratch:
        write_files(Path(scratch), files)
        yield check.read(Path(scratch))


def _name(path: Path, finding: Finding | None) -> str:
    if finding:
        return f"{finding.compiler} {finding.culprit} {finding.id[:6]}"
    if (path := path.resolve()).is_dir():
        return path.name
    return path.parent.name if path.stem in ("model", "program") else path.stem


def _sources(path: Path) -> list[tuple[Path, Finding | None]]:
    """Of a campaign: not what was ignored, is no finding, or cannot be relied on to recur."""
    if not is_campaign(path):
        return [(case, finding_in(case)) for case in case_paths(path)]
    with Campaign(path) as campaign:
        campaign.restore_folders()
        kept = (f for f in campaign.read_findings() if not f.is_apart and f.state != State.IGNORED)
        return [(campaign.path_of(f), f) for f in kept if Mark.FLAKY not in f.marks]


def _records(path: Path, finding: Finding | None, runner: SuiteRunner) -> Iterator[Record]:
    """A finding keeps the level and the settings that show it."""
    workers, builds, bar = runner.workers, runner.builds, Bar().but(runner.threshold, None)
    if finding and not builds:
        yield Record(checked(finding.spec), finding.check)
    elif not builds:
        raise BadInput(f"{path} is no finding, so it needs --backend")
    for build in builds:
        if finding and finding.compiler == build.compiler:
            yield Record(*moved(finding.spec, finding.check, build, workers))
            continue
        for spec in workers.expand(build):
            if finding and not finding.check.needs_a_valid_program:
                yield Record(spec, finding.check)
            elif runner.baseline and not compiler_of(spec).options.is_its_level(spec):
                yield Record(spec, Performance.of(runner.baseline, bar))
            else:
                yield Record(spec)


def run(folder: Path, runner: SuiteRunner, report: Path | None, as_json: bool) -> int:
    suite, runs, unreadable = Suite(folder), [], dict[Path, str]()
    if report:
        require_writable(report)
    for each in _runs(suite, runner, unreadable):
        runs.append(each)
        _show(suite, each, as_json, each.change is not Change.PASSING or bool(each.stale))
    if report:
        write_file(report, junit(suite, runs, unreadable))
    changes = Counter(each.change for each in runs)
    tally = ", ".join(f"{changes[each]:,} {WORDS[each]}" for each in Change if changes[each])
    if runs:
        display.say(f"{counted(len(runs), 'test')}: {tally}", stderr=as_json)
    if stale := sum(bool(each.stale) for each in runs):
        display.warn(
            f"{counted(stale, 'stored time')} from other hardware or versions went "
            "unchecked; give --baseline, or `regress accept` to measure anew"
        )
    if changes[Change.NEW]:
        return 1
    if unreadable:
        return 2
    if not any(each.now.verdict.is_judged for each in runs):
        raise BadInput("every test was refused or undecided, so nothing was checked")
    return 0


def accept(folder: Path, runner: SuiteRunner, as_json: bool) -> int:
    suite, unreadable, runs = Suite(folder), dict[Path, str](), []
    for each in _runs(suite, runner, unreadable, retimes=True):
        if each.is_broken:
            _complain(each.entry.folder, each.now.symptom, unreadable)
        else:
            runs.append(each)
    by_folder: dict[Path, list[Run]] = {}
    for each in runs:
        by_folder.setdefault(each.entry.folder, []).append(each)
    for its in by_folder.values():
        suite.update(its[0].entry, [_accepted(each) for each in its])
    changed = 0
    for each in runs:
        is_new = each.now.identity not in {record.identity for record in each.entry.records}
        is_retimed = each.now.latency_ms != each.before.latency_ms
        is_changed = is_new or is_retimed or each.now.verdict is not each.before.verdict
        changed += is_changed
        _show(suite, each, as_json, is_changed)
    display.say(f"accepted {counted(len(runs), 'test')}; {changed:,} changed", stderr=as_json)
    return 2 if unreadable else 0


def _accepted(run: Run) -> Record:
    """The words of an unchanged failure may differ from run to run, and would only clutter git."""
    is_same = run.now.verdict is run.before.verdict and run.before.symptom
    return replace(run.now, symptom=run.before.symptom) if is_same else run.now


def _runs(
    suite: Suite, runner: SuiteRunner, unreadable: dict[Path, str], retimes: bool = False
) -> Iterator[Run]:
    """A case that cannot be read is named and noted, and the others still run."""

    @contextmanager
    def reading(folder: Path) -> Iterator[None]:
        try:
            yield
        except DeviceDown:
            raise
        except BadInput as error:
            _complain(folder, str(error), unreadable)

    if not (folders := suite.folders()):
        raise BadInput(f"{suite.folder} is empty: it holds no case")
    entries = []
    for folder in folders:
        with reading(folder):
            entries.append(suite.entry(folder))
    with runner.workers:
        for entry, records in runner.plan(entries):
            with reading(entry.folder):
                yield from runner.run(entry, records, retimes)


def _complain(folder: Path, problem: str, unreadable: dict[Path, str]) -> None:
    unreadable[folder] = f"{folder}: " * (str(folder) not in problem) + problem
    display.say(f"error: {unreadable[folder]}", stderr=True)


def _show(suite: Suite, run: Run, as_json: bool, is_news: bool) -> None:
    name, backend = suite.name_of(run.entry.folder), str(run.now.backend)
    if as_json:
        display.emit(
            {
                "case": name,
                "backend": backend,
                "status": run.change,
                "verdict": run.now.verdict,
                "expected": run.before.verdict,
                "title": run.now.symptom,
                "version": run.now.version,
                "recorded_version": run.before.version,
                "stale": bool(run.stale),
            }
        )
    elif is_news:
        display.say(f"{WORDS[run.change]:<14} {backend:<20}  {name}")
        if run.change is not Change.KNOWN:
            display.say(f"{'':<14} {run.in_words()}")
