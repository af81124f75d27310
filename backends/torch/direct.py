"""A round of direct checks in the generator's worker: many calls of one operator."""

from functools import cache, partial
from random import Random

import torch

from ...graphgen.torch.errors import note_unless_rejected
from ...graphgen.torch.opinfo import OpInfoEntry, entries_named
from ...graphgen.torch.profile import Options
from ...graphgen.torch.single_calls import SingleCall, single_call
from ...graphgen.torch.validity import Validity
from ...graphgen.torch.verification import is_valid, quick_eager
from ...oracles.torch.apart import apart
from ...oracles.torch.direct import Divergence, disagreement, disagreement_on_symbols

CALLS = 60  # making an operator's samples, and a fork, cost as much as twenty
SYMBOLIC_EVERY = 12
REJECTIONS_SHARE = 0.25  # of the rounds: a missing check does less harm than a wrong result
SOURCES = {
    Divergence.METADATA: SingleCall.source_with_metadata,
    Divergence.SYMBOLIC: SingleCall.source_with_symbols,
    Divergence.ACCEPTED: SingleCall.source_of_rejection,
}


def leads(seed: str, options: Options) -> dict[str, str]:
    """For each disagreement that it meets, the source of a program that may show it."""
    rng = Random(seed)
    entry = rng.choice(entries_named(tuple(options.ops)))
    with quick_eager():
        _warm_up()
        if not entry.samples:
            return {}
        # Eager may write outside its tensors when an argument is bad.
        return apart(partial(_round, rng, entry, options))


@cache
def _warm_up() -> None:
    """What torch imports on first use, each fork would import anew."""
    for check in (disagreement, disagreement_on_symbols):
        check("", torch.nn.functional.gelu, lambda: [torch.ones(2, requires_grad=True)])


def _round(rng: Random, entry: OpInfoEntry, options: Options) -> dict[str, str]:
    found: dict[str, str] = {}
    wants_rejections = rng.random() < REJECTIONS_SHARE
    for number in range(CALLS):
        try:
            call = single_call(rng, entry, options)
        except Exception as error:  # such as bounds that no value of the dtype lies within
            note_unless_rejected("mutating a call's arguments", error)
            continue
        check = disagreement if number % SYMBOLIC_EVERY else disagreement_on_symbols
        if not (lead := check(entry.name, call.function(), call.arguments)):
            continue
        key = f"{lead.kind} {lead.words}"
        if key in found or (lead.kind is Divergence.ACCEPTED and not wants_rejections):
            continue
        source = SOURCES.get(lead.kind, SingleCall.source)(call)
        if _is_admitted(call, source, lead.kind, options):
            found[key] = source
    return found


def _is_admitted(call: SingleCall, source: str, kind: Divergence, options: Options) -> bool:
    validity = Validity(asks_meta=False, checks_rules=kind is not Divergence.ACCEPTED)
    excluded = [*options.excluded_ops, *options.excluded_dtypes]
    return is_valid(source, validity) and not validity.uses_any(excluded, call.expression)
