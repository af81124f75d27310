"""A failed test as the database keeps it until it is triaged."""

import json
from dataclasses import asdict
from typing import NamedTuple

from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.timing import Race
from tensorsmith.execute.trial import Result
from tensorsmith.finding import frozen
from tensorsmith.graphgen.onnx.files.writing import pack, unpack
from tensorsmith.oracles.verdict import Aspect, Evidence, Kind, Verdict


class Hit(NamedTuple):
    number: int
    result: Result
    build: str  # the signature of the one that it was seen on


def encoded(hit: Result) -> tuple[str, bytes, bytes]:
    fields = {name: value for name, value in vars(hit).items() if name != "case"}
    fields["race"] = hit.race and hit.race.to_json()
    return json.dumps(fields, default=asdict), *pack(hit.case)


def decoded(text: str, model: bytes, input_sets: bytes) -> Result:
    test = json.loads(text, object_hook=lambda d: {k: frozen(v) for k, v in d.items()})
    outcome, verdict, race = (test.pop(name) for name in ("outcome", "verdict", "race"))
    if evidence := verdict["evidence"]:
        verdict["evidence"] = Evidence(**evidence | {"aspect": Aspect(evidence["aspect"])})
    return Result(
        unpack(model, input_sets),
        Spec(**test.pop("spec")),
        Outcome(**outcome | {"status": Status(outcome["status"])}),
        Verdict(**verdict | {"kind": Kind(verdict["kind"])}),
        race=race and Race.from_json(race),
        **test,
    )
