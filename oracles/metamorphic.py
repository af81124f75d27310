"""Equivalent graphs must agree, whether or not the reference can evaluate them."""

from dataclasses import replace

from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.graphgen.onnx.derived.rewrites import Variant
from tensorsmith.oracles.numeric.oracle import Oracle
from tensorsmith.oracles.verdict import Kind, Verdict


def disagreement(
    oracle: Oracle, outcome: Outcome, variant: Variant, variant_outcome: Outcome
) -> Verdict:
    """Judges what a back end gave for a variant by what it gave for the original."""
    if outcome.status is not Status.RAN or variant_outcome.status is not Status.RAN:
        return Verdict(Kind.UNDECIDED, "one of the two equivalent graphs did not run")
    verdict = oracle.difference(outcome, variant_outcome, Oracle(variant.case))
    if verdict.kind is not Kind.WRONG:
        return verdict
    return replace(verdict, title=f"{verdict.title}, as before the rewrite ({variant.name})")
