import codecs
import json

import ml_dtypes
import numpy as np
import onnx
import pytest

from tensorsmith.execute.cases import case_paths, read_program
from tensorsmith.graphgen import limits
from tensorsmith.graphgen.disk import read_text, write_folder
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.files.reading import read_case
from tensorsmith.graphgen.onnx.files.signature import parse_shapes
from tensorsmith.graphgen.onnx.files.tensors import read_tensors

HEADER = '<ir_version: 10, opset_import: ["" : 21]>\n'
MODEL = HEADER + "g (float[N] x, float[N] y) => (float[N] z)\n{\n  z = Add(x, y)\n}\n"


def tensor(data, dtype="float32", shape=None):
    return {"dtype": dtype, "shape": [len(data)] if shape is None else shape, "data": data}


INPUTS = {"x": tensor([1, 2.5]), "y": tensor(["nan", "-inf"])}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "model.onnxtxt").write_text(MODEL)
    (tmp_path / "inputs.json").write_text(json.dumps(INPUTS, indent=1))
    return tmp_path


def complaint(*arguments, **keywords):
    with pytest.raises(BadInput) as raised:
        read_program(*arguments, **keywords)
    assert "\n" not in str(raised.value)
    return str(raised.value)


def test_a_text_folder_is_read(folder):
    (inputs,) = read_case(folder).input_sets
    np.testing.assert_array_equal(inputs["x"], np.float32([1, 2.5]), strict=True)
    np.testing.assert_array_equal(inputs["y"], np.float32([np.nan, -np.inf]), strict=True)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: ("\n\n" + text.replace("\n", " \n\n")).encode(),
    ],
)
def test_files_from_any_editor_read_like_clean_ones(folder, saved):
    clean = read_case(folder)
    for path in list(folder.iterdir()):
        path.with_name(path.name.upper()).write_bytes(saved(path.read_text()))
        path.unlink()
    assert read_case(folder).pack() == clean.pack()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("text", ["", "é", "€", "7f3a2c # Zoë\n", "# coding: latin-1 “é”"])
def test_a_short_text_is_not_guessed_at(tmp_path, encoding, text):
    mark = "\ufeff" if "16" in encoding else ""
    (tmp_path / "file").write_bytes(f"{mark}{text}".encode(encoding))
    assert read_text(tmp_path / "file") == text


def test_a_comment_in_another_code_page_spoils_nothing_else(tmp_path):
    (tmp_path / "file").write_bytes("7f3a2c # 、\r\n0b1c2d\r\x1a".encode("shift-jis"))
    assert [line[:6] for line in read_text(tmp_path / "file").split("\n")] == [
        "7f3a2c",
        "0b1c2d",
        "",
    ]


@pytest.mark.parametrize("data", [b"a\0b", "ab".encode("utf-16-le"), "ab".encode("utf-32")])
def test_a_file_with_a_nul_is_no_text(tmp_path, data):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(BadInput, match="not a text file; save it as UTF-8"):
        read_text(tmp_path / "file")


def test_the_test_layout_keeps_every_input_set_in_order(folder, tmp_path):
    sets = tuple({"x": np.float32([n]), "y": np.float32([-n])} for n in range(12))
    case = Case(read_case(folder).model, sets)
    write_folder(tmp_path / "layout", case.files([[np.float32([0])]] * 12))
    assert read_case(tmp_path / "layout").pack() == case.pack() == Case.unpack(*case.pack()).pack()
    assert (tmp_path / "layout/test_data_set_11/output_0.pb").exists()


def test_unnamed_tensors_go_by_position(folder):
    (folder / "test_data_set_0").mkdir()
    for position in range(2):
        unnamed = onnx.numpy_helper.from_array(np.float32([position]))
        onnx.save_tensor(unnamed, folder / f"test_data_set_0/input_{position}.pb")
    assert read_case(folder).input_sets[0]["y"] == 1


def test_a_bare_model_gets_inputs_of_the_shape_asked_for(folder):
    case = read_case(folder / "model.onnxtxt", shapes=parse_shapes(["x=7"]))
    assert {array.shape for array in case.input_sets[0].values()} == {(7,)}


def test_an_npz_file_may_hold_bfloat16(tmp_path):
    array = np.array([1.5, -2], ml_dtypes.bfloat16)
    np.savez(tmp_path / "in.npz", x=array)
    assert read_tensors(tmp_path / "in.npz")["x"].tolist() == [1.5, -2]


def test_large_integers_keep_every_digit(tmp_path):
    (tmp_path / "in.json").write_text(json.dumps({"x": tensor([2**63 - 1], "int64")}))
    assert read_tensors(tmp_path / "in.json")["x"].item() == 2**63 - 1


def test_external_weights_load_and_a_missing_file_is_named(tmp_path):
    model = onnx.parser.parse_model(HEADER + "g (float[4] x) => (float[4] z) { z = Add(x, w) }")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32([1, 2, 3, 4]), "w"))
    path = tmp_path / "m.onnx"
    onnx.save(model, path, save_as_external_data=True, location="w.bin", size_threshold=0)
    weight = read_case(path).model.graph.initializer[0]
    assert onnx.numpy_helper.to_array(weight).tolist() == [1, 2, 3, 4]
    (tmp_path / "w.bin").unlink()
    assert "w.bin" in complaint(path)


def test_a_folder_of_cases_lists_them(folder, tmp_path):
    for name in ("1", "0"):
        write_folder(tmp_path / "many" / name, read_case(folder).files())
    assert [path.name for path in case_paths(tmp_path / "many")] == ["0", "1"]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("m.onnx", b"", "is empty"),
        ("m.onnx", onnx.parser.parse_model(MODEL).SerializeToString()[:40], "truncated"),
        ("m.onnx", b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("m.onnxtxt", MODEL[:-8].encode(), "text syntax"),
        ("m.onnxtxt", MODEL.replace("Add", "Plus").encode(), "not a valid ONNX model"),
        ("m.onnxtxt", MODEL.replace("float[N] y", "int32[N] y").encode(), "not a valid"),
        ("m.onnxtxt", MODEL.replace(": 21", ": 999").encode(), "opset is 999"),
        ("m.onnxtxt", MODEL.replace("[N]", "[99999999999]").encode(), "the limit is"),
        ("m.onnxtxt", (HEADER + "g (" + "seq(" * 100_000).encode(), "nested too deeply"),
        ("m.txt", MODEL.encode(), "is not a case"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_model_is_refused_in_one_line(tmp_path, name, content, words):
    (tmp_path / name).write_bytes(content)
    assert words in complaint(tmp_path / name)


def test_too_many_nodes_are_refused(folder, monkeypatch):
    monkeypatch.setattr(limits, "NODES", 0)
    assert "the limit is 0" in complaint(folder)


@pytest.mark.parametrize(
    ("changed", "words"),
    [
        ({"w": tensor([1, 2])}, "no input 'w'"),
        ({"x": tensor([1, 2], "float64")}, "is float64, but the model takes float32"),
        ({"x": tensor([1, 2], shape=[1, 2])}, "has shape [1, 2], but the model takes [N]"),
        ({"x": tensor([1, 2, 3])}, "dimension 'N'"),
        ({"x": tensor([1, 2], shape=[3])}, "needs 3 values, not 2"),
        ({"x": tensor([1, None])}, "null is not a number"),
        ({"x": tensor([1, 2], "real")}, "unknown dtype"),
        ({"x": tensor([1, 300], "int8")}, "300 does not fit int8"),
        ({"x": tensor([1, 1.5], "int32")}, "1.5 is not an integer"),
        ({"x": [1, 2]}, "has no 'dtype'"),
    ],
)
def test_bad_inputs_are_refused_in_one_line(folder, changed, words):
    (folder / "inputs.json").write_text(json.dumps(INPUTS | changed))
    assert words in complaint(folder)


def test_a_missing_input_is_named(folder):
    (folder / "inputs.json").write_text(json.dumps({"x": INPUTS["x"]}))
    assert "no value for the model's input 'y'" in complaint(folder)


def test_inputs_that_the_model_cannot_run_on_are_refused(folder):
    gather = "g (float[2] x, int64[1] i) => (float[1] z) { z = Gather(x, i) }"
    (folder / "model.onnxtxt").write_text(HEADER + gather)
    (folder / "inputs.json").write_text(json.dumps({"x": INPUTS["x"], "i": tensor([5], "int64")}))
    assert "cannot run on the inputs" in complaint(folder)


@pytest.mark.parametrize("text", ["x", "x=1x", "x=-1", "=3", "x=a"])
def test_a_malformed_shape_is_refused(text):
    with pytest.raises(BadInput, match="NAME=1x3x224x224"):
        parse_shapes([text])
