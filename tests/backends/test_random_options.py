"""A test's random options keep the graph's meaning, and really reach the compiler."""

import shutil
from importlib.util import find_spec
from random import Random

import numpy as np
import psutil
import pytest

import tensorsmith
from tensorsmith.backends.compiler import compiler_of, parse_spec
from tensorsmith.backends.onnxruntime import values as ort_values
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.torch import options
from tensorsmith.backends.torch.translation import SPELLINGS, translate
from tensorsmith.backends.tvm import passes as tvm_passes
from tensorsmith.backends.worker.wire import Tensor
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.trial import Trial
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.oracles.verdict import Kind

needs_tvm = pytest.mark.skipif(not find_spec("tvm"), reason="tvm is not installed")
needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="torch is not installed")
LAYER = """(float[2, 4, 6] x, float[6, 6] w) => (float[2, 2, 6] y, float[2, 4, 6] s)
    <float two = {2}, float[1] one = {1}, int64[2] rows = {0, 2},
     int64[1] first = {1}, int64[1] end = {4}>
    { m = MatMul(x, w) d = Mul(m, two) a = Sub(one, d) r = Relu(a) e = Add(r, a)
      s = Softmax(e) t = Slice(e, first, end, first) y = Gather <axis = 1> (t, rows) }"""


@pytest.fixture(scope="module")
def layer(make_case):
    random = np.random.default_rng(0)
    return make_case(LAYER, [random.normal(size=(2, 4, 6)), random.normal(size=(6, 6))])


def randomised(spec, seed, case, workers):
    return compiler_of(spec).options.drawn(spec, workers.describe(spec), Random(seed), case)


def passing(case, spec, workers):
    result = NUMERIC.test(Trial(case, workers), spec)
    assert result.verdict.kind is Kind.OK, (str(spec), result.verdict)
    return result.outcome


def test_onnxruntime_s_random_options_cover_its_settings_and_keep_the_user_s(workers, layer):
    spec = parse_spec("onnxruntime:all,option.enable_mem_pattern=true")
    drawn = {randomised(spec, seed, layer, workers) for seed in range(200)}
    assert {each.get("option.enable_mem_pattern") for each in drawn} == {"true"}
    assert {each.get("reload") for each in drawn} == {None, "onnx", "ort"}
    for each in drawn:
        passing(layer, each, workers)


def test_binding_to_a_device_gives_each_call_its_own_outputs(negation):
    """The CUDA path, with the CPU as its device."""
    import onnxruntime

    session = onnxruntime.InferenceSession(negation.serialized)
    run = ort_values.on_a_device(session, ["x"], "cpu", 0)
    given = [ort_values.to_ort_value(onnxruntime, Tensor.of(s["x"])) for s in negation.input_sets]
    outputs = [run([value])[0] for value in given]
    assert [ort_values.from_ort_value(y).data.tolist() for y in outputs] == [[-1, 2], [-3, -4]]


@needs_tvm
def test_tvm_s_random_options_are_valid_and_can_be_replayed(workers, layer):
    spec = parse_spec("tvm:random")
    for seed in range(6):
        drawn = randomised(spec, seed, layer, workers)
        assert parse_spec(str(drawn)) == drawn == randomised(spec, seed, layer, workers)
        passing(layer, drawn, workers)
    sequences = [randomised(spec, seed, layer, workers).listed("passes") for seed in range(50)]
    assert set(tvm_passes.IN_ANY_ORDER) < {name for names in sequences for name in names}
    assert not any(tvm_passes.IN_PLACE in names[:-1] for names in sequences)


@needs_tvm
def test_fusion_is_never_left_without_the_passes_that_it_needs():
    tvm = compiler_of(parse_spec("tvm"))
    valid = ["LegalizeOps", "ConvertLayout", "LegalizeOps+AnnotateTIROpPattern+FuseOps"]
    specs = [*valid, "ConvertLayout+FuseOps+FuseTIR", "LegalizeOps+FuseTIR"]
    assert [p for p in specs if tvm.options.is_in_order(parse_spec(f"tvm,passes={p}"))] == valid


def test_every_kind_of_schedule_step_takes_effect(workers, layer):
    steps = "inline.2+split.0.0.2+reorder.0.2.3+fuse.0.2+vectorize.0+unroll.0.1+parallel.0.2"
    spec = parse_spec(f"tvm:o0,schedule={steps}")
    rewrites = passing(layer, spec, workers).rewrites
    primitives = set(tvm_passes.STEPS) - {"dlight", "metaschedule"}  # test_relax.py has these
    assert set(map(tvm_passes.step_name, primitives)) <= set(rewrites)
    assert "tirx.VectorizeLoop" in rewrites
    without = passing(layer, spec.without_passes(["schedule.vectorize"]), workers)
    assert "tirx.VectorizeLoop" not in without.rewrites
    with pytest.raises(BadInput, match="not a schedule step"):
        workers.describe(parse_spec("tvm,schedule=split.0.import os"))


@needs_tvm
def test_a_draw_goes_on_without_a_pass_that_raised(workers, make_case):
    graph = (
        "(float[2, 2] x) => (float[2, 2] y) { t = Transpose <perm = [1, 0]> (x) y = MatMul(x, t) }"
    )
    case, spec = make_case(graph, [[[1, 2], [3, 4]]]), parse_spec("tvm:random")
    drawn = parse_spec("tvm:o0,passes=FuseTransposeMatmul+FoldConstant")
    second = compiler_of(spec).options.second_try(spec, drawn, workers.run(case, drawn))
    assert str(second) == "tvm:o0,passes=FoldConstant"
    assert (
        compiler_of(spec).options.second_try(spec, second, passing(case, second, workers)) is None
    )


@needs_tvm
@pytest.mark.parametrize(
    ("mode", "results", "status"), [(0, "y", "ran"), (1, "y, m, v", "refused")]
)
def test_a_pass_for_inference_gets_no_graph_that_trains(workers, make_case, mode, results, status):
    graph = f"""(float[2, 1] x, float[1] c) => (float[2, 1] y) {{
      {results} = BatchNormalization<training_mode = {mode}>(x, c, c, c, c) }}"""
    case = make_case(graph, [[[1], [2]], [1]])
    spec = parse_spec("tvm:o0,passes=DecomposeOpsForInference")
    assert workers.run(case, spec).status == status


def test_gpu_schedules_run_on_the_cpu(workers, layer):
    outcome = passing(layer, parse_spec("tvm:gpu-schedule"), workers)
    assert {"FuseTIR", "ApplyDefaultSchedule"} <= set(outcome.rewrites)


@needs_tvm
@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")
def test_cuda_is_generated_and_given_to_nvcc(workers, layer):
    assert workers.run(layer, parse_spec("tvm:cuda-codegen")).status is Status.COMPILED
    with pytest.raises(BadInput, match=r"nvcc: .*11"):  # and so no finding
        workers.run(layer, parse_spec("tvm:cuda-codegen,arch=sm_11"))


@needs_tvm
def test_a_fresh_tvm_worker_is_a_fork_that_replaces_the_last(workers, make_case, harmless):
    def tvm_processes():
        children = psutil.Process().children(recursive=True)
        return {p for p in children if any("libtvm" in m.path for m in p.memory_maps())}

    spec = parse_spec("tvm:o0")
    workers.run(harmless, spec)
    before = tvm_processes()
    passing(harmless, spec, workers)
    overflow = "(int32[1] x, int32[1] d) => (int32[1] y) { y = Div(x, d) }"
    crash = workers.run(make_case(overflow, [[1], [0]]), spec)
    assert (crash.status, crash.stage, crash.message) == (Status.CRASH, "run", "killed by SIGFPE")
    assert workers.run(harmless, spec, fresh=True).status is Status.RAN
    assert len(before - tvm_processes()) == 1 and before & tvm_processes()


@needs_torch
@pytest.mark.parametrize("trait", SPELLINGS[1:])
def test_each_spelling_is_another_program_with_the_same_meaning(trait, workers, layer):
    assert translate(layer.model, [trait]).source != translate(layer.model).source
    passing(layer, parse_spec(f"torch:eager,spelling={trait}"), workers)


@needs_torch
def test_the_spellings_that_check_tries_hold_every_trait_and_compile(workers, layer):
    attempts = options.OPTIONS.attempts(
        spec := parse_spec("torch:aot_eager"), workers.describe(spec), layer
    )
    assert {trait for each in attempts for trait in each.listed("spelling")} == set(SPELLINGS[1:])
    for each in attempts:
        passing(layer, each, workers)


@needs_torch
def test_a_graph_s_gradients_are_judged_as_a_program_s(workers, layer, make_case):
    spec = parse_spec("torch:aot_eager,grad=true")
    passing(layer, spec, workers)
    integers = make_case("(int32 x) => (int32 y) { y = Neg(x) }", [1])
    assert NUMERIC.test(Trial(integers, workers), spec).verdict.kind == "unsupported"
    large = make_case("(float[20000] x) => (float[20000] y) { y = Tanh(x) }", [[0.5] * 20000])
    passing(large, spec, workers)


WRONG_GRADIENT = """
import torch._inductor.decomposition

table = torch._inductor.decomposition.decompositions
table[torch.ops.aten.tanh_backward.default] = lambda grad, y: grad * (1 - y) * float("nan")
"""


@needs_torch
@pytest.mark.slow
def test_a_graph_s_wrong_gradient_has_a_repro_that_shows_it(make_case, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WRONG_GRADIENT)
    case = make_case("(float[2] x) => (float[2] y) { y = Tanh(x) }", [[0.5, 1]])
    spec = f"torch:inductor,grad=true,spelling=literals,env.PYTHONPATH={tmp_path}"
    finding = tensorsmith.reduce(case, spec, tmp_path / "bug")
    assert finding.verdict == "wrong" and "gradient of" in finding.symptom
    assert "torch.autograd.grad(" in (finding.path / "repro.py").read_text()
