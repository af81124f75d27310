import json
import shlex
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

from tensorsmith.backends.compiler import compiler_of, parse_spec
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.format import format_of
from tensorsmith.execute.trial import Trial
from tensorsmith.graphgen import faults
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.files.checking import flaw
from tensorsmith.graphgen.onnx.generate import generate, parse_options
from tensorsmith.graphgen.onnx.graph import all_nodes, names_read
from tensorsmith.graphgen.onnx.mutation.validity import valid_operators
from tensorsmith.graphgen.onnx.reference.evaluate import trace
from tensorsmith.triage.blame import Culprit
from tensorsmith.triage.diagnosis import diagnose
from tensorsmith.triage.pipeline import triage
from tensorsmith.triage.reduce.reducer import reducer_for
from tensorsmith.triage.tester import Budget, Tester

X = np.float32([[1.5, -2, 3], [4, 5, -6]])
HAS_SIGMOID = (
    "import sys; sys.exit(b'Sigmoid' not in open(sys.argv[1] + '/model.onnx', 'rb').read())"
)


def ops_of(model):
    return [node.op_type for node in model.graph.node if node.op_type != "Constant"]


def reduced(case, is_interesting, workers, budget=None):
    reducer = reducer_for(case, is_interesting, Tester(workers, (), budget or Budget()))
    reducer.shrink_nodes()
    reducer.polish()
    return reducer.best


def has(op):
    return lambda case: f'"{op}"' in str(case.model.graph)


def case_of(graph, **inputs):
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["" : 21]> {graph}')
    return Case(model, (inputs,))


def test_an_edit_cannot_make_a_tensor_huge(workers):
    graph = """g (float[1, 2] x) => (float[2, 2] y) <int64[2] k = {1, 1}> {
        s = Shape(x) t = Gather(s, k) a = ReduceMax<keepdims = 0>(x) y = Expand(a, t) }"""
    reducer = reducer_for(case_of(graph, x=X[:1, :2]), bool, Tester(workers, (), Budget()))
    assert reducer.with_shape((1, 64)) and not reducer.with_shape((1, 4096))


def test_a_shape_that_is_also_an_input_keeps_its_default_in_a_larger_graph(workers):
    graph = """g (float[2, 3] x, int64[2] k) => (float[3, 2] y) <int64[2] k = {3, 2}> {
        y = Reshape(x, k) }"""
    reducer = reducer_for(case_of(graph, x=X), bool, Tester(workers, (), Budget()))
    assert next(reducer.larger()).input_names == ["x"]


def test_strings_are_never_negated_or_counted(workers):
    graph = """g (string[2] x) => (string[4] y) {
        a = StringConcat(x, x) y = Concat<axis = 0>(a, a) }"""
    case = case_of(graph, x=np.array(["cat", "dog"], object))
    with faults.collected() as noted:
        best = reduced(case, lambda each: each.node_count == 2 and has("Concat")(each), workers)
    (words,) = best.input_sets[0].values()
    assert not noted and all(isinstance(word, str) for word in words.flat)


def test_a_real_bug_is_reduced_blamed_and_ready_to_file(tensorsmith, python, div_mul, tmp_path):
    out = tmp_path / "bug"
    done = tensorsmith("reduce", div_mul, "--backend", "onnxruntime", "--out", out, "--json")
    (finding,) = done.lines
    assert done.status == 1 and finding["path"] == str(out)
    assert (finding["backend"], finding["culprit"]) == ("onnxruntime:basic", "DivMulFusion")
    assert (finding["title"], finding["nodes"]) == ("DivMulFusion: Div → Mul on int32", 2)
    assert len(ops_of(onnx.load(out / "original/model.onnx"))) == 7
    assert tensorsmith("check", out, "--backend", "onnxruntime:basic").status == 1
    assert "### Describe the issue" in (out / "issue.md").read_text()

    alone = tmp_path / "alone.py"
    alone.write_text((out / "repro.py").read_text())
    assert python(alone).status == 1
    alone.write_text(alone.read_text().replace("ORT_ENABLE_BASIC", "ORT_DISABLE_ALL"))
    assert python(alone).status == 0


def test_a_repro_reads_an_output_that_numpy_lacks(tensorsmith, python, tmp_path):
    case = Path(__file__).parents[2] / "regressions/onnxruntime/relu-before-float8-quantisation"
    assert tensorsmith("reduce", case, "--backend=onnxruntime", "--out", tmp_path / "b").status == 1
    assert python(tmp_path / "b/repro.py").status == 1


@pytest.mark.parametrize(
    ("node", "is_quantised"),
    [
        ("ConvInteger(x, x)", True),
        ("com.microsoft.QGemm(x, x)", True),
        ("If(x) <then_branch = t () => (z) { z = MatMulInteger(x, x) }>", True),
        ("Conv(x, x)", False),
    ],
)
def test_a_repro_turns_saturation_off_for_any_quantised_operator(node, is_quantised, make_case):
    case = make_case(f"g (uint8[1, 1, 1] x) => (y) {{ y = {node} }}")
    spec = parse_spec("onnxruntime")
    assert compiler_of(spec).repro_values(spec, case, (), repr)["is_quantised"] == is_quantised


def test_a_case_that_does_not_fail_is_not_reduced(tensorsmith, div_mul, tmp_path):
    done = tensorsmith(
        "reduce", div_mul, "--backend=onnxruntime:disable", "--out", tmp_path / "bug"
    )
    assert done.is_refusal("does not fail") and not (tmp_path / "bug").exists()


def test_the_users_own_test_decides(tensorsmith, python, text_case, tmp_path):
    case = text_case("g (float[4] x) => (float[4] y) { a = Abs(x)\n b = Sigmoid(a)\n y = Neg(b) }")
    command = shlex.join([sys.executable, "-c", HAS_SIGMOID])
    out = tmp_path / "a $folder"
    (finding,) = tensorsmith("reduce", case, "--test", command, "--out", out, "--json").lines
    assert finding["nodes"] == 1 and ops_of(onnx.load(out / "model.onnx")) == ["Sigmoid"]
    assert python(out / "repro.py").status == 1
    assert tensorsmith("reduce", case, "--test", "false", "--out", out).is_refusal("exits 1")


def test_hostile_names_stay_text_in_the_repro(tensorsmith, python, text_case, faulty, tmp_path):
    name = json.dumps('y"""\'); exit(7) ``` {{ x }}')
    case = text_case(f"g (float[3] x) => (float[3] {name}) {{ {name} = Neg(x) }}")
    assert (
        tensorsmith("reduce", case, "--backend", faulty("wrong"), "--out", tmp_path / "b").status
        == 1
    )
    assert python(tmp_path / "b/repro.py").status == 1
    assert python(tmp_path / "b/repro.py", FAULTY_TRIGGER="Nothing").status == 0


def test_a_tvm_pass_is_named_and_the_other_passes_are_dropped(
    tensorsmith, python, text_case, tmp_path
):
    case = text_case(
        "g (float[3, 3] x) => (float[3, 3] y) "
        "{ t = Transpose <perm = [1, 0]> (x)\n y = MatMul(x, t) }"
    )
    spec = "tvm:default,passes=FoldConstant+FuseTransposeMatmul"
    (finding,) = tensorsmith(
        "reduce", case, "--backend", spec, "--out", tmp_path / "b", "--json"
    ).lines
    assert finding["backend"] == "tvm:default,passes=FuseTransposeMatmul"
    assert finding["culprit"] == "FuseTransposeMatmul"
    repro = python(tmp_path / "b/repro.py")
    assert repro.status == 1 and "FuseTransposeMatmul" in repro.err


@pytest.mark.parametrize("index", range(12))
def test_every_candidate_is_valid_and_any_one_operator_can_be_reached(workers, index):
    case = generate(3, index, parse_options(12, None, None, None))
    wanted = ops_of(case.model)[index % case.node_count]

    def is_interesting(candidate):
        assert flaw(candidate.model) is None
        assert all(list(inputs) == candidate.input_names for inputs in candidate.input_sets)
        return wanted in ops_of(candidate.model)

    assert ops_of(reduced(case, is_interesting, workers).model) == [wanted]


def test_sizes_ranks_attributes_dtypes_and_values_all_shrink(workers, make_case):
    graph = "g (double[2, 3] x) => (double[2, 3] y) { y = LeakyRelu <alpha = 0.3> (x) }"
    best = reduced(make_case(graph, x=X.astype(np.float64)), has("LeakyRelu"), workers)
    assert not best.model.graph.node[0].attribute
    np.testing.assert_array_equal(best.input_sets[0]["x"], np.float32([1]), strict=True)


def test_a_bug_inside_a_branch_is_lifted_out(workers, make_case):
    graph = """g (bool c, float[2, 3] x) => (float[2, 3] y) {
      a = Abs(x)
      y = If (c) <then_branch = t () => (float[2, 3] p) { s = Sigmoid(a)\n p = Add(s, x) },
                  else_branch = e () => (float[2, 3] q) { q = Neg(a) }>
    }"""
    best = reduced(make_case(graph, c=np.array(True), x=X), has("Sigmoid"), workers)
    assert ops_of(best.model) == ["Sigmoid"]


def test_a_bug_inside_a_loop_is_lifted_out(workers, make_case):
    graph = """g (float[2, 3] x) => (float[2, 3] y) <int64 n = {3}> {
      a = Abs(x)
      y = Loop (n, "", x) <body = b (int64 i, bool c, float[2, 3] s) => (bool d, float[2, 3] r) {
        d = Identity(c)\n t = Sigmoid(s)\n r = Add(t, a) }>
    }"""
    assert ops_of(reduced(make_case(graph, x=X), has("Sigmoid"), workers).model) == ["Sigmoid"]


def test_a_graph_is_cut_behind_an_operator_that_the_reference_lacks(workers, make_case):
    graph = """g (float[2, 3] x) => (float[2, 3] y) {
      a = com.microsoft.Trilu(x)\n b = Sigmoid(a)\n y = Neg(b) }"""
    assert ops_of(reduced(make_case(graph, x=X), has("Sigmoid"), workers).model) == ["Sigmoid"]


@pytest.mark.parametrize(
    ("wanted", "left"),
    [
        ("Abs", ["Abs"]),
        ("Sigmoid", ["Sigmoid"]),
        ("SplitToSequence", ["SplitToSequence", "ConcatFromSequence"]),
        ("Optional", ["Optional", "OptionalGetElement"]),
    ],
)
def test_a_graph_is_cut_around_its_sequences_and_optionals(workers, make_case, wanted, left):
    graph = """g (float[2, 3] x) => (float[2, 3] y) {
      a = Abs(x)  s = SplitToSequence(a)  n = Neg(x)  t = SequenceInsert(s, n)
      u = SequenceErase(t)  b = ConcatFromSequence <axis = 0> (u)
      o = Optional(b)  c = OptionalGetElement(o)  y = Sigmoid(c) }"""
    assert ops_of(reduced(make_case(graph, x=X), has(wanted), workers).model) == left


def test_a_node_without_a_kernel_is_held_to_its_rule(make_case):
    graph = "g (float[2, 3] x) => (float y) <{}> {{ y = SoftmaxCrossEntropyLoss(x, k) }}"
    fitting, short = (graph.format(k) for k in ("int32[2] k = {1, 2}", "int32[1] k = {1}"))
    assert valid_operators(make_case(fitting, x=X)) == {"SoftmaxCrossEntropyLoss"}
    assert not valid_operators(make_case(short, x=X))


def test_a_vendor_s_untyped_result_does_not_make_a_graph_invalid(make_case):
    graph = """g (float[2, 3] x) => (int64[?] y) {
      a = com.microsoft.Gelu(x)  values, y = Unique(a) }"""
    assert flaw(make_case(graph, x=X).model) is None


def test_ctrl_c_keeps_the_best_so_far(workers):
    case, offered = generate(0, 0, parse_options(16, "Add,Abs", "float32", None)), []

    def is_interesting(candidate):
        offered.append(candidate)
        if len(offered) == 2:
            raise KeyboardInterrupt
        return True

    assert reduced(case, is_interesting, workers) is offered[0] and len(offered) == 2


def test_the_budget_bounds_the_compiles(workers, faulty):
    case = generate(0, 0, parse_options(30, "Neg,Add", "float32", None))
    tester = Tester(workers, (), Budget(compiles=3))
    found = diagnose(NUMERIC.test(Trial(case, workers), parse_spec(faulty("raises"))), tester)
    assert tester.budget.spent == 3 and "unreduced" in found.marks


def test_reduction_keeps_the_same_bug(workers, make_case):
    """A kernel's bug spoils the other output at every level, and would reduce to one node."""
    graph = """g (int64[2] x, int64[2] y, int64[2] big) => (int64[2] z, int64[1] total)
    <int64 one = {1}> { r = Div(one, x)\n z = Mul(r, y)\n total = ReduceSum(big) }"""
    case = make_case(graph, x=np.int64([2, 3]), y=np.int64([6, 6]), big=np.int64([2**53 + 1, 0]))
    trial = Trial(case, workers)
    assert NUMERIC.test(trial, parse_spec("onnxruntime:disable")).verdict.evidence.output == "total"
    found = diagnose(
        NUMERIC.test(trial, parse_spec("onnxruntime:all")), Tester(workers, (), Budget())
    )
    assert (found.culprit.name, found.result.program.node_count) == ("DivMulFusion", 2)


def test_an_error_that_follows_from_a_wrong_shape_is_traced_to_it(workers, make_case):
    graph = """g (float[1, 1, 7] x, float[1, 1, 7] w) => (float[1, 1, 7] y) {
      p = MaxPool <kernel_shape = [3], dilations = [2], auto_pad = "SAME_UPPER"> (x)
      y = Add(p, w) }"""
    row = np.arange(7, dtype=np.float32).reshape(1, 1, 7)
    hit = NUMERIC.test(
        Trial(make_case(graph, x=row, w=row), workers), parse_spec("onnxruntime:disable")
    )
    finding = triage(hit, Tester(workers, (), Budget()), []).finding
    assert (hit.verdict.kind, finding.verdict, finding.culprit) == ("error", "wrong", "MaxPool")


def test_a_repeat_is_recognised_before_it_is_reduced(workers, make_case):
    def hit(body, level):
        graph = f"g (int32[2] x, int32[2] y) => (int32[2] z) <int32 one = {{1}}> {{ {body} }}"
        case = make_case(graph, x=np.int32([2, 3]), y=np.int32([60, 90]))
        return NUMERIC.test(Trial(case, workers), parse_spec(f"onnxruntime:{level}"))

    first = triage(
        hit("r = Div(one, x)\n z = Mul(r, y)", "basic"), Tester(workers, (), Budget()), []
    )
    again = hit("a = Abs(x)\n q = Div(one, a)\n m = Mul(q, y)\n z = Sub(m, x)", "all")
    tester = Tester(workers, (), Budget())
    repeat = triage(again, tester, [first.finding])
    assert repeat.finding is first.finding and tester.budget.spent <= 3
    assert triage(again, tester, []).finding.id == first.finding.id


def same_pool(make_case, op):
    settings = 'kernel_shape = [2], dilations = [3], auto_pad = "SAME_UPPER"'
    graph = f"g (float[1, 1, 6] x) => (float[1, 1, 6] y) {{ y = {op}<{settings}>(x) }}"
    return make_case(graph, x=X.reshape(1, 1, 6))


def test_one_bug_in_three_operators_is_one_finding(workers, make_case):
    spec, pools = parse_spec("onnxruntime:disable"), ("AveragePool", "LpPool", "MaxPool")
    hits = [NUMERIC.test(Trial(same_pool(make_case, op), workers), spec) for op in pools]
    findings = [triage(hit, Tester(workers, (), Budget()), ()).finding for hit in hits]
    assert len({finding.id for finding in findings}) == 1 and findings[0].family == pools
    assert findings[2].title == "MaxPool(dilations=[3], auto_pad=SAME_UPPER)"
    repeat = triage(hits[1], tester := Tester(workers, (), Budget()), findings[2:])
    assert repeat.files is None and tester.budget.spent == 3


def test_like_operators_that_are_wrong_in_their_own_ways_stay_apart(workers, make_case, faulty):
    spec, ids = parse_spec(f"{faulty('several')},faults=Max+Min"), set()
    for op in ("Max", "Min"):
        graph = f"g (float[3] a, float[3] b) => (float[3] y) {{ y = {op}(a, b) }}"
        hit = NUMERIC.test(Trial(make_case(graph, a=X[0], b=X[1]), workers), spec)
        ids.add(triage(hit, Tester(workers, (), Budget()), ()).finding.id)
    assert len(ids) == 2


def test_a_node_that_spoils_what_another_reads_is_the_culprit(workers, make_case):
    spec, findings, one = parse_spec("onnxruntime:disable"), [], np.float16([1])
    for reader in ("Softplus(v)", 'Einsum<equation = "i,i->i">(v, b)'):
        graph = f"""g (float16[1] x, float16[1] m, float16[1] v) => (float16[1] y, float16[1] z)
          <float16[1] b = {{15360}}> {{
          z, mean, variance = BatchNormalization<training_mode = 1>(x, b, b, m, v)
          y = {reader} }}"""
        hit = NUMERIC.test(Trial(make_case(graph, x=one, m=one, v=one), workers), spec)
        findings.append(triage(hit, Tester(workers, (), Budget()), ()).finding)
    assert {(f.id, f.culprit) for f in findings} == {(findings[0].id, "BatchNormalization")}


def test_an_error_behind_a_wrong_shape_is_reported_as_that(workers, make_case):
    graph = """g (float[1, 1, 6] x, float[1, 6] u) => (float[1, 1, 6] y) <int64[1] at = {0}> {
      p = MaxPool<kernel_shape = [2], dilations = [3], auto_pad = "SAME_UPPER">(x)
      y = ScatterND(p, at, u) }"""
    case = make_case(graph, x=X.reshape(1, 1, 6), u=X.reshape(1, 6))
    hit = NUMERIC.test(Trial(case, workers), parse_spec("onnxruntime:disable"))
    finding = triage(hit, Tester(workers, (), Budget()), ()).finding
    assert (hit.verdict.kind, finding.verdict, finding.culprit) == ("error", "wrong", "MaxPool")
    smallest = diagnose(hit, Tester(workers, (), Budget())).result.program
    data, updates = (trace(smallest.model, smallest.input_sets[0])[name] for name in "pu")
    assert updates.shape == data.shape[1:]


def test_an_if_that_only_captures_is_emptied(workers, make_case):
    branch = "{0} () => (float[2, 3] {0}y) {{ {0}t = Abs(a)\n {0}y = Mul({0}t, {0}t) }}"
    graph = f"""g (float[2, 3] x, bool c) => (float[2, 3] y) {{ a = Sigmoid(x)
      y = If(c) <then_branch = {branch.format("yes")}, else_branch = {branch.format("no")}> }}"""

    def captures_a_sigmoid(case):
        nodes = {node.op_type: node for node in case.model.graph.node}
        return {"If", "Sigmoid"} <= set(nodes) and "a" in names_read(nodes["If"])

    smallest = reduced(make_case(graph, x=X, c=np.array(True)), captures_a_sigmoid, workers)
    ops = [node.op_type for node in all_nodes(smallest.model.graph)]
    assert ops == ["Sigmoid", "If", "Identity", "Identity"]


def test_a_pass_is_blamed_though_another_failure_lies_beneath_it(workers, make_case, tmp_path):
    (tmp_path / "layered.py").write_text(
        "PASSES = ('fold',)\n"
        "class prepare:\n"
        "    rewrites = PASSES\n"
        "    def __init__(self, model, disable=()): assert not disable\n"
        "    def run(self, inputs): return inputs\n"
    )
    case = make_case("g (float[2, 3] x) => (float[2, 3] y) { y = Neg(x) }", x=X)
    hit = NUMERIC.test(Trial(case, workers), parse_spec(str(tmp_path / "layered.py")))
    assert diagnose(hit, Tester(workers, (), Budget())).culprit == Culprit("fold")


def test_a_body_does_not_keep_sizes_that_its_operands_have_lost(workers, make_case):
    graph = """g (float[2, 3] x) => (float[2, 3] y) <int64 n = {2}, bool c = {1}> {
      y = Loop(n, c, x) <body = b (int64 i, bool go, float[2, 3] s) => (bool on, float[2, 3] t) {
        on = Identity(go)  t = Neg(s) }> }"""
    smallest = reduced(make_case(graph, x=X), has("Loop"), workers)
    state = smallest.model.graph.node[0].attribute[0].g.input[2].type.tensor_type.shape.dim
    assert smallest.input_sets[0]["x"].shape != X.shape and not state


def test_an_operator_s_wrong_dtype_is_another_bug_than_its_wrong_value(
    workers, make_case, tmp_path
):
    (tmp_path / "two.py").write_text(
        "class prepare:\n"
        "    def __init__(self, model): pass\n"
        "    def run(self, inputs): return [inputs[0].astype('float32')]\n"
    )
    ids = set()
    for name, x in [("float", X), ("float16", X.astype(np.float16))]:
        case = make_case(f"g ({name}[2, 3] x) => ({name}[2, 3] y) {{ y = Neg(x) }}", x=x)
        hit = NUMERIC.test(Trial(case, workers), parse_spec(str(tmp_path / "two.py")))
        ids.add(diagnose(hit, Tester(workers, (), Budget())).identity.own[0])
    assert len(ids) == 2


def test_a_candidate_whose_symbol_has_two_sizes_is_invalid(make_case):
    case = make_case("g (float[N, N] x) => (float[N, N] y) { y = Neg(x) }", x=np.ones((2, 2), "f"))
    narrow = Case(case.model, ({"x": np.ones((1, 2), "f")},))
    assert format_of(case).flaw(case) is None and "'N'" in format_of(case).flaw(narrow)


@pytest.mark.parametrize("side", ["input", "output"])
def test_an_empty_last_name_stays_only_if_the_bug_needs_it(side, make_case, workers):
    text = "g (float[2, 3] x) => (float[2, 3] y) { a = Dropout(x)  y = Neg(a) }"
    for names in ((node := (case := make_case(text, x=X)).model.graph.node[0]).input, node.output):
        names.append("")

    def has_it(case):
        return any("" in getattr(node, side) for node in case.nodes)

    (node,) = reduced(case, has_it, workers).nodes
    assert ("" in node.input, "" in node.output) == (side == "input", side == "output")


def test_a_function_that_a_bug_needs_is_among_its_conditions(workers):
    model = onnx.parser.parse_model(
        """<ir_version: 9, opset_import: ["" : 18, "own" : 1]>
        g (float[2, 3] x) => (float[2, 3] y) { y = own.F(x) }
        <domain: "own", opset_import: ["" : 18]> F (a) => (b) { b = Softmax<axis = 0>(a) }"""
    )
    reducer = reducer_for(Case(model, ({"x": X},)), bool, Tester(workers, (), Budget()))
    conditions = {each.words: each.without and each.without() for each in reducer.conditions()}
    assert "in a function" in conditions


def test_a_model_that_gives_maps_is_reduced(workers):
    model = onnx.parser.parse_model(
        """<ir_version: 9, opset_import: ["" : 18, "ai.onnx.ml" : 3]>
        g (float[2, 3] x) => (seq(map(int64, float)) y) {
            a = Neg(x)  b = Relu(a)  y = ai.onnx.ml.ZipMap<classlabels_int64s = [5, 6, 7]>(b) }"""
    )
    smaller = reduced(Case(model, ({"x": X},)), has("ZipMap"), workers).model
    assert ops_of(smaller) == ["ZipMap"] and smaller.graph.output[0] == model.graph.output[0]


def test_constant_strings_are_edited_like_numbers(make_case, workers):
    case = make_case(
        """g (bool[2, 2] c) => (string[2, 2] y) <string[2, 2] a = {"", "b", "c", "d"},
        string[2, 2] b = {"e", "f", "g", "h"}> { t = Identity(a)  y = Where(c, t, b) }""",
        c=np.eye(2, dtype=bool),
    )
    reducer = reducer_for(case, bool, Tester(workers, (), Budget()))
    assert [*filter(None, (each.without() for each in reducer.conditions() if each.without))]
    smaller = reduced(case, lambda its: has("Where")(its) and "object" in its.dtypes, workers)
    assert ops_of(smaller.model) == ["Where"] and not flaw(smaller.model)
