"""Proof that a back end gets a trivial graph right, before a campaign relies on it."""

from backends.pool import Workers
from backends.spec import Spec
from backends.trivial import TRIVIAL_NODES, trivial_case
from graphgen.errors import BadInput
from oracles.verdict import Kind
from tensorsmith.trial import Trial


def prove(spec: Spec, workers: Workers) -> None:
    verdicts = []
    for node in TRIVIAL_NODES:
        verdicts.append(Trial(trivial_case(node), workers).test(spec).verdict)
        if verdicts[-1].kind is Kind.OK:
            return
    first = verdicts[0]
    raise BadInput(
        f"{spec} gets no trivial graph right, so nothing can be tested. "
        f"y = {TRIVIAL_NODES[0]} is {first.kind}: {' '.join(first.title.split())[:300]}"
    )
