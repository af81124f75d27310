"""`tensorsmith check`."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path

from backends.pool import Workers
from backends.spec import Spec, parse_spec
from graphgen.case import Case
from graphgen.errors import BadInput
from graphgen.files.reading import case_paths, read_broken_case, read_case
from graphgen.files.signature import parse_shapes
from oracles.verdict import Kind
from tensorsmith import display, opinions
from tensorsmith.finding import Mark
from tensorsmith.triage.signature import symptom
from tensorsmith.trial import Result, Trial
from tensorsmith.wording import evidence_fields, symptom_in_words

Test = Callable[..., Result]  # takes a SPEC and `fresh`


class Checker:
    def __init__(
        self,
        backends: Sequence[str],
        equivalents: bool,
        invalid: bool,
        timeout: float | None,
        memory: int | None,
        as_json: bool,
    ) -> None:
        self.specs = list(dict.fromkeys(map(parse_spec, backends)))
        self.equivalents, self.invalid, self.as_json = equivalents, invalid, as_json
        self.workers = Workers(timeout, memory)
        self.verdicts: Counter[Kind] = Counter()

    @cached_property
    def levels(self) -> list[Spec]:
        return list(dict.fromkeys(s for spec in self.specs for s in self.workers.expand(spec)))

    def run(self, paths: Sequence[Path], inputs: Path | None, shape: Sequence[str] | None) -> int:
        shapes = parse_shapes(shape or ())
        cases = [case for path in paths for case in case_paths(path)]
        unreadable = 0
        with self.workers:
            for path in cases:
                try:
                    case = (
                        read_broken_case(path) if self.invalid else read_case(path, inputs, shapes)
                    )
                except BadInput as error:  # the other cases still get their verdicts
                    display.say(f"error: {error}", stderr=True)
                    unreadable += 1
                else:
                    self._check(path, case)
        if len(cases) > 1 and self.verdicts:
            tally = ", ".join(f"{count:,} {kind}" for kind, count in self.verdicts.most_common())
            display.say(f"{display.counted(self.verdicts.total(), 'test')}: {tally}", stderr=True)
        if unreadable:
            return 2
        if set(self.verdicts) == {Kind.UNSUPPORTED} and not self.invalid:
            raise BadInput("every test was refused, so nothing was checked")
        return int(any(kind.is_finding for kind in self.verdicts))

    def _check(self, path: Path, case: Case) -> None:
        trial = Trial(case, self.workers, self.specs, "it is invalid" if self.invalid else "")
        recurs: dict[object, bool] = {}
        for spec, rewrite, its_trial, test in self._tests(trial):
            result = test(spec) if rewrite else trial.search(spec)
            marks = [Mark.TRANSLATION_SUSPECT] if result.translation_suspect else []
            others = {}
            if result.verdict.kind.is_finding:
                if result.verdict.kind is Kind.WRONG:
                    heard = opinions.gather(its_trial, result)
                    others = dict(heard.others)
                    marks += [Mark.REFERENCE_SUSPECT] if heard.reference_suspect else []
                kind = (result.spec.at(None), symptom(result))
                if kind not in recurs:
                    recurs[kind] = symptom(test(result.spec, fresh=True)) == symptom(result)
                marks += [] if recurs[kind] else [Mark.FLAKY]
            self.verdicts[result.verdict.kind] += 1
            self._show(path, spec, rewrite, result, marks, others)

    def _tests(self, trial: Trial) -> Iterator[tuple[Spec, str, Trial, Test]]:
        for spec in self.levels:
            yield spec, "", trial, trial.test
        if self.equivalents and not self.invalid:
            for variant, its_trial in trial.equivalents():
                for spec in self.levels:
                    test = partial(trial.test_equivalent, variant, its_trial)
                    yield spec, variant.name, its_trial, test

    def _show(
        self,
        path: Path,
        spec: Spec,
        rewrite: str,
        result: Result,
        marks: list[Mark],
        others: dict[str, str],
    ) -> None:
        if self.as_json:
            verdict = result.verdict
            display.emit(
                {
                    "case": str(path),
                    "backend": str(spec),
                    "replay": str(result.spec),
                    "verdict": verdict.kind,
                    "title": verdict.title,
                    "note": verdict.note,
                    "equivalent": rewrite or None,
                    "evidence": evidence_fields(result),
                    "others": others,
                    "marks": marks,
                    "rewrites": result.outcome.rewrites,
                }
            )
            return
        remarks = [f"rewritten: {rewrite}"] * bool(rewrite) + [*marks]
        aside = f"  ({', '.join(remarks)})" if remarks else ""
        display.say(f"{result.verdict.kind:<11} {spec!s:<20}  {path}{aside}")
        unlisted = {
            name: text for name, text in others.items() if name not in map(str, self.levels)
        }
        replay = f"with --backend {result.spec}" * (result.is_hit and result.spec != spec)
        for line in filter(
            None, [symptom_in_words(result), replay, display.others_in_words(unlisted)]
        ):
            display.say(f"{'':<11} {line}")
