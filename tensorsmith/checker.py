"""Each test of one case, with what there is to say about it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.execute import opinions
from tensorsmith.execute.checks.metamorphic import Metamorphic
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.format import format_of
from tensorsmith.execute.recurrence import recurrence
from tensorsmith.execute.standard import Standard
from tensorsmith.execute.symptom import evidence_fields, symptom
from tensorsmith.execute.test import Check, Result
from tensorsmith.execute.trial import Trial
from tensorsmith.finding import Mark
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.verdict import Kind


@dataclass(frozen=True)
class Checked:
    spec: Spec  # as it was asked for; the result's has the random options
    result: Result
    equivalent: str = ""
    marks: Sequence[Mark] = ()
    others: Mapping[str, str] = field(default_factory=dict)

    def fields(self) -> dict[str, Any]:
        """As `--json` and the API give it."""
        result = self.result
        return {
            "backend": str(self.spec),
            "replay": str(result.spec),
            "verdict": result.verdict.kind,
            "title": result.verdict.title,
            "note": result.verdict.note,
            "judged": result.verdict.share_judged if result.outcome.outputs else 0.0,
            "equivalent": self.equivalent or None,
            "evidence": evidence_fields(result),
            "others": dict(self.others),
            "marks": self.marks,
            "rewrites": result.outcome.rewrites,
        }


class Checker:
    def __init__(self, specs: Sequence[Spec], workers: Workers) -> None:
        self.specs, self.workers = list(dict.fromkeys(specs)), workers
        self._recurring: set[object] = set()

    @cached_property
    def levels(self) -> list[Spec]:
        return list(dict.fromkeys(s for spec in self.specs for s in self.workers.expand(spec)))

    def trial(self, program: Program, standard: Standard | None = None) -> Trial:
        self._recurring.clear()
        trial = Trial(program, self.workers, self.specs, standard)
        trial.require_its_reference()
        return trial

    def tests(self, trial: Trial, check: Check = NUMERIC) -> Iterator[Checked]:
        for spec in self.levels:
            yield self.examined(trial, spec, check.search(trial, spec))

    def equivalents(self, trial: Trial) -> Iterator[Checked]:
        for name in filter(trial.equivalent, format_of(trial.program).equivalents):
            for spec in self.levels:
                result = Metamorphic(name).test(trial, spec)
                its = trial if result.program is trial.program else trial.equivalent(name)
                yield self.examined(its or trial, spec, result, name)

    def examined(self, trial: Trial, spec: Spec, result: Result, equivalent: str = "") -> Checked:
        is_flaky, kind = False, (result.spec.at(None), symptom(result))
        if result.verdict.kind.is_finding and kind not in self._recurring:
            result, is_flaky = recurrence(trial, first := result)
            self._recurring.update([kind] if result is first and not is_flaky else [])
        is_wrong = result.verdict.kind is Kind.WRONG and not result.check.is_timed
        heard = opinions.gather(trial, result) if is_wrong else opinions.UNASKED
        is_simulated = spec.level in compiler_of(spec).simulated_levels
        conditions = {
            Mark.TRANSLATION_SUSPECT: result.translation_suspect,
            Mark.REFERENCE_SUSPECT: heard.reference_suspect,
            Mark.DISPUTED: result.verdict.is_disputed,
            Mark.AWAITS_GPU: result.verdict.kind.is_finding and is_simulated,
            Mark.FLAKY: is_flaky,
        }
        marks = [mark for mark, holds in conditions.items() if holds]
        result = opinions.with_precision_hint(trial, result)
        return Checked(spec, result, equivalent, marks, heard.others)
