import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import onnx
import pytest

from tensorsmith.__main__ import run as run_command
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.graphgen.onnx.case import Case

FAULTY = Path(__file__).parents[1] / "faulty"
HEADER = '<ir_version: 10, opset_import: ["" : 21, "com.microsoft" : 1]>\n'
# ONNX Runtime's DivMulFusion turns (1 / x) * y into y / x, for integers too.
DIV_MUL = """
g (int32[2, 3] a, int32[2, 3] b) => (int32[3, 2] z, int32[2, 3] other) <int32 one = {1}> {
  x = Abs(a)
  y = Add(b, b)
  r = Div(one, x)
  m = Mul(r, y)
  t = Transpose(m)
  z = Neg(t)
  other = Max(a, y)
}"""
DIV_MUL_INPUTS = {
    "a": {"dtype": "int32", "shape": [2, 3], "data": [1, -2, 3, 4, 5, 6]},
    "b": {"dtype": "int32", "shape": [2, 3], "data": [6, 6, 6, 30, 30, 30]},
}


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]

    def is_refusal(self, words):
        lines = [line for line in self.err.splitlines() if not line.startswith("fuzzing ")]
        return self.status == 2 and len(lines) == 1 and words in lines[0]


@pytest.fixture(scope="session")
def python():
    def run(*arguments, cwd=None, **environment):
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            capture_output=True,
            text=True,
            cwd=cwd,
            env=os.environ | environment,
            timeout=600,
        )
        return Finished(done.returncode, done.stdout, done.stderr)

    return run


@pytest.fixture
def tensorsmith(capfd):
    """The command, in this process, which spares each call a second of imports."""

    def run(*arguments, cwd=".", **environment):
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(cwd)
            for name, value in environment.items():
                patch.setenv(name, value)
            status = run_command(list(map(str, arguments)))
        return Finished(status, *capfd.readouterr())

    return run


@pytest.fixture(scope="session")
def faulty():
    return lambda name: str(FAULTY / f"{name}.py")


@pytest.fixture(scope="module")
def workers():
    with Workers() as pool:
        yield pool


@pytest.fixture
def text_case(tmp_path):
    def write(graph, inputs=None, name="case"):
        folder = tmp_path / name
        folder.mkdir()
        (folder / "model.onnxtxt").write_text(HEADER + graph)
        if inputs:
            (folder / "inputs.json").write_text(json.dumps(inputs))
        return folder

    return write


@pytest.fixture(scope="session")
def make_case():
    return lambda graph, **inputs: Case(onnx.parser.parse_model(HEADER + graph), (inputs,))


@pytest.fixture
def div_mul(text_case):
    return text_case(DIV_MUL, DIV_MUL_INPUTS, "div-mul")
