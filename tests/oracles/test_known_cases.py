"""The oracle on the real compilers."""

from pathlib import Path

import pytest

from benchmarks.known import known_bugs
from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.graphgen.onnx.files.reading import read_case
from tensorsmith.oracles.numeric.oracle import Oracle

CASES = Path(__file__).parents[1] / "cases"
BUGS = [bug for name in ("onnxruntime", "tvm") for bug in known_bugs(name) if bug.is_sure]


@pytest.fixture(scope="module")
def workers():
    with Workers() as pool:
        yield pool


@pytest.mark.parametrize("folder", sorted(CASES.glob("traps/*")), ids=lambda path: path.name)
def test_a_trap_is_no_finding_at_any_level(workers, folder):
    oracle = Oracle(case := read_case(folder))
    for spec in workers.expand(parse_spec("onnxruntime")):
        assert oracle.judge(workers.run(case, spec)).kind in ("ok", "undecided", "special")


@pytest.mark.parametrize("bug", BUGS, ids=lambda bug: bug.folder.name)
def test_a_known_bug_is_found_at_its_level_and_not_below(workers, bug):
    oracle = Oracle(case := read_case(bug.folder))
    assert oracle.judge(workers.run(case, bug.spec)).kind == bug.label["kind"]
    if "passes_at" in bug.label:
        plain = bug.spec.at(bug.label["passes_at"]).with_key("passes", None)
        assert oracle.judge(workers.run(case, plain)).kind == "ok"
