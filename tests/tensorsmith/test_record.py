"""`record` keeps what a command hands to compilers, and leaves the command as it was."""

import sys

import numpy as np
import pytest

from tensorsmith.execute.cases import read_program

PRELUDE = """
import subprocess, sys
import numpy as np, onnx
def model(op):
    text = f"g (float[2] x) => (float[2] y) {{ y = {op}(x) }}"
    return onnx.parser.parse_model('<ir_version: 8, opset_import: ["" : 17]> ' + text)
x = np.float32([3, 4])
"""
RUNS = """
import onnxruntime
def run(op):
    session = onnxruntime.InferenceSession(path_or_bytes=model(op).SerializeToString())
    return session.run(None, {"x": x})
"""


@pytest.fixture
def record(tensorsmith, tmp_path):
    def run(script, *flags, **environment):
        (tmp_path / "script.py").write_text(PRELUDE + script)
        command = ("--out=seeds", *flags, "--", sys.executable, "script.py")
        done = tensorsmith("record", *command, cwd=tmp_path, **environment)
        return done, [read_program(path) for path in sorted((tmp_path / "seeds").iterdir())]

    return run


def inputs_by_operator(programs):
    return {p.operations[0].op: p.input_sets[0]["x"].tolist() for p in programs}


def test_each_distinct_model_is_kept_with_its_inputs_in_children_too(record):
    script = """
if sys.argv[1:]:
    run("Abs"), run("Neg")
else:
    print(run("Neg")[0], run("Neg")[0], flush=True)
    subprocess.run([sys.executable, "script.py", "child"])
    sys.exit(7)
"""
    done, programs = record(RUNS + script)
    assert (done.status, done.out) == (7, "[-3. -4.] [-3. -4.]\n")
    assert len(programs) == 2 and inputs_by_operator(programs) == {"Abs": [3, 4], "Neg": [3, 4]}
    assert "2 more had been recorded" in record(RUNS + script)[0].err


def test_the_command_keeps_its_own_sitecustomize_and_modules(record, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text("MARK = 'mine'")
    script = "import sitecustomize; print(sitecustomize.MARK, 'onnxruntime' in sys.modules)"
    done, _ = record(script, PYTHONPATH=str(tmp_path / "site"))
    assert (done.status, done.out) == (0, "mine False\n") and "gave no program" in done.err


def test_what_cannot_be_kept_is_told_and_its_error_is_the_commands_own(record):
    script = """
import onnxruntime
weights = onnx.numpy_helper.from_array(np.zeros(100_000, np.float32), "w")
(large := model("Abs")).graph.initializer.append(weights)
onnxruntime.InferenceSession(large.SerializeToString())
run("Neg")
run("NoSuchOperator")
"""
    done, programs = record(RUNS + script, "--max-size=100K")
    assert done.status == 1 and "InvalidGraph" in done.err and len(programs) == 1
    assert "it would pass --max-size" in done.err and "not a valid ONNX model" in done.err


def test_external_weights_come_along(record):
    script = """
import os, onnxruntime
m = model("Add")
m.graph.node[0].input.append("w")
m.graph.initializer.append(onnx.numpy_helper.from_array(np.float32([5, 6]), "w"))
onnx.save(m, "m.onnx", save_as_external_data=True, location="w.bin", size_threshold=0)
onnxruntime.InferenceSession("m.onnx").run(None, {"x": x})
os.remove("w.bin")
"""
    _, (program,) = record(script)
    assert np.frombuffer(program.model.graph.initializer[0].raw_data, "f4").tolist() == [5, 6]


def test_the_other_compilers_are_heard(record):
    done, programs = record("""
sys.modules["torch"] = None
import onnx_ir, onnxscript.optimizer, onnxscript.rewriter.rules.common as rules, onnxslim
onnxscript.optimizer.optimize(model("Abs"))
rules.cast_cast_rule.apply_to_model(onnx_ir.from_proto(model("Exp")))
onnxslim.slim(model("Cos"))
import tvm, tvm.relax.frontend.onnx
built = tvm.compile(tvm.relax.frontend.onnx.from_onnx(model("Relu")), "llvm")
print(tvm.relax.VirtualMachine(built, tvm.cpu())["main"](tvm.runtime.tensor(x)))
sys.modules["openvino_telemetry"] = None
import openvino
core = openvino.Core()
core.compile_model(core.read_model(model("Sin").SerializeToString()), "CPU")([x])
""")
    inputs = inputs_by_operator(programs)
    assert (done.status, sorted(inputs)) == (0, ["Abs", "Cos", "Exp", "Relu", "Sin"])
    assert inputs["Relu"] == inputs["Sin"] == [3, 4] and "not kept" not in done.err


@pytest.mark.slow
def test_a_transformer_becomes_a_program_that_passes(record, tensorsmith, tmp_path):
    done, programs = record("""
import torch, transformers
sizes = dict(hidden_size=8, num_hidden_layers=1, num_attention_heads=2, intermediate_size=8)
bert = transformers.BertModel(transformers.BertConfig(vocab_size=20, **sizes)).eval()
with torch.no_grad():
    torch.compile(bert, backend="eager")(torch.randint(20, (2, 5)))
""")
    assert done.status == 0 and max(program.node_count for program in programs) > 20
    checked = tensorsmith("check", tmp_path / "seeds", "--backend=torch:aot_eager", "--json")
    assert {line["verdict"] for line in checked.lines} == {"ok"}


def test_a_command_that_is_not_there_is_bad_input(tensorsmith, tmp_path):
    done = tensorsmith("record", "--out", tmp_path / "seeds", "--", "no-such-command")
    assert done.is_refusal("no-such-command cannot be run")
