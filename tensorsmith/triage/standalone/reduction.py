"""From one given case to a finding's folder: what `reduce` does."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.format import FORMATS, format_named
from tensorsmith.execute.standard import Standard
from tensorsmith.execute.test import Check, Result
from tensorsmith.execute.trial import Trial
from tensorsmith.finding import DESCRIPTION, Finding, Triaged
from tensorsmith.graphgen.disk import Files, replace_entries
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.program import Program
from tensorsmith.triage.confirmation import NotOnStock
from tensorsmith.triage.diagnosis import Diagnosis, diagnose, diagnose_on_the_screen
from tensorsmith.triage.publishing import publish
from tensorsmith.triage.reduce.reducer import reducer_for
from tensorsmith.triage.reduce.same_bug import SameBug
from tensorsmith.triage.repro.folder import DRAFT, edited_in
from tensorsmith.triage.standalone import checkpoint
from tensorsmith.triage.standalone.user_test import UserTest, command_finding, reduce_with
from tensorsmith.triage.tester import Budget, Tester
from tensorsmith.wording import counted

DEFAULT_SECONDS = 600.0
EARLIER = ("test_data_set_*", "original", "equivalent", "earlier", "arrays.npz")


@dataclass
class Reduction:
    program: Program
    subject: Spec | UserTest
    out: Path
    workers: Workers
    seconds: float | None = None
    standard: Standard | None = None
    anonymise: bool = False
    say: Callable[[str], None] = lambda _: None
    check: Check = NUMERIC

    def run(self) -> tuple[Finding, int]:
        """With the number of tests that it took."""
        purpose = f"{self._subject_in_words} {self.standard}"
        self._checkpoint = checkpoint.Checkpoint(self.out, self.program, purpose)
        self._tester = Tester(self.workers, (), Budget(self.seconds or DEFAULT_SECONDS), self._note)
        earlier = self._checkpoint.load()
        if isinstance(self.subject, UserTest):
            triaged, best = self._by_command(self.subject, earlier)
        else:
            triaged, best = self._with_probes(self.subject, earlier)
        private = ("original/",) if self.anonymise else ()
        self._write({n: d for n, d in (triaged.files or {}).items() if not n.startswith(private)})
        if self._tester.budget.is_spent and not self.anonymise:
            self._checkpoint.save(best)
            self.say("stopped early; the same command goes on from here")
        else:
            self._checkpoint.clear()
        return triaged.finding, self._tester.budget.spent

    @property
    def _subject_in_words(self) -> str:
        subject = self.subject
        return subject.command if isinstance(subject, UserTest) else str(subject)

    def _note(self, program: Program, budget: Budget) -> None:
        self.say(f"{counted(program.node_count, 'node')} after {counted(budget.spent, 'test')}")
        if not self.anonymise:  # nothing private may ever lie in that folder
            self._checkpoint.save(program)

    def _resumes(self, earlier: Program) -> Program:
        self.say(f"going on from the {counted(earlier.node_count, 'node')} of an earlier run")
        return earlier

    def _by_command(self, test: UserTest, earlier: Program | None) -> tuple[Triaged, Program]:
        start = self._resumes(earlier) if earlier and test(earlier) else self.program
        best, is_minimal = reduce_with(test, start, self._tester)
        best = self._anonymous(best, test) if self.anonymise else best
        original = best if self.anonymise else self.program
        return command_finding(test, best, is_minimal, original), best

    def _with_probes(self, subject: Spec, earlier: Program | None) -> tuple[Triaged, Program]:
        """Which give the suspects. They must not be what makes the case fail, or pass."""
        if not self.check.is_timed:
            self.workers.set_probes(subject)
            try:
                return self._by_back_end(subject, earlier)
            except (BadInput, NotOnStock):
                if not self.workers.start_up_probes(subject):
                    raise
                self.workers.release(subject)
            finally:
                self.workers.set_probes(subject, False)
        return self._by_back_end(subject, earlier)

    def _by_back_end(self, subject: Spec, earlier: Program | None) -> tuple[Triaged, Program]:
        tester = self._tester
        tester.standard = self.standard
        if self.standard and self.standard.expected is not None:
            failure = self._failure(subject, self.program)
            trial = Trial(self.program, self.workers, standard=self.standard)
            tester.standard = trial.judge.standard_for_smaller(failure)
        diagnosis = self._on_the_screen(subject, earlier) or diagnose(
            self._resumed(subject, earlier) or self._failure(subject, self.program), tester
        )
        # Only a campaign finds out what a bug needs.
        diagnosis, original = replace(diagnosis, signature=None), self.program
        if self.anonymise:
            fresh = Tester(self.workers, (), Budget(), standard=tester.standard)
            original = self._anonymous(diagnosis.result.program, SameBug(diagnosis.result, fresh))
            diagnosis = replace(diagnosis, result=tester.repeat(diagnosis.result, original))
        try:
            return publish(diagnosis, original, tester), diagnosis.result.program
        except KeyboardInterrupt:
            return publish(diagnosis, original, tester, in_a_hurry=True), diagnosis.result.program

    def _on_the_screen(self, subject: Spec, earlier: Program | None) -> Diagnosis | None:
        """None if there is no screen, or it does not show a bug that the stock compiler has too."""
        screened = compiler_of(subject).options.screened(subject)
        if screened == subject or self.check.is_comparative:
            return None
        start = self._resumed(screened, earlier) or self._first_failure(screened, self.program)
        return (
            diagnose_on_the_screen(start, self._tester) if start.verdict.kind.is_finding else None
        )

    def _resumed(self, subject: Spec, earlier: Program | None) -> Result | None:
        start = self._first_failure(subject, earlier) if earlier else None
        if not (start and start.verdict.kind.is_finding):
            return None
        self._resumes(start.program)
        return start

    def _first_failure(self, subject: Spec, program: Program) -> Result:
        """At the lowest level that fails, or else the highest."""
        trial = self._tester.trial(program)
        trial.require_its_reference()
        if self.check.is_comparative:
            return self.check.replay(trial, subject)
        for level in self.workers.expand(subject):
            self._tester.budget.spent += 1
            if (result := NUMERIC.search(trial, level)).verdict.kind.is_finding:
                break
        return result

    def _failure(self, subject: Spec, program: Program) -> Result:
        verdict = (result := self._first_failure(subject, program)).verdict
        if verdict.kind.is_finding:
            return result
        detail = " ".join(filter(None, [verdict.title[:200], verdict.note]))
        raise BadInput(
            f"the case does not fail on {self._subject_in_words}, so there is nothing to reduce: "
            f"it is {verdict.kind}{f' ({detail})' if detail else ''}"
        )

    def _anonymous(self, program: Program, is_interesting: Callable[[Program], bool]) -> Program:
        program, constants = reducer_for(program, is_interesting, self._tester).anonymised()
        kept = ", ".join(f"{scalar:g}" for scalar in constants)
        self.say("the bug survived anonymising" + (kept and f"; it needs these constants: {kept}"))
        return program

    def _write(self, files: Files) -> None:
        """In place: `out` may be the working folder, a mounted volume, or hold the user's notes."""
        programs = (name for each in FORMATS for name in format_named(each).file_names)
        stale = [path for pattern in [*EARLIER, *programs] for path in self.out.glob(pattern)]
        files = dict(files)
        edited = edited_in(self.out)
        stale += [path for path in self.out.glob(DRAFT) if DRAFT not in {*edited, *files}]
        for name in files.keys() & edited:
            if (data := files.pop(name)) != (self.out / name).read_bytes():
                files[beside := name.replace(".", ".new.")] = data
                self.say(f"{self.out / name} was edited, and is kept; the new one is {beside}")
        replace_entries(self.out, stale, files)


def require_replaceable(out: Path, case: Path | None) -> None:
    if out.exists() and not out.is_dir():
        raise BadInput(f"{out} is a file; --out must be a new folder")
    if case and case.resolve().is_relative_to(out.resolve()):
        raise BadInput(f"{out} holds the case itself; --out must be another folder")
    is_ours = any(map(Path.is_file, [out / DESCRIPTION, out / checkpoint.FOLDER / checkpoint.KEY]))
    names = [path.name for path in out.iterdir()] if out.exists() else []
    drafts = (f".{checkpoint.FOLDER}.", ".entries.")
    if not is_ours and not all(name.startswith(drafts) for name in names):
        raise BadInput(f"{out} holds other files; --out must be empty, or an earlier reduction")
