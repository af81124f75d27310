"""From one given case to a finding's folder: what `reduce` does."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.opinions import WITNESS
from tensorsmith.execute.replay import Question
from tensorsmith.execute.standard import Standard
from tensorsmith.execute.trial import Result, Trial
from tensorsmith.finding import DESCRIPTION, Finding, Triaged
from tensorsmith.formats.onnx.anonymity import DRAWS, anonymised
from tensorsmith.graphgen.disk import Files, write_files
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.oracles.verdict import Kind
from tensorsmith.triage.lab import Budget, Lab
from tensorsmith.triage.pipeline import diagnose, publish
from tensorsmith.triage.reduce.same_bug import SameBug
from tensorsmith.triage.standalone import checkpoint as progress
from tensorsmith.triage.standalone.user_test import UserTest, command_finding, reduce_with
from tensorsmith.wording import counted

DEFAULT_SECONDS = 600.0
EARLIER = ("test_data_set_*", "original", "equivalent", "arrays.npz")


@dataclass
class Reduction:
    case: Case
    judge: Spec | Question | UserTest
    out: Path
    workers: Workers
    seconds: float | None = None
    standard: Standard | None = None
    anonymise: bool = False
    say: Callable[[str], None] = lambda _: None

    def run(self) -> tuple[Finding, int]:
        """With the number of tests that it took."""
        self._progress = progress.Progress(
            self.out, self.case, f"{self._judge_in_words} {self.standard}"
        )
        self._lab = Lab(self.workers, (), Budget(self.seconds or DEFAULT_SECONDS), self._note)
        earlier = self._progress.load()
        if isinstance(self.judge, UserTest):
            triaged, best = self._by_command(self.judge, earlier)
        else:
            triaged, best = self._by_back_end(self.judge, earlier)
        files = triaged.files or {}
        self._write(
            {n: d for n, d in files.items() if not (self.anonymise and n.startswith("original/"))}
        )
        if self._lab.budget.is_spent and not self.anonymise:
            self._progress.save(best)
            self.say("stopped early; the same command goes on from here")
        else:
            self._progress.clear()
        return triaged.finding, self._lab.budget.spent

    @property
    def _judge_in_words(self) -> str:
        judge = self.judge
        return judge.command if isinstance(judge, UserTest) else str(getattr(judge, "spec", judge))

    def _note(self, case: Case, budget: Budget) -> None:
        self.say(f"{counted(case.node_count, 'node')} after {counted(budget.spent, 'test')}")
        if not self.anonymise:  # nothing private may ever lie in that folder
            self._progress.save(case)

    def _resumes(self, earlier: Case) -> Case:
        self.say(f"going on from the {counted(earlier.node_count, 'node')} of an earlier run")
        return earlier

    def _by_command(self, test: UserTest, earlier: Case | None) -> tuple[Triaged, Case]:
        start = self._resumes(earlier) if earlier and test(earlier) else self.case
        best, is_minimal = reduce_with(test, start, self._lab)
        best = self._anonymous(best, test) if self.anonymise else best
        return command_finding(test, best, is_minimal, best if self.anonymise else self.case), best

    def _by_back_end(self, judge: Spec | Question, earlier: Case | None) -> tuple[Triaged, Case]:
        lab = self._lab
        lab.standard = self.standard
        if self.standard and self.standard.expected is not None:
            lab.standard = self._stand_in(self._failure(judge, self.case), self.standard)
        start = None
        if earlier:
            start = self._first_failure(judge, earlier)
            start = start if start.verdict.kind.is_finding and self._resumes(earlier) else None
        diagnosis, original = diagnose(start or self._failure(judge, self.case), lab), self.case
        if self.anonymise:
            fresh = Lab(self.workers, (), Budget(), standard=lab.standard)
            original = self._anonymous(diagnosis.result.case, SameBug(diagnosis.result, fresh))
            diagnosis = replace(diagnosis, result=lab.repeat(diagnosis.result, original))
        try:
            return publish(diagnosis, original, lab), diagnosis.result.case
        except KeyboardInterrupt:
            return publish(diagnosis, original, lab, in_a_hurry=True), diagnosis.result.case

    def _first_failure(self, judge: Spec | Question, case: Case) -> Result:
        """At the lowest level that fails, or else the highest."""
        trial = self._lab.trial(case)
        trial.require_its_reference()
        if isinstance(judge, Question):
            return judge.put_to(trial)
        for level in self.workers.expand(judge):
            self._lab.budget.spent += 1
            if (result := trial.search(level)).verdict.kind.is_finding:
                break
        return result

    def _failure(self, judge: Spec | Question, case: Case) -> Result:
        verdict = (result := self._first_failure(judge, case)).verdict
        if verdict.kind.is_finding:
            return result
        detail = " ".join(filter(None, [verdict.title[:200], verdict.note]))
        raise BadInput(
            f"the case does not fail on {self._judge_in_words}, so there is nothing to reduce: "
            f"it is {verdict.kind}{f' ({detail})' if detail else ''}"
        )

    def _stand_in(self, failure: Result, standard: Standard) -> Standard | None:
        """A smaller graph has no expected outputs, so whatever agrees with them takes over."""
        trial = Trial(self.case, self.workers, standard=standard)
        bare = Standard(standard.tolerance, standard.reference)
        if failure.verdict.kind is not Kind.WRONG:
            return None
        ours = Outcome(Status.RAN, trial.oracle.expected)
        if not standard.reference and ours.outputs and trial.judge(ours, WITNESS).kind is Kind.OK:
            return bare if standard.tolerance else None
        control = self.workers.control(failure.spec)
        for spec in [standard.reference] if standard.reference else [control, WITNESS]:
            if trial.test(spec).verdict.kind is Kind.OK:
                return replace(bare, reference=spec)
        raise BadInput(
            "nothing at hand gives the expected outputs, so a smaller graph cannot be judged; "
            "give a --reference that does, or a wider --rtol and --atol"
        )

    def _anonymous(self, case: Case, is_interesting: Callable[[Case], bool]) -> Case:
        if (result := anonymised(case, is_interesting)) is None:
            raise BadInput(
                f"the bug did not survive {DRAWS} draws of other weights and inputs, so nothing "
                "was written; without --anonymise, the reduced case keeps them"
            )
        kept = ", ".join(f"{scalar:g}" for scalar in result.kept)
        self.say(
            "the bug survived anonymising" + f"; it needs these constants: {kept}" * bool(kept)
        )
        return result.case

    def _write(self, files: Files) -> None:
        """In place: `out` may be the working folder, a mounted volume, or hold the user's notes."""
        for stale in (path for pattern in EARLIER for path in self.out.glob(pattern)):
            shutil.rmtree(stale) if stale.is_dir() else stale.unlink()
        write_files(self.out, files)


def require_replaceable(out: Path, case: Path | None) -> None:
    if out.exists() and not out.is_dir():
        raise BadInput(f"{out} is a file; --out must be a new folder")
    if case and case.resolve().is_relative_to(out.resolve()):
        raise BadInput(f"{out} holds the case itself; --out must be another folder")
    is_ours = (out / DESCRIPTION).is_file() or (out / progress.FOLDER / progress.KEY_FILE).is_file()
    names = [path.name for path in out.iterdir()] if out.exists() else []
    if not is_ours and not all(name.startswith(f".{progress.FOLDER}.") for name in names):
        raise BadInput(f"{out} holds other files; --out must be empty, or an earlier reduction")
