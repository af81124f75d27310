import json
import re
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest

from tensorsmith import display
from tensorsmith.__main__ import run
from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.spec import BUILT_IN, Spec, read_spec
from tensorsmith.backends.worker import server
from tensorsmith.campaign.store.reader import Campaign
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.trial import Trial
from tensorsmith.finding import BugVariant, Finding, Suspect, finding_in
from tensorsmith.formats.onnx.literals import Arrays, model_source
from tensorsmith.formats.onnx.repro import TEMPLATES
from tensorsmith.report.page import page, rising
from tensorsmith.report.sarif import sarif
from tensorsmith.triage.repro.draft import common_values
from tensorsmith.triage.repro.folder import edited_in, finding_files
from tensorsmith.triage.repro.logs import log_excerpt
from tensorsmith.triage.repro.rendering import render
from tensorsmith.triage.repro.variants import write_variants

ROOT = Path(__file__).parents[2]
VARIANTS = (
    BugVariant("0a", "crash", "Abs on <int8>", "signal 11"),
    BugVariant("0b", "wrong", "Neg on int8", "out[0] is 1"),
)
SUSPECTS = (
    Suspect("pkg/fold.py", 12, "fold", "    if a < b:\n        pass"),
    Suspect("", 0, "Fuse"),
)


@pytest.fixture(scope="module")
def campaigns(tmp_path_factory, faulty):
    folder = tmp_path_factory.mktemp("drafts")
    flags = [
        "--ops=Neg,Abs",
        "--dtypes=float32",
        "--nodes=2",
        "--jobs=1",
        "--tests=6",
        "--no-reduce",
    ]
    for seed in "12":
        backend = f"--backend={faulty('wrong')}"
        assert run(["fuzz", backend, *flags, f"--seed={seed}", f"--out={folder}/{seed}"]) == 1
    return folder / "1", folder / "2"


@pytest.fixture
def folder(campaigns, tmp_path):
    return shutil.copytree(min((campaigns[0] / "findings").iterdir()), tmp_path / "finding")


def test_variants_are_listed_anew_each_time(folder):
    first = (folder / "issue.md").read_text()
    write_variants(folder, VARIANTS[1:])
    write_variants(folder, VARIANTS)
    description, _ = (folder / "issue.md").read_text().split("### To reproduce")
    assert description.count("Neg on int8 (wrong)") == 1 and r"Abs on \<int8\>" in description
    assert finding_in(folder).variants == VARIANTS and edited_in(folder) == []
    write_variants(folder, ())
    assert (folder / "issue.md").read_text() == first


def test_variants_leave_an_edited_draft_alone(folder):
    (folder / "issue.md").write_text("my own words")
    write_variants(folder, VARIANTS)
    assert (folder / "issue.md").read_text() == "my own words"
    assert finding_in(folder).variants == VARIANTS and edited_in(folder) == ["issue.md"]


def test_every_view_shows_suspects_variants_and_the_owner(campaigns, monkeypatch, capfd):
    with Campaign(campaigns[0]) as campaign:
        found = campaign.read_findings()[0]
        finding = replace(found, suspects=SUSPECTS, variants=VARIANTS, owner="helperlib")
        monkeypatch.setattr(Campaign, "read_causes", lambda _: [finding])
        capfd.readouterr()
        display.show_findings(campaign, as_json=True)
        assert json.loads(capfd.readouterr().out)["suspects"] == [
            {"file": "pkg/fold.py", "line": 12, "function": "fold"},
            {"file": "", "line": 0, "function": "Fuse"},
        ]
        display.show_findings(campaign, as_json=False)
        views = [capfd.readouterr().out, page(campaign), json.dumps(sarif(campaign))]
        (result,) = sarif(campaign)["runs"][0]["results"]
    for view in views:
        assert all(words in view for words in ("pkg/fold.py", "helperlib", "Abs on "))
    assert "if a &lt; b:" in views[1]
    assert result["locations"][0]["physicalLocation"]["region"] == {"startLine": 12}
    assert result["relatedLocations"] == []


@pytest.mark.parametrize(
    ("case", "words"),
    [("torch/any-of-uint8", "def forward("), ("tvm/meshgrid-xy-type", "R.meshgrid(")],
)
def test_the_report_shows_a_programs_source(campaigns, monkeypatch, case, words):
    monkeypatch.setattr(Campaign, "path_of", lambda *_: ROOT / "regressions" / case)
    with Campaign(campaigns[0]) as campaign:
        assert words in re.search('(?s)<pre class="source">(.*?)</pre>', page(campaign))[1]


def test_a_long_list_ends_with_the_worst(campaigns, monkeypatch, capfd):
    with Campaign(campaigns[0]) as campaign:
        found = campaign.read_findings()[0]
        flaky = [replace(found, id=f"f{n}", marks=("flaky",)) for n in range(display.WORST)]
        crash = replace(found, id="worst", title="Z", verdict="crash", evidence={})
        monkeypatch.setattr(Campaign, "read_causes", lambda _: [*flaky, crash])
        capfd.readouterr()
        display.show_findings(campaign, as_json=False)
    heading, *rows = capfd.readouterr().out.strip().splitlines()[-1 - display.WORST :]
    assert heading.startswith("The worst of 6 open findings") and rows[0].split()[0] == "worst"


def test_plots_still_rise_after_a_merge(campaigns, tmp_path):
    assert run(["merge", *map(str, campaigns), f"--out={tmp_path}/both"]) in (0, 1)
    curves = []
    for folder in (*campaigns, tmp_path / "both"):
        with Campaign(folder) as campaign:
            curves.append([point["features"] for point in rising(campaign.reach().growth)])
    *parts, whole = curves
    assert whole == sorted(whole) and whole[-1] > max(part[-1] for part in parts)


@pytest.fixture
def drafted(tensorsmith, tmp_path):
    def reduce(case, backend):
        done = tensorsmith(
            "reduce", case, "--backend", backend, "--out", tmp_path / "bug", "--json"
        )
        assert done.status == 1, done.err
        return done.lines[0], (tmp_path / "bug/issue.md").read_text()

    return reduce


def test_a_draft_is_in_the_projects_own_words(drafted, div_mul, tmp_path):
    _, draft = drafted(div_mul, f"onnxruntime,python={sys.executable},env.PYTHONPATH={tmp_path}")
    assert "ONNX Runtime (`ORT_ENABLE_BASIC`) gives a wrong result" in draft
    assert "- ONNX Runtime (`ORT_DISABLE_ALL`) gets it right." in draft
    assert re.search(r"`\w+\[\d]` should be 0, according to the ONNX specification", draft)
    assert "from the attached archive: `model.onnx`." in draft
    for ours in (sys.executable, str(tmp_path), "onnxruntime:", "z3", "tensorsmith"):
        assert ours not in draft


def test_a_draft_tells_the_failing_settings_from_those_that_pass(drafted):
    case = ROOT / "regressions/onnxruntime/saved-float16-subgraph-names"
    _, draft = drafted(case, "onnxruntime:disable,reload=onnx")
    assert "(`ORT_DISABLE_ALL`; saved as `onnx` and loaded again) fails" in draft
    assert "- ONNX Runtime (at any level) gets it right without those settings." in draft


@pytest.mark.parametrize("is_raw", [False, True])
def test_a_script_gives_float16_as_numbers(make_case, is_raw):
    model = make_case(
        """g (float16[2] x) => (float16[2] y) <float16[2] k = {15872, 49152}> {
        c = Constant<value = float16 {14336}>()  y = Sum(x, k, c) }"""
    ).model
    (k,) = model.graph.initializer
    if is_raw:
        k.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(k), "k"))
    script = render("model.py", TEMPLATES, **model_source(model, Arrays(), needs_raw=True))
    assert "[1.5, -2.0]" in script and "15872" not in script and "14336 is 0.5" in script
    exec(script, scope := {"onnx": onnx, "np": np})
    assert list(scope["model"].graph.initializer) == [k]


@pytest.mark.parametrize("name", BUILT_IN)
def test_each_form_shows_an_error_with_its_suspects(name):
    finding = Finding(
        "0a", name, name, "error", "Neg([1](x))", "Neg", 1, "KeyError", suspects=SUSPECTS
    )
    draft = render(
        "issue.md",
        compiler_of(Spec(name)).templates,
        **common_values(finding, "", "pass", ["arrays.npz"]),
        **dict.fromkeys(("headline", "detail", "version", "own_account"), ""),
        spec=Spec(name),
        versions={},
        expectation="It should run.",
    )
    assert "1. `pkg/fold.py:12, in fold`\n   ```python\n   if a < b:\n       pass\n   ```" in draft
    assert all(part in draft for part in ("It should run.", "`arrays.npz`", r"Neg([1]\(x))"))
    assert "Fuse" not in draft


def test_a_log_has_neither_our_frames_nor_local_paths(tmp_path):
    detail = f"""Traceback (most recent call last):
  File "{server.__file__}", line 1, in test
    self.prepare()
    ^^^^^^^^^^^^^^
  File "{tmp_path}/checkout/pkg/fold.py", line 2, in fold
    a = b / c / d
  File "/env/lib/site-packages/other/x.py", line 3, in f
ValueError: /no-such-root/src/op.cc:4 cannot read {tmp_path}/model.onnx"""
    assert log_excerpt(detail, f"{tmp_path}/checkout/pkg").splitlines() == [
        "Traceback (most recent call last):",
        '  File "pkg/fold.py", line 2, in fold',
        "    a = b / c / d",
        '  File "other/x.py", line 3, in f',
        "ValueError: /no-such-root/src/op.cc:4 cannot read model.onnx",
    ]


def test_a_result_that_is_listed_apart_gets_no_draft(make_case, workers, faulty):
    case = make_case("g (float[1] x) => (float[1] y) { y = Neg(x) }", x=np.ones(1, "float32"))
    trial = Trial(case, workers)
    result = NUMERIC.test(trial, read_spec(faulty("wrong")))
    finding = Finding("0a", "wrong", str(result.spec), "wrong", "Neg", "Neg", 1, "y[0] is 0")
    assert "issue.md" in finding_files(finding, result, trial, case)
    files = finding_files(replace(finding, verdict="special"), result, trial, case)
    assert "repro.py" in files and "issue.md" not in files


def test_a_fault_of_onnxs_evaluator_is_drafted_for_onnx(drafted, python):
    pytest.importorskip("onnxscript")
    finding, draft = drafted(
        ROOT / "regressions/onnxscript/folded-softmax-of-old-opset", "onnxscript"
    )
    assert (finding["compiler"], finding["owner"]) == ("onnxscript", "onnx.reference")
    assert "github.com/onnx/onnx/issues?q=Softmax" in draft and "through onnxscript" in draft
    script = Path(finding["path"], "repro.py")
    assert "onnxscript" not in script.read_text() and python(script).status == 1


def test_a_fault_in_the_same_pass_that_onnx_lacks_stays_the_optimisers(drafted):
    pytest.importorskip("onnxscript")
    finding, draft = drafted(
        ROOT / "regressions/onnxscript/folded-shape-in-old-opset", "onnxscript"
    )
    assert (finding["culprit"], finding["owner"]) == ("FoldConstantsPass", "")
    assert "microsoft/onnxscript" in draft


def test_a_draft_shows_how_a_signature_has_changed(drafted):
    pytest.importorskip("onnxscript")
    _, draft = drafted(
        ROOT / "regressions/onnxscript/input-that-is-an-output-renamed", "onnxscript"
    )
    before, after = re.search(r"before: (.*)\nafter:  (.*)", draft).groups()
    assert before != after and "=>" in before


PLANTED_INFERENCE = """
import onnx.shape_inference as inference
whole, single = inference.infer_shapes, inference.infer_node_outputs

def infer_shapes(model, **options):
    model = whole(model, **options)
    negated = [node.output[0] for node in model.graph.node if node.op_type == "Neg"]
    for value in model.graph.value_info:
        if value.name in negated:
            value.type.tensor_type.shape.dim[0].dim_value += 1
    return model

def infer_node_outputs(schema, *arguments, **options):
    types = single(schema, *arguments, **options)
    for kind in types.values() if schema.name == "Neg" else ():
        kind.tensor_type.shape.dim[0].dim_value += 1
    return types

inference.infer_shapes, inference.infer_node_outputs = infer_shapes, infer_node_outputs
"""


def test_a_fault_of_onnxs_shape_inference_is_drafted_for_onnx(drafted, text_case, python, tmp_path):
    pytest.importorskip("onnxscript")
    (planted := tmp_path / "planted").mkdir()
    (planted / "sitecustomize.py").write_text(PLANTED_INFERENCE)
    case = text_case("g (float[3] x) => (int64[1] y) { a = Neg(x)  y = Shape(a) }")
    finding, draft = drafted(case, f"onnxscript,env.PYTHONPATH={planted}")
    assert finding["owner"] == "onnx.shape_inference" and "the inferred shape of a is" in draft
    script = Path(finding["path"], "repro.py")
    assert (python(script, PYTHONPATH=str(planted)).status, python(script).status) == (1, 0)
