import numpy as np
import pytest

import tensorsmith as api
from tensorsmith.graphgen.onnx.files.reading import read_case


def test_generate_gives_what_the_command_writes(tensorsmith, tmp_path):
    tensorsmith("generate", "-n2", "--seed=4", "--ops=Add,Relu", "--out", tmp_path)
    cases = api.generate(2, seed=4, ops=["Add", "Relu"])
    assert cases[1].model.SerializeToString() == (tmp_path / "000001/model.onnx").read_bytes()


def test_a_path_a_model_and_a_case_get_the_same_verdicts(div_mul):
    case = read_case(div_mul)
    with api.Session("onnxruntime") as session:
        forms = [
            session.check(div_mul),
            session.check(case),
            session.check(case.model, inputs=case.input_sets[0]),
        ]
    assert forms[0] == forms[1] == forms[2]
    assert [test.is_finding for test in forms[0]] == [False, True, True, True, True]


def test_reduce_and_fuzz_give_findings_and_print_nothing(div_mul, faulty, tmp_path, capfd):
    finding = api.reduce(div_mul, "onnxruntime", tmp_path / "bug")
    assert (finding.culprit, finding.nodes) == ("DivMulFusion", 2)
    assert api.check(finding.path, "onnxruntime:basic")[0].verdict == "wrong"
    summary = api.fuzz(
        faulty("wrong"), tmp_path / "c", tests=8, ops="Neg", dtypes="float32", nodes=1, jobs=1
    )
    assert (summary.tests, [f.culprit for f in summary.findings]) == (8, ["Neg"])
    assert capfd.readouterr() == ("", "")


def test_bad_input_is_one_kind_of_exception(div_mul, faulty, tmp_path):
    calls = [
        lambda: api.generate(ops="Conb"),
        lambda: api.check(div_mul, []),
        lambda: api.check(div_mul, "onnxruntime", inputs={"a": np.ones(2)}),
        lambda: api.reduce(div_mul, "onnxruntime:disable", tmp_path / "bug"),
        lambda: api.fuzz(faulty("refuses"), tmp_path / "c", tests=5),
    ]
    for call in calls:
        with pytest.raises(api.BadInput):
            call()


@pytest.mark.parametrize("limit", ["tests", "seconds"])
def test_a_campaign_of_no_length_is_refused(limit, tmp_path):
    with pytest.raises(api.BadInput, match=f"{limit} must be above 0"):
        api.fuzz("onnxruntime", tmp_path / "out", **{limit: 0})
