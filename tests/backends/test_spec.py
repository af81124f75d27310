import pickle
import subprocess
import sys

import pytest

from tensorsmith.backends.compiler import parse_spec
from tensorsmith.graphgen.errors import BadInput


@pytest.mark.parametrize(
    "text",
    [
        "onnxruntime",
        "onnxruntime:basic,disable=A+B,option.session.x=1",
        "tvm:zero,env.A=b=c,passes=FoldConstant+FuseOps",
        "torch:inductor,dynamic=true,precision=tf32",
        "onnxruntime.backend",
    ],
)
def test_a_spec_survives_printing_and_pickling(text):
    spec = parse_spec(text)
    assert str(spec) == text
    assert {spec} == {pickle.loads(pickle.dumps(spec))}


def test_the_order_of_keys_does_not_matter():
    assert parse_spec("tvm,name=a,env.B=c") == parse_spec("tvm,env.B=c,name=a")


def test_switching_passes_off_adds_to_those_already_off():
    spec = parse_spec("onnxruntime,disable=B").at("all").without_passes(["A"])
    assert str(spec) == "onnxruntime:all,disable=A+B"
    assert str(parse_spec("tvm").without_passes([])) == "tvm"


def test_findings_are_grouped_by_compiler(faulty):
    assert parse_spec("onnxruntime:all,name=old").compiler == "onnxruntime"
    assert faulty("wrong").compiler == "wrong"
    assert faulty("wrong", ",name=mine").compiler == "mine"


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("onnxrutime", "Did you mean onnxruntime"),
        ("onnxruntime:basci", "Did you mean basic"),
        ("torch,dinamic=true", "Did you mean dynamic"),
        ("torch,dynamic=perhaps", "true, false"),
        ("tvm,precision=half", "float16"),
        ("tvm,llvm=9", "0, 1, 2, 3"),
        ("torch,device=gpu", "cpu, cuda"),
        ("onnxruntime,device=cpu,provider=CUDAExecutionProvider", "give one of them"),
        ("tvm,torch", "Repeat --backend"),
        ("tvm,name=a,name=b", "twice"),
        ("missing.py", "does not exist"),
        ("", "NAME"),
    ],
)
def test_a_bad_spec_says_what_to_do(text, hint):
    with pytest.raises(BadInput, match=hint):
        parse_spec(text)


def test_the_job_imports_no_compiler():
    script = (
        "import sys, tensorsmith.backends.runner.workers\n"
        "tensorsmith.backends.compiler.parse_spec('torch')\n"
        "assert not {'torch', 'tvm', 'onnxruntime'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
