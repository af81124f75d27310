"""Testing a stored finding again, on whatever build there is now."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec, read_spec
from tensorsmith.execute.timing import Race
from tensorsmith.execute.trial import Result, Trial
from tensorsmith.finding import DESCRIPTION, FORMAT, Finding, Mark
from tensorsmith.graphgen.disk import read_text
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.files.reading import read_broken_case, read_case

SOME_FLAW = "it is invalid"


@dataclass(frozen=True)
class Question:
    """All that a test needs besides its case."""

    spec: Spec
    rewrite: str = ""
    race: Race | None = None
    is_invalid: bool = False

    @classmethod
    def of(cls, finding: Finding) -> "Question":
        race = Race.from_json(finding.race) if finding.race else None
        is_invalid = Mark.INVALID_GRAPH in finding.marks
        return cls(read_spec(finding.backend), finding.equivalent, race, is_invalid)

    def on(self, build: Spec) -> "Question":
        """A rival that was the same build moves with it."""
        race, rival = self.race, self.race and self.race.rival
        if race and rival and rival.at(None) == self.spec.at(None):
            race = replace(race, rival=rival.on(build))
        return replace(self, spec=self.spec.on(build), race=race)

    def moved(self, build: Spec, workers: Workers) -> "Question":
        """To the level that `build` names; or else to its own, or the highest if that is gone."""
        own = self.spec.level if self.spec.level in workers.describe(build).levels else None
        level = build.level or own or workers.describe(build).highest_level
        is_foreign = build.name != self.spec.name and (build.is_builtin or self.spec.is_builtin)
        question = (
            Question(build, self.rewrite, None, self.is_invalid) if is_foreign else self.on(build)
        )
        return replace(question, spec=question.spec.at(level))

    @property
    def flaw(self) -> str:
        return SOME_FLAW * self.is_invalid

    def read(self, path: Path) -> Case:
        return read_broken_case(path) if self.is_invalid else read_case(path)

    def trial(self, case: Case, workers: Workers) -> Trial:
        return Trial(case, workers, flaw=self.flaw)

    def put_to(self, trial: Trial) -> Result:
        return trial.ask_twice(self.spec, self.rewrite, self.race)


def finding_in(folder: Path) -> Finding | None:
    """If it is a finding's folder, and names a back end."""
    path = folder / DESCRIPTION
    if not path.is_file():
        return None
    try:
        fields = json.loads(read_text(path))
        if fields["format"] > FORMAT:
            raise BadInput(f"{path} has format {fields['format']}; this tensorsmith reads {FORMAT}")
        finding = Finding.from_json(fields)
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise BadInput(f"{path} is not a finding's description: {error}") from None
    return None if finding.compiler == "command" else finding
