"""A finding is ranked by what it does at default settings, and at ordinary sizes and dtypes."""

from dataclasses import replace
from pathlib import Path

import pytest

from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.retest_specs import at_its_defaults
from tensorsmith.execute.cases import read_program
from tensorsmith.finding import Finding, finding_in
from tensorsmith.formats.onnx.corners import corners
from tensorsmith.graphgen.onnx.derived.grow import ORDINARY, larger_shapes, most_elements
from tensorsmith.harm import Condition, Harm, Retest
from tensorsmith.regress.suite import Suite
from tensorsmith.severity import severity_of
from tensorsmith.triage.standalone.reduction import Reduction

SUITE = Suite(Path(__file__).parents[2] / "regressions")
WRONG = Finding("0" * 10, "onnxruntime", "onnxruntime:basic", "wrong", "Abs", "Abs", 1, "y is 3")


@pytest.fixture
def reduced(workers, tmp_path):
    def reduce(name):
        entry = SUITE.entry(SUITE.folder / name)
        Reduction(read_program(entry.folder), entry.records[0].backend, tmp_path, workers).run()
        return finding_in(tmp_path)

    return reduce


@pytest.mark.parametrize(
    ("name", "severity", "reason"),
    [
        ("slice-removed-though-it-drops-elements", "high", "gross error at default settings"),
        ("quantised-split-with-two-readers", "high", "gross error at default settings"),
        ("layernorm-with-swapped-sub", "medium", "it needs a near miss"),
        ("blocked-quantisation-of-one-block", "low", "it passes at ordinary sizes"),
        ("relu-clip-other-dtypes", "low", "it needs float64"),
    ],
)
def test_a_real_bug_is_ranked_by_its_harm(reduced, name, severity, reason):
    ranked, words = severity_of(reduced(f"onnxruntime/{name}"))
    assert ranked == severity and reason in words


def test_a_heap_corruption_that_reduction_hid_is_found(reduced):
    finding = reduced("openvino/gru-last-state-rank")
    assert finding.verdict == "wrong"
    assert severity_of(finding) == ("high", "it corrupts memory at ordinary sizes")


def test_an_error_that_is_silent_on_square_data_is_high(reduced):
    finding = reduced("openvino/quantise-along-height-after-conv")
    assert finding.verdict == "error"
    assert severity_of(finding) == ("high", "a silent, gross error at ordinary sizes")


def test_a_bug_that_default_settings_avoid_is_a_step_lower(reduced):
    finding = reduced("openvino/int8-division-rounds")
    assert severity_of(replace(finding, corners=())) == ("medium", "it passes at default settings")


@pytest.mark.parametrize(
    ("spec", "default"),
    [
        ("tvm:zero,llvm=0,passes=FoldConstant,env.A=b", "tvm:default,env.A=b"),
        ("torch:aot_eager,option.freezing=true,grad=true", "torch:inductor,grad=true"),
        ("iree:O3,name=mine", "iree:O0,name=mine"),
    ],
)
def test_the_defaults_are_those_of_the_same_build(spec, default):
    assert str(at_its_defaults(parse_spec(spec))) == default


def test_a_rare_dtype_counts_only_until_a_common_one_shows_the_bug():
    rare = replace(WRONG, dtypes=("float64",))
    assert severity_of(rare) == ("medium", "it has been seen only with float64")
    assert severity_of(replace(rare, retests=(Retest(Condition.DTYPES, Harm.WRONG),)))[0] == "high"


def test_a_finding_that_was_stored_without_corners_keeps_its_rank():
    stored = replace(WRONG, title="Abs on empty float32").to_json()
    del stored["corners"], stored["retests"]
    assert severity_of(Finding.from_json(stored)) == ("medium", "it needs an empty tensor")


@pytest.mark.parametrize(
    ("name", "needs"),
    [
        ("onnxruntime/expand-to-empty-removed", "an empty tensor"),
        ("onnxruntime/lrn-running-sum-cancels", "an input that is huge"),
        ("onnxruntime/center-crop-pad-int32-shape", "CenterCropPad, which exporters seldom"),
        ("onnxruntime/resize-to-the-same-size-ignores-roi", "tf_crop_and_resize, which"),
        ("onnxruntime/gelu-constant-of-higher-rank", "a constant that broadcasts"),
        ("iree/abs-of-unsigned", "Abs on uint8"),
    ],
)
def test_a_corner_is_named(name, needs):
    first, *_ = corners(read_program(SUITE.folder / name), (), ())
    assert first.startswith(needs)


@pytest.mark.parametrize("name", ["slice-with-fed-steps", "split-with-fed-sizes"])
def test_what_the_reducer_could_not_remove_is_no_corner(name):
    assert not corners(read_program(SUITE.folder / "onnxslim" / name), (), ())


def test_a_bug_that_needs_one_short_axis_is_still_seen_at_ordinary_sizes(reduced):
    assert severity_of(reduced("openvino/conv-1x1-with-stride-and-pads"))[0] == "high"


def test_a_grown_graph_keeps_its_settings_and_has_varied_inputs():
    case = read_program(SUITE.folder / "openvino/conv-1x1-with-stride-and-pads")
    larger = next(larger_shapes(case))
    assert most_elements(larger) >= ORDINARY > most_elements(case)
    assert larger.model.graph.node[-1].attribute == case.model.graph.node[-1].attribute
    assert all(len(set(x.flat)) > x.size / 2 for x in larger.input_sets[0].values())
