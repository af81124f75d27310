"""A seed's graphs change only on purpose, as when an operator is added.

The digests hold for the library versions in constraints.txt.
"""

from contextlib import suppress
from hashlib import sha256
from random import Random

import pytest

from tensorsmith.graphgen.onnx.context import Reject
from tensorsmith.graphgen.onnx.derived.equivalents import EQUIVALENTS, equivalent
from tensorsmith.graphgen.onnx.derived.invalid import break_one_constraint
from tensorsmith.graphgen.onnx.derived.shrink import smaller_shapes
from tensorsmith.graphgen.onnx.directed import DirectedGenerator
from tensorsmith.graphgen.onnx.generate import generate
from tensorsmith.graphgen.onnx.patterns import patterns
from tensorsmith.graphgen.options import GraphOptions


def random_graphs(count=60, nodes=10):
    return [generate(7, index, GraphOptions(nodes)) for index in range(count)]


def pattern_graphs(mutations=0):
    for seed, pattern in enumerate(patterns().values()):
        directed = DirectedGenerator(Random(seed), GraphOptions())
        with suppress(Reject):
            graph = directed.compose(pattern)
            for _ in range(mutations):
                graph = directed.mutate(graph, [graph])
            yield directed.finish(graph)


def mutants():
    return pattern_graphs(mutations=2)


def equivalents():
    return (equivalent(case, name, 0) for case in random_graphs(8) for name in EQUIVALENTS)


def invalid_graphs():
    for seed, case in enumerate(random_graphs(20)):
        broken = break_one_constraint(case, seed).case
        # A broken operand holds computed values, whose last bits depend on the processor.
        for operand in broken.model.graph.initializer[len(case.model.graph.initializer) :]:
            operand.ClearField("raw_data")
        yield broken


def smaller_graphs():
    return (smaller for case in random_graphs(4, nodes=3) for smaller in smaller_shapes(case))


def digest(cases):
    total = sha256()
    for case in filter(None, cases):
        total.update(case.model.SerializeToString())
        for name, x in (item for inputs in case.input_sets for item in inputs.items()):
            total.update(f"{name} {x.dtype} {x.shape}".encode() + x.tobytes())
    return total.hexdigest()[:16]


@pytest.mark.parametrize(
    ("cases", "expected"),
    [
        (random_graphs, "e1383463e19e9b8d"),
        (pattern_graphs, "06a3c3c18323aa2d"),
        (mutants, "ec1ee07bcce64105"),
        (equivalents, "beb73d720c3bec10"),
        (invalid_graphs, "044b192792490acb"),
        (smaller_graphs, "72f1b2c64d1e3aef"),
    ],
)
def test_seeds_give_the_same_graphs(cases, expected):
    assert digest(cases()) == expected
