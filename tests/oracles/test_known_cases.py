"""The oracle on the real compilers."""

import json
from pathlib import Path

import pytest

from backends.pool import Workers
from backends.spec import parse_spec
from graphgen.files.reading import read_case
from oracles.oracle import Oracle

CASES = Path(__file__).parents[1] / "cases"


@pytest.fixture(scope="module")
def workers():
    with Workers() as pool:
        yield pool


@pytest.mark.parametrize("folder", sorted(CASES.glob("traps/*")), ids=lambda path: path.name)
def test_a_trap_is_no_finding_at_any_level(workers, folder):
    oracle = Oracle(case := read_case(folder))
    for spec in workers.expand(parse_spec("onnxruntime")):
        assert oracle.judge(workers.run(case, spec)).kind in ("ok", "undecided", "special")


@pytest.mark.parametrize("folder", sorted(CASES.glob("bugs/*/*")), ids=lambda path: path.name)
def test_a_known_bug_is_found_at_its_level_and_not_below(workers, folder):
    known = json.loads((folder / "case.json").read_text())
    oracle, compiler = Oracle(case := read_case(folder)), parse_spec(known["backend"])
    assert oracle.judge(workers.run(case, compiler.at(known["level"]))).kind == known["kind"]
    if "passes_at" in known:
        assert oracle.judge(workers.run(case, compiler.at(known["passes_at"]))).kind == "ok"
