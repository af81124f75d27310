"""Relax programs: their reference, their generator, and their way through TVM and triage."""

from contextlib import suppress
from random import Random

import numpy as np
import pytest

from benchmarks.repros import run_alone, shows_its_bug
from tensorsmith.backends.compiler import parse_spec
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.trial import Trial
from tensorsmith.graphgen.disk import write_files
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.graphgen.relax.generate import generate
from tensorsmith.graphgen.relax.mutate import MUTATIONS, mutated
from tensorsmith.graphgen.relax.program import RelaxProgram
from tensorsmith.graphgen.relax.registry import operators
from tensorsmith.graphgen.relax.syntax import InvalidRelax, parse_module
from tensorsmith.graphgen.relax.writing import module_text
from tensorsmith.oracles.numeric.oracle import Oracle
from tensorsmith.triage.reduce.reducer import reducer_for
from tensorsmith.triage.tester import Budget, Tester

SOURCE = """@I.ir_module
class Module:
    @T.prim_func(private=True, s_tir=True)
    def sums(a: T.Buffer((2, 3), "float32"), out: T.Buffer((3,), "float32")):
        for i0, i1 in T.grid(3, 2):
            with T.sblock("out"):
                a0, a1 = T.axis.remap("SR", [i0, i1])
                with T.init():
                    out[a0] = 0
                out[a0] = out[a0] + a[a1, (a0 + 1) % 3]

    @R.function(private=True)
    def both(p: R.Tensor(("n", 3), "float32")):
        q = R.flip(p, 0)
        return (q, p)

    @R.function
    def main(x: R.Tensor(("n", 3), "float32"), w: R.Tensor((2, 3), "float32")):
        n = T.int64()
        with R.dataflow():
            pair = Module.both(x)
            flipped = pair[0]
            bias = R.call_tir(Module.sums, (w,), R.Tensor((3,), "float32"))
            added = R.add(flipped, bias)
            flat = R.reshape(added, (n * 3,))
            y = {}
            shape = R.shape_of(x)
            R.output(y, shape)
        return (y, (shape,))
"""
X = np.arange(6, dtype=np.float32).reshape(2, 3)


def program(last="R.nn.relu(flat)"):
    return RelaxProgram.of(
        parse_module(SOURCE.format(last)), ({"x": X, "w": X}, {"x": X[:1], "w": X})
    )


def saved(folder, made):
    write_files(folder, made.files())
    return folder


def test_the_reference_reads_kernels_functions_tuples_and_symbols():
    (y, shape), (other, _) = (Oracle(case).expected[0] for case in program().meanings)
    assert y.tolist() == [8, 11, 8, 5, 8, 5] and shape.tolist() == [2, 3]
    assert other.tolist() == [5, 8, 5]


def test_programs_depend_on_their_seed_alone_and_read_back_as_they_are():
    for index in range(40):
        made, again = (generate(1, index, GraphOptions()) for _ in range(2))
        assert made.pack() == again.pack() and module_text(made.module) == made.source
        assert all(
            Oracle(case).has_reference for case in RelaxProgram.unpack(*made.pack()).meanings
        )


def test_every_rule_makes_a_program():
    for name in (name for name, entry in operators().items() if entry.make):
        made = generate(1, 0, GraphOptions(nodes=1, ops=(name,)))
        assert name in {operation.op for operation in made.operations}


def test_tvm_agrees_with_the_reference_but_for_its_known_bugs(workers):
    spec = parse_spec("tvm:o0,asserts=on-failure")
    # The first four have bugs in regressions/tvm, and the last is refused in float64.
    known = {"meshgrid", "nn.batch_norm", "nn.layer_norm", "nn.pixel_shuffle", "nn.instance_norm"}
    made = (generate(3, index, GraphOptions(nodes=4)) for index in range(50))
    sound = [each for each in made if known.isdisjoint(o.op for o in each.operations)]
    verdicts = {NUMERIC.test(Trial(each, workers), spec).verdict.kind for each in sound}
    assert len(sound) >= 35 and verdicts == {"ok"}


@pytest.mark.parametrize(
    "keys",
    ["mcpu=native", "schedule=dlight", "schedule=metaschedule.3", "passes=InlinePrivateFunctions"],
)
def test_an_option_takes_effect_and_keeps_the_result(keys, workers):
    result = NUMERIC.test(
        Trial(program("R.nn.softmax(added)"), workers), parse_spec(f"tvm:default,{keys}")
    )
    key, _, value = keys.partition("=")
    assert result.verdict.kind == "ok"
    assert key == "mcpu" or value.partition(".")[0] in " ".join(result.outcome.rewrites)


def test_an_unknown_processor_is_refused(tensorsmith, tmp_path):
    done = tensorsmith("check", saved(tmp_path, program()), "--backend=tvm,mcpu=skylate")
    assert done.is_refusal("Did you mean skylake?")


def test_a_bug_is_reduced_to_its_operator_and_its_repro_has_no_onnx(tensorsmith, tmp_path):
    case = saved(tmp_path / "case", program('R.eye_like(added, dtype="float16")'))
    done = tensorsmith("reduce", case, "--backend=tvm:default", "--out", tmp_path / "bug", "--json")
    assert (done.lines[0]["culprit"], done.lines[0]["nodes"]) == ("eye_like", 1)
    assert "onnx" not in (tmp_path / "bug/repro.py").read_text()
    assert shows_its_bug(tmp_path / "bug/repro.py")
    assert tensorsmith("check", tmp_path / "bug").status == 1
    script = tmp_path / "bug/repro.py"
    script.write_text(script.read_text().replace("R.eye_like", "R.newer_than_this_build"))
    done = run_alone(script)
    assert done.returncode == 125 and "newer_than_this_build" in done.stderr


@pytest.mark.parametrize(
    ("last", "words"),
    [
        ("R.nn.unheard_of(flat)", "unheard_of"),
        ("__import__('os').abort()", "TVM does not accept the module"),
        ("(", "it is not Python"),
    ],
)
def test_a_module_that_cannot_be_judged_is_bad_input(last, words, tensorsmith, tmp_path):
    case = saved(tmp_path, RelaxProgram(SOURCE.format(last), program().input_sets))
    assert tensorsmith("check", case, "--backend=tvm").is_refusal(words)


def test_a_module_is_also_a_case_by_its_file(tensorsmith, tmp_path):
    file = saved(tmp_path, program()) / "module.py"
    assert tensorsmith("check", file, "--backend=tvm:o0").status == 0


def test_generate_writes_cases_that_check_reads(tensorsmith, tmp_path):
    flags = ["--format=relax", "--count=2", "--seed=1", "--ops=add,exp", "--out", tmp_path]
    assert tensorsmith("generate", *flags).status == tensorsmith("generate", *flags).status == 0
    assert tensorsmith("check", tmp_path, "--backend=tvm:o0").status == 0


def test_every_mutation_gives_programs_that_tvm_accepts_as_it_does_their_parents(workers):
    spec, options, mutants = parse_spec("tvm:o0"), GraphOptions(nodes=4), {}
    for index in range(120):
        parent = generate(5, index, options, structures=0.5)
        with suppress(InvalidRelax):
            child, name = mutated(parent, Random(index), options)
            mutants.setdefault(name, (parent, child))
    assert set(mutants) == {mutation.__name__ for mutation in MUTATIONS}
    for name, pair in mutants.items():
        assert pair[0].source != pair[1].source
        before, after = (NUMERIC.test(Trial(each, workers), spec).verdict.kind for each in pair)
        assert after == before, name


def test_a_trigger_is_the_keyword_that_a_failure_needs(workers):
    made = program("R.sum(added, axis=[0], keepdims=True)")
    (variants,) = reducer_for(made, bool, Tester(workers, (), Budget())).variants(False, True)
    edited = {each.words.replace("{}", each.op): each.make() for each in variants}
    assert "keepdims" not in edited["sum has no keepdims"].source
