"""Dating a bug, and repros that `git bisect run` can use."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tensorsmith.bisect.search import Bracket, bisect

SUITE = Path(__file__).parents[2] / "regressions/onnxruntime"
NEGATION = "g (float[3] x) => (float[3] y) { y = Neg(x) }"
IN_A_LOOP = """
g (float[1, 1] x) => (float[4, 3, 1] y) <int64 n = {4}> {
  last, y = Loop(n, "", x) <body =
      b (int64 i, bool go, float[] v) => (bool on, float[] w, float[] z) {
    size = Constant <value = int32[1] {3}> ()
    w = Sin(v)
    on = Identity(go)
    z = CenterCropPad <axes = [-2]> (w, size)
  }>
}"""


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.tuples(*[st.integers(0, 6)] * 3), st.sets(st.integers(0, 17)))
def test_the_search_finds_both_ends_of_a_bug_around_builds_that_are_skipped(lengths, skipped):
    states = [False] * lengths[0] + [True] * lengths[1] + [False] * (lengths[2] + 1)
    states = [None if place in skipped else state for place, state in enumerate(states)]
    bad = [place for place, state in enumerate(states) if state]
    good = [place for place, state in enumerate(states) if state is False]
    expected = Bracket()
    if bad:
        before, after = [p for p in good if p < bad[0]], [p for p in good if p > bad[0]]
        expected = Bracket(max(before, default=None), bad[0], bad[-1], min(after, default=None))
    assert bisect(len(states), states.__getitem__) == expected


@pytest.fixture
def build(tmp_path, faulty):
    """A back end of this version, which behaves as one of the faulty ones."""

    def write(version, like):
        (folder := tmp_path / version).mkdir()
        tests = Path(faulty(like)).parent
        (folder / "mine.py").write_text(
            f"import sys\nsys.path.append({str(tests)!r})\nfrom {like} import prepare\n"
            f"__version__ = {version!r}\n"
        )
        return f"--backend={folder}/mine.py"

    return write


def test_the_first_bad_build_is_named_in_the_draft(tensorsmith, text_case, build, tmp_path):
    kinds = {"1.0": "correct", "1.1": "correct", "1.2": "refuses", "1.3": "wrong", "1.4": "wrong"}
    builds, out = [build(*pair) for pair in kinds.items()], tmp_path / "bug"
    tensorsmith("reduce", text_case(NEGATION), builds[-1], "--out", out)
    for _ in range(2):
        done = tensorsmith("bisect", out, *builds, "--json")
    assert done.status == 1
    assert (done.lines[0]["last_good"], done.lines[0]["first_bad"]) == ("1.1", "1.3")
    assert (out / "issue.md").read_text().count("Since when: first seen in 1.3 (1.1 is good)") == 1
    assert "1.3" in json.loads((out / "finding.json").read_text())["since"]


def test_builds_without_the_bug_are_clean_and_those_that_cannot_run_it_are_not(
    tensorsmith, text_case, build
):
    case, old, new = text_case(NEGATION), build("1", "refuses"), build("2", "refuses")
    clean = tensorsmith("bisect", case, old, build("3", "correct"), "--json")
    assert (clean.status, clean.lines[0]["first_bad"]) == (0, None)
    assert tensorsmith("bisect", case, old, new).status == 2
    assert tensorsmith("bisect", case, new).is_refusal("--releases")
    assert tensorsmith("bisect", case, new, "--releases").is_refusal("built-in")


@pytest.mark.parametrize(
    "name", ["div-mul-on-integers", "relu-clip-other-dtypes", "fused-where-with-fed-zero-point"]
)
def test_a_repro_is_short_and_exits_125_on_a_broken_build(tensorsmith, python, tmp_path, name):
    tensorsmith("reduce", SUITE / name, "--backend=onnxruntime", "--out", tmp_path / "bug")
    script = tmp_path / "bug/repro.py"
    assert len(script.read_text().splitlines()) <= 40 and '"" : 13' in script.read_text()
    assert python(script).status == 1
    (tmp_path / "onnxruntime.py").write_text("raise ImportError('half built')")
    assert python(script, PYTHONPATH=str(tmp_path)).status == 125


def test_a_bug_is_lifted_out_of_its_loop(tensorsmith, text_case, tmp_path):
    flags = ("--backend=onnxruntime", "--out", tmp_path / "bug", "--json")
    (line,) = tensorsmith("reduce", text_case(IN_A_LOOP), *flags).lines
    assert (line["nodes"], line["culprit"]) == (1, "CenterCropPad")


def test_a_body_that_the_bug_needs_loses_its_other_nodes(tensorsmith, text_case, tmp_path):
    (backend := tmp_path / "loops.py").write_text(
        "def prepare(model):\n"
        "    inner = [n.op_type for o in model.graph.node for a in o.attribute for n in a.g.node]\n"
        "    raise RuntimeError('no Sin in a body') if 'Sin' in inner else NotImplementedError\n"
    )
    graph = IN_A_LOOP.replace("w = Sin(v)", "a = Cos(v) b = Sin(a) w = Tanh(b)")
    tensorsmith("reduce", text_case(graph), "--backend", backend, "--out", tmp_path / "bug")
    script = (tmp_path / "bug/repro.py").read_text()
    assert "Sin(" in script and "Cos(" not in script and "Tanh(" not in script


def test_another_error_is_not_the_bug_and_builds_go_by_their_names(
    tensorsmith, text_case, tmp_path
):
    def failing(name, words):
        (tmp_path / f"{name}.py").write_text(
            f"def prepare(model):\n    raise KeyError({words!r})\n"
        )
        return f"--backend={tmp_path / name}.py,name={name}"

    builds = [
        failing("monday", "a name"),
        failing("tuesday", "a table"),
        failing("friday", "a table"),
    ]
    (line,) = tensorsmith("bisect", text_case(NEGATION), *builds, "--json").lines
    assert line["tested"] == [["monday", "skipped"], ["tuesday", "bad"], ["friday", "bad"]]


def test_a_newest_build_that_cannot_be_tested_is_not_clean(tensorsmith, text_case, build, tmp_path):
    case, old = text_case(NEGATION), build("1", "correct")
    (broken := tmp_path / "broken.py").write_text("raise ImportError('libfoo.so is missing')")
    assert tensorsmith("bisect", case, old, f"--backend={broken}").is_refusal("libfoo.so")
    assert tensorsmith("bisect", case, old, build("2", "refuses")).status == 2
