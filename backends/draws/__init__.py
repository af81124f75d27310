"""Settings that are drawn for one test.

They become keys of the test's SPEC, and so are stored, replayed and reduced with it. A key that
the user gave is never drawn.
"""

from random import Random

from backends.build import Build
from backends.draws import for_onnxruntime
from backends.spec import Spec

DRAWS = {"onnxruntime": for_onnxruntime.draw}
# The keys that say how to run one test, and not which build to run it on.
TEST_KEYS = {"onnxruntime": tuple(for_onnxruntime.SETTINGS), "tvm": ("passes",)}


def draw(spec: Spec, build: Build, seed: int | str) -> Spec:
    return DRAWS[spec.name](spec, build, Random(seed)) if spec.name in DRAWS else spec


def test_keys(spec: Spec) -> list[str]:
    return [key for key in TEST_KEYS.get(spec.name, ()) if spec.get(key)]


def undrawn(spec: Spec) -> Spec:
    for key in test_keys(spec):
        spec = spec.with_key(key, None)
    return spec
