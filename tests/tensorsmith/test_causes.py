"""Suspects, titles, and findings that have one cause."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest

from benchmarks.planted.overlay import overlay, planted_in
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.cause import Cause
from tensorsmith.formats.torch.program import TorchProgram
from tensorsmith.triage.reduce.reducer import reducer_for
from tensorsmith.triage.suspects.stack import native_places
from tensorsmith.triage.tester import Budget, Tester

SUITE = Path(__file__).parents[2] / "regressions/onnxruntime"
HEADER = '<ir_version: 8, opset_import: ["" : 13]>\n'
GRAPHS = {
    "concat": "g (float[2,2] x, float[2,2] z) => (float[2,4] y) { y = Concat<axis=-1>(x, z) }",
    "flatten": "g (float[2,3,2] x) => (float[6,2] y) { y = Flatten<axis=-1>(x) }",
    "neg": "g (float[2] x) => (float[2] y) { y = Neg(x) }",
    "transpose": "g (float[2,3] x) => (float[3,2] y) { y = Transpose<perm=[1,0]>(x) }",
}


@pytest.fixture
def command(tensorsmith, tmp_path):
    for name, graph in GRAPHS.items():
        (tmp_path / f"{name}.onnxtxt").write_text(HEADER + graph)
    return lambda *arguments: tensorsmith(*arguments, cwd=tmp_path)


@pytest.fixture
def fuzz(command, faulty):
    def run(out, faults, names, *flags):
        corpus = [f"--corpus={name}.onnxtxt" for name in names]
        backend = f"--backend={faulty('kernels')},env.FAULTS={faults}"
        common = (
            "--strategies=seed",
            f"--tests={1 if len(names) == 1 else 20}",
            "--jobs=1",
            "--seed=0",
            "--json",
        )
        return command("fuzz", backend, *corpus, *common, *flags, "--out", out)

    return run


@pytest.mark.parametrize(
    ("fault", "graph", "function", "source"),
    [("neg", "neg", "neg", "return x"), ("perm", "transpose", "transpose", "perm[at + 1]")],
)
def test_reduce_names_the_faulty_line(fault, graph, function, source, command, faulty, tmp_path):
    backend = f"--backend={faulty('kernels')},env.FAULTS={fault}"
    (finding,) = command("reduce", f"{graph}.onnxtxt", backend, "--out=out", "--json").lines
    first = finding["suspects"][0]
    assert (first["file"], first["function"]) == ("kernels.py", function)
    assert source in Path(faulty("kernels")).read_text().splitlines()[first["line"] - 1]
    assert source in (tmp_path / "out/issue.md").read_text()


def test_a_silent_fault_in_a_real_compiler_is_the_first_suspect(command, tmp_path):
    (fault,) = (each for each in planted_in("silent") if each.name == "transposes")
    backend = f"--backend=onnxscript,env.PYTHONPATH={overlay(tmp_path / 'overlay', [fault])}"
    (finding,) = command(
        "reduce", fault.write_program(tmp_path), backend, "--out=out", "--json"
    ).lines
    first = finding["suspects"][0]
    assert (first["file"], first["function"]) == (fault.file, fault.function)


def test_a_message_names_its_place_without_the_folders_that_built_it():
    message = "FAIL : /w/1/s/onnxruntime/core/pad.cc:31 virtual Status ort::Pad::Compute(int) bad"
    (place,) = native_places(Outcome(Status.ERROR, message=message), "onnxruntime")
    assert (place.file, place.line, place.function) == (
        "onnxruntime/core/pad.cc",
        31,
        "ort::Pad::Compute",
    )


@pytest.mark.parametrize(
    ("case", "title", "suspects"),
    [
        ("center-crop-pad-int32-shape", "CenterCropPad(int32 shape)", None),
        ("qlinear-add-without-zero-point", "QLinearAdd(no A_zero_point) on uint8", None),
        (
            "gather-of-range-to-slice",
            "GatherToSliceFusion: Range(non-constant limit)",
            ["GatherToSliceFusion"],
        ),
    ],
)
def test_a_title_says_what_the_bug_needs(case, title, suspects, command):
    (finding,) = command("reduce", SUITE / case, "--backend=onnxruntime", "--out=o", "--json").lines
    assert finding["title"].startswith(title)
    assert suspects in (None, [each["function"] for each in finding["suspects"]])


def test_one_helpers_fault_is_one_finding_and_another_kernels_is_not(fuzz, command, tmp_path):
    findings = fuzz("all", "axis+neg", ["concat", "flatten", "neg"]).lines
    (shared,) = (each for each in findings if each["variants"])
    assert len(findings) == 2 == command("status", "all", "--json").lines[0]["findings"]
    (variant,) = shared["variants"]
    assert {shared["title"][:6], variant["title"][:6]} == {"Concat", "Flatte"}
    assert variant["title"] in Path(shared["path"], "issue.md").read_text()
    assert json.loads(Path(shared["path"], "finding.json").read_text())["variants"] == [variant]
    command("findings", "all", "--fixed", variant["id"])
    assert [each["culprit"] for each in command("findings", "all", "--json").lines] == ["Neg"]


def test_two_campaigns_agree_on_a_bug_that_they_meet_in_other_forms(fuzz, command):
    (first,), _ = fuzz("a", "axis", ["concat"]).lines, fuzz("b", "axis", ["flatten"])
    assert command("merge", "a", "b", "--out=both", "--json").lines[0]["findings"] == 1
    command("findings", "a", "--save-known=known.txt", "--ignore", first["id"])
    assert fuzz("known", "axis", ["flatten"], "--known=known.txt").status == 0
    assert command("merge", "b", "--out=a", "--json").lines[0]["findings"] == 0


def test_an_ignored_bug_covers_a_variant_on_its_own_build_only(fuzz, command):
    for out, later, status in (("same", "axis", 0), ("other", "axis+perm", 1)):
        (first,) = fuzz(out, "axis", ["concat"]).lines
        command("findings", out, f"--save-known={out}.txt", "--ignore", first["id"])
        assert fuzz(out, later, ["flatten"], "--tests=2").status == status
    assert fuzz("new", "axis+perm", ["flatten"], "--known=other.txt").status == 1


def test_an_experiment_that_tells_two_findings_apart_outweighs_their_suspect():
    edits, place = (("Pad", "{} has no mode"),), ("f.py:pad", "f.py:7", ("f.py:7",))
    cause = Cause("", ("Fold",), edits, ("Pad",), (), {}, (), *place)
    assert cause.is_one_with(replace(cause, edits=(), operators=("Pad", "Conv")))
    assert not cause.is_one_with(replace(cause, edits=(("Pad", "{} has no axes"),)))
    narrow, wide = (replace(cause, needs={"Pad.dtype": (name,)}) for name in ("int8", "float16"))
    assert not narrow.is_one_with(wide)
    bare = replace(cause, passes=(), edits=())
    assert not bare.is_one_with(replace(bare, operators=("Neg",)))


def test_errors_that_need_the_same_trait_of_a_file_are_one_cause(tensorsmith, tmp_path):
    """ONNX Runtime infers shapes before it has read the weights."""
    flags = "--backend=onnxruntime:disable", "--strategies=seed", "--tests=1", "--jobs=1"
    for op, shape in (shapes := {"Reshape": "3, 2", "Tile": "6, 6"}).items():
        graph = f"g (float[2, 3] x) => (float[{shape}] y) {{ y = {op}(x, k) }}"
        model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : 18]> {graph}')
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.array([3, 2]), "k"))
        onnx.save(
            model, path := tmp_path / f"{op}.onnx", save_as_external_data=True, size_threshold=0
        )
        assert tensorsmith("fuzz", *flags, "--corpus", path, "--out", tmp_path / op).status == 1
    tensorsmith("merge", *(tmp_path / op for op in shapes), "--out", tmp_path / "both")
    (finding,) = tensorsmith("findings", tmp_path / "both", "--json").lines
    assert len(finding["variants"]) == 1 and "external weights" in finding["title"]


def test_a_trait_of_a_file_joins_no_other_pass_and_no_failure_without_it():
    cause = Cause("", operators=("Tile",), frames=("a.py:f",), file_traits=("minus one",))
    other = replace(cause, operators=("Conv",), frames=("b.py:g",))
    assert cause.is_one_with(other)
    assert not cause.is_one_with(replace(other, passes=("Fold",)))
    assert not cause.is_one_with(replace(other, file_traits=()))


def test_a_program_about_python_has_no_dtype_in_its_title(workers):
    body = "def forward(x):\n    return [*x]\ndef inputs():\n    return ({1},)"
    program = TorchProgram(f'"""A program about Python."""\n{body}')
    assert program.operations
    assert not [*reducer_for(program, bool, Tester(workers, (), Budget())).conditions()]
