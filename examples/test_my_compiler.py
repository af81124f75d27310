"""A compiler's own pytest suite, using tensorsmith. Run it with `pytest examples`."""

from pathlib import Path

import pytest

import tensorsmith

BACKEND = str(Path(__file__).with_name("tiny_compiler.py"))
OPS = ["Add", "Mul", "Relu", "Identity", "Transpose"]


@pytest.fixture(scope="module")
def session():
    with tensorsmith.Session(BACKEND) as session:
        yield session


@pytest.mark.parametrize("case", tensorsmith.generate(10, ops=OPS, dtypes="float32", opset=21))
def test_a_generated_graph(session, case, tmp_path):
    for test in session.check(case):
        if test.is_finding:
            finding = tensorsmith.reduce(case, test.replay, tmp_path / "bug")
            pytest.fail(f"{finding.title}: {finding.symptom}; run {finding.path}/repro.py")
        assert test.verdict == "ok"


def test_a_short_campaign(tmp_path):
    summary = tensorsmith.fuzz(
        BACKEND, tmp_path, tests=50, ops=OPS, dtypes="float32", seed=1, jobs=1
    )
    assert summary.verdicts == {"ok": 50}
    assert summary.rewrites["identities"]
