"""Strings, sequences, maps and optionals as a model's inputs and outputs."""

import json
import os

import numpy as np
import onnx
import pytest

from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.spec import Spec
from tensorsmith.graphgen.containers import layout_of, packed, unpacked
from tensorsmith.graphgen.disk import write_folder
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.files.reading import case_of, read_case
from tensorsmith.graphgen.onnx.files.text import text_files
from tensorsmith.oracles.numeric.oracle import Oracle

HEADER = '<ir_version: 10, opset_import: ["" : 20, "ai.onnx.ml" : 3]>\n'
MODELS = {
    "strings": "g (string[N] x) => (string[N] y) { y = StringConcat(x, x) }",
    "sequence": """g (seq(float[2]) s, float[2] x) => (seq(float[2]) y) {
        e = Exp(x)
        y = SequenceInsert(s, e) }""",
    "optional": "g (optional(float[2]) x) => (float[2] y) { y = OptionalGetElement(x) }",
    "maps": """g (map(string, float) x) => (seq(map(string, float)) y) {
        v = ai.onnx.ml.DictVectorizer<string_vocabulary = ["b", "a"]>(x)
        e = Exp(v)
        y = ai.onnx.ml.ZipMap<classlabels_strings = ["no", "maybe"]>(e) }""",
}


def case(name):
    return case_of(onnx.parser.parse_model(HEADER + MODELS[name]), None)


@pytest.mark.parametrize("name", MODELS)
def test_a_case_survives_each_way_of_storing_it(name, tmp_path):
    stored = case(name).pack()
    assert Case.unpack(*stored).pack() == stored
    for write in (Case.files, text_files):
        write_folder(tmp_path / "case", write(case(name)))
        assert read_case(tmp_path / "case").pack() == stored


def test_a_sequence_is_judged_by_its_elements_and_its_layout():
    oracle = Oracle(case("sequence"))
    right = unpacked(oracle.expected[0][0])

    def judged(items):
        return oracle.judge(Outcome(Status.RAN, ((packed(items),),)))

    assert judged([*right[:3], right[3] * np.float32(1 + 6e-7)]).kind == "ok"
    assert judged([*right[:3], right[3] * np.float32([1, 1.01])]).title.startswith("y[3][1] is ")
    joined = judged([np.concatenate(right)])
    assert joined.title == "y has 1 item, with shape [8], expected 4 items, with shape [2]"


def test_a_maps_order_does_not_count():
    first, second = packed([{"b": 1.0, "a": 2.0}]), packed([{"a": 2.0, "b": 1.0}])
    assert layout_of(first) == layout_of(second) == [{"a": (), "b": ()}]
    assert first.tolist() == second.tolist() == [2, 1]


@pytest.mark.parametrize(
    ("name", "entry", "words"),
    [
        ("strings", {"dtype": "string", "shape": [1], "data": [1]}, "1 is not a string"),
        ("strings", {"dtype": "int64", "shape": [1], "data": [1]}, "the model takes string"),
        ("maps", {"dtype": "float32", "keys": [1], "data": [1]}, "takes map.string, float"),
        ("maps", {"dtype": "float32", "keys": ["a", "a"], "data": [1, 2]}, "must be distinct"),
        ("optional", [], "has 0 items, but"),
    ],
)
def test_a_value_of_another_type_is_refused(name, entry, words, tmp_path):
    (tmp_path / "model.onnxtxt").write_text(HEADER + MODELS[name])
    (tmp_path / "inputs.json").write_text(json.dumps({"x": entry}))
    with pytest.raises(BadInput, match=words):
        read_case(tmp_path)


SPOILER = """
import onnxruntime
from tensorsmith.graphgen.containers import as_python, packed
class Backend:
    def __init__(self, model):
        self.session = onnxruntime.InferenceSession(model.SerializeToString())
        self.is_hit = any(n.op_type in ("SequenceInsert", "StringConcat") for n in model.graph.node)
    def run(self, inputs):
        names = [x.name for x in self.session.get_inputs()]
        feeds = {name: as_python(packed(x)) for name, x in zip(names, inputs)}
        outputs = [packed(y) for y in self.session.run(None, feeds)]
        for y in outputs * (self.is_hit and not __import__("os").environ.get("FIXED")):
            y.flat[-1] = y.flat[-1] * 2
        return list(map(as_python, outputs))
prepare = Backend
"""


@pytest.mark.parametrize("name", MODELS)
def test_onnx_runtime_takes_and_gives_them(name, workers):
    outcome = workers.run(its := case(name), Spec("onnxruntime", "all"))
    ((y,),) = outcome.outputs
    assert y.size and not outcome.violation and not Oracle(its).judge(outcome).kind.is_finding


@pytest.mark.parametrize("name", [pytest.param("strings", marks=pytest.mark.slow), "sequence"])
def test_a_wrong_one_gets_a_repro(name, tensorsmith, python, tmp_path):
    write_folder(tmp_path / "case", case(name).files())
    (tmp_path / "spoiler.py").write_text(SPOILER)
    backend = f"spoiler.py,env.PYTHONPATH={os.environ.get('PYTHONPATH', '')}"
    done = tensorsmith("reduce", "case", "--backend", backend, "--out", "out", cwd=tmp_path)
    assert done.status == 1, done
    broken, fixed = (python(tmp_path / "out/repro.py", FIXED=each) for each in ("", "1"))
    assert (broken.status, fixed.status) == (1, 0), (broken, fixed)
